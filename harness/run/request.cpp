#include "run/request.h"

#include "inputs/mask.h"

namespace attest {

Request make_request(const Problem& problem, const Strings& features) {
  const Case& c = problem.c;
  Request request{.attributes = {c.causal, std::nullopt, c.q_heads != c.kv_heads},
                  .inputs = {{"q", problem.q}, {"k", problem.k}, {"v", problem.v}},
                  .outputs = {{"out", Tensor::contiguous(c.dtype, out_shape(c))}}};
  if (c.scale != c.default_scale()) request.attributes.scale = c.scale;
  if (problem.mask) request.inputs["mask"] = *problem.mask;

  Strings lacking;
  if (c.causal == Causal::bottom_right) lacking.emplace_back("bottom_right");
  if (c.causal != Causal::none && problem.mask) lacking.emplace_back("causal_with_mask");
  std::erase_if(lacking, [&](const std::string& feature) { return contains(features, feature); });
  if (!lacking.empty()) {
    request.attributes.causal = Causal::none;
    request.inputs["mask"] = explicit_mask(problem);
    request.route.push_back("explicit mask for " + joined(lacking, " and "));
  }
  return request;
}

}  // namespace attest

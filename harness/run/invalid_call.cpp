#include "run/invalid_call.h"

#include "run/invoke.h"
#include "run/kv_cache.h"
#include "text/format.h"

namespace attest {

std::string spoil(Request& request, const Case& c) {
  const auto resize = [&](const Strings& names, size_t dimension, int64_t size) {
    for (const std::string& name : names) {
      Tensor& tensor = request.inputs.at(name).tensor;
      tensor.shape[dimension] = size;
      tensor = Tensor::filled(tensor.dtype, tensor.shape, 0.5);
    }
  };
  switch (c.invalid) {
    case Invalid::none:
      break;
    case Invalid::v_longer:
      return resize({"v"}, 2, c.kv_len + 5), "v has more rows than k";
    case Invalid::v_shorter:
      return resize({"v"}, 2, c.kv_len - 1), "v has fewer rows than k";
    case Invalid::k_head_dim:
      return resize({"k"}, 3, c.head_dim + 8), "k has a larger head size than q";
    case Invalid::k_batch:
      // A batch of 1 would broadcast.
      resize({"q"}, 0, c.batch + 1);
      return resize({"k", "v"}, 0, c.batch + 2), "k and v have a larger batch than q";
    case Invalid::zero_k_heads:
      request.attributes.enable_gqa = true;
      return resize({"k"}, 1, 0), "k has no heads";
    case Invalid::uneven_groups:
      request.attributes.enable_gqa = true;
      resize({"q"}, 1, 2 * c.q_heads + 1);
      return resize({"k", "v"}, 1, 2), "the KV heads do not divide the query heads";
    case Invalid::k_dtype:
      request.inputs["k"].tensor = Tensor::filled(c.dtype == DType::f16 ? DType::bf16 : DType::f16, k_shape(c), 0.5);
      return "k has another type than q";
    case Invalid::mask_size:
      request.attributes.causal = Causal::none;
      request.inputs["mask"] = {Tensor::filled(DType::boolean, {1, 1, c.q_len, c.kv_len + 3}, 0.5)};
      return "the mask has more columns than there are keys";
    case Invalid::cache_overflow:
      request.attributes.start_pos = c.cache_len - c.q_len + 1;
      return "the new tokens end past the cache";
  }
  return "";
}

void try_invalid_call(const Problem& problem, Worker& worker, Result& result) {
  const Case& c = problem.c;
  const Strings features = worker.start().features;
  Request request = c.has_cache() ? cache_request(problem, 0, c.q_len, features) : make_request(problem, features);
  const std::string fault = spoil(request, c);
  if (invoke(worker, request, result) || result.outcome == Outcome::mismatch) {
    result.outcome = Outcome::accepted_invalid;
    result.message = "the kernel accepted a call in which " + fault;
  } else if (result.outcome == Outcome::unsupported || (result.outcome == Outcome::error && worker.raised_cleanly())) {
    result.outcome = Outcome::pass;
    result.refused.reset();
    result.message = "refused: " + first_line(result.message);
  }
}

}  // namespace attest

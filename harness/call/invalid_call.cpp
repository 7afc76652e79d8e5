#include "call/invalid_call.h"

#include "call/cached.h"
#include "inputs/geometry.h"

namespace attest {
namespace {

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
      resize({"v"}, 2, c.kv_len + 5);
      return "v has more rows than k";
    case Invalid::v_shorter:
      resize({"v"}, 2, c.kv_len - 1);
      return "v has fewer rows than k";
    case Invalid::k_head_dim:
      resize({"k"}, 3, c.head_dim + 8);
      return "k has a larger head size than q";
    case Invalid::k_batch:
      // A batch of 1 would broadcast.
      resize({"q"}, 0, c.batch + 1);
      resize({"k", "v"}, 0, c.batch + 2);
      return "k and v have a larger batch than q";
    case Invalid::zero_k_heads:
      request.attributes.enable_gqa = true;
      resize({"k"}, 1, 0);
      return "k has no heads";
    case Invalid::uneven_groups:
      request.attributes.enable_gqa = true;
      resize({"q"}, 1, 2 * c.q_heads + 1);
      resize({"k", "v"}, 1, 2);
      return "the KV heads do not divide the query heads";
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

}  // namespace

InvalidCall make_invalid_call(Problem problem, const Strings& features) {
  const Case& c = problem.c;
  problem.c.steps.clear();
  Request request = c.has_cache() ? CachedCall().encode(problem, 0, features)
                                  : presentation_of(c, features).encode(problem, 0, features);
  std::string fault = spoil(request, c);
  return {std::move(request), std::move(fault)};
}

}  // namespace attest

#pragma once

#include "base/strings.h"
#include "oracle/oracle.h"

namespace attest {

/// Which dimensions of a tensor the kernel sees, and in what order.
using Form = std::vector<int>;
/// In a Form: the outer part of the batch, which rank 5 splits in two.
constexpr int outer_batch = 4;

/// [B,S,H,D], as sdpa_with_kv_cache has it.
inline const Form tokens_first = {0, 2, 1, 3};

struct Operand {
  Tensor tensor;
  Form form = {0, 1, 2, 3};
  /// The kernel sees so many more pages in front of a pool's own. They are a hole in the arena.
  int64_t untouched_pages = 0;

  int64_t hole_bytes() const { return untouched_pages * tensor.strides[0] * size_of(tensor.dtype); }
  /// As the kernel sees it, with its storage at the start of the arena.
  TensorRef view() const;
};

/// One call of a kernel, before its tensors are placed in an arena. An output may be one of the inputs.
struct Request {
  std::string op = "sdpa";
  Attributes attributes;
  std::map<std::string, Operand> inputs;
  std::map<std::string, Operand> outputs;
  GuardPages guard_pages = GuardPages::none;
  bool is_under_test = true;  ///< Then all memory beside the outputs must come back unchanged.
  Strings route;              ///< How the problem was restated to fit the worker.

  Outputs output_tensors() const;
};

/// A vector, such as one value for each head.
Operand vector_of(DType dtype, const std::vector<double>& values);

}  // namespace attest

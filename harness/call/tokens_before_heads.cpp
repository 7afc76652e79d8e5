#include "call/tokens_before_heads.h"

#include <cstring>

namespace attest {
namespace {

void swap_heads_and_tokens(Operand& operand) {
  operand.form = tokens_first;
  const Tensor old = operand.tensor;
  if (old.strides != strides_of(old.shape)) return;
  operand.tensor = Tensor::strided(old.dtype, old.shape, strides_of(old.shape, {0, 2, 1, 3}), old.offset);
  for_each_row(old.shape, [&](int64_t b, int64_t h, int64_t s) {
    std::memcpy(operand.tensor.address({b, h, s, 0}), old.address({b, h, s, 0}), old.shape[3] * size_of(old.dtype));
  });
}

}  // namespace

void put_tokens_before_heads(Request& request) {
  for (auto* operands : {&request.inputs, &request.outputs}) {
    for (auto& [name, operand] : *operands) {
      if (contains({"q", "k", "v", "grad_out", "out", "dq", "dk", "dv"}, name)) swap_heads_and_tokens(operand);
    }
  }
}

}  // namespace attest

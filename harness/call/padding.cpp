#include "call/padding.h"

#include "inputs/layout.h"
#include "inputs/pattern.h"

namespace attest {

Operand lengths_of(const Case& c, Counted rows) {
  std::vector<double> values;
  for (const Lengths& lengths : all_lengths(c)) values.push_back(static_cast<double>(lengths.*rows));
  return vector_of(DType::i32, values);
}

void fill_with_unused(const Tensor& tensor, const Case& c) {
  const Tensor row =
      Tensor::filled(tensor.dtype, {1, 1, 1, tensor.shape[3]}, c.unused == Unused::nan ? NAN : bait_value);
  visit_rows_at_once(tensor.shape,
                     [&](int64_t b, int64_t h, int64_t s, std::span<double>) { tensor.copy_row({b, h, s}, row, {}); });
}

Tensor padded_copy(const Tensor& tensor, const Case& c, Counted rows, Layout layout) {
  Tensor copy = allocate(tensor.dtype, tensor.shape, layout);
  fill_with_unused(copy, c);
  const std::vector<Lengths> lengths = all_lengths(c);
  for_each_row(tensor.shape, [&](int64_t b, int64_t h, int64_t s) {
    if (s < lengths[b].*rows) copy.copy_row({b, h, s}, tensor, {b, h, s});
  });
  return copy;
}

Tensor without_padding(const Tensor& tensor, const Case& c, Counted rows) {
  std::vector<int64_t> starts = {0};
  for (const Lengths& lengths : all_lengths(c)) starts.push_back(starts.back() + lengths.*rows);
  Tensor packed = Tensor::unwritten(tensor.dtype, {1, tensor.shape[1], starts.back(), tensor.shape[3]});
  visit_rows_at_once(tensor.shape, [&](int64_t b, int64_t h, int64_t s, std::span<double>) {
    if (starts[b] + s < starts[b + 1]) packed.copy_row({0, h, starts[b] + s}, tensor, {b, h, s});
  });
  return packed;
}

}  // namespace attest

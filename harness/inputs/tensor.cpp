#include "inputs/tensor.h"

#include "system/bytes.h"
#include "system/parallel.h"
#include "system/simd.h"

namespace attest {
namespace {

// Gives the view its storage.
Tensor poisoned_from(int64_t first_byte, Tensor view, Filler filler) {
  int64_t span = view.offset + 1;
  for (size_t i = 0; i < 4; ++i) span += std::max<int64_t>(view.shape[i] - 1, 0) * view.strides[i];
  const int64_t bytes = (span * size_of(view.dtype) + 2 * guard_bytes - 1) / guard_bytes * guard_bytes;
  view.storage = std::make_shared<Storage>(bytes);
  fill_bytes(view.storage->data() + first_byte, filler.value_or(traits_of(view.dtype).nan_byte), bytes - first_byte);
  return view;
}

}  // namespace

Index strides_of(const Index& sizes, const std::array<int, 4>& order, int64_t innermost) {
  Index strides{};
  for (int64_t i = 3, stride = innermost; i >= 0; --i) {
    strides[order[i]] = stride;
    stride *= std::max<int64_t>(sizes[order[i]], 1);
  }
  return strides;
}

Tensor Tensor::strided(DType dtype, const Index& shape, const Index& strides, int64_t offset, Filler filler) {
  return poisoned_from(0, {dtype, shape, strides, offset}, filler);
}

Tensor Tensor::unwritten(DType dtype, const Index& shape, const std::array<int, 4>& order, Filler filler) {
  return poisoned_from(element_count(shape) * size_of(dtype), {dtype, shape, strides_of(shape, order)}, filler);
}

Tensor Tensor::contiguous(DType dtype, const Index& shape) { return strided(dtype, shape, strides_of(shape)); }

Tensor Tensor::filled(DType dtype, const Index& shape, double value) {
  Tensor tensor = contiguous(dtype, shape);
  fill_rows(tensor, [&](int64_t, int64_t, int64_t, std::span<double> row) { std::ranges::fill(row, value); });
  return tensor;
}

void Tensor::read_row(int64_t batch, int64_t head, int64_t row, std::span<double> values) const {
  const std::byte* first = address({batch, head, row, 0});
  const int64_t step = strides[3] * size_of(dtype);
  with_constant(dtype, [&](auto type) {
    const auto read = [=](int64_t i, int64_t bytes) { values[i] = load(type(), first + i * bytes); };
    if (strides[3] == 1) return for_each_index(std::ssize(values), [=](int64_t i) { read(i, size_of(type())); });
    for (int64_t i = 0; i < std::ssize(values); ++i) read(i, step);
  });
}

void Tensor::write_row(int64_t batch, int64_t head, int64_t row, std::span<const double> values) const {
  std::byte* first = address({batch, head, row, 0});
  const int64_t step = strides[3] * size_of(dtype);
  with_constant(dtype, [&](auto type) {
    const auto write = [=](int64_t i, int64_t bytes) { store(type(), first + i * bytes, values[i]); };
    if (strides[3] == 1) return for_each_index(std::ssize(values), [=](int64_t i) { write(i, size_of(type())); });
    for (int64_t i = 0; i < std::ssize(values); ++i) write(i, step);
  });
}

void Tensor::copy_row(const Index& to, const Tensor& source, const Index& from) const {
  if (dtype == source.dtype && strides[3] == 1 && source.strides[3] == 1) {
    std::memcpy(address(to), source.address(from), shape[3] * size_of(dtype));
    return;
  }
  std::vector<double> values(shape[3]);
  source.read_row(from[0], from[1], from[2], values);
  write_row(to[0], to[1], to[2], values);
}

void visit_rows_at_once(const Index& shape, const RowVisitor& visit) {
  constexpr int64_t elements_per_part = 1 << 22;
  const int64_t parts = element_count(shape) / elements_per_part, heads = shape[1], rows = shape[2];
  if (parts < 4) {
    std::vector<double> values(shape[3]);
    return for_each_row(shape, [&](int64_t b, int64_t h, int64_t s) { visit(b, h, s, values); });
  }
  const int64_t total = shape[0] * heads * rows, per_part = (total + parts - 1) / parts;
  parallel_for(parts, core_count(), [&](int64_t part, size_t) {
    std::vector<double> values(shape[3]);
    for (int64_t i = part * per_part; i < std::min((part + 1) * per_part, total); ++i)
      visit(i / rows / heads, i / rows % heads, i % rows, values);
  });
}

void fill_distinct_rows(const Tensor& tensor, const RowVisitor& make) {
  visit_rows_at_once(tensor.shape, [&](int64_t b, int64_t h, int64_t s, std::span<double> values) {
    make(b, h, s, values);
    tensor.write_row(b, h, s, values);
  });
}

Tensor Tensor::expanded(const Index& wider) const {
  Tensor view = *this;
  for (size_t i = 0; i < 4; ++i) view.strides[i] = shape[i] == wider[i] ? strides[i] : 0;
  view.shape = wider;
  return view;
}

}  // namespace attest

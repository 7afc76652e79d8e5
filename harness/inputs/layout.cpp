#include "inputs/layout.h"

namespace attest {
namespace {

Tensor lay_out(DType dtype, const Index& shape, Layout layout, Filler filler) {
  const auto [b, h, s, d] = shape;
  const auto view = [&](const Index& strides, int64_t offset = 0) {
    return Tensor::strided(dtype, shape, strides, offset, filler);
  };
  switch (layout) {
    case Layout::contiguous:
      break;
    case Layout::bshd:
      return view(strides_of(shape, {0, 2, 1, 3}));
    case Layout::sbhd:
      return view(strides_of(shape, {2, 0, 1, 3}));
    case Layout::hbsd:
      return view(strides_of(shape, {1, 0, 2, 3}));
    case Layout::packed:
      return view(strides_of({b, 3 * h, s, d}, {0, 2, 1, 3}), h * d);
    case Layout::padded:
      return view(strides_of({b, h, s, d / 16 * 16 + 16}));
    case Layout::padded_odd:
      return view(strides_of({b, h, s, d + 1 + d % 2}));
    case Layout::sliced: {
      const Index strides = strides_of({b, h + 2, s + 24, d});
      return view(strides, strides[1] + 8 * strides[2]);
    }
    case Layout::strided:
      return view(strides_of(shape, {0, 1, 2, 3}, 2));
    case Layout::transposed:
      return view(strides_of(shape, {0, 1, 3, 2}));
    case Layout::offset:
      return view(strides_of(shape), 1);
  }
  return view(strides_of(shape));
}

// With 1 for each dimension that the alias repeats. Nothing if it overlaps rows instead.
std::optional<Index> broadcast_shape(const Index& shape, Alias alias) {
  const auto [b, h, s, d] = shape;
  if (alias == Alias::batch) return Index{1, h, s, d};
  if (alias == Alias::heads) return Index{b, 1, s, d};
  if (alias == Alias::rows) return Index{b, h, 1, d};
  if (alias == Alias::columns) return Index{b, h, s, 1};
  if (alias == Alias::all) return Index{1, 1, 1, 1};
  return std::nullopt;
}

}  // namespace

Tensor allocate(DType dtype, const Index& shape, Layout layout, Alias alias, Filler filler) {
  if (alias == Alias::none || element_count(shape) == 0) return lay_out(dtype, shape, layout, filler);
  if (const std::optional<Index> distinct = broadcast_shape(shape, alias))
    return lay_out(dtype, *distinct, layout, filler).expanded(shape);
  Index base = shape;
  // Overlapping windows of one long row, as Tensor.unfold makes them.
  const size_t sliding = alias == Alias::unfold_heads ? 1 : 2;
  const int64_t step = alias == Alias::unfold_half ? (shape[3] + 1) / 2 : 1;
  base[sliding] = 1;
  base[3] += (shape[sliding] - 1) * step;
  Tensor tensor = lay_out(dtype, base, layout, filler);
  tensor.shape = shape;
  tensor.strides[sliding] = step * tensor.strides[3];
  return tensor;
}

std::vector<Tensor> allocate_packed(DType dtype, const std::vector<Index>& shapes, Filler filler) {
  int64_t width = 0, tokens = 1, offset = 0;
  for (const Index& shape : shapes) {
    width += shape[1] * shape[3];
    tokens = std::max(tokens, shape[2]);
  }
  std::vector<Tensor> views;
  if (shapes.empty()) return views;
  const Tensor buffer = lay_out(dtype, {shapes[0][0], 1, tokens, width}, Layout::contiguous, filler);
  for (const Index& shape : shapes) {
    views.push_back({dtype, shape, {tokens * width, shape[3], width, 1}, offset, buffer.storage});
    offset += shape[1] * shape[3];
  }
  return views;
}

}  // namespace attest

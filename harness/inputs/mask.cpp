#include "inputs/mask.h"

#include "inputs/random.h"

namespace attest {

std::optional<Tensor> make_mask(const Case& c) {
  if (c.mask == Mask::none) return std::nullopt;
  Tensor mask = Tensor::contiguous(c.mask == Mask::boolean ? DType::boolean : c.dtype, score_shape(c));
  fill_rows(mask, [&](int64_t b, int64_t h, int64_t s, std::span<double> values) {
    const RandomRow choice(c.seed, Stream::mask_choice, b, h, s), bias(c.seed, Stream::mask_values, b, h, s);
    for (size_t key = 0; key < values.size(); ++key) {
      const bool visible = key == 0 || choice.uniform(key) >= 0.25;
      values[key] = c.mask == Mask::boolean ? visible : visible ? bias.normal(key) : -HUGE_VAL;
    }
  });
  return mask;
}

Tensor explicit_mask(const Problem& problem) {
  const Case& c = problem.c;
  const auto& own = problem.mask;
  Tensor mask =
      own ? Tensor::contiguous(own->dtype, own->shape) : Tensor::contiguous(DType::boolean, {1, 1, c.q_len, c.kv_len});
  fill_rows(mask, [&](int64_t b, int64_t h, int64_t s, std::span<double> values) {
    std::ranges::fill(values, 1);
    if (own) own->read_row(b, h, s, values);
    const KeyRange visible = visible_keys(c, s);
    for (size_t key = 0; key < values.size(); ++key) {
      if (!visible.contains(key)) values[key] = mask.dtype == DType::boolean ? 0 : -HUGE_VAL;
    }
  });
  return mask;
}

}  // namespace attest

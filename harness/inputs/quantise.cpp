#include "inputs/quantise.h"

#include "inputs/layout.h"
#include "model/quantisation.h"

namespace attest {
namespace {

// The code that the largest value gets if it has no headroom.
double top_code(const Case& c) {
  const DTypeTraits& type = traits_of(cache_type(c));
  if (c.code_range == CodeRange::full) return type.largest;
  return type.is_floating() ? std::ldexp(5.0, type.min_exponent) : 7;
}

double largest_magnitude_in(std::span<const double> values) {
  double largest = 0;
  for (const double x : values) largest = std::max(largest, std::abs(x));
  return largest;
}

class Quantiser {
 public:
  /// Tensors with another `turn` get other headrooms.
  Quantiser(const Case& c, const Tensor& values, int64_t Lengths::* rows, int64_t turn)
      : case_(c), values_(values), rows_(rows), turn_(turn) {}

  Tensor scales() const {
    if (has_block_scales(case_.kv_quant)) return scales_of_blocks();
    return case_.descale == Descale::token ? scales_of_tokens() : scales_of_heads();
  }

  Tensor codes(const Tensor& scales, Layout layout) const {
    Tensor codes = allocate(cache_type(case_), values_.shape, layout);
    const int64_t blocks = scales.shape[3], size = values_.shape[3] / std::max<int64_t>(blocks, 1);
    fill_distinct_rows(codes, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
      values_.read_row(b, h, s, row);
      for (int64_t block = 0; block < blocks; ++block) {
        const double scale = scales.at({b, kv_head(h), s % scales.shape[2], block});
        for (double& x : row.subspan(block * size, size)) x /= scale;
      }
    });
    return codes;
  }

 private:
  int64_t kv_head(int64_t head) const { return head * case_.kv_heads / values_.shape[1]; }

  // Neighbours get unlike headrooms, so that a wrong scale shows. One in five has none, and reaches the top code.
  double scale_for(double largest, int64_t position) const {
    const double headroom = 1 + 0.37 * static_cast<double>((2 * position + turn_ + case_.seed) % 5);
    return (largest > 0 ? largest : 1) * headroom / top_code(case_);
  }

  // Sequences that share pages share their codes, and so their scales.
  int64_t owner_of_scale(int64_t b, int64_t head) const {
    if (case_.descale == Descale::tensor) return 0;
    return case_.descale == Descale::head || case_.shared_prefix > 0 ? head : b * case_.kv_heads + head;
  }

  Tensor scales_of_heads() const {
    std::vector<double> largest(case_.batch * case_.kv_heads), row(values_.shape[3]);
    const std::vector<Lengths> lengths = all_lengths(case_);
    for_each_row(values_.shape, [&](int64_t b, int64_t h, int64_t s) {
      if (s >= lengths[b].*rows_) return;
      values_.read_row(b, h, s, row);
      double& own = largest[owner_of_scale(b, kv_head(h))];
      own = std::max(own, largest_magnitude_in(row));
    });
    Tensor scales = Tensor::contiguous(DType::f32, {case_.batch, case_.kv_heads, 1, 1});
    fill_rows(scales, [&](int64_t b, int64_t h, int64_t, std::span<double> scale) {
      const int64_t owner = owner_of_scale(b, h);
      scale[0] = std::clamp(scale_for(largest[owner], owner / case_.kv_heads * 2 + owner % case_.kv_heads), 0x1.3p-126,
                            0x1.3p127);
    });
    return scales;
  }

  // They do not depend on the sequence, since sequences may share pages.
  Tensor scales_of_tokens() const {
    Tensor scales = Tensor::contiguous(DType::f32, {values_.shape[0], values_.shape[1], values_.shape[2], 1});
    std::vector<double> row(values_.shape[3]);
    fill_rows(scales, [&](int64_t b, int64_t h, int64_t s, std::span<double> scale) {
      values_.read_row(b, h, s, row);
      scale[0] = std::clamp(scale_for(largest_magnitude_in(row), h + s), 0x1.3p-126, 0x1.3p127);
    });
    return scales;
  }

  Tensor scales_of_blocks() const {
    const auto [batch, heads, rows, size] = values_.shape;
    Tensor scales = Tensor::contiguous(DType::f16, {batch, heads, rows, size / scaled_block});
    std::vector<double> row(size);
    fill_rows(scales, [&](int64_t b, int64_t h, int64_t s, std::span<double> of_row) {
      values_.read_row(b, h, s, row);
      for (int64_t block = 0; block < std::ssize(of_row); ++block) {
        const double largest = largest_magnitude_in(std::span(row).subspan(block * scaled_block, scaled_block));
        of_row[block] = std::clamp(scale_for(largest, b + h + s + block), 0x1.3p-14, 0x1.3p15);
      }
    });
    return scales;
  }

  const Case& case_;
  Tensor values_;
  int64_t Lengths::* rows_;
  int64_t turn_;
};

}  // namespace

void quantise(Problem& problem) {
  const Case& c = problem.c;
  const Quantiser q(c, problem.q, &Lengths::queries, 4), k(c, problem.k, &Lengths::keys, 0),
      v(c, problem.v, &Lengths::keys, 2);
  if (c.q_quant) problem.q = q.codes(problem.q_descale.emplace(q.scales()), c.q_layout);
  problem.k = k.codes(problem.k_descale.emplace(k.scales()), c.k_layout);
  problem.v = v.codes(problem.v_descale.emplace(c.pool == Pool::latent ? k.scales() : v.scales()), c.v_layout);
}

double output_scale_for(const Problem& problem) {
  constexpr double headroom = 1.37;
  const std::vector<Lengths> lengths = all_lengths(problem.c);
  std::vector<double> row(problem.c.v_head_dim);
  double largest = 0;
  for_each_row(problem.v.shape, [&](int64_t b, int64_t h, int64_t s) {
    if (s >= lengths[b].keys) return;
    problem.v.read_row(b, h, s, row);
    largest = std::max(largest, largest_magnitude_in(row));
  });
  return round_to(DType::f32, std::clamp(largest * headroom / largest_finite(DType::e4m3), 0x1.3p-126, 0x1.3p126));
}

}  // namespace attest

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

class Quantiser {
 public:
  /// Tensors with another `turn` get other headrooms.
  Quantiser(const Case& c, const Tensor& values, int64_t Lengths::* rows, int64_t turn)
      : case_(c), values_(values), rows_(rows), turn_(turn) {}

  Tensor scales() const { return has_block_scales(case_.kv_quant) ? scales_of_blocks() : scales_of_heads(); }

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
      for (const double x : row) own = std::max(own, std::abs(x));
    });
    Tensor scales = Tensor::contiguous(DType::f32, {case_.batch, case_.kv_heads, 1, 1});
    fill_rows(scales, [&](int64_t b, int64_t h, int64_t, std::span<double> scale) {
      const int64_t owner = owner_of_scale(b, h);
      scale[0] = std::clamp(scale_for(largest[owner], owner / case_.kv_heads * 2 + owner % case_.kv_heads), 0x1.3p-126,
                            0x1.3p127);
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
        const auto [low, high] = std::ranges::minmax(std::span(row).subspan(block * scaled_block, scaled_block));
        of_row[block] = std::clamp(scale_for(std::max(-low, high), b + h + s + block), 0x1.3p-14, 0x1.3p15);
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

}  // namespace attest

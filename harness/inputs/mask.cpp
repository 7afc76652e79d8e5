#include "inputs/mask.h"

#include <set>

#include "inputs/layout.h"
#include "inputs/random.h"

namespace attest {
namespace {

double fill_value(const Case& c) {
  if (c.mask_fill == MaskFill::minus_1e4) return -1e4;
  if (c.mask_fill == MaskFill::minus_1e9) return -1e9;
  return c.mask_fill == MaskFill::min ? -largest_finite(c.mask_dtype) : -HUGE_VAL;
}

// A draft token and its ancestors. Each has one of the earlier drafts as its parent.
std::set<int64_t> path_to_root(const Case& c, int64_t b, int64_t draft) {
  const RandomRow parents(c.seed, Stream::mask_choice, b, 0, 0);
  std::set<int64_t> path = {draft};
  while (draft > 0) path.insert(draft = parents.below(draft, draft));
  return path;
}

// Sets each entry to 1 if its key is visible, else to 0. Only `rows` and `all` hide a whole row.
void choose_visible(const Case& c, int64_t b, int64_t h, int64_t s, std::span<double> row) {
  const auto keys = static_cast<int64_t>(row.size());
  const RandomRow of_row(c.seed, Stream::mask_choice, b, h, s), of_block(c.seed, Stream::mask_choice, b, h, s / 32);
  const auto set = [&](auto visible) {
    for (int64_t key = 0; key < keys; ++key) row[key] = visible(key);
  };
  const int64_t kept = std::max<int64_t>((keys + 3) / 4 - (b + h) % 3, 1);
  switch (c.mask_pattern) {
    case MaskPattern::random:
      return set([&](int64_t key) { return key == 0 || of_row.uniform(key) >= 0.25; });
    case MaskPattern::dense:
    case MaskPattern::raised:
      return set([](int64_t) { return true; });
    case MaskPattern::rows: {
      // Every third row, and a block of 64.
      const bool hidden = (s + b + h) % 3 == 1 || s / 64 % 3 == 1;
      return set([&](int64_t) { return !hidden; });
    }
    case MaskPattern::leading:
      return set([&](int64_t key) { return key >= keys - kept; });
    case MaskPattern::middle:
      return set([&](int64_t key) { return key <= kept / 2 || key >= keys - kept / 2; });
    case MaskPattern::trailing:
      return set([&](int64_t key) { return key < kept; });
    case MaskPattern::blocks:
      return set(
          [&](int64_t key) { return key / 32 == s / 32 % ((keys + 31) / 32) || of_block.uniform(key / 32) < 0.4; });
    case MaskPattern::single:
      return set([&](int64_t key) { return key == of_row.below(keys, 0); });
    case MaskPattern::tree: {
      const std::set<int64_t> path = path_to_root(c, b, s);
      const int64_t first_draft = diagonal(c, b, 0);
      return set([&](int64_t key) { return key < first_draft || path.contains(key - first_draft); });
    }
    case MaskPattern::all:
      return set([](int64_t) { return false; });
  }
}

// As a model chooses them: the block of the query's own key, and about a third of the others.
Tensor mask_of_chosen_blocks(const Case& c) {
  Tensor mask = Tensor::contiguous(DType::boolean, score_shape(c));
  fill_distinct_rows(mask, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    const RandomRow choice(c.seed, Stream::mask_choice, b, h / c.group(), s);
    const int64_t own_block = std::max<int64_t>(diagonal(c, b, s), 0) / c.sparse_block;
    for (int64_t key = 0; key < std::ssize(row); ++key)
      row[key] = key / c.sparse_block == own_block || choice.below(3, key / c.sparse_block) == 0;
  });
  return mask;
}

}  // namespace

std::optional<Tensor> make_mask(const Case& c) {
  if (c.sparse_block > 0) return mask_of_chosen_blocks(c);
  if (c.mask == Mask::none) return std::nullopt;
  const Tensor mask = allocate(c.mask == Mask::boolean ? DType::boolean : c.mask_dtype, mask_shape(c), c.mask_layout);
  fill_distinct_rows(mask, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    choose_visible(c, b, h, s, row);
    if (c.mask == Mask::boolean) return;
    const RandomRow bias(c.seed, Stream::mask_values, b, h, s);
    const bool unbiased = c.mask_bias == MaskBias::zero || c.inputs == Pattern::census || c.inputs == Pattern::flat;
    const double fill = fill_value(c), level = c.mask_pattern == MaskPattern::raised ? 100 : 0;
    for (size_t key = 0; key < row.size(); ++key)
      row[key] = row[key] == 0 ? fill : level + (unbiased ? 0 : bias.normal(key));
  });
  return c.mask_expanded ? mask.expanded(score_shape(c)) : mask;
}

Tensor explicit_mask(const Problem& problem) {
  const Case& c = problem.c;
  const auto& own = problem.mask;
  const Index shape = {c.varlen ? c.batch : own ? own->shape[0] : 1, own ? own->shape[1] : 1, c.q_len, c.kv_len};
  Tensor mask = Tensor::contiguous(own ? own->dtype : DType::boolean, shape);
  fill_rows(mask, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    std::ranges::fill(row, 1);
    if (own) own->expanded(shape).read_row(b, h, s, row);
    const KeyRange visible = visible_keys(c, b, s);
    const double hidden = mask.dtype == DType::boolean ? 0 : -HUGE_VAL;
    std::ranges::fill(row.first(visible.begin), hidden);
    std::ranges::fill(row.subspan(visible.end), hidden);
  });
  return mask;
}

}  // namespace attest

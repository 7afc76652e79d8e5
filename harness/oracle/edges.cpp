#include "oracle/edges.h"

#include "inputs/geometry.h"

namespace attest {
namespace {

// The queries that see no key, as [batch, head, row, 0].
std::set<Index> empty_rows_of(const Problem& problem) {
  const Case& c = problem.c;
  const std::optional<Tensor> mask =
      problem.mask ? std::optional(problem.mask->expanded(score_shape(c))) : std::nullopt;
  const double hidden_entry = c.mask_kind() == Mask::boolean ? 0 : -HUGE_VAL;
  std::set<Index> empty;
  for_each_row(out_shape(c), [&](int64_t b, int64_t h, int64_t s) {
    KeyRange seen = visible_keys(c, b, s);
    while (mask && seen.size() > 0 && mask->at({b, h, s, seen.begin}) == hidden_entry) ++seen.begin;
    if (seen.size() == 0 && s < sequence_lengths(c, b).queries) empty.insert({b, h, s, 0});
  });
  return empty;
}

std::span<Demand> demands_of_row(Expected& expected, size_t row) {
  return std::span(expected.demand).subspan(row * expected.shape[3], expected.shape[3]);
}

void relax_empty_rows(Expected& expected, const Problem& problem, bool wants_nan) {
  const Case& c = problem.c;
  const std::set<Index> empty = empty_rows_of(problem);
  // Backward sums such a row into every key of its head.
  std::set<std::pair<int64_t, int64_t>> kv_heads;
  for (const Index& row : empty) kv_heads.emplace(row[0], row[1] / c.group());
  const bool is_by_key = expected.name == "dk" || expected.name == "dv";
  // With a sink, the softmax of no key is 0 in any arithmetic.
  const Demand demand = wants_nan && expected.name == "out" && !c.sinks ? Demand::nonfinite : Demand::anything;
  for (size_t i = 0; i < expected.rows.size(); ++i) {
    const Index& row = expected.rows[i];
    const bool is_reached = is_by_key ? kv_heads.contains({row[0], row[1]}) : empty.contains(row);
    if (is_reached || (expected.name == "dmask" && !empty.empty()))
      std::ranges::fill(demands_of_row(expected, i), demand);
  }
}

void relax_nonfinite_rows(Expected& expected) {
  for (size_t i = 0; i < expected.rows.size(); ++i) {
    const std::span<Demand> row = demands_of_row(expected, i);
    if (std::ranges::any_of(row, [](Demand each) { return each != Demand::value; }))
      std::ranges::fill(row, Demand::anything);
  }
}

}  // namespace

bool changes_demands(const Problem& problem, const Conventions& conventions) {
  return (conventions.contains("nonfinite_inputs") && problem.c.special != Special::none) ||
         (conventions.contains("empty_rows") && !empty_rows_of(problem).empty());
}

Expected under_conventions(Expected expected, const Problem& problem, const Conventions& conventions) {
  if (conventions.contains("nonfinite_inputs") && problem.c.special != Special::none) relax_nonfinite_rows(expected);
  if (conventions.contains("empty_rows")) relax_empty_rows(expected, problem, conventions.at("empty_rows") == "nan");
  return expected;
}

}  // namespace attest

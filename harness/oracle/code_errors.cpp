#include "oracle/code_errors.h"

#include <numeric>

namespace attest {
namespace {

constexpr double top_int8 = largest_finite(DType::i8);

double largest_in(std::span<const double> row) {
  return largest_of(std::ssize(row), [=](int64_t i) { return row[i]; });
}

Matrix row_sums(const Matrix& a) {
  return tabulate(a.rows, 1,
                  [&](int64_t i) { return [=, &a](int64_t) { return std::reduce(a[i], a[i] + a.columns); }; });
}

Matrix widened(const Roundoff& model, const Matrix& a) {
  return tabulate(a.rows, a.columns, [&](int64_t i) {
    return [&model, row = a[i]](int64_t j) { return row[j] + model.rounding_error(row[j]); };
  });
}

// What follows if each q·k is `change(i, j)` too large.
template <class Change>
CodeError of_scores(const Context& context, const Keys& keys, const Block& block, const Matrix& out, Change change) {
  const Matrix moved = block.map([&](int64_t i, BlockRow r) {
    return [&, i, r](int64_t j) {
      const double slope = context.problem.c.scale * (block.slope.empty() ? 1 : block.slope(i, j));
      return r.p[j] > 0 ? r.p[j] * slope * change(i, j) : 0;
    };
  });
  CodeError error{sum_over_keys(moved, keys.v.values, block.keys), row_sums(moved)};
  for (int64_t i = 0; i < out.rows; ++i) {
    for (int64_t d = 0; d < out.columns; ++d) error.out(i, d) -= error.lse(i, 0) * out(i, d);
  }
  return error;
}

// In the column where a query is largest, neighbouring keys with one value get one code, and so one error.
CodeError of_equal_keys(const Context& context, const Keys& keys, const Block& block, const Matrix& out) {
  const Matrix& k = keys.k.values;
  const Matrix changes = tabulate(block.q.rows, block.keys.size(), [&](int64_t i) {
    const auto row = block.q.row(i);
    const int64_t d = std::ranges::max_element(row, {}, [](double x) { return std::abs(x); }) - row.begin();
    return [&, d, change = largest_in(row) * block.head_steps.k / 2](int64_t j) {
      const int64_t key = block.keys.begin + j;
      const auto is_like = [&](int64_t other) { return other >= 0 && other < k.rows && k(other, d) == k(key, d); };
      return change > 0 && (is_like(key - 1) || is_like(key + 1)) ? change : 0;
    };
  });
  return of_scores(context, keys, block, out, [&](int64_t i, int64_t j) { return changes(i, j); });
}

CodeError of_values(Matrix errors) {
  Matrix none = tabulate(errors.rows, 1, [](int64_t) { return [](int64_t) { return 0.0; }; });
  return {std::move(errors), std::move(none)};
}

// `error_of` takes a weight as a share of the largest one.
template <class ErrorOf>
CodeError of_weights(const Keys& keys, const Block& block, ErrorOf error_of) {
  const Matrix errors = block.map([&](int64_t i, BlockRow r) {
    return [=, top = block.of_row[i].top](int64_t j) { return r.p[j] > 0 ? top * error_of(r.p[j] / top) : 0; };
  });
  return {sum_over_keys(errors, keys.v.values, block.keys), row_sums(errors)};
}

}  // namespace

CodeSteps steps_of_head(const Context& context, const Keys& keys, int64_t head) {
  if (!context.model.has(PrecisionClass::int8_qk)) return {};
  const Problem& problem = context.problem;
  const Lengths lengths = sequence_lengths(problem.c, keys.batch);
  std::vector<int64_t> all(lengths.queries);
  std::iota(all.begin(), all.end(), 0);
  CodeSteps steps{.q = set_aside_nonfinite(real_rows(problem.q, problem.q_descale, keys.batch, head, all)).largest /
                       top_int8};
  for (int64_t j = 0; j < lengths.keys; ++j) steps.k = std::max(steps.k, largest_in(keys.k.values.row(j)) / top_int8);
  return steps;
}

std::vector<CodeSteps> code_steps(const Context& context, const Block& block) {
  const Roundoff& model = context.model;
  std::vector<CodeSteps> steps(block.q.rows, block.head_steps);
  for (int64_t i = 0; model.q_codes && i < block.q.rows; ++i) {
    const bool is_int8 = model.q_codes == DType::i8;
    steps[i].q = std::max(steps[i].q, is_int8 ? largest_in(block.q.row(i)) / top_int8 : smallest_code(*model.q_codes));
  }
  return steps;
}

size_t count_of_code_errors(const Context& context) {
  if (!context.coherent()) return 0;
  const size_t of_int8 = context.model.has(PrecisionClass::int8_qk) ? 1 : 0;
  if (!context.problem.c.is_quantised()) return of_int8;
  return of_int8 + 2 + (context.model.has(PrecisionClass::rounded_scales) ? 2 : 0) +
         (context.model.weight_codes ? 3 : 0);
}

std::vector<CodeError> code_errors(const Context& context, const Keys& keys, const Block& block, const Matrix& out) {
  std::vector<CodeError> errors;
  if (count_of_code_errors(context) == 0) return errors;
  const Roundoff& model = context.model;
  if (model.has(PrecisionClass::int8_qk)) errors.push_back(of_equal_keys(context, keys, block, out));
  if (!context.problem.c.is_quantised()) return errors;
  const Matrix k_t = transposed(keys.k.values), exact = product_by_key(block.q, k_t, block.keys);
  const Matrix rounded = product_by_key(widened(model, block.q), widened(model, k_t), block.keys);
  errors.push_back(
      of_scores(context, keys, block, out, [&](int64_t i, int64_t j) { return rounded(i, j) - exact(i, j); }));
  errors.push_back(of_values(sum_over_keys(block.p, model.rounding_errors(keys.v.values), block.keys)));
  if (model.has(PrecisionClass::rounded_scales)) {
    // The codes are then rounded anew too, by about as much.
    const double gain = 2 * unit_roundoff(model.dtype);
    errors.push_back(of_scores(context, keys, block, out,
                               [&](int64_t i, int64_t j) { return model.widened_operands * gain * exact(i, j); }));
    errors.push_back(of_values(
        tabulate(out.rows, out.columns, [&](int64_t i) { return [&, i](int64_t d) { return gain * out(i, d); }; })));
  }
  if (!model.weight_codes) return errors;
  const DType codes = *model.weight_codes;
  for (const double lift : {model.least_lift, largest_finite(codes)})
    errors.push_back(
        of_weights(keys, block, [=](double share) { return error_of_rounding(codes, share * lift) / lift; }));
  errors.push_back(
      of_weights(keys, block, [half = model.weight_step() / 2](double share) { return share < half ? -share : 0; }));
  return errors;
}

}  // namespace attest

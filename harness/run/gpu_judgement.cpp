#include "run/gpu_judgement.h"

#include "base/format.h"
#include "model/parameter.h"
#include "oracle/roundoff.h"
#include "protocol/gpu_oracle.h"

namespace attest {
namespace {

constexpr double most_elements = 1 << 27;  // Of one tensor, which the GPU holds several times in float64.
constexpr double agreement = 1e-3;         // Of a bound.

template <class Doubles>
Operand row_of(const Doubles& values) {
  const Tensor tensor = Tensor::contiguous(DType::f64, {1, 1, 1, sizeof values / sizeof(double)});
  std::memcpy(tensor.address({}), &values, sizeof values);
  return {tensor, {3}};
}

ModelConstants constants_of(const Case& c, const Precision& precision) {
  const Roundoff model(c.dtype, precision);
  return {.scale = c.scale,
          .u32 = model.u32,
          .r = model.r,
          .t = model.t,
          .w = model.weight_variance(c.kv_len),
          .acc_keys = model.acc(c.kv_len),
          .acc_values = model.acc(c.v_head_dim),
          .acc_queries = model.acc(c.q_len),
          .acc_group = model.acc(c.q_len * c.group()),
          .stored_dq = model.stored_dq(c),
          .stored_dkv = model.stored_dkv(c)};
}

TensorCheck check_of(const std::string& name, const Tensor& got, const ErrorSummary& summary) {
  TensorCheck check{name, summary.max_z / max_z};
  check.max_abs_error = summary.max_abs_error;
  check.max_mixed_error = summary.max_mixed_error;
  const auto count = static_cast<double>(element_count(got.shape));
  set_mean_shares(check, got.dtype,
                  {count, summary.sum_z2, summary.sum_signed_z, summary.sum_error2, summary.sum_value2}, count, 0);
  Index at{};
  for (int64_t i = 3, rest = std::llround(summary.worst_position); i >= 0; rest /= got.shape[i--])
    at[i] = rest % got.shape[i];
  check.worst = {{at.begin(), at.end()}, got.at(at), summary.worst_value, max_z * summary.worst_sigma};
  return check;
}

bool differ(double a, double b, double bound = 1) { return !(std::abs(a - b) <= agreement * bound); }

// A reference that is 0 but for its own rounding has either sign, and the bias can differ by that much.
double doubt_in_bias(const Expected& expected, std::span<const double> got) {
  double sum = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    if (square(expected.value[i]) < 1e-10 * expected.variance[i]) sum += 2 * std::abs(got[i]) / sigma_of(expected, i);
  }
  return sum / static_cast<double>(got.size()) / 0.25;
}

}  // namespace

bool suits_gpu_oracle(const Case& c, const Precision& precision) {
  Precision classes = effective_classes(c, precision);
  classes.erase(PrecisionClass::stored_accumulators);
  static const Strings handled = {"op", "causal", "mask", "window_left", "window_right", "backward", "rank"};
  static const Strings types = {"f32", "f16", "bf16"};
  const bool is_rescaled = c.q_exp != 0 || c.k_exp != 0 || c.v_exp != 0 || c.grad_exp != 0;
  const auto fits = [](const Index& shape) {
    const double count = 1.0 * static_cast<double>(shape[0] * shape[1]) * static_cast<double>(shape[2] * shape[3]);
    return count > 0 && count <= most_elements;
  };
  return classes.empty() && first_unhandled(c, handled).empty() && contains(types, name_of(c.dtype)) && !is_rescaled &&
         !c.is_quantised() && c.checked_rows == 0 &&
         std::ranges::all_of(std::array{q_shape(c), k_shape(c), v_shape(c), out_shape(c)}, fits);
}

Request judging_request(const Problem& problem, const Outputs& outputs, const Precision& precision) {
  const Case& c = problem.c;
  const Tensor ranges = Tensor::contiguous(DType::i32, {1, 1, c.q_len, 2});
  fill_rows(ranges, [&](int64_t, int64_t, int64_t query, std::span<double> row) {
    const KeyRange visible = visible_keys(c, 0, query);
    row[0] = static_cast<double>(visible.begin);
    row[1] = static_cast<double>(visible.end);
  });
  Request request{.op = "judge",
                  .inputs = {{"q", {problem.q}},
                             {"k", {problem.k}},
                             {"v", {problem.v}},
                             {"key_ranges", {ranges, {2, 3}}},
                             {"model", row_of(constants_of(c, precision))}}};
  request.is_under_test = false;
  if (problem.mask) request.inputs["mask"] = {*problem.mask};
  if (problem.grad_out) request.inputs["grad_out"] = {*problem.grad_out};
  for (const auto& [name, tensor] : outputs) {
    request.inputs["got_" + name] = {tensor};
    request.outputs[name] = row_of(ErrorSummary());
  }
  return request;
}

std::optional<Judgement> clear_pass(const Problem& problem, const Outputs& outputs, const Request& answered) {
  Judgement pass{.outcome = Outcome::pass, .compared = true, .judged_by = Shortcut::gpu_oracle};
  for (const std::string name : {"out", "dq", "dk", "dv"}) {
    if (name != "out" && !problem.c.needs_grad(name[1])) continue;
    ErrorSummary summary{};
    std::memcpy(&summary, answered.outputs.at(name).tensor.address({}), sizeof summary);
    const Tensor& got = outputs.at(name);
    const bool is_whole = std::isfinite(summary.sum_z2 + summary.sum_signed_z + summary.max_z) &&
                          summary.worst_position >= 0 &&
                          summary.worst_position < static_cast<double>(element_count(got.shape));
    if (!is_whole || !(summary.max_signal > max_z)) return std::nullopt;
    if (pass.checks.emplace_back(check_of(name, got, summary)).share() > refining_share) return std::nullopt;
  }
  return pass;
}

std::string disagreement_on_rows(const Problem& problem, const Precision& precision, const Judgement& pass) {
  for (const TensorCheck& check : pass.checks) {
    if (check.tensor != "out" && check.tensor != "dq") continue;
    const Element& worst = *check.worst;
    Problem part = problem;
    part.c.backward = check.tensor == "dq";
    const Index row{worst.index[0], worst.index[1], worst.index[2], 0};
    const Reference reference = compute_reference(part, {.precision = precision, .only_row = row});
    const Expected& expected = *std::ranges::find(reference, check.tensor, &Expected::name);
    const double value = expected.value[worst.index[3]], bound = max_z * sigma_of(expected, worst.index[3]);
    if (differ(worst.expected, value, bound) || differ(worst.bound, bound, bound) ||
        differ(check.max_share, std::abs(worst.got - value) / bound)) {
      return formatted("it takes {}[{},{},{},{}] to be {} ± {:.4g}, not {} ± {:.4g}", check.tensor, row[0], row[1],
                       row[2], worst.index[3], worst.expected, worst.bound, value, bound);
    }
  }
  return "";
}

std::string disagreement_on_all(Oracle& oracle, const Outputs& outputs, const Precision& precision,
                                const Judgement& pass) {
  for (const Expected& expected : oracle.plain(precision)) {
    const Buffer<double> got = expected.gather(outputs.at(expected.name));
    const TensorCheck own = compare(expected, got).check;
    const TensorCheck& other = *std::ranges::find(pass.checks, expected.name, &TensorCheck::tensor);
    if (differ(own.max_share, other.max_share) || differ(own.rms_share, other.rms_share) ||
        differ(own.bias_share, other.bias_share, 1 + doubt_in_bias(expected, got) / agreement)) {
      return formatted(
          "for {}, its max, rms and bias shares are {:.4f}, {:.4f} and {:.4f}, not {:.4f}, {:.4f} and {:.4f}",
          expected.name, other.max_share, other.rms_share, other.bias_share, own.max_share, own.rms_share,
          own.bias_share);
    }
  }
  return "";
}

}  // namespace attest

#include "run/gpu_judgement.h"

#include "base/format.h"
#include "call/padding.h"
#include "model/parameter.h"
#include "oracle/roundoff.h"
#include "protocol/gpu_oracle.h"

namespace attest {
namespace {

constexpr double most_elements = 1 << 27;  // Of one tensor, which the GPU holds several times in float64.
constexpr int64_t most_sequences = 1 << 20;
constexpr double agreement = 1e-3;  // Of a bound.

template <class Doubles>
Operand row_of(const Doubles& values) {
  const Tensor tensor = Tensor::contiguous(DType::f64, {1, 1, 1, sizeof values / sizeof(double)});
  std::memcpy(tensor.address({}), &values, sizeof values);
  return {tensor, {3}};
}

ModelConstants constants_of(const Case& c, const Roundoff& model) {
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

ServingConstants serving_constants_of(const Problem& problem, const Roundoff& model) {
  const Case& c = problem.c;
  return {.softcap = c.softcap,
          .tanh_roundoff = model.has(PrecisionClass::fast_tanh) && c.softcap > 0 ? 0x1p-11 : 0,
          .sum_cutoff = c.q_quant ? 0x1p-13 : 0,
          .r_weight = model.r_weight(),
          .r_widened = model.r_widened,
          .operand_variance = model.operand_variance(),
          .drops_equal_columns = c.is_quantised() && !c.sinks && !c.lse ? 1.0 : 0.0,
          .q_step = model.q_codes ? smallest_code(*model.q_codes) : 0,
          .weight_step = model.weight_step(),
          .output_roundoff = c.out_quant ? unit_roundoff(DType::e4m3) : 0,
          .output_step = c.out_quant ? smallest_code(DType::e4m3) * problem.output_scale : 0};
}

Operand table_of(const std::vector<std::vector<int64_t>>& rows) {
  const Tensor table = Tensor::contiguous(DType::i32, {1, 1, std::ssize(rows), std::ssize(rows.front())});
  fill_rows(table,
            [&](int64_t, int64_t, int64_t i, std::span<double> row) { std::ranges::copy(rows[i], row.begin()); });
  return {table, {2, 3}};
}

// Without `varlen`, those of one sequence stand for all.
std::vector<std::vector<int64_t>> key_ranges_of(const Case& c) {
  std::vector<std::vector<int64_t>> ranges;
  for (int64_t b = 0; b < (c.varlen ? c.batch : 1); ++b) {
    for (int64_t query = 0; query < sequence_lengths(c, b).queries; ++query) {
      const KeyRange visible = visible_keys(c, b, query);
      ranges.push_back({visible.begin, visible.end});
    }
  }
  return ranges;
}

void add_serving_inputs(const Problem& problem, const Roundoff& model, Request& request) {
  const Case& c = problem.c;
  request.inputs["serving_model"] = row_of(serving_constants_of(problem, model));
  std::vector<std::vector<int64_t>> lengths, diagonals;
  for (int64_t b = 0; b < c.batch; ++b) {
    lengths.push_back({sequence_lengths(c, b).queries, sequence_lengths(c, b).keys});
    diagonals.push_back({diagonal(c, b, 0)});
  }
  if (c.varlen) request.inputs["lengths"] = table_of(lengths);
  if (c.alibi) request.inputs["diagonals"] = table_of(diagonals);
  if (c.alibi) request.inputs["alibi_slopes"] = vector_of(DType::f64, problem.slopes);
  if (c.sinks) request.inputs["sinks"] = vector_of(DType::f64, problem.sinks);
  if (problem.q_descale) request.inputs["q_descale"] = {*problem.q_descale};
  if (problem.k_descale) request.inputs["k_descale"] = {*problem.k_descale};
  if (problem.v_descale) request.inputs["v_descale"] = {*problem.v_descale};
}

// Padding is not checked, nor is the log-sum-exp of no key.
double checked_elements(const Case& c, const std::string& name, const Tensor& got) {
  if (name != "lse" && !c.varlen) return static_cast<double>(element_count(got.shape));
  const int64_t rows =
      std::ranges::count_if(key_ranges_of(c), [&](auto& keys) { return name != "lse" || keys[0] < keys[1]; });
  return static_cast<double>(rows * (c.varlen ? 1 : c.batch) * c.q_heads * got.shape[3]);
}

// What `worst_position` counts through.
Index judged_shape(const Case& c, const Tensor& got) {
  return got.first_rows(c.varlen ? Sequences(all_lengths(c)).longest().queries : got.shape[2]).shape;
}

TensorCheck check_of(const Case& c, const std::string& name, const Tensor& got, const ErrorSummary& summary) {
  TensorCheck check{name, summary.max_z / max_z};
  check.max_abs_error = summary.max_abs_error;
  check.max_mixed_error = summary.max_mixed_error;
  const double count = checked_elements(c, name, got);
  set_mean_shares(check, name == "lse" ? lse_dtype(c) : c.dtype,
                  {count, summary.sum_z2, summary.sum_signed_z, summary.sum_error2, summary.sum_value2}, count, 0);
  const Index shape = judged_shape(c, got);
  Index at{};
  for (int64_t i = 3, rest = std::llround(summary.worst_position); i >= 0; rest /= shape[i--]) at[i] = rest % shape[i];
  check.worst = {{at.begin(), at.end()}, got.at(at), summary.worst_value, max_z * summary.worst_sigma};
  return check;
}

bool differ(double a, double b, double bound = 1) { return !(std::abs(a - b) <= agreement * bound); }

// A reference that is 0 but for its own rounding has either sign, and the bias can differ by that much.
double doubt_in_bias(const Expected& expected, std::span<const double> got) {
  double sum = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    if (expected.demand[i] != Demand::value) continue;
    if (square(expected.value[i]) < 1e-10 * expected.variance[i]) sum += 2 * std::abs(got[i]) / sigma_of(expected, i);
  }
  return sum / static_cast<double>(got.size()) / 0.25;
}

bool has_usual_values(const Case& c) {
  static const Strings types = {"f32", "f16", "bf16"};
  const bool is_rescaled = c.q_exp != 0 || c.k_exp != 0 || c.v_exp != 0 || c.grad_exp != 0;
  return contains(types, name_of(c.dtype)) && !is_rescaled && c.checked_rows == 0;
}

// With `varlen`, the GPU takes a large sequence alone.
bool fits_a_gpu(const Case& c) {
  const auto fits = [&](const Index& shape) {
    return element_count(shape) > 0 &&
           size_product(c.varlen ? 1 : shape[0], shape[1], shape[2], shape[3]) <= most_elements;
  };
  return c.batch <= most_sequences &&
         std::ranges::all_of(std::array{q_shape(c), k_shape(c), v_shape(c), out_shape(c)}, fits) &&
         std::ranges::any_of(all_lengths(c), &Lengths::queries);
}

}  // namespace

GpuReach reach_needed(const Case& c, const Precision& precision) {
  using enum PrecisionClass;
  if (!has_usual_values(c) || !fits_a_gpu(c)) return GpuReach::beyond;
  Precision classes = effective_classes(c, precision);
  classes.erase(stored_accumulators);
  Strings handled = {"op", "causal", "mask", "window_left", "window_right", "backward", "rank"};
  if (classes.empty() && first_unhandled(c, handled).empty() && !c.is_quantised() && !c.varlen) return GpuReach::dense;

  handled.insert(handled.end(), {"softcap", "alibi", "sinks", "varlen", "lse", "out_quant"});
  for (const PrecisionClass modelled : {tf32, prescaled_q, fast_tanh, fp8_weights, rounded_scales})
    classes.erase(modelled);
  if (Roundoff(c, precision).q_codes != DType::i8) classes.erase(requantised_q);
  const bool is_modelled = classes.empty() && first_unhandled(c, handled).empty();
  return is_modelled && !c.backward && c.mask == Mask::none ? GpuReach::serving : GpuReach::beyond;
}

Request judging_request(const Problem& problem, const Outputs& outputs, const Precision& precision) {
  const Case& c = problem.c;
  const Roundoff model(c, effective_classes(c, precision));
  const auto sent = [&](const Tensor& tensor, Counted rows) -> Operand {
    return {c.varlen ? without_padding(tensor, c, rows) : tensor};
  };
  Request request{.op = "judge",
                  .inputs = {{"q", sent(problem.q, &Lengths::queries)},
                             {"k", sent(problem.k, &Lengths::keys)},
                             {"v", sent(problem.v, &Lengths::keys)},
                             {"key_ranges", table_of(key_ranges_of(c))},
                             {"model", row_of(constants_of(c, model))}}};
  if (reach_needed(c, precision) == GpuReach::serving) add_serving_inputs(problem, model, request);
  request.is_under_test = false;
  if (problem.mask) request.inputs["mask"] = {*problem.mask};
  if (problem.grad_out) request.inputs["grad_out"] = {*problem.grad_out};
  for (const auto& [name, tensor] : outputs) {
    request.inputs["got_" + name] = sent(tensor, &Lengths::queries);
    request.outputs[name] = row_of(ErrorSummary());
  }
  return request;
}

std::optional<Judgement> clear_pass(const Problem& problem, const Outputs& outputs, const Request& answered) {
  Judgement pass{.outcome = Outcome::pass, .compared = true, .judged_by = Shortcut::gpu_oracle};
  for (const std::string name : {"out", "lse", "dq", "dk", "dv"}) {
    if (name == "lse" ? !problem.c.lse : name != "out" && !problem.c.needs_grad(name[1])) continue;
    ErrorSummary summary{};
    std::memcpy(&summary, answered.outputs.at(name).tensor.address({}), sizeof summary);
    const Tensor& got = outputs.at(name);
    const bool is_whole = std::isfinite(summary.sum_z2 + summary.sum_signed_z + summary.max_z) &&
                          summary.worst_position >= 0 &&
                          summary.worst_position < static_cast<double>(element_count(judged_shape(problem.c, got)));
    if (!is_whole || !(summary.max_signal > max_z)) return std::nullopt;
    if (pass.checks.emplace_back(check_of(problem.c, name, got, summary)).share() > refining_share) return std::nullopt;
  }
  return pass;
}

std::string disagreement_on_rows(const Problem& problem, const Precision& precision, const Judgement& pass) {
  for (const TensorCheck& check : pass.checks) {
    if (check.tensor != "out" && check.tensor != "dq") continue;
    const Element& worst = *check.worst;
    Problem part = problem;
    part.c.backward = check.tensor == "dq";
    if (worst.index[2] >= sequence_lengths(part.c, worst.index[0]).queries) return "it names a row of padding";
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

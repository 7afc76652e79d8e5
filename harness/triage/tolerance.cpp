#include "triage/tolerance.h"

#include "base/format.h"
#include "oracle/edges.h"
#include "triage/python_text.h"

namespace attest {
namespace {

template <class ValueAt>
Tensor tensor_of(const Expected& expected, DType dtype, double elsewhere, ValueAt value_at) {
  Tensor tensor = Tensor::filled(dtype, expected.shape, elsewhere);
  for (size_t i = 0; i < expected.value.size(); ++i) store(dtype, tensor.address(expected.index_of(i)), value_at(i));
  return tensor;
}

// As a sound kernel's output is held to it.
Reference reference_for(const Problem& problem, const Lane& lane) {
  const Precision precision(lane.precision.begin(), lane.precision.end());
  Problem plain = problem;
  plain.c.dropout = 0;
  const Expected out = std::move(compute_reference(plain, {precision}).front());
  const Tensor sound_out = tensor_of(out, out.dtype, 0, [&](size_t i) { return out.value[i]; });
  Reference reference = compute_reference(plain, {precision, sound_out});
  if (!changes_demands(plain, lane.conventions)) return reference;
  for (Expected& expected : reference) expected = under_conventions(expected, plain, lane.conventions);
  return reference;
}

}  // namespace

Outputs element_bounds(const Problem& problem, const Lane& lane) {
  Outputs bounds;
  for (const Expected& expected : reference_for(problem, lane)) {
    bounds[expected.name] = tensor_of(expected, DType::f64, HUGE_VAL, [&](size_t i) {
      if (expected.demand[i] == Demand::nonfinite) return problem.c.dropout > 0 ? HUGE_VAL : NAN;
      if (expected.demand[i] == Demand::not_nan) return -1.0;
      const double bound = max_z * sigma_of(expected, i);
      if (expected.demand[i] != Demand::value || std::abs(expected.value[i]) + bound > largest_finite(expected.dtype))
        return HUGE_VAL;
      return problem.c.dropout > 0 ? 1e300 : bound;
    });
  }
  return bounds;
}

// A presentation only decodes. Outputs that hold their own positions show it where each element belongs.
std::map<std::string, WantedOutput> wanted_outputs(const Problem& problem, const Lane& lane,
                                                   const Presentation& presentation, Request request) {
  std::map<std::string, WantedOutput> wanted;
  for (auto& [name, output] : request.outputs) {
    const Index shape = output.tensor.shape;
    wanted[name] = {{Tensor::filled(DType::f64, shape, 0), output.form},
                    {Tensor::filled(DType::f64, shape, HUGE_VAL), output.form}};
    output.tensor = Tensor::contiguous(DType::f64, shape);
    double position = 0;
    std::vector<double> row(shape[3]);
    for_each_row(shape, [&, &tensor = output.tensor](int64_t b, int64_t h, int64_t s) {
      for (double& each : row) each = position++;
      tensor.write_row(b, h, s, row);
    });
  }
  Outputs positions;
  Problem unscaled = problem;
  unscaled.output_scale = 1;
  presentation.decode(unscaled, 0, request, positions);
  const Outputs bounds = element_bounds(problem, lane);
  for (const Expected& expected : reference_for(problem, lane)) {
    const auto& [own_values, own_bounds] = wanted.at(expected.name);
    for (size_t i = 0; i < expected.value.size(); ++i) {
      const double bound = bounds.at(expected.name).at(expected.index_of(i));
      const double position = positions.at(expected.name).at(expected.index_of(i));
      if (std::isinf(bound) || std::isnan(position)) continue;
      const Index at = {0, 0, 0, static_cast<int64_t>(position)};
      const double unit = expected.name == "out" ? problem.output_scale : 1;
      store(DType::f64, own_values.tensor.address(at), expected.value[i] / unit);
      store(DType::f64, own_bounds.tensor.address(at), bound / unit);
    }
  }
  return wanted;
}

std::string python_tolerance(const Outputs& bounds, const Request& request, int64_t first_row, const Result& seen) {
  Strings entries;
  for (const auto& [name, output] : request.outputs) {
    const Tensor& whole = bounds.at(name);
    // A mask that was made explicit has another shape than the case's.
    const bool fits = name != "dmask" || whole.shape == output.tensor.shape;
    const Tensor own = Tensor::contiguous(DType::f64, fits ? output.tensor.shape : whole.shape);
    double largest = 0;
    bool is_uniform = true;
    fill_rows(own, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
      whole.read_row(b, h, first_row + s, row);
      for (const double bound : row) {
        if (std::isfinite(bound))
          largest = std::max(largest, bound);
        else
          is_uniform = false;
      }
    });
    const auto check = std::ranges::find(seen.checks, name, &TensorCheck::tensor);
    const bool would_hide = seen.outcome == Outcome::mismatch && check != seen.checks.end() && check->max_share > 1 &&
                            check->max_abs_error < 1.1 * largest;
    entries.push_back(formatted("\"{}\": {}", name,
                                fits && (would_hide || !is_uniform) ? python_tensor({own, output.form})
                                : is_uniform                        ? formatted("{:.2g}", 1.05 * largest)
                                                                    : "inf"));
  }
  return "{" + joined(entries, ", ") + "}";
}

}  // namespace attest

#include "audit/limits.h"

#include "base/format.h"
#include "base/yaml_edit.h"

namespace attest {
namespace {

// Another machine, or another order of atomics, moves an error a little.
constexpr double headroom_for_machines = 2;
constexpr double headroom_for_draws = 10;

double ceiling_above(double error, Sample sample) {
  const double headroom = sample == Sample::whole ? headroom_for_machines : headroom_for_draws;
  const double wanted = std::min(headroom * std::max(error, 1.0), 1e300);
  return parse_number(formatted("{:.1e}", wanted)).value_or(1e300);
}

// A wrong value's wording changes with its size, which max_error limits, so its signature only names the output.
std::string signature_of(const Result& failure) {
  const bool is_measured = has_wrong_values(failure.outcome) && !is_beyond_measure(failure);
  if (is_measured && std::ranges::none_of(failure.checks, &TensorCheck::misplaces_nonfinite)) {
    for (const TensorCheck& check : failure.checks) {
      if (check.share() > 1 && contains(failure.message, check.tensor + ":")) return check.tensor + ":";
    }
  }
  return whole_signature_of(failure);
}

}  // namespace

void fit_limits(Rule& rule, const std::vector<const Result*>& failures, Sample sample) {
  const bool has_own_signature = !rule.signatures.empty();
  const bool needs_ceiling =
      !rule.max_error && rule.expects_wrong_values() && std::ranges::none_of(failures, &Result::is_test);
  double largest = 0, widest = 0;
  Strings signatures, spelled_out;
  for (const Result* failure : failures) {
    const bool is_unmeasured = is_beyond_measure(*failure);
    if (!is_unmeasured) largest = std::max(largest, measured_error(*failure));
    if (is_unmeasured) add_unique(spelled_out, signature_of(*failure));
    widest = std::max(widest, wrong_part(*failure));
    if (!has_own_signature || (needs_ceiling && is_unmeasured)) add_unique(signatures, signature_of(*failure));
  }
  // No signature fits a failure that says nothing.
  if (contains(signatures, "")) signatures.clear();
  for (const std::string& signature : signatures) {
    const auto is_part = [&](const std::string& other) { return other != signature && contains(signature, other); };
    if (contains(spelled_out, signature) || std::ranges::none_of(signatures, is_part))
      add_unique(rule.signatures, signature);
  }
  if (needs_ceiling) rule.max_error = ceiling_above(largest, sample);
  // A few wrong elements are a larger part of a smaller output, hence the wide margin.
  if (needs_ceiling && widest > 0 && widest < 0.05) rule.max_wrong = parse_number(formatted("{:.0e}", 10 * widest));
}

Strings missing_limits(const Rule& rule) {
  Strings missing;
  if (rule.expects_wrong_values() && !rule.names_tests() && !rule.max_error) missing.emplace_back("max_error");
  const bool has_many_forms = rule.expects(Outcome::error) || rule.expects(Outcome::crash) ||
                              rule.expects(Outcome::corruption) || (rule.names_tests() && rule.expects_wrong_values());
  if (has_many_forms && rule.signatures.empty()) missing.emplace_back("signature");
  return missing;
}

std::string signature_text(const Rule& rule) {
  if (rule.signatures.size() < 2) return rule.signatures.empty() ? "" : yaml_scalar(rule.signatures.front());
  Strings items;
  for (const std::string& signature : rule.signatures) items.push_back(yaml_scalar(signature, /*in_brackets=*/true));
  return "[" + joined(items, ", ") + "]";
}

}  // namespace attest

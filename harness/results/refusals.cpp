#include "results/refusals.h"

#include <unordered_set>

#include "base/format.h"
#include "expr/clauses.h"
#include "expr/learner.h"
#include "model/hash.h"
#include "model/parameter.h"
#include "model/route.h"
#include "model/symptom.h"

namespace attest {
namespace {

constexpr double tolerated_share = 0.1;
constexpr size_t max_terms_of_supports = 16;
// Beyond this, a refusal may be for want of memory.
constexpr int64_t modest_keys = 16384;
constexpr size_t min_refusals_of_a_cap = 3;

/// A hash for each of a case's parameters but its lengths and values.
using CaseForm = std::vector<uint64_t>;

CaseForm form_of(const ResultTable& table, size_t row) {
  const Case& c = *table.case_of(row);
  const auto adds_a_mask = [](const std::string& step) { return step.starts_with(explicit_mask_step); };
  // To take a scale at all is a feature. So is a mask, although the lengths decide whether the harness needs one.
  CaseForm form = {c.scale != c.default_scale(), std::ranges::any_of(table.result(row).route, adds_a_mask)};
  for (const Parameter& parameter : parameters()) {
    if (!parameter.is_data) form.push_back(std::hash<Value>()(parameter.get(c)));
  }
  return form;
}

std::vector<uint64_t> pairs_in(const CaseForm& form) {
  std::vector<uint64_t> pairs;
  for (size_t i = 0; i < form.size(); ++i) {
    for (size_t j = 0; j < i; ++j) pairs.push_back(mix(mix(mix(i * form.size() + j) ^ form[i]) ^ form[j]));
  }
  return pairs;
}

bool was_accepted(const Result& result) { return result.compared || result.outcome == Outcome::inconclusive; }

bool was_taken(const Result& result) { return was_accepted(result) || is_failure(result.outcome); }

template <class Predicate>
Bits rows_of_lane(const ResultTable& table, const Lane& lane, Predicate holds) {
  return table.where(~Bits(table.size()), [&](size_t row) {
    return &table.lane(row) == &lane && !table.result(row).is_test() && holds(table.result(row));
  });
}

Bits refusals_of(const ResultTable& table, const Lane& lane) {
  return rows_of_lane(table, lane,
                      [](const Result& result) { return result.outcome == Outcome::unsupported && result.refused; });
}

// A suite has few long cases, so a kernel can refuse them all and stay under the tolerated share.
bool refuses_long_keys(const ResultTable& table, const Lane& lane, const Bits& refused) {
  int64_t longest = 0;
  for (const size_t row : members(rows_of_lane(table, lane, was_taken)))
    longest = std::max(longest, table.case_of(row)->kv_len);
  const auto is_longer = [&](size_t row) { return table.case_of(row)->kv_len > longest; };
  return longest < modest_keys && table.where(refused, is_longer).count() >= min_refusals_of_a_cap;
}

// It keeps every case that the kernel took, whatever became of it. Empty if no short one does.
std::string supports_without(const ResultTable& table, const Lane& lane, const Bits& refused) {
  const Bits taken = rows_of_lane(table, lane, was_taken);
  std::vector<Subject> cases;
  Bits is_refused;
  for (const size_t row : members(taken | refused)) {
    cases.push_back({table.case_of(row)});
    is_refused.push_back(refused[row]);
  }
  SubjectTable subjects(std::move(cases));
  Learner learner(subjects, {});
  const std::optional<Inferred> kept = learner.infer(~is_refused, is_refused, max_terms_of_supports);
  const std::optional<Inferred> left =
      learner.infer(is_refused, ~is_refused, kept ? kept->terms : max_terms_of_supports);
  if (left && (!kept || left->terms < kept->terms))
    return conjunction(lane.choice.supports, "not (" + left->text + ")");
  return kept ? conjunction(lane.choice.supports, kept->text) : "";
}

}  // namespace

// A reason counts once it is given for a case whose very form was accepted. Suites cross parameters in pairs, so few
// cases have such a twin; for the others with that reason, it is enough that each pair in their form was accepted.
Bits refused_for_lengths_or_values(const ResultTable& table, const Lane& lane) {
  Bits refused = refusals_of(table, lane);
  if (refused.none()) return refused;
  std::set<CaseForm> accepted;
  for (const size_t row : members(rows_of_lane(table, lane, was_accepted))) accepted.insert(form_of(table, row));
  const auto reason_of = [&](size_t row) { return without_numbers(table.result(row).message); };
  std::set<std::string> reasons;
  for (const size_t row : members(refused)) {
    if (accepted.contains(form_of(table, row))) reasons.insert(reason_of(row));
  }
  refused = table.where(refused, [&](size_t row) { return reasons.contains(reason_of(row)); });
  if (refused.none()) return refused;
  std::unordered_set<uint64_t> pairs;
  for (const CaseForm& form : accepted) {
    for (const uint64_t pair : pairs_in(form)) pairs.insert(pair);
  }
  return table.where(refused, [&](size_t row) {
    return std::ranges::all_of(pairs_in(form_of(table, row)), [&](uint64_t pair) { return pairs.contains(pair); });
  });
}

Strings undeclared_refusals(const Report& report, const ResultTable& table) {
  if (report.run.spot_check || report.run.shard_count > 1) return {};
  Strings gaps;
  for (const Lane& lane : report.lanes) {
    const Bits refused = refused_for_lengths_or_values(table, lane);
    const size_t otherwise_accepted = refused.count() + rows_of_lane(table, lane, was_taken).count();
    const bool are_many =
        static_cast<double>(refused.count()) > tolerated_share * static_cast<double>(otherwise_accepted);
    if (!are_many && !refuses_long_keys(table, lane, refused)) continue;
    const Result& example = table.result(refused.find_first());
    const std::string supports = supports_without(table, lane, refused);
    gaps.push_back(formatted(
        "{} refused {} of the {} cases that it otherwise accepts, for their lengths or values; one is {} ({}). If that "
        "is "
        "by design, check this against the kernel and declare it{}",
        lane.name, refused.count(), otherwise_accepted, example.case_id, first_line(example.message).substr(0, 200),
        supports.empty() ? " with --supports." : ": --supports " + shell_quoted(supports)));
  }
  return gaps;
}

}  // namespace attest

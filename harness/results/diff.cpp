#include "results/diff.h"

#include "base/format.h"
#include "model/case_id.h"
#include "model/symptom.h"
#include "plan/plan.h"
#include "results/coverage.h"
#include "results/groups.h"
#include "results/merge.h"
#include "results/status.h"

namespace attest {
namespace {

// Another CPU or GPU moves a sound kernel's share by less.
constexpr double growth_factor = 1.5;
constexpr double growth_step = 0.2;
constexpr double garbage_nmse = 1e4;  // The error is a hundred times the reference.
constexpr double worsening_factor = 10;

bool has_grown(const TensorCheck& before, const TensorCheck& now) {
  const auto grew = [&](double TensorCheck::* share) {
    return now.*share >= std::max(growth_factor * before.*share, before.*share + growth_step);
  };
  return before.tensor == now.tensor && (grew(&TensorCheck::max_share) || grew(&TensorCheck::rms_share));
}

// Garbage varies by orders of magnitude from run to run, so only an error that is not garbage can be said to have
// grown.
bool has_worsened(const TensorCheck& before, const TensorCheck& now) {
  if (now.share() <= 1) return false;
  if (before.share() <= 1) return now.share() > worsening_factor;
  if (now.misplaces_nonfinite() && !before.misplaces_nonfinite()) return true;
  if (now.is_wrongly_zero() && !before.is_wrongly_zero()) return true;
  if (before.nmse > garbage_nmse) return false;
  if (before.wrong && now.wrong >= worsening_factor * *before.wrong) return true;
  if (now.rms_share >= worsening_factor * std::max(before.rms_share, 1.0) && !before.misplaces_nonfinite()) return true;
  // Where it was NaN, and is no more, the largest error has nothing to be compared with.
  if (before.misplaces_nonfinite() && !now.misplaces_nonfinite()) return false;
  return now.share_of_finite_elements() >= worsening_factor * std::max(before.share_of_finite_elements(), 1.0);
}

bool has_worse_values(const Result& before, const Result& now) {
  if (now.outcome == Outcome::nonfinite && before.outcome == Outcome::mismatch) return true;
  if (before.checks.empty() || now.checks.empty())
    return before.checks.empty() != now.checks.empty() || whole_signature_of(before) != whole_signature_of(now);
  return std::ranges::any_of(now.checks, [&](const TensorCheck& check) {
    const auto old = std::ranges::find(before.checks, check.tensor, &TensorCheck::tensor);
    return old != before.checks.end() && has_worsened(*old, check);
  });
}

// A test's message holds paths and values that change with each run. The name of its exception does not.
std::string exception_of(const Result& test) {
  const std::string name = split(headline_of(test), ':').front();
  return !contains(name, " ") && (name.ends_with("Error") || name.ends_with("Exception")) ? name : "";
}

bool fails_as_before(const Result& before, const Result& now) {
  if (!fail_alike(before.outcome, now.outcome)) return false;
  if (now.is_test()) return exception_of(before) == exception_of(now);
  return has_wrong_values(now.outcome) ? !has_worse_values(before, now) : symptom_of(before) == symptom_of(now);
}

std::optional<Shift> classify_failure(const Result* before, const Result& now) {
  const bool failed_before = before != nullptr && fails_as_before(*before, now);
  if (now.verdict == Verdict::known) return failed_before ? std::nullopt : std::optional(Shift::excused);
  // However seldom it fails now, the change brought that. And a rule that excused it on trunk no longer does.
  if (!failed_before || before->verdict == Verdict::known) return Shift::new_failure;
  if (now.is_flaky() || (before->is_flaky() && !now.cause)) return Shift::flaky;
  return before->is_flaky() ? Shift::new_failure : Shift::on_trunk;
}

// `was_watched` says that the earlier run would have noticed a fallback.
std::optional<Shift> classify(const Result* before, const Result& now, bool was_watched, DiffEntry& entry) {
  if (is_failure(now.outcome)) {
    entry.note = now.rule.empty() ? symptom_of(now) : formatted("{} ({})", now.rule, now.issue);
    return classify_failure(before, now);
  }
  if (before == nullptr || !is_judged(before->outcome) || now.outcome == Outcome::not_run) return std::nullopt;
  if (now.outcome != Outcome::pass) {
    entry.note = formatted("now {}: {}", name_of(now.outcome), first_line(now.message).substr(0, 160));
    return Shift::lost;
  }
  if (now.fell_back && !before->fell_back && before->outcome == Outcome::pass && was_watched) {
    entry.note = "now it falls back to torch's own attention";
    return Shift::lost;
  }
  if (is_failure(before->outcome)) {
    if (now.verdict == Verdict::unexpected_pass)
      entry.note = formatted("the rule {} still expects it to fail", now.rule);
    if (before->is_flaky()) entry.note = "it passes now, but was flaky";
    return before->is_flaky() ? Shift::flaky : Shift::fixed;
  }
  for (size_t i = 0; i < std::min(before->checks.size(), now.checks.size()); ++i) {
    if (!has_grown(before->checks[i], now.checks[i]) || now.checks[i].share() <= entry.share_now.value_or(0)) continue;
    entry.note = now.checks[i].tensor;
    entry.share_before = before->checks[i].share();
    entry.share_now = now.checks[i].share();
  }
  return entry.share_now ? std::optional(Shift::growing) : std::nullopt;
}

// A case moves elsewhere when its lane's domain grows. One that only raised an error moves once that is learned.
bool has_made_way(const Result& before, const Lane& earlier, const Lane& now) {
  if (now.domain.empty() || before.is_test()) return false;
  if (earlier.domain.empty())
    return before.outcome == Outcome::error && now.domain.refuses_carriers_of(parse_case_id(before.case_id));
  const bool is_wider = !traits_lost(now.domain, earlier.domain).empty();
  return before.moved && is_wider && !now.domain.refuses_carriers_of(parse_case_id(before.case_id));
}

Strings lane_changes(const Report& base, const Report& now) {
  Strings changes, names;
  bool shared = false;
  for (const Lane& lane : base.lanes) {
    names.push_back(lane.name);
    const auto other = std::ranges::find(now.lanes, lane.name, &Lane::name);
    if (other == now.lanes.end()) continue;
    shared = true;
    if (!lane.absent.empty())
      changes.push_back(formatted("{} was absent in the base, so all its failures are new.", lane.name));
    const Strings differences =
        lane.absent.empty() && other->absent.empty() ? lane_differences(lane, *other) : Strings();
    if (!differences.empty()) changes.push_back(formatted("On {}, {}.", lane.name, joined(differences, ", ")));
  }
  if (shared) return changes;
  throw InputError(formatted("the reports share no lane; the base has: {}. `--backend NAME=BACKEND` names a lane",
                             printable(joined(names, ", "))));
}

}  // namespace

Diff diff_reports(const Report& base, const Report& now) {
  Diff diff{.lane_changes = lane_changes(base, now), .incomplete = infrastructure_problems(now)};
  const auto gist = [](const std::string& gap) { return without_numbers(gap.substr(0, gap.find(';'))); };
  for (const std::string& gap : now.run.unmet_requirements) {
    if (std::ranges::count(base.run.unmet_requirements, gist(gap), gist) == 0) diff.unmet.push_back(gap);
  }
  for (const Lane& lane : now.lanes) std::ranges::move(losses_since(base, lane), std::back_inserter(diff.losses));
  std::map<std::pair<std::string_view, std::string_view>, const Result*> unmatched;
  for (const Result& result : base.results) unmatched[{result.lane, result.case_id}] = &result;
  ResultTable table(now);
  std::map<Shift, Bits> failing;
  for (size_t row = 0; row < table.size(); ++row) {
    const Result& result = table.result(row);
    const auto node = unmatched.extract({result.lane, result.case_id});
    const Result* before = node ? node.mapped() : nullptr;
    diff.shared += before != nullptr;
    DiffEntry entry{result.case_id, result.lane, before != nullptr ? std::optional(before->outcome) : std::nullopt,
                    result.outcome};
    if (result.verdict == Verdict::unexpected_pass && (before == nullptr || before->verdict != result.verdict))
      diff.entries[Shift::unexpected_pass].emplace_back(entry).note =
          formatted("the rule {} expects a failure", result.rule);
    const auto shift = classify(before, result, before != nullptr && !base.lane(result.lane).triggers.empty(), entry);
    if (!shift) continue;
    diff.entries[*shift].push_back(std::move(entry));
    if (result.verdict == Verdict::new_failure) failing.try_emplace(*shift, table.size()).first->second.set(row);
  }
  const Shard shard{now.run.shard_index, std::max(now.run.shard_count, 1)};
  for (const auto& [key, before] : unmatched) {
    if (!is_judged(before->outcome) || !shard.holds(before->case_id) || is_in_missing_shard(now.run, *before)) continue;
    const bool has_lane = std::ranges::count(now.lanes, before->lane, &Lane::name) > 0;
    if (has_lane && has_made_way(*before, base.lane(before->lane), now.lane(before->lane))) continue;
    diff.entries[Shift::lost].push_back({before->case_id, before->lane, before->outcome, std::nullopt,
                                         has_lane ? "no longer planned" : "the lane is gone"});
  }
  if (diff.count(Shift::growing) > 0)
    std::ranges::stable_sort(diff.entries[Shift::growing], std::greater(), &DiffEntry::share_now);
  for (const auto& [shift, rows] : failing) diff.groups[shift] = group_rows(now, table, rows);
  return diff;
}

}  // namespace attest

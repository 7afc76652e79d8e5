#include "triage/rerun.h"

#include "base/format.h"
#include "model/case_id.h"
#include "model/symptom.h"
#include "triage/settings.h"

namespace attest {
namespace {

constexpr size_t max_suspects = 3;

// A worker's start costs far more than a call, so each gives many samples, unless the case is slow or always fails.
bool wants_more(const std::vector<bool>& failed, double seconds) {
  const size_t most = std::ranges::count(failed, false) == 0 ? 4 : 20;
  return failed.size() < most && seconds < (failed.size() < 10 ? 10 : 1);
}

// Empty unless all of `ids` are among the predecessors, in that order.
Subset positions_of(const Strings& ids, const Strings& predecessors) {
  Subset positions;
  for (size_t i = 0; i < predecessors.size() && positions.size() < ids.size(); ++i) {
    if (predecessors[i] == ids[positions.size()]) positions.push_back(i);
  }
  return positions.size() == ids.size() ? positions : Subset();
}

}  // namespace

Rerun::Rerun(const Result& failure, Strings predecessors, const LaneSpec& spec, const WorkerOptions& options,
             MemoryBudget& memory)
    : case_(parse_case_id(failure.case_id)),
      seen_(failure.outcome),
      predecessors_(std::move(predecessors)),
      spec_(spec),
      options_(options),
      memory_(memory) {}

std::vector<bool> Rerun::fails_alone() {
  Session session(spec_, options_, memory_);
  lane_now_ = session.lane();
  hello_ = session.hello();
  std::vector<bool> runs;
  const auto start = Clock::now();
  session.run_while(case_, Scrutiny::judge, [&](Result result) {
    runs.push_back(fail_alike(result.outcome, seen_));
    if (alone_.case_id.empty()) alone_ = std::move(result);
    return wants_more(runs, seconds_since(start));
  });
  return runs;
}

Outcome Rerun::outcome_after(const Subset& subset, const LaneSpec& spec) {
  Session session(spec, options_, memory_);
  for (const size_t i : subset) session.run(parse_case_id(predecessors_[i]), Scrutiny::none);
  return session.run(case_).outcome;
}

void Rerun::find_settings(const Clues& clues) {
  const auto run_on = [&](const LaneSpec& changed) {
    ++found_.record.replays;
    try {
      return outcome_after(found_.polluters, changed);
    } catch (const LaneUnavailable&) {
      return Outcome::not_run;
    }
  };
  found_.record.settled = false;
  found_.record.settings = decisive_settings(spec_, hello_, seen_, run_on, clues.settings);
  found_.record.settled = true;
}

void Rerun::find_cause(const Clues& clues) {
  Experiments experiments{
      .alone = [&] { return fails_alone(); },
      .after = [&](const Subset& subset) { return fail_alike(outcome_after(subset, spec_), seen_); },
      .predecessors = predecessors_.size(),
      .has_precedent = clues.has_precedent};
  for (const Strings& polluters : clues.polluters) {
    Subset positions = positions_of(polluters, predecessors_);
    if (!positions.empty() && experiments.suspects.size() < max_suspects)
      experiments.suspects.push_back(std::move(positions));
  }
  investigate(experiments, found_);
  if (found_.cause != Cause::flaky) find_settings(clues);
}

void Rerun::record_in(Result& failure, const Lane& recorded) const {
  if (!found_.cause) return;
  failure.cause = found_.cause;
  failure.sequence.clear();
  for (const size_t i : found_.polluters) failure.sequence.push_back(predecessors_[i]);
  if (found_.cause == Cause::order_dependent) failure.sequence.push_back(failure.case_id);
  TriageRecord& record = failure.triage.emplace(found_.record);
  Strings notes;
  if (!record.note.empty()) notes.push_back(record.note);
  if (!record.failed_again())
    notes.emplace_back("it never failed again, so it may need something that the run had and this one lacks");
  if (alone_.outcome != Outcome::pass && !fail_alike(alone_.outcome, seen_))
    notes.push_back("alone it gives " + symptom_of(alone_));
  const Strings differences = lane_differences(recorded, lane_now_);
  if (!differences.empty()) notes.push_back("the lane has changed: " + joined(differences, ", "));
  for (const auto& [name, value] : record.settings) {
    notes.push_back(recorded.settings.contains(name) ? formatted("the profile {} sets that", recorded.profile)
                    : name.starts_with("env.")       ? "the run's environment set that"
                                                     : "the kernel's own code sets that as it loads");
  }
  notes.erase(std::ranges::unique(notes).begin(), notes.end());
  record.note = joined(notes, "; ");
  // That it does not come back on another lane says nothing about the lane on which it failed.
  if (!record.failed_again() && (!differences.empty() || !is_judged(alone_.outcome))) failure.cause.reset();
  record.settled &= record.failed_again();
}

}  // namespace attest

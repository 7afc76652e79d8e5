#include "triage/triage.h"

#include <set>

#include "render/progress.h"
#include "results/groups.h"
#include "system/parallel.h"
#include "triage/conditions.h"
#include "triage/predecessors.h"
#include "triage/rerun.h"

namespace attest {
namespace {

struct Job {
  size_t row = 0;
  size_t group = 0;
};

// The first failure of each group, then the second of each, and so on.
std::vector<std::vector<Job>> rounds_of(const Report& report, bool known) {
  ResultTable table(report);
  const Bits open = table.where(table.failures(), [&](size_t row) {
    const Result& result = table.result(row);
    return !result.is_test() && (known || result.verdict == Verdict::new_failure) &&
           !(result.triage && result.triage->settled);
  });
  std::map<std::pair<std::string, std::string>, size_t> rows;
  for (const size_t row : members(open)) rows[{table.result(row).lane, table.result(row).case_id}] = row;
  const std::vector<Group> groups = group_rows(report, table, open);
  std::vector<std::vector<Job>> rounds;
  for (size_t group = 0; group < groups.size(); ++group) {
    rounds.resize(std::max(rounds.size(), groups[group].cases.size()));
    for (size_t i = 0; i < groups[group].cases.size(); ++i)
      rounds[i].push_back({rows.at({groups[group].lane, groups[group].cases[i]}), group});
  }
  return rounds;
}

class Triager {
 public:
  Triager(Report& report, const TriageOptions& options, size_t failures)
      : report_(report), options_(options), progress_(failures, "failures triaged") {}

  void add_lane(const Lane& lane, const std::function<LaneSpec(const Lane&)>& spec_of) {
    if (!specs_.contains(lane.name)) specs_[lane.name] = spec_of(lane);
  }

  void work_on(const std::vector<Job>& jobs) {
    parallel_for(jobs.size(), options_.jobs, [&](size_t i, size_t) { work_on(jobs[i]); });
  }

  // Of the groups whose first failure depends on nothing but its case.
  void find_conditions_of(const std::vector<Job>& jobs) {
    std::map<std::string, std::vector<Result*>> by_lane;
    for (const Job& job : jobs) {
      Result& failure = report_.results[job.row];
      const bool is_open = failure.when.empty() && failure.verdict == Verdict::new_failure && !failure.is_flaky();
      if (is_open && of_the_case_alone_.contains(job.group) && !stopped_.contains(failure.lane))
        by_lane[failure.lane].push_back(&failure);
    }
    for (const auto& [lane, failures] : by_lane) {
      try {
        // One failure needs no sorting.
        if (failures.size() > 1) find_conditions(failures, specs_.at(lane), options_.worker, options_.rules);
      } catch (const std::exception& error) {
        add_unique(summary.problems, error.what());
      }
    }
  }

  TriageSummary summary;

 private:
  void work_on(const Job& job) {
    Result& failure = report_.results[job.row];
    std::unique_lock lock(mutex_);
    if (stopped_.contains(failure.lane)) return;
    Clues clues = clues_[failure.lane];
    clues.has_precedent = deterministic_.contains(job.group);
    Rerun rerun(failure, predecessors_of(report_, failure), specs_.at(failure.lane), options_.worker, memory_);
    lock.unlock();
    std::string problem;
    try {
      rerun.find_cause(clues);
    } catch (const std::exception& error) {
      problem = error.what();
    }
    lock.lock();
    if (!problem.empty()) stopped_.insert(failure.lane);
    if (!problem.empty()) add_unique(summary.problems, problem);
    rerun.record_in(failure, report_.lane(failure.lane));
    if (failure.triage && failure.triage->settled) learn(failure, job.group);
    progress_.add();
  }

  void learn(const Result& failure, size_t group) {
    const auto add_once = [](auto& list, const auto& item) {
      if (!item.empty() && std::ranges::count(list, item) == 0) list.push_back(item);
    };
    ++summary.settled;
    if (failure.cause == Cause::deterministic) deterministic_.insert(group);
    // Each experiment on a hang would take the whole timeout.
    if (failure.cause == Cause::deterministic && failure.triage->settings.empty() &&
        failure.outcome != Outcome::timeout)
      of_the_case_alone_.insert(group);
    Clues& clues = clues_[failure.lane];
    add_once(clues.settings, failure.triage->settings);
    add_once(clues.polluters, failure.polluters());
  }

  Report& report_;
  const TriageOptions& options_;
  MemoryBudget memory_;
  std::mutex mutex_;
  Progress progress_;
  std::map<std::string, LaneSpec> specs_;
  std::map<std::string, Clues> clues_;
  std::set<size_t> deterministic_;
  std::set<size_t> of_the_case_alone_;
  std::set<std::string> stopped_;
};

}  // namespace

TriageSummary triage(Report& report, const std::function<LaneSpec(const Lane&)>& spec_of,
                     const TriageOptions& options) {
  const auto rounds = rounds_of(report, options.known);
  if (rounds.empty()) return {};
  std::vector<Job> later;
  for (size_t i = 1; i < rounds.size(); ++i) later.insert(later.end(), rounds[i].begin(), rounds[i].end());
  const size_t failures = rounds[0].size() + later.size();
  Triager triager(report, options, failures);
  for (const Job& job : rounds[0]) triager.add_lane(report.lane(report.results[job.row].lane), spec_of);
  // The later failures of a group are much cheaper once its first has an answer.
  triager.work_on(rounds[0]);
  std::vector<Job> all = rounds[0];
  all.insert(all.end(), later.begin(), later.end());
  triager.find_conditions_of(all);
  triager.work_on(later);
  triager.summary.failures = failures;
  return triager.summary;
}

}  // namespace attest

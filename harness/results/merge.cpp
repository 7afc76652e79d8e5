#include "results/merge.h"

#include <unordered_map>
#include <unordered_set>

#include "base/format.h"
#include "results/coverage.h"
#include "results/groups.h"
#include "results/refusals.h"
#include "results/shards.h"
#include "results/status.h"

namespace attest {
namespace {

void add_unless_known(Strings& list, const Strings& more) {
  for (const std::string& item : more) add_unique(list, item);
}

void add_quota(std::vector<Quota>& sums, const Quota& quota) {
  const auto key = [](const Quota& each) { return std::tie(each.lane, each.id, each.when, each.at_least); };
  const auto sum = std::ranges::find(sums, key(quota), key);
  if (sum == sums.end()) return sums.push_back(quota);
  sum->compared += quota.compared;
  for (const auto& [outcome, count] : quota.others) sum->others[outcome] += count;
}

Strings without_shard_flag(Strings arguments) {
  std::erase_if(arguments, [](const std::string& word) { return word.starts_with("--shard="); });
  const auto flag = std::ranges::find(arguments, "--shard");
  arguments.erase(flag, flag + std::min<ptrdiff_t>(2, arguments.end() - flag));
  return arguments;
}

class Merger {
 public:
  explicit Merger(std::vector<Report> reports) : reports_(std::move(reports)), is_used_(reports_.size()) {}

  Report merge() {
    ShardChoice choice = choose_shards(reports_);
    problems_ = std::move(choice.problems);
    int64_t workers = 0;
    for (Report& report : reports_) workers = renumber_workers(report, workers);
    for (const auto& [lane, chosen] : choice.lanes) add_lane(lane, chosen);
    describe_run();
    restore_order();
    const ResultTable table(merged_);
    count_triggers(merged_, table);
    add_unless_known(merged_.run.unmet_requirements, undeclared_refusals(merged_, table));
    merged_.groups = group_failures(merged_, table);
    return std::move(merged_);
  }

 private:
  // Predecessors are found by worker, so no two shards may share a number. Returns the highest.
  static int64_t renumber_workers(Report& report, int64_t taken) {
    int64_t highest = taken;
    const auto renumber = [&](std::optional<Turn>& turn) {
      if (turn) highest = std::max(highest, turn->worker += taken);
    };
    for (Result& result : report.results) {
      renumber(result.turn);
      for (Attempt& attempt : result.attempts) renumber(attempt.turn);
    }
    return highest;
  }

  void add_lane(const std::string& name, const std::vector<size_t>& chosen) {
    const size_t present =
        std::ranges::max(chosen, {}, [&](size_t i) { return reports_[i].lane(name).absent.empty(); });
    Lane& lane = merged_.lanes.emplace_back(reports_[present].lane(name));
    const size_t first = merged_.results.size();
    for (const size_t i : chosen) {
      is_used_[i] = true;
      add_unless_known(lane.idle_gpus, reports_[i].lane(name).idle_gpus);
      take_results(reports_[i], lane);
    }
    const RunInfo& run = reports_[present].run;
    if (std::ssize(chosen) < run.shard_count) return;
    for (const size_t i : chosen) {
      for (const Quota& quota : reports_[i].run.quotas) {
        if (quota.lane == name) add_quota(quotas_, quota);
      }
    }
    check_completeness(run, lane, std::span(merged_.results).subspan(first));
  }

  void take_results(Report& shard, const Lane& lane) {
    const std::string& absent = shard.lane(lane.name).absent;
    for (Result& result : shard.results) {
      if (result.lane != lane.name) continue;
      Result& taken = merged_.results.emplace_back(std::exchange(result, {}));
      if (taken.outcome == Outcome::not_run && !absent.empty() && lane.absent.empty())
        taken.message = formatted("it was absent in shard {}: {}", shard.run.shard_index, absent);
    }
  }

  // A shard's label is not proof of what it holds.
  void check_completeness(const RunInfo& run, const Lane& lane, std::span<const Result> results) {
    if (run.shard_count == 1) return;
    std::unordered_set<std::string_view> seen;
    std::vector<PlannedCase> planned;
    for (const Result& result : results) {
      if (result.position) planned.push_back({result.case_id});
      seen.insert(result.case_id);
    }
    const std::string& plan = lane.plan.empty() ? run.plan : lane.plan;
    // A shard in which the lane was absent could not move its cases, and is incomplete as it is.
    const bool is_unknown =
        plan.empty() || (!lane.plan.empty() && std::ranges::count(results, Outcome::not_run, &Result::outcome) > 0);
    if (seen.size() == results.size() && (is_unknown || plan_digest(planned) == plan)) return;
    problems_.push_back({ShardProblem::Kind::foreign,
                         1,
                         1,
                         {lane.name},
                         formatted("The shards of {} hold {}, which are not the cases of their run, once each.",
                                   lane.name, counted(results.size(), "result"))});
  }

  void describe_run() {
    std::vector<const RunInfo*> used;
    for (size_t i = 0; i < reports_.size(); ++i) {
      if (is_used_[i] || merged_.lanes.empty()) used.push_back(&reports_[i].run);
    }
    RunInfo& run = merged_.run =
        *std::ranges::min(used, {}, [](const RunInfo* each) { return std::tie(each->started, each->arguments); });
    run.arguments = without_shard_flag(run.arguments);
    run.shard_index = run.shard_count = 1;
    run.merged = true;
    run.interrupted.clear();
    run.stage_seconds.clear();
    run.gpu_oracle.clear();
    run.lost_since_baseline.clear();
    run.shard_problems = std::move(problems_);
    run.quotas = std::move(quotas_);
    settle_quotas(run);
    for (const RunInfo* part : used) {
      run.seconds = std::max(run.seconds, part->seconds);
      for (const auto& [stage, seconds] : part->stage_seconds) run.stage_seconds[stage] += seconds;
      if (part->parity_status && run.parity_status != exit_failure) run.parity_status = part->parity_status;
      run.spot_check = run.spot_check && part->spot_check;
      if (part->plan != run.plan) run.plan.clear();
      add_unless_known(run.unmet_requirements, part->unmet_requirements);
      add_unless_known(run.lost_since_baseline, part->lost_since_baseline);
      run.shard_problems.insert(run.shard_problems.end(), part->shard_problems.begin(), part->shard_problems.end());
    }
  }

  // A case without a position keeps the place where it first came, after those that have one.
  void restore_order() {
    std::unordered_map<std::string, std::pair<int64_t, size_t>> places;
    std::vector<std::pair<std::pair<int64_t, size_t>, size_t>> order;
    order.reserve(merged_.results.size());
    for (Result& result : merged_.results) {
      const int64_t position = std::exchange(result.position, std::nullopt).value_or(INT64_MAX);
      order.emplace_back(places.try_emplace(result.case_id, position, order.size()).first->second, order.size());
    }
    std::ranges::sort(order);
    std::vector<Result> sorted;
    sorted.reserve(order.size());
    for (const auto& [place, index] : order) sorted.push_back(std::move(merged_.results[index]));
    merged_.results = std::move(sorted);
  }

  std::vector<Report> reports_;
  std::vector<bool> is_used_;
  std::vector<ShardProblem> problems_;
  std::vector<Quota> quotas_;
  Report merged_;
};

}  // namespace

void note_positions(Report& shard, const std::vector<PlannedCase>& whole_plan) {
  std::unordered_map<std::string_view, int64_t> positions;
  for (const PlannedCase& planned : whole_plan) positions.emplace(planned.id, positions.size());
  for (Result& result : shard.results) {
    if (const auto found = positions.find(result.case_id); found != positions.end()) result.position = found->second;
  }
}

Report merge_reports(std::vector<Report> reports) { return Merger(std::move(reports)).merge(); }

bool is_in_missing_shard(const RunInfo& merged, const Result& result) {
  return std::ranges::any_of(merged.shard_problems, [&](const ShardProblem& problem) {
    return problem.kind == ShardProblem::Kind::missing && contains(problem.lanes, result.lane) &&
           Shard{problem.index, std::max(problem.count, 1)}.holds(result.case_id);
  });
}

}  // namespace attest

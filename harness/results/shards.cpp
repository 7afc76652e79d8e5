#include "results/shards.h"

#include <set>

#include "base/format.h"

namespace attest {
namespace {

using enum ShardProblem::Kind;

constexpr int max_missing = 1000;

std::string shard_name(int index, int count) { return count == 1 ? "The run" : formatted("Shard {}/{}", index, count); }

std::string size_of_plan(const RunInfo& run) { return split(run.plan, ':').front(); }

std::string why_other_lane(const Lane& lane, const Lane& model) {
  if (lane.backend != model.backend) return formatted("its backend is {}, not {}", lane.backend, model.backend);
  if (std::tie(lane.settings, lane.choice.supports, lane.choice.wrap) !=
      std::tie(model.settings, model.choice.supports, model.choice.wrap))
    return "its profile, --supports or --wrap is another";
  if (lane.choice.forbids_fallback != model.choice.forbids_fallback) return "only one of them has --forbid-fallback";
  if (!lane.absent.empty() || !model.absent.empty()) return "";
  const Strings differences = lane_differences(model, lane);
  if (!differences.empty()) return "from the others to it, " + joined(differences, ", ");
  if (lane.code.empty() || model.code.empty() || lane.code == model.code)
    return lane.plan == model.plan ? "" : "it found another domain, so its cases moved elsewhere";
  return formatted("it ran other code ({}, not {}; shards that each build the kernel can agree on a --code-id)",
                   lane.code, model.code);
}

class Chooser {
 public:
  explicit Chooser(std::span<const Report> reports) : reports_(reports) {}

  ShardChoice choose() {
    for (size_t i = 0; i < reports_.size(); ++i) {
      for (const Lane& lane : reports_[i].lanes) {
        auto entry = std::ranges::find_if(choice_.lanes, [&](const auto& known) { return known.first == lane.name; });
        if (entry == choice_.lanes.end()) entry = choice_.lanes.insert(entry, {lane.name, {}});
        entry->second.push_back(i);
      }
    }
    for (auto& [lane, candidates] : choice_.lanes) candidates = choose_for(lane, candidates);
    compare_run_ids();
    for (ShardProblem& problem : choice_.problems)
      problem.message = formatted("{} of {} {}", shard_name(problem.index, problem.count), joined(problem.lanes, ", "),
                                  problem.message);
    return std::move(choice_);
  }

 private:
  // An absent lane agrees with every arch, and one with no digest with all code, so they are the last to be models.
  // Of equals, the latest is tonight's.
  const Report& model_of(const std::string& lane, const std::vector<size_t>& candidates) const {
    return reports_[std::ranges::max(candidates, {}, [&](size_t model) {
      std::set<int> agreeing;
      for (const size_t other : candidates) {
        if (why_foreign(reports_[other], reports_[model], lane).empty())
          agreeing.insert(reports_[other].run.shard_index);
      }
      const Lane& own = reports_[model].lane(lane);
      return std::tuple(own.absent.empty(), !own.code.empty(), agreeing.size(), reports_[model].run.started);
    })];
  }

  std::vector<size_t> choose_for(const std::string& lane, std::vector<size_t> candidates) {
    const Report& model = model_of(lane, candidates);
    std::ranges::stable_sort(candidates, {}, [&](size_t i) { return reports_[i].run.started; });
    std::map<int, size_t> taken;
    for (const size_t i : candidates) {
      const RunInfo& run = reports_[i].run;
      const std::string place = reports_[i].location;
      const auto note = [&](ShardProblem::Kind kind, const std::string& what) {
        add({kind, run.shard_index, run.shard_count, {lane}, what});
      };
      if (const std::string reason = why_foreign(reports_[i], model, lane); !reason.empty()) {
        note(foreign, formatted("in {} is foreign, and is left out: {}.", place, reason));
      } else if (const auto [first, is_new] = taken.try_emplace(run.shard_index, i); !is_new) {
        note(repeated, formatted("is repeated: {} counts, and {} is left out.",
                                 reports_[first->second].location.string(), place));
      } else {
        if (run.rules != model.run.rules)
          note(other_rules, formatted("in {} was judged by other rules than {}; --expectations judges them alike.",
                                      place, model.location.string()));
        if (!run.interrupted.empty()) note(unfinished, formatted("in {} is unfinished: {}.", place, run.interrupted));
      }
    }
    for (int index = 1, listed = 0; index <= model.run.shard_count && listed < max_missing; ++index) {
      if (taken.contains(index)) continue;
      add({missing, index, model.run.shard_count, {lane}, "is missing."});
      ++listed;
    }
    std::vector<size_t> chosen;
    chosen.reserve(taken.size());
    for (const auto& [index, report] : taken) chosen.push_back(report);
    return chosen;
  }

  void compare_run_ids() {
    Strings ids;
    for (const auto& [lane, chosen] : choice_.lanes) ids.push_back(reports_[chosen[0]].run.id);
    for (size_t i = 0; i < ids.size(); ++i) {
      const std::string usual =
          std::ranges::max(ids, {}, [&](const std::string& id) { return std::ranges::count(ids, id); });
      if (ids[i] != usual)
        add({foreign,
             1,
             1,
             {choice_.lanes[i].first},
             formatted("is foreign: its --run-id is '{}', not '{}'.", ids[i], usual)});
    }
  }

  // What several lanes share is said once.
  void add(ShardProblem problem) {
    const auto key = [](const ShardProblem& p) { return std::tie(p.kind, p.index, p.count, p.message); };
    const auto same = std::ranges::find(choice_.problems, key(problem), key);
    if (same == choice_.problems.end())
      choice_.problems.push_back(std::move(problem));
    else if (!contains(same->lanes, problem.lanes[0]))
      same->lanes.push_back(problem.lanes[0]);
  }

  std::span<const Report> reports_;
  ShardChoice choice_;
};

}  // namespace

std::string why_foreign(const Report& report, const Report& model, const std::string& lane) {
  const RunInfo &run = report.run, &others = model.run;
  if (run.id != others.id) return formatted("its --run-id is '{}', not '{}'", run.id, others.id);
  if (run.shard_count != others.shard_count)
    return formatted("the others are of a run in {}", counted(others.shard_count, "shard"));
  if (run.attest_version != others.attest_version)
    return formatted("it is of attest {}, not {}", run.attest_version, others.attest_version);
  if (run.plan != others.plan) {
    const bool sizes_differ = !run.plan.empty() && !others.plan.empty() && size_of_plan(run) != size_of_plan(others);
    return "its run has other cases" +
           (sizes_differ ? formatted(" ({}, not {})", size_of_plan(run), size_of_plan(others)) : "");
  }
  if (run.rounds != others.rounds) return formatted("its --repeat is {}, not {}", run.rounds, others.rounds);
  return why_other_lane(report.lane(lane), model.lane(lane));
}

ShardChoice choose_shards(std::span<const Report> reports) { return Chooser(reports).choose(); }

}  // namespace attest

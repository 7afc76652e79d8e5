#include "history/history.h"

#include <unordered_set>

#include "history/schema.h"
#include "results/json_fields.h"

namespace attest {
namespace {

// Looking one result up costs about as much as passing over this many.
constexpr size_t lookup_cost = 4;

template <class Value>
Value stored_value(const Database& database, const std::string& json) {
  Value value;
  const std::string name = database.path().string() + ": a damaged entry";
  read_input(parse_json(start_of_text(name, json)), value, name);
  return value;
}

template <class Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// Shards that were imported one by one each lack all the others.
void join_shard_problems(RunInfo& whole, const RunInfo& part) {
  const auto is_missing = [&](const ShardProblem& problem) {
    return whole.plan == part.plan && problem.kind == ShardProblem::Kind::missing;
  };
  std::erase_if(whole.shard_problems, [&](const ShardProblem& problem) {
    return is_missing(problem) && std::ranges::count(part.shard_problems, problem.message, &ShardProblem::message) == 0;
  });
  std::ranges::remove_copy_if(part.shard_problems, std::back_inserter(whole.shard_problems), is_missing);
}

}  // namespace

History::History(const Database& database, size_t max_nights)
    : database_(database),
      snapshot_(database, Transaction::Mode::read),
      find_case_(database.prepare("SELECT id FROM cases WHERE name = ?")) {
  read_series(max_nights);
  for (Statement row = database.prepare("SELECT id, outcome, verdict, cause FROM details"); row.step();) {
    details_[row.integer(0)] = {.detail = row.integer(0),
                                .outcome = enum_from<Outcome>(row.text(1)).value_or(Outcome::not_run),
                                .verdict = enum_from<Verdict>(row.text(2)).value_or(Verdict::missing),
                                .cause = enum_from<Cause>(row.text(3))};
  }
}

// An absent lane has no arch. If its name has only ever had one, that is it.
void History::read_series(size_t max_nights) {
  Statement row = database_.prepare(
      "WITH sole AS (SELECT lane, min(arch) AS arch FROM runs WHERE arch != '' GROUP BY lane HAVING min(arch) = "
      "max(arch)) "
      "SELECT id, lane, coalesce(sole.arch, runs.arch) AS known_arch, started, report "
      "FROM runs LEFT JOIN sole USING (lane) ORDER BY lane, known_arch, started, id");
  while (row.step()) {
    auto header = stored_value<Report>(database_, row.text(4));
    if (header.lanes.empty()) throw InputError(database_.path().string() + ": a damaged entry has no lane");
    if (series_.empty() || series_.back().lane != row.text(1) || series_.back().arch != row.text(2))
      series_.push_back({row.text(1), row.text(2)});
    series_.back().nights.push_back(
        {row.integer(3), {row.integer(0)}, std::move(header.run), std::move(header.lanes[0])});
  }
  for (Series& series : series_) {
    std::vector<Night> runs = std::exchange(series.nights, {});
    // A few cases named by id must not pass for the lane's night.
    const auto is_a_spot_check = [](const Night& night) { return night.run.spot_check; };
    if (!std::ranges::all_of(runs, is_a_spot_check)) std::erase_if(runs, is_a_spot_check);
    for (Night& run : runs) add_run(series, std::move(run));
    series.nights.erase(series.nights.begin(), series.nights.end() - std::min(series.nights.size(), max_nights));
  }
}

void History::add_run(Series& series, Night night) const {
  const auto shares_a_case = [&](int64_t run) {
    return database_
        .prepare(R"(SELECT 1 FROM results a JOIN results b USING ("case") WHERE a.run = ? AND b.run = ? LIMIT 1)")
        .with(run, night.runs[0])
        .run()
        .has_value();
  };
  if (series.nights.empty() || night.started - series.nights.back().started >= night_seconds ||
      std::ranges::any_of(series.nights.back().runs, shares_a_case))
    return series.nights.push_back(std::move(night));
  Night& whole = series.nights.back();
  append(whole.runs, night.runs);
  join_shard_problems(whole.run, night.run);
  append(whole.run.unmet_requirements, night.run.unmet_requirements);
  append(whole.run.lost_since_baseline, night.run.lost_since_baseline);
  whole.run.seconds += night.run.seconds;
  if (whole.run.interrupted.empty()) whole.run.interrupted = night.run.interrupted;
  if (!whole.lane.absent.empty()) whole.lane = std::move(night.lane);
}

const Series* History::find(const Lane& lane) const {
  const auto found = std::ranges::find_if(
      series_, [&](const Series& each) { return each.lane == lane.name && each.arch == lane.facts.arch; });
  return found == series_.end() ? nullptr : &*found;
}

bool History::has_case(const std::string& id) { return find_case_.with(id).run().has_value(); }

Strings History::recent_cases(std::span<const Series> series) {
  Strings ids;
  std::unordered_set<std::string> seen;
  Statement row = database_.prepare(R"(SELECT name FROM results JOIN cases ON id = "case" WHERE run = ?)");
  for (const Series& each : series) {
    for (const Night& night : std::span(each.nights).last(std::min<size_t>(2, each.nights.size()))) {
      for (const int64_t run : night.runs) {
        for (row.with(run); row.step();) {
          if (seen.insert(row.text(0)).second) ids.push_back(row.text(0));
        }
      }
    }
  }
  return ids;
}

// The row starts with a detail and a share.
Observation History::observation_in(const Statement& row) const {
  const auto found = details_.find(row.integer(0));
  if (found == details_.end()) throw InputError(database_.path().string() + ": a damaged result has no details");
  Observation observation = found->second;
  if (!row.is_null(1)) observation.share = static_cast<double>(row.integer(1)) / share_unit;
  return observation;
}

std::vector<Timeline> History::timelines(const Series& series, const Strings& ids) {
  std::vector<Timeline> timelines(ids.size(), Timeline(series.nights.size()));
  std::unordered_map<int64_t, size_t> wanted;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (const auto number = find_case_.with(ids[i]).run()) wanted[*number] = i;
  }
  const size_t usual_size = database_.prepare("SELECT count(*) FROM results WHERE run = ?")
                                .with(series.nights.back().runs[0])
                                .run()
                                .value_or(0);
  Statement all = database_.prepare(R"(SELECT detail, share, "case" FROM results WHERE run = ?)");
  Statement one = database_.prepare(R"(SELECT detail, share FROM results WHERE run = ? AND "case" = ?)");
  for (size_t night = 0; night < series.nights.size(); ++night) {
    for (const int64_t run : series.nights[night].runs) {
      if (wanted.size() * lookup_cost < usual_size) {
        for (const auto& [number, i] : wanted) {
          for (one.with(run, number); one.step();) timelines[i][night] = observation_in(one);
        }
        continue;
      }
      for (all.with(run); all.step();) {
        if (const auto found = wanted.find(all.integer(2)); found != wanted.end())
          timelines[found->second][night] = observation_in(all);
      }
    }
  }
  return timelines;
}

Result History::result_of(const Observation& observation, const std::string& id, const Series& series) {
  if (!results_.contains(observation.detail)) {
    Statement row = database_.prepare("SELECT result FROM details WHERE id = ?");
    row.with(observation.detail).step();
    results_[observation.detail] = stored_value<Result>(database_, row.text(0));
  }
  Result result = results_[observation.detail];
  result.case_id = id;
  result.lane = series.lane;
  if (!is_failure(result.outcome) && !result.checks.empty()) result.checks[0].max_share = observation.share.value_or(0);
  return result;
}

std::vector<Report> History::latest_reports() {
  std::vector<Report> reports;
  Statement row =
      database_.prepare(R"(SELECT detail, share, name FROM results JOIN cases ON id = "case" WHERE run = ?)");
  for (const Series& series : series_) {
    const Night& night = series.nights.back();
    Report& report = reports.emplace_back(Report{night.run, {night.lane}});
    for (const int64_t run : night.runs) {
      for (row.with(run); row.step();) report.results.push_back(result_of(observation_in(row), row.text(2), series));
    }
    report.results.shrink_to_fit();
  }
  return reports;
}

std::map<std::string, int64_t> History::rules_first_seen() const {
  std::map<std::string, int64_t> seen;
  for (Statement row = database_.prepare("SELECT id, first_seen FROM rules"); row.step();)
    seen[row.text(0)] = row.integer(1);
  return seen;
}

}  // namespace attest

#include "history/import.h"

#include "base/date.h"
#include "history/schema.h"
#include "results/json.h"
#include "results/merge.h"
#include "results/shards.h"

namespace attest {
namespace {

Report header_of(const Report& report) {
  return {.run = report.run, .lanes = report.lanes, .location = report.location};
}

bool is_same_night(const RunInfo& a, const RunInfo& b) {
  const int64_t apart = parse_timestamp(a.started).value_or(0) - parse_timestamp(b.started).value_or(0);
  return a.id == b.id && (!a.id.empty() || std::abs(apart) < night_seconds);
}

bool has_lanes_of(const Report& report, const Report& other) {
  return std::ranges::all_of(
      other.lanes, [&](const Lane& lane) { return std::ranges::count(report.lanes, lane.name, &Lane::name) > 0; });
}

bool belongs(const Report& shard, const std::vector<Report>& run) {
  return std::ranges::all_of(run, [&](const Report& other) {
    const auto agrees = [&](const Lane& lane) { return why_foreign(shard, other, lane.name).empty(); };
    return is_same_night(shard.run, other.run) && has_lanes_of(other, shard) &&
           std::ranges::all_of(shard.lanes, agrees);
  });
}

// A whole second set of shards is a second run, but a few more are repeats within the first.
std::vector<std::vector<Report>> sort_into_runs(std::vector<Report> shards) {
  std::ranges::stable_sort(shards, {}, [](const Report& shard) { return shard.run.started; });
  std::vector<std::vector<Report>> sets, runs;
  const auto index_of = [](const Report& shard) { return shard.run.shard_index; };
  for (const Report& shard : shards) {
    const auto set = std::ranges::find_if(sets, [&](const auto& each) {
      return std::ranges::count(each, index_of(shard), index_of) == 0 && belongs(shard, each);
    });
    (set == sets.end() ? sets.emplace_back() : *set).push_back(shard);
  }
  for (std::vector<Report>& set : sets) {
    const auto run = std::ranges::find_if(
        runs, [&](const auto& each) { return std::ssize(set) < set[0].run.shard_count && belongs(set[0], each); });
    std::ranges::move(set, std::back_inserter(run == runs.end() ? runs.emplace_back() : *run));
  }
  return runs;
}

}  // namespace

Stored import_reports(const Database& database, const std::vector<Path>& files) {
  Stored stored;
  std::vector<Report> shards, merged;
  for (const Path& file : files) {
    const Report report = read_report(file);
    if (report.run.shard_count > 1) {
      shards.push_back(header_of(report));
      continue;
    }
    store_report(database, report, stored);
    if (report.run.merged) merged.push_back(header_of(report));
  }
  std::erase_if(shards, [&](const Report& shard) {
    return std::ranges::any_of(
        merged, [&](const Report& whole) { return is_same_night(whole.run, shard.run) && has_lanes_of(whole, shard); });
  });
  for (std::vector<Report>& run : sort_into_runs(std::move(shards))) {
    const Path place = run[0].location;
    for (Report& shard : run) shard = read_report(shard.location);
    Report whole = merge_reports(std::move(run));
    whole.location = place;
    store_report(database, whole, stored);
  }
  return stored;
}

}  // namespace attest

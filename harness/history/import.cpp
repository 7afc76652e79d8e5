#include "history/import.h"

#include "history/schema.h"
#include "report/json.h"
#include "report/merge.h"
#include "report/shards.h"
#include "text/date.h"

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

bool completes(const Report& shard, const std::vector<Report>& run) {
  return std::ranges::all_of(run, [&](const Report& other) {
    const auto agrees = [&](const Lane& lane) { return why_foreign(shard, other, lane.name).empty(); };
    return other.run.shard_index != shard.run.shard_index && is_same_night(shard.run, other.run) &&
           has_lanes_of(other, shard) && std::ranges::all_of(shard.lanes, agrees);
  });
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
  std::ranges::stable_sort(shards, {}, [](const Report& shard) { return shard.run.started; });
  std::vector<std::vector<Report>> runs;
  for (const Report& shard : shards) {
    const auto holds_it = [&](const Report& whole) {
      return is_same_night(whole.run, shard.run) && has_lanes_of(whole, shard);
    };
    if (std::ranges::any_of(merged, holds_it)) continue;
    const auto run = std::ranges::find_if(runs, [&](const auto& each) { return completes(shard, each); });
    (run == runs.end() ? runs.emplace_back() : *run).push_back(shard);
  }
  for (std::vector<Report>& run : runs) {
    const Path place = run[0].location;
    for (Report& shard : run) shard = read_report(shard.location);
    Report whole = merge_reports(std::move(run));
    whole.location = place;
    store_report(database, whole, stored);
  }
  return stored;
}

}  // namespace attest

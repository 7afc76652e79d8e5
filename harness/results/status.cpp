#include "results/status.h"

#include "base/format.h"

namespace attest {
namespace {

// Such a kernel has run, but its outputs are not compared.
bool is_red_for_corruption(Tally& tally) {
  return tally.outcomes[Outcome::corruption] > 0 && tally.verdicts[Verdict::new_failure] > 0;
}

void add_cases_not_run(const Report& report, const Lane& lane, Strings& problems) {
  constexpr size_t max_reasons = 5;
  std::vector<std::pair<std::string, size_t>> reasons;
  for (const Result& result : report.results) {
    if (result.outcome != Outcome::not_run || result.lane != lane.name) continue;
    auto reason = std::ranges::find_if(reasons, [&](const auto& known) { return known.first == result.message; });
    if (reason == reasons.end() && reasons.size() > max_reasons) --reason;
    if (reason == reasons.end())
      reason = reasons.insert(reason, {reasons.size() < max_reasons ? result.message : "for other reasons", 0});
    ++reason->second;
  }
  for (const auto& [message, count] : reasons)
    problems.push_back(formatted("{} did not run {}: {}", lane.name, counted(count, "case"), message));
}

}  // namespace

void Tally::add(const Result& result) {
  ++outcomes[result.outcome];
  ++verdicts[result.verdict];
  compared += result.compared;
  ++total;
}

std::map<std::string, Tally> tally_lanes(const Report& report) {
  std::map<std::string, Tally> tallies;
  for (const Result& result : report.results) tallies[result.lane].add(result);
  return tallies;
}

Strings infrastructure_problems(const Report& report) {
  Strings problems;
  if (!report.run.interrupted.empty()) problems.push_back("The run is incomplete: " + report.run.interrupted);
  for (const ShardProblem& problem : report.run.shard_problems) problems.push_back(problem.message);
  if (report.run.parity_status == exit_infrastructure)
    problems.emplace_back("Parity could not compare some cases; see parity.json.");
  if (report.lanes.empty()) problems.emplace_back("No lane ran.");
  auto tallies = tally_lanes(report);
  for (const Lane& lane : report.lanes) {
    Tally& tally = tallies[lane.name];
    if (!lane.absent.empty()) {
      problems.push_back(formatted("{} is absent: {}", lane.name, lane.absent));
    } else if (tally.outcomes[Outcome::not_run] > 0) {
      add_cases_not_run(report, lane, problems);
    } else if (tally.compared == 0 && !is_red_for_corruption(tally) && report.run.shard_count == 1) {
      problems.push_back(
          formatted("{} compared no valid case{}.", lane.name, tally.total == 0 ? ": none was selected" : ""));
    }
  }
  return problems;
}

Strings coverage_gaps(const Report& report) {
  Strings gaps = report.run.unmet_requirements;
  gaps.insert(gaps.end(), report.run.lost_since_baseline.begin(), report.run.lost_since_baseline.end());
  if (report.run.parity_status == exit_failure)
    gaps.emplace_back("Parity found outputs that differ, or are lost; see parity.json.");
  return gaps;
}

std::string describe_comparisons(const Report& report) {
  const size_t compared = std::ranges::count_if(report.results, &Result::compared);
  const bool are_tests = std::ranges::any_of(report.results, &Result::is_test);
  const char* noun = report.lanes.size() != 1 ? "result" : are_tests ? "test" : "case";
  return formatted("{} of {} compared on {}", compared, counted(report.results.size(), noun),
                   counted(report.lanes.size(), "lane"));
}

const char* status_word(int status) {
  return status == exit_ok ? "OK" : status == exit_failure ? "FAILED" : "INCOMPLETE";
}

int exit_status(const Report& report) {
  const auto any = [&](Verdict verdict) { return std::ranges::count(report.results, verdict, &Result::verdict) > 0; };
  if (any(Verdict::new_failure)) return exit_failure;
  if (!infrastructure_problems(report).empty()) return exit_infrastructure;
  return any(Verdict::unexpected_pass) || !coverage_gaps(report).empty() ? exit_failure : exit_ok;
}

}  // namespace attest

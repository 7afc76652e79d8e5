#include "cli/untried.h"

#include "cli/audited_cases.h"
#include "model/case_id.h"
#include "results/refusals.h"

namespace attest {
namespace {

/// What one lane did in all the reports.
struct LaneCoverage {
  const Lane* lane = nullptr;
  std::set<std::string> tried;
  std::set<std::string> planned;
  Strings sources;
  Domain domain;  ///< Of a run that took its suites whole. The cases that it moved away need no verdict.
};

// Reports outlive case files, and travel without them.
Strings ids_if_readable(const std::string& source) try { return case_ids_in({source}); } catch (const InputError&) {
  return {};
}

void add_results(const Report& report, std::map<std::pair<std::string, std::string>, LaneCoverage>& lanes) {
  const ResultTable table(report);
  const auto is_filter = [](const std::string& word) { return word.starts_with("--filter"); };
  const bool is_whole = report.run.shard_count == 1 && std::ranges::none_of(report.run.arguments, is_filter);
  for (const Lane& lane : report.lanes) {
    const Bits refused = refused_for_lengths_or_values(table, lane);
    for (size_t row = 0; row < table.size(); ++row) {
      const Result& result = table.result(row);
      if (&table.lane(row) != &lane || result.is_test() || !lane.absent.empty()) continue;
      LaneCoverage& coverage = lanes[{lane.name, lane.facts.arch}];
      coverage.lane = &lane;
      if (is_whole && coverage.domain.empty()) coverage.domain = lane.domain;
      for (const std::string& source : report.run.sources) add_unique(coverage.sources, source);
      coverage.planned.insert(result.case_id);
      if (!refused[row] && result.outcome != Outcome::not_run) coverage.tried.insert(result.case_id);
    }
  }
}

Report without_verdicts(const LaneCoverage& coverage, const std::set<std::string>& ids) {
  Report report{.lanes = {*coverage.lane}};
  for (const std::string& id : ids) {
    if (!coverage.tried.contains(id)) report.results.push_back(joined_result(Identity{id, coverage.lane->name}));
  }
  return report;
}

}  // namespace

Untried untried_cases(const std::vector<Report>& reports, bool is_waived) {
  Untried untried{.is_waived = is_waived};
  if (is_waived) return untried;
  std::map<std::pair<std::string, std::string>, LaneCoverage> lanes;
  for (const Report& report : reports) add_results(report, lanes);
  std::map<std::string, Strings> ids;
  const auto ids_in = [&](const std::string& source) -> const Strings& {
    if (!ids.contains(source)) ids[source] = ids_if_readable(source);
    return ids[source];
  };
  for (auto& [name, coverage] : lanes) {
    if (coverage.sources.empty() || coverage.sources == Strings{"smoke"})
      untried.wider.push_back(without_verdicts(coverage, {ids_in("pr").begin(), ids_in("pr").end()}));
    add_unique(coverage.sources, "./cases");
    for (const std::string& source : coverage.sources) {
      for (const std::string& id : ids_in(source)) {
        if (coverage.domain.empty() || !coverage.domain.refuses_carriers_of(parse_case_id(id)))
          coverage.planned.insert(id);
      }
    }
    untried.own.push_back(without_verdicts(coverage, coverage.planned));
  }
  return untried;
}

}  // namespace attest

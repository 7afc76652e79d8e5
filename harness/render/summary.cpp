#include "render/summary.h"

#include "base/format.h"
#include "render/terminal.h"
#include "results/groups.h"

namespace attest {
namespace {

Strings leaks_in(const Report& report) {
  std::map<std::pair<std::string, std::string>, std::vector<const Result*>> leaks;
  for (const Result& result : report.results) {
    if (!result.left_changed.empty()) leaks[{result.lane, describe_settings(result.left_changed)}].push_back(&result);
  }
  Strings sentences;
  for (const auto& [key, results] : leaks) {
    sentences.push_back(formatted("on {}, {} left {}, such as {}. It was restored.", key.first,
                                  counted(results.size(), "case"), key.second, results[0]->case_id));
  }
  return sentences;
}

}  // namespace

Summary summarize(const Report& report) {
  Summary summary{report, tally_lanes(report), infrastructure_problems(report), coverage_gaps(report),
                  leaks_in(report)};
  for (const Lane& lane : report.lanes) summary.tallies.try_emplace(lane.name);
  // Two files may use one id.
  std::map<std::pair<std::string, std::string>, std::vector<const Result*>> passes;
  for (const Result& result : report.results) {
    if (result.verdict == Verdict::unexpected_pass) passes[{result.rule, result.issue}].push_back(&result);
  }
  for (auto& [rule, results] : passes) summary.unexpected_passes.push_back(std::move(results));
  for (const Fault fault : {Fault::harness, Fault::kernel}) {
    for (const Group& group : report.groups) {
      if (group.fault == fault) summary.failures.push_back(&group);
    }
  }
  return summary;
}

std::string describe_group(const Report& report, const Group& group) {
  const char* blame = group.fault == Fault::harness ? "Harness fault, not the kernel's: " : "";
  const std::string example = describe_result(report, *report.find(group.cases.front(), group.lane));
  std::string details;
  for (const std::string& line : group_details(group)) details += "  " + printable(line) + "\n";
  if (group.cases.size() == 1) return blame + example + details;
  return printable(
             formatted("{}{} on {}: {}\n", blame, counted(group.cases.size(), "failure"), group.lane, group.title)) +
         details + "  such as " + example;
}

}  // namespace attest

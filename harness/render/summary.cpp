#include "render/summary.h"

#include "base/format.h"
#include "render/terminal.h"
#include "results/groups.h"

namespace attest {
namespace {

// The gravest first. The harness's own faults come before all, since they cast doubt on the rest.
enum class Harm { of_harness, wrong_values, crash, other_fault, at_an_edge };

Harm harm_of(const Group& group, const Result& example) {
  if (group.fault == Fault::harness) return Harm::of_harness;
  if (!example.convention.empty()) return Harm::at_an_edge;
  if (has_wrong_values(example.outcome) || example.outcome == Outcome::corruption) return Harm::wrong_values;
  return example.outcome == Outcome::crash ? Harm::crash : Harm::other_fault;
}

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
  std::vector<std::pair<Harm, const Group*>> ranked;
  for (const Group& group : report.groups) {
    if (group.fault != Fault::infrastructure)
      ranked.emplace_back(harm_of(group, *report.find(group.cases.front(), group.lane)), &group);
  }
  std::ranges::stable_sort(ranked, {},
                           [](const auto& each) { return std::pair(each.first, -std::ssize(each.second->cases)); });
  for (const auto& [harm, group] : ranked) summary.failures.push_back(group);
  return summary;
}

std::string describe_group(const Report& report, const Group& group) {
  const char* blame = group.fault == Fault::harness ? "Harness fault, not the kernel's: " : "";
  Result first = *report.find(group.cases.front(), group.lane);
  first.convention.clear();  // The group names it.
  const std::string example = describe_result(report, first);
  std::string details;
  for (const std::string& line : group_details(group)) details += "  " + printable(line) + "\n";
  if (group.cases.size() == 1) return blame + example + details;
  return printable(
             formatted("{}{} on {}: {}\n", blame, counted(group.cases.size(), "failure"), group.lane, group.title)) +
         details + "  such as " + example;
}

}  // namespace attest

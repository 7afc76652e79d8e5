#include "report/page.h"

#include "report/groups.h"
#include "report/status.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "text/format.h"

namespace attest {
namespace {

constexpr size_t max_items = 20;
constexpr size_t max_line = 400;
constexpr size_t max_stderr_lines = 3;

void list_lanes(const Report& report, Document& page) {
  std::vector<Strings> rows = {{"lane", "on", "passed", "new failures", "passed unexpectedly", "known", "skipped",
                                "unsupported", "inconclusive", "not run"}};
  auto tallies = tally_lanes(report);
  for (const Lane& lane : report.lanes) {
    auto& [outcomes, verdicts, compared, total] = tallies[lane.name];
    Strings& row = rows.emplace_back(Strings{lane.name, lane.absent.empty() ? describe_lane(lane) : "absent"});
    for (const size_t count :
         {tallies[lane.name].passed(), verdicts[Verdict::new_failure], verdicts[Verdict::unexpected_pass],
          tallies[lane.name].known(), outcomes[Outcome::skipped], outcomes[Outcome::unsupported],
          outcomes[Outcome::inconclusive], outcomes[Outcome::not_run]})
      row.push_back(std::to_string(count));
  }
  page.table(std::move(rows));
}

void list_group(const Report& report, const Group& group, Document& page) {
  const Result& example = *report.find(group.cases.front(), group.lane);
  Strings details = group_details(group);
  details.push_back((group.cases.size() > 1 ? "such as " : "") + example.case_id);
  if (!example.message.empty()) details.push_back(first_line(example.message));
  if (!example.where.empty()) details.push_back("where: " + example.where);
  if (const std::string cause = describe_cause(example); !cause.empty()) details.push_back("cause: " + cause);
  for (const std::string& line : last_lines(trimmed(example.stderr_tail), max_stderr_lines)) {
    if (!line.empty()) details.push_back("stderr: " + line);
  }
  for (std::string& line : details) line = line.substr(0, max_line);
  page.item(
      formatted("{} on {}: {}", counted(group.cases.size(), "failure"), group.lane, group.title.substr(0, max_line)),
      details, group.command);
}

}  // namespace

std::string render_report(const Report& report, Document::Style style, bool all) {
  Document page(style);
  page.heading(formatted("attest, {}: {}", status_word(exit_status(report)), describe_comparisons(report)));
  list_lanes(report, page);
  const auto section = [&](const char* heading, const auto& items, const auto& list) {
    if (!items.empty()) page.heading(heading);
    size_t count = 0;
    for (const auto& item : items) {
      if (++count <= max_items || all) list(item);
    }
    if (count > max_items && !all) page.item(formatted("and {} more, which --all shows", count - max_items));
  };
  const auto list_sentence = [&](const std::string& sentence) { page.item(sentence.substr(0, 2 * max_line)); };
  std::vector<Group> failures = report.groups;
  std::erase_if(failures, [](const Group& group) { return group.fault == Fault::infrastructure; });
  std::ranges::stable_sort(failures, std::greater(), [](const Group& group) { return group.cases.size(); });
  section("Infrastructure", infrastructure_problems(report), list_sentence);
  section("New failures", failures, [&](const Group& group) { list_group(report, group, page); });
  section("Unexpected passes", unexpected_passes_by_rule(report), [&](const auto& entry) {
    const Result& example = *entry.second[0];
    page.item(formatted("{} under the rule {} ({})", counted(entry.second.size(), "case"), example.rule, example.issue),
              {formatted("such as {} on {}", example.case_id.substr(0, max_line), example.lane)});
  });
  section("Lost coverage", coverage_gaps(report), list_sentence);
  return page.text();
}

}  // namespace attest

#include "render/page.h"

#include "base/format.h"
#include "render/lane_notes.h"
#include "render/terminal.h"
#include "results/groups.h"
#include "results/status.h"

namespace attest {
namespace {

constexpr size_t max_items = 20;
constexpr size_t max_line = 400;
constexpr size_t max_stderr_lines = 3;

void list_lanes(const Summary& summary, Document& page) {
  std::vector<Strings> rows = {{"lane", "on", "passed", "new failures", "passed unexpectedly", "known", "skipped",
                                "unsupported", "inconclusive", "not run"}};
  auto tallies = summary.tallies;
  for (const Lane& lane : summary.report.lanes) {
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

std::string render_page(const Summary& summary, Document::Style style, bool all) {
  const Report& report = summary.report;
  Document page(style, all);
  page.heading(formatted("attest, {}: {}", status_word(exit_status(report)), describe_comparisons(report)));
  list_lanes(summary, page);
  const auto section = [&](const char* heading, const auto& items, const auto& list) {
    if (!items.empty()) page.heading(heading);
    page.list(items, max_items, list);
  };
  const auto list_sentence = [&](const std::string& sentence) { page.item(sentence.substr(0, 2 * max_line)); };
  section("Infrastructure", summary.infrastructure, list_sentence);
  section("New failures", summary.failures, [&](const Group* group) { list_group(report, *group, page); });
  section("Unexpected passes", summary.unexpected_passes, [&](const std::vector<const Result*>& passes) {
    const Result& example = *passes[0];
    page.item(formatted("{} under the rule {} ({})", counted(passes.size(), "case"), example.rule, example.issue),
              {formatted("such as {} on {}", example.case_id.substr(0, max_line), example.lane)});
  });
  section("Lost coverage", summary.lost_coverage, list_sentence);
  section("Leaked state", summary.leaks, list_sentence);
  std::vector<Lane> noted = report.lanes;
  std::erase_if(noted, [&](const Lane& lane) { return lane_notes(report, lane).empty(); });
  section("What was tested", noted, [&](const Lane& lane) { page.item(lane.name, lane_notes(report, lane)); });
  return page.text();
}

}  // namespace attest

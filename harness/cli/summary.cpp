#include "cli/flags.h"
#include "render/annotations.h"
#include "render/page.h"
#include "results/groups.h"
#include "results/json.h"
#include "results/status.h"

namespace attest {
namespace {

struct SummaryFlags {
  std::string report;
  PageFlags page;
};

int summary(const SummaryFlags& flags) {
  const Document::Style style = flags.page.style();
  Report report = read_report(flags.report);
  report.groups = group_failures(report, ResultTable(report));
  if (flags.page.annotations)
    std::fputs(workflow_commands(annotations_of(summarize(report))).c_str(), stdout);
  else
    print(flags.page.json ? to_json(report) : render_page(summarize(report), style, flags.page.all));
  return exit_status(report);
}

}  // namespace

Command summary_command() {
  const auto flags = std::make_shared<SummaryFlags>();
  return Command{
      "summary",
      "Show a report as a short page or as annotations, and exit as its run did",
      {"attest summary attest-out --markdown >> \"$GITHUB_STEP_SUMMARY\"", "attest summary attest-out --annotations"},
      {{"report", &flags->report, "REPORT", "A report, or its folder", true}, flags->page.annotations_option()},
      [flags](const Invocation&) { return summary(*flags); }}
      .with(flags->page.options());
}

}  // namespace attest

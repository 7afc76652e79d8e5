#include "cli/conclude.h"

#include "base/format.h"
#include "render/report_files.h"
#include "render/screen.h"
#include "results/json.h"
#include "results/status.h"

namespace attest {

std::string run_triage(Report& report, const std::function<LaneSpec(const Lane&)>& spec_of,
                       const TriageOptions& options) {
  const auto start = Clock::now();
  const TriageSummary summary = triage(report, spec_of, options);
  if (summary.failures == 0) return "";
  std::string text = formatted("Triage settled {} of {} in {:.1f} s.\n", summary.settled,
                               counted(summary.failures, "failure"), seconds_since(start));
  for (const std::string& problem : summary.problems) text += printable(formatted("It stopped early: {}\n", problem));
  if (summary.problems.empty()) return text;
  return text + printable(formatted("To go on: {}\n", shell_command(report.run.program, {"triage", report.location})));
}

int conclude(const Report& report, const Path& out, bool json, const std::string& what, const std::string& remarks) {
  print(json ? to_json(report) : render_screen(summarize(report), 2 + std::ranges::count(remarks, '\n')));
  write_reports(report, out);
  const int status = exit_status(report);
  if (json)
    print(remarks, stderr);
  else
    print(formatted("\n{}{}: {}. Report: {}\n", remarks, status_word(status), what, report_path(out).string()));
  return status;
}

}  // namespace attest

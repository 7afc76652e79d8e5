#include "base/format.h"
#include "cli/flags.h"
#include "cli/output_folder.h"
#include "lanes/required_lanes.h"
#include "render/report_files.h"
#include "render/screen.h"
#include "results/coverage.h"
#include "results/json.h"
#include "results/status.h"
#include "results/verdicts.h"

namespace attest {
namespace {

struct JudgeFlags {
  std::string report;
  RuleFlags rules;
  ElsewhereFlags elsewhere;
  BaselineFlags baseline;
  std::string out;
  bool json = false;
};

// Each lane takes the facts of its namesake, or of the only lane that there is.
void move_lanes(Report& report, const std::vector<Report>& elsewhere) {
  std::vector<Lane> others;
  for (const Report& other : elsewhere) others.insert(others.end(), other.lanes.begin(), other.lanes.end());
  for (Lane& lane : report.lanes) {
    const bool has_namesake = std::ranges::count(others, lane.name, &Lane::name) == 1;
    if (!has_namesake && others.size() > 1) {
      throw InputError(formatted("--as must give one lane, or one named '{}'; it gives {}", lane.name,
                                 counted(others.size(), "lane")));
    }
    const Lane& other = has_namesake ? *std::ranges::find(others, lane.name, &Lane::name) : others.front();
    lane.facts = other.facts;
    lane.env = other.env;
    if (!other.backend.empty()) lane.backend = other.backend;
    if (!other.profile.empty()) lane.profile = other.profile;
    lane.simulated = true;
  }
}

int judge(const JudgeFlags& flags) {
  const Backends backends;
  const Vocabulary vocabulary = backends.vocabulary();
  const Expectations expectations = flags.rules.load(vocabulary);
  Report report = read_report(flags.report);
  if (!flags.elsewhere.files.empty()) move_lanes(report, flags.elsewhere.read(vocabulary));
  check_required_lanes(expectations, report.lanes, backends);
  Strings ids;
  for (const Result& result : report.results) ids.push_back(result.case_id);
  const std::optional<Report> baseline = flags.baseline.read(report.lanes, ids);
  const Descriptor claim = flags.out.empty() ? Descriptor() : claim_output_folder(flags.out);
  std::vector<Verdict> before;
  before.reserve(report.results.size());
  for (const Result& result : report.results) before.push_back(result.verdict);
  judge_report(report, expectations);
  if (baseline) report.run.lost_since_baseline = lost_since(*baseline, report);
  if (!flags.out.empty()) write_reports(report, flags.out);
  const int status = exit_status(report);
  if (flags.json) {
    print(to_json(report));
    return status;
  }
  size_t changed = 0, freed = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    changed += before[i] != report.results[i].verdict;
    freed +=
        report.results[i].outcome == Outcome::skipped && report.results[i].rule.empty() && !report.results[i].is_test();
  }
  print(render_screen(summarize(report)));
  if (freed > 0)
    print(formatted("\nNo rule skips {} now; only a new run can judge them.\n", counted(freed, "skipped result")));
  print(formatted("\n{} under today's rules, which change {} of {}.\n", status_word(status), changed,
                  counted(before.size(), "verdict")));
  return status;
}

}  // namespace

Command judge_command() {
  const auto flags = std::make_shared<JudgeFlags>();
  return Command{"judge",
                 "Judge a report's outcomes again under today's rules, without running anything",
                 {"attest judge nightly/report.json --expectations expectations"},
                 {{"report", &flags->report, "REPORT", "A report, or its folder", true}},
                 [flags](const Invocation&) { return judge(*flags); }}
      .writing_reports_to("")
      .with(flags->rules.options())
      .with(flags->elsewhere.options())
      .with(flags->baseline.options())
      .with({{"--out", &flags->out, "DIR", "Write the reports with the new verdicts there"}, json_option(flags->json)});
}

}  // namespace attest

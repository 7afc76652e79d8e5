#include "base/format.h"
#include "cli/conclude.h"
#include "cli/output_folder.h"
#include "lanes/trust.h"
#include "render/summary.h"
#include "results/groups.h"
#include "results/json.h"
#include "results/status.h"

namespace attest {
namespace {

struct TriageFlags {
  std::string report;
  LaneFlags lanes{.timeout = NAN};
  RestoreFlags restored;
  RuleFlags rules;
  BudgetFlags budget;
  std::string out;
  bool known = false;
  bool json = false;
};

std::string list_known(const Report& report, const ResultTable& table) {
  const Bits rows =
      table.where(table.failures(), [&](size_t row) { return table.result(row).verdict == Verdict::known; });
  std::string text;
  for (const Group& group : group_rows(report, table, rows)) text += describe_group(report, group) + "\n";
  return text;
}

int triage_report(TriageFlags flags) {
  Report report = read_report(flags.report);
  if (std::ranges::any_of(report.results, &Result::is_test))
    throw InputError("these are another runner's tests, which attest cannot rerun; use `attest bisect`");
  if (std::isnan(flags.lanes.timeout)) flags.lanes.timeout = report.run.timeout.value_or(WorkerOptions().timeout);
  flags.lanes.compile_timeout = report.run.compile_timeout.value_or(flags.lanes.compile_timeout);
  RunOptions options = flags.lanes.run_options();
  options.worker.deadline = flags.budget.start();
  const Path source = absolute(report.location).lexically_proximate(std::filesystem::current_path());
  const Path folder = !flags.out.empty() ? Path(flags.out) : source.has_parent_path() ? source.parent_path() : ".";
  const Path out = flags.out.empty() && source.filename() != "report.json" ? source : folder;
  prepare_output_folder(folder);
  const Descriptor claim = out == folder ? claim_output_folder(folder) : Descriptor();
  report.location = out;
  replacement_backends(report.lanes, flags.restored.lanes.backends);  // Refuses a bad one now.
  catch_interrupts();
  const Backends backends;
  const Rules rules = flags.rules.load(backends.vocabulary()).rules;
  const auto spec_of = [&](const Lane& lane) { return flags.restored.restore(report, lane, backends); };
  std::string remarks = run_triage(report, spec_of, {options.worker, options.jobs, flags.known, rules});
  ResultTable table(report);
  report.groups = group_failures(report, table);
  if (remarks.empty()) remarks = formatted("No {}failure is left to triage.\n", flags.known ? "" : "new ");
  if (flags.known && !flags.json) remarks.insert(0, list_known(report, table));
  return conclude(report, out, flags.json, describe_comparisons(report), remarks);
}

}  // namespace

Command triage_command() {
  const auto flags = std::make_shared<TriageFlags>();
  return Command{"triage",
                 "Rerun a report's new failures to find their causes: order, chance or a setting",
                 {"attest triage attest-out", "attest triage ci/report.json --python .venv/bin/python --budget 60"},
                 {{"report", &flags->report, "REPORT", "A report, or its folder", true}},
                 [flags](const Invocation&) { return triage_report(*flags); }}
      .writing_reports_to("")
      .with(flags->restored.options())
      .with(flags->rules.options())
      .with({flags->budget.option("Time to spend"),
             {"--known", &flags->known, "", "Also the failures that rules excuse"},
             {"--out", &flags->out, "DIR", "Where the reports go (default: in place)"},
             {"--timeout", &flags->lanes.timeout, "SECONDS", "In place of the run's limit per kernel call"},
             flags->lanes.jobs_option(),
             json_option(flags->json)});
}

}  // namespace attest

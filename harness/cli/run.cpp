#include "base/format.h"
#include "cli/conclude.h"
#include "cli/dashboard.h"
#include "cli/execute.h"
#include "cli/output_folder.h"
#include "cli/resume.h"
#include "cli/shortcuts.h"
#include "cli/wrong_arrays.h"
#include "lanes/required_lanes.h"
#include "lanes/trust.h"
#include "model/hash.h"
#include "render/report_files.h"
#include "results/coverage.h"
#include "results/merge.h"
#include "results/redaction.h"
#include "results/status.h"
#include "results/verdicts.h"

namespace attest {
namespace {

struct RunFlags {
  SelectionFlags selection;
  LaneFlags lanes;
  RuleFlags rules;
  BaselineFlags baseline;
  RepeatFlags repeat;
  BudgetFlags budget;
  ShortcutFlags shortcuts;
  std::string out = "attest-out";
  std::string shuffle;
  std::string id;
  std::string code_id;
  double fuzz = 0;
  int seed = 0;
  bool fail_fast = false;
  bool run_skipped = false;
  bool as_written = false;
  bool triage = false;
  bool resume = false;
  bool trust = false;
  bool dashboard = false;
  bool json = false;
};

RunInfo describe_run(const RunFlags& flags, const Invocation& invocation) {
  RunInfo info = flags.selection.describe(begin_run(invocation));
  info.rounds = flags.repeat.rounds();
  info.id = trimmed(flags.id);
  if (flags.shuffle.empty()) return info;
  info.shuffle = parse_integer(flags.shuffle, 0, (int64_t{1} << 53) - 1);
  if (!info.shuffle)
    throw InputError(formatted("--shuffle needs a seed, which is a whole number from 0; found '{}'", flags.shuffle));
  return info;
}

Extras plan_extras(const RunFlags& flags, const Installation& installation) {
  if (!(flags.fuzz >= 0)) throw InputError(formatted("--fuzz must be a number of seconds, found {}", flags.fuzz));
  const auto moves = [&](const Selection& selection) {
    return !flags.as_written && has_cases_to_move(selection, installation.suites());
  };
  Extras extras{.fuzz_seconds = flags.fuzz};
  if (const Selection selection = flags.selection.selection("smoke"); moves(selection)) extras.to_move = selection;
  if (flags.fuzz == 0) return extras;
  extras.fuzzer.emplace(flags.selection.selection("pr"), installation.suites(), flags.seed);
  extras.fuzzer_moves = moves(flags.selection.selection("pr"));
  return extras;
}

Journal::Mode journal_mode(const RunFlags& flags) {
  if (!flags.resume) return Journal::Mode::replace;
  return flags.trust ? Journal::Mode::resume_on_trust : Journal::Mode::resume;
}

std::string next_steps(const Report& report, const RunFlags& flags, const Journal& journal) {
  std::string text;
  if (journal.taken() > 0) text += formatted("The journal gave {}.\n", counted(journal.taken(), "earlier result"));
  if (journal.damaged() > 0) text += formatted("It had {}.\n", counted(journal.damaged(), "damaged line"));
  if (!report.run.interrupted.empty())
    return text +
           formatted("To go on: {}\n", shell_command(report.run.program, {"run", "--resume", "--out", flags.out}));
  if (flags.triage || std::ranges::count(report.results, Verdict::new_failure, &Result::verdict) == 0) return text;
  return text + formatted("To find the causes: {}\n", shell_command(report.run.program, {"triage", flags.out}));
}

std::string hints_for_absent_lanes(const Report& report, const std::vector<LaneSpec>& specs) {
  Strings hints;
  for (const LaneSpec& spec : specs) {
    if (!report.lane(spec.lane.name).absent.starts_with("cannot run ") || spec.hint.empty()) continue;
    hints.push_back(formatted("To get {}: {}\n", spec.lane.name, spec.hint));
  }
  return printable(joined(hints, ""));
}

int run(const RunFlags& flags, const Invocation& invocation) {
  const Backends backends;
  if (flags.resume && flags.selection.sources.empty()) {
    const bool has_journal = Journal::arguments_in(flags.out).has_value();
    if (has_journal || flags.lanes.lanes.backends.empty())
      become_journals_command(flags.out, invocation, backends, flags.trust);
  }
  const auto plan = flags.selection.plan();
  const Expectations expectations = flags.rules.load(backends.vocabulary());
  auto specs = resolve_lanes(flags.lanes.lanes, backends, expectations.variables());
  if (const std::string_view id = trimmed(flags.code_id); !id.empty()) {
    for (LaneSpec& spec : specs) spec.lane.code = formatted("{:016x}", hash_text(id));
  }
  check_required_lanes(expectations, lanes_of(specs), backends);
  const std::optional<Report> baseline =
      flags.baseline.read(lanes_of(specs), flags.baseline.path.empty() ? Strings() : ids_of(plan));
  RunOptions options = flags.lanes.run_options();
  options.fail_fast = flags.fail_fast;
  options.run_skipped = flags.run_skipped;
  Extras extras = plan_extras(flags, backends.installation);
  RunInfo info = describe_run(flags, invocation);
  const auto whole_plan = info.shard_count > 1 ? flags.selection.whole_plan() : std::vector<PlannedCase>();
  info.plan = plan_digest(info.shard_count > 1 ? whole_plan : plan);
  redact(info);
  flags.budget.start();  // Refuses a bad one now, not after the run.
  if (!flags.triage && flags.budget.seconds != BudgetFlags().seconds)
    throw InputError("--budget is the time for --triage, which is missing");
  const std::optional<KnownPasses> known_passes = flags.shortcuts.read_passes();
  options.known_passes = known_passes ? &*known_passes : nullptr;
  const Descriptor claim = claim_output_folder(flags.out);
  remember_launches(specs, invocation.arguments, backends);
  catch_interrupts();
  std::unique_ptr<GpuOracle> gpu_oracle = flags.shortcuts.start_gpu_oracle(plan, flags.lanes.lanes);
  options.gpu_oracle = gpu_oracle.get();
  Journal journal(flags.out, info, plan, journal_mode(flags));
  options.journal = &journal;

  Report report = execute(info, plan, specs, expectations.rules, options, extras);
  gpu_oracle.reset();
  const auto cases_ended = Clock::now();
  refuse_wrong_arrays(report, options.worker, backends);
  report.run.seconds += seconds_since(cases_ended);
  report.location = flags.out;
  if (info.shard_count > 1 && !extras.has_moved) note_positions(report, whole_plan);
  if (journal.taken() > 0) keep_causes(flags.out, report);
  if (baseline) report.run.lost_since_baseline = lost_since(*baseline, report);
  judge_report(report, expectations);
  std::string remarks = hints_for_absent_lanes(report, specs) + describe_shortcuts(report, known_passes) +
                        next_steps(report, flags, journal);
  if (flags.triage && report.run.interrupted.empty() && !report.groups.empty()) {
    write_reports(report, flags.out);  // In case triage is killed.
    options.worker.deadline = flags.budget.start();
    const auto spec_of = [&](const Lane& lane) { return spec_named(specs, lane.name); };
    remarks += run_triage(report, spec_of, {options.worker, options.jobs, /*known=*/false, expectations.rules});
    judge_report(report, expectations);
  }
  const std::string drawn = flags.fuzz > 0 ? formatted(" ({} drawn with seed {})", extras.drawn, flags.seed) : "";
  int status = 0;
  try {
    status = conclude(report, flags.out, flags.json,
                      formatted("{}{} in {:.1f} s", describe_comparisons(report), drawn, report.run.seconds), remarks);
  } catch (const std::system_error& error) {
    throw std::runtime_error(formatted("{}\nThe journal is kept. Make room, and add --resume.", error.what()));
  }
  if (flags.dashboard) show_run_in_dashboard(report, flags.rules, flags.json ? stderr : stdout);
  return status;
}

}  // namespace

Command run_command() {
  const auto flags = std::make_shared<RunFlags>();
  return Command{"run",
                 "Run cases on lanes and judge the results",
                 {"attest run smoke --backend python:my_kernel.py:sdpa",
                  "attest run my_cases.yaml --backend torch-cuda-flash --filter 'dtype == bf16'",
                  "attest run pr --shuffle 1 --repeat 3 --triage"},
                 flags->selection.options(),
                 [flags](const Invocation& invocation) { return run(*flags, invocation); }}
      .writing_reports_to(flags->out)
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with(flags->baseline.options())
      .with(flags->shortcuts.options())
      .with(
          {flags->lanes.jobs_option(),
           {"--run-skipped", &flags->run_skipped, "", "Also run the cases that rules skip"},
           {"--as-written", &flags->as_written, "", "Probe no lane, and move no case"},
           {"--out", &flags->out, "DIR", "Where the reports and the journal go (default: attest-out)"},
           {"--resume", &flags->resume, "", "Keep the results in that journal, and run the rest"},
           {"--trust", &flags->trust, "",
            "With --resume: start whatever the journal names, and vouch for code that it has no digest of"},
           {"--code-id", &flags->code_id, "TEXT",
            "Stands for the digest of the lanes' code, such as a commit if each shard builds it"},
           {"--run-id", &flags->id, "TEXT", "Names the run in its history; `merge` takes only shards that agree on it"},
           {"--dashboard", &flags->dashboard, "", "Also write a dashboard of the run under --out"},
           {"--shuffle", &flags->shuffle, "SEED", "Run the cases in a random order"},
           flags->repeat.option(),
           {"--triage", &flags->triage, "", "Then find the cause of each new failure"},
           flags->budget.option("Time for --triage"),
           {"--fuzz", &flags->fuzz, "SECONDS",
            "Then draw further cases for so long, from the named matrices or else from pr's"},
           {"--seed", &flags->seed, "N", "Seed of --fuzz (default: 0)"},
           {"--fail-fast", &flags->fail_fast, "", "Start no more cases on a lane after its first new failure"},
           json_option(flags->json)});
}

}  // namespace attest

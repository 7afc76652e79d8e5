#include "cli/execute.h"
#include "report/coverage.h"
#include "report/json.h"
#include "report/status.h"
#include "report/terminal.h"
#include "text/format.h"

namespace attest {
namespace {

struct Flags {
  SelectionFlags selection;
  LaneFlags lanes;
  RuleFlags rules;
  BaselineFlags baseline;
  std::string out = "attest-out";
  double fuzz = 0;
  int seed = 0;
  bool fail_fast = false;
  bool run_skipped = false;
  bool json = false;
};

int run(const Flags& flags, const Invocation& invocation) {
  const Backends backends;
  const auto plan = flags.selection.plan();
  const Expectations expectations = flags.rules.load(backends.vocabulary());
  const auto specs = resolve_lanes(flags.lanes.lanes, backends, expectations.variables());
  const std::optional<Report> baseline = flags.baseline.read(lanes_of(specs));
  RunOptions options = flags.lanes.run_options();
  options.fail_fast = flags.fail_fast;
  options.run_skipped = flags.run_skipped;
  if (!(flags.fuzz >= 0)) throw InputError(formatted("--fuzz must be a number of seconds, found {}", flags.fuzz));
  Fuzzing fuzzing{.seconds = flags.fuzz};
  if (flags.fuzz > 0)
    fuzzing.fuzzer.emplace(flags.selection.selection("pr"), backends.installation.suites(), flags.seed);
  prepare_output_folder(flags.out);

  RunInfo info = begin_run(invocation);
  const Shard shard = parse_shard(flags.selection.shard);
  info.shard_index = shard.index;
  info.shard_count = shard.count;
  info.spot_check = !flags.selection.sources.empty() && std::ranges::all_of(flags.selection.sources, is_case_id);
  Report report = execute(info, plan, specs, expectations.rules, options, std::move(fuzzing));
  report.run.unmet_requirements = unmet_requirements(report, expectations.requirements);
  if (baseline) report.run.lost_since_baseline = lost_since(*baseline, report);
  print(flags.json ? to_json(report) : summarize(report));
  write_reports(report, flags.out);
  const int status = exit_status(report);
  if (!flags.json) {
    const size_t cases = report.results.size() / std::max<size_t>(specs.size(), 1);
    const std::string drawn =
        flags.fuzz > 0 ? formatted(" ({} drawn with seed {})", cases - plan.size(), flags.seed) : "";
    print(formatted("\n{}: {} on {} in {:.1f} s. Report: {}\n", status_word(status), counted(cases, "case") + drawn,
                    counted(specs.size(), "lane"), report.run.seconds, (Path(flags.out) / "report.json").string()));
  }
  return status;
}

}  // namespace

Command run_command() {
  const auto flags = std::make_shared<Flags>();
  return Command{"run",
                 "Run cases on lanes and judge the results",
                 {"attest run smoke --backend python:my_kernel.py:sdpa",
                  "attest run my_cases.yaml --backend torch-cuda-flash --filter 'dtype == bf16'"},
                 flags->selection.options(),
                 [flags](const Invocation& invocation) { return run(*flags, invocation); }}
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with(flags->baseline.options())
      .with({flags->lanes.jobs_option(),
             {"--run-skipped", &flags->run_skipped, "", "Also run the cases that rules skip"},
             {"--out", &flags->out, "DIR", "Where report.json and junit.xml go (default: attest-out)"},
             {"--fuzz", &flags->fuzz, "SECONDS",
              "Then draw further cases for so long, from the named matrices or else from pr's"},
             {"--seed", &flags->seed, "N", "Seed of --fuzz (default: 0)"},
             {"--fail-fast", &flags->fail_fast, "", "Start no more cases on a lane after its first new failure"},
             json_option(flags->json)});
}

}  // namespace attest

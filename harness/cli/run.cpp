#include "cli/execute.h"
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
  std::string out = "attest-out";
  bool fail_fast = false;
  bool json = false;
};

int run(const Flags& flags, const Invocation& invocation) {
  const Backends backends;
  const auto plan = flags.selection.plan();
  const Rules rules = flags.rules.load(backends.vocabulary());
  const auto specs = resolve_lanes(flags.lanes.lanes, backends, variables_named(rules));
  RunOptions options = flags.lanes.run_options();
  options.fail_fast = flags.fail_fast;
  prepare_output_folder(flags.out);

  RunInfo info = begin_run(invocation);
  const Shard shard = parse_shard(flags.selection.shard);
  info.shard_index = shard.index;
  info.shard_count = shard.count;
  const Report report = execute(info, plan, specs, rules, options);
  print(flags.json ? to_json(report) : summarize(report));
  write_reports(report, flags.out);
  const int status = exit_status(report);
  if (!flags.json) {
    print(formatted("\n{}: {} on {} in {:.1f} s. Report: {}\n",
                    status == exit_ok        ? "OK"
                    : status == exit_failure ? "FAILED"
                                             : "INCOMPLETE",
                    counted(plan.size(), "case"), counted(specs.size(), "lane"), report.run.seconds,
                    (Path(flags.out) / "report.json").string()));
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
      .with({flags->lanes.jobs_option(),
             {"--out", &flags->out, "DIR", "Where report.json and junit.xml go (default: attest-out)"},
             {"--fail-fast", &flags->fail_fast, "", "Stop each lane at its first new failure"},
             json_option(flags->json)});
}

}  // namespace attest

#include "cli/execute.h"
#include "model/case_id.h"
#include "report/json.h"
#include "report/status.h"
#include "report/terminal.h"

namespace attest {
namespace {

struct Flags {
  std::string id;
  LaneFlags lanes;
  RuleFlags rules;
  std::string out;
  bool json = false;
};

int repro(const Flags& flags, const Invocation& invocation) {
  const Backends backends;
  const std::vector<PlannedCase> plan = {{case_id(parse_case_id(flags.id))}};
  const Expectations expectations = flags.rules.load(backends.vocabulary());
  RunOptions options = flags.lanes.run_options();
  options.jobs = 1;
  options.run_skipped = options.worker.echo = true;
  if (!flags.out.empty()) prepare_output_folder(flags.out);
  Report report =
      execute(begin_run(invocation), plan, resolve_lanes(flags.lanes.lanes, backends, expectations.variables()),
              expectations.rules, options);
  report.run.spot_check = true;
  const int status = exit_status(report);
  if (flags.json) {
    print(to_json(report));
  } else {
    for (const Result& result : report.results) print(describe_result(report, result));
    if (status == exit_infrastructure) print(printable(joined(infrastructure_problems(report), "\n")) + "\n");
  }
  if (!flags.out.empty()) write_reports(report, flags.out);
  return status;
}

}  // namespace

Command repro_command() {
  const auto flags = std::make_shared<Flags>();
  return Command{"repro",
                 "Run one case by its id, even a skipped one, and show all about it",
                 {"attest repro sdpa:causal=top_left,scale=-0.3 --backend torch-cpu-flash"},
                 {{"id", &flags->id, "ID", "A case id", true}},
                 [flags](const Invocation& invocation) { return repro(*flags, invocation); }}
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with({{"--out", &flags->out, "DIR", "Also write the reports there"}, json_option(flags->json)});
}

}  // namespace attest

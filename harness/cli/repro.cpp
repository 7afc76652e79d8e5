#include "base/format.h"
#include "cli/execute.h"
#include "cli/output_folder.h"
#include "lanes/trust.h"
#include "model/case_id.h"
#include "render/report_files.h"
#include "render/terminal.h"
#include "results/json.h"
#include "results/status.h"
#include "results/verdicts.h"
#include "triage/predecessors.h"
#include "triage/script.h"

namespace attest {
namespace {

struct ReproFlags {
  Strings ids;
  LaneFlags lanes;
  RuleFlags rules;
  RepeatFlags repeat;
  std::string from;
  std::string lane;
  std::string script;
  std::string out;
  bool trust = false;
  bool json = false;
};

struct Replay {
  Strings ids;
  std::vector<LaneSpec> specs;
};

Replay replay_from_report(const std::string& id, const ReproFlags& flags, const Backends& backends) {
  const LaneOptions& here = flags.lanes.lanes;
  if (flags.ids.size() > 1 || !here.profiles.empty())
    throw InputError("--from takes one id, and gives the profile and the predecessors itself");
  const Report report = read_report(flags.from);
  const Result* chosen = nullptr;
  for (const Result& result : report.results) {
    if (result.case_id != id || (!flags.lane.empty() && result.lane != flags.lane)) continue;
    if (chosen == nullptr || (is_failure(result.outcome) && !is_failure(chosen->outcome))) chosen = &result;
  }
  if (chosen == nullptr)
    throw InputError(
        formatted("{} has no result for {}{}", flags.from, id, flags.lane.empty() ? "" : " on " + flags.lane));
  const Lane& lane = report.lane(chosen->lane);
  const TextMap replacements = replacement_backends({lane}, here.backends);
  Replay replay{chosen->sequence, {restore_vetted_lane(lane, here, replacements, backends, flags.trust)}};
  if (!replay.ids.empty()) return replay;
  if (chosen->cause != Cause::deterministic) replay.ids = predecessors_of(report, *chosen);
  replay.ids.push_back(id);
  return replay;
}

LaneOptions with_default_device(LaneOptions options) {
  if (options.device.empty()) options.device = LaneOptions().device;
  return options;
}

void show(const Report& report, const Strings& ids) {
  for (const Result& result : report.results) {
    if (ids.size() == 1)
      print(describe_result(report, result));
    else if (result.case_id == ids.back() || result.verdict == Verdict::new_failure ||
             result.outcome == Outcome::not_run)
      print(describe_outcome(result));
    else
      print(printable(formatted("{} on {}: {}\n", name_of(result.outcome), result.lane, result.case_id)));
  }
}

// For the first lane on which the case failed.
void export_script(const Path& path, const Report& report, const Replay& replay) {
  const Result* seen = report.find(replay.ids.back(), report.lanes.front().name);
  for (const Lane& lane : report.lanes) {
    const Result* result = report.find(replay.ids.back(), lane.name);
    if (is_failure(result->outcome) && !is_failure(seen->outcome)) seen = result;
  }
  write_file_atomically(
      path, standalone_script(replay.ids, report.lane(seen->lane), *seen, spec_named(replay.specs, seen->lane)));
  const std::string caveat = is_failure(seen->outcome) ? script_caveat(*seen) : "the case did not fail here";
  const std::string said = formatted("Wrote {} for {}.{}\n", path.string(), seen->lane,
                                     caveat.empty() ? "" : " It may show nothing: " + caveat + ".");
  std::fflush(stdout);
  print(printable(said), stderr);
}

void check_export(const Path& path, const Replay& replay) {
  std::ranges::for_each(replay.ids, require_exportable);
  if (is_directory(path) || (path.has_parent_path() && !is_directory(path.parent_path())))
    throw InputError(formatted("--export {}: expected a file in a folder that exists", path.string()));
  if (exists(path) && !is_exported_script(path))
    throw InputError(formatted("--export {}: that file exists, and is no script of attest's", path.string()));
}

int repro(const ReproFlags& flags, const Invocation& invocation) {
  const Backends backends;
  const Expectations expectations = flags.rules.load(backends.vocabulary());
  Replay replay;
  for (const std::string& id : flags.ids) replay.ids.push_back(case_id(parse_case_id(id)));
  if (!flags.from.empty())
    replay = replay_from_report(replay.ids[0], flags, backends);
  else if (!flags.lane.empty())
    throw InputError("--lane chooses among the lanes of --from; here, use --backend");
  else
    replay.specs = resolve_lanes(with_default_device(flags.lanes.lanes), backends, expectations.variables());
  if (flags.from.empty()) remember_launches(replay.specs, {}, backends);
  if (!flags.script.empty()) check_export(flags.script, replay);
  std::vector<PlannedCase> plan;
  for (const std::string& id : replay.ids) plan.push_back({id});
  RunOptions options = flags.lanes.run_options();
  options.jobs = 1;
  options.is_automatic = false;
  options.run_skipped = options.worker.echo = true;
  RunInfo info = begin_run(invocation);
  info.spot_check = true;
  info.rounds = flags.repeat.rounds();
  const Descriptor claim = flags.out.empty() ? Descriptor() : claim_output_folder(flags.out);
  if (!flags.out.empty() && flags.from.empty()) set_reports_aside(flags.out);

  Report report = execute(info, plan, replay.specs, expectations.rules, options);
  judge_report(report, expectations);
  const int status = exit_status(report);
  flags.json ? print(to_json(report)) : show(report, replay.ids);
  if (!flags.json && status == exit_infrastructure)
    print(printable(joined(infrastructure_problems(report), "\n")) + "\n");
  if (!flags.out.empty()) write_reports(report, flags.out);
  if (!flags.script.empty()) export_script(flags.script, report, replay);
  return status;
}

}  // namespace

Command repro_command() {
  const auto flags = std::make_shared<ReproFlags>();
  flags->lanes.lanes.device.clear();  // With --from, the default is the report's.
  return Command{"repro",
                 "Run a case by its id, even a skipped one, or several in order, and show all about it",
                 {"attest repro sdpa:causal=top_left,scale=-0.3 --backend torch-cpu-flash --export bug.py",
                  "attest repro sdpa:mask=float sdpa:dropout=0.1 sdpa:mask=float --backend python:my_kernel.py:sdpa"},
                 {{"id", &flags->ids, "ID", "A case id, or a sequence of them for one worker", true}},
                 [flags](const Invocation& invocation) { return repro(*flags, invocation); }}
      .writing_reports_to("")
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with({flags->repeat.option(),
             {"--from", &flags->from, "REPORT", "Take the lane and the predecessors from a report"},
             {"--trust", &flags->trust, "", "Start whatever that report names"},
             {"--lane", &flags->lane, "NAME", "Which of its lanes (default: the first on which the case failed)"},
             {"--export", &flags->script, "FILE.py", "Also write a standalone Python script"},
             {"--out", &flags->out, "DIR", "Also write the reports there"},
             json_option(flags->json)});
}

}  // namespace attest

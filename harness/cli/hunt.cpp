#include "hunt/hunt.h"

#include "base/format.h"
#include "cli/execute.h"
#include "cli/output_folder.h"
#include "hunt/catch_files.h"
#include "lanes/trust.h"
#include "protocol/json_fields.h"
#include "render/progress.h"
#include "results/clusters.h"
#include "results/redaction.h"
#include "results/status.h"
#include "results/verdicts.h"

namespace attest {
namespace {

struct HuntFlags {
  SelectionFlags selection;
  LaneFlags lanes;
  RuleFlags rules;
  BudgetFlags budget;
  std::string out = "attest-hunt";
  int seed = 0;
  int causes = INT_MAX;
  bool as_written = false;
  bool json = false;
};

std::string describe_catch(const Catch& caught, const Result& failure, const Path& folder) {
  const std::string near_rule = failure.near_rule.empty() ? "" : "  " + failure.near_rule + "\n";
  return printable(formatted("{} on {}: {}\n  when: {}\n  {}\n{}  files: {}\n\n", name_of(failure.outcome),
                             failure.lane, failure.case_id, describe_condition(caught),
                             failure.diagnosis.empty() ? headline_of(failure) : failure.diagnosis.text, near_rule,
                             folder.string()));
}

std::string describe_hunt(const Hunted& hunted) {
  return printable(formatted("{}: {} in {} compared{}{}\n", hunted.lane.name, counted(hunted.catches.size(), "cause"),
                             counted(hunted.compared, "case"),
                             hunted.known == 0 ? "" : ", beside " + counted(hunted.known, "known failure"),
                             hunted.problem.empty() ? "" : ". It stopped early: " + hunted.problem));
}

int hunt_lanes(const HuntFlags& flags, const Invocation& invocation) {
  const Backends backends;
  flags.budget.start();  // Refuses a bad one.
  const Expectations expectations = flags.rules.load(backends.vocabulary());
  const std::vector<LaneSpec> specs = resolve_lanes(flags.lanes.lanes, backends, expectations.variables());
  HuntOptions options{flags.selection.selection("pr"), flags.lanes.run_options(),
                      flags.budget.seconds / static_cast<double>(specs.size()), static_cast<uint64_t>(flags.seed)};
  if (flags.causes < 1) throw InputError(formatted("--causes must be 1 or more, found {}", flags.causes));
  options.max_causes = flags.causes;
  options.as_written = flags.as_written;
  RunInfo info = with_timeouts(begin_run(invocation), options.run.worker);
  info.spot_check = true;
  redact(info);
  const Descriptor claim = claim_output_folder(flags.out);
  remember_launches(specs, {}, backends);
  catch_interrupts();

  Json causes = Json::array(), lanes = Json::array();
  std::optional<Progress> progress;
  options.on_result = [&](const Result& result) { progress->add(result.verdict == Verdict::new_failure); };
  options.on_catch = [&](const Lane& lane, const Catch& caught) {
    Report report{info, {lane}, {caught.smallest}};
    judge_report(report, expectations);
    const Path folder = write_catch(flags.out, report, caught, spec_named(specs, lane.name));
    causes.push_back({{"lane", lane.name},
                      {"case", caught.smallest.case_id},
                      {"outcome", name_of(caught.smallest.outcome)},
                      {"when", caught.when ? Json(caught.when->text()) : Json()},
                      {"folder", folder.string()}});
    progress->erase();
    if (!flags.json) print(describe_catch(caught, report.results.front(), folder));
    std::fflush(stdout);
  };
  bool is_incomplete = false;
  for (const LaneSpec& spec : specs) {
    progress.emplace(0, "cases");
    const Hunted hunted = hunt(spec, expectations.rules, options);
    progress.reset();
    is_incomplete |= !hunted.problem.empty();
    lanes.push_back({{"lane", hunted.lane.name},
                     {"compared", hunted.compared},
                     {"known", hunted.known},
                     {"problem", hunted.problem}});
    if (!flags.json) print(describe_hunt(hunted));
  }
  if (flags.json) print(dump({{"causes", causes}, {"lanes", lanes}}, 1) + "\n");
  return !causes.empty() ? exit_failure : is_incomplete ? exit_infrastructure : exit_ok;
}

}  // namespace

Command hunt_command() {
  const auto flags = std::make_shared<HuntFlags>();
  return Command{"hunt",
                 "Search for new bugs, and leave a small case and a condition for each cause",
                 {"attest hunt --backend python:my_kernel.py:sdpa --budget 120 --out found"},
                 flags->selection.options(),
                 [flags](const Invocation& invocation) { return hunt_lanes(*flags, invocation); }}
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with({flags->lanes.jobs_option(),
             flags->budget.option("Time to search, which the lanes share"),
             {"--causes", &flags->causes, "N", "Leave a lane after so many causes"},
             {"--as-written", &flags->as_written, "", "Probe no lane, and move no case"},
             {"--seed", &flags->seed, "N", "Another seed gives other cases (default: 0)"},
             {"--out", &flags->out, "DIR", "Where each cause gets a folder (default: attest-hunt)"},
             json_option(flags->json)});
}

}  // namespace attest

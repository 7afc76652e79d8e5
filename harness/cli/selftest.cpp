#include "selftest/selftest.h"

#include "base/members.h"
#include "cli/execute.h"
#include "cli/lane_plan.h"
#include "cli/output_folder.h"
#include "protocol/json_fields.h"
#include "render/report_files.h"
#include "results/status.h"
#include "selftest/page.h"

namespace attest {

void fields(Specimen& specimen, auto&& field) { members_of(specimen, field); }

namespace {

struct SelftestFlags {
  SelectionFlags selection;
  LaneFlags lanes;
  std::string supports;
  std::string out;
  bool quick = false;
  bool json = false;
};

// A mutant that no case in the domain reaches is excused only if the suite kills it outside.
void find_out_of_reach(std::vector<Specimen>& specimens, const SelftestFlags& flags, RunOptions options,
                       const Backends& backends) {
  std::vector<Specimen> unreached;
  std::ranges::copy_if(specimens, std::back_inserter(unreached),
                       [](const Specimen& each) { return !each.sound && each.ran == 0; });
  if (unreached.empty()) return;
  options.fail_fast = true;
  for (const Result& result :
       execute({}, flags.selection.plan("pr"), specimen_lanes(unreached, backends), {}, options).results) {
    if (is_failure(result.outcome)) std::ranges::find(specimens, result.lane, &Specimen::name)->out_of_reach = true;
  }
}

int selftest(const SelftestFlags& flags, const Invocation& invocation) {
  const Backends backends;
  const auto plan = flags.supports.empty() ? flags.selection.plan("pr")
                                           : plan_within(flags.selection.selection("pr"), flags.supports);
  if (plan.empty()) throw InputError("no case was selected");
  std::vector<Specimen> specimens = list_specimens(backends.installation);
  RunOptions options = flags.lanes.run_options();
  options.scrutiny = Scrutiny::judge;
  options.fail_fast = flags.quick;
  const Descriptor claim = flags.out.empty() ? Descriptor() : claim_output_folder(flags.out);
  if (!flags.out.empty()) set_reports_aside(flags.out);
  const Report report = execute(begin_run(invocation), plan, specimen_lanes(specimens, backends), {}, options);
  count_flags(specimens, report.results);
  if (!flags.supports.empty()) find_out_of_reach(specimens, flags, options, backends);
  if (flags.json)
    print(dump({{"cases", plan.size()}, {"kernels", as_json(specimens)}}, 1) + "\n");
  else
    print((flags.quick ? "" : specimen_table(specimens, false) + specimen_table(specimens, true)) +
          selftest_conclusion(specimens));
  if (!flags.out.empty()) write_reports(report, flags.out);
  if (std::ranges::any_of(specimens, [](const Specimen& s) { return s.missing > 0 && s.flagged == 0; })) {
    throw std::runtime_error("some cases did not run, so the counts are incomplete");
  }
  return std::ranges::all_of(specimens, &Specimen::as_it_should_be) ? exit_ok : exit_failure;
}

}  // namespace

Command selftest_command() {
  const auto flags = std::make_shared<SelftestFlags>();
  return Command{
      "selftest",
      "Show which seeded faults a suite (default: pr) catches, and that it passes sound kernels",
      {"attest selftest my_cases.yaml", "attest selftest --quick --supports 'dtype == bf16 and head_dim == 128'"},
      flags->selection.options(),
      [flags](const Invocation& invocation) { return selftest(*flags, invocation); }}
      .writing_reports_to("")
      .with({flags->lanes.jobs_option(),
             {"--supports", &flags->supports, "COND", "Move the cases into this domain, and run only those"},
             {"--quick", &flags->quick, "", "Stop each mutant at its first kill, and print no table"},
             {"--out", &flags->out, "DIR", "Also write every result there"},
             json_option(flags->json)});
}

}  // namespace attest

#include "selftest/selftest.h"

#include "cli/execute.h"
#include "protocol/json_fields.h"
#include "report/status.h"
#include "text/format.h"

namespace attest {

void fields(Specimen& specimen, auto&& field) {
  field("name", specimen.name);
  field("description", specimen.description);
  field("sound", specimen.sound);
  field("ran", specimen.ran);
  field("flagged", specimen.flagged);
  field("flagged_by_peers", specimen.flagged_by_peers);
  field("first_case", specimen.first_case);
}

namespace {

struct Flags {
  SelectionFlags selection;
  LaneFlags lanes;
  std::string out;
  bool quick = false;
  bool json = false;
};

// As Markdown, which reads well in a terminal too.
std::string table(const std::vector<Specimen>& specimens, bool sound) {
  std::string rows =
      formatted("| {:<27} | cases | attest | {} | what it does |\n|{:-<29}|------:|-------:|",
                sound ? "sound design: false alarms" : "mutant: cases that kill it", joined(peer_rules(), " | "), "");
  for (const std::string& rule : peer_rules()) rows += formatted("{:-<{}}:|", "", rule.size() + 1);
  rows += "---|\n";
  for (const Specimen& specimen : specimens) {
    if (specimen.sound != sound) continue;
    rows += formatted("| {:<27} | {:>5} | {:>6} |", specimen.name, specimen.ran, specimen.flagged);
    for (const std::string& rule : peer_rules())
      rows += formatted(" {:>{}} |", specimen.flagged_by_peers.at(rule), rule.size());
    rows += formatted(" {} |\n", specimen.description);
  }
  return rows + "\n";
}

std::string conclusion(const std::vector<Specimen>& specimens) {
  std::string text;
  std::map<bool, size_t> total, right;
  for (const Specimen& specimen : specimens) {
    ++total[specimen.sound];
    right[specimen.sound] += specimen.as_it_should_be();
    if (specimen.as_it_should_be()) continue;
    text += specimen.sound
                ? formatted("False alarm on {}: {}\n", specimen.name, specimen.first_case)
                : formatted("Survived: {} ({}): {}\n", specimen.name, specimen.description,
                            specimen.ran == 0 ? "no case reaches it" : "it passes " + counted(specimen.ran, "case"));
  }
  return text + formatted("Killed {} of {} mutants. No alarm on {} of {} sound designs.\n", right[false], total[false],
                          right[true], total[true]);
}

int selftest(const Flags& flags, const Invocation& invocation) {
  const Backends backends;
  const auto plan = flags.selection.plan("pr");
  if (plan.empty()) throw InputError("no case was selected");
  std::vector<Specimen> specimens = list_specimens(backends.installation);
  RunOptions options = flags.lanes.run_options();
  options.scrutiny = Scrutiny::judge;
  options.fail_fast = flags.quick;
  if (!flags.out.empty()) prepare_output_folder(flags.out);
  const Report report = execute(begin_run(invocation), plan, specimen_lanes(specimens, backends), {}, options);
  count_flags(specimens, report.results);
  if (flags.json)
    print(dump({{"cases", plan.size()}, {"kernels", as_json(specimens)}}, 1) + "\n");
  else
    print((flags.quick ? "" : table(specimens, false) + table(specimens, true)) + conclusion(specimens));
  if (!flags.out.empty()) write_reports(report, flags.out);
  if (std::ranges::any_of(specimens, [](const Specimen& s) { return s.missing > 0 && s.flagged == 0; })) {
    throw std::runtime_error("some cases did not run, so the counts are incomplete");
  }
  return std::ranges::all_of(specimens, &Specimen::as_it_should_be) ? exit_ok : exit_failure;
}

}  // namespace

Command selftest_command() {
  const auto flags = std::make_shared<Flags>();
  return Command{"selftest",
                 "Show which seeded faults a suite (default: pr) catches, and that it passes sound kernels",
                 {"attest selftest my_cases.yaml", "attest selftest --quick"},
                 flags->selection.options(),
                 [flags](const Invocation& invocation) { return selftest(*flags, invocation); }}
      .with({flags->lanes.jobs_option(),
             {"--quick", &flags->quick, "", "Stop each mutant at its first kill, and print no table"},
             {"--out", &flags->out, "DIR", "Also write every result there"},
             json_option(flags->json)});
}

}  // namespace attest

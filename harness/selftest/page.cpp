#include "selftest/page.h"

#include "base/format.h"

namespace attest {

std::string specimen_table(const std::vector<Specimen>& specimens, bool sound) {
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

std::string selftest_conclusion(const std::vector<Specimen>& specimens) {
  std::string text;
  std::map<bool, size_t> total, right;
  Strings unreached;
  for (const Specimen& specimen : specimens) {
    if (specimen.out_of_reach) {
      unreached.push_back(specimen.name);
      continue;
    }
    ++total[specimen.sound];
    right[specimen.sound] += specimen.as_it_should_be();
    if (specimen.as_it_should_be()) continue;
    text += specimen.sound
                ? formatted("False alarm on {}: {}\n", specimen.name, specimen.first_case)
                : formatted("Survived: {} ({}): {}\n", specimen.name, specimen.description,
                            specimen.ran == 0 ? "no case reaches it" : "it passes " + counted(specimen.ran, "case"));
  }
  if (!unreached.empty())
    text += formatted("{} cannot show within --supports: {}.\n", counted(unreached.size(), "mutant"),
                      joined(unreached, ", "));
  return text + formatted("Killed {} of {} mutants. No alarm on {} of {} sound designs.\n", right[false], total[false],
                          right[true], total[true]);
}

}  // namespace attest

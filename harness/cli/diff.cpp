#include "results/diff.h"

#include "cli/flags.h"
#include "render/diff_page.h"
#include "results/json.h"
#include "results/status.h"

namespace attest {
namespace {

struct DiffFlags {
  std::string base;
  std::string now;
  Strings fail_on;
  PageFlags page;
};

int diff(const DiffFlags& flags) {
  const Document::Style style = flags.page.style();
  Strings valid = names_of<Shift>();
  valid.emplace_back("none");
  const Strings fail_on =
      chosen_words(flags.fail_on.empty() ? Strings{"new,lost"} : flags.fail_on, valid, "kind of change");
  const Diff found = diff_reports(read_report(flags.base), read_report(flags.now));
  if (found.shared == 0 && found.losses.empty())
    throw InputError(
        "the reports share no result, so nothing could be compared; are they of the same cases and shard?");
  const auto gates = [&](Shift shift) {
    return (found.count(shift) > 0 || (shift == Shift::lost && found.unmet.size() + found.losses.size() > 0)) &&
           contains(fail_on, name_of(shift));
  };
  const auto is_gated = [&](const auto& entry) { return gates(entry.first); };
  int status = gates(Shift::lost) || std::ranges::any_of(found.entries, is_gated) ? exit_failure : exit_ok;
  if (!found.incomplete.empty() && !gates(Shift::new_failure)) status = exit_infrastructure;
  if (flags.page.annotations)
    std::fputs(workflow_commands(annotations_of(found, gates)).c_str(), stdout);
  else
    print(flags.page.json ? to_json(found) : render_diff(found, status_word(status), style, flags.page.all));
  return status;
}

}  // namespace

Command diff_command() {
  const auto flags = std::make_shared<DiffFlags>();
  return Command{"diff",
                 "Say what a change broke, fixed or stopped testing, and what already failed on trunk",
                 {"attest diff trunk/report.json attest-out --markdown > comment.md"},
                 {{"base", &flags->base, "BASE", "Trunk's report, or its folder", true},
                  {"new", &flags->now, "NEW", "The change's", true},
                  {"--fail-on", &flags->fail_on, "KIND,...",
                   "What exits 1 (default: new,lost), of: " + joined(names_of<Shift>(), ", ") + ", none"},
                  flags->page.annotations_option()},
                 [flags](const Invocation&) { return diff(*flags); }}
      .with(flags->page.options());
}

}  // namespace attest

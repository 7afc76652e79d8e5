#include "dashboard/portable_command.h"

#include <boost/algorithm/string/replace.hpp>

#include "base/format.h"
#include "results/repro_command.h"

namespace attest {
namespace {

LaneChoice portable_choice(const RunInfo& run, LaneChoice choice) {
  // An interpreter's path belongs to the machine, even within the checkout.
  if (contains(choice.python, "/")) choice.python.clear();
  if (!Path(run.checkout).has_relative_path()) return choice;
  std::string to_the_top = run.folder.empty() ? "./" : "";
  for ([[maybe_unused]] const Path& level : Path(run.folder)) to_the_top += "../";
  for (std::string* text : {&choice.backend, &choice.profile, &choice.wrap})
    boost::replace_all(*text, run.checkout + "/", to_the_top);
  return choice;
}

std::string opening_of(const RunInfo& run) {
  return run.folder.empty() ? "" : formatted("(cd {} && ", shell_quoted("./" + run.folder));
}

std::string closing_of(const RunInfo& run) { return run.folder.empty() ? "" : ")"; }

}  // namespace

std::string portable_command(const RunInfo& run, const Lane& lane, const Result& result) {
  if (result.is_test()) return "";
  Report report{run, {lane}};
  report.run.program = "attest";
  report.lanes[0].choice = portable_choice(run, lane.choice);
  return opening_of(run) + repro_command(report, result) + closing_of(run);
}

Strings portable_command_around(const RunInfo& run, const Lane& lane, const Strings& arguments) {
  std::string flags;
  for (const std::string& flag : portable_choice(run, lane.choice).stored()) flags += " " + shell_quoted(flag);
  return {opening_of(run) + shell_command("attest", arguments), flags + closing_of(run)};
}

}  // namespace attest

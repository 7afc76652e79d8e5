#include "hunt/catch_files.h"

#include "base/format.h"
#include "model/hash.h"
#include "render/report_files.h"
#include "render/terminal.h"
#include "results/repro_command.h"
#include "triage/script.h"
#include "worker/interrupt.h"

namespace attest {
namespace {

// Indented, so that nothing in it is read as Markdown.
std::string as_block(const std::string& text) {
  std::string block;
  for (const std::string& line : split(trimmed(printable(text)), '\n')) block += "    " + line + "\n";
  return block + "\n";
}

// Returns what the draft says of it.
std::string write_script(const Path& folder, const Lane& lane, const Result& failure, const LaneSpec& spec) {
  try {
    write_file_atomically(folder / "repro.py", standalone_script({failure.case_id}, lane, failure, spec));
  } catch (const InputError& error) {
    return "There is no standalone script:\n\n" + as_block(error.what());
  } catch (const Interrupted&) {
    return "There is no standalone script, since the hunt was interrupted.\n\n";
  }
  const std::string caveat = script_caveat(failure);
  return formatted("`repro.py` repeats the call, and exits 1 if the fault shows.{}\n\n",
                   caveat.empty() ? "" : " It may show nothing: " + caveat + ".");
}

}  // namespace

std::string describe_condition(const Catch& caught) {
  if (!caught.when) return "unknown: " + caught.why_unknown;
  return formatted("{} ({} of {} fail)", caught.when->text().empty() ? "always" : caught.when->text(),
                   caught.fresh_failures, counted(caught.fresh_cases, "further such case"));
}

Path write_catch(const Path& out, const Report& report, const Catch& caught, const LaneSpec& spec) {
  const Result& failure = report.results.front();
  const Lane& lane = report.lanes.front();
  // Named after what it holds, so that a later hunt replaces no other finding.
  const Path folder =
      out / formatted("{}-{:08x}", name_of(failure.outcome), hash_text(lane.name + failure.case_id) >> 32);
  create_directories(folder);
  write_reports(report, folder);
  std::string draft = formatted("# Draft: {} in attention\n\n", name_of(failure.outcome));
  draft += "## What happens\n\n" + as_block(describe_outcome(failure));
  draft += "## When\n\n" + as_block(describe_condition(caught));
  draft += "## Versions\n\n" + as_block(formatted("{}: {}", lane.name, describe_lane(lane)));
  draft += "## To reproduce\n\n" + as_block(repro_command(report, failure)) + write_script(folder, lane, failure, spec);
  draft += "Before you file it, try the latest release and search for a report.\n";
  write_file_atomically(folder / "draft.md", draft);
  return folder;
}

}  // namespace attest

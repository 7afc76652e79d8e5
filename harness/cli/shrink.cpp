#include "base/format.h"
#include "cli/execute.h"
#include "model/case_id.h"
#include "render/terminal.h"
#include "results/json_fields.h"
#include "results/repro_command.h"
#include "results/status.h"
#include "triage/shrink_on_lane.h"

namespace attest {
namespace {

struct ShrinkFlags {
  std::string id;
  LaneFlags lanes;
  BudgetFlags budget;
  bool json = false;
};

std::string boundary_of(const Shrunk& shrunk) {
  if (!shrunk.boundary.empty()) return "fails " + joined(shrunk.boundary, ", ");
  return shrunk.unfinished.empty() ? "every neighbouring case that was judged fails too" : "";
}

Json described(const Shrunk& shrunk, const Report& context) {
  Json json = {{"lane", shrunk.lane.name}, {"original", as_json(shrunk.original)}};
  if (!shrunk.smallest) return json;
  json.update({{"case", shrunk.smallest->case_id},
               {"result", as_json(*shrunk.smallest)},
               {"boundary", boundary_of(shrunk)},
               {"probes", shrunk.probes},
               {"unfinished", shrunk.unfinished},
               {"command", repro_command(context, *shrunk.smallest)}});
  return json;
}

std::string describe(const Shrunk& shrunk, const Report& context) {
  const Result& original = shrunk.original;
  if (!shrunk.smallest) {
    return printable(formatted(
        "Nothing to shrink on {}: the outcome is {}{}. If it failed in a run, try `attest triage`.\n", original.lane,
        name_of(original.outcome), original.message.empty() ? "" : " (" + first_line(original.message) + ")"));
  }
  std::string text = printable(formatted("Smallest{} on {}, after {}: {}\n", shrunk.unfinished.empty() ? "" : " so far",
                                         original.lane, counted(shrunk.probes, "probe"), shrunk.smallest->case_id));
  text += printable(
      formatted("  {}\n", shrunk.unfinished.empty() ? boundary_of(shrunk) : "It stopped early: " + shrunk.unfinished));
  if (shrunk.smallest->outcome != original.outcome)
    text += formatted("  The original gives {}, but all that cured it cures this one.\n", name_of(original.outcome));
  text += describe_result(context, *shrunk.smallest);
  return text + "  For a standalone script, add: --export bug.py\n";
}

int shrink_case(const ShrinkFlags& flags, const Invocation& invocation) {
  const Case c = parse_case_id(flags.id);
  WorkerOptions options = flags.lanes.run_options().worker;
  const auto specs = resolve_lanes(flags.lanes.lanes, Backends());
  const Report context{with_timeouts({.program = invocation.program}, options), lanes_of(specs)};
  catch_interrupts();
  Json json = {{"lanes", Json::array()}};
  bool found = false;
  for (const LaneSpec& spec : specs) {
    options.deadline = flags.budget.start();
    const Shrunk shrunk = shrink_on_lane(c, spec, options);
    if (shrunk.smallest && !std::exchange(found, true)) json["case"] = shrunk.smallest->case_id;
    json["lanes"].push_back(described(shrunk, context));
    if (!flags.json) print(describe(shrunk, context));
  }
  if (flags.json) print(dump(json, 1) + "\n");
  return found ? exit_ok : exit_failure;
}

}  // namespace

Command shrink_command() {
  const auto flags = std::make_shared<ShrinkFlags>();
  return Command{
      "shrink",
      "Find the smallest case that fails in the same way, and what it needs to fail",
      {"attest shrink sdpa:causal=top_left,dtype=bf16,kv_len=1024,q_len=1024,scale=-0.3 --backend torch-cpu-flash"},
      {{"id", &flags->id, "ID", "A failing case's id", true}},
      [flags](const Invocation& invocation) { return shrink_case(*flags, invocation); }}
      .with(flags->lanes.options())
      .with({flags->budget.option("Time to spend on each lane"), json_option(flags->json)});
}

}  // namespace attest

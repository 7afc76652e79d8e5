#include "cli/flags.h"
#include "cli/lane_plan.h"
#include "model/case_id.h"
#include "model/parameter.h"
#include "protocol/json_fields.h"

namespace attest {
namespace {

struct ListFlags {
  SelectionFlags selection;
  LaneFlags lanes;
  RuleFlags rules;
  bool json = false;
};

Json describe(const PlannedCase& planned) {
  using Kind = Parameter::Kind;
  const Case c = parse_case_id(planned.id);
  Json values = Json::object();
  for (const Parameter& parameter : parameters()) {
    const std::string text = parameter.print(parameter.get(c));
    values[parameter.name] =
        parameter.kind == Kind::choice || parameter.kind == Kind::text ? Json(text) : Json::parse(text);
  }
  return {{"case", planned.id}, {"name", planned.name}, {"parameters", values}};
}

std::vector<PlannedCase> cases_to_list(const ListFlags& flags) {
  const Selection selection = flags.selection.selection("smoke");
  if (!flags.lanes.lanes.backends.empty()) return plan_on_lanes(selection, flags.lanes, flags.rules);
  return flags.lanes.lanes.supports.empty() ? flags.selection.plan()
                                            : plan_within(selection, flags.lanes.lanes.supports);
}

int list(const ListFlags& flags) {
  const auto plan = cases_to_list(flags);
  if (flags.json) print("[");
  for (const PlannedCase& planned : plan) {
    print(flags.json ? (&planned == plan.data() ? "\n " : ",\n ") + dump(describe(planned)) : planned.id + "\n");
  }
  if (flags.json) print("\n]\n");
  return 0;
}

}  // namespace

Command list_command() {
  const auto flags = std::make_shared<ListFlags>();
  return Command{
      "list",
      "Print the ids of the selected cases, as written or in the domain of a --backend or --supports",
      {"attest list smoke --filter 'mask != none and q_len > 64'", "attest list pr --backend python:my_kernel.py:sdpa"},
      flags->selection.options(),
      [flags](const Invocation&) { return list(*flags); }}
      .with(flags->lanes.options())
      .with(flags->rules.options())
      .with({json_option(flags->json)});
}

}  // namespace attest

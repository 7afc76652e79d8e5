#include "cli/flags.h"
#include "model/case_id.h"
#include "model/parameter.h"
#include "protocol/json_fields.h"

namespace attest {
namespace {

struct ListFlags {
  SelectionFlags selection;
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

int list(const ListFlags& flags) {
  const auto plan = flags.selection.plan();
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
  return Command{"list",
                 "Print the ids of the selected cases",
                 {"attest list smoke --filter 'mask != none and q_len > 64'"},
                 flags->selection.options(),
                 [flags](const Invocation&) { return list(*flags); }}
      .with({json_option(flags->json)});
}

}  // namespace attest

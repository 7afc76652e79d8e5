// `backends` and `doctor`: two views of one probe.
#include "base/format.h"
#include "cli/flags.h"
#include "render/terminal.h"
#include "results/json_fields.h"
#include "results/status.h"
#include "system/parallel.h"

namespace attest {
namespace {

struct ProbeFlags {
  LaneFlags lanes;
  RuleFlags rules;
  bool json = false;
};

std::vector<LaneSpec> probe(LaneOptions options, const Backends& backends) {
  if (options.backends.empty()) options.backends = backends.names();
  std::vector<LaneSpec> specs = resolve_lanes(options, backends);
  parallel_for(specs.size(), core_count(),
               [&](size_t i, size_t) { specs[i].lane = Runner({specs[i]}, {}).lanes().front(); });
  return specs;
}

Json lanes_as_json(const std::vector<LaneSpec>& specs) {
  Json lanes = Json::array();
  for (const LaneSpec& spec : specs) {
    lanes.push_back(as_json(spec.lane));
    lanes.back()["available"] = spec.lane.absent.empty();
    if (!spec.lane.absent.empty()) lanes.back()["hint"] = spec.hint;
  }
  return lanes;
}

// A stack trace is for whoever asked for that backend. Of one, this keeps the heading and the error.
std::string without_trace(const std::string& reason) {
  Strings lines = split(reason, '\n');
  lines.erase(std::remove_if(lines.begin() + 1, lines.end(),
                             [](const std::string& line) { return line.starts_with(' ') || !contains(line, "rror"); }),
              lines.end());
  return lines.size() > 1 ? joined(lines, " ") : reason;
}

int list_backends(const ProbeFlags& flags) {
  const auto specs = probe(flags.lanes.lanes, Backends());
  if (flags.json) {
    print(dump(lanes_as_json(specs), 1) + "\n");
    return exit_ok;
  }
  for (const LaneSpec& spec : specs) {
    const Lane& lane = spec.lane;
    print(formatted("{:<22} {}\n", lane.name,
                    lane.absent.empty() ? describe_lane(lane) : "absent: " + printable(first_line(lane.absent))));
  }
  return exit_ok;
}

int doctor(const ProbeFlags& flags) {
  const Backends backends;
  const size_t rules = flags.rules.load(backends.vocabulary()).rules.size();
  const auto specs = probe(flags.lanes.lanes, backends);
  const bool usable = std::ranges::any_of(specs, [](const LaneSpec& spec) { return spec.lane.absent.empty(); });
  if (flags.json) {
    print(dump({{"version", ATTEST_VERSION},
                {"root", backends.installation.root.string()},
                {"rules", rules},
                {"backends", lanes_as_json(specs)}},
               1) +
          "\n");
    return usable ? exit_ok : exit_infrastructure;
  }
  print(formatted("attest {} in {}\n{}, {:.1f} GB of memory free\n{} in {}\n\nFound:\n", ATTEST_VERSION,
                  backends.installation.root.string(), counted(core_count(), "core"), available_bytes() / 1e9,
                  counted(rules, "rule"), flags.rules.path().string()));
  std::map<std::string, std::map<std::string, Strings>> missing;  // By hint, then by reason.
  for (const LaneSpec& spec : specs) {
    if (spec.lane.absent.empty())
      print(formatted("  {} ({})\n", spec.lane.name, describe_lane(spec.lane)));
    else
      missing[spec.hint][flags.lanes.lanes.backends.empty() ? without_trace(spec.lane.absent) : spec.lane.absent]
          .push_back(spec.lane.name);
  }
  if (!usable) print("  nothing\n");
  for (const auto& [hint, reasons] : missing) {
    print("\nMissing:\n");
    for (const auto& [reason, names] : reasons)
      print(formatted("  {}\n    {}\n", joined(names, ", "), printable(reason)));
    if (!hint.empty()) print(formatted("  To get it: {}\n", hint));
  }
  return usable ? exit_ok : exit_infrastructure;
}

}  // namespace

Command backends_command() {
  const auto flags = std::make_shared<ProbeFlags>();
  return Command{"backends",
                 "List the backends, and whether each runs here",
                 {"attest backends --json"},
                 flags->lanes.options(),
                 [flags](const Invocation&) { return list_backends(*flags); }}
      .with({json_option(flags->json)});
}

Command doctor_command() {
  const auto flags = std::make_shared<ProbeFlags>();
  return Command{"doctor",
                 "Say what was found, what is missing, and how to get it",
                 {"attest doctor --python .venv/bin/python"},
                 flags->lanes.options(),
                 [flags](const Invocation&) { return doctor(*flags); }}
      .with(flags->rules.options())
      .with({json_option(flags->json)});
}

}  // namespace attest

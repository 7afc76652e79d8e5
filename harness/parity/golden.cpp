#include "parity/golden.h"

#include "base/format.h"
#include "base/members.h"
#include "model/case_id.h"
#include "results/json_fields.h"

namespace attest {

struct StoredDigest {
  std::string case_id;
  TextMap outputs;
};

struct StoredLane {
  Lane lane;
  std::vector<StoredDigest> digests;
};

struct StoredFile {
  std::vector<StoredLane> lanes;
};

void fields(StoredDigest& digest, auto&& field) { members_of(digest, field, {"case", "outputs"}); }

void fields(StoredLane& stored, auto&& field) {
  field("name", stored.lane.name, Required{});
  fields(stored.lane.facts, field);
  field("env", stored.lane.env);
  field("digests", stored.digests, Required{});
}

void fields(StoredFile& file, auto&& field) { field("lanes", file.lanes, Required{}); }

namespace {

auto entry_for(auto& lanes, const Lane& lane) {
  return std::ranges::find_if(lanes, [&](const GoldenLane& entry) {
    return entry.lane.name == lane.name && entry.lane.facts.arch == lane.facts.arch;
  });
}

Lane essentials_of(const Lane& lane) { return {.name = lane.name, .facts = lane.facts, .env = portable_env(lane)}; }

void add_digest(const StoredDigest& stored, GoldenLane& entry, const Location& file) {
  const auto place_of = [&](const std::string& text) {
    const size_t at = file.source->text.rfind('"' + text + '"');
    return file.advanced(at == std::string::npos ? 0 : at);
  };
  std::string id;
  try {
    id = case_id(parse_case_id(trimmed(stored.case_id)));
  } catch (const InputError& error) {
    throw InputError(place_of(stored.case_id), first_line(error.what()));
  }
  const Strings names = {"out", "lse", "dq", "dk", "dv", "dmask"};
  TextMap outputs;
  for (const auto& [name, typed] : stored.outputs) {
    const std::string& digest = outputs[lowercase(name)] = lowercase(trimmed(typed));
    if (!contains(names, lowercase(name))) throw InputError(place_of(name), unknown_name("output", name, names));
    if (digest.size() != 16 || digest.find_first_not_of("0123456789abcdef") != std::string::npos)
      throw InputError(place_of(typed), "expected a digest of 16 hexadecimal digits");
  }
  if (!outputs.contains("out")) throw InputError(place_of(stored.case_id), "expected a digest of 'out' for this case");
  if (entry.digests.try_emplace(id, outputs).first->second != outputs)
    throw InputError(place_of(stored.case_id),
                     formatted("{} has two different digests for this case", entry.lane.name));
}

}  // namespace

const TextMap* Golden::digests_of(const Lane& lane, const std::string& case_id) const {
  const auto entry = entry_for(lanes, lane);
  return entry != lanes.end() && entry->digests.contains(case_id) ? &entry->digests.at(case_id) : nullptr;
}

GoldenLane& Golden::update(const Lane& lane) {
  changed = true;
  const auto found = entry_for(lanes, lane);
  GoldenLane& entry = found != lanes.end() ? *found : lanes.emplace_back();
  entry.lane = essentials_of(lane);
  return entry;
}

std::string Golden::describe_changes(const Lane& lane) const {
  if (!lane.absent.empty() || lanes.empty()) return "";
  if (const auto entry = entry_for(lanes, lane); entry != lanes.end()) {
    const Strings differences = lane_differences(entry->lane, essentials_of(lane));
    return differences.empty() ? "" : formatted("Since {} was blessed: {}.", lane.name, joined(differences, "; "));
  }
  Strings others;
  for (const GoldenLane& entry : lanes) others.push_back(formatted("{} on {}", entry.lane.name, entry.lane.facts.arch));
  return formatted("The file had no digests of {} on {}, only of {}.", lane.name, lane.facts.arch,
                   joined(others, ", "));
}

Golden read_golden(const Path& path) {
  const Location file = read_text_file(path);
  const Json json = parse_versioned_json(file, "golden file", golden_version);
  if (json.contains("results")) throw InputError(formatted("{} is a report, not a golden file", path.string()));
  StoredFile stored;
  read_input(json, stored, path.string() + ": golden file");
  Golden golden{path};
  for (StoredLane& lane : stored.lanes) {
    lane.lane.name = trimmed(lane.lane.name);
    lane.lane.facts.platform = lowercase(trimmed(lane.lane.facts.platform));
    lane.lane.facts.arch = trimmed(lane.lane.facts.arch);
    GoldenLane& entry = golden.update(lane.lane);
    for (const StoredDigest& digest : lane.digests) add_digest(digest, entry, file);
  }
  golden.changed = false;
  return golden;
}

void write_golden(const Golden& golden) {
  Strings lanes;
  for (const GoldenLane& entry : golden.lanes) {
    Strings lines;
    for (const auto& [id, outputs] : entry.digests) lines.push_back("\n  " + dump(as_json(StoredDigest{id, outputs})));
    // The list of digests comes last.
    const std::string head = dump(as_json(StoredLane{entry.lane}));
    lanes.push_back(formatted("\n {}{}\n ]}}", head.substr(0, head.size() - 2), joined(lines, ",")));
  }
  write_file_atomically(golden.path,
                        formatted("{{\"version\": {}, \"lanes\": [{}\n]}}\n", golden_version, joined(lanes, ",")));
}

}  // namespace attest

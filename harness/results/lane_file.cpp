#include "results/lane_file.h"

#include "base/format.h"
#include "base/json_input.h"
#include "base/yaml.h"
#include "results/json.h"

namespace attest {
namespace {

template <class Reader>
void read_map(const YamlNode* map, Reader read) {
  if (map == nullptr) return;
  map->expect_map("a map of names to values");
  for (size_t i = 0; i < map->keys.size(); ++i) read(map->keys[i], map->items[i]);
}

Lane read_lane(const YamlNode& entry, const Vocabulary& vocabulary) {
  entry.expect_map("a lane",
                   {"name",      "backend",   "profile",     "platform",  "arch",     "device",    "caps",
                    "versions",  "env",       "numerics",    "simulated", "version",  "precision", "arguments",
                    "absent",    "available", "hint",        "settings",  "supports", "wrap",      "gpus",
                    "idle_gpus", "code",      "conventions", "domain",    "plan",     "triggers"});
  Lane lane{.name = entry.optional_text("name"),
            .backend = entry.optional_text("backend"),
            .profile = entry.optional_text("profile"),
            .absent = entry.optional_text("absent"),
            .facts = {lowercase(entry.optional_text("platform")), entry.optional_text("arch"),
                      entry.optional_text("device")}};
  if (!lane.absent.empty()) return lane;
  const Strings& platforms = vocabulary.facts.at("platform").values;
  if (const YamlNode& node = entry.require("platform", "rocm"); !contains(platforms, lane.facts.platform)) {
    throw InputError(node.where, unknown_name("platform", node.text, platforms));
  }
  const Strings& backends = vocabulary.facts.at("backend").values;
  if (lane.backend.empty() && contains(backends, lane.name)) lane.backend = lane.name;
  if (!lane.backend.empty() && !contains(lane.backend, ":") && !contains(backends, lane.backend)) {
    throw InputError(entry.find("backend")->where, unknown_name("backend", lane.backend, backends));
  }
  if (lane.name.empty()) lane.name = !lane.backend.empty() ? lane.backend : lane.facts.platform;
  if (const YamlNode* simulated = entry.find("simulated")) lane.simulated = simulated->boolean();
  const YamlNode* version = entry.find("version");
  if (version != nullptr && version->kind != YamlNode::Kind::map) check_format_version(entry, 1);
  const YamlNode* versions =
      version != nullptr && version->kind == YamlNode::Kind::map ? version : entry.find("versions");
  read_map(entry.find("caps"), [&](auto& key, auto& value) { lane.facts.caps[key.text] = value.boolean(); });
  read_map(versions, [&](auto& key, auto& value) { lane.facts.versions[key.text] = value.scalar("a version"); });
  read_map(entry.find("numerics"),
           [&](auto& key, auto& value) { lane.facts.numerics[key.text] = value.scalar("a text"); });
  read_map(entry.find("env"), [&](auto& key, auto& value) { lane.env[key.spelling] = value.scalar("a text"); });
  return lane;
}

std::vector<Lane> read_lane_file(const Location& file, const Vocabulary& vocabulary) {
  const YamlNode root = parse_yaml(file);
  const YamlNode* list = root.find("lanes");
  if (list != nullptr) {
    if (root.find("version") != nullptr) check_format_version(root, 1);
    root.expect_map("a lane file", {"version", "simulated", "lanes"});
  }
  std::vector<Lane> lanes;
  for (const YamlNode& entry : (list != nullptr ? *list : root).as_list()) {
    lanes.push_back(read_lane(entry, vocabulary));
    if (const YamlNode* simulated = root.find("simulated")) lanes.back().simulated |= simulated->boolean();
  }
  return lanes;
}

}  // namespace

Report read_lanes(const Path& path, const Vocabulary& vocabulary) {
  const Location file = read_text_file(report_path(path));
  Report report =
      is_json_with(file, "results") ? parse_report(file) : Report{.lanes = read_lane_file(file, vocabulary)};
  std::erase_if(report.results, [&](const Result& result) { return !report.lane(result.lane).absent.empty(); });
  std::erase_if(report.lanes, [](const Lane& lane) { return !lane.absent.empty(); });
  if (report.lanes.empty()) throw InputError(formatted("{} holds no lane with facts", file.source->name));
  return report;
}

}  // namespace attest

#include "lanes/profile.h"

#include "base/format.h"
#include "base/secrets.h"
#include "base/yaml.h"

namespace attest {
namespace {

// Those of ./profiles come first.
std::vector<Path> profile_files(const Installation& installation) {
  std::vector<Path> files;
  for (const Path& folder : {Path("profiles"), installation.profiles()}) {
    if (is_directory(folder)) std::ranges::move(yaml_files(folder), std::back_inserter(files));
  }
  return files;
}

Path find_profile(const std::string& argument, const Installation& installation) {
  if (has_yaml_extension(argument) || contains(argument, "/")) return argument;
  for (const Path& file : profile_files(installation)) {
    if (file.stem() == argument) return file;
  }
  throw InputError(unknown_name("profile", argument, profile_names(installation)));
}

void require_word(const YamlNode& node, const std::string& text, const char* expected) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (text.empty() || !std::ranges::all_of(text, fits))
    throw InputError(node.where, formatted("expected {}: letters, digits and underscores", expected));
}

void read_environment(const YamlNode& map, TextMap& settings) {
  map.expect_map("a map of variables to values, such as {OMP_NUM_THREADS: 1}");
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const YamlNode& key = map.keys[i];
    require_word(key, key.spelling, "a variable's name");
    if (looks_secret(key.spelling))
      throw InputError(key.where, "this variable looks like a secret, and a report would record its value");
    settings["env." + key.spelling] = map.items[i].scalar("the variable's value");
  }
}

void read_numerics(const YamlNode& map, TextMap& settings) {
  map.expect_map("a map of flags to values, such as {tf32: true}");
  for (size_t i = 0; i < map.keys.size(); ++i) {
    std::string value = lowercase(map.items[i].scalar("the flag's value"));
    if (const auto truth = parse_boolean(value)) value = *truth ? "true" : "false";
    require_word(map.keys[i], map.keys[i].text, "a flag's name");
    require_word(map.items[i], value, "a flag's value");
    settings["numerics." + map.keys[i].text] = value;
  }
}

}  // namespace

Strings profile_names(const Installation& installation) {
  Strings names = {"default"};
  for (const Path& file : profile_files(installation)) add_unique(names, file.stem().string());
  return names;
}

Profile load_profile(const std::string& argument, const Installation& installation) {
  if (argument == "default") return {};
  const Path path = find_profile(argument, installation);
  const YamlNode root = parse_versioned_yaml(read_text_file(path, SizeLimit::written_by_hand), "a profile", 1,
                                             {"version", "env", "numerics"});
  Profile profile{path.stem()};
  if (const YamlNode* map = root.find("env")) read_environment(*map, profile.settings);
  if (const YamlNode* map = root.find("numerics")) read_numerics(*map, profile.settings);
  return profile;
}

}  // namespace attest

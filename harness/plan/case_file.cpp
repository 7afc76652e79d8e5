#include "plan/case_file.h"

#include <set>

#include "base/file.h"
#include "base/format.h"
#include "base/yaml.h"
#include "model/case_id.h"

namespace attest {
namespace {

Setting read_setting(const YamlNode& key, const YamlNode& value) {
  if (value.kind == YamlNode::Kind::null && contains(key.text, ":"))
    throw InputError(key.where, "put a space after the colon");
  if (value.kind == YamlNode::Kind::null && parse_number(key.text))
    throw InputError(key.where, "a comma ends a value here; write a number as 4096 or 4_096");
  const size_t parameter = parameter_index(key.text, key.where);
  // Python's None, which YAML users write as null.
  if (value.kind == YamlNode::Kind::null && value.text == "null") return {parameter, std::nullopt, value.where};
  if (key.text == "steps" && value.kind == YamlNode::Kind::list) {
    Strings steps;
    for (const YamlNode& step : value.items) steps.push_back(step.scalar("a token count"));
    return parse_setting(parameter, joined(steps, "+"), value.where);
  }
  return parse_setting(parameter, value.scalar(formatted("one value for {}", key.text)), value.where);
}

Settings read_settings(const YamlNode& map, Settings settings, bool named = false) {
  map.expect_map("a map of parameters");
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const YamlNode &key = map.keys[i], &value = map.items[i];
    if (!named || !contains(Strings{"name", "calls"}, key.text))
      settings.push_back(read_setting(key, value));
    else if (key.text == "calls" && !parse_integer(value.scalar("a number of calls"), 0, INT64_MAX))
      throw InputError(value.where, "expected a number of calls");
  }
  return settings;
}

Settings with_defaults(const YamlNode& owner, const Settings& outer) {
  const YamlNode* defaults = owner.find("defaults");
  return defaults != nullptr ? read_settings(*defaults, outer) : outer;
}

std::vector<Axis> read_axes(const YamlNode& map) {
  map.expect_map("a map of axes, such as 'dtype: [f32, f16]'");
  if (map.keys.size() > parameters().size()) throw InputError(map.where, "more axes than there are parameters");
  std::vector<Axis> axes;
  std::map<size_t, std::string> axis_of_parameter;
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const YamlNode& key = map.keys[i];
    Axis& axis = axes.emplace_back();
    for (const YamlNode& value : map.items[i].as_list()) {
      axis.push_back(value.kind == YamlNode::Kind::map ? read_settings(value, {}) : Settings{read_setting(key, value)});
      for (const Setting& setting : axis.back()) {
        const std::string& owner = axis_of_parameter.emplace(setting.parameter, key.text).first->second;
        if (owner == key.text) continue;
        throw InputError(setting.where,
                         formatted("{} is already set by the axis '{}'", parameters()[setting.parameter].name, owner));
      }
    }
    if (axis.empty()) throw InputError(key.where, formatted("the axis '{}' has no values", key.text));
  }
  return axes;
}

CaseMatrix read_matrix(const YamlNode& entry, const Settings& defaults) {
  entry.expect_map("a matrix with 'name' and 'axes'", {"name", "defaults", "axes", "where", "cover"});
  CaseMatrix matrix{entry.optional_text("name"), entry.where, with_defaults(entry, defaults),
                    read_axes(entry.require("axes", "{dtype: [f32, f16]}"))};
  matrix.inherited = defaults.size();
  if (const YamlNode* where = entry.find("where")) {
    matrix.where = Condition(where->scalar("a condition"), where->text_location(), {});
  }
  if (const YamlNode* cover = entry.find("cover")) {
    const Strings words = {"all", "values", "pairs", "triples"};
    matrix.cover = std::ranges::find(words, lowercase(cover->scalar("all, values, pairs or triples"))) - words.begin();
    if (matrix.cover == words.size()) throw InputError(cover->where, unknown_name("cover", cover->text, words));
  }
  return matrix;
}

// An id is a whole case, so the file's defaults do not apply to it.
CaseMatrix read_case(const YamlNode& entry, const Settings& defaults) {
  if (entry.kind != YamlNode::Kind::scalar)
    return {.name = entry.optional_text("name"),
            .location = entry.where,
            .fixed = read_settings(entry, defaults, /*named=*/true),
            .inherited = defaults.size()};
  try {
    return {.location = entry.where, .fixed = settings_of(parse_case_id(entry.text))};
  } catch (const InputError& error) {
    throw InputError(entry.where, "expected a map of parameters or a case id; " + first_line(error.what()));
  }
}

struct Inclusions {
  std::vector<Path> open;
  std::set<Path> done;  ///< A second reading would add no case, and a chain of them could take for ever.
};

std::vector<CaseMatrix> read_file(const Location& file, Inclusions& inclusions);

std::vector<CaseMatrix> read_included(const YamlNode& node, Inclusions& inclusions) {
  std::error_code invalid;
  const Path own = weakly_canonical(Path(node.where.source->name), invalid);
  const Path path = (own.parent_path() / node.scalar("a file or folder")).lexically_normal();
  if (!is_regular_file(path, invalid) && !is_directory(path, invalid))
    throw InputError(node.where, "no such file or folder: " + printable(path.string()));
  if (std::ranges::count(inclusions.open, own) > 0) throw InputError(node.where, "this file includes itself");
  inclusions.open.push_back(own);
  std::vector<CaseMatrix> matrices;
  for (const Path& file : yaml_files(path)) {
    if (inclusions.done.contains(weakly_canonical(file))) continue;
    std::ranges::move(read_file(read_text_file(file, SizeLimit::written_by_hand), inclusions),
                      std::back_inserter(matrices));
    inclusions.done.insert(weakly_canonical(file));
  }
  inclusions.open.pop_back();
  return matrices;
}

std::vector<CaseMatrix> read_file(const Location& file, Inclusions& inclusions) {
  const YamlNode root =
      parse_versioned_yaml(file, "a case file", 1, {"version", "include", "move", "defaults", "matrices", "cases"});
  const Settings defaults = with_defaults(root, {});
  const bool may_move = root.find("move") != nullptr && root.find("move")->boolean();
  std::vector<CaseMatrix> matrices;
  for (size_t i = 0; i < root.keys.size(); ++i) {
    for (const YamlNode& entry : root.items[i].as_list()) {
      if (root.keys[i].text == "include")
        std::ranges::move(read_included(entry, inclusions), std::back_inserter(matrices));
      if (root.keys[i].text == "matrices") matrices.push_back(read_matrix(entry, defaults));
      if (root.keys[i].text == "cases") matrices.push_back(read_case(entry, defaults));
      if (root.keys[i].text == "matrices" || root.keys[i].text == "cases") matrices.back().may_move = may_move;
    }
  }
  const bool has_only_repeats = root.find("include") != nullptr && !inclusions.done.empty();
  if (matrices.empty() && !has_only_repeats)
    throw InputError(root.where, "no cases; expected entries under 'matrices' or 'cases'");
  return matrices;
}

}  // namespace

std::vector<CaseMatrix> read_case_file(const Location& file) {
  Inclusions inclusions;
  return read_file(file, inclusions);
}

}  // namespace attest

#include "expect/rule.h"

#include "text/format.h"
#include "text/yaml.h"

namespace attest {
namespace {

Condition read_condition(const YamlNode* node, const Vocabulary& vocabulary) {
  if (node == nullptr) return {};
  return {node->scalar("a condition"), node->text_location(), vocabulary};
}

std::string optional_text(const YamlNode& entry, std::string_view key) {
  const YamlNode* node = entry.find(key);
  return node != nullptr ? node->scalar("a text") : "";
}

std::vector<Outcome> read_outcomes(const YamlNode& node) {
  Strings valid = names_of<Outcome>();
  std::erase_if(valid, [](const std::string& name) { return !is_failure(*enum_from<Outcome>(name)); });
  valid.emplace_back("skip");
  std::vector<Outcome> outcomes;
  for (const YamlNode& item : node.as_list()) {
    const std::string word = lowercase(item.scalar("a failing outcome or 'skip'"));
    if (!contains(valid, word)) throw InputError(item.where, unknown_name("expectation", item.text, valid));
    if (word != "skip") outcomes.push_back(*enum_from<Outcome>(word));
  }
  if (node.as_list().empty() || (node.as_list().size() > 1 && outcomes.size() < node.as_list().size())) {
    throw InputError(node.where, "expected failing outcomes, or 'skip' alone");
  }
  return outcomes;
}

Rule read_rule(const YamlNode& entry, const Condition& scope, const Vocabulary& vocabulary) {
  entry.expect_map("a rule", {"id", "when", "expect", "sometimes", "signature", "issue", "reason", "expires"});
  const YamlNode* sometimes = entry.find("sometimes");
  return {
      .id = entry.require("id", "negative-scale").scalar("a name for the rule"),
      .location = entry.where,
      .scope = scope,
      .when = read_condition(&entry.require("when", "scale < 0"), vocabulary),
      .expect = read_outcomes(entry.require("expect", "mismatch")),
      .sometimes = sometimes != nullptr && sometimes->boolean(),
      .signature = optional_text(entry, "signature"),
      .issue = entry.require("issue", "owner/repo#123").scalar("a tracking issue"),
      .reason = optional_text(entry, "reason"),
      .expires = optional_text(entry, "expires"),
  };
}

}  // namespace

Rules read_rule_file(const Location& file, Vocabulary vocabulary) {
  const YamlNode root = parse_yaml(file);
  if (root.find("version") != nullptr) check_format_version(root, 1);
  root.expect_map("an expectations file that starts with 'version: 1'", {"version", "facts", "when", "rules"});
  root.require("version", "1");
  if (const YamlNode* facts = root.find("facts")) {
    for (const YamlNode& fact : facts->as_list()) {
      if (!vocabulary.declare(lowercase(fact.text))) throw InputError(fact.where, "expected caps.NAME or version.NAME");
    }
  }
  const Condition scope = read_condition(root.find("when"), vocabulary);
  Rules rules;
  std::map<std::string, Location> ids;
  if (const YamlNode* entries = root.find("rules")) {
    for (const YamlNode& entry : entries->as_list()) {
      rules.push_back(read_rule(entry, scope, vocabulary));
      if (const auto [first, fresh] = ids.emplace(rules.back().id, entry.where); !fresh) {
        throw InputError(entry.where,
                         formatted("the id '{}' is already used at {}", first->first, first->second.label()));
      }
    }
  }
  return rules;
}

Rules load_rules(const Path& path, const Vocabulary& vocabulary) {
  Rules rules;
  for (const Path& file : is_directory(path) ? files_under(path, {".yaml", ".yml"}) : std::vector{path}) {
    std::ranges::move(read_rule_file(read_text_file(file), vocabulary), std::back_inserter(rules));
  }
  return rules;
}

Strings variables_named(const Rules& rules) {
  Strings names;
  for (const Rule& rule : rules) {
    for (const Condition* condition : {&rule.scope, &rule.when}) {
      for (const std::string& fact : condition->facts()) {
        if (fact.starts_with("env.") && !contains(names, fact.substr(4))) names.push_back(fact.substr(4));
      }
    }
  }
  return names;
}

}  // namespace attest

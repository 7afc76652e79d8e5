#include "expect/rule_file.h"

#include "base/date.h"
#include "base/format.h"
#include "base/splice.h"
#include "base/yaml.h"
#include "expect/issue.h"

namespace attest {
namespace {

Condition read_condition(const YamlNode* node, const Vocabulary& vocabulary) {
  if (node == nullptr) return {};
  return {node->scalar("a condition"), node->text_location(), vocabulary};
}

std::vector<Outcome> read_outcomes(const YamlNode& node) {
  Strings valid = failure_names();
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

std::string read_issue(const YamlNode& entry, Placeholders placeholders) {
  const auto key = std::ranges::find(entry.keys, "issue", &YamlNode::text);
  if (key != entry.keys.end() && entry.find("issue") == nullptr) {
    const std::string_view text = key->where.source->text;
    if (contains(text.substr(key->where.offset, next_line(text, key->where.offset) - key->where.offset), "#")) {
      throw InputError(key->where, "the issue is missing: '#' starts a comment here; write owner/repo#123");
    }
  }
  const YamlNode& node = entry.require("issue", "owner/repo#123");
  if (placeholders == Placeholders::refuse) refuse_placeholder(node.scalar("a tracking issue"), node.where);
  return node.text;
}

double read_ceiling(const YamlNode& node, const Rule& rule) {
  std::string_view text = node.scalar("a number");
  if (text.ends_with('x')) text.remove_suffix(1);
  const double ceiling = parse_number(text).value_or(0);
  if (ceiling <= 1) {
    throw InputError(node.where,
                     "max_error counts multiples of the bound, as in '3.2x the bound'; expected a number above 1");
  }
  if (!rule.expects_wrong_values())
    throw InputError(node.where,
                     "max_error has no effect here: it needs 'mismatch', 'nonfinite' or 'nondeterministic'");
  return ceiling;
}

Strings read_signatures(const YamlNode* node) {
  Strings signatures;
  if (node == nullptr) return signatures;
  for (const YamlNode& item : node->as_list()) {
    if (item.kind == YamlNode::Kind::map)
      throw InputError(item.where, "expected a text; one with a colon needs quotes");
    if (!item.scalar("a text").empty())
      signatures.push_back(item.text);
    else if (node->kind == YamlNode::Kind::list)
      throw InputError(item.where, "an empty signature would fit every failure");
  }
  return signatures;
}

double read_part(const YamlNode& node) {
  std::string_view text = node.scalar("a number");
  const bool is_percent = text.ends_with('%');
  if (is_percent) text.remove_suffix(1);
  const double part = parse_number(text).value_or(0) / (is_percent ? 100 : 1);
  if (part <= 0 || part > 1)
    throw InputError(node.where, "expected a part of the elements above 0 and up to 1, such as 0.05 or 5%");
  return part;
}

size_t read_count(const YamlNode& node) {
  const auto count = parse_integer(node.scalar("a number"), 1, 1'000'000'000'000);
  if (!count) throw InputError(node.where, "expected a count of 1 or more");
  return *count;
}

Rule read_rule(const YamlNode& entry, const Condition& scope, const Vocabulary& vocabulary, Placeholders placeholders) {
  entry.expect_map("a rule", {"id", "when", "expect", "sometimes", "signature", "max_error", "max_wrong", "cases",
                              "issue", "reason", "expires"});
  const YamlNode* sometimes = entry.find("sometimes");
  Rule rule{
      .id = entry.require("id", "negative-scale").scalar("a name for the rule"),
      .location = entry.where,
      .scope = scope,
      .when = read_condition(&entry.require("when", "scale < 0"), vocabulary),
      .expect = read_outcomes(entry.require("expect", "mismatch")),
      .sometimes = sometimes != nullptr && sometimes->boolean(),
      .signatures = read_signatures(entry.find("signature")),
      .issue = read_issue(entry, placeholders),
      .reason = entry.optional_text("reason"),
  };
  if (const YamlNode* node = entry.find("max_error")) rule.max_error = read_ceiling(*node, rule);
  if (const YamlNode* node = entry.find("max_wrong")) rule.max_wrong = read_part(*node);
  if (const YamlNode* node = entry.find("cases")) rule.cases = read_count(*node);
  if (const YamlNode* node = entry.find("expires")) rule.expires = parse_date(node->scalar("a date"), node->where);
  if (rule.names_tests() && !(rule.when.parameters().empty() && scope.parameters().empty())) {
    throw InputError(entry.where,
                     "this rule can never match: a result has either 'test' and 'suite', or case parameters");
  }
  if (rule.skips() && contains(rule.facts(), "kernel")) {
    throw InputError(entry.where, "a skip cannot depend on 'kernel', which is known only once the case has run");
  }
  return rule;
}

Requirement read_requirement(const YamlNode& entry, const Condition& scope, const Vocabulary& vocabulary) {
  entry.expect_map("a requirement", {"id", "lanes", "when", "at_least", "reason"});
  Requirement requirement{entry.require("id", "backward-bf16").scalar("a name for the requirement"), entry.where, scope,
                          read_condition(entry.find("lanes"), vocabulary),
                          read_condition(entry.find("when"), vocabulary)};
  for (const Condition* of_lane : {&requirement.scope, &requirement.lanes}) {
    for (const std::string& name : names_in(of_lane->root())) {
      if (contains(of_lane->facts(), name) && !Subject::is_result_fact(name)) continue;
      throw InputError(entry.where, formatted("'lanes' and the file's 'when' choose lanes, so they cannot name {}; "
                                              "put it in the requirement's 'when'",
                                              name));
    }
  }
  if (const YamlNode* node = entry.find("at_least")) requirement.at_least = read_count(*node);
  return requirement;
}

template <class Item, class Reader>
std::vector<Item> read_list(const YamlNode* list, Reader read) {
  std::vector<Item> items;
  if (list == nullptr) return items;
  std::map<std::string, Location> ids;
  for (const YamlNode& entry : list->as_list()) {
    items.push_back(read(entry));
    if (const auto [first, fresh] = ids.emplace(items.back().id, entry.where); !fresh) {
      throw InputError(entry.where,
                       formatted("the id '{}' is already used at {}", first->first, first->second.label()));
    }
  }
  return items;
}

}  // namespace

void refuse_placeholder(const std::string& issue, const Location& where) {
  if (!is_placeholder(issue)) return;
  throw InputError(where, formatted("'{}' is a placeholder; expected a URL, owner/repo#123, a tracker key such as "
                                    "KERN-123, or a write-up such as reports/findings/NAME.md",
                                    printable(issue.substr(0, 200))));
}

Expectations read_rule_file(const Location& file, Vocabulary vocabulary, Placeholders placeholders) {
  const YamlNode root =
      parse_versioned_yaml(file, "an expectations file", 1, {"version", "facts", "when", "rules", "require"});
  if (const YamlNode* facts = root.find("facts")) {
    for (const YamlNode& fact : facts->as_list()) {
      if (!vocabulary.declare(lowercase(fact.text))) throw InputError(fact.where, "expected caps.NAME or version.NAME");
    }
  }
  const Condition scope = read_condition(root.find("when"), vocabulary);
  return {{{file, scope}},
          read_list<Rule>(root.find("rules"),
                          [&](const YamlNode& entry) { return read_rule(entry, scope, vocabulary, placeholders); }),
          read_list<Requirement>(root.find("require"),
                                 [&](const YamlNode& entry) { return read_requirement(entry, scope, vocabulary); })};
}

Expectations load_expectations(const Path& path, const Vocabulary& vocabulary, Placeholders placeholders) {
  Expectations all;
  for (const Path& file : yaml_files(path)) {
    Expectations one = read_rule_file(read_text_file(file, SizeLimit::written_by_hand), vocabulary, placeholders);
    all.files.push_back(std::move(one.files.front()));
    std::ranges::move(one.rules, std::back_inserter(all.rules));
    std::ranges::move(one.requirements, std::back_inserter(all.requirements));
  }
  return all;
}

}  // namespace attest

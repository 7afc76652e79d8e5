#include "audit/rule_editor.h"

#include "audit/limits.h"
#include "base/encoding.h"
#include "base/format.h"
#include "expect/rule_file.h"
#include "expr/clauses.h"
#include "system/lock.h"

namespace attest {
namespace {

TextMap conditions_in(const Location& file, const Vocabulary& vocabulary) {
  TextMap conditions;
  for (const Rule& rule : read_rule_file(file, vocabulary).rules) conditions[rule.id] = rule.when.text();
  return conditions;
}

}  // namespace

RuleEditor::RuleEditor(const Location& text, Vocabulary vocabulary)
    : text_(text),
      vocabulary_(std::move(vocabulary)),
      root_(parse_yaml(text)),
      meant_(conditions_in(text, vocabulary_)) {}

const YamlNode& RuleEditor::node_of(const Rule& rule) const {
  return *std::ranges::find(root_.find("rules")->as_list(), rule.location.offset,
                            [](const YamlNode& item) { return item.where.offset; });
}

void RuleEditor::declare_facts(const std::string& condition) {
  Vocabulary known = vocabulary_;
  if (const YamlNode* facts = root_.find("facts")) {
    for (const YamlNode& fact : facts->as_list()) known.declare(lowercase(fact.text));
  }
  for (const std::string& name : words_in(condition)) {
    if (!known.facts.contains(name) && known.declare(name) && !contains(new_facts_, name)) new_facts_.push_back(name);
  }
}

void RuleEditor::add(const Rule& rule, const std::string& when) {
  Strings lines = {"id: " + yaml_scalar(rule.id), "when: " + yaml_scalar(when), "expect: " + rule.expect_text()};
  if (rule.sometimes) lines.emplace_back("sometimes: true");
  if (!rule.signatures.empty()) lines.push_back("signature: " + signature_text(rule));
  const std::pair<std::string, std::string> optional[] = {
      {"max_error", rule.max_error ? shortest(*rule.max_error) : ""},
      {"max_wrong", rule.max_wrong ? shortest(*rule.max_wrong) : ""},
      {"cases", rule.cases ? std::to_string(*rule.cases) : ""},
      {"issue", rule.issue},
      {"reason", rule.reason},
      {"expires", rule.expires}};
  for (const auto& [key, value] : optional) {
    if (!value.empty()) lines.push_back(key + ": " + yaml_scalar(value));
  }
  declare_facts(when);
  Splice item = append_item(root_, "rules", lines);
  // The first item of an empty list rewrites the key's line; the others only follow it.
  if (std::exchange(has_added_, true))
    item = {item.end, item.end, item.text.substr(line_start(item.text, item.text.find("- id: ")))};
  splices_.push_back(std::move(item));
  meant_[rule.id] = when;
}

void RuleEditor::remove(const Rule& rule) {
  splices_.push_back(remove_item(node_of(rule)));
  meant_.erase(rule.id);
}

void RuleEditor::set_condition(const Rule& rule, const std::string& when) {
  declare_facts(when);
  std::ranges::move(replace_value(node_of(rule), "when", when), std::back_inserter(splices_));
  meant_[rule.id] = when;
}

void RuleEditor::set_cases(const Rule& rule, size_t cases) {
  if (!rule.cases || rule.cases == cases) return;
  std::ranges::move(replace_value(node_of(rule), "cases", std::to_string(cases)), std::back_inserter(splices_));
}

std::vector<Splice> RuleEditor::splices() const {
  std::vector<Splice> all = append_words(root_, "facts", new_facts_);
  all.insert(all.end(), splices_.begin(), splices_.end());
  return all;
}

std::string RuleEditor::diff() const {
  const std::string& old = text_.source->text;
  const std::string edited = spliced(old, splices());
  if (conditions_in(start_of_text(path().string() + ", as it would be edited (nothing was written)", edited),
                    vocabulary_) != meant_) {
    throw InputError(
        formatted("cannot edit {}: the change would reach other rules. Nothing was written", path().string()));
  }
  return exists(path()) ? unified_diff(path(), old, splices()) : unified_diff(path(), "", {{0, 0, edited}});
}

void RuleEditor::write() const {
  if (path().has_parent_path()) create_directories(path().parent_path());
  const Descriptor lock = lock_folder_of(path());
  const std::string original = exists(path()) ? read_bytes(path()) : text_.source->text;
  if (decode_text(original, path().string()) != text_.source->text)
    throw ChangedMeanwhile(formatted("{} changed meanwhile, and was left as it is", path().string()));
  write_file_atomically(path(), encode_like(spliced(text_.source->text, splices()), original));
}

}  // namespace attest

#pragma once

#include "base/yaml_edit.h"
#include "expect/rule.h"

namespace attest {

/// Somebody else wrote the file between its reading and its writing.
class ChangedMeanwhile : public InputError {
  using InputError::InputError;
};

/// Collects changes to one rule file, which keeps its comments, layout and encoding. All throw InputError.
class RuleEditor {
 public:
  /// `text` is the file as it was read, or the first lines of one that does not exist yet.
  RuleEditor(const Location& text, Vocabulary vocabulary);

  /// `when` is the text of its condition.
  void add(const Rule& rule, const std::string& when);
  void remove(const Rule& rule);
  void set_condition(const Rule& rule, const std::string& when);
  /// Only for a rule that has a count.
  void set_cases(const Rule& rule, size_t cases);

  /// Also checks that the new text reads as the rules that were meant.
  std::string diff() const;
  /// Atomically. Throws ChangedMeanwhile.
  void write() const;

 private:
  const YamlNode& node_of(const Rule& rule) const;
  void declare_facts(const std::string& condition);
  std::vector<Splice> splices() const;
  Path path() const { return text_.source->name; }

  Location text_;
  Vocabulary vocabulary_;
  YamlNode root_;
  std::vector<Splice> splices_;
  bool has_added_ = false;
  Strings new_facts_;
  TextMap meant_;  ///< The conditions by rule id.
};

}  // namespace attest

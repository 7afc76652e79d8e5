#pragma once

#include "expect/rule.h"
#include "expr/table.h"

namespace attest {

/// Rewrites a rule's `when` so that it matches fewer of a table's rows.
class Narrowing {
 public:
  Narrowing(const Rule& rule, SubjectTable& table, Vocabulary vocabulary);

  /// Drops each alternative, of an `or` or a list, that holds on some of `passes` and on none of `needed`. One that
  /// holds on neither was not tried, and stays.
  void drop_alternatives(const Bits& needed, const Bits& passes);
  /// Joins a condition with `and`; a threshold takes the place of the looser one.
  void require(const std::string& condition);

  const std::string& text() const { return when_.text(); }
  Bits rows() { return table_.select(scope_) & table_.select(when_); }

 private:
  struct Choice {
    const Term* term;
    Strings kept;
    Strings dropped;
  };

  std::optional<Choice> find_choice(const Condition& condition, const Term& term, const Bits& needed,
                                    const Bits& passes);
  Condition parse(const std::string& text) const { return {text, {}, vocabulary_}; }

  SubjectTable& table_;
  Vocabulary vocabulary_;
  const Condition& scope_;
  Condition when_;
};

}  // namespace attest

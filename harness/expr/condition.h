#pragma once

#include <functional>

#include "expr/vocabulary.h"
#include "model/case.h"
#include "model/lane.h"
#include "model/result.h"

namespace attest {

/// What a condition is asked about. Any part may be absent.
struct Subject {
  const Case* c = nullptr;
  const Lane* lane = nullptr;
  const TextMap* labels = nullptr;  ///< Further facts, such as the case's `name`.

  const Result* result = nullptr;

  /// As text; a capability is "true" or "false", and an unset variable or an unknown kernel is empty.
  std::optional<std::string_view> fact(const std::string& name) const;
  /// For a fact or a parameter.
  bool has(const std::string& name) const;
  static bool is_test_fact(const std::string& name) { return name == "test" || name == "suite"; }
  static bool is_result_fact(const std::string& name) { return name == "kernel" || is_test_fact(name); }
};

/// The caps.*, version.* and env.* that the lane has.
Strings optional_facts(const Lane& lane);

/// The parameters and facts that a checked term reads.
Strings names_in(const Term& term);

/// False only if the lane's facts that `known` has make the term false, whatever the case and the other facts are.
bool may_hold(const Term& term, const Subject& known);
/// The same if only the facts and parameters that pass a test are known.
using NameTest = std::function<bool(const std::string&)>;
bool may_hold(const Term& term, const Subject& known, const NameTest& is_known);

/// Whether a checked term is true of a subject that has all that it names.
bool is_true(const Term& term, const Subject& subject);

/// A typed condition. The default one always holds.
class Condition {
 public:
  Condition() = default;
  /// Throws InputError.
  Condition(std::string text, const Location& start, const Vocabulary& vocabulary);

  /// False whenever the subject lacks something that the condition names, even under `not`.
  bool holds(const Subject& subject) const;

  const std::string& text() const { return text_; }
  std::string text_of(const Term& term) const { return text_.substr(term.begin, term.end - term.begin); }
  const Term& root() const { return root_; }
  const Strings& facts() const { return facts_; }
  /// Indices of the case parameters that it names.
  const std::vector<size_t>& parameters() const { return parameters_; }

 private:
  std::string text_;
  Term root_{.number = 1};
  Strings facts_;
  std::vector<size_t> parameters_;
};

}  // namespace attest

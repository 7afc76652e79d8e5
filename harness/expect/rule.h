#pragma once

#include "base/file.h"
#include "expr/condition.h"
#include "model/symptom.h"

namespace attest {

struct Rule {
  std::string id;
  Location location;
  Condition scope;  ///< Of its file.
  Condition when;
  std::vector<Outcome> expect;  ///< Failing outcomes; empty for a skip.
  bool sometimes = false;
  Strings signatures;               ///< If there are any, a failure must have one of them.
  std::optional<double> max_error;  ///< In multiples of the bound.
  std::optional<double> max_wrong;  ///< The part of an output's elements that may be wrong.
  std::optional<size_t> cases;      ///< How many failed when it was written.
  std::string issue;
  std::string reason;
  std::string expires;  ///< YYYY-MM-DD, or empty.

  bool skips() const { return expect.empty(); }
  bool expects(Outcome outcome) const { return std::ranges::count(expect, outcome) > 0; }
  bool expects_wrong_values() const { return std::ranges::any_of(expect, has_wrong_values); }
  bool matches(const Subject& subject) const { return scope.holds(subject) && when.holds(subject); }
  /// The facts that its scope and its condition name.
  Strings facts() const;
  /// Whether it is about another runner's tests.
  bool names_tests() const { return std::ranges::any_of(facts(), Subject::is_test_fact); }
  /// Its `expect` as it would be written.
  std::string expect_text() const;
};

using Rules = std::vector<Rule>;

/// A family of cases that some lanes must go on comparing.
struct Requirement {
  std::string id;
  Location location;
  Condition scope;  ///< Of its file.
  Condition lanes;
  Condition when;
  size_t at_least = 1;

  bool applies_to(const Lane& lane) const { return scope.holds({nullptr, &lane}) && lanes.holds({nullptr, &lane}); }
};

struct RuleFile {
  Location start;
  Condition scope;
};

/// What some rule files hold.
struct Expectations {
  std::vector<RuleFile> files;
  Rules rules;
  std::vector<Requirement> requirements;

  /// The environment variables that they look at.
  Strings variables() const;
};

}  // namespace attest

#pragma once

#include "expr/condition.h"
#include "model/result.h"
#include "text/file.h"

namespace attest {

struct Rule {
  std::string id;
  Location location;
  Condition scope;  ///< Of its file.
  Condition when;
  std::vector<Outcome> expect;  ///< Failing outcomes; empty for a skip.
  bool sometimes = false;
  std::string signature;
  std::string issue;
  std::string reason;
  std::string expires;

  bool skips() const { return expect.empty(); }
  bool matches(const Subject& subject) const { return scope.holds(subject) && when.holds(subject); }
};

using Rules = std::vector<Rule>;

/// These throw InputError.
Rules read_rule_file(const Location& file, Vocabulary vocabulary);
/// From a file, or from every YAML file under a folder.
Rules load_rules(const Path& path, const Vocabulary& vocabulary);

/// The environment variables that the rules look at.
Strings variables_named(const Rules& rules);

}  // namespace attest

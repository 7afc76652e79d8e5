#pragma once

#include <map>

#include "expr/term.h"

namespace attest {

/// The names that a condition may use besides the case parameters.
struct Vocabulary {
  struct Fact {
    Term::Type type = Term::Type::text;
    Strings values;  ///< If not empty, the only texts that it may equal.
  };

  std::map<std::string, Fact> facts;
  bool environment = false;  ///< Whether any env.NAME is a fact.

  /// Adds "caps.NAME" or "version.NAME"; false for any other name.
  bool declare(const std::string& name);
};

/// What rules see of a lane. `declared` lists the caps.* and version.* that backends can report.
Vocabulary lane_vocabulary(const Strings& backends, const Strings& declared);

}  // namespace attest

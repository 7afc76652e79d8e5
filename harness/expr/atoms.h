#pragma once

#include "expr/table.h"

namespace attest {

/// One comparison from which a condition can be built.
struct Atom {
  std::string name;  ///< The parameter or fact on its left.
  std::string sign;  ///< Such as "=="; empty if `value` is the whole text.
  std::string value;
  int cost = 0;  ///< Of two that serve equally, the cheaper explains more.
  Bits rows;

  std::string text() const { return sign.empty() ? value : name + " " + sign + " " + value; }
};

/// What experiments have shown of a condition's shape.
struct Hints {
  Strings names;                           ///< If there are any, it is about these parameters alone.
  std::map<std::string, int64_t> periods;  ///< Of the sizes whose remainder matters.
};

/// The comparisons that tell some of the table's rows from others, cheapest first, and then narrowest first.
std::vector<Atom> make_atoms(SubjectTable& table, Vocabulary vocabulary, const Hints& hints = {});

}  // namespace attest

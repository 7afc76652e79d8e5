#pragma once

#include "base/input_error.h"

namespace attest {

/// A node of a condition's syntax tree.
struct Term {
  enum class Kind {
    number,
    quoted,
    word,  // As parsed. Type checking turns words into the next two, or into constants.
    parameter,
    fact,
    negate,
    add,
    subtract,
    multiply,
    divide,
    modulo,
    equal,
    unequal,
    less,
    at_most,
    greater,
    at_least,
    in,
    not_in,
    matches,
    logical_not,
    logical_and,
    logical_or,
  };
  enum class Type { unknown, boolean, number, choice, text, version };

  Kind kind = Kind::number;
  size_t begin = 0;  ///< Its span in the condition's text.
  size_t end = 0;
  std::string text;
  double number = 0;
  std::vector<Term> operands;
  Type type = Type::unknown;
  size_t parameter = 0;

  bool is_comparison() const { return kind >= Kind::equal && kind <= Kind::matches; }
  bool is_logical() const { return kind >= Kind::logical_not; }
};

/// Syntax only. `start` is where `text` stands, for the InputError.
Term parse_term(std::string_view text, const Location& start);

}  // namespace attest

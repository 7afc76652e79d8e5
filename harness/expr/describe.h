#pragma once

#include "expr/atoms.h"

namespace attest {

/// A condition, and all the table's rows on which it holds.
struct Description {
  std::string text;  ///< Empty for one that always holds.
  Bits rows;
  size_t terms = 0;
};

/// Short conditions for a reader. Unlike Inferrer it is greedy, takes milliseconds, and may not be exact.
class Describer {
 public:
  Describer(SubjectTable& table, Vocabulary vocabulary) : table_(table), vocabulary_(std::move(vocabulary)) {}

  /// It holds on every wanted row, and on no unwanted one if a few terms can do that; otherwise on few.
  Description describe(const Bits& wanted, const Bits& unwanted, bool allow_or);
  /// A few terms, all joined by `and`, that hold on every wanted row and on no unwanted one.
  std::optional<Description> describe_exactly(const Bits& wanted, const Bits& unwanted);
  /// Conditions on different parameters, each of which holds on some of the wanted rows and on no unwanted one.
  std::vector<Description> parts(Bits wanted, const Bits& unwanted);

 private:
  std::vector<const Atom*> atoms_for(const Bits& wanted);

  SubjectTable& table_;
  Vocabulary vocabulary_;
  std::optional<std::vector<Atom>> atoms_;
};

}  // namespace attest

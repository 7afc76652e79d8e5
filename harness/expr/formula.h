#pragma once

#include "expr/atoms.h"

// A condition while it is being inferred.
namespace attest {

/// An atom's truth on the examples alone.
struct Test {
  const Atom* atom = nullptr;
  Bits wanted;
  Bits unwanted;
};

using Tests = std::vector<const Test*>;

/// All of `all`, and, unless `any` is empty, all tests of one of its alternatives.
struct Formula {
  Tests all;
  std::vector<Tests> any;

  size_t terms() const;
  std::string text() const;
  /// Whether it holds on every wanted example and on no unwanted one.
  bool separates() const;

  /// These two keep that so.
  void drop_needless_terms();
  /// Swaps each test for the first of `tests`, which holds them all, that serves as well.
  void prefer_earlier(const std::vector<Test>& tests);
};

/// FOIL's measure of a set of rows, of which so many are wanted and unwanted.
inline double purity(double wanted, double unwanted) { return std::log(wanted / (wanted + unwanted)); }

}  // namespace attest

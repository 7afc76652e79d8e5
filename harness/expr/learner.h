#pragma once

#include "expr/atoms.h"

namespace attest {

struct Inferred {
  std::string text;  ///< Empty if there was nothing to exclude.
  size_t terms = 0;  ///< Comparisons; a list counts its items.
};

/// A condition, and all the table's rows on which it holds.
struct Description {
  std::string text;  ///< Empty for one that always holds.
  Bits rows;
  size_t terms = 0;
};

/// Finds conditions from examples, which are rows of a table.
class Learner {
 public:
  Learner(SubjectTable& table, Vocabulary vocabulary, Hints hints = {})
      : table_(table), vocabulary_(std::move(vocabulary)), hints_(std::move(hints)) {}

  /// A condition that holds on every wanted row and on no unwanted one, or nothing if no comparison tells two of them
  /// apart. Up to three terms it tries the 400 most useful comparisons at each step; longer conditions are built
  /// greedily. Scattered rows take a term or more each, and minutes, so it also gives up past `max_terms`.
  std::optional<Inferred> infer(const Bits& wanted, const Bits& unwanted, size_t max_terms = SIZE_MAX);

  // The rest are for a reader. They are greedy, and take milliseconds.

  /// It holds on every wanted row, and on no unwanted one if a few terms can do that; otherwise on few.
  Description describe(const Bits& wanted, const Bits& unwanted, bool allow_or);
  /// A few terms, all joined by `and`, that hold on every wanted row and on no unwanted one.
  std::optional<Description> describe_exactly(const Bits& wanted, const Bits& unwanted);
  /// Conditions on different parameters, each of which holds on some of the wanted rows and on no unwanted one.
  std::vector<Description> parts(Bits wanted, const Bits& unwanted);

  // These three are for examples with noise: a fault may hide in a case that it strikes, and another may strike beside
  // it.

  /// It holds on every wanted row, and each of its terms leaves out so many unwanted ones that no other term does.
  Description enclose(const Bits& wanted, const Bits& unwanted, size_t least_gain);
  /// It holds on the `kept` rows, and is wrong about as few others as a few terms can be.
  Description around(const Bits& kept, const Bits& wanted, const Bits& unwanted);
  /// It holds on the `kept` rows, on no unwanted one if a few terms can do that, and on many wanted ones.
  Description purify(const Bits& kept, const Bits& wanted, const Bits& unwanted);

  /// The cases that a kernel accepts, as its own asserts would put it. Empty if no few terms leave out all other rows.
  std::string describe_domain(const Bits& accepted);

 private:
  const std::vector<Atom>& atoms();
  std::vector<const Atom*> atoms_for(const Bits& wanted);

  SubjectTable& table_;
  Vocabulary vocabulary_;
  Hints hints_;
  std::optional<std::vector<Atom>> atoms_;
};

}  // namespace attest

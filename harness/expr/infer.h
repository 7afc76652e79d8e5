#pragma once

#include "expr/atoms.h"

namespace attest {

struct Inferred {
  std::string text;  ///< Empty if there was nothing to exclude.
  size_t terms = 0;  ///< Comparisons; a list counts its items.
};

/// Finds conditions from examples.
class Inferrer {
 public:
  Inferrer(SubjectTable& table, Vocabulary vocabulary) : table_(table), vocabulary_(std::move(vocabulary)) {}

  /// A condition that holds on every wanted row and on no unwanted one, or nothing if no comparison tells two of them
  /// apart. Up to three terms it tries the 400 most useful comparisons at each step; longer conditions are built
  /// greedily. Scattered rows take a term or more each, and minutes, so it also gives up past `max_terms`.
  std::optional<Inferred> infer(const Bits& wanted, const Bits& unwanted, size_t max_terms = SIZE_MAX);

 private:
  SubjectTable& table_;
  Vocabulary vocabulary_;
  std::optional<std::vector<Atom>> atoms_;
};

}  // namespace attest

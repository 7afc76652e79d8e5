#pragma once

#include "operands.h"

namespace attest::mutants {

struct Entry {
  std::string name;
  std::string description;
  Design design;
  /// Whether the fault could show in a call. A mutant refuses the others, which saves time and changes no count.
  bool (*in_reach)(const Operands&) = [](const Operands&) { return true; };
};

/// The sound designs, then the mutants.
std::vector<Entry> catalog();

}  // namespace attest::mutants

#pragma once

#include "expr/condition.h"
#include "model/settings.h"

namespace attest {

/// The values of one axis. Each may set several parameters.
using Axis = std::vector<Settings>;

/// A single case is a matrix with no axes.
struct CaseMatrix {
  std::string name;
  Location location;
  Settings fixed;  ///< The file's defaults, then the entry's own.
  std::vector<Axis> axes;
  Condition where;
  size_t cover = 0;       ///< How many axes to cross at a time; 0 for all.
  size_t inherited = 0;   ///< How many of `fixed` are the file's defaults, which need not apply to every entry.
  bool may_move = false;  ///< Into the domain of a lane.
};

/// The file's matrices and cases, in the order written. Throws InputError.
std::vector<CaseMatrix> read_case_file(const Location& file);

}  // namespace attest

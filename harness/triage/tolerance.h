#pragma once

#include "call/presentation.h"
#include "model/lane.h"
#include "model/result.h"

// The error model's bound, in a form that a standalone script can apply.
namespace attest {

/// For each output, the largest error allowed in each element: infinite where nothing is checked, NaN where the
/// output must not be finite, and negative where it may be anything but NaN.
Outputs element_bounds(const Problem& problem, const Lane& lane);

/// The reference and those bounds, in the shape of one of a call's outputs.
struct WantedOutput {
  Operand values;
  Operand bounds;
};

/// For a problem that takes this one call.
std::map<std::string, WantedOutput> wanted_outputs(const Problem& problem, const Lane& lane,
                                                   const Presentation& presentation, Request request);

/// A Python dictionary of them for one call, whose `out` starts at `first_row`. An output gets one number, its largest
/// bound, unless that would hide what was `seen`.
std::string python_tolerance(const Outputs& bounds, const Request& request, int64_t first_row, const Result& seen);

}  // namespace attest

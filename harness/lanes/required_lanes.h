#pragma once

#include "expect/rule.h"
#include "lanes/backends.h"

namespace attest {

/// Throws InputError if a `require` names a backend that does not exist, or misspells a lane: it would never apply, and
/// so never fail. One that is merely not among `lanes` may be another machine's.
void check_required_lanes(const Expectations& expectations, const std::vector<Lane>& lanes, const Backends& backends);

}  // namespace attest

#pragma once

#include <set>

#include "base/named_enum.h"
#include "base/strings.h"

namespace attest {

/// What a lane may promise of its outputs' bits. Without a promise, only the bound holds.
BOOST_DEFINE_ENUM_CLASS(Promise, batch_invariant, deterministic);

using Promises = std::set<Promise>;
/// Each text may list several, with commas. Throws InputError.
Promises parse_promises(const Strings& lists);

}  // namespace attest

#pragma once

#include "base/strings.h"
#include "model/case.h"
#include "protocol/messages.h"

namespace attest {

// What a worker must have said in its hello to be given a case.

/// The features that it lacks, and that one explicit mask can stand for.
Strings needs_explicit_mask(const Case& c, const Strings& features);

/// Whether the keys of the step's own queries come beside the pool. A step of decodes alone has them in it.
bool gets_new_keys_apart(const Case& c, const Strings& features);

/// Why it cannot be given the case, or nothing.
std::string why_not_taken(const Case& c, const Hello& hello);

}  // namespace attest

#pragma once

#include "expr/vocabulary.h"

namespace attest {

/// Resolves the names in a parsed term and checks that it is a well-typed condition. Throws InputError.
void check_types(Term& term, const Vocabulary& vocabulary, const Location& start);

}  // namespace attest

#pragma once

#include "plan/case_file.h"
#include "plan/cover.h"

namespace attest {

/// Throws InputError if a matrix, or all together, would take too long to expand. Call it first.
void refuse_oversized(const std::vector<CaseMatrix>& matrices);

Settings settings_for(const CaseMatrix& matrix, const Choice& choice);

/// Visits the matrix's cases; without `cover`, the last axis varies fastest. Throws InputError if a case is
/// impossible, if none is left, or if a setting has an effect in none.
void expand(const CaseMatrix& matrix, const std::function<void(const Case&)>& visit);

}  // namespace attest

#pragma once

#include "plan/case_file.h"

namespace attest {

/// Visits the matrix's cases; the last axis varies fastest. Throws InputError if one is impossible, or none is left.
void expand(const Matrix& matrix, const std::function<void(const Case&)>& visit);

}  // namespace attest

#pragma once

#include "triage/laboratory.h"

// Keeps a shrunk case about the fault that it started from.
namespace attest {

enum class Margin { clear, any };

/// As shrink(), but only to cases that a cure of the first one cures. With a `clear` margin, a gross error does not
/// shrink to one that is barely beyond the bound.
void shrink_keeping_fault(Case& c, Laboratory& laboratory, Margin margin);

/// Several diagnoses fit a few elements, so that of the original wins, and a precision class must fit it too.
Diagnosis diagnosis_of_both(const Result& smallest, const Result& original);

}  // namespace attest

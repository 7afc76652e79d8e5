#pragma once

#include "selftest/selftest.h"

namespace attest {

/// The sound designs, or the mutants, as Markdown, which reads well in a terminal too.
std::string specimen_table(const std::vector<Specimen>& specimens, bool sound);

std::string selftest_conclusion(const std::vector<Specimen>& specimens);

}  // namespace attest

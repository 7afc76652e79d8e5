#pragma once

#include "expr/vocabulary.h"
#include "results/report.h"

namespace attest {

/// Another machine's lanes: from a report, from what `attest backends --json` prints, or from a YAML lane file. Only a
/// report has results. Absent lanes, which have no facts, are left out. Throws InputError.
Report read_lanes(const Path& path, const Vocabulary& vocabulary);

}  // namespace attest

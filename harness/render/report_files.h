#pragma once

#include "results/files.h"

namespace attest {

/// Writes report.json and junit.xml in a folder, or the first in place of a file.
void write_reports(const Report& report, const Path& place);

}  // namespace attest

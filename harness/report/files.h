#pragma once

#include "report/report.h"

namespace attest {

/// Writes report.json and junit.xml in a folder, or the first in place of a file.
void write_reports(const Report& report, const Path& place);
/// Renames them until new ones are written, so that they cannot pass for those of a run that was killed.
void hide_reports(const Path& folder);

}  // namespace attest

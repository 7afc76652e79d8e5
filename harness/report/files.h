#pragma once

#include "report/report.h"

namespace attest {

/// Writes report.json and junit.xml in a folder, or the first in place of a file.
void write_reports(const Report& report, const Path& place);
/// Renames them until new ones are written, so that they cannot pass for those of a run that did not end.
void set_reports_aside(const Path& folder);

/// Where that file is while it is set aside.
Path set_aside_path(const Path& file);

/// Whether it is a junit.xml of attest's, and not another runner's.
bool is_own_junit(const Path& file);

}  // namespace attest

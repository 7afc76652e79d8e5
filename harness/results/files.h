#pragma once

#include "results/report.h"

namespace attest {

/// Renames a folder's reports until new ones are written, so that they cannot pass for those of a run that did not end.
void set_reports_aside(const Path& folder);

/// Where that file is while it is set aside.
Path set_aside_path(const Path& file);

/// Whether it is a junit.xml of attest's, and not another runner's.
bool is_own_junit(const Path& file);

}  // namespace attest

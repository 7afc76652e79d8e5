#pragma once

#include "history/store.h"

namespace attest {

/// Stores the reports, one at a time. Shards are merged first, unless their merged report is among them.
Stored import_reports(const Database& database, const std::vector<Path>& files);

}  // namespace attest

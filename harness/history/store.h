#pragma once

#include "history/sqlite.h"
#include "results/report.h"

// Changes to a history, whose database prepare_history() has checked. Each is all or nothing.
namespace attest {

/// In runs, each of one lane.
struct Stored {
  size_t added = 0;
  size_t replaced = 0;
  size_t known = 0;
};

/// A run replaces itself as it was before it was judged again, triaged or completed. Throws InputError.
void store_report(const Database& database, const Report& report, Stored& stored);

/// Removes the runs that started before that time, of that lane and arch, or of any if empty. Returns their number.
size_t forget_runs(const Database& database, int64_t before, const std::string& lane, const std::string& arch);

}  // namespace attest

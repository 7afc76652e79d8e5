#pragma once

#include "history/sqlite.h"

namespace attest {

constexpr int history_version = 1;
/// Shares of the bound are stored as whole numbers, which take less room.
constexpr double share_unit = 1e6;

/// Runs that start closer together than this can be parts of one night.
constexpr int64_t night_seconds = int64_t{12} * 3600;

/// Gives an empty database the tables of a history. Throws InputError for another program's, or a newer version's.
void prepare_history(const Database& database);

}  // namespace attest

#pragma once

#include "base/file.h"

namespace attest {

// Where attest keeps what is the user's own and no project's. Neither need exist.

/// ~/.cache/attest, or under XDG_CACHE_HOME.
Path user_cache_folder();

/// ~/.local/state/attest, or under XDG_STATE_HOME.
Path user_state_folder();

/// Writes a file that attest can do without, so that a read-only home stops no run.
void write_if_possible(const Path& path, std::string_view content);

}  // namespace attest

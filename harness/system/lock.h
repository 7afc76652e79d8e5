#pragma once

#include <filesystem>
#include <optional>

#include "protocol/descriptor.h"

namespace attest {

// Locks between processes. Each lasts as long as its descriptor, so a killed process leaves none.

/// Waits for it. It is the folder that is locked, since a write replaces the file.
Descriptor lock_folder_of(const std::filesystem::path& file);

/// Nothing if another process holds it. The file is made if it is missing.
std::optional<Descriptor> try_to_lock(const std::filesystem::path& file);

}  // namespace attest

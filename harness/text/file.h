#pragma once

#include <filesystem>
#include <vector>

#include "text/input_error.h"

namespace attest {

using Path = std::filesystem::path;

/// The start of the file's decoded text. Throws InputError if it cannot be read.
Location read_text_file(const Path& path);

/// Replaces the file in one step, so that a reader or a crash never sees half of it. Throws std::system_error.
void write_file_atomically(const Path& path, std::string_view content);

/// The files under `folder` with one of the extensions, in name order, leaving out hidden ones.
std::vector<Path> files_under(const Path& folder, const Strings& extensions);

}  // namespace attest

#pragma once

#include <filesystem>
#include <vector>

#include "base/input_error.h"

namespace attest {

using Path = std::filesystem::path;

/// In MiB.
enum class SizeLimit { written_by_hand = 64, generated = 2048 };

/// These two throw InputError if the file cannot be read, or is too large.
std::string read_bytes(const Path& path, SizeLimit limit = SizeLimit::generated);
/// The start of its decoded text.
Location read_text_file(const Path& path, SizeLimit limit = SizeLimit::generated);

/// Replaces the file in one step, so that a reader or a crash never sees half of it. Throws std::system_error.
void write_file_atomically(const Path& path, std::string_view content);

bool has_yaml_extension(const Path& path);
/// The file itself, or the YAML files under a folder.
std::vector<Path> yaml_files(const Path& path);

/// The files under `folder` with one of the extensions, in name order, leaving out hidden ones.
std::vector<Path> files_under(const Path& folder, const Strings& extensions);

}  // namespace attest

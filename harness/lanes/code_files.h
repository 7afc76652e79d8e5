#pragma once

#include <set>

#include "base/file.h"

namespace attest {

/// The pieces of a shell command or a backend that could each be a path.
Strings possible_paths(const std::string& command);

/// Whether the name ends as those of programs' sources and libraries do.
bool has_code_extension(const Path& file);

/// The files that make up a lane's kernel: those that its worker has `loaded`, those that its command names, and the
/// neighbours that these mention, which may be loaded later. Interpreters, drivers and the system's libraries belong to
/// the machine, and are left out.
std::set<Path> code_files(const Strings& command, const Strings& loaded);

}  // namespace attest

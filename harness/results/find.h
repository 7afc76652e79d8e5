#pragma once

#include "base/file.h"

namespace attest {

struct FoundReports {
  std::vector<Path> files;
  Strings remarks;  ///< On the folders that gave none.
};

/// The files among `paths`, and every report in or under the folders. Throws InputError if there is none at all,
/// or if a path does not exist. Searches leave out what is in the folder `except`.
FoundReports find_reports(const Strings& paths, const Path& except = {});

}  // namespace attest

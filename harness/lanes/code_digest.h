#pragma once

#include <set>

#include "base/file.h"

namespace attest {

/// Of the files' contents alone, so that another checkout of the same code has the same. Empty if there is no file.
std::string code_digest(const std::set<Path>& files);

}  // namespace attest

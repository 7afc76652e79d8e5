#pragma once

#include "base/strings.h"

namespace attest {

/// The shells' scripts call `attest --complete WORD...`.
constexpr std::string_view completing_flag = "--complete";

/// What the last of the words, which follow the program's name, may become. None means a file.
Strings completions(const Strings& words);

}  // namespace attest

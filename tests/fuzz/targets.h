#pragma once

#include <map>
#include <string>

namespace attest {

/// Gives any bytes to one family of parsers. A refusal is fine; any other exception is a finding.
using FuzzTarget = void (*)(const std::string& bytes);

/// By the name of its folder in tests/fuzz/corpus.
const std::map<std::string, FuzzTarget>& fuzz_targets();

}  // namespace attest

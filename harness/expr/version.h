#pragma once

#include <compare>
#include <string_view>

namespace attest {

/// Whether the text starts like a version: "2.14", "v2.14.1+cu130", "b9222".
bool is_version(std::string_view text);

/// Orders as PEP 440 does: 2.9 < 2.15.0.dev1 < 2.15.0a0 < 2.15.0rc1 < 2.15 == 2.15.0+cpu < 2.15.0.post1.
std::strong_ordering compare_versions(std::string_view a, std::string_view b);

}  // namespace attest

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace attest {

struct RegexFault {
  size_t offset = 0;
  std::string what;
};

/// The first of the common reasons for which Rust's regex crate refuses a pattern. Boost accepts several of them.
std::optional<RegexFault> rust_regex_fault(std::string_view pattern);

}  // namespace attest

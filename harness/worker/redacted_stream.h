#pragma once

#include <string>
#include <string_view>

namespace attest {

/// Redacts text that arrives in pieces. A part of a secret cannot be recognised, so what may be one is held back.
/// What comes out may be cut anywhere.
class RedactedStream {
 public:
  /// Returns what is now safe to show: whole lines, unless a line is very long.
  std::string add(std::string_view bytes);
  /// Returns what it has held back.
  std::string flush();

 private:
  std::string release_part_of_long_line();

  std::string held_;
};

}  // namespace attest

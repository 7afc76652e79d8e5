#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace attest {

/// Finds a text as programs print it: escaped for Python, JSON, a URL, XML or a shell, once or several times.
class EscapedText {
 public:
  explicit EscapedText(std::string_view plain);

  /// How many bytes at the start of `text` spell it; 0 if they do not.
  size_t length_at_start_of(std::string_view text) const;

 private:
  std::string plain_;
  std::vector<std::vector<std::string>> spellings_;  ///< Of each character, the longest first, with no backslash.
};

}  // namespace attest

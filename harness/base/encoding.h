#pragma once

#include <string>
#include <string_view>

namespace attest {

struct CodePoint {
  char32_t code = 0;
  size_t length = 0;  ///< In bytes; 0 if the bytes are not UTF-8.
};

/// `text` must not be empty.
CodePoint first_code_point(std::string_view text);

/// UTF-8 with LF line ends and no byte-order mark, from UTF-8 or from UTF-16 with a mark. Throws InputError, with
/// `name` and the line, for anything else.
std::string decode_text(const std::string& bytes, const std::string& name = "the text");

/// The same for a file that may be cut off anywhere. What cannot be decoded is left out.
std::string decode_damaged_text(const std::string& bytes);

/// The reverse, with the byte-order mark, UTF-16 and line ends that `original` has.
std::string encode_like(std::string_view text, std::string_view original);

}  // namespace attest

#include "base/encoding.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <optional>

#include "base/input_error.h"

namespace attest {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

std::string from_utf16(std::string_view bytes, bool little_endian) {
  std::u16string units;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2)
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + little_endian]) << 8 |
                                   static_cast<unsigned char>(bytes[i + !little_endian]));
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string to_utf16(std::string_view text, bool little_endian) {
  std::string bytes;
  for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(text.data(), text.data() + text.size())) {
    for (const int shift : {little_endian ? 0 : 8, little_endian ? 8 : 0}) bytes += static_cast<char>(unit >> shift);
  }
  return bytes;
}

/// Empty if the bytes do not start with the mark of UTF-16.
std::optional<bool> is_little_endian(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return true;
  if (bytes.starts_with("\xfe\xff")) return false;
  return std::nullopt;
}

// What is not valid is left out.
std::string to_utf8(const std::string& bytes) {
  const std::optional<bool> little = is_little_endian(bytes);
  return little ? from_utf16(bytes, *little) : boost::locale::conv::utf_to_utf<char>(bytes);
}

std::string with_plain_line_ends(std::string text) {
  while (text.starts_with("\ufeff")) text.erase(0, 3);
  if (text.find('\r') == std::string::npos) return text;
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  auto next = text.begin();
  const char32_t code = Utf8::decode(next, text.end());
  if (code == boost::locale::utf::illegal || code == boost::locale::utf::incomplete) return {};
  return {code, static_cast<size_t>(next - text.begin())};
}

std::string encode_like(std::string_view text, std::string_view original) {
  const std::optional<bool> little = is_little_endian(original);
  const std::string model = little ? from_utf16(original, *little) : std::string(original);
  const bool crlf = 2 * std::ranges::count(model, '\r') > std::ranges::count(model, '\n');
  std::string bytes = model.starts_with("\ufeff") ? "\ufeff" : "";
  for (const char c : text) {
    if (c == '\n' && crlf) bytes += '\r';
    bytes += c;
  }
  return little ? to_utf16(bytes, *little) : bytes;
}

std::string decode_text(const std::string& bytes, const std::string& name) {
  std::string text = to_utf8(bytes);
  // UTF-16 without a mark is valid UTF-8, with a zero in every other byte.
  const bool has_zeros = text.substr(0, 2).find('\0') != std::string::npos;
  if (!has_zeros && (text.size() == bytes.size() || is_little_endian(bytes).has_value()))
    return with_plain_line_ends(std::move(text));
  const size_t fault = has_zeros ? 0 : std::ranges::mismatch(text, bytes).in1 - text.begin();
  throw InputError(start_of_text(name, text).advanced(fault),
                   "this is neither UTF-8 nor UTF-16 with a mark; save it as UTF-8");
}

std::string decode_damaged_text(const std::string& bytes) { return with_plain_line_ends(to_utf8(bytes)); }

}  // namespace attest

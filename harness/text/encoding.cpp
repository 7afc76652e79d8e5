#include "text/encoding.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <optional>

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

/// Empty if the bytes are not UTF-16.
std::optional<bool> is_little_endian(std::string_view bytes) {
  if (bytes.size() < 2) return std::nullopt;
  if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) return true;
  if (bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0)) return false;
  return std::nullopt;
}

char32_t from_windows_1252(unsigned char byte) {
  constexpr std::u32string_view from_0x80 = U"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  return byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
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

std::string decode_text(std::string bytes) {
  if (const auto little = is_little_endian(bytes)) bytes = from_utf16(bytes, *little);
  std::string_view rest = bytes;
  while (rest.starts_with("\ufeff")) rest.remove_prefix(3);
  std::string text;
  text.reserve(rest.size());
  while (!rest.empty()) {
    size_t plain = 0;
    while (plain < rest.size() && rest[plain] != '\r' && static_cast<unsigned char>(rest[plain]) < 0x80) ++plain;
    if (plain == 0 && rest[0] != '\r') plain = first_code_point(rest).length;
    if (plain > 0) {
      text += rest.substr(0, plain);
    } else if (rest[0] != '\r') {
      Utf8::encode(from_windows_1252(rest[0]), std::back_inserter(text));
    } else if (!rest.starts_with("\r\n")) {
      text += '\n';
    }
    rest.remove_prefix(plain > 0 ? plain : 1);
  }
  return text;
}

}  // namespace attest

#include "text/encoding.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace attest {
namespace {

void append_utf8(std::string& text, char32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(tail == 0 ? code : (0xff80 >> tail) | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool little_endian) {
  const auto unit = [&](size_t i) -> char32_t {
    return static_cast<unsigned char>(bytes[i + little_endian]) << 8 |
           static_cast<unsigned char>(bytes[i + !little_endian]);
  };
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    char32_t code = unit(i);
    if (code >= 0xd800 && code < 0xdc00 && i + 3 < bytes.size()) {
      i += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(i) & 0x3ff);
    }
    append_utf8(text, code);
  }
  return text;
}

std::string to_utf16(std::string_view text, bool little_endian) {
  std::string bytes;
  const auto put = [&](char32_t unit) {
    for (const int shift : {little_endian ? 0 : 8, little_endian ? 8 : 0}) bytes += static_cast<char>(unit >> shift);
  };
  while (!text.empty()) {
    const auto [code, length] = first_code_point(text);
    if (code >= 0x10000) put(0xd800 + ((code - 0x10000) >> 10));
    put(code >= 0x10000 ? 0xdc00 + (code & 0x3ff) : length == 0 ? 0xfffd : code);
    text.remove_prefix(std::max<size_t>(length, 1));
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
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return {};
  char32_t code = lead & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return {};
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return {};
  return {code, length};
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
      append_utf8(text, from_windows_1252(rest[0]));
    } else if (!rest.starts_with("\r\n")) {
      text += '\n';
    }
    rest.remove_prefix(plain > 0 ? plain : 1);
  }
  return text;
}

}  // namespace attest

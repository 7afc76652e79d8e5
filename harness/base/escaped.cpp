#include "base/escaped.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/format.h"
#include "base/strings.h"

namespace attest {
namespace {

std::string with_each_byte(std::string_view bytes, fmt::format_string<const unsigned char&> pattern) {
  std::string text;
  for (const unsigned char byte : bytes) text += formatted(pattern, byte);
  return text;
}

Strings spellings_of(std::string_view bytes, uint32_t code) {
  if (code < 0x80 && std::isalnum(static_cast<int>(code)) != 0) return {std::string(bytes)};
  constexpr std::pair<char, const char*> named[] = {{'\n', "n"},      {'\r', "r"},   {'\t', "t"},       {' ', "+"},
                                                    {'&', "&amp;"},   {'<', "&lt;"}, {'>', "&gt;"},     {'"', "&quot;"},
                                                    {'\'', "&apos;"}, {'\'', "'''"}, {'\'', R"('"'"')"}};
  Strings all = {code == '\\' ? "" : std::string(bytes),
                 with_each_byte(bytes, "%{:02X}"),
                 with_each_byte(bytes, "%{:02x}"),
                 with_each_byte(bytes, "x{:02x}"),
                 with_each_byte(bytes, "{:03o}"),
                 formatted("x{:02x}", code),
                 formatted("u{:04x}", code),
                 formatted("u{:04X}", code),
                 formatted("U{:08x}", code),
                 formatted("&#{};", code),
                 formatted("&#x{:x};", code)};
  if (code > 0xffff) all.push_back(formatted("u{:04x}u{:04x}", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff)));
  for (const auto& [character, spelling] : named) {
    if (code == static_cast<uint32_t>(character)) all.emplace_back(spelling);
  }
  std::ranges::stable_sort(all, std::greater(), &std::string::size);
  return all;
}

// Removes the spelling from the start of the text, if it is there. Backslashes count for nothing.
bool consume(std::string_view& text, std::string_view spelling) {
  std::string_view rest = text;
  for (const char wanted : spelling) {
    while (rest.starts_with('\\')) rest.remove_prefix(1);
    if (!rest.starts_with(wanted)) return false;
    rest.remove_prefix(1);
  }
  text = rest;
  return true;
}

}  // namespace

EscapedText::EscapedText(std::string_view plain) : plain_(plain) {
  while (!plain.empty()) {
    const CodePoint first = first_code_point(plain);
    const size_t length = std::max<size_t>(first.length, 1);
    const uint32_t code = first.length > 0 ? first.code : static_cast<unsigned char>(plain.front());
    spellings_.push_back(spellings_of(plain.substr(0, length), code));
    plain.remove_prefix(length);
  }
}

size_t EscapedText::length_at_start_of(std::string_view text) const {
  if (text.starts_with(plain_)) return plain_.size();
  // A run of backslashes is tried from its last one, or a long run would take quadratic time.
  if (text.starts_with(R"(\\)")) return 0;
  std::string_view rest = text;
  for (const Strings& spellings : spellings_) {
    const auto is_next = [&](const std::string& spelling) { return consume(rest, spelling); };
    if (std::ranges::none_of(spellings, is_next)) return 0;
  }
  return text.size() - rest.size();
}

}  // namespace attest

#include "base/strings.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <charconv>
#include <cmath>

#include "base/encoding.h"
#include "base/format.h"

namespace attest {

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string_view trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\n", "\r", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

Strings words(std::string_view text) {
  Strings found;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(found.back().size()))) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
    found.emplace_back(word.substr(0, word.find("\u00a0")));
  }
  return found;
}

std::string joined(const Strings& parts, std::string_view separator) { return boost::join(parts, separator); }

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool contains(const Strings& list, std::string_view item) { return std::ranges::find(list, item) != list.end(); }

void add_unique(Strings& list, std::string_view item) {
  if (!contains(list, item)) list.emplace_back(item);
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

Strings last_lines(std::string_view text, size_t count) {
  Strings lines = split(text, '\n');
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - count);
  return lines;
}

std::string counted(size_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<double> parse_number(std::string_view text) {
  std::string digits(trimmed(text));
  std::erase(digits, '_');
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.erase(0, 1);
  double value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  return value == 0 ? 0 : value;  // No negative zero.
}

std::optional<int64_t> parse_integer(std::string_view text, int64_t min, int64_t max) {
  const auto number = parse_number(text);
  if (!number || *number < static_cast<double>(min) || *number > static_cast<double>(max) ||
      *number != std::floor(*number))
    return std::nullopt;
  return static_cast<int64_t>(*number);
}

std::optional<bool> parse_boolean(std::string_view text) {
  const std::string word = lowercase(trimmed(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

std::string shortest(double value) {
  char buffer[32];
  const bool whole = std::abs(value) < 1e16 && value == std::floor(value);
  return {buffer, whole ? std::to_chars(buffer, std::end(buffer), static_cast<long long>(value)).ptr
                        : std::to_chars(buffer, std::end(buffer), value).ptr};
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string shell_quoted(std::string_view text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) || contains("_-+=,.:/@%", std::string(1, c)); };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  return "'" + joined(split(text, '\''), "'\\''") + "'";
}

std::string shell_command(std::string_view program, const Strings& arguments) {
  std::string command = shell_quoted(program);
  for (const std::string& argument : arguments) command += " " + shell_quoted(argument);
  return command;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, length] = first_code_point(text);
    const bool control = (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
    if (length == 0 || control || code == 0xfffe || code == 0xffff) {
      result += formatted("\\x{:02x}", static_cast<unsigned char>(text[0]));
      text.remove_prefix(1);
    } else {
      result += text.substr(0, length);
      text.remove_prefix(length);
    }
  }
  return result;
}

}  // namespace attest

#include "audit/rust_regex.h"

#include <cctype>
#include <vector>

#include "base/strings.h"

namespace attest {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// Each of these takes the pattern from the start of a construct, and gives the construct's length, or `nowhere`.

size_t escape_length(std::string_view text) {
  if (text.size() < 2) return nowhere;
  if (std::isalnum(static_cast<unsigned char>(text[1])) != 0 && !contains("aftnrvxuUpPdDsSwWbBAz", text.substr(1, 1)))
    return nowhere;
  const bool has_braces = contains("xuUpPb", text.substr(1, 1)) && text.substr(2).starts_with('{');
  if (!has_braces) return 2;
  const size_t close = text.find('}');
  return close == nowhere ? nowhere : close + 1;
}

// Classes nest, and a bracket that comes first in one is a member.
size_t class_length(std::string_view text) {
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '[') {
      ++depth;
      if (text.substr(at + 1).starts_with('^')) ++at;
      if (text.substr(at + 1).starts_with(']')) ++at;
    } else if (text[at] == ']' && --depth == 0) {
      return at + 1;
    }
  }
  return nowhere;
}

size_t count_length(std::string_view text) {
  const size_t close = text.find_first_not_of("0123456789, ", 1);
  if (close == nowhere || text[close] != '}') return nowhere;
  const Strings bounds = split(text.substr(1, close - 1), ',');
  return bounds.size() <= 2 && parse_number(trimmed(bounds.front())) ? close + 1 : nowhere;
}

size_t group_opening_length(std::string_view text) {
  if (!text.starts_with("(?")) return 1;
  if (text.starts_with("(?<=") || text.starts_with("(?<!")) return nowhere;
  if (text.starts_with("(?<") || text.starts_with("(?P<"))
    return text.find('>') == nowhere ? nowhere : text.find('>') + 1;
  const size_t end = text.find_first_not_of("imsRUux-", 2);
  if (end == nowhere) return nowhere;
  if (text[end] == ':') return end + 1;
  return text[end] == ')' ? end : nowhere;
}

}  // namespace

std::optional<RegexFault> rust_regex_fault(std::string_view pattern) {
  std::vector<size_t> open_groups;
  bool has_operand = false;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at];
    size_t length = 1;
    if ((c == '*' || c == '+' || c == '?' || c == '{') && !has_operand) return RegexFault{at, "this repeats nothing"};
    if (c == '\\') {
      length = escape_length(pattern.substr(at));
      if (length == nowhere) return RegexFault{at, "it has no such escape, and no back-references"};
    } else if (c == '[') {
      length = class_length(pattern.substr(at));
      if (length == nowhere) return RegexFault{at, "this bracket is not closed"};
    } else if (c == '{') {
      length = count_length(pattern.substr(at));
      if (length == nowhere) return RegexFault{at, "a brace must begin a count such as {2,3}"};
    } else if (c == '(') {
      length = group_opening_length(pattern.substr(at));
      if (length == nowhere) return RegexFault{at, "it has no such group, and no look-around"};
      open_groups.push_back(at);
    } else if (c == ')') {
      if (open_groups.empty()) return RegexFault{at, "this parenthesis closes nothing"};
      open_groups.pop_back();
    }
    has_operand = c != '(' && c != '|';
    at += length;
  }
  if (!open_groups.empty()) return RegexFault{open_groups.back(), "this parenthesis is not closed"};
  return std::nullopt;
}

}  // namespace attest

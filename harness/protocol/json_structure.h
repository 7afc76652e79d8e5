#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

// What must be known of a JSON text before the library sees it, since that copies values by recursion and keeps
// only the last of a repeated key.
namespace attest {

/// Calls `visit(offset, depth, last_string)` for each bracket, comma and colon outside strings, until it
/// returns false. A bracket has the depth that follows it.
template <class Visitor>
void scan_json(std::string_view text, Visitor visit) {
  std::string_view last_string;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      const size_t start = ++i;
      for (; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\';
      last_string = text.substr(start, i - start);
    } else if (const int step = (c == '[' || c == '{') - (c == ']' || c == '}'); step != 0 || c == ',' || c == ':') {
      depth += step;
      if (!visit(i, depth, last_string)) return;
    }
  }
}

struct JsonFault {
  size_t offset = 0;
  std::string message;
};

enum class RepeatedKeys { refuse, allow };

/// Too deep a nesting, or a repeated key.
std::optional<JsonFault> find_structure_fault(std::string_view text, RepeatedKeys repeats = RepeatedKeys::refuse);

}  // namespace attest

#include "worker/tool_lines.h"

#include <utility>

namespace attest {
namespace {

constexpr size_t max_lines = 5000;
constexpr size_t max_line_bytes = 2000;

}  // namespace

void ToolLines::add(std::string_view bytes) {
  for (const char c : bytes) {
    if (c == '\n')
      end_line();
    else if (partial_.size() < max_line_bytes)
      partial_ += c;
  }
}

void ToolLines::end_line() {
  const std::string line = std::exchange(partial_, {});
  // The kernel may have left a line of its own unfinished.
  const size_t start = line.find("=="), text = line.find_first_not_of("=0123456789", start);
  if (text == std::string::npos || line[text] != ' ') return;
  const std::string_view mark = std::string_view(line).substr(start, text - start);
  const bool has_pid = mark.ends_with("==") && mark.find_first_not_of('=') == 2;
  if (!has_pid && mark != "=========") return;
  if (lines_.size() < max_lines || contains(line, "SUMMARY:")) lines_.push_back(line.substr(text + 1));
}

Strings ToolLines::take() { return std::exchange(lines_, {}); }

}  // namespace attest

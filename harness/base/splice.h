#pragma once

#include <string>
#include <vector>

namespace attest {

/// Puts `text` in place of the bytes [begin, end).
struct Splice {
  size_t begin = 0;
  size_t end = 0;
  std::string text;
};

/// The splices must not overlap.
std::string spliced(std::string_view text, std::vector<Splice> splices);

/// What they change, in the form that `patch -p0` takes.
std::string unified_diff(const std::string& name, std::string_view text, std::vector<Splice> splices);

/// The offset of the first byte of the line that holds `offset`, and of the first byte of the next line.
size_t line_start(std::string_view text, size_t offset);
size_t next_line(std::string_view text, size_t offset);

}  // namespace attest

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace attest {

using Strings = std::vector<std::string>;

std::string lowercase(std::string_view text);
/// Removes white space, no-break spaces included, from both ends.
std::string_view trimmed(std::string_view text);
Strings split(std::string_view text, char separator);
/// The parts between runs of white space.
Strings words(std::string_view text);
std::string joined(const Strings& parts, std::string_view separator);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);
/// Appends the item unless the list has it.
void add_unique(Strings& list, std::string_view item);
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
std::string first_line(std::string_view text);
Strings last_lines(std::string_view text, size_t count);
/// "1 case", "2 cases".
std::string counted(size_t count, std::string_view noun);

/// A finite decimal number; underscores and a leading plus are allowed.
std::optional<double> parse_number(std::string_view text);
/// Such a number that is whole and in that range.
std::optional<int64_t> parse_integer(std::string_view text, int64_t min, int64_t max);
std::optional<bool> parse_boolean(std::string_view text);
/// The shortest text that parses back to `value`.
std::string shortest(double value);

/// Empty if it is not set.
std::string environment_variable(const char* name);

/// One word of a POSIX shell command.
std::string shell_quoted(std::string_view text);
std::string shell_command(std::string_view program, const Strings& arguments);
/// Valid UTF-8 with no control character but tab and newline: safe for terminals and XML.
std::string printable(std::string_view text);

}  // namespace attest

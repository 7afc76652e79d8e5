// Fails are lines of `TEST,RESULT`; flakes and skips are regular expressions. Only comments name issues.
// deqp-runner trims nothing, knows a comment only by a `#` in the first column, and stops at a line it cannot parse.
#include <algorithm>
#include <boost/regex.hpp>

#include "audit/foreign_list.h"
#include "audit/rust_regex.h"
#include "base/format.h"

namespace attest {
namespace {

// Older releases write UnexpectedPass for UnexpectedImprovement(Pass).
const Strings& deqp_results() {
  static const Strings results = {"Fail", "Crash", "Timeout", "Missing",      "Flake",         "KnownFlake",
                                  "Warn", "Skip",  "Pass",    "ExpectedFail", "UnexpectedPass"};
  return results;
}

std::optional<std::string> as_result(const std::string& column) {
  if (contains(deqp_results(), column)) return column;
  for (const char* status : {"Pass", "Fail", "Crash", "Skip", "Warn", "Timeout"}) {
    if (column == formatted("UnexpectedImprovement({})", status)) return "UnexpectedImprovement";
  }
  return std::nullopt;
}

// A row of results in any spelling, such as a spreadsheet's. It would also pass for a pattern.
bool is_row_of_results(std::string line) {
  std::erase(line, '"');
  std::ranges::replace_if(line, [](char c) { return c == ';' || c == '\t'; }, ',');
  const Strings columns = split(line, ',');
  if (columns.size() < 2) return false;
  for (const std::string& column : columns) {
    const std::string word = lowercase(trimmed(column.substr(0, column.find('#'))));
    const auto is_word = [&](const std::string& result) { return lowercase(result) == word; };
    if (as_result(column) || std::ranges::any_of(deqp_results(), is_word)) return true;
  }
  return false;
}

// Almost any text is a regular expression, so markup, data and code are known by their shape.
bool is_of_another_format(const std::string& line) {
  static const boost::regex shapes(
      R"(^(["'<{]|- |---|//|\[\[?[\w.-]+\]\]?$|[\w.-]+(:$|: | = )|(import|from|def|class) \w))");
  return line.ends_with(" ]") || contains(line, " ] #") ||
         boost::regex_search(line.substr(0, 200), shapes, boost::match_continuous);
}

// Columns after the result, such as the duration in a results.csv, are ignored.
ForeignEntry read_failure(const std::string& line, const Location& where) {
  const Strings columns = split(line, ',');
  const auto result = columns.size() > 1 && !columns[0].empty() ? as_result(columns[1]) : std::nullopt;
  if (result) return {.test = columns[0], .pattern = columns[0], .results = {*result}};
  if (is_row_of_results(line) && (columns.size() == 1 || line.starts_with('"') || as_result(columns[0])))
    throw InputError(where, "expected TEST,RESULT, with a comma and no quotes; did a spreadsheet save this?");
  if (columns.size() == 1 || columns[0].empty())
    throw InputError(where, "expected TEST,RESULT with a result such as Fail, Crash or Timeout, or a # in column 1");
  throw InputError(where.advanced(columns[0].size() + 1), unknown_name("result", columns[1], deqp_results()));
}

// Only piglit's names, whose parts are joined by @, hold spaces. Some end with one.
bool may_hold_spaces(const std::string& name) { return contains(name, "@"); }

ForeignEntry read_pattern(const std::string& line, const std::string& result, const Location& where) {
  if (is_row_of_results(line) || as_result(split(line, ',').back()))
    throw InputError(where, "expected a regular expression; only a list of fails has results");
  if (const auto fault = rust_regex_fault(line))
    throw InputError(where.advanced(fault->offset), "expected a regular expression for deqp-runner: " + fault->what);
  ForeignEntry entry{.test = line, .pattern = line, .match = ForeignEntry::Match::regex, .results = {result}};
  if (contains(line, may_hold_spaces(line) ? " # " : " #") || contains(line, "\t#"))
    entry.dead = "deqp-runner takes the comment for a part of the pattern.";
  if (line.ends_with(".txt")) entry.doubt = "deqp-runner reads the list of this name. Import that file too.";
  return entry;
}

void check_white_space(ForeignEntry& entry) {
  const std::string_view name = trimmed(entry.test);
  if (name.empty()) {
    entry.overreach = "deqp-runner takes this line of white space for a pattern, which fits every name that holds it.";
  } else if (!entry.test.starts_with(name)) {
    entry.dead = "deqp-runner takes the white space before it for a part of the name.";
  } else if (name != entry.test && !may_hold_spaces(entry.test)) {
    entry.dead = "deqp-runner takes the white space after it for a part of the name.";
  }
}

bool is_deqp_entry(const std::string& line) { return !line.empty() && !line.starts_with('#'); }

// deqp-runner is told by a flag. Here the file's name tells, or else its lines.
bool is_list_of_fails(const std::string& name, const Strings& lines) {
  const bool named_for_patterns = contains(name, "skip") || contains(name, "flak");
  if (contains(name, "fail") != named_for_patterns) return !named_for_patterns;
  return std::ranges::any_of(lines,
                             [](const std::string& line) { return is_deqp_entry(line) && is_row_of_results(line); });
}

}  // namespace

ForeignList read_deqp_list(const Location& file) {
  const Path name = lowercase(Path(file.source->name).filename().string());
  if (contains({".py", ".json", ".yaml", ".yml", ".toml", ".xml", ".html", ".md", ".sh"}, name.extension().string()))
    throw InputError(file, formatted("expected a deqp-runner list, found a {} file", name.extension().string()));
  const Strings lines = split(file.source->text, '\n');
  const bool of_fails = is_list_of_fails(name.string(), lines);
  const std::string result_of_patterns = contains(name.string(), "flak") ? "Flake" : "Skip";
  ForeignList list;
  BlockComment comment;
  Location where = file;
  for (size_t i = 0; i < lines.size(); where.offset += lines[i++].size() + 1) {
    const std::string& line = lines[i];
    if (!comment.take(line)) continue;
    if (!is_row_of_results(line) && is_of_another_format(line))
      throw InputError(where, "this is no line of a deqp-runner list; is the format dawn: or pytorch:?");
    ForeignEntry entry = of_fails ? read_failure(line, where) : read_pattern(line, result_of_patterns, where);
    check_white_space(entry);
    entry.line = i + 1;
    entry.comment = comment.text();
    entry.issues = issues_in(entry.comment);
    list.entries.push_back(std::move(entry));
  }
  return list;
}

}  // namespace attest

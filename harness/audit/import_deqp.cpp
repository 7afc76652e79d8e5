// Fails are lines of `TEST,RESULT`; flakes and skips are regular expressions. Only comments name issues.
#include <algorithm>

#include "audit/foreign_list.h"
#include "text/format.h"

namespace attest {
namespace {

std::optional<std::string> as_result(const std::string& column) {
  const Strings results = {"Fail", "Crash", "Timeout", "Missing",      "Flake",          "KnownFlake",
                           "Warn", "Skip",  "Pass",    "ExpectedFail", "UnexpectedPass", "UnexpectedImprovement"};
  const std::string word = lowercase(trimmed(column.substr(0, column.find_first_of("(#"))));
  const auto result = std::ranges::find(results, word, [](const std::string& name) { return lowercase(name); });
  return result == results.end() ? std::nullopt : std::optional(*result);
}

// A results.csv has the duration after the result, and a piglit name may hold commas.
std::optional<ForeignEntry> as_failure(const std::string& line) {
  Strings columns = split(line, ',');
  if (columns.size() > 2 && (trimmed(columns.back()).empty() || parse_number(columns.back()))) columns.pop_back();
  const auto result = as_result(columns.back());
  if (columns.size() < 2 || !result) return std::nullopt;
  columns.pop_back();
  const std::string test(trimmed(joined(columns, ",")));
  return ForeignEntry{.test = test, .pattern = test, .results = {*result}};
}

// Such a line would also pass for a pattern.
bool is_spreadsheet_row(std::string line) {
  std::erase(line, '"');
  std::ranges::replace_if(line, [](char c) { return c == ';' || c == '\t'; }, ',');
  const Strings columns = split(line, ',');
  return columns.size() > 1 && std::ranges::any_of(columns, [](const auto& one) { return as_result(one).has_value(); });
}

Strings issues_in(const std::string& comment) {
  Strings issues;
  for (std::string word : words(comment)) {
    word.erase(0, word.find_first_not_of("(<\"'"));
    word.erase(word.find_last_not_of(")>\"'.,:;") + 1);
    const size_t sign = word.find_last_of("#!");
    const bool numbered = sign != std::string::npos && parse_number(word.substr(sign + 1));
    const bool address = contains(word, "://") || word.starts_with("crbug.com/");
    const auto is_tracker = [&](const std::string& part) { return contains(word, part); };
    if (address ? std::ranges::any_of(Strings{"issue", "bug", "merge_request", "/pull/", "/browse/", "work_item"},
                                      is_tracker)
                : numbered) {
      issues.push_back(word);
    }
  }
  return issues;
}

}  // namespace

ForeignList read_deqp_list(const Location& file) {
  const std::string name = lowercase(Path(file.source->name).filename().string());
  const Strings lines = split(file.source->text, '\n');
  const auto is_failure = [](const std::string& line) { return !trimmed(line).starts_with('#') && as_failure(line); };
  const bool has_failures = std::ranges::any_of(lines, is_failure);
  const bool of_patterns = !has_failures && !contains(name, "fail");
  ForeignList list;
  BlockComment comment;
  Location where = file;
  for (size_t i = 0; i < lines.size(); where.offset += lines[i++].size() + 1) {
    const std::string line(trimmed(lines[i]));
    if (!comment.take(line)) continue;
    if (line.starts_with('{') || line.ends_with(" ]"))
      throw InputError(where, "this is no line of a deqp-runner list; is the format dawn: or pytorch:?");
    std::optional<ForeignEntry> entry = of_patterns ? std::nullopt : as_failure(line);
    if (!entry && is_spreadsheet_row(line))
      throw InputError(where, "expected only TEST,RESULT, with a comma and no quotes; did a spreadsheet save this?");
    if (!entry && !of_patterns && !contains(name, "flak") && !contains(name, "skip")) {
      throw InputError(where, "expected TEST,RESULT with a result such as Fail, Crash or Timeout");
    }
    if (!entry) entry = {0, line, line, ForeignEntry::Match::regex, {}, {contains(name, "flak") ? "Flake" : "Skip"}};
    entry->line = i + 1;
    entry->comment = comment.text();
    entry->issues = issues_in(entry->comment);
    list.entries.push_back(std::move(*entry));
  }
  return list;
}

}  // namespace attest

#include "render/document.h"

#include <algorithm>

#include "base/format.h"

namespace attest {
namespace {

std::string one_line(std::string_view text) {
  std::string line = printable(trimmed(text));
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return line;
}

size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

std::string code_span(const std::string& line) {
  std::string fence = "`";
  while (contains(line, fence)) fence += '`';
  return formatted("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

}  // namespace

std::string Document::inline_text(std::string_view text) const {
  std::string line = one_line(text);
  if (!markdown_) return line;
  std::string escaped;
  for (size_t i = 0; i < line.size(); ++i) {
    const auto is_letter = [&](size_t at) {
      return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
    };
    const char c = line[i];
    const bool special =
        c == '_' ? !is_letter(i - 1) || !is_letter(i + 1) : contains(i == 0 ? "\\`*[]|~$#+-=" : "\\`*[]|~$", {&c, 1});
    escaped += c == '<'   ? "&lt;"
               : c == '>' ? "&gt;"
               : c == '&' ? "&amp;"
               : special  ? std::string{'\\', c}
                          : std::string{c};
    if (c == '@' && !is_letter(i - 1)) escaped += "&#8203;";  // Or a comment would notify somebody.
    // Or a stack trace's "frame #3" would link to an issue.
    if (c == '#' && !is_letter(i - 1) && is_letter(i + 1)) escaped += "&#8203;";
  }
  return escaped;
}

void Document::begin_block(bool is_item) {
  if (!text_.empty() && !(in_list_ && is_item)) text_ += '\n';
  in_list_ = is_item;
}

void Document::heading(std::string_view text) {
  begin_block();
  text_ += (markdown_ ? "### " : "") + inline_text(text) + "\n";
  in_list_ = !markdown_;
}

void Document::paragraph(std::string_view text) {
  begin_block();
  text_ += inline_text(text) + "\n";
}

void Document::item(std::string_view text, const Strings& details, std::string_view code) {
  begin_block(/*is_item=*/true);
  const char* line_break = markdown_ ? "  \n  " : "\n    ";
  text_ += (markdown_ ? "- " : "  ") + inline_text(text);
  for (const std::string& detail : details) text_ += line_break + inline_text(detail);
  if (!code.empty()) text_ += line_break + (markdown_ ? code_span(one_line(code)) : one_line(code));
  text_ += '\n';
}

void Document::table(std::vector<Strings> rows, size_t limit) {
  const size_t hidden = all_ ? 0 : rows.size() - 1 - std::min(rows.size() - 1, limit);
  rows.resize(rows.size() - hidden);
  begin_block();
  const size_t columns = rows.front().size();
  Strings rule;
  for (size_t column = 0; column < columns; ++column) {
    const bool numeric = std::all_of(rows.begin() + 1, rows.end(), [&](const Strings& row) {
      return row[column].empty() || parse_number(row[column]);
    });
    size_t width = 0;
    for (Strings& row : rows) width = std::max(width, width_of(row[column] = inline_text(row[column])));
    rule.emplace_back(numeric ? "--:" : "---");
    if (markdown_) continue;
    for (Strings& row : rows) row[column].insert(numeric ? 0 : row[column].size(), width - width_of(row[column]), ' ');
  }
  if (markdown_) rows.insert(rows.begin() + 1, rule);
  for (const Strings& row : rows) {
    const std::string line = markdown_ ? "| " + joined(row, " | ") + " |" : "  " + joined(row, "  ");
    text_ += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  if (hidden > 0) paragraph(rest_of_list(hidden));
}

}  // namespace attest

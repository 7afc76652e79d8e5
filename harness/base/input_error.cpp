#include "base/input_error.h"

#include <algorithm>
#include <numeric>

#include "base/format.h"
#include "base/splice.h"

namespace attest {
namespace {

// Counts a swap of neighbours as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

std::string with_caret(const Location& where, const std::string& message) {
  if (!where.source) return message;
  constexpr size_t context = 100;
  const std::string_view text = where.source->text;
  const size_t at = std::min(where.offset, text.size());
  const size_t line = line_start(text, at);
  const size_t start = std::max(line, at > context ? at - context : 0);
  const size_t end = std::min({text.find('\n', at), text.size(), at + context});
  std::string indent;
  for (const char c : printable(text.substr(start, at - start))) {
    if ((c & 0xc0) != 0x80) indent += c == '\t' ? '\t' : ' ';
  }
  return formatted("{}:{}: {}\n  {}\n  {}^", where.label(), start - line + indent.size() + 1, message,
                   printable(text.substr(start, end - start)), indent);
}

}  // namespace

size_t Location::line() const { return 1 + std::ranges::count(std::string_view(source->text).substr(0, offset), '\n'); }

std::string Location::label() const { return source ? formatted("{}:{}", source->name, line()) : ""; }

Location start_of_text(std::string name, std::string text) {
  return {std::make_shared<const Source>(Source{std::move(name), std::move(text)})};
}

InputError::InputError(const Location& where, const std::string& message)
    : std::runtime_error(with_caret(where, message)) {}

bool is_misspelling_of(std::string_view given, std::string_view name) {
  // A name that only adds to another, such as ggml-cpu-2, is meant to differ.
  return name.size() >= 8 && !given.starts_with(name) && edit_distance(lowercase(given), name) <= 2;
}

std::string unknown_name(std::string_view kind, std::string_view given, const Strings& valid) {
  given = given.substr(0, 200);
  std::string message = formatted("unknown {} '{}'", kind, printable(given));
  if (valid.empty()) return message;
  const std::string word = lowercase(given);
  const auto distance = [&](const std::string& name) {
    const bool part = word.size() > 2 && name.size() > 2 && (contains(name, word) || contains(word, name));
    return static_cast<double>(edit_distance(word, lowercase(name))) * (part ? 0.45 : 1);
  };
  const std::string& nearest = *std::ranges::min_element(valid, {}, distance);
  const bool listed = valid.size() <= 12;
  // Beside the whole list, a far-fetched suggestion only misleads.
  if (!listed || 2 * distance(nearest) < static_cast<double>(std::max(word.size(), nearest.size()))) {
    message += formatted("; did you mean '{}'?", nearest);
  }
  if (listed) message += formatted(" (expected one of: {})", joined(valid, ", "));
  return message;
}

}  // namespace attest

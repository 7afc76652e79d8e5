#pragma once

#include "base/strings.h"

namespace attest {

/// Builds one page for a terminal or as Markdown. All that it is given stays plain text in both.
class Document {
 public:
  enum class Style { text, markdown };

  /// With `all`, no list is cut short.
  explicit Document(Style style, bool all = false) : markdown_(style == Style::markdown), all_(all) {}

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  /// An entry of a list, with lines under it, and then code to copy.
  void item(std::string_view text, const Strings& details = {}, std::string_view code = "");
  /// The first row is the header. Columns of numbers are set flush right.
  void table(std::vector<Strings> rows, size_t limit = SIZE_MAX);
  /// Calls `add` for the first `limit` items, and says how many more there are.
  void list(const auto& items, size_t limit, const auto& add) {
    const size_t shown = all_ ? items.size() : std::min(items.size(), limit);
    for (size_t i = 0; i < shown; ++i) add(items[i]);
    if (shown < items.size()) item(rest_of_list(items.size() - shown));
  }

  const std::string& text() const { return text_; }

 private:
  static std::string rest_of_list(size_t count) { return "and " + std::to_string(count) + " more, which --all shows"; }
  std::string inline_text(std::string_view text) const;
  void begin_block(bool is_item = false);

  bool markdown_;
  bool all_;
  bool in_list_ = false;
  std::string text_;
};

}  // namespace attest

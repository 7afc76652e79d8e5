#pragma once

#include "base/strings.h"

namespace attest {

/// Builds one page for a terminal or as Markdown. All that it is given stays plain text in both.
class Document {
 public:
  enum class Style { text, markdown };

  explicit Document(Style style) : markdown_(style == Style::markdown) {}

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  /// An entry of a list, with lines under it, and then code to copy.
  void item(std::string_view text, const Strings& details = {}, std::string_view code = "");
  /// The first row is the header. Columns of numbers are set flush right.
  void table(std::vector<Strings> rows);

  const std::string& text() const { return text_; }

 private:
  std::string inline_text(std::string_view text) const;
  void begin_block(bool is_item = false);

  bool markdown_;
  bool in_list_ = false;
  std::string text_;
};

}  // namespace attest

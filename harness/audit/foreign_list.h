#pragma once

#include "base/file.h"

namespace attest {

/// One expectation of another tool's list.
struct ForeignEntry {
  enum class Match { exact, prefix, glob, regex };

  size_t line = 0;
  std::string test;  ///< As written.
  std::string pattern;
  Match match = Match::exact;
  Strings tags;     ///< Lower case, sorted. None means everywhere.
  Strings results;  ///< In the tool's own words.
  Strings issues;
  std::string comment;       ///< The one that heads its block of lines, and its own.
  std::string dead;          ///< If not empty, why it can match nothing.
  std::string doubt;         ///< The same, where that is not certain.
  std::string overreach;     ///< If not empty, why the tool applies it more widely than it reads.
  Strings implied_tags;      ///< What also holds where its tags do: `win` for `win10`.
  std::string general_name;  ///< Another name by which a `prefix` entry can cover it.

  bool skips() const { return contains(results, "Skip"); }
};

struct ForeignList {
  std::string format;
  std::string file;
  std::vector<ForeignEntry> entries;
  std::vector<Strings> tag_sets;  ///< Dawn's axes.
  bool needs_all_tags = false;    ///< An entry holds where all its tags do, not where any does.
  bool conflicts_allowed = false;
};

/// Follows the comment that heads a block of lines. A blank line, or a comment after an entry, ends the block.
class BlockComment {
 public:
  /// Takes each line in turn, and says whether it is an entry.
  bool take(const std::string& line);
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  bool after_entry_ = false;
};

/// The issues that a comment or a reason cites.
Strings issues_in(const std::string& comment);

/// From "FORMAT:FILE". These all throw InputError.
ForeignList read_foreign_list(const std::string& argument);

/// Chromium's tagged test expectations, as Dawn's WebGPU CTS uses them.
ForeignList read_dawn_list(const Location& file);
/// deqp-runner's fails, flakes or skips.
ForeignList read_deqp_list(const Location& file);
/// PyTorch's disabled-tests JSON.
ForeignList read_pytorch_list(const Location& file);

}  // namespace attest

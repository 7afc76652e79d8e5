#pragma once

#include <span>

#include "base/input_error.h"

namespace attest {

/// A YAML value that knows where it stands. Aliases and merge keys are resolved, and keys are unique.
/// The accessors throw InputError, pointing at the node, when it is of another kind.
struct YamlNode {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  Location where;
  std::string text;             ///< Of a scalar; "null" for a null that is written out.
  std::vector<YamlNode> keys;   ///< Of a map, in lower case; keys[i] belongs to items[i].
  std::vector<YamlNode> items;  ///< Of a list or a map.
  std::string spelling;         ///< Of a key: its text in the case in which it was written.

  const std::string& scalar(std::string_view expected) const;
  bool boolean() const;
  /// A list's items; any other value stands for a list of itself, and null for none.
  std::span<const YamlNode> as_list() const;
  void expect_map(std::string_view expected) const;
  /// Also refuses keys other than `allowed`.
  void expect_map(std::string_view expected, const Strings& allowed) const;
  /// Null if the key is absent or has no value.
  const YamlNode* find(std::string_view key) const;
  /// Empty in that case.
  std::string optional_text(std::string_view key) const;
  const YamlNode& require(std::string_view key, std::string_view example) const;
  /// Where a scalar's text starts, past a quote; for a text that spans lines, a copy labelled with its place.
  Location text_location() const;
};

YamlNode parse_yaml(const Location& start);

/// Refuses a file whose `version` key is absent or is not one that this release reads.
void check_format_version(const YamlNode& root, int newest);
/// A map of those keys, with such a version. `kind` names it in messages, as in "a profile".
YamlNode parse_versioned_yaml(const Location& file, std::string_view kind, int newest, const Strings& keys);

}  // namespace attest

#include "base/yaml.h"

#include <algorithm>

#include "base/format.h"

namespace attest {
namespace {

InputError wrong_kind(const YamlNode& node, std::string_view expected) {
  const std::string found[] = {"nothing", formatted("'{}'", printable(node.text.substr(0, 80))), "a list", "a map"};
  return {node.where, formatted("expected {}, found {}", expected, found[static_cast<int>(node.kind)])};
}

}  // namespace

const std::string& YamlNode::scalar(std::string_view expected) const {
  if (kind != Kind::scalar) throw wrong_kind(*this, expected);
  return text;
}

bool YamlNode::boolean() const {
  if (const auto value = parse_boolean(text)) return *value;
  throw wrong_kind(*this, "true or false");
}

std::span<const YamlNode> YamlNode::as_list() const {
  if (kind == Kind::list || kind == Kind::null) return items;
  return {this, 1};
}

void YamlNode::expect_map(std::string_view expected) const {
  if (kind != Kind::map) throw wrong_kind(*this, expected);
}

void YamlNode::expect_map(std::string_view expected, const Strings& allowed) const {
  expect_map(expected);
  for (const YamlNode& key : keys) {
    if (!contains(allowed, key.text)) throw InputError(key.where, unknown_name("key", key.text, allowed));
  }
}

const YamlNode* YamlNode::find(std::string_view key) const {
  const size_t index = std::ranges::find(keys, key, &YamlNode::text) - keys.begin();
  return index == keys.size() || items[index].kind == Kind::null ? nullptr : &items[index];
}

std::string YamlNode::optional_text(std::string_view key) const {
  const YamlNode* node = find(key);
  return node != nullptr ? node->scalar("a text") : "";
}

const YamlNode& YamlNode::require(std::string_view key, std::string_view example) const {
  if (const YamlNode* value = find(key)) return *value;
  throw InputError(where, formatted("missing '{0}'; expected for example '{0}: {1}'", key, example));
}

Location YamlNode::text_location() const {
  const std::string_view rest = std::string_view(where.source->text).substr(where.offset);
  for (const size_t quote : {0, 1}) {
    if (rest.size() >= quote && rest.substr(quote).starts_with(text)) return where.advanced(quote);
  }
  return start_of_text(where.label() + ", in the value", text);
}

void check_format_version(const YamlNode& root, int newest) {
  const YamlNode& node = root.require("version", std::to_string(newest));
  const auto version = parse_integer(node.scalar("a format version"), 1, 1'000'000);
  if (!version) throw wrong_kind(node, formatted("format version {}", newest));
  if (version > newest) {
    throw InputError(node.where, formatted("format version {} is newer than this attest, which reads version {}",
                                           node.text, newest));
  }
}

YamlNode parse_versioned_yaml(const Location& file, std::string_view kind, int newest, const Strings& keys) {
  YamlNode root = parse_yaml(file);
  // A newer file may have other keys, so its version is the first thing to say.
  if (root.find("version") != nullptr) check_format_version(root, newest);
  root.expect_map(formatted("{} that starts with 'version: {}'", kind, newest), keys);
  root.require("version", std::to_string(newest));
  return root;
}

}  // namespace attest

#include "base/yaml_edit.h"

#include <algorithm>

#include "base/format.h"

namespace attest {
namespace {

using Kind = YamlNode::Kind;

constexpr size_t npos = std::string_view::npos;

std::string_view source_of(const YamlNode& node) { return node.where.source->text; }
char first_byte(const YamlNode& node) { return node.where.source->text[node.where.offset]; }
bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t'; }
size_t indentation(std::string_view text, size_t line) {
  return std::min(text.find_first_not_of(' ', line), text.size()) - line;
}

[[noreturn]] void cannot_edit(const YamlNode& node, const char* cause) {
  throw InputError(node.where, formatted("cannot edit this file: {}. Nothing was written", cause));
}

// The parser gives only where a scalar starts. Folding changes white space alone, so its other bytes lead to the end.
size_t scalar_end(const YamlNode& node) {
  const std::string_view text = source_of(node);
  size_t at = node.where.offset;
  if (text[at] == '&' || text[at] == '!') at = text.find_first_not_of(" \n", text.find_first_of(" \n", at));
  if (const char quote = text[at]; quote == '"' || quote == '\'') {
    for (++at; at < text.size() && (text[at] != quote || (quote == '\'' && text.substr(at, 2) == "''")); ++at) {
      at += text[at] == (quote == '"' ? '\\' : '\'');
    }
    return at + 1;
  }
  if (text[at] == '|' || text[at] == '>') at = next_line(text, at);
  for (const char c : node.text) {
    if (!is_space(c)) at = text.find(c, at) + 1;
  }
  return at;
}

// The end of the last thing written in the node. An alias points elsewhere, and is as short as a word on its key's
// line.
size_t node_end(const YamlNode& node) {
  if (node.kind == Kind::scalar) return scalar_end(node);
  size_t end = node.where.offset + 1;
  for (const auto* children : {&node.keys, &node.items}) {
    for (const YamlNode& child : *children) end = std::max(end, node_end(child));
  }
  if (node.kind == Kind::null || (first_byte(node) != '[' && first_byte(node) != '{')) return end;
  const std::string_view text = source_of(node);
  while (end < text.size() && text[end] != (first_byte(node) == '[' ? ']' : '}'))
    end = text[end] == '#' ? next_line(text, end) : end + 1;
  return end + 1;
}

// The offset of the dash that starts an item.
size_t dash_of(const YamlNode& item) {
  const std::string_view text = source_of(item);
  for (size_t line = line_start(text, item.where.offset), end = item.where.offset;;
       end = line, line = line_start(text, line - 1)) {
    const std::string_view before = trimmed(text.substr(line, end - line));
    if (before.starts_with('-')) return line + indentation(text, line);
    if (line == 0 || !(before.empty() || before.starts_with('#')))
      cannot_edit(item, "write this list with one '- ' for each item");
  }
}

// Past its last line, and past the comments that are indented under it.
size_t item_end(const YamlNode& item) {
  const std::string_view text = source_of(item);
  const size_t depth = indentation(text, line_start(text, dash_of(item)));
  size_t end = next_line(text, node_end(item) - 1);
  while (indentation(text, end) > depth && text.substr(end + indentation(text, end)).starts_with('#'))
    end = next_line(text, end);
  return end;
}

std::string as_item(const Strings& lines, size_t dash_column, size_t key_column) {
  std::string text;
  for (const std::string& line : lines) text += std::string(key_column, ' ') + line + "\n";
  text[dash_column] = '-';
  return text;
}

Splice insert_lines(std::string_view text, size_t at, const std::string& lines) {
  return {at, at, (at > 0 && text[at - 1] != '\n' ? "\n" : "") + lines};
}

std::string quoted_scalar(const std::string& text, char quote) {
  if (contains(text, "\n")) quote = '"';
  std::string quoted(1, quote);
  for (const char c : printable(text)) {
    if (c == quote || (quote == '"' && (c == '\\' || c == '\n'))) quoted += quote == '"' ? '\\' : '\'';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + quote;
}

size_t column_of(const YamlNode& node) { return node.where.offset - line_start(source_of(node), node.where.offset); }

}  // namespace

std::string yaml_scalar(const std::string& text, bool in_brackets) {
  const bool plain = !text.empty() && text == trimmed(text) && !contains("-?:,[]{}#&*!|>'\"%@`~", text.substr(0, 1)) &&
                     !contains(text, ": ") && !contains(text, " #") && !text.ends_with(':') &&
                     lowercase(text) != "null" && text.find_first_of(in_brackets ? "\n\t,[]{}" : "\n\t") == npos;
  return plain ? text : quoted_scalar(text, '\'');
}

Splice append_item(const YamlNode& root, const std::string& key, const Strings& lines) {
  if (first_byte(root) == '{') cannot_edit(root, "it is written in braces");
  const std::string_view text = source_of(root);
  const size_t margin = column_of(root.keys.front());
  const std::string first_item = as_item(lines, margin + 2, margin + 4);
  const size_t index = std::ranges::find(root.keys, key, &YamlNode::text) - root.keys.begin();
  if (index == root.keys.size()) {
    return insert_lines(text, next_line(text, node_end(root) - 1), std::string(margin, ' ') + key + ":\n" + first_item);
  }
  const YamlNode& list = root.items[index];
  if (list.as_list().empty()) {
    const size_t colon = text.find(':', root.keys[index].where.offset) + 1;
    const size_t end = std::max(next_line(text, colon), next_line(text, node_end(list) - 1));
    const std::string_view rest = text.substr(colon, end - colon);
    const std::string comment = contains(rest, "#") ? "  " + std::string(trimmed(rest.substr(rest.find('#')))) : "";
    return {colon, end, comment + "\n" + first_item};
  }
  if (list.kind != Kind::list || first_byte(list) == '[')
    cannot_edit(list, "write this list with one '- ' for each item");
  const YamlNode& last = list.items.back();
  const size_t start = line_start(text, dash_of(last)), dash_column = dash_of(last) - start;
  const bool spaced =
      list.items.size() > 1 && contains(text.substr(list.where.offset, start - list.where.offset), "\n\n");
  return insert_lines(text, item_end(last),
                      (spaced ? "\n" : "") + as_item(lines, dash_column, std::max(column_of(last), dash_column + 2)));
}

std::vector<Splice> append_words(const YamlNode& root, const std::string& key, const Strings& words) {
  if (words.empty()) return {};
  const YamlNode* list = root.find(key);
  const std::string_view text = source_of(root);
  const std::string items = joined(words, ", ");
  if (std::ranges::count(root.keys, key, &YamlNode::text) == 0) {
    const std::string line = formatted("{}{}: [{}]\n", std::string(column_of(root.keys.front()), ' '), key, items);
    return {insert_lines(text, next_line(text, node_end(root.items.front()) - 1), line)};
  }
  if (list != nullptr && list->kind == Kind::scalar) {
    return {{list->where.offset, list->where.offset, "[" + items + ", "}, {node_end(*list), node_end(*list), "]"}};
  }
  if (list != nullptr && first_byte(*list) == '[')
    return {{list->where.offset + 1, list->where.offset + 1, items + (list->items.empty() ? "" : ", ")}};
  std::vector<Splice> splices;
  for (const std::string& word : words) {
    Splice next = append_item(root, key, {word});
    // The first item of an empty list rewrites the key's line; the others only follow it.
    if (!splices.empty()) next = {next.end, next.end, next.text.substr(line_start(next.text, next.text.size() - 1))};
    splices.push_back(std::move(next));
  }
  return splices;
}

Splice remove_item(const YamlNode& item) {
  const std::string_view text = source_of(item);
  Splice splice{line_start(text, dash_of(item)), item_end(item)};
  // One blank line goes with it, so that items stay one apart.
  if (text.substr(splice.end).starts_with('\n') && !trimmed(text.substr(splice.end)).empty()) ++splice.end;
  return splice;
}

std::vector<Splice> replace_value(const YamlNode& map, const std::string& key, const std::string& replacement) {
  const YamlNode& value = map.require(key, "true");
  const char style = first_byte(value);
  if (value.where.offset < map.where.offset || style == '&')
    cannot_edit(value, "this value is shared through an anchor");
  const std::string_view text = source_of(value);
  const bool is_block = style == '|' || style == '>';
  const size_t start =
      is_block ? text.find_first_not_of(" \n", next_line(text, value.where.offset)) : value.where.offset;
  const size_t end = scalar_end(value);
  const std::string written = style == '"' || style == '\'' ? quoted_scalar(replacement, style)
                                                            : yaml_scalar(replacement, first_byte(map) == '{');
  if (!is_block && written != replacement) return {{start, end, written}};
  // Text that only grows keeps its line breaks.
  if (const size_t at = replacement.find(value.text); at != npos) {
    return {{start, start, replacement.substr(0, at)}, {end, end, replacement.substr(at + value.text.size())}};
  }
  return {{start, end, joined(split(replacement, '\n'), "\n" + std::string(start - line_start(text, start), ' '))}};
}

}  // namespace attest

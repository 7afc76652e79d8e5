// Builds YamlNode trees from yaml-cpp's events; its own nodes keep repeated keys and ignore merge keys.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/format.h"
#include "base/yaml.h"

namespace attest {
namespace {

using Kind = YamlNode::Kind;

constexpr size_t max_depth = 64;
constexpr size_t max_values = 1'000'000;
constexpr size_t bytes_per_value = 64;  // A long text counts as several values.

void check_limits(size_t depth, size_t values, const Location& where) {
  if (depth > max_depth) throw InputError(where, formatted("nested deeper than {} levels", max_depth));
  if (values > max_values) throw InputError(where, formatted("more than {} values, aliases included", max_values));
}

// Turns the alternating keys and values of `map.items` into pairs. A map's own keys win over merged ones.
void pair_up(YamlNode& map) {
  std::vector<YamlNode> flat = std::move(map.items);
  std::vector<const YamlNode*> merged;
  map.items.clear();
  std::set<std::string> seen;
  for (size_t i = 0; i + 1 < flat.size(); i += 2) {
    YamlNode &key = flat[i], &value = flat[i + 1];
    key.spelling = key.scalar("a key");
    key.text = lowercase(key.spelling);
    if (key.text == "<<") {
      for (const YamlNode& other : value.as_list()) merged.push_back(&other);
      continue;
    }
    if (!seen.insert(key.text).second) throw InputError(key.where, formatted("the key '{}' is repeated", key.text));
    if (value.kind == Kind::null) value.where = key.where;  // yaml-cpp puts an absent value at the next token.
    map.keys.push_back(std::move(key));
    map.items.push_back(std::move(value));
  }
  for (const YamlNode* other : merged) {
    other->expect_map("a map to merge");
    for (size_t i = 0; i < other->keys.size(); ++i) {
      if (!seen.insert(other->keys[i].text).second) continue;
      map.keys.push_back(other->keys[i]);
      map.items.push_back(other->items[i]);
    }
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(Location start) : start_(std::move(start)), latest_(start_) {}

  YamlNode take_root() { return root_.kind == Kind::null ? YamlNode{Kind::null, start_} : std::move(root_); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::string next = lowercase(std::string_view(start_.source->text).substr(at(mark).offset, 4));
    add({Kind::null, at(mark), next == "null" || next.starts_with('~') ? "null" : ""}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, const std::string& text) override {
    latest_ = at(mark);
    values_ += text.size() / bytes_per_value;
    add({Kind::scalar, latest_, std::string(trimmed(text))}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(at(mark), "an alias cannot stand inside its own anchor");
    count(found->second, open_.size(), at(mark));
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  Location at(const YAML::Mark& mark) const {
    return start_.advanced(std::min<size_t>(std::max(mark.pos, 0), start_.source->text.size()));
  }
  /// Where the last key or text starts.
  const Location& latest() const { return latest_; }
  /// The innermost list or map that has not ended.
  const Location* unclosed() const { return open_.empty() ? nullptr : &open_.back().first.where; }

 private:
  // For a copy that is about to be made.
  void count(const YamlNode& node, size_t depth, const Location& where) {
    values_ += 1 + node.text.size() / bytes_per_value;
    check_limits(depth + !node.items.empty(), values_, where);
    for (const YamlNode& key : node.keys) count(key, depth + 1, where);
    for (const YamlNode& item : node.items) count(item, depth + 1, where);
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.emplace_back(YamlNode{kind, at(mark)}, anchor);
    check_limits(open_.size(), values_, at(mark));
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Kind::map) pair_up(node);
    add(std::move(node), anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    check_limits(open_.size(), ++values_, node.where);
    if (anchor != YAML::NullAnchor) {
      count(node, 0, node.where);
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      open_.back().first.items.push_back(std::move(node));
    } else if (node.kind != Kind::null) {
      if (root_.kind != Kind::null) throw InputError(node.where, "expected one YAML document, found a second");
      root_ = std::move(node);
    }
  }

  Location start_;
  Location latest_;
  YamlNode root_;
  std::vector<std::pair<YamlNode, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  size_t values_ = 0;
};

// yaml-cpp holds all the tokens of a bracketed value before its first event. This cannot tell a bracket from one in a
// text or a comment, so it stops only what is far beyond the limits.
void check_brackets(const Location& start) {
  constexpr size_t far_too_deep = 10'000;
  const std::string& text = start.source->text;
  for (size_t at = 0, depth = 0, commas = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if ((text[at] == ']' || text[at] == '}') && depth > 0) --depth;
    commas = depth == 0 ? 0 : commas + (text[at] == ',');
    if (depth > far_too_deep || commas > max_values) check_limits(depth, commas, start.advanced(at));
  }
}

// yaml-cpp misreads such lines, or blames another.
void refuse_paste_damage(const Location& start) {
  const std::string_view text = start.source->text;
  for (size_t line = 0; line < text.size(); line = std::min(text.find('\n', line), text.size()) + 1) {
    const size_t first = std::min(text.find_first_not_of(' ', line), text.size());
    const std::string_view rest = text.substr(first, text.find('\n', first) - first);
    const std::string_view content = trimmed(rest);
    if (content.empty() || content.starts_with('#')) continue;
    if (first == line && content.starts_with("```"))
      throw InputError(start.advanced(first), "remove this Markdown code fence");
    if (const size_t colon = rest.find(':');
        colon != std::string_view::npos && rest.substr(colon).starts_with(":\u00a0") &&
        !contains(trimmed(rest.substr(0, colon).substr(rest.starts_with('-'))), " ")) {
      throw InputError(start.advanced(first + colon + 1), "a no-break space follows ':'; YAML needs a plain space");
    }
    if (rest.starts_with('\t') || rest.starts_with("\u00a0")) {
      throw InputError(start.advanced(first), formatted("indented with a {}; YAML needs plain spaces",
                                                        rest[0] == '\t' ? "tab" : "no-break space"));
    }
  }
}

}  // namespace

YamlNode parse_yaml(const Location& start) {
  refuse_paste_damage(start);
  check_brackets(start);
  // If a line break came last, yaml-cpp would let an unclosed quote take the rest of the file.
  std::istringstream stream(start.source->text + "\n#");
  TreeBuilder builder(start);
  try {
    YAML::Parser parser(stream);
    // On some stray tokens yaml-cpp yields empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 100) throw InputError(start, "invalid YAML: a stray ',' or bracket at the top level");
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      throw InputError(builder.latest(), "invalid YAML: a quote that follows here is not closed");
    if (error.msg.ends_with("flow not found") && builder.unclosed() != nullptr) {
      throw InputError(*builder.unclosed(), "invalid YAML: this bracket is not closed, or a comma is missing in it");
    }
    throw InputError(builder.at(error.mark), "invalid YAML: " + error.msg);
  }
  return builder.take_root();
}

}  // namespace attest

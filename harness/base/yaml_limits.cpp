#include "base/yaml_limits.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/format.h"

namespace attest {
namespace {

constexpr size_t max_depth = 64;
constexpr size_t max_values = 1'000'000;
constexpr size_t bytes_per_value = 64;  // A long text counts as several values when it is copied.

InputError too_deep(const Location& where) { return {where, formatted("nested deeper than {} levels", max_depth)}; }

InputError too_many(const Location& where) {
  return {where, formatted("more than {} values, aliases included", max_values)};
}

// yaml-cpp holds all the tokens of a bracketed value before its first event. This cannot tell a bracket from one in a
// text or a comment, so it stops only what is far beyond the limits.
void check_brackets(const Location& start) {
  constexpr size_t far_too_deep = 10'000;
  const std::string& text = start.source->text;
  for (size_t at = 0, depth = 0, commas = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if ((text[at] == ']' || text[at] == '}') && depth > 0) --depth;
    commas = depth == 0 ? 0 : commas + (text[at] == ',');
    if (depth > far_too_deep) throw too_deep(start.advanced(at));
    if (commas > max_values) throw too_many(start.advanced(at));
  }
}

class Census : public YAML::EventHandler {
 public:
  explicit Census(Location start) : start_(std::move(start)) {}

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, const std::string& text) override {
    add({1 + text.size() / bytes_per_value}, 1, mark, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Extent copy = anchors_[anchor];
    if (open_.size() + copy.depth > max_depth) throw too_deep(at(mark));
    add(copy, copy.values, mark, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    if (open_.size() == max_depth) throw too_deep(at(mark));
    open_.push_back({mark, anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    OnSequenceStart(mark, tag, anchor, style);
  }
  void OnSequenceEnd() override {
    const Collection ended = open_.back();
    open_.pop_back();
    add(ended.extent, 1, ended.mark, ended.anchor);
  }
  void OnMapEnd() override { OnSequenceEnd(); }

 private:
  struct Extent {
    size_t values = 0;
    size_t depth = 0;
  };
  struct Collection {
    YAML::Mark mark;
    YAML::anchor_t anchor;
    Extent extent{1, 1};
  };

  Location at(const YAML::Mark& mark) const { return start_.advanced(std::max(mark.pos, 0)); }

  // `fresh` is how many of its values are not counted yet. An anchor keeps a copy of them all.
  void add(Extent extent, size_t fresh, const YAML::Mark& mark, YAML::anchor_t anchor) {
    values_ += anchor == YAML::NullAnchor ? fresh : extent.values;
    if (values_ > max_values) throw too_many(at(mark));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = extent;
    if (open_.empty()) return;
    Extent& parent = open_.back().extent;
    parent = {parent.values + extent.values, std::max(parent.depth, extent.depth + 1)};
  }

  Location start_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Extent> anchors_;
  size_t values_ = 0;
};

}  // namespace

void check_yaml_limits(const Location& start) {
  check_brackets(start);
  std::istringstream stream(start.source->text);
  Census census(start);
  try {
    YAML::Parser parser(stream);
    // On some stray tokens yaml-cpp yields empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(census); ++documents) {
      if (documents == 100) throw InputError(start, "invalid YAML: a stray ',' or bracket at the top level");
    }
  } catch (const YAML::Exception&) {
    return;
  }
}

}  // namespace attest

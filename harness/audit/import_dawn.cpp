// A line is `BUG... [ TAG... ] TEST [ RESULT... ] # comment`, of which the bugs, tags and comment are optional.
#include <algorithm>

#include "audit/foreign_list.h"
#include "text/format.h"

namespace attest {
namespace {

constexpr const char* expected_line = "expected 'BUG [ TAGS ] TEST [ RESULTS ]', with the bug and the tags optional";

// 0 if there is none. A test name's own brackets, as in size=[4,4], follow no space.
size_t last_list_start(std::string_view line) {
  const size_t open = line.rfind('[');
  return line.ends_with(']') && open != std::string_view::npos && open > 0 && line[open - 1] == ' ' ? open : 0;
}

bool looks_like_a_bug(const std::string& word) {
  const std::string text = lowercase(word);
  return contains(text, "://") || contains(text, ".com/") || contains(text, ".org/") || text.starts_with("b/") ||
         text.starts_with("bug(");
}

class Reader {
 public:
  explicit Reader(const Location& file) : where_(file) {}

  ForeignList read() {
    size_t number = 0;
    BlockComment comment;
    for (const std::string& raw : split(where_.source->text, '\n')) {
      const std::string line = joined(words(raw), " ");
      ++number;
      if (line.starts_with('#')) read_header(lowercase(trimmed(line.substr(1))));
      if (comment.take(line)) {
        list_.entries.push_back(read_entry(line.substr(0, line.find(" #"))));
        list_.entries.back().line = number;
        list_.entries.back().comment = comment.text();
      }
      where_.offset += raw.size() + 1;
    }
    return std::move(list_);
  }

 private:
  void read_header(const std::string& text) {
    if (text.starts_with("conflicts_allowed:")) list_.conflicts_allowed = text.ends_with("true");
    const bool opens = (text.starts_with("tags:") || text.starts_with("results:")) && contains(text, "[");
    if (opens) open_set_ = text.starts_with("tags:") ? &list_.tag_sets.emplace_back() : &declared_results_;
    if (open_set_ == nullptr) return;
    const std::string items = text.substr(opens ? text.find('[') + 1 : 0);
    std::ranges::move(words(items.substr(0, items.find(']'))), std::back_inserter(*open_set_));
    if (contains(items, "]")) open_set_ = nullptr;
  }

  Strings read_results(const std::string& text) const {
    const Strings known = {"Pass", "Failure", "Crash", "Timeout", "Skip", "Slow", "RetryOnFailure"};
    Strings results = words(text);
    for (std::string& result : results) {
      const auto found =
          std::ranges::find(known, lowercase(result), [](const std::string& name) { return lowercase(name); });
      if (found != known.end()) {
        result = *found;
      } else if (!contains(declared_results_, lowercase(result))) {
        throw InputError(where_, unknown_name("result", result, known));
      }
    }
    if (results.empty()) throw InputError(where_, expected_line);
    std::ranges::sort(results);
    return results;
  }

  ForeignEntry read_entry(std::string line) const {
    const size_t results = last_list_start(line);
    if (results == 0) throw InputError(where_, expected_line);
    ForeignEntry entry{.match = ForeignEntry::Match::glob,
                       .results = read_results(line.substr(results + 1, line.size() - results - 2))};
    line.resize(results - 1);
    const Strings parts = words(line);
    const bool tagged = std::ranges::any_of(parts, [](const std::string& word) { return word.starts_with('['); });
    for (size_t i = 0; i + 1 < parts.size() && !parts[i].starts_with('[') && (tagged || looks_like_a_bug(parts[i]));
         ++i) {
      entry.issues.push_back(parts[i]);
      line.erase(0, parts[i].size() + 1);
    }
    if (line.starts_with('[')) {
      const size_t close = line.find(']');
      if (close == std::string::npos) throw InputError(where_, "the tags' bracket is not closed");
      entry.tags = words(lowercase(line.substr(1, close - 1)));
      std::ranges::sort(entry.tags);
      line.erase(0, close + 1);
    }
    entry.pattern = entry.test = trimmed(line);
    if (entry.test.empty()) throw InputError(where_, expected_line);
    for (const std::string& tag : entry.tags) {
      const auto declares = [&](const Strings& set) { return contains(set, tag); };
      if (!list_.tag_sets.empty() && std::ranges::none_of(list_.tag_sets, declares)) {
        entry.dead = formatted("The header does not declare its tag '{}'.", tag);
      }
    }
    return entry;
  }

  Location where_;
  ForeignList list_{.needs_all_tags = true};
  Strings declared_results_;
  Strings* open_set_ = nullptr;
};

}  // namespace

ForeignList read_dawn_list(const Location& file) { return Reader(file).read(); }

}  // namespace attest

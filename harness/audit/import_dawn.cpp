// A line is `BUG... [ TAG... ] TEST [ RESULT... ] # comment`, of which the bugs, tags and comment are optional.
// The rules are those of typ, the test runner that reads these files in Chromium.
#include <algorithm>
#include <map>

#include "audit/foreign_list.h"
#include "base/format.h"

namespace attest {
namespace {

constexpr const char* expected_line = "expected 'BUG [ TAGS ] TEST [ RESULTS ]', with the bug and the tags optional";

// Such as crbug.com/12 or crbug.com/dawn/12.
bool is_bug(const std::string& word) {
  const Strings parts = split(word, '/');
  return (parts.size() == 2 || parts.size() == 3) &&
         contains({"crbug.com", "skbug.com", "webkit.org", "b"}, parts[0]) && !parts.back().empty() &&
         std::ranges::all_of(parts.back(), is_digit);
}

// Chromium keeps this relation in a script. The names show it, but for the releases of macOS and Linux.
bool is_kind_of(const std::string& tag, const std::string& general) {
  static const Strings mac_releases = {"lion",   "mountainlion", "sierra",  "highsierra", "mojave",  "catalina",
                                       "bigsur", "monterey",     "ventura", "sonoma",     "sequoia", "tahoe"};
  if ((general == "mac" && contains(mac_releases, tag)) || (general == "linux" && tag == "ubuntu")) return true;
  if (contains(general, "-") || tag.size() <= general.size() || !tag.starts_with(general)) return false;
  return tag[general.size()] == '-' || (general == "win" && is_digit(tag[general.size()]));
}

// Removes the next word, and the one space after it.
std::string take_word(std::string_view& line) {
  const std::string word(line.substr(0, line.find(' ')));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word;
}

class Reader {
 public:
  explicit Reader(const Location& file) : where_(file) {}

  ForeignList read() {
    size_t number = 0;
    BlockComment comment;
    for (const std::string& raw : split(where_.source->text, '\n')) {
      const std::string line(trimmed(raw));
      ++number;
      read_header(line);
      if (comment.take(line)) {
        ForeignEntry& entry = list_.entries.emplace_back(read_entry(line));
        entry.line = number;
        entry.comment.insert(0, comment.text());
      }
      where_.offset += raw.size() + 1;
    }
    if (open_set_ != nullptr) throw InputError(opened_at_, "this set is not closed by ']'");
    return std::move(list_);
  }

 private:
  // An excerpt without a header has nothing to be held to.
  bool has_header() const { return !list_.tag_sets.empty() || !declared_results_.empty(); }

  void read_switch(const std::string& line, const std::string& start, bool& value) const {
    if (!line.starts_with(start)) return;
    const std::string word = lowercase(line.substr(start.size()));
    if (word != "true" && word != "false") throw InputError(where_, "expected true or false");
    value = word == "true";
  }

  void read_header(const std::string& line) {
    if (open_set_ != nullptr) {
      if (!line.starts_with('#')) throw InputError(opened_at_, "this set is not closed by ']'");
      return read_members(line.substr(1));
    }
    read_switch(line, "# conflicts_allowed: ", list_.conflicts_allowed);
    read_switch(line, "# full_wildcard_support: ", full_wildcards_);
    const bool of_tags = line.starts_with("# tags: [");
    if (!of_tags && !line.starts_with("# results: [")) return;
    if (!list_.entries.empty()) throw InputError(where_, "the header must come before the first expectation");
    open_set_ = of_tags ? &list_.tag_sets.emplace_back() : &declared_results_;
    opened_at_ = where_;
    read_members(line.substr(line.find('[') + 1));
  }

  void read_members(const std::string& text) {
    const size_t close = text.find(']');
    for (const std::string& word : words(text.substr(0, close))) {
      if (open_set_ == &declared_results_) {
        check_result(word, known_results_);
        open_set_->push_back(word);
        continue;
      }
      const std::string tag = lowercase(word);
      if (set_of(tag) != nullptr) throw InputError(where_, formatted("the tag '{}' is declared twice", printable(tag)));
      open_set_->push_back(tag);
    }
    if (close == std::string::npos) return;
    if (close + 1 < text.size()) throw InputError(where_, "expected nothing after the set's ']'");
    open_set_ = nullptr;
  }

  const Strings* set_of(const std::string& tag) const {
    const auto found = std::ranges::find_if(list_.tag_sets, [&](const Strings& set) { return contains(set, tag); });
    return found == list_.tag_sets.end() ? nullptr : &*found;
  }

  void check_result(const std::string& result, const Strings& allowed) const {
    if (!contains(allowed, result)) throw InputError(where_, unknown_name("result", result, allowed));
  }

  // Removes `[ WORD... ]`.
  Strings take_list(std::string_view& line) const {
    const size_t close = line.find(" ]");
    if (!line.starts_with("[ ") || close == std::string_view::npos) throw InputError(where_, expected_line);
    const Strings items = words(line.substr(1, close - 1));
    if (items.empty()) throw InputError(where_, expected_line);
    line.remove_prefix(close + 2);
    return items;
  }

  // Checks the entry's tags, and finds the general ones that they imply.
  void place_tags(ForeignEntry& entry) const {
    std::map<const Strings*, std::string> taken;
    for (const std::string& tag : entry.tags) {
      const Strings* set = set_of(tag);
      // Dawn's own tools accept this, and its slow_tests.txt has such a line.
      if (set == nullptr) {
        entry.dead = formatted("The header does not declare its tag '{}'.", tag);
        continue;
      }
      if (const auto [first, is_new] = taken.emplace(set, tag); !is_new) {
        throw InputError(where_,
                         printable(formatted("'{}' and '{}' are of one tag set; expected one tag of each at most",
                                             first->second, tag)));
      }
      for (const std::string& general : *set) {
        if (is_kind_of(tag, general)) entry.implied_tags.push_back(general);
      }
    }
  }

  void check_wildcards(const std::string& test) const {
    for (size_t at = 0; at + 1 < test.size(); ++at) {
      if (test[at] == '*' && (at == 0 || test[at - 1] != '\\'))
        throw InputError(where_, "a '*' must end the test's name, unless the header has 'full_wildcard_support: true'");
    }
  }

  ForeignEntry read_entry(std::string_view line) const {
    ForeignEntry entry{.match = ForeignEntry::Match::glob};
    while (is_bug(std::string(line.substr(0, line.find(' '))))) entry.issues.push_back(take_word(line));
    if (line.starts_with("[ ")) {
      for (const std::string& tag : take_list(line)) entry.tags.push_back(lowercase(tag));
      if (!take_word(line).empty()) throw InputError(where_, expected_line);
    }
    entry.pattern = entry.test = take_word(line);
    if (entry.test.empty() || contains(entry.test, "\t")) throw InputError(where_, expected_line);
    entry.results = take_list(line);
    const bool is_comment = trimmed(line).starts_with('#') && !line.starts_with('#');
    if (!line.empty() && !is_comment) throw InputError(where_, "expected only a # comment after the results");
    entry.comment = line;
    std::ranges::sort(entry.tags);
    std::ranges::sort(entry.results);
    for (const std::string& result : entry.results)
      check_result(result, declared_results_.empty() ? known_results_ : declared_results_);
    if (has_header()) place_tags(entry);
    if (has_header() && !full_wildcards_) check_wildcards(entry.test);
    return entry;
  }

  const Strings known_results_ = {"Pass", "Failure", "Crash", "Timeout", "Skip", "Slow", "RetryOnFailure"};
  Location where_;
  Location opened_at_;
  ForeignList list_{.needs_all_tags = true};
  Strings declared_results_;
  Strings* open_set_ = nullptr;
  bool full_wildcards_ = false;
};

}  // namespace

ForeignList read_dawn_list(const Location& file) { return Reader(file).read(); }

}  // namespace attest

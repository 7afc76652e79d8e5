#include "audit/audit_foreign.h"

#include <boost/regex.hpp>
#include <set>

#include "base/format.h"
#include "expect/issue.h"

namespace attest {
namespace {

using enum Finding::Kind;
using Match = ForeignEntry::Match;

// Only `*` is special. A star in `text` fits only a star, so this also tells whether one glob contains another.
bool fits_glob(std::string_view glob, std::string_view text) {
  const size_t first = glob.find('*');
  if (first == std::string_view::npos) return glob == text;
  if (!text.starts_with(glob.substr(0, first))) return false;
  text.remove_prefix(first);
  const Strings parts = split(glob.substr(first + 1), '*');
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    const size_t at = text.find(parts[i]);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + parts[i].size());
  }
  return text.ends_with(parts.back());
}

bool holds_tag(const ForeignEntry& entry, const std::string& tag) {
  return contains(entry.tags, tag) || contains(entry.implied_tags, tag);
}

struct Item {
  const ForeignList& list;
  const ForeignEntry& entry;
  std::optional<boost::regex> regex;

  std::string where() const { return formatted("{}:{}", list.file, entry.line); }
  Finding finding(Finding::Kind kind, bool gates, std::string message) const {
    return {kind, gates, entry.test, where(), std::move(message)};
  }

  bool covers_tests_of(const ForeignEntry& other) const {
    if (entry.match == Match::prefix)
      return other.pattern.starts_with(entry.pattern) || other.general_name.starts_with(entry.pattern);
    if (entry.match == Match::glob) return fits_glob(entry.pattern, other.pattern);
    if (entry.pattern == other.pattern) return entry.match == Match::regex || other.match == Match::exact;
    // People write test names as patterns without escaping their dots.
    const bool is_a_name =
        other.match == Match::exact || other.pattern.find_first_of("\\^$*+?()[]{}|") == std::string::npos;
    try {
      return regex && is_a_name && boost::regex_search(other.pattern, *regex);
    } catch (const std::runtime_error&) {
      return false;  // The library gives up on a pattern that backtracks too much.
    }
  }

  bool covers_tags_of(const ForeignEntry& other) const {
    if (list.needs_all_tags)
      return std::ranges::all_of(entry.tags, [&](const std::string& tag) { return holds_tag(other, tag); });
    return entry.tags.empty() || (!other.tags.empty() && std::ranges::includes(entry.tags, other.tags));
  }

  // Different tags of one set keep two entries apart, unless one is a kind of the other.
  bool can_meet(const ForeignEntry& other) const {
    if (list.tag_sets.empty()) return covers_tags_of(other) || std::ranges::includes(entry.tags, other.tags);
    for (const Strings& set : list.tag_sets) {
      const auto own = std::ranges::find_first_of(entry.tags, set);
      const auto theirs = std::ranges::find_first_of(other.tags, set);
      if (own == entry.tags.end() || theirs == other.tags.end()) continue;
      if (!holds_tag(other, *own) && !holds_tag(entry, *theirs)) return false;
    }
    return true;
  }
};

void check_issues(const Item& item, const IssueCache& cache, ListSummary& summary, Findings& findings) {
  const Strings& issues = item.entry.issues;
  if (issues.empty()) {
    ++summary.without_issue;
    findings.push_back(item.finding(missing_issue, true, "It names no issue."));
  } else if (std::ranges::all_of(issues, is_placeholder)) {
    ++summary.with_placeholder;
    findings.push_back(item.finding(placeholder_issue, true, formatted("{} is a placeholder.", issues.front())));
  } else {
    ++summary.with_issue;
  }
  for (const std::string& issue : issues) {
    if (const auto found = check_issue_state(cache, issue))
      findings.push_back(item.finding(found->kind, found->gates, found->message));
  }
}

std::optional<Finding> check_overlap(const Item& item, const std::vector<Item>& items) {
  const ForeignEntry& entry = item.entry;
  std::optional<Finding> conflict;
  const Item* shadow = nullptr;
  bool overrides = false;  // Dawn takes the most specific entry, so one that undoes a wider one has a job.
  for (const Item& other : items) {
    const bool same_list = &other.list == &item.list;
    if (&other == &item || (!same_list && (item.list.format != "deqp" || other.list.format != "deqp"))) continue;
    if (!other.entry.dead.empty() || !other.covers_tests_of(entry)) continue;
    const bool same_tests = item.covers_tests_of(other.entry), by_specificity = item.list.needs_all_tags;
    if (other.entry.results == entry.results || (other.entry.skips() && !by_specificity)) {
      const bool twins = same_tests && other.entry.results == entry.results && item.covers_tags_of(other.entry);
      if (shadow == nullptr && other.covers_tags_of(entry) && (!twins || &other < &item)) shadow = &other;
      // Chromium's runner refuses two lines for one pattern that can meet, even if they agree.
      const bool is_refused = by_specificity && !item.list.conflicts_allowed && same_tests && other.can_meet(entry);
      if (is_refused && &other < &item && !item.covers_tags_of(other.entry)) {
        conflict = item.finding(conflicting, true,
                                formatted("{} lists the same tests for some of the same machines.", other.where()));
      }
    } else if (other.can_meet(entry) &&
               (by_specificity ? same_tests && &other < &item : !entry.skips() && (!same_tests || &other < &item))) {
      conflict = item.finding(conflicting, same_list && !item.list.conflicts_allowed,
                              formatted("It says {}, and {} says {}.", joined(entry.results, " "), other.where(),
                                        joined(other.entry.results, " ")));
    } else {
      overrides |= by_specificity && !same_tests && other.can_meet(entry);
    }
  }
  if (shadow == nullptr || overrides) return conflict;
  return item.finding(shadowed, true,
                      formatted("{} covers it already: {} [ {} ].", shadow->where(), shadow->entry.test,
                                joined(shadow->entry.results, " ")));
}

std::string vendor_of(const std::string& tag) {
  const std::string word = tag.substr(0, tag.find_first_of("-_"));
  return contains({"amd", "apple", "arm", "imagination", "intel", "nvidia", "qualcomm", "samsung"}, word) ? word : "";
}

// A list that knows a dozen vendors never has a failure on all, so three make the point.
void check_vendors(const std::vector<Item>& items, Findings& findings) {
  constexpr size_t many_vendors = 3;
  std::map<std::pair<const ForeignList*, std::string>, std::set<std::string>> vendors;
  for (const Item& item : items) {
    for (const std::string& tag : item.entry.tags) {
      if (!vendor_of(tag).empty()) vendors[{&item.list, item.entry.pattern}].insert(vendor_of(tag));
    }
  }
  for (const Item& item : items) {
    const auto found = vendors.extract({&item.list, item.entry.pattern});
    if (found.empty() || found.mapped().size() < many_vendors) continue;
    findings.push_back(item.finding(every_vendor, false,
                                    formatted("It is listed for {}. Suspect shared code or the test.",
                                              joined({found.mapped().begin(), found.mapped().end()}, ", "))));
  }
}

// Another runner may not survive a hang, a crash or a lack of memory, so a comment that names one justifies a skip.
bool needs_its_skip(const ForeignEntry& entry) {
  static const boost::regex reasons(
      R"(\b(tim(e|es|ed|ing)[ -]?outs?|slow\w*|too long|forever|hang\w*|hung|freez\w*|dead-?lock\w*|lock\w*[ -]?ups?)"
      R"(|crash\w*|segfault\w*|panic\w*|reboot\w*|kill\w*|wedg\w*|(gpu|device) (resets?|los[st])|oom\w*)"
      R"(|(exhaust\w*|out[ -]of|too much|(a lot|lots) of|not enough|insufficient|(uses?|eats?) (up|all))\W+(\S+\s+){0,4}(memory|v?ram))"
      R"(|(memory|v?ram)\W+(\w+\W+){0,2}(exhaust\w*|usage|use|pressure|limits?|hogs?|hungry|runs out))\b)",
      boost::regex::icase);
  return boost::regex_search(entry.comment, reasons);
}

std::vector<Item> items_of(const std::vector<ForeignList>& lists) {
  std::vector<Item> items;
  for (const ForeignList& list : lists) {
    for (const ForeignEntry& entry : list.entries) {
      items.push_back({list, entry});
      if (entry.match != Match::regex) continue;
      if (boost::regex regex(entry.pattern, boost::regex::perl | boost::regex::no_except); regex.status() == 0)
        items.back().regex = regex;
    }
  }
  return items;
}

}  // namespace

void audit_foreign_lists(const std::vector<ForeignList>& lists, const IssueCache& issues, Audit& audit) {
  const std::vector<Item> items = items_of(lists);
  for (const ForeignList& list : lists) audit.lists.push_back({list.format, list.file, list.entries.size()});
  for (const Item& item : items) {
    const ForeignEntry& entry = item.entry;
    ListSummary& summary = audit.lists[&item.list - lists.data()];
    ++summary.by_result[joined(entry.results, " ")];
    for (const std::string& tag : entry.tags.empty() ? Strings{"(everywhere)"} : entry.tags) ++summary.by_tag[tag];
    check_issues(item, issues, summary, audit.findings);
    if (!entry.dead.empty()) audit.findings.push_back(item.finding(matches_nothing, true, entry.dead));
    if (!entry.doubt.empty()) audit.findings.push_back(item.finding(matches_nothing, false, entry.doubt));
    if (entry.dead.empty()) {
      if (!entry.overreach.empty()) audit.findings.push_back(item.finding(too_broad, true, entry.overreach));
      if (auto finding = check_overlap(item, items)) audit.findings.push_back(std::move(*finding));
    }
    // PyTorch's list has no expected failures to turn a skip into.
    if (entry.skips() && item.list.format != "pytorch" && !needs_its_skip(entry)) {
      audit.findings.push_back(
          item.finding(needless_skip, false,
                       "Unless it hangs or kills the machine, an expected failure would show when it is fixed."));
    }
  }
  check_vendors(items, audit.findings);
}

}  // namespace attest

#include "audit/test_skips.h"

#include <boost/regex.hpp>
#include <set>

#include "audit/foreign_list.h"
#include "base/format.h"
#include "expect/issue.h"

namespace attest {
namespace {

using enum Finding::Kind;
using Rows = std::vector<size_t>;

constexpr size_t max_reason_size = 160;

std::string reason_of(const Result& skip) { return first_line(skip.message).substr(0, max_reason_size); }

bool is_expected_failure(const Result& skip) { return contains(skip.route, "xfail"); }

std::string mechanism_of(const Result& skip) {
  if (skip.message.starts_with("skipIfRocm")) return "skipIfRocm";
  return skip.route.empty() ? "skip" : skip.route.front();
}

// PyTorch makes a copy of each test for each device, and skips the copies that are not meant to run.
bool is_for_another_device(const Result& skip) {
  static const boost::regex reasons("(Only runs|Doesn't run) on .*");
  return boost::regex_match(reason_of(skip), reasons);
}

bool names_hardware(const std::string& reason) {
  static const boost::regex names(
      R"(sm[ _]?\d\d|gfx\d|\bmi ?\d\d\d|\b[ahb][12]00\b|rocm|\bhip\b|navi|[rc]dna|volta|turing|ampere|\bada\b|hopper)"
      R"(|blackwell|jetson|compute capability|\barch\b|architecture)",
      boost::regex::icase);
  return boost::regex_search(reason, names);
}

bool cites_an_issue(const Result& skip) { return !std::ranges::all_of(issues_cited_by(skip), is_placeholder); }

class SkipAuditor {
 public:
  SkipAuditor(ResultTable& table, Audit& audit)
      : table_(table),
        audit_(audit),
        skips_(table.where(table.with(Outcome::skipped), [&](size_t row) { return table.result(row).is_test(); })) {
    for (size_t row = 0; row < table.size(); ++row) {
      if (table.result(row).is_test()) rows_of_test_[table.result(row).case_id].push_back(row);
    }
  }

  void summarise_lanes() {
    std::map<std::string, ListSummary> lanes;
    for (const size_t row : members(skips_)) {
      ListSummary& lane = lanes.try_emplace(label_of(row), ListSummary{"suite", label_of(row)}).first->second;
      const Result& skip = table_.result(row);
      ++lane.expectations;
      ++lane.by_result[mechanism_of(skip)];
      ++(cites_an_issue(skip)            ? lane.with_issue
         : issues_cited_by(skip).empty() ? lane.without_issue
                                         : lane.with_placeholder);
    }
    for (auto& [label, lane] : lanes) audit_.lists.push_back(std::move(lane));
  }

  void find_untracked(const Rules& rules) {
    Bits untracked = table_.where(skips_, [&](size_t row) { return !cites_an_issue(table_.result(row)); });
    for (auto rule = rules.begin(); rule != rules.end() && untracked.any(); ++rule) untracked -= table_.matching(*rule);
    for (const Rows& rows : by_reason(untracked)) {
      const char* verb = is_expected_failure(table_.result(rows[0])) ? "expects to fail" : "skips";
      add(missing_issue, false, rows,
          formatted("No issue or rule tracks {} that the suite {} with \"{}\".", count_tests(rows), verb,
                    reason(rows)));
    }
  }

  void find_closed_issues(const IssueCache& issues) {
    std::map<std::string, Rows> by_issue;
    for (const size_t row : members(skips_)) {
      for (const std::string& issue : issues_cited_by(table_.result(row))) by_issue[issue].push_back(row);
    }
    for (const auto& [issue, rows] : by_issue) {
      if (const std::optional<Finding> found = check_issue_state(issues, issue))
        add(found->kind, found->gates, rows,
            formatted("{} It is the reason for {}.", found->message, count_tests(rows)));
    }
  }

  void find_tests_that_run_nowhere() {
    std::set<std::string> lanes;
    for (const auto& [test, rows] : rows_of_test_) {
      for (const size_t row : rows) lanes.insert(label_of(row));
    }
    if (lanes.size() < 2) return;
    std::map<std::string, Rows> by_reasons;
    for (const auto& [test, rows] : rows_of_test_) {
      if (std::ranges::any_of(rows, [&](size_t row) { return has_run(row); })) continue;
      std::set<std::string> reasons;
      for (const size_t row : rows) {
        if (skips_[row]) reasons.insert(formatted("on {} with \"{}\"", label_of(row), reason_of(table_.result(row))));
      }
      if (!reasons.empty() && !is_a_spare_copy(test))
        by_reasons[joined({reasons.begin(), reasons.end()}, ", and ")].push_back(rows[0]);
    }
    for (const auto& [reasons, rows] : largest_first(by_reasons))
      add(skipped_everywhere, false, rows, formatted("No lane runs {}: skipped {}.", count_tests(rows), reasons));
  }

  void find_capabilities() {
    for (const Rows& rows : by_reason(skips_)) {
      if (!names_hardware(reason(rows))) continue;
      std::set<const Lane*> skipping, running;
      for (const size_t skip : rows) {
        skipping.insert(&table_.lane(skip));
        for (const size_t row : rows_of_test_[table_.result(skip).case_id]) {
          if (table_.result(row).outcome != Outcome::skipped && has_run(row)) running.insert(&table_.lane(row));
        }
      }
      if (const Strings lacking = capabilities_between(skipping, running); !lacking.empty()) {
        add(arch_list, false, rows,
            formatted("\"{}\" keeps {} from just the lanes that lack {}. A test for that holds on other arches too.",
                      reason(rows), count_tests(rows), joined(lacking, " or ")));
      }
    }
  }

 private:
  // Those that every running lane has, and no skipping one.
  static Strings capabilities_between(const std::set<const Lane*>& skipping, const std::set<const Lane*>& running) {
    Strings found;
    if (running.empty()) return found;
    for (const auto& capability : (*running.begin())->facts.caps) {
      const auto all_say = [&](const std::set<const Lane*>& lanes, bool value) {
        return std::ranges::all_of(lanes, [&](const Lane* lane) {
          return lane->facts.caps.contains(capability.first) && lane->facts.caps.at(capability.first) == value;
        });
      };
      if (all_say(running, true) && all_say(skipping, false)) found.push_back("caps." + capability.first);
    }
    return found;
  }

  static std::vector<std::pair<std::string, Rows>> largest_first(const std::map<std::string, Rows>& groups) {
    std::vector<std::pair<std::string, Rows>> sorted(groups.begin(), groups.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& group) { return group.second.size(); });
    return sorted;
  }

  std::vector<Rows> by_reason(const Bits& skips) const {
    std::map<std::string, Rows> groups;
    for (const size_t row : members(skips)) {
      const Result& skip = table_.result(row);
      if (!is_a_spare_copy(skip.case_id)) groups[mechanism_of(skip) + " " + reason_of(skip)].push_back(row);
    }
    std::vector<Rows> sorted;
    for (auto& [key, rows] : largest_first(groups)) sorted.push_back(std::move(rows));
    return sorted;
  }

  // A lane that lacks the device may skip such a copy for another reason first.
  bool is_a_spare_copy(const std::string& test) const {
    return std::ranges::any_of(rows_of_test_.at(test),
                               [&](size_t row) { return skips_[row] && is_for_another_device(table_.result(row)); });
  }

  bool has_run(size_t row) const {
    const Result& result = table_.result(row);
    if (!skips_[row]) return result.outcome != Outcome::not_run;
    if (!contains(result.route, "module")) return is_expected_failure(result);
    // Another lane lists the module's tests, and not the module.
    return std::ranges::any_of(rows_of_test_, [&](const auto& test) {
      return test.first.starts_with(result.test + "::") || test.first.starts_with(result.test + ".");
    });
  }

  std::string label_of(size_t row) const {
    const Lane& lane = table_.lane(row);
    return lane.facts.arch.empty() ? lane.name : formatted("{} ({})", lane.name, lane.facts.arch);
  }

  std::string reason(const Rows& rows) const { return reason_of(table_.result(rows[0])); }

  std::string count_tests(const Rows& rows) const {
    std::set<std::string> tests;
    for (const size_t row : rows) tests.insert(table_.result(row).case_id);
    return counted(tests.size(), "test");
  }

  void add(Finding::Kind kind, bool gates, const Rows& rows, std::string message) {
    const Result& example = table_.result(rows[0]);
    audit_.findings.push_back({kind, gates, example.case_id, example.where, std::move(message)});
  }

  ResultTable& table_;
  Audit& audit_;
  Bits skips_;
  std::map<std::string, Rows> rows_of_test_;
};

}  // namespace

Strings issues_cited_by(const Result& result) {
  if (!result.is_test() || result.outcome != Outcome::skipped) return {};
  static const boost::regex tracker_key(R"(\b[A-Z]{3,}-\d+\b)");
  Strings issues = issues_in(result.message);
  if (boost::smatch key; boost::regex_search(result.message, key, tracker_key)) issues.push_back(key.str());
  return issues;
}

void audit_test_skips(const Rules& rules, ResultTable& table, const IssueCache& issues, Audit& audit) {
  SkipAuditor auditor(table, audit);
  auditor.summarise_lanes();
  auditor.find_untracked(rules);
  auditor.find_closed_issues(issues);
  auditor.find_tests_that_run_nowhere();
  auditor.find_capabilities();
}

}  // namespace attest

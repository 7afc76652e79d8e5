#include "dashboard/rule_views.h"

#include "base/date.h"
#include "system/program.h"

namespace attest {
namespace {

// When each line was written. Empty if git does not know the file.
Strings line_dates(const Path& file) try {
  const Path real = canonical(file);
  const ProgramOutput blame = run_program({"git", "-C", real.parent_path(), "blame", "--no-textconv",
                                           "--line-porcelain", "-w", "-M", "--", real.filename()});
  Strings dates;
  for (const std::string& line : split(blame.out, '\n')) {
    if (line.starts_with("author-time "))
      dates.push_back(date_of(static_cast<int64_t>(parse_number(words(line).back()).value_or(0))));
  }
  return dates;
} catch (const std::system_error&) {
  return {};
}

}  // namespace

std::vector<RuleView> view_rules(const Rules& rules, const Audit& audit, const std::vector<Report>& latest,
                                 const std::map<std::string, int64_t>& first_seen) {
  std::map<std::string, RuleView> views;
  for (RuleSummary summary : audit.rules) {
    // The site may be public, and this machine's folders mean nothing to its readers.
    const Path place = summary.where;
    if (place.is_absolute()) summary.where = place.parent_path().filename() / place.filename();
    views[summary.id].summary = summary;
  }
  for (Finding finding : audit.findings) {
    finding.where.clear();
    views.try_emplace(finding.rule, RuleView{.summary = {finding.rule}}).first->second.findings.push_back(finding);
  }
  std::map<std::string, Strings> dates;
  for (const Rule& rule : rules) {
    const std::string& file = rule.location.source->name;
    if (!dates.contains(file)) dates[file] = line_dates(file);
    if (rule.location.line() <= dates[file].size()) views[rule.id].since = dates[file][rule.location.line() - 1];
  }
  for (const Report& report : latest) {
    for (const Result& result : report.results) {
      if (result.rule.empty()) continue;
      if (!views.contains(result.rule))
        views[result.rule] = {.summary = {.id = result.rule, .issue = result.issue}, .audited = false};
      views[result.rule].hidden += result.verdict == Verdict::known;
    }
  }
  std::vector<RuleView> sorted;
  for (auto& [id, view] : views) {
    if (first_seen.contains(id) && (view.since.empty() || date_of(first_seen.at(id)) < view.since))
      view.since = date_of(first_seen.at(id));
    sorted.push_back(std::move(view));
  }
  std::ranges::stable_sort(sorted, std::greater(), &RuleView::hidden);
  return sorted;
}

}  // namespace attest

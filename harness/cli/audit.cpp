#include "audit/against.h"
#include "audit/audit_foreign.h"
#include "audit/audit_rules.h"
#include "audit/github.h"
#include "audit/render.h"
#include "audit/test_skips.h"
#include "base/date.h"
#include "cli/audited_cases.h"
#include "cli/flags.h"
#include "cli/untried.h"
#include "expect/issue.h"
#include "expect/rule_file.h"
#include "results/json.h"
#include "system/scratch.h"

namespace attest {
namespace {

struct AuditFlags {
  Strings reports;
  RuleFlags rules;
  ElsewhereFlags elsewhere;
  HistoryFlags history;
  PageFlags page;
  Strings cases;
  Strings only;
  Strings imports;
  Strings fail_on;
  std::string today = utc_date();
  std::string against;
  std::string cache = default_issue_cache();
  double max_wait = GitHub().max_wait;
  bool sync = false;
  bool partial = false;
};

void compare_with_commit(const AuditFlags& flags, const Expectations& now, const AuditBasis& basis, Audit& audit) {
  const ScratchFolder scratch;
  if (flags.rules.path().empty()) throw InputError("--against needs rules to compare, not --expectations none");
  const Path old_rules = export_from_git(flags.against, flags.rules.path(), scratch.path() / "rules");
  const Expectations before =
      exists(old_rules) ? load_expectations(old_rules, basis.vocabulary, Placeholders::allow) : Expectations();
  std::ranges::move(rules_given_up(before, now, basis.known_cases, basis.audited_lanes(), basis.vocabulary),
                    std::back_inserter(audit.findings));
  int copies = 0;
  for (const std::string& source : audited_sources(flags.cases)) {
    const bool is_a_suite = !contains(source, "/") && is_directory(Installation().suites() / source);
    if (is_a_suite || !exists(Path(source))) continue;
    const Path old = export_from_git(flags.against, source, scratch.path() / std::to_string(++copies));
    if (!exists(old) || is_empty(old)) continue;
    try {
      if (auto finding = cases_given_up(case_ids_in({old}), case_ids_in({source}), source))
        audit.findings.push_back(*finding);
    } catch (const InputError& error) {
      audit.findings.push_back(
          {Finding::Kind::coverage_given_up, false, "(cases)", source,
           "Its earlier cases cannot be read apart from other folders: " + first_line(error.what())});
    }
  }
  audit.against = flags.against;
}

void audit_own_rules(const AuditFlags& flags, std::vector<Report> reports, const Expectations& expectations,
                     const Vocabulary& vocabulary, const IssueCache& issues, std::optional<History>& history,
                     Audit& audit) {
  for (Report& other : flags.elsewhere.read(vocabulary)) reports.push_back({.lanes = std::move(other.lanes)});
  Strings known_rules;
  for (const Rule& rule : expectations.rules) known_rules.push_back(rule.id);
  for (const std::string& id : flags.only) {
    if (!contains(known_rules, id)) throw InputError(unknown_name("rule", id, known_rules));
  }
  KnownCases known_cases = audited_cases(flags.cases, reports);
  const AuditBasis basis{known_cases,
                         reports,
                         issues,
                         vocabulary,
                         flags.only,
                         history ? &*history : nullptr,
                         untried_cases(reports, flags.partial)};
  audit_rules(expectations, basis, audit);
  if (!flags.against.empty()) compare_with_commit(flags, expectations, basis, audit);
}

IssueCache issue_states(const AuditFlags& flags, const Rules& rules, const std::vector<ForeignList>& lists,
                        const std::vector<Report>& reports, Audit& audit) {
  std::set<std::string> references;
  const auto add = [&](const std::string& issue) {
    if (const auto reference = github_reference(issue)) references.insert(*reference);
  };
  for (const Rule& rule : rules) add(rule.issue);
  for (const ForeignList& list : lists) {
    for (const ForeignEntry& entry : list.entries) std::ranges::for_each(entry.issues, add);
  }
  for (const Report& report : reports) {
    for (const Result& result : report.results) std::ranges::for_each(issues_cited_by(result), add);
  }
  IssueCache cache = read_issue_cache(flags.cache);
  if (flags.sync) {
    GitHub github = GitHub::from_environment();
    github.max_wait = flags.max_wait;
    audit.incomplete = sync_issues(github, references, cache);
    write_issue_cache(flags.cache, cache);
  }
  audit.unsynced_issues =
      std::ranges::count_if(references, [&](const std::string& reference) { return !cache.contains(reference); });
  return cache;
}

Strings gating_words(const Strings& lists) {
  Strings valid = names_of<Finding::Kind>();
  valid.insert(valid.end(), {"problems", "all", "none"});
  return chosen_words(lists.empty() ? Strings{"problems"} : lists, valid, "kind of finding");
}

int audit(const AuditFlags& flags) {
  const Strings fail_on = gating_words(flags.fail_on);
  const Document::Style style = flags.page.style();
  Audit audit{parse_date(flags.today, start_of_text("--today", flags.today))};
  std::vector<ForeignList> lists;
  for (const std::string& argument : flags.imports) lists.push_back(read_foreign_list(argument));
  const bool own = lists.empty() || !flags.rules.expectations.empty() || !flags.reports.empty() ||
                   !flags.against.empty() || !flags.history.path.empty();
  const Vocabulary vocabulary = Backends().vocabulary();
  std::vector<Report> reports = read_reports(flags.reports);
  // The shipped rules are about attest's own cases.
  const auto is_ingested = [](const Report& report) { return std::ranges::all_of(report.results, &Result::is_test); };
  const bool has_no_rules =
      !own || (flags.rules.are_shipped() && !reports.empty() && std::ranges::all_of(reports, is_ingested));
  const Expectations expectations = has_no_rules ? Expectations() : flags.rules.load(vocabulary);
  const auto database = own ? flags.history.open_or_default() : nullptr;
  std::optional<History> history;
  if (database) history.emplace(*database);
  if (history && reports.empty() && !flags.history.path.empty()) reports = history->latest_reports();
  const IssueCache issues = issue_states(flags, expectations.rules, lists, reports, audit);
  if (own) audit_own_rules(flags, std::move(reports), expectations, vocabulary, issues, history, audit);
  audit_foreign_lists(lists, issues, audit);
  for (Finding& finding : audit.findings) {
    finding.gates = (finding.gates && contains(fail_on, "problems")) || contains(fail_on, "all") ||
                    contains(fail_on, name_of(finding.kind));
  }
  print(flags.page.json ? to_json(audit) : render_audit(audit, style, flags.page.all));
  return audit.exit_status();
}

}  // namespace

Command audit_command() {
  const auto flags = std::make_shared<AuditFlags>();
  return Command{"audit",
                 "Say what each rule hides, whether it is still needed, and whether it blames the right thing",
                 {"attest audit nightly/*/report.json --sync", "attest audit --against origin/main --markdown",
                  "attest audit --import dawn:expectations.txt"},
                 {{"reports", &flags->reports, "REPORT", "Results to hold the rules to"}},
                 [flags](const Invocation&) { return audit(*flags); }}
      .with(flags->rules.options())
      .with(flags->elsewhere.options())
      .with(
          {{"--cases", &flags->cases, "SUITE|FILE|DIR", "The cases to count (default: the shipped suites and ./cases)"},
           flags->history.option("Tell stale rules from flaky ones by this history (default: attest-history.db if it "
                                 "exists; or none). With no report, audit its latest runs"),
           {"--partial", &flags->partial, "", "Call a rule stale although the reports lack some of its cases"},
           {"--rule", &flags->only, "ID", "Audit only this rule, and list its cases; repeatable"},
           {"--import", &flags->imports, "FORMAT:FILE", "Audit a list of dawn, deqp or pytorch; repeatable"},
           {"--against", &flags->against, "GITREF", "Also show the coverage given up since that commit"},
           {"--today", &flags->today, "DATE", "The date for `expires` (default: today, in UTC)"},
           {"--fail-on", &flags->fail_on, "KIND,...",
            "Kinds of finding that exit 1, or problems (default), all or none"},
           {"--sync", &flags->sync, "", "Ask GitHub for the issues' states; nothing else uses the network"},
           {"--issue-cache", &flags->cache, "FILE", "Where those are kept (default: ~/.cache/attest/issues.json)"},
           {"--max-wait", &flags->max_wait, "SECONDS", "How long --sync may wait for rate limits (default: 120)"}})
      .with(flags->page.options());
}

}  // namespace attest

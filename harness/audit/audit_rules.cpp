#include "audit/audit_rules.h"

#include "audit/capability.h"
#include "audit/limits.h"
#include "audit/rule_overlap.h"
#include "audit/test_skips.h"
#include "audit/vendors.h"
#include "base/format.h"
#include "expect/issue.h"
#include "render/terminal.h"

namespace attest {
namespace {

using enum Finding::Kind;

// Its path counts from the project's root, which is some folder above the rule file.
bool write_up_exists(const Rule& rule) {
  std::error_code ignored;
  for (Path folder = weakly_canonical(absolute(Path(rule.location.source->name))); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (exists(folder / rule.issue, ignored)) return true;
  }
  return exists(Path(rule.issue), ignored);
}

void check_tracking(const Rule& rule, const IssueCache& issues, Audit& audit) {
  if (!rule.expires.empty() && rule.expires < audit.today) {
    audit.findings.push_back(problem(expired, rule, formatted("It expired on {}.", rule.expires)));
  }
  if (is_write_up(rule.issue) && !write_up_exists(rule)) {
    audit.findings.push_back(problem(missing_issue, rule, formatted("Its write-up {} does not exist.", rule.issue)));
  }
  if (auto finding = check_issue_state(issues, rule.issue)) {
    finding->rule = rule.id;
    finding->where = rule.location.label();
    if (finding->gates &&
        std::ranges::any_of(rule.facts(), [](const std::string& fact) { return fact.starts_with("version."); })) {
      finding->gates = false;
      finding->message += " The rule names a version, so it may still serve releases without the fix.";
    }
    audit.findings.push_back(*finding);
  }
}

void check_limits(const Rule& rule, const std::vector<const Result*>& failures, Findings& findings) {
  const Strings missing = missing_limits(rule);
  if (missing.empty()) return;
  Strings fitting;
  if (!failures.empty()) {
    Rule fitted = rule;
    fit_limits(fitted, failures);
    if (fitted.signatures != rule.signatures) fitting.push_back("signature: " + signature_text(fitted));
    if (fitted.max_error != rule.max_error) fitting.push_back("max_error: " + shortest(*fitted.max_error));
  }
  findings.push_back(
      advice(unbounded, rule,
             formatted("Without {}, it would also excuse another bug in its cases.", joined(missing, " and ")),
             joined(fitting, ", ")));
}

void check_requirement(const Requirement& required, const std::vector<const Lane*>& lanes, Findings& findings) {
  const auto in_scope = [&](const Lane* lane) { return required.scope.holds({nullptr, lane}); };
  if (std::ranges::none_of(lanes, in_scope) ||
      std::ranges::any_of(lanes, [&](const Lane* lane) { return required.applies_to(*lane); }))
    return;
  findings.push_back({matches_nothing, false, required.id, required.location.label(),
                      "This requirement applies to none of these lanes."});
}

RuleSummary summary_of(const Rule& rule, const ResultTable& table, const Bits& matched, const IssueCache& issues) {
  const IssueState* state = cached_state(issues, rule.issue);
  return {.id = rule.id,
          .where = rule.location.label(),
          .expect = rule.expect_text(),
          .issue = rule.issue,
          .issue_state = state != nullptr ? name_of(state->state) : "",
          .expires = rule.expires,
          .reason = rule.reason,
          .failed = table.hidden(rule, matched).count(),
          .passed = (matched & table.with(Outcome::pass)).count(),
          .skipped = (matched & table.with(Outcome::skipped)).count()};
}

}  // namespace

std::vector<AuditedLane> AuditBasis::audited_lanes() const {
  std::vector<AuditedLane> distinct;
  const auto key = [](const Lane& lane) {
    return std::tie(lane.name, lane.backend, lane.facts.platform, lane.facts.arch, lane.facts.caps, lane.facts.versions,
                    lane.env);
  };
  for (const Report& report : reports) {
    for (const Lane& lane : report.lanes) {
      const auto same = [&](const AuditedLane& other) { return key(*other.lane) == key(lane); };
      if (lane.absent.empty() && std::ranges::none_of(distinct, same)) distinct.push_back({&lane});
    }
  }
  return distinct;
}

void audit_rules(const Expectations& expectations, const AuditBasis& basis, Audit& audit) {
  const Rules& rules = expectations.rules;
  const std::vector<AuditedLane> given = basis.audited_lanes();
  const RuleOverlap overlap(rules, basis.known_cases, given, basis.vocabulary);
  Evidence evidence(basis.reports, basis.untried, basis.vocabulary);
  if (basis.history != nullptr) evidence.consult(*basis.history, rules);
  ResultTable& table = evidence.table();
  Vendors vendors(table);
  std::vector<const Lane*> lanes;
  for (const Report& report : basis.reports) {
    for (const Lane& lane : report.lanes) lanes.push_back(&lane);
  }
  audit.cases = basis.known_cases.size();
  audit.results = table.size();
  audit.arches = overlap.arches();
  for (const AuditedLane& audited : given)
    audit.lanes.push_back(formatted("{} ({})", audited.lane->name, describe_lane(*audited.lane)));
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) audit.findings.push_back(std::move(*finding));
  };
  for (size_t i = 0; i < rules.size(); ++i) {
    const Rule& rule = rules[i];
    if (!basis.only.empty() && !contains(basis.only, rule.id)) continue;
    const Bits matched = table.matching(rule);
    RuleSummary& summary = audit.rules.emplace_back(summary_of(rule, table, matched, basis.issues));
    summary.cases = overlap.cases(i).count();
    summary.cases_by_arch = overlap.cases_by_arch(i);
    if (!basis.only.empty()) {
      for (const size_t row : members(overlap.cases(i))) summary.case_ids.push_back(basis.known_cases.id(row));
    }
    check_tracking(rule, basis.issues, audit);
    check_limits(rule, table.results(table.excused(rule, matched)), audit.findings);
    overlap.add_findings(i, matched.any(), audit.findings);
    evidence.add_findings(rule, matched, audit.findings);
    add(find_capability(rule, lanes, table, basis.vocabulary));
    add(vendors.check(rule, matched));
  }
  if (!basis.only.empty()) return;
  add(vendors.check_unruled(rules));
  audit_test_skips(rules, table, basis.issues, audit);
  for (const Requirement& required : expectations.requirements) check_requirement(required, lanes, audit.findings);
}

}  // namespace attest

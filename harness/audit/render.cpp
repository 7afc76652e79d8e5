#include "audit/render.h"

#include "audit/json_fields.h"
#include "base/format.h"

namespace attest {

namespace {

using std::to_string;

constexpr size_t max_rows = 50;
constexpr size_t max_findings_of_a_kind = 10;

class Page {
 public:
  Page(const Audit& audit, Document::Style style, bool all) : audit_(audit), document_(style, all) {}

  std::string render() {
    if (audit_.cases > 0) rules();
    for (const ListSummary& summary : audit_.lists) list(summary);
    for (const bool gates : {false, true}) {
      for (const std::string& name : names_of<Finding::Kind>()) findings(*enum_from<Finding::Kind>(name), gates);
    }
    conclusion();
    return document_.text();
  }

 private:
  void rules() {
    document_.paragraph(
        formatted("{}, over {} on {}{}.", counted(audit_.rules.size(), "rule"), counted(audit_.cases, "case"),
                  audit_.lanes.empty() ? "any lane that they can match" : counted(audit_.lanes.size(), "lane"),
                  audit_.results > 0 ? ", with " + counted(audit_.results, "result") : ""));
    for (const std::string& lane : audit_.lanes) document_.item(lane);
    std::vector<RuleSummary> sorted = audit_.rules;
    std::ranges::stable_sort(sorted, std::greater(), &RuleSummary::cases);
    std::vector<Strings> rows = {{"rule", "expects", "cases", "on", "failed", "passed", "skipped", "issue"}};
    for (const RuleSummary& rule : sorted) {
      Strings arches;
      for (const auto& [arch, count] : rule.cases_by_arch) arches.push_back(arch);
      rows.push_back({rule.id, rule.expect, to_string(rule.cases),
                      arches.size() > 3 ? to_string(arches.size()) + " arches" : joined(arches, " "),
                      to_string(rule.failed), to_string(rule.passed), to_string(rule.skipped),
                      rule.issue + (rule.issue_state.empty() ? "" : " (" + rule.issue_state + ")")});
    }
    for (Strings& row : rows) row.erase(row.begin() + 4, row.begin() + (audit_.results == 0 ? 7 : 4));
    if (rows.size() > 1) document_.table(rows, max_rows);
    rows = {{"arch", "cases skipped", "cases allowed to fail"}};
    for (const ArchSummary& arch : audit_.arches)
      rows.push_back({arch.arch, to_string(arch.skipped), to_string(arch.excused)});
    if (rows.size() > 1) document_.table(rows, max_rows);
    for (const RuleSummary& rule : audit_.rules) {
      if (!rule.case_ids.empty()) document_.heading("The cases of " + rule.id);
      for (const std::string& id : rule.case_ids) document_.item(id);
    }
  }

  void list(const ListSummary& list) {
    Strings results;
    for (const auto& [result, count] : list.by_result) results.push_back(formatted("{} {}", count, result));
    document_.paragraph(formatted("{}: {}{}. {} cite an issue, {} a placeholder, and {} nothing.", list.file,
                                  counted(list.expectations, list.format == "suite" ? "skipped test" : "expectation"),
                                  results.empty() ? "" : " (" + joined(results, ", ") + ")", list.with_issue,
                                  list.with_placeholder, list.without_issue));
    if (list.by_tag.size() < 2) return;
    std::vector<std::pair<std::string, size_t>> tags(list.by_tag.begin(), list.by_tag.end());
    std::ranges::stable_sort(tags, std::greater(), [](const auto& tag) { return tag.second; });
    std::vector<Strings> rows = {{"tag", "expectations"}};
    for (const auto& [tag, count] : tags) rows.push_back({tag, to_string(count)});
    document_.table(rows, max_findings_of_a_kind);
  }

  void findings(Finding::Kind kind, bool gates) {
    Findings found;
    std::ranges::copy_if(audit_.findings, std::back_inserter(found),
                         [&](const Finding& f) { return f.kind == kind && f.gates == gates; });
    if (found.empty()) return;
    document_.heading(formatted("{}: {} ({})", gates ? "Problem" : "Advice", name_of(kind), found.size()));
    document_.list(found, max_findings_of_a_kind, [&](const Finding& each) {
      document_.item(each.rule + (each.where.empty() ? "" : " (" + each.where + ")"), {each.message}, each.suggestion);
    });
  }

  void conclusion() {
    if (!audit_.against.empty() &&
        std::ranges::count(audit_.findings, Finding::Kind::coverage_given_up, &Finding::kind) == 0) {
      document_.paragraph(formatted("No coverage is given up since {}.", audit_.against));
    }
    if (audit_.results == 0 && !audit_.rules.empty())
      document_.paragraph("Name reports to learn which rules are stale or too broad.");
    if (audit_.unsynced_issues > 0)
      document_.paragraph(
          formatted("The state of {} is unknown; --sync asks.", counted(audit_.unsynced_issues, "GitHub issue")));
    if (!audit_.incomplete.empty()) document_.paragraph(audit_.incomplete);
    document_.paragraph(formatted("{}: {}, {} of advice.", status_word(audit_.exit_status()),
                                  counted(audit_.gating(), "problem"),
                                  counted(audit_.findings.size() - audit_.gating(), "piece")));
  }

  const Audit& audit_;
  Document document_;
};

}  // namespace

std::string to_json(const Audit& audit) {
  Json json = {{"version", 1}};
  json.update(as_json(audit));
  return dump(json, 1) + "\n";
}

std::string render_audit(const Audit& audit, Document::Style style, bool all) {
  return Page(audit, style, all).render();
}

}  // namespace attest

#pragma once

#include "audit/audit.h"
#include "protocol/json_fields.h"

// The JSON names of an audit's parts.
namespace attest {

void fields(Finding& finding, auto&& field) {
  field("kind", finding.kind);
  field("gates", finding.gates);
  field("rule", finding.rule);
  field("where", finding.where);
  field("message", finding.message);
  field("suggestion", finding.suggestion);
}

void fields(RuleSummary& rule, auto&& field) {
  field("id", rule.id);
  field("where", rule.where);
  field("expect", rule.expect);
  field("issue", rule.issue);
  field("issue_state", rule.issue_state);
  field("expires", rule.expires);
  field("reason", rule.reason);
  field("cases", rule.cases);
  field("cases_by_arch", rule.cases_by_arch);
  field("failed", rule.failed);
  field("passed", rule.passed);
  field("skipped", rule.skipped);
  field("case_ids", rule.case_ids);
}

void fields(ArchSummary& arch, auto&& field) {
  field("arch", arch.arch);
  field("skipped", arch.skipped);
  field("excused", arch.excused);
}

void fields(ListSummary& list, auto&& field) {
  field("format", list.format);
  field("file", list.file);
  field("expectations", list.expectations);
  field("with_issue", list.with_issue);
  field("with_placeholder", list.with_placeholder);
  field("without_issue", list.without_issue);
  field("by_result", list.by_result);
  field("by_tag", list.by_tag);
}

void fields(Audit& audit, auto&& field) {
  field("today", audit.today);
  field("cases", audit.cases);
  field("results", audit.results);
  field("lanes", audit.lanes, Required{});
  field("unsynced_issues", audit.unsynced_issues);
  field("against", audit.against);
  field("incomplete", audit.incomplete);
  field("rules", audit.rules, Required{});
  field("arches", audit.arches, Required{});
  field("lists", audit.lists, Required{});
  field("findings", audit.findings, Required{});
}

}  // namespace attest

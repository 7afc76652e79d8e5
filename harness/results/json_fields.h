#pragma once

#include "base/json_input.h"
#include "base/members.h"
#include "results/report.h"

// The JSON names of a report's parts.
namespace attest {

void fields(Quota& quota, auto&& field) { members_of(quota, field, {"lane"}); }
void fields(ShardProblem& problem, auto&& field) { members_of(problem, field, {"kind"}); }
void fields(RunInfo& run, auto&& field) { members_of(run, field); }
void fields(Group& group, auto&& field) { members_of(group, field, {"lane", "cases"}); }

void fields(Domain& domain, auto&& field) { members_of(domain, field); }

void fields(Lane& lane, auto&& field) {
  field("name", lane.name, Required{});
  field("backend", lane.backend);
  field("profile", lane.profile);
  field("arguments", lane.choice);
  field("absent", lane.absent);
  fields(lane.facts, field);
  field("env", lane.env);
  field("precision", lane.precision);
  field("settings", lane.settings);
  field("simulated", lane.simulated);
  field("supports", lane.choice.supports);
  field("wrap", lane.choice.wrap);
  field("code", lane.code);
  field("conventions", lane.conventions);
  field("domain", lane.domain);
  field("plan", lane.plan);
  field("triggers", lane.triggers);
  field("gpus", lane.gpus);
  field("idle_gpus", lane.idle_gpus);
}

void fields(Element& element, auto&& field) { members_of(element, field); }
void fields(TensorCheck& check, auto&& field) { members_of(check, field); }
void fields(Turn& turn, auto&& field) { members_of(turn, field, {"worker", "number"}); }
void fields(Attempt& attempt, auto&& field) { members_of(attempt, field, {"outcome"}); }
void fields(Reruns& reruns, auto&& field) { members_of(reruns, field); }
void fields(TriageRecord& record, auto&& field) { members_of(record, field); }

void fields(Result& result, auto&& field) {
  field("case", result.case_id, Required{});
  field("lane", result.lane, Required{});
  field("outcome", result.outcome, Required{});
  field("verdict", result.verdict, Required{});
  field("name", result.name);
  field("message", result.message);
  field("where", result.where);
  field("wrong_rows", result.wrong_rows);
  field("diagnosis", result.diagnosis.text);
  field("diagnosis_kind", result.diagnosis.kind);
  field("fitting_class", result.diagnosis.fitting_class);
  field("compared", result.compared);
  field("refused", result.refused);
  field("moved", result.moved);
  field("convention", result.convention);
  field("fell_back", result.fell_back);
  field("reused_buffer", result.reused_buffer);
  field("pass_key", result.pass_key);
  field("judged_by", result.judged_by);
  field("first_judged_by", result.first_judged_by);
  field("kernel", result.kernel);
  field("route", result.route);
  field("checks", result.checks);
  field("signal", result.signal);
  field("exit_status", result.exit_status);
  field("stderr", result.stderr_tail);
  field("seconds", result.seconds);
  field("rule", result.rule);
  field("issue", result.issue);
  field("near_rule", result.near_rule);
  field("fault", result.blamed);
  field("turn", result.turn);
  field("gpu", result.gpu);
  field("position", result.position);
  field("left_changed", result.left_changed);
  field("attempts", result.attempts);
  field("cause", result.cause);
  field("sequence", result.sequence);
  field("triage", result.triage);
  field("when", result.when);
  field("suite", result.suite);
  field("test", result.test);
  field("digests", result.digests);
  field("difference", result.difference);
}

void fields(Report& report, auto&& field) {
  field("run", report.run);
  field("lanes", report.lanes, Required{});
  field("groups", report.groups);
  field("results", report.results, Required{});
}

}  // namespace attest

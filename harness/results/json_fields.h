#pragma once

#include "base/json_input.h"
#include "results/report.h"

// The JSON names of a report's parts.
namespace attest {

void fields(Quota& quota, auto&& field) {
  field("lane", quota.lane, Required{});
  field("id", quota.id);
  field("where", quota.where);
  field("when", quota.when);
  field("at_least", quota.at_least);
  field("compared", quota.compared);
  field("others", quota.others);
}

void fields(ShardProblem& problem, auto&& field) {
  field("kind", problem.kind, Required{});
  field("index", problem.index);
  field("count", problem.count);
  field("lanes", problem.lanes);
  field("message", problem.message);
}

void fields(RunInfo& run, auto&& field) {
  field("attest_version", run.attest_version);
  field("program", run.program);
  field("arguments", run.arguments);
  field("sources", run.sources);
  field("started", run.started);
  field("seconds", run.seconds);
  field("shard_index", run.shard_index);
  field("shard_count", run.shard_count);
  field("interrupted", run.interrupted);
  field("spot_check", run.spot_check);
  field("unmet_requirements", run.unmet_requirements);
  field("lost_since_baseline", run.lost_since_baseline);
  field("rounds", run.rounds);
  field("shuffle", run.shuffle);
  field("timeout", run.timeout);
  field("compile_timeout", run.compile_timeout);
  field("id", run.id);
  field("plan", run.plan);
  field("rules", run.rules);
  field("merged", run.merged);
  field("quotas", run.quotas);
  field("shard_problems", run.shard_problems);
  field("stage_seconds", run.stage_seconds);
  field("gpu_oracle", run.gpu_oracle);
  field("parity_status", run.parity_status);
}

void fields(Group& group, auto&& field) {
  field("lane", group.lane, Required{});
  field("fault", group.fault);
  field("title", group.title);
  field("condition", group.condition);
  field("passes", group.passes);
  field("notes", group.notes);
  field("command", group.command);
  field("cases", group.cases, Required{});
}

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
  field("gpus", lane.gpus);
  field("idle_gpus", lane.idle_gpus);
}

void fields(Element& element, auto&& field) {
  field("index", element.index);
  field("got", element.got);
  field("expected", element.expected);
  field("bound", element.bound);
}

void fields(TensorCheck& check, auto&& field) {
  field("tensor", check.tensor);
  field("max_share", check.max_share);
  field("rms_share", check.rms_share);
  field("bias_share", check.bias_share);
  field("max_abs_error", check.max_abs_error);
  field("max_mixed_error", check.max_mixed_error);
  field("nmse", check.nmse);
  field("wrong", check.wrong);
  field("worst", check.worst);
}

void fields(Turn& turn, auto&& field) {
  field("worker", turn.worker, Required{});
  field("number", turn.number, Required{});
}

void fields(Attempt& attempt, auto&& field) {
  field("outcome", attempt.outcome, Required{});
  field("message", attempt.message);
  field("turn", attempt.turn);
}

void fields(Reruns& reruns, auto&& field) {
  field("failed", reruns.failed);
  field("runs", reruns.runs);
}

void fields(TriageRecord& record, auto&& field) {
  field("alone", record.alone);
  field("in_order", record.in_order);
  field("replays", record.replays);
  field("settled", record.settled);
  field("settings", record.settings);
  field("note", record.note);
}

void fields(Result& result, auto&& field) {
  field("case", result.case_id, Required{});
  field("lane", result.lane, Required{});
  field("outcome", result.outcome, Required{});
  field("verdict", result.verdict, Required{});
  field("name", result.name);
  field("message", result.message);
  field("where", result.where);
  field("diagnosis", result.diagnosis.text);
  field("diagnosis_kind", result.diagnosis.kind);
  field("fitting_class", result.diagnosis.fitting_class);
  field("compared", result.compared);
  field("refused", result.refused);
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

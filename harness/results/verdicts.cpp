#include "results/verdicts.h"

#include "base/format.h"
#include "expect/verdict.h"
#include "expr/clauses.h"
#include "model/hash.h"
#include "model/symptom.h"
#include "results/coverage.h"
#include "results/groups.h"
#include "results/refusals.h"

namespace attest {
namespace {

// An error that ordinary calls raise too has nothing to do with the edge at which it also shows.
void drop_idle_conventions(Report& report) {
  const auto is_a_fault = [](const Result& result) {
    return is_failure(result.outcome) && !has_wrong_values(result.outcome);
  };
  std::set<std::pair<std::string, std::string>> ordinary;
  for (const Result& result : report.results) {
    if (is_a_fault(result) && result.convention.empty()) ordinary.emplace(result.lane, symptom_of(result));
  }
  for (Result& result : report.results) {
    if (is_a_fault(result) && ordinary.contains({result.lane, symptom_of(result)})) result.convention.clear();
  }
}

}  // namespace
namespace {

// A verdict depends only on the first rule that matches and the first that decides, so only those are collected.
void assign_verdicts(Report& report, ResultTable& table, const Rules& rules) {
  std::vector<Matches> matches(table.size());
  Bits unmatched = table.failures(), undecided = ~Bits(table.size());
  for (const Rule& rule : rules) {
    const Bits rows = table.matching(rule) & undecided;
    Bits decided = rule.skips() ? rows & table.with(Outcome::skipped) : table.excused(rule, rows);
    if (!rule.sometimes) decided |= rows & table.with(Outcome::pass);
    for (const size_t row : members(decided | (rows & unmatched))) matches[row].push_back(&rule);
    unmatched -= rows;
    undecided -= decided;
  }
  for (size_t row = 0; row < table.size(); ++row) {
    if (fails_in_several_ways(report.results[row])) matches[row] = matching_rules(rules, table.subjects()[row]);
    report.results[row].join(ruling_on(report.results[row], matches[row]));
  }
}

// python:./k.py:f and python:k.py:f are two backends to a rule, which is easily overlooked.
void note_other_spellings(Report& report, const Rules& rules) {
  const auto without_folder = [](const std::string& backend) {
    return backend.starts_with("python:") ? Path(backend.substr(7)).filename().string() : "";
  };
  TextMap notes;
  for (const Lane& lane : report.lanes) {
    if (without_folder(lane.backend).empty()) continue;
    for (const Rule& rule : rules) {
      for (const Condition* condition : {&rule.scope, &rule.when}) {
        for (const std::string& named : values_compared(condition->root(), "backend")) {
          if (named != lane.backend && without_folder(named) == without_folder(lane.backend))
            notes.emplace(lane.name, formatted("{} is for {}, which is spelled otherwise here", rule.id, named));
        }
      }
    }
  }
  for (Result& result : report.results) {
    if (result.verdict == Verdict::new_failure && result.near_rule.empty() && notes.contains(result.lane))
      result.near_rule = notes.at(result.lane);
  }
}

// A rule that is bounded by a version says nothing of later ones, but whoever upgrades should hear of it.
void note_rules_for_older_versions(Report& report, const ResultTable& table, const Rules& rules) {
  for (const Lane& lane : report.lanes) {
    Lane older = lane;
    for (auto& [library, version] : older.facts.versions) version = "0";
    for (size_t row = 0; row < table.size(); ++row) {
      Result& result = report.results[row];
      if (result.verdict != Verdict::new_failure || !result.near_rule.empty() || &table.lane(row) != &lane) continue;
      const auto known = std::ranges::find_if(rules, [&](const Rule& rule) {
        return rule.expects(result.outcome) && rule.matches({table.case_of(row), &older, nullptr, &result}) &&
               excuses(rule, result);
      });
      if (known != rules.end())
        result.near_rule = formatted("{} ({}) knows this failure, but only in older versions", known->id, known->issue);
    }
  }
}

}  // namespace

void judge_report(Report& report, const Expectations& expectations) {
  ResultTable table(report);
  assign_verdicts(report, table, expectations.rules);
  note_other_spellings(report, expectations.rules);
  note_rules_for_older_versions(report, table, expectations.rules);
  uint64_t digest = 0;
  for (const RuleFile& file : expectations.files) digest += hash_text(file.start.source->text);
  report.run.rules = formatted("{:016x}", digest);
  std::erase_if(report.run.shard_problems,
                [](const ShardProblem& problem) { return problem.kind == ShardProblem::Kind::other_rules; });
  drop_idle_conventions(report);
  count_triggers(report, table);
  report.run.quotas = measure_quotas(report, table, expectations.requirements);
  settle_quotas(report.run);
  for (std::string& gap : undeclared_refusals(report, table)) report.run.unmet_requirements.push_back(std::move(gap));
  report.groups = group_failures(report, table);
}

}  // namespace attest

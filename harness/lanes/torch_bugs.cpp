#include "lanes/torch_bugs.h"

#include "base/format.h"
#include "expect/rule_file.h"
#include "expect/verdict.h"
#include "lanes/backends.h"
#include "model/case_id.h"
#include "model/symptom.h"

namespace attest {
namespace {

const Rule* rule_of_torch(const Result& failure, Lane lane, const Rules& rules) {
  const Case c = parse_case_id(failure.case_id);
  for (const std::string kernel : {"math", "flash", "efficient", "cudnn"}) {
    // A call that raises or crashes does not say which kernel ran.
    if (has_wrong_values(failure.outcome) && !contains(failure.route, "torch's kernel: " + kernel)) continue;
    lane.name = lane.backend = formatted("torch-{}-{}", lane.facts.platform, kernel);
    for (const Rule* rule : matching_rules(rules, {&c, &lane, nullptr, &failure})) {
      if (excuses(*rule, failure)) return rule;
    }
  }
  return nullptr;
}

}  // namespace

void diagnose_torch_bugs(Report& report) {
  std::set<std::string> wrappers;
  for (const Result& result : report.results) {
    if (result.fell_back) wrappers.insert(result.lane);
  }
  if (wrappers.empty()) return;
  const Backends backends;
  const Rules rules = load_expectations(backends.installation.expectations(), backends.vocabulary()).rules;
  for (Result& result : report.results) {
    if (!is_failure(result.outcome) || !wrappers.contains(result.lane)) continue;
    if (const Rule* rule = rule_of_torch(result, report.lane(result.lane), rules)) {
      const std::string text = formatted("it fits a known bug of torch's attention, {} ({})", rule->id, rule->issue);
      result.diagnosis = {text, text};
    }
  }
}

}  // namespace attest

#include "triage/laboratory.h"

#include "model/case_id.h"
#include "model/impossible.h"
#include "model/symptom.h"

namespace attest {

const Result& Laboratory::run(const Case& c) {
  const std::string id = case_id(c);
  if (const auto known = results_.find(id); known != results_.end()) return known->second;
  const Result& result = results_.emplace(id, probe_(c)).first->second;
  if (result.outcome == Outcome::pass) passes_.push_back(c);
  return result;
}

Reading Laboratory::read(const Case& c) {
  if (why_impossible(c)) return Reading::none;
  const Result& result = run(c);
  if (result.outcome == Outcome::pass) return Reading::passes;
  const auto is_alike = [&](const Result& failure) { return has_the_symptom_of(result, failure); };
  return std::ranges::any_of(failures_, is_alike) ? Reading::fails : Reading::none;
}

}  // namespace attest

#include "triage/region.h"

#include "model/hash.h"
#include "model/impossible.h"
#include "triage/neighbours.h"
#include "triage/same_fault.h"

namespace attest {

Region::Region(const Case& failure, Laboratory& laboratory) {
  Case smallest = failure;
  shrink_keeping_fault(smallest, laboratory, Margin::clear);
  scan(smallest, laboratory);
  if (!has(failure)) scan(failure, laboratory);
}

void Region::scan(const Case& base, Laboratory& laboratory) {
  base_ = base;
  needs_.clear();
  others_.clear();
  for (Need& need : scan_parameters(base_, laboratory)) (need.cure ? needs_ : others_).push_back(std::move(need));
}

std::vector<Case> Region::failures() const {
  std::vector<Case> cases = {base_};
  for (const std::vector<Need>* scanned : {&needs_, &others_}) {
    for (const Need& need : *scanned) {
      for (const Value& value : need.failing) cases.push_back(with_value(base_, need.name, value));
    }
  }
  return cases;
}

bool Region::has(const Case& c) const {
  return std::ranges::all_of(needs_, [&](const Need& need) { return need.is_met_by(c); });
}

std::optional<Case> Region::moved_inside(Case c, uint64_t choice) const {
  for (const Need& need : needs_) {
    choice = mix(choice);
    if (!need.is_met_by(c)) c = with_value(c, need.name, need.failing[choice % need.failing.size()]);
  }
  return has(c) && !why_impossible(c) ? std::optional(c) : std::nullopt;
}

}  // namespace attest

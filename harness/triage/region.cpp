#include "triage/region.h"

#include "model/hash.h"
#include "model/impossible.h"
#include "triage/neighbours.h"

namespace attest {
namespace {

using Cure = std::function<Case(const Case&)>;

// A quick look, since the case may still be large.
std::vector<Cure> find_cures(const Case& failure, Laboratory& laboratory) {
  std::vector<Cure> cures;
  for (const Parameter* feature : features_of(failure))
    cures.emplace_back([feature](const Case& c) { return altered(c, without_feature(c, feature->name)); });
  for (const std::string name : {"batch", "q_len", "kv_len", "head_dim"}) {
    const double own = std::get<double>(value_in(failure, name));
    for (const double size : {1.0, 16.0, 64.0, std::max(own - 1, 1.0), own + 1})
      cures.emplace_back([=](const Case& c) { return with_value(c, name, size); });
  }
  std::erase_if(cures, [&](const Cure& cure) { return laboratory.read(cure(failure)) != Reading::passes; });
  return cures;
}

}  // namespace

Region::Region(const Case& failure, Laboratory& laboratory) {
  Case smallest = failure;
  const std::vector<Cure> cures = find_cures(failure, laboratory);
  // On the way down, another fault with the same symptom may join in or take over.
  shrink(smallest, [&](const Case& c) {
    const auto works = [&](const Cure& cure) { return laboratory.read(cure(c)) == Reading::passes; };
    const bool is_another =
        laboratory.read(c) == Reading::fails && !cures.empty() && std::ranges::none_of(cures, works);
    return is_another ? Result() : laboratory.run(c);
  });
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

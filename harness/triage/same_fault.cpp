#include "triage/same_fault.h"

#include "model/symptom.h"
#include "run/memory.h"
#include "triage/neighbours.h"

namespace attest {
namespace {

constexpr double clear_share = 4;
constexpr double cheap_bytes = 5e7;

using Cure = std::function<Case(const Case&)>;

// A quick look, since the case may still be large.
std::vector<Cure> find_cures(const Case& failure, Laboratory& laboratory) {
  std::vector<Cure> cures;
  for (const Parameter* feature : features_of(failure))
    cures.emplace_back([feature](const Case& c) { return altered(c, without_feature(c, feature->name)); });
  for (const std::string name : {"batch", "q_len", "kv_len", "head_dim"}) {
    const double own = std::get<double>(value_in(failure, name));
    for (const double size : {1.0, 16.0, 64.0, std::max(own - 1, 1.0), own + 1}) {
      const double bytes = bytes_needed(with_value(failure, name, size));
      if (bytes < std::max(cheap_bytes, bytes_needed(failure) / 2))
        cures.emplace_back([=](const Case& c) { return with_value(c, name, size); });
    }
  }
  std::erase_if(cures, [&](const Cure& cure) { return laboratory.read(cure(failure)) != Reading::passes; });
  return cures;
}

}  // namespace

void shrink_keeping_fault(Case& c, Laboratory& laboratory, Margin margin) {
  const std::vector<Cure> cures = find_cures(c, laboratory);
  const double least_share = margin == Margin::clear ? std::min(clear_share, measured_error(laboratory.run(c)) / 2) : 0;
  shrink(c, [&](const Case& smaller) {
    if (laboratory.read(smaller) != Reading::fails) return laboratory.run(smaller);
    const Result& result = laboratory.run(smaller);
    const auto works = [&](const Cure& cure) { return laboratory.read(cure(smaller)) == Reading::passes; };
    const bool is_faint =
        result.outcome == Outcome::mismatch && !is_beyond_measure(result) && measured_error(result) < least_share;
    // On the way down, another fault with the same symptom may join in or take over.
    return is_faint || (!cures.empty() && std::ranges::none_of(cures, works)) ? Result() : result;
  });
}

Diagnosis diagnosis_of_both(const Result& smallest, const Result& original) {
  if (smallest.diagnosis.kind == original.diagnosis.kind) return smallest.diagnosis;
  if (original.diagnosis.empty() || original.diagnosis.fitting_class)
    return smallest.diagnosis.fitting_class ? Diagnosis() : smallest.diagnosis;
  Diagnosis diagnosis = original.diagnosis;
  diagnosis.text = "before the case was shrunk, " + diagnosis.text;
  return diagnosis;
}

}  // namespace attest

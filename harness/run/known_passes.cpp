#include "run/known_passes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/format.h"
#include "model/case_id.h"
#include "oracle/roundoff.h"

namespace attest {

std::string pass_key(const Problem& problem, const Outputs& outputs, const Precision& precision) {
  const auto hash = [](const auto& bytes) {
    const XXH128_hash_t halves = XXH3_128bits(bytes.data(), bytes.size());
    return formatted("{:016x}{:016x}", halves.high64, halves.low64);
  };
  std::string text = formatted("{} {}", model_version, case_id(problem.c));
  for (const PrecisionClass declared : effective_classes(problem.c, precision)) text += " " + name_of(declared);
  // The case fixes the layout, and the bytes between the elements are the harness's own.
  for (const auto& [name, tensor] : outputs) text += formatted(" {}={}", name, hash(*tensor.storage));
  if (problem.keep) text += " keep=" + hash(*problem.keep->storage);
  return hash(text);
}

KnownPasses::KnownPasses(Report report) {
  for (Result& result : report.results) {
    if (result.outcome != Outcome::pass || !result.compared || result.pass_key.empty()) continue;
    if (result.rests_on_gpu_oracle()) of_gpu_oracle_.insert(result.pass_key);
    checks_.emplace(std::move(result.pass_key), std::move(result.checks));
  }
}

std::optional<Judgement> KnownPasses::find(const std::string& key) const {
  const auto found = checks_.find(key);
  if (found == checks_.end()) return std::nullopt;
  Judgement pass{
      .outcome = Outcome::pass, .checks = found->second, .compared = true, .judged_by = Shortcut::earlier_pass};
  if (of_gpu_oracle_.contains(key)) pass.first_judged_by = Shortcut::gpu_oracle;
  return pass;
}

}  // namespace attest

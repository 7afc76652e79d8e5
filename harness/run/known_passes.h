#pragma once

#include <unordered_map>
#include <unordered_set>

#include "oracle/oracle.h"
#include "results/report.h"

namespace attest {

/// A 128-bit hash of all that a judgement follows from: the case, the classes, the model's version, the outputs' bits
/// and any dropout mask.
std::string pass_key(const Problem& problem, const Outputs& outputs, const Precision& precision);

/// The passes of an earlier report, on any of its lanes.
class KnownPasses {
 public:
  explicit KnownPasses(Report report);

  std::optional<Judgement> find(const std::string& key) const;
  bool empty() const { return checks_.empty(); }

 private:
  std::unordered_map<std::string, std::vector<TensorCheck>> checks_;
  std::unordered_set<std::string> of_gpu_oracle_;
};

}  // namespace attest

#pragma once

#include "oracle/compare.h"

namespace attest {

using Outputs = std::map<std::string, Tensor>;

struct Judgement {
  Outcome outcome = Outcome::pass;
  std::string message;
  std::vector<TensorCheck> checks;
  bool compared = false;
};

/// Judges any number of lanes' outputs for one problem, computing the reference once and only when needed.
class Oracle {
 public:
  explicit Oracle(const Problem& problem) : problem_(problem) {}

  Judgement judge(const Outputs& outputs);

 private:
  const Reference& reference(bool with_coherent);

  const Problem& problem_;
  std::optional<Reference> references_[2];
};

}  // namespace attest

#pragma once

#include <map>

#include "triage/shrink.h"

namespace attest {

/// A case that is impossible, refused or fails in another way is no evidence.
enum class Reading { none, passes, fails };

/// Runs cases to learn about a fault, each once. Its methods throw what the probe throws.
class Laboratory {
 public:
  /// A case counts as failing if it fails like one of the `failures`.
  Laboratory(Probe probe, std::vector<Result> failures) : probe_(std::move(probe)), failures_(std::move(failures)) {}

  const Result& run(const Case& c);
  Reading read(const Case& c);
  /// Every case that has passed.
  const std::vector<Case>& passes() const { return passes_; }

 private:
  Probe probe_;
  std::vector<Result> failures_;
  std::map<std::string, Result> results_;
  std::vector<Case> passes_;
};

}  // namespace attest

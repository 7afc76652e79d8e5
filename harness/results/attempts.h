#pragma once

#include <unordered_map>

#include "model/result.h"

namespace attest {

/// Gathers results so that each case and lane has one, in the order in which they first come. Of several attempts
/// the result is the first new failure, or else the first failure, or else the first pass.
class ResultMerger {
 public:
  void add(Result next);
  std::vector<Result> finish() { return std::move(results_); }

 private:
  std::vector<Result> results_;
  std::unordered_map<std::string, size_t> rows_;
};

}  // namespace attest

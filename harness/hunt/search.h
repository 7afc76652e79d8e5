#pragma once

#include <set>

#include "plan/fuzz.h"

namespace attest {

/// Chooses a hunt's cases: the fuzzer's, with lengths of every remainder, and more around the cases that came near
/// their bound or took a new route.
class CaseSearch {
 public:
  /// `surveys` has the one of the lane.
  CaseSearch(const Selection& selection, const Path& suites, Surveys surveys, uint64_t seed);

  /// Nothing if the filter or the lane lets hardly any through.
  std::optional<PlannedCase> next();
  void learn_from(const Result& result);

 private:
  size_t below(size_t bound);
  int64_t up_to(size_t most) { return 1 + static_cast<int64_t>(below(most)); }
  Case with_other_lengths(Case c);
  std::optional<PlannedCase> promising();

  Fuzzer fuzzer_;
  Condition filter_;
  Shard shard_;
  Surveys surveys_;
  uint64_t state_;
  std::set<Strings> routes_;
  std::vector<PlannedCase> of_new_routes_;
  std::multimap<double, PlannedCase> nearest_to_bound_;  ///< By their share of it.
};

}  // namespace attest

#pragma once

#include <unordered_set>

#include "plan/case_file.h"
#include "plan/fitted_plan.h"
#include "plan/plan.h"

namespace attest {

/// Comes before the matrix's name in that of a drawn case.
constexpr std::string_view fuzz_prefix = "fuzz of ";

/// Draws cases that no plan lists: any combination of a matrix's axes, with other sizes and another seed.
/// The same matrices and seed give the same cases in the same order.
class Fuzzer {
 public:
  Fuzzer(const Selection& selection, const Path& suites, uint64_t seed);

  /// Fewer than `count` if the filter lets hardly any through.
  /// They move into the domains of the `surveys`, if there are any.
  std::vector<PlannedCase> draw(size_t count, const Surveys& surveys = {});

 private:
  std::optional<WrittenCase> draw_one();
  void vary_sizes(Settings& settings);
  size_t below(size_t bound);

  std::vector<CaseMatrix> matrices_;
  Condition filter_;
  Shard shard_;
  uint64_t state_;
  std::unordered_set<std::string> drawn_;
};

}  // namespace attest

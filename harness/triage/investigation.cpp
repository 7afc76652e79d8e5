#include "triage/investigation.h"

#include <algorithm>

namespace attest {
namespace {

// A fault that strikes one process in five passes for deterministic 0.8% of the time, and for order-dependent 0.01%.
constexpr int confirmations = 3;
constexpr int tries_before_giving_up = 3;

class Investigator {
 public:
  Investigator(const Experiments& experiments, Investigation& found) : experiments_(experiments), found_(found) {}

  Cause find_cause() {
    const std::vector<bool> runs = alone();
    if (comes_and_goes(runs)) return Cause::flaky;
    if (runs[0]) return confirm_deterministic(experiments_.has_precedent && runs.back() ? 0 : confirmations - 1);
    for (const Subset& suspects : experiments_.suspects) {
      if (replay(suspects)) return isolate(suspects, 1);
    }
    const Subset all = all_below(experiments_.predecessors);
    if (!all.empty() && after(all)) {
      suspect(all);
      if (after(all)) return isolate(all, confirmations);
    }
    found_.cause = Cause::flaky;
    found_.polluters.clear();
    for (int i = 0; i < tries_before_giving_up && found_.record.alone.failed == 0; ++i) alone();
    return Cause::flaky;
  }

 private:
  // One change is no sign of chance: a first call may differ, and a case may spoil its own later calls.
  static bool comes_and_goes(std::vector<bool> runs) {
    return std::unique(runs.begin(), runs.end()) - runs.begin() > 2;
  }

  std::vector<bool> alone() {
    std::vector<bool> runs = experiments_.alone();
    ++found_.record.replays;
    // Only where runs come and go is each a sample of the same thing.
    const bool all_count = comes_and_goes(runs) || std::ranges::count(runs, runs[0]) == std::ssize(runs);
    for (size_t i = 0; i < (all_count ? runs.size() : 1); ++i) found_.record.alone.count(runs[i]);
    return runs;
  }

  bool replay(const Subset& subset) {
    const bool fails = experiments_.after(subset);
    ++found_.record.replays;
    return fails;
  }

  bool after(const Subset& subset) { return found_.record.in_order.count(replay(subset)); }

  void suspect(const Subset& subset) {
    found_.cause = Cause::order_dependent;
    found_.polluters = subset;
  }

  Cause confirm_deterministic(int times) {
    found_.cause = Cause::deterministic;
    for (int i = 0; i < times; ++i) {
      if (const std::vector<bool> runs = alone(); !runs[0] || comes_and_goes(runs)) return Cause::flaky;
    }
    return Cause::deterministic;
  }

  // Chance can lead the search to any sequence, but will not make it fail each time and pass alone in between.
  Cause isolate(const Subset& subset, int times) {
    suspect(subset);
    if (found_.record.in_order.runs == 0) found_.record.in_order.count(true);
    minimize(found_.polluters, [&](const Subset& smaller) { return replay(smaller); });
    for (int i = 0; i < times; ++i) {
      if (!after(found_.polluters)) return Cause::flaky;
      const std::vector<bool> runs = alone();
      if (runs[0] && confirm_deterministic(confirmations - 1) == Cause::deterministic)
        found_.record.note =
            "it has failed alone ever since its predecessors ran: look for state outside the process, such as a file";
      if (runs[0] || comes_and_goes(runs)) return Cause::flaky;
    }
    return Cause::order_dependent;
  }

  const Experiments& experiments_;
  Investigation& found_;
};

}  // namespace

void investigate(const Experiments& experiments, Investigation& found) {
  found.cause = Investigator(experiments, found).find_cause();
  if (found.cause != Cause::order_dependent) found.polluters.clear();
  found.record.settled = true;
}

}  // namespace attest

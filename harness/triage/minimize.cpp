#include "triage/minimize.h"

#include <numeric>
#include <set>

namespace attest {
namespace {

// Without the members from position `first` up to `last`.
Subset without(Subset subset, size_t first, size_t last) {
  subset.erase(subset.begin() + first, subset.begin() + last);
  return subset;
}

}  // namespace

Subset all_below(size_t count) {
  Subset subset(count);
  std::iota(subset.begin(), subset.end(), 0);
  return subset;
}

void minimize(Subset& subset, const FailsWith& fails) {
  std::set<Subset> passing = {{}};
  const auto try_without = [&](size_t first, size_t last) {
    Subset smaller = without(subset, first, last);
    if (passing.contains(smaller)) return false;
    if (!fails(smaller)) {
      passing.insert(smaller);
      return false;
    }
    subset = std::move(smaller);
    return true;
  };
  // The last `needed` members matter. Of those before them, the shortest prefix that still fails ends with another.
  for (size_t needed = 0; needed < subset.size() && !try_without(0, subset.size() - needed); ++needed) {
    for (size_t too_short = 0, enough = subset.size() - needed; enough - too_short > 1;) {
      const size_t middle = std::midpoint(too_short, enough);
      if (try_without(middle, enough))
        enough = middle;
      else
        too_short = middle;
    }
  }
  // A member may have served only to undo one that has gone since.
  for (size_t i = 0; i < subset.size();) i = try_without(i, i + 1) ? 0 : i + 1;
}

}  // namespace attest

#pragma once

#include <cmath>

#include "history/history.h"

// A year of nights has tens of millions of results, so each is three characters: a code, and two digits of its
// share's logarithm. reports/dashboard/src/cells.ts reads them.
namespace attest {

/// '-' if it was not planned. Otherwise 'A' plus the outcome, in lower case if the verdict turns a run red.
inline char cell_code(const Observation& seen) {
  const bool is_red = seen.verdict == Verdict::new_failure || seen.verdict == Verdict::unexpected_pass;
  return seen.was_planned() ? static_cast<char>((is_red ? 'a' : 'A') + static_cast<int>(seen.outcome)) : '-';
}

/// Level 0 is no share, 1 is at most 1e-4, and each further one is 1/320 of a decade more.
inline void append_cell(std::string& strip, const Observation& seen) {
  constexpr int base = 57, per_decade = 320, lowest_decade = -4;
  const double steps = seen.share ? (std::log10(std::max(*seen.share, 1e-9F)) - lowest_decade) * per_decade : 0;
  const int level = seen.share ? 1 + static_cast<int>(std::clamp<double>(std::round(steps), 0, base * base - 2)) : 0;
  strip += {cell_code(seen), static_cast<char>('#' + level / base), static_cast<char>('#' + level % base)};
}

inline std::string strip_of(const Timeline& timeline) {
  std::string strip;
  for (const Observation& seen : timeline) append_cell(strip, seen);
  return strip;
}

}  // namespace attest

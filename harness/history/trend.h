#pragma once

#include "history/history.h"

namespace attest {

/// A passing case's error, as shares of its bound.
struct Drift {
  double from = 0;
  double to = 0;
};

/// What a timeline says. Only passes and failures count; nights are indices into it.
struct Trend {
  size_t runs = 0;
  size_t failures = 0;
  size_t flips = 0;
  std::optional<size_t> first_failure;
  std::optional<size_t> last_failure;
  std::optional<size_t> failing_since;  ///< If its latest run failed.
  std::optional<size_t> last_pass;
  size_t streak = 0;     ///< The latest runs that ended alike.
  bool settled = false;  ///< That streak is too long to be luck.
  bool flaky = false;
  std::optional<Drift> drift;

  bool is_drifting() const { return drift && !failing_since; }
};

/// docs/history.md defines `settled`, `flaky` and `drift`.
Trend trend_of(std::span<const Observation> timeline);

/// Such as "2027-03-01 (run 4711)".
std::string describe_night(const Night& night);
/// One sentence for each thing that is worth saying.
Strings describe_trend(const Trend& trend, const Series& series);

}  // namespace attest

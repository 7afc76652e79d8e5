#pragma once

#include <functional>
#include <map>

#include "base/strings.h"

namespace attest {

struct Contestant {
  std::string label;
  Strings command;
  /// Seconds by stage, given what it printed.
  std::function<std::map<std::string, double>(const std::string&)> stages_of;

  double seconds = 0;
  double peak_bytes = 0;
  std::map<std::string, double> stages;
};

/// Runs each once to warm the caches and sample its memory, then times them in turns, and keeps each one's median run.
/// Prints a line for each.
void race(const std::vector<Contestant*>& contestants, int timed_rounds, bool warms_up = true);

double seconds_of(const std::function<void()>& work);

/// Prints a figure beside its target.
void print_verdict(const std::string& measure, double figure, bool is_floor, double target);

}  // namespace attest

#pragma once

#include "run/runner.h"

namespace attest {

/// One sound design or mutant, and how many cases flag it under each rule.
struct Specimen {
  std::string name;
  std::string description;
  bool sound = false;
  std::string unmutated;  ///< The sound design that a mutant is made from.
  int ran = 0;
  int missing = 0;
  int flagged = 0;
  std::map<std::string, int> flagged_by_peers;
  std::string first_case;  ///< The first that attest flags.

  bool out_of_reach = false;  ///< Only cases that --supports leaves out could show its fault.

  bool as_it_should_be() const { return sound ? flagged == 0 : flagged > 0 || out_of_reach; }
};

std::vector<Specimen> list_specimens(const Installation& installation);
std::vector<LaneSpec> specimen_lanes(const std::vector<Specimen>& specimens, const Backends& backends);

/// The names of the tolerance rules of other test suites.
const Strings& peer_rules();

/// `results` hold each case's results together, in the order of `specimens`.
void count_flags(std::vector<Specimen>& specimens, std::span<const Result> results);

}  // namespace attest

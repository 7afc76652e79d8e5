#pragma once

#include "audit/finding.h"
#include "audit/universe.h"

namespace attest {

/// Which cases each rule matches, from the rules alone.
class Reach {
 public:
  /// Counts are for the `given` lanes, or for imagined ones if there are none. Findings hold for both.
  Reach(const Rules& rules, Universe& universe, const std::vector<Viewpoint>& given, const Vocabulary& vocabulary);

  const Bits& cases(size_t rule) const { return states_[rule].counted; }
  std::map<std::string, size_t> cases_by_arch(size_t rule) const;
  std::vector<ArchSummary> arches() const;
  /// Whether it matches nothing, is shadowed, or conflicts. `seen` says that it matches a result of the reports.
  void add_findings(size_t rule, bool seen, Findings& findings) const;

 private:
  struct State {
    Bits anywhere;
    Bits counted;
    std::map<std::string, Bits> by_arch;
    bool in_scope = false;  ///< Its file is for one of the given lanes.
    bool decides = false;   ///< For some case, no rule that comes first does its job.
    std::set<size_t> shadows;
    std::map<size_t, Bits> conflicts;
  };

  void look_from(const Viewpoint& viewpoint, bool counts);
  void compare(size_t rule, const std::vector<std::pair<size_t, Bits>>& matches, const Bits& own,
               const Viewpoint& viewpoint);

  const Rules& rules_;
  Universe& universe_;
  ImaginedLanes imagined_;
  std::vector<State> states_;
};

}  // namespace attest

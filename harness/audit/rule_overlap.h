#pragma once

#include "audit/audit.h"
#include "audit/known_cases.h"

namespace attest {

/// Which cases each rule matches, from the rules alone.
class RuleOverlap {
 public:
  /// Counts are for the `given` lanes, or for imagined ones if there are none. Findings hold for both.
  RuleOverlap(const Rules& rules, KnownCases& known_cases, const std::vector<AuditedLane>& given,
              const Vocabulary& vocabulary);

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

  void look_from(const AuditedLane& audited, bool counts);
  void compare(size_t rule, const std::vector<std::pair<size_t, Bits>>& matches, const Bits& own,
               const AuditedLane& audited);

  const Rules& rules_;
  KnownCases& known_cases_;
  ImaginedLanes imagined_;
  std::vector<State> states_;
};

}  // namespace attest

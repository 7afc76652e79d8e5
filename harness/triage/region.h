#pragma once

#include "triage/needs.h"

namespace attest {

/// The cases around one failure that fail with it, as far as changing one parameter at a time shows.
class Region {
 public:
  /// Shrinks the failing case and scans its parameters.
  Region(const Case& failure, Laboratory& laboratory);

  /// The case that was scanned: the smallest, unless that has another fault.
  const Case& base() const { return base_; }
  /// Those with a cure.
  const std::vector<Need>& needs() const { return needs_; }
  /// The cases of the scan that failed.
  std::vector<Case> failures() const;

  bool has(const Case& c) const;
  /// The case with a failing value for each need that it does not meet; `choice` picks among those values.
  std::optional<Case> moved_inside(Case c, uint64_t choice) const;

 private:
  void scan(const Case& base, Laboratory& laboratory);

  Case base_;
  std::vector<Need> needs_;
  std::vector<Need> others_;
};

}  // namespace attest

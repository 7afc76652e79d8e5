#pragma once

#include <set>

#include "expect/rule.h"
#include "expr/table.h"

// The cases and lanes over which rules are compared when nothing has run.
namespace attest {

/// A real lane, or else the facts of an imagined one.
struct AuditedLane {
  const Lane* lane = nullptr;
  TextMap facts;

  Subject subject() const { return {nullptr, lane, &facts}; }
  /// Whether it gives the fact a value that some rule names.
  bool imagines(const std::string& fact) const;
  /// Its arch, or failing that its platform, or "any".
  std::string arch() const;
};

/// Lanes on which the rules can match, made of the values that any of them compares with and one value that none does.
struct ImaginedLanes {
  std::vector<AuditedLane> lanes;
  std::set<const Rule*> too_many;  ///< Rules that have more such lanes than were made.
};

ImaginedLanes imagine_lanes(const std::vector<const Rule*>& rules, const Vocabulary& vocabulary);

class KnownCases {
 public:
  /// An id or a test may be repeated. The tests, which are other runners', must outlive it.
  explicit KnownCases(const Strings& ids, const std::vector<const Result*>& tests);
  KnownCases(const KnownCases&) = delete;
  KnownCases& operator=(const KnownCases&) = delete;

  size_t size() const { return ids_.size(); }
  size_t test_count() const { return size() - cases_.size(); }
  const std::string& id(size_t row) const { return ids_[row]; }
  Bits matching(const Rule& rule, const AuditedLane& audited);
  /// Whether some case might match once it has moved into a lane's domain.
  bool may_match_after_a_move(const Rule& rule) const;

 private:
  std::vector<Subject> make_rows(const Strings& ids, const std::vector<const Result*>& tests);

  Strings ids_;
  std::vector<Case> cases_;
  SubjectTable table_;
};

/// Whether `wide`, wherever it matches, already lets through all that `narrow` does.
bool subsumes(const Rule& wide, const Rule& narrow);

}  // namespace attest

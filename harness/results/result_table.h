#pragma once

#include <span>

#include "expect/rule.h"
#include "expr/table.h"
#include "results/report.h"

namespace attest {

/// The results of some reports as rows, in their order. The reports must outlive it.
class ResultTable {
 public:
  /// Throws InputError for a case id that cannot be read.
  explicit ResultTable(std::span<const Report> reports);
  explicit ResultTable(const Report& report) : ResultTable({&report, 1}) {}
  /// Some rows of a table that outlives it.
  ResultTable(const ResultTable& whole, const std::vector<size_t>& rows);
  ResultTable(const ResultTable&) = delete;
  ResultTable& operator=(const ResultTable&) = delete;

  size_t size() const { return subjects_.size(); }
  SubjectTable& subjects() { return subjects_; }
  const Result& result(size_t row) const { return *subjects_[row].result; }
  /// Null for another runner's test.
  const Case* case_of(size_t row) const { return subjects_[row].c; }
  const Lane& lane(size_t row) const { return *subjects_[row].lane; }

  const Bits& with(Outcome outcome) const { return outcomes_[static_cast<size_t>(outcome)]; }
  const Bits& failures() const { return failures_; }
  Bits matching(const Rule& rule) { return subjects_.select(rule.scope) & subjects_.select(rule.when); }
  /// Those of the rows that fail as the rule expects.
  Bits excused(const Rule& rule, const Bits& rows) const;

  /// The same, or for a skip all that fail.
  Bits hidden(const Rule& rule, const Bits& rows) const {
    return rule.skips() ? rows & failures_ : excused(rule, rows);
  }
  /// Those of the rows whose case, lane name and arch are not those of one of `others`.
  Bits without_repeats_of(const Bits& rows, const Bits& others) const;
  std::vector<const Result*> results(const Bits& rows) const;
  /// A case that is on several lanes counts once.
  size_t count_cases(const Bits& rows) const;
  /// In the order of their declaration.
  std::vector<Outcome> outcomes_among(const Bits& rows) const;

  template <class Predicate>
  Bits where(Bits rows, Predicate holds) const {
    for (const size_t row : members(rows)) rows[row] = holds(row);
    return rows;
  }

 private:
  std::vector<Subject> make_rows(std::span<const Report> reports);

  void sort_outcomes();

  std::vector<Case> cases_;
  SubjectTable subjects_;
  std::vector<Bits> outcomes_;
  Bits failures_;
};

}  // namespace attest

#pragma once

#include <boost/dynamic_bitset.hpp>
#include <unordered_map>

#include "expr/condition.h"

namespace attest {

/// A set of a table's rows.
using Bits = boost::dynamic_bitset<uint64_t>;

std::vector<size_t> members(const Bits& bits);

/// Evaluates conditions on many subjects at once. A comparison is evaluated once for each distinct value of what it
/// reads, and remembered; `and`, `or` and `not` are set operations.
class SubjectTable {
 public:
  /// What the subjects point to must outlive the table.
  explicit SubjectTable(std::vector<Subject> rows) : rows_(std::move(rows)) {}

  size_t size() const { return rows_.size(); }
  const Subject& operator[](size_t row) const { return rows_[row]; }

  SubjectTable part(const std::vector<size_t>& rows) const;

  /// The rows on which Condition::holds. With `elsewhere`, each row takes the lane and the labels of that subject.
  Bits select(const Condition& condition, const Subject* elsewhere = nullptr);
  /// The rows that have this parameter or fact.
  const Bits& having(const std::string& name);
  /// One row for each of its distinct values.
  std::vector<size_t> samples(const std::string& name);

 private:
  using Partition = std::vector<std::vector<uint32_t>>;

  const Partition& partition(const Strings& names);
  template <class Predicate>
  Bits rows_where(const Strings& names, Predicate holds);
  Bits evaluate(const Term& term, const Condition& condition, const Subject* elsewhere);

  std::vector<Subject> rows_;
  std::map<Strings, Partition> partitions_;
  std::unordered_map<std::string, Bits> having_;
  std::unordered_map<std::string, Bits> comparisons_;
};

}  // namespace attest

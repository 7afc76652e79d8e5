#pragma once

#include "expr/learner.h"
#include "results/result_table.h"

namespace attest {

/// Rows of one lane that seem to have one cause.
struct Cluster {
  Bits rows;
  std::optional<Description> description;  ///< If the case's parameters can explain them.
};

/// Sorts one lane's failures by what triage found, or else by diagnosis or symptom, and then merges and splits them
/// by the conditions that tell them from the lane's passes. The largest comes first.
std::vector<Cluster> cluster_failures(const ResultTable& table, const Bits& failures, const Bits& passes,
                                      Learner& learner);

/// A failure's diagnosis, or else its symptom, without its numbers.
std::string kind_of(const Result& result);

}  // namespace attest

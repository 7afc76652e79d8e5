#pragma once

#include "inputs/problem.h"
#include "model/precision.h"
#include "oracle/expected.h"

namespace attest {

constexpr size_t block_rows = 48;     ///< Query rows that are weighed at a time.
constexpr int64_t sampled_heads = 6;  ///< How many are checked under `checked_rows`.

/// Wrong meanings that no case parameter can state. Diagnosis tries them on a failing output.
struct Misreading {
  int64_t diagonal_shift = 0;
  KeyRange ignored_keys;
  int64_t padding_keys = 0;         ///< Extra keys with score 0 and value 0.
  bool pads_with_mean_key = false;  ///< Their score is the mean one, as when a kernel takes the mean off k.
  bool interleaved_groups = false;
  bool scaled_mask = false;
  bool unlifted_weights = false;  ///< They are rounded to 8 bits as they are.
  /// Among these keys, weights that the cache's type would round to 0 count only in the denominator.
  enum class Vanishing { none, all, cached } vanishing = Vanishing::none;
};

struct ReferenceOptions {
  Precision precision;
  /// The kernel's own `out`. Giving it asks for the coherent errors, some of which follow from it.
  std::optional<Tensor> kernel_out;
  Misreading misreading;
  std::optional<Index> only_row;  ///< Of `out` and dq; dk and dv are then not whole.
};

/// `out` comes first.
using Reference = std::vector<Expected>;

/// The float64 outputs and their modelled errors. It works on a few query rows at a time, so memory does not grow
/// with q_len × kv_len. A large problem gets the cores that no other reference is using.
Reference compute_reference(const Problem& problem, const ReferenceOptions& options);

/// The most that it holds beside its result.
double workspace_bytes(const Case& c);

}  // namespace attest

#pragma once

#include "inputs/tensor.h"

namespace attest {

/// What is asked of one element. Where two causes meet, the later value wins.
enum class Demand : uint8_t { value, not_nan, value_or_nonfinite, anything, nonfinite };

inline void raise(Demand& demand, Demand to) { demand = std::max(demand, to); }

/// What the checked rows of one output should be. The arrays hold those rows one after another.
struct Expected {
  std::string name;
  DType dtype = DType::f32;
  Index shape{};
  double drift = 0;  ///< Relative bias of a truncating accumulator.
  std::vector<Index> rows;
  Buffer<double> value;
  Buffer<double> variance;
  Buffer<Demand> demand;
  /// Errors that can be computed because equal values round alike; one array per cause. Empty unless asked for.
  std::vector<Buffer<double>> coherent;

  void reserve(size_t row_count);
  /// Appends a row with unset values, and returns the position of its first element.
  size_t add_row(int64_t batch, int64_t head, int64_t row, Demand of_row);
  void append(const Expected& more);

  Index index_of(size_t position) const {
    Index index = rows[position / shape[3]];
    index[3] = static_cast<int64_t>(position) % shape[3];
    return index;
  }

  /// The same rows of a kernel's output.
  Buffer<double> gather(const Tensor& tensor) const;
};

}  // namespace attest

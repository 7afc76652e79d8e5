#pragma once

#include "inputs/tensor.h"

namespace attest {

/// What is asked of one element. Where two causes meet, the later value wins.
enum class Demand : uint8_t { value, value_or_nonfinite, anything, nonfinite };

inline void raise(Demand& demand, Demand to) { demand = std::max(demand, to); }

/// What the checked rows of one output should be. The arrays hold those rows one after another.
struct Expected {
  std::string name;
  DType dtype = DType::f32;
  Index shape{};
  double drift = 0;  ///< Relative bias of a truncating accumulator.
  std::vector<Index> rows;
  std::vector<double> value;
  std::vector<double> variance;
  std::vector<Demand> demand;
  /// Errors that can be computed because equal values round alike; one array per cause. Empty unless asked for.
  std::vector<std::vector<double>> coherent;

  /// Appends a row of zeros, and returns the position of its first element.
  size_t add_row(int64_t batch, int64_t head, int64_t row) {
    const size_t first = value.size(), size = first + shape[3];
    rows.push_back({batch, head, row, 0});
    value.resize(size);
    variance.resize(size);
    demand.resize(size);
    for (auto& errors : coherent) errors.resize(size);
    return first;
  }

  Index index_of(size_t position) const {
    Index index = rows[position / shape[3]];
    index[3] = static_cast<int64_t>(position) % shape[3];
    return index;
  }

  /// The same rows of a kernel's output.
  std::vector<double> gather(const Tensor& tensor) const {
    std::vector<double> got(value.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      tensor.read_row(rows[i][0], rows[i][1], rows[i][2], std::span(got).subspan(i * shape[3], shape[3]));
    }
    return got;
  }
};

}  // namespace attest

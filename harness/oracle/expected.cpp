#include "oracle/expected.h"

namespace attest {

void Expected::reserve(size_t row_count) {
  const size_t size = row_count * shape[3];
  rows.reserve(row_count);
  value.reserve(size);
  variance.reserve(size);
  demand.reserve(size);
  for (auto& errors : coherent) errors.reserve(size);
}

size_t Expected::add_row(int64_t batch, int64_t head, int64_t row, Demand of_row) {
  const size_t first = value.size(), size = first + shape[3];
  rows.push_back({batch, head, row, 0});
  value.resize(size);
  variance.resize(size);
  demand.resize(size);
  std::fill_n(demand.data() + first, shape[3], of_row);
  for (auto& errors : coherent) errors.resize(size);
  return first;
}

void Expected::append(const Expected& more) {
  const auto extend = [](auto& own, const auto& other) { own.insert(own.end(), other.begin(), other.end()); };
  extend(rows, more.rows);
  extend(value, more.value);
  extend(variance, more.variance);
  extend(demand, more.demand);
  for (size_t cause = 0; cause < coherent.size(); ++cause) extend(coherent[cause], more.coherent[cause]);
}

Buffer<double> Expected::gather(const Tensor& tensor) const {
  Buffer<double> got(value.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    tensor.read_row(rows[i][0], rows[i][1], rows[i][2], std::span(got).subspan(i * shape[3], shape[3]));
  }
  return got;
}

}  // namespace attest

#pragma once

#include "oracle/reference.h"
#include "oracle/roundoff.h"

// A problem's tensors as float64 matrices.
namespace attest {

struct Context {
  const Problem& problem;
  const ReferenceOptions& options;
  Roundoff model;

  bool coherent() const { return options.kernel_out.has_value(); }
  /// Whether the errors that do not average out include those of a rounded q.
  bool coherent_q() const { return coherent() && model.q_roundoff() > 0; }
  /// The relative bias of a result that sums so many terms. A kernel may round 1/(1 - dropout) once for all weights.
  /// Steps of 8-bit weights are so coarse that the weights are not even within one.
  double drift(int64_t terms) const {
    const double m = 1 / (1 - problem.c.dropout);
    return model.drift(static_cast<double>(terms)) + std::abs(model.rounding_error(m)) / m +
           (model.weight_codes ? model.r_weight() : 0);
  }
};

struct Cell {
  int64_t row = 0;
  int64_t column = 0;
};

/// Rows of a tensor. Non-finite values are set to 0 and listed, so that they spread only where the rules say.
struct Rows {
  Matrix values;
  std::vector<Cell> nonfinite;
  double largest = 0;  ///< In magnitude.
};

Matrix raw_rows(const Tensor& tensor, int64_t batch, int64_t head, std::span<const int64_t> rows);
/// With their scales applied, if they have any.
Matrix real_rows(const Tensor& tensor, const std::optional<Tensor>& scales, int64_t batch, int64_t head,
                 std::span<const int64_t> rows);
Rows set_aside_nonfinite(Matrix values);
Rows load_rows(const Tensor& tensor, int64_t batch, int64_t head, std::span<const int64_t> rows);

/// One KV head.
struct Keys {
  int64_t batch = 0;
  int64_t head = 0;
  Rows k, v;
  Matrix raw_k_t;   ///< With its non-finite values.
  Magnitudes k2_t;  ///< Only under a class that rounds operands.
  Magnitudes v2;
  std::vector<double> norms;
};

Keys load_keys(const Context& context, int64_t batch, int64_t head);

}  // namespace attest

#include "inputs/problem.h"

#include "inputs/mask.h"
#include "inputs/random.h"

namespace attest {
namespace {

Tensor random_tensor(const Case& c, Stream stream, const Index& shape) {
  Tensor tensor = Tensor::contiguous(c.dtype, shape);
  fill_rows(tensor, [&](int64_t b, int64_t h, int64_t s, std::span<double> values) {
    const RandomRow random(c.seed, stream, b, h, s);
    for (size_t i = 0; i < values.size(); ++i) values[i] = random.normal(i);
  });
  return tensor;
}

}  // namespace

Problem make_problem(const Case& c) {
  return {c, random_tensor(c, Stream::q, q_shape(c)), random_tensor(c, Stream::k, k_shape(c)),
          random_tensor(c, Stream::v, v_shape(c)), make_mask(c)};
}

}  // namespace attest

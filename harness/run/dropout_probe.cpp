#include "run/dropout_probe.h"

#include "call/presentation.h"
#include "inputs/mask.h"
#include "oracle/dropout.h"

namespace attest {
namespace {

// The same view of a storage of its own, since a kernel may choose its tiling, and so its mask, by the strides.
Tensor own_copy(Tensor tensor) {
  tensor.storage = std::make_shared<Storage>(*tensor.storage);
  return tensor;
}

Problem with_equal_weights(Problem problem) {
  problem.q = own_copy(problem.q);
  problem.v = own_copy(problem.v);
  fill_rows(problem.q, [](int64_t, int64_t, int64_t, std::span<double> row) { std::ranges::fill(row, 0); });
  std::ranges::fill(problem.slopes, 0);
  std::ranges::fill(problem.sinks, 0);
  if (problem.c.mask == Mask::additive) {
    const Tensor original = *problem.mask;
    fill_rows(*(problem.mask = own_copy(original)), [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
      original.read_row(b, h, s, row);
      for (double& x : row) x = x == -HUGE_VAL ? x : 0;
    });
  }
  return problem;
}

Tensor unmasked_weights(const Problem& problem) {
  const Tensor mask = explicit_mask(problem).expanded(score_shape(problem.c));
  Tensor seen = Tensor::contiguous(DType::boolean, mask.shape);
  fill_rows(seen, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    mask.read_row(b, h, s, row);
    for (double& x : row) x = !is_masked(mask.dtype, x);
  });
  return seen;
}

// Writes the mask of the keys from `first` into `keep`.
std::optional<Judgement> probe(const Problem& problem, int64_t first, const Tensor& keep, Exchange& exchange) {
  const Case& c = problem.c;
  fill_rows(problem.v, [&](int64_t, int64_t, int64_t key, std::span<double> row) {
    for (int64_t d = 0; d < c.v_head_dim; ++d) row[d] = key == first + d;
  });
  const Request request = presentation_of(c, exchange.features()).encode(problem, 0, exchange.features());
  if (std::optional<Judgement> fault = exchange.invoke(request)) return fault;
  std::vector<double> row(std::min(c.v_head_dim, c.kv_len - first));
  Tensor columns = keep;
  columns.offset += first;
  for_each_row(keep.shape, [&](int64_t b, int64_t h, int64_t s) {
    request.outputs.at("out").tensor.read_row(b, h, s, row);
    columns.write_row(b, h, s, row);
  });
  return std::nullopt;
}

std::optional<Judgement> probe_all(const Problem& problem, const Tensor& keep, Exchange& exchange) {
  for (int64_t first = 0; first < problem.c.kv_len; first += problem.c.v_head_dim) {
    if (std::optional<Judgement> fault = probe(problem, first, keep, exchange)) return fault;
  }
  return std::nullopt;
}

Judgement unfair(std::string message) {
  return {.outcome = Outcome::mismatch, .message = std::move(message), .compared = true};
}

}  // namespace

std::variant<Tensor, Judgement> recover_dropout_mask(const Problem& problem, Exchange& exchange) {
  const Case& c = problem.c;
  Problem equal = with_equal_weights(problem);
  Tensor keep = Tensor::contiguous(DType::boolean, score_shape(c));
  if (element_count(keep.shape) == 0 || c.v_head_dim == 0) return keep;
  if (const auto fault = probe_all(equal, keep, exchange)) return *fault;
  const Tensor seen = unmasked_weights(equal);
  if (std::string fault = dropout_fault({keep, seen}, c.dropout); !fault.empty()) return unfair(std::move(fault));

  const Tensor again = own_copy(keep);
  if (const auto fault = probe(equal, 0, again, exchange)) return *fault;
  if (*again.storage != *keep.storage)
    return Judgement{Outcome::inconclusive, "dropout: the mask does not follow the seed, so it cannot be recovered"};
  equal.c.seed ^= 1;
  if (const auto fault = probe_all(equal, again, exchange)) return *fault;
  if (correlated({keep, seen}, {again, seen})) return unfair("dropout: two seeds do not give independent masks");
  return keep;
}

}  // namespace attest

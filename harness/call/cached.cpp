#include "call/cached.h"

#include <numeric>

#include "base/format.h"
#include "call/binding.h"
#include "call/padding.h"
#include "inputs/geometry.h"
#include "inputs/layout.h"
#include "inputs/pattern.h"

namespace attest {
namespace {

/// The queries of one step.
struct Tokens {
  int64_t first = 0;
  int64_t length = 0;
};

Tokens tokens_of(const Case& c, size_t step) {
  const std::vector<int64_t> lengths = c.step_lengths();
  return {std::reduce(lengths.begin(), lengths.begin() + step), lengths[step]};
}

// Rows from `first` of `source`, in a new tensor of `rows` rows whose rest is bait.
Tensor excerpt(const Tensor& source, int64_t first, int64_t count, int64_t rows, Layout layout) {
  Tensor copy =
      allocate(source.dtype, {source.shape[0], source.shape[1], rows, source.shape[3]}, with_tokens_first(layout));
  fill_rows(copy, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    if (s < count)
      source.read_row(b, h, first + s, row);
    else
      std::ranges::fill(row, bait_value);
  });
  return copy;
}

// One step as a plain problem, but for k and v: a native call and a composed one take those differently.
Problem step_problem(const Problem& whole, int64_t first, int64_t length) {
  Problem step = whole;
  Case& c = step.c;
  c.op = Op::sdpa;
  c.q_len = length;
  c.kv_len = c.start_pos + first + length;
  c.out_layout = with_tokens_first(c.out_layout);
  step.q = excerpt(whole.q, first, length, length, c.q_layout);
  return step;
}

// The cache must hold the history up to this step, and bait after it.
std::optional<Judgement> cache_fault(const Problem& problem, const std::string& name, const Tensor& cache,
                                     KeyRange written) {
  const Tensor& history = name == "k_cache" ? problem.k : problem.v;
  std::vector<double> got(cache.shape[3]), wanted(cache.shape[3]);
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  std::optional<Judgement> fault;
  for_each_row(cache.shape, [&](int64_t b, int64_t h, int64_t s) {
    cache.read_row(b, h, s, got);
    if (s < written.end)
      history.read_row(b, h, s, wanted);
    else
      std::ranges::fill(wanted, bait_value);
    if (fault || std::ranges::equal(got, wanted, same)) return;
    fault = Judgement{
        written.contains(s) ? Outcome::mismatch : Outcome::corruption,
        formatted("{}: row {} of head {} {}, in the step that writes rows {} to {}", name, s, h,
                  written.contains(s) ? "does not hold the new token" : "changed", written.begin, written.end - 1)};
  });
  return fault;
}

// A cache that is wrong, or an `out` that holds one. Whether `out` is right is judged after the last step.
std::optional<Judgement> step_fault(const Problem& problem, const Request& answered, Tokens tokens) {
  const KeyRange written{problem.c.start_pos + tokens.first, problem.c.start_pos + tokens.first + tokens.length};
  const auto is_right = [&](const std::string& name, const Tensor& values) {
    if (name != "out") return !cache_fault(problem, name, values, written);
    Problem step = step_problem(problem, tokens.first, tokens.length);
    step.k = problem.k.first_rows(written.end);
    step.v = problem.v.first_rows(written.end);
    return Oracle(step).accepts(name, values);
  };
  const Outputs got = answered.output_tensors();
  std::optional<Judgement> fault = cache_fault(problem, "k_cache", got.at("k_cache"), written);
  if (!fault) fault = cache_fault(problem, "v_cache", got.at("v_cache"), written);
  const auto is_as_large = [&](const char* name) {
    return element_count(got.at(name).shape) == element_count(got.at("out").shape);
  };
  if (!fault && !is_as_large("k_cache") && !is_as_large("v_cache")) return std::nullopt;
  const std::optional<MixUp> mix_up = find_mixed_values(answered, is_right);
  return mix_up ? mix_up->explain(fault.value_or(Judgement())) : fault;
}

}  // namespace

Request ComposedCall::encode(const Problem& problem, size_t step, const Strings& features) const {
  const auto [first, length] = tokens_of(problem.c, step);
  Problem part = step_problem(problem, first, length);
  const Case& c = part.c;
  // Views of caches that already hold the step's tokens.
  part.k = excerpt(problem.k, 0, c.kv_len, c.cache_len, c.k_layout).first_rows(c.kv_len);
  part.v = excerpt(problem.v, 0, c.kv_len, c.cache_len, c.v_layout).first_rows(c.kv_len);
  // Where it means the same, say it in a way that needs no mask.
  if (length == 1)
    part.c.causal = Causal::none;
  else if (length == part.c.kv_len)
    part.c.causal = Causal::top_left;
  Request request = DenseCall::encode(part, 0, features);
  request.route.insert(request.route.begin(), "composed: attest writes the caches, and sdpa reads views of them");
  return request;
}

std::optional<Judgement> ComposedCall::decode(const Problem& problem, size_t step, const Request& answered,
                                              Outputs& outputs) const {
  const Case& c = problem.c;
  if (step == 0) outputs["out"] = Tensor::contiguous(c.dtype, out_shape(c));
  const Tensor &part = answered.outputs.at("out").tensor, &whole = outputs.at("out");
  const int64_t first = tokens_of(c, step).first;
  std::vector<double> row(c.v_head_dim);
  for_each_row(part.shape, [&](int64_t b, int64_t h, int64_t s) {
    part.read_row(b, h, s, row);
    whole.write_row(b, h, first + s, row);
  });
  return std::nullopt;
}

Request CachedCall::encode(const Problem& problem, size_t step, const Strings& features) const {
  const auto [first, length] = tokens_of(problem.c, step);
  const Case& c = problem.c;
  const int64_t position = c.start_pos + first;
  Strings implied = features;
  implied.emplace_back("bottom_right");
  Request request = DenseCall().encode(step_problem(problem, first, length), 0, implied);
  request.op = name_of(Op::sdpa_with_kv_cache);
  request.attributes.start_pos = position;
  request.inputs["k"].tensor = excerpt(problem.k, position, length, length, c.k_layout);
  request.inputs["v"].tensor = excerpt(problem.v, position, length, length, c.v_layout);
  request.inputs["k_cache"].tensor = excerpt(problem.k, 0, position, c.cache_len, c.k_layout);
  request.inputs["v_cache"].tensor = excerpt(problem.v, 0, position, c.cache_len, c.v_layout);
  for (const char* name : {"q", "k", "v", "k_cache", "v_cache"}) request.inputs[name].form = tokens_first;
  request.outputs["out"].form = tokens_first;
  for (const char* name : {"k_cache", "v_cache"}) request.outputs[name] = request.inputs[name];
  return request;
}

std::optional<Judgement> CachedCall::decode(const Problem& problem, size_t step, const Request& answered,
                                            Outputs& outputs) const {
  if (std::optional<Judgement> fault = step_fault(problem, answered, tokens_of(problem.c, step))) return fault;
  return ComposedCall::decode(problem, step, answered, outputs);
}

}  // namespace attest

#include "run/kv_cache.h"

#include "inputs/layout.h"
#include "inputs/pattern.h"
#include "run/binding.h"
#include "run/invoke.h"
#include "text/format.h"

namespace attest {
namespace {

// The op's tensors are [B,S,H,D], so there `contiguous` means that order.
Layout in_memory(Layout layout) { return layout == Layout::contiguous ? Layout::bshd : layout; }

// Rows from `first` of `source`, in a new tensor of `rows` rows whose rest is bait.
Tensor excerpt(const Tensor& source, int64_t first, int64_t count, int64_t rows, Layout layout) {
  Tensor copy = allocate(source.dtype, {source.shape[0], source.shape[1], rows, source.shape[3]}, in_memory(layout));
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
  c.out_layout = in_memory(c.out_layout);
  step.q = excerpt(whole.q, first, length, length, c.q_layout);
  return step;
}

// The cache must hold the history up to this step, and bait after it.
bool check_cache(const std::string& name, const Tensor& cache, const Tensor& history, KeyRange written,
                 Result& result) {
  std::vector<double> got(cache.shape[3]), wanted(cache.shape[3]);
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for_each_row(cache.shape, [&](int64_t b, int64_t h, int64_t s) {
    cache.read_row(b, h, s, got);
    if (s < written.end)
      history.read_row(b, h, s, wanted);
    else
      std::ranges::fill(wanted, bait_value);
    if (!result.message.empty() || std::ranges::equal(got, wanted, same)) return;
    result.outcome = written.contains(s) ? Outcome::mismatch : Outcome::corruption;
    result.message =
        formatted("{}: row {} of head {} {}, in the step that writes rows {} to {}", name, s, h,
                  written.contains(s) ? "does not hold the new token" : "changed", written.begin, written.end - 1);
  });
  return result.message.empty();
}

// False if a cache is wrong, or `out` holds one. Whether `out` is right is judged after the last step.
bool check_step(const Problem& problem, const Request& request, int64_t first, int64_t length, Result& result) {
  const KeyRange written{problem.c.start_pos + first, problem.c.start_pos + first + length};
  const auto holds_history = [&](const std::string& name, const Tensor& cache, Result& into) {
    return check_cache(name, cache, name == "k_cache" ? problem.k : problem.v, written, into);
  };
  const auto is_right = [&](const std::string& name, const Tensor& values) {
    if (Result ignored; name != "out") return holds_history(name, values, ignored);
    Problem step = step_problem(problem, first, length);
    step.k = problem.k.first_rows(written.end);
    step.v = problem.v.first_rows(written.end);
    return Oracle(step).accepts(name, values);
  };
  const Outputs got = request.output_tensors();
  const bool caches_hold =
      holds_history("k_cache", got.at("k_cache"), result) && holds_history("v_cache", got.at("v_cache"), result);
  const auto is_as_large = [&](const char* name) {
    return element_count(got.at(name).shape) == element_count(got.at("out").shape);
  };
  if (!caches_hold || is_as_large("k_cache") || is_as_large("v_cache")) diagnose_binding(request, is_right, result);
  return result.message.empty();
}

}  // namespace

Request composed_request(const Problem& problem, int64_t first, int64_t length, const Strings& features) {
  Problem step = step_problem(problem, first, length);
  const Case& c = step.c;
  // Views of caches that already hold the step's tokens.
  step.k = excerpt(problem.k, 0, c.kv_len, c.cache_len, c.k_layout).first_rows(c.kv_len);
  step.v = excerpt(problem.v, 0, c.kv_len, c.cache_len, c.v_layout).first_rows(c.kv_len);
  // Where it means the same, say it in a way that needs no mask.
  if (length == 1)
    step.c.causal = Causal::none;
  else if (length == step.c.kv_len)
    step.c.causal = Causal::top_left;
  Request request = make_request(step, features);
  request.route.insert(request.route.begin(), "composed: attest writes the caches, and sdpa reads views of them");
  return request;
}

Request cache_request(const Problem& problem, int64_t first, int64_t length, const Strings& features) {
  const Case& c = problem.c;
  const int64_t position = c.start_pos + first;
  Strings implied = features;
  implied.emplace_back("bottom_right");
  Request request = make_request(step_problem(problem, first, length), implied);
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

std::optional<Outputs> replay_steps(const Problem& problem, Worker& worker, Result& result) {
  const Case& c = problem.c;
  const Strings features = worker.start().features;
  const bool native = contains(features, "kv_cache") && (!c.has_window() || contains(features, "window"));
  const Tensor out = Tensor::contiguous(c.dtype, out_shape(c));
  int64_t first = 0;
  for (const int64_t length : c.step_lengths()) {
    const Request request = (native ? cache_request : composed_request)(problem, first, length, features);
    if (!invoke(worker, request, result)) return std::nullopt;
    if (native && !check_step(problem, request, first, length, result)) return std::nullopt;
    const Outputs step = request.output_tensors();
    std::vector<double> row(c.v_head_dim);
    for_each_row(step.at("out").shape, [&](int64_t b, int64_t h, int64_t s) {
      step.at("out").read_row(b, h, s, row);
      out.write_row(b, h, first + s, row);
    });
    first += length;
  }
  return Outputs{{"out", out}};
}

}  // namespace attest

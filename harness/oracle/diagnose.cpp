#include "oracle/diagnose.h"

#include <functional>
#include <numeric>

#include "base/format.h"
#include "oracle/matrix.h"

namespace attest {
namespace {

struct Hypothesis {
  std::string description;
  std::function<void(Problem&, Misreading&)> apply;
  std::string kind = description;
};

void add_ignored_features(const Case& c, std::vector<Hypothesis>& all) {
  const auto add = [&](bool applies, const char* description, const std::function<void(Case&)>& change) {
    if (applies) all.push_back({description, [change](Problem& p, Misreading&) { change(p.c); }});
  };
  add(c.causal != Causal::none, "causal mask ignored", [](Case& x) { x.causal = Causal::none; });
  add(c.causal != Causal::top_left, "equals top-left causal", [](Case& x) { x.causal = Causal::top_left; });
  add(c.causal != Causal::bottom_right, "equals bottom-right causal", [](Case& x) { x.causal = Causal::bottom_right; });
  add(c.scale != c.default_scale(), "default scale used", [](Case& x) { x.scale = x.default_scale(); });
  add(c.scale != 1, "no scale applied", [](Case& x) { x.scale = 1; });
  add(c.scale < 0, "sign of the scale lost", [](Case& x) { x.scale = -x.scale; });
  add(c.scale != 0, "q and k ignored: all weights are equal", [](Case& x) { x.scale = 0; });
  add(c.v_head_dim != c.head_dim, "scale taken from the value size",
      [](Case& x) { x.scale = 1 / std::sqrt(x.v_head_dim); });
  add(c.mask != Mask::none, "mask ignored", [](Case& x) { x.mask = Mask::none; });
  add(c.sparse_block > 0, "lists of blocks ignored", [](Case& x) { x.sparse_block = 0; });
  add(c.mask == Mask::boolean, "bool mask added as 0 or 1", [](Case& x) { x.mask = Mask::additive; });
  add(c.has_window(), "window ignored", [](Case& x) { x.window_left = x.window_right = -1; });
  add(c.window_left > 0, "window one key too short", [](Case& x) { --x.window_left; });
  add(c.window_left >= 0, "window one key too long", [](Case& x) { ++x.window_left; });
  add(c.softcap > 0, "softcap ignored", [](Case& x) { x.softcap = 0; });
  add(c.alibi, "ALiBi ignored", [](Case& x) { x.alibi = false; });
  add(c.sinks, "sinks ignored", [](Case& x) { x.sinks = false; });
  add(c.dropout > 0, "kept weights not divided by 1 - dropout", [](Case& x) { x.dropout = 1e-300; });
}

void add_misreadings(const Case& c, std::vector<Hypothesis>& all) {
  const auto add = [&](bool applies, const std::string& description, const Misreading& misreading,
                       const char* kind = nullptr) {
    if (applies)
      all.push_back({description, [misreading](Problem&, Misreading& m) { m = misreading; },
                     kind != nullptr ? kind : description});
  };
  add(c.causal != Causal::none, "causal mask leaks one future key", {.diagonal_shift = 1});
  add(c.causal != Causal::none, "causal mask hides the diagonal", {.diagonal_shift = -1});
  add(c.kv_len > 1, "last key ignored", {.ignored_keys = {c.kv_len - 1, c.kv_len}});
  add(c.kv_len > 1, "first key ignored", {.ignored_keys = {0, 1}});
  add(c.kv_heads > 1 && c.group() > 1, "KV head taken as head % kv_heads", {.interleaved_groups = true});
  add(c.mask == Mask::additive, "mask added before the scale", {.scaled_mask = true});
  for (int64_t tile = 8; tile <= 512; tile *= 2) {
    const int64_t tail = c.kv_len % tile;
    add(tail > 1 && tail < c.kv_len && tail >= tile / 2,
        formatted("last {} keys ignored (the tail after tiles of {} or more)", tail, tile),
        {.ignored_keys = {c.kv_len - tail, c.kv_len}}, "last N keys ignored (the tail after tiles of N or more)");
    add(tail > 0, formatted("{} padding keys counted in the softmax (tiles of {})", tile - tail, tile),
        {.padding_keys = tile - tail}, "N padding keys counted in the softmax (tiles of N)");
  }
}

void add_ignored_strides(const Problem& problem, std::vector<Hypothesis>& all) {
  const std::pair<const char*, Tensor Problem::*> inputs[] = {
      {"q", &Problem::q}, {"k", &Problem::k}, {"v", &Problem::v}};
  for (const auto& [name, member] : inputs) {
    const Tensor& tensor = problem.*member;
    const Index dense = strides_of(tensor.shape);
    const int64_t bytes = (tensor.offset + element_count(tensor.shape)) * size_of(tensor.dtype);
    if (tensor.strides == dense || bytes > std::ssize(*tensor.storage)) continue;
    all.push_back({formatted("{} read as if it were contiguous", name),
                   [field = member, dense](Problem& p, Misreading&) { (p.*field).strides = dense; }});
  }
}

bool fits(const Problem& problem, const Hypothesis& hypothesis, const Tensor& out, const Precision& precision) {
  Problem other = problem;
  other.c.backward = other.c.lse = false;
  ReferenceOptions options{precision, out};
  hypothesis.apply(other, options.misreading);
  // A few rows rule out most hypotheses.
  for (const int64_t rows : {int64_t{6}, problem.c.checked_rows}) {
    other.c.checked_rows = rows;
    const Expected expected = std::move(compute_reference(other, options).front());
    const Comparison comparison = compare(expected, expected.gather(out), true);
    if (!comparison.passes() || comparison.judged == 0) return false;
  }
  return true;
}

Diagnosis fitting_class(Oracle& oracle, const Outputs& outputs, const Precision& precision) {
  const Case& c = oracle.problem().c;
  const bool narrow = traits_of(c.dtype).is_narrow();
  const std::tuple<PrecisionClass, bool, const char*> classes[] = {
      {PrecisionClass::tf32, c.dtype == DType::f32, "TF32"},
      {PrecisionClass::fast_tanh, c.softcap > 0, "an 11-bit tanh"},
      {PrecisionClass::stored_accumulators, narrow && c.backward, "gradients summed in the storage type"},
      {PrecisionClass::prescaled_q, narrow, "q·scale rounded to the storage type"},
      {PrecisionClass::stored_scores, narrow, "scores kept in the storage type"},
      {PrecisionClass::f16_accumulator, c.dtype == DType::f16, "an output that is summed in float16"}};
  for (const auto& [candidate, applies, meaning] : classes) {
    Precision wider = precision;
    if (applies && wider.insert(candidate).second && !is_failure(oracle.judge(outputs, wider).outcome)) {
      const std::string text = formatted(
          "the error is no larger than that of {}; if that is meant, pass --precision {}", meaning, name_of(candidate));
      return {text, text, candidate};
    }
  }
  return {};
}

// A gradient that is right but for one factor has usually lost or gained the scale.
Diagnosis common_factor(const Expected& expected, const Buffer<double>& got, const Case& c) {
  const double factor =
      std::inner_product(got.begin(), got.end(), expected.value.begin(), 0.0) / sum_of_squares(expected.value);
  if (factor == 0 && std::ranges::all_of(got, [](double x) { return x == 0; }))
    return {expected.name + " is all zeros", expected.name + " is all zeros"};
  Buffer<double> undone = got;
  for (double& x : undone) x /= factor;
  if (!std::isnormal(factor) || std::abs(factor - 1) < 1e-4 || !compare(expected, undone, true).passes()) return {};
  const std::string rest =
      std::string(" times the reference") + (std::abs(factor * c.scale - 1) < 0.01 ? ": the scale is missing" : "");
  return {formatted("{} is {:.5g}{}", expected.name, factor, rest), expected.name + " is N" + rest};
}

}  // namespace

Diagnosis diagnose(Oracle& oracle, const Outputs& outputs, const Precision& precision) {
  const Problem& problem = oracle.problem();
  for (const Expected& expected : oracle.plain(precision)) {
    const Buffer<double> got = expected.gather(outputs.at(expected.name));
    const Comparison comparison = compare(expected, got, true);
    if (comparison.passes()) continue;
    if (comparison.misplaces_nonfinite()) return {};
    if (expected.name == "out") {
      std::vector<Hypothesis> hypotheses = {{"", [](Problem&, Misreading&) {}}};  // `out` may be right after all.
      add_ignored_features(problem.c, hypotheses);
      add_ignored_strides(problem, hypotheses);
      add_misreadings(problem.c, hypotheses);
      const auto found = std::ranges::find_if(
          hypotheses, [&](const Hypothesis& h) { return fits(problem, h, outputs.at("out"), precision); });
      if (found == hypotheses.begin()) continue;
      if (found != hypotheses.end()) return {found->description, found->kind};
    }
    const Diagnosis factor = common_factor(expected, got, problem.c);
    return factor.empty() ? fitting_class(oracle, outputs, precision) : factor;
  }
  return {};
}

}  // namespace attest

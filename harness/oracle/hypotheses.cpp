#include "oracle/hypotheses.h"

#include "base/format.h"
#include "base/strings.h"
#include "model/quantisation.h"

namespace attest {
namespace {

// One key has nearly all the weight, so any loss of the others looks like larger scores.
bool has_one_heavy_key(const Case& c) { return c.inputs == Pattern::needle || c.inputs == Pattern::bait; }

void add_ignored_features(const Case& c, std::vector<Hypothesis>& all) {
  const auto add = [&](bool applies, const char* description, const std::function<void(Case&)>& change) {
    if (applies) all.push_back({description, [change](Problem& p, Misreading&) { change(p.c); }});
  };
  add(c.causal != Causal::none, "causal mask ignored", [](Case& x) { x.causal = Causal::none; });
  add(c.causal != Causal::top_left, "equals top-left causal", [](Case& x) { x.causal = Causal::top_left; });
  add(c.causal != Causal::bottom_right, "equals bottom-right causal", [](Case& x) { x.causal = Causal::bottom_right; });
  add(c.scale != c.default_scale(), "default scale used", [](Case& x) { x.scale = x.default_scale(); });
  add(c.scale != 1 && !has_one_heavy_key(c), "no scale applied", [](Case& x) { x.scale = 1; });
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
  add(c.causal != Causal::none, c.q_len == 1 ? "last key ignored" : "causal mask hides the diagonal",
      {.diagonal_shift = -1});
  add(c.kv_len > 1, "last key ignored", {.ignored_keys = {c.kv_len - 1, c.kv_len}});
  add(c.kv_len > 1, "first key ignored", {.ignored_keys = {0, 1}});
  add(c.kv_heads > 1 && c.group() > 1, "KV head taken as head % kv_heads", {.interleaved_groups = true});
  add(c.mask == Mask::additive, "mask added before the scale", {.scaled_mask = true});
  // Any padding at all would take the whole weight of such a row, so zeros there would fit every tile.
  const bool has_sunken_rows =
      c.mask == Mask::additive && c.mask_fill != MaskFill::minus_infinity && c.masks_whole_rows();
  // Beside a leading key, any slight error in its score would pass for padding.
  const bool shows_padding = !has_sunken_rows && c.inputs != Pattern::leading_key && (!c.varlen || c.batch == 1);
  for (int64_t tile = 8; tile <= 512; tile *= 2) {
    const int64_t tail = c.kv_len % tile;
    add(tail > 1 && tail < c.kv_len && tail >= tile / 2,
        formatted("last {} keys ignored (the tail after tiles of {} or more)", tail, tile),
        {.ignored_keys = {c.kv_len - tail, c.kv_len}}, "last N keys ignored (the tail after tiles of N or more)");
    for (const bool is_mean : {false, true}) {
      add(tail > 0 && shows_padding,
          formatted("{} padding keys counted in the softmax (tiles of {})", tile - tail, tile),
          {.padding_keys = tile - tail, .pads_with_mean_key = is_mean},
          "N padding keys counted in the softmax (tiles of N)");
    }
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

void add_wrong_scales(const Case& c, std::vector<Hypothesis>& all) {
  if (!c.is_quantised()) return;
  const auto add = [&](const std::string& description, const std::function<void(Tensor&)>& change) {
    for (const std::string tensors : {"q, k and v", "k and v", "q", "k", "v"}) {
      if ((tensors.starts_with('q') && !c.q_quant) || (!tensors.ends_with('v') && has_one_heavy_key(c))) continue;
      all.push_back({formatted("{} for {}", description, tensors), [=](Problem& p, Misreading&) {
                       if (tensors.starts_with('q')) change(*p.q_descale);
                       if (contains(tensors, "k")) change(*p.k_descale);
                       if (tensors.ends_with('v')) change(*p.v_descale);
                     }});
    }
  };
  add("the first head's scale was used", [](Tensor& scales) { scales.strides[1] = 0; });
  add("the first sequence's scale was used", [](Tensor& scales) { scales.strides[0] = 0; });
  add("the first scale was used throughout", [](Tensor& scales) { scales.strides = {}; });
  add("no scale was used", [](Tensor& scales) { scales = Tensor::filled(scales.dtype, scales.shape, 1); });
  if (c.descale == Descale::token)
    add("the first token's scale was used", [](Tensor& scales) { scales.strides[2] = 0; });
  else if (!has_block_scales(c.kv_quant))
    add("the scales were read as [Hkv,B]", [](Tensor& scales) { scales.strides = {1, scales.shape[0], 0, 0}; });
  if (!has_block_scales(c.kv_quant)) {
    all.push_back(
        {"the scales of k and v are swapped", [](Problem& p, Misreading&) { std::swap(p.k_descale, p.v_descale); }});
  }
}

Tensor with_each_value(const Tensor& tensor, DType type, const std::function<double(double)>& change) {
  Tensor copy = Tensor::contiguous(type, tensor.shape);
  fill_rows(copy, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    tensor.read_row(b, h, s, row);
    std::ranges::transform(row, row.begin(), change);
  });
  return copy;
}

void add_wrong_codes(const Case& c, std::vector<Hypothesis>& all) {
  const DTypeTraits& type = traits_of(cache_type(c));
  if (!c.is_quantised() || !type.is_floating()) return;
  for (const auto keys : {Misreading::Vanishing::all, Misreading::Vanishing::cached})
    all.push_back({vanishing_weights, [keys](Problem&, Misreading& m) { m.vanishing = keys; }});
  all.push_back({"subnormal codes were read as 0", [&type](Problem& p, Misreading&) {
                   const auto flushed = [&](double x) {
                     return std::abs(x) < std::ldexp(1.0, type.min_exponent) ? 0 : x;
                   };
                   for (Tensor* codes : {&p.k, &p.v}) *codes = with_each_value(*codes, type.value, flushed);
                 }});
  if (c.q_quant) return;
  all.push_back({"q was rounded to the cache's type; if that is meant, pass --precision requantised_q",
                 [&type](Problem& p, Misreading&) { p.q = with_each_value(p.q, type.value, std::identity()); }});
}

}  // namespace

std::vector<Hypothesis> hypotheses_for(const Problem& problem) {
  std::vector<Hypothesis> all;
  add_wrong_scales(problem.c, all);
  add_wrong_codes(problem.c, all);
  add_ignored_features(problem.c, all);
  add_ignored_strides(problem, all);
  add_misreadings(problem.c, all);
  return all;
}

}  // namespace attest

#pragma once

#include "model/choices.h"
#include "model/sequences.h"
#include "protocol/messages.h"

namespace attest {

/// One attention problem. The initial values are the fixed defaults, which case ids rely on: never change one.
/// parameter_table.cpp describes each field.
struct Case {
  Op op = Op::sdpa;
  Sequences seqs;
  int64_t batch = 1;
  int64_t q_heads = 2;
  int64_t kv_heads = 2;
  std::string steps;
  int64_t q_len = 16;
  int64_t cache_len = 0;
  int64_t start_pos = 0;
  int64_t kv_len = 16;
  int64_t head_dim = 64;
  int64_t v_head_dim = 64;
  DType dtype = DType::f32;
  Quant kv_quant = Quant::none;
  bool q_quant = false;
  bool out_quant = false;
  Descale descale = Descale::sequence;
  CodeRange code_range = CodeRange::full;
  Causal causal = Causal::none;
  double scale = 0.125;

  Mask mask = Mask::none;
  MaskShape mask_shape{};
  MaskPattern mask_pattern = MaskPattern::random;
  MaskBias mask_bias = MaskBias::random;
  MaskFill mask_fill = MaskFill::minus_infinity;
  DType mask_dtype = DType::f32;

  double dropout = 0;
  int64_t window_left = -1;
  int64_t window_right = -1;
  double softcap = 0;
  bool alibi = false;
  bool sinks = false;
  int64_t sparse_block = 0;
  bool varlen = false;
  int64_t page_size = 0;
  bool lse = false;

  int64_t shared_prefix = 0;
  Unused unused = Unused::bait;
  int64_t spare_rows = 0;
  bool loose_maxima = false;
  Pool pool = Pool::separate;
  PageIds page_ids = PageIds::low;
  int64_t spare_columns = 0;
  bool freed_pages = false;
  bool cuda_graph = false;

  bool backward = false;
  Grads grads = Grads::qkv;
  bool mask_grad = false;
  GradOut grad_out = GradOut::normal;

  Pattern inputs = Pattern::normal;
  int64_t q_exp = 0;
  int64_t k_exp = 0;
  int64_t v_exp = 0;
  int64_t grad_exp = 0;
  Special special = Special::none;
  Input special_in = Input::q;
  Position special_at = Position::middle;
  int64_t seed = 0;

  int64_t rank = 4;
  Layout q_layout = Layout::contiguous;
  Layout k_layout = Layout::contiguous;
  Layout v_layout = Layout::contiguous;
  Layout mask_layout = Layout::contiguous;
  Layout grad_layout = Layout::contiguous;
  Layout out_layout = Layout::contiguous;
  bool mask_expanded = false;
  Alias q_alias = Alias::none;
  Alias k_alias = Alias::none;
  Alias v_alias = Alias::none;
  Alias grad_alias = Alias::none;
  GuardPages guard_pages = GuardPages::none;

  int64_t repeats = 1;
  Primer primed_by = Primer::none;
  int64_t checked_rows = 0;
  Invalid invalid = Invalid::none;

  bool operator==(const Case&) const = default;

  double default_scale() const { return head_dim == 0 ? 1 : 1 / std::sqrt(static_cast<double>(head_dim)); }
  /// Query heads per KV head.
  int64_t group() const { return kv_heads == 0 ? 1 : q_heads / kv_heads; }
  bool has_cache() const { return op == Op::sdpa_with_kv_cache; }
  bool is_serving_step() const { return !seqs.empty(); }
  bool is_quantised() const { return kv_quant != Quant::none; }
  /// To the mathematics, lists of blocks are a mask.
  Mask mask_kind() const { return sparse_block > 0 ? Mask::boolean : mask; }
  bool masks_whole_rows() const { return mask_pattern == MaskPattern::rows || mask_pattern == MaskPattern::all; }
  bool has_window() const { return window_left >= 0 || window_right >= 0; }
  /// Whether it has elements, is one call below float64, and has none of the values that can hide or magnify a fault.
  bool is_ordinary() const;
  /// For 'q', 'k' or 'v'.
  bool needs_grad(char input) const { return backward && name_of(grads).find(input) != std::string::npos; }
  /// The tokens of each call of a replay; {q_len} if there is only one.
  std::vector<int64_t> step_lengths() const;
  /// Makes it a serving step of those sequences, with the sizes that follow from them.
  void set_sequences(const std::vector<Lengths>& lengths);
};

}  // namespace attest

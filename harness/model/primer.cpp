#include "model/primer.h"

namespace attest {

namespace {

std::vector<Lengths> priming_lengths(std::vector<Lengths> all, Primer property) {
  // The same sizes and maxima, so that a plan which is kept by those seems to fit.
  if (property == Primer::lengths) std::ranges::reverse(all);
  if (property == Primer::batch) all.push_back(all.front());
  for (auto& [queries, keys] : all) {
    if (property == Primer::q_len) queries = (queries + 1) / 2;
    if (property == Primer::kv_len) keys = std::max((keys + 1) / 2, std::min(queries, keys));
  }
  return all;
}

}  // namespace

Case primer_of(Case c) {
  const Primer property = c.primed_by;
  c.primed_by = Primer::none;
  c.repeats = 1;
  switch (property) {
    case Primer::none:
    case Primer::lengths:
      break;
    case Primer::values:
      ++c.seed;
      break;
    case Primer::scale:
      c.scale = c.scale == 0 ? 1 : c.scale / 2;
      break;
    case Primer::causal:
      c.causal = c.causal == Causal::none ? Causal::top_left : Causal::none;
      break;
    case Primer::dtype:
      c.mask_dtype = c.dtype = c.dtype == DType::f16 ? DType::bf16 : DType::f16;
      break;
    case Primer::batch:
      c.batch += c.rank == 3 ? 0 : 1;
      break;
    case Primer::heads:
      c.q_heads *= 2;
      c.kv_heads *= 2;
      break;
    case Primer::kv_heads:
      c.kv_heads = c.kv_heads == c.q_heads ? std::min<int64_t>(c.q_heads, 1) : c.q_heads;
      break;
    case Primer::q_len:
      c.q_len = (c.q_len + 1) / 2;
      break;
    case Primer::kv_len:
      c.kv_len = (c.kv_len + 1) / 2;
      break;
    case Primer::head_dim:
      c.head_dim *= 2;
      c.v_head_dim *= 2;
      break;
    case Primer::layout:
      for (Layout* layout : {&c.q_layout, &c.k_layout, &c.v_layout, &c.grad_layout}) {
        *layout = *layout == Layout::contiguous ? Layout::bshd : Layout::contiguous;
      }
      break;
    case Primer::mask:
      c.mask = c.mask_kind() == Mask::none ? Mask::additive : Mask::none;
      c.sparse_block = 0;
      c.grads = c.grads == Grads::none ? Grads::qkv : c.grads;
      c.special = c.special_in == Input::mask ? Special::none : c.special;
      c.mask_grad = false;
      break;
    case Primer::mask_shape:
      c.mask_shape = *enum_from<MaskShape>(c.mask_shape == MaskShape{} ? "11qk" : "bhqk");
      break;
    case Primer::backward:
      c.backward = !c.backward && c.page_size == 0 && !c.is_quantised() && !c.cuda_graph && !c.out_quant;
      c.special = c.special_in == Input::grad_out ? Special::none : c.special;
      c.mask_grad = false;
      break;
  }
  if (c.is_serving_step()) c.set_sequences(priming_lengths(c.seqs.all(), property));
  return c;
}

}  // namespace attest

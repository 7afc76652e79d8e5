#include "model/impossible.h"

#include <numeric>

#include "base/format.h"
#include "model/quantisation.h"

namespace attest {

namespace {

Impossibility because(Strings parameters, std::string reason) { return {std::move(parameters), std::move(reason)}; }

std::optional<Impossibility> why_no_such_step(const Case& c) {
  if (c.dropout > 0 || c.mask_grad || c.rank != 4 || c.invalid != Invalid::none) {
    return because({"seqs", "dropout", "mask_grad", "rank", "invalid"},
                   "a serving step is a valid call at rank 4, with no dropout and no mask_grad");
  }
  if (c.cuda_graph && c.backward) return because({"cuda_graph", "backward"}, "a CUDA graph holds a forward call");
  if (c.out_quant && (c.backward || c.special != Special::none))
    return because({"out_quant", "backward", "special"}, "a quantised output needs a forward call on finite values");
  if (c.q_alias != Alias::none || c.k_alias != Alias::none || c.v_alias != Alias::none)
    return because({"q_alias", "k_alias", "v_alias"}, "a serving step shares memory by shared_prefix or pool only");
  if (c.page_size > 0 && (c.k_layout != Layout::contiguous || c.v_layout != Layout::contiguous))
    return because({"k_layout", "v_layout"}, "in a paged serving step, pool says how k and v lie");
  if (c.pool == Pool::latent && c.v_head_dim > c.head_dim) {
    return because({"pool", "v_head_dim"},
                   formatted("under pool: latent, v is a part of k, so v_head_dim ({}) must not exceed head_dim ({})",
                             c.v_head_dim, c.head_dim));
  }
  if (c.special != Special::none && (c.shared_prefix > 0 || c.pool == Pool::latent))
    return because({"special"}, "a special value cannot be one element where sequences or tensors share memory");
  return std::nullopt;
}

std::optional<Impossibility> why_no_such_codes(const Case& c) {
  if (c.backward || c.dropout > 0 || c.rank != 4 || c.invalid != Invalid::none || c.special != Special::none) {
    return because({"kv_quant", "backward", "dropout", "rank", "invalid", "special"},
                   "a quantised call is a valid forward call at rank 4, with no dropout and no special value");
  }
  if (c.q_alias != Alias::none || c.k_alias != Alias::none || c.v_alias != Alias::none)
    return because({"kv_quant", "q_alias", "k_alias", "v_alias"}, "the elements of a quantised call share no memory");
  if (c.descale == Descale::token && (c.q_quant || c.pool == Pool::latent))
    return because({"descale", "q_quant", "pool"},
                   "scales for each token are those of k and of v, not of q or a latent");
  if (!has_block_scales(c.kv_quant)) return std::nullopt;
  if (c.head_dim % scaled_block != 0 || c.v_head_dim % scaled_block != 0)
    return because({"kv_quant", "head_dim", "v_head_dim"}, "q8_0 and q4_0 need head sizes that are multiples of 32");
  if (c.page_size > 0 || c.k_exp != 0 || c.v_exp != 0) {
    return because({"kv_quant", "page_size", "k_exp", "v_exp"},
                   "q8_0 and q4_0 have no pages, and their float16 scales leave no room for k_exp or v_exp");
  }
  return std::nullopt;
}

}  // namespace

std::optional<Impossibility> why_impossible(const Case& c) {
  if (auto reason = c.is_quantised() ? why_no_such_codes(c) : std::nullopt) return reason;
  if (auto reason = c.is_serving_step() ? why_no_such_step(c) : std::nullopt) return reason;
  if (c.primed_by == Primer::lengths && !c.is_serving_step())
    return because({"primed_by"}, "primed_by: lengths needs seqs");
  if (c.q_heads != c.kv_heads && (c.kv_heads == 0 || c.q_heads == 0 || c.q_heads % c.kv_heads != 0)) {
    return because({"q_heads", "kv_heads"},
                   formatted("q_heads ({}) must be a multiple of kv_heads ({})", c.q_heads, c.kv_heads));
  }
  if (c.has_cache() && c.kv_len > c.cache_len) {
    return because({"op", "cache_len", "start_pos", "q_len", "steps"},
                   formatted("cache_len ({}) must be at least start_pos + q_len ({})", c.cache_len, c.kv_len));
  }
  if (const auto steps = c.step_lengths(); std::reduce(steps.begin(), steps.end()) != c.q_len) {
    return because({"steps", "q_len"}, formatted("the steps must add up to q_len ({})", c.q_len));
  }
  if (c.rank == 3 && c.batch != 1)
    return because({"rank", "batch"}, "rank 3 has no batch dimension, so batch must be 1");
  if (c.backward && c.grads == Grads::none && !c.mask_grad)
    return because({"grads"}, "backward needs at least one gradient");
  if ((c.special_in == Input::mask && c.mask != Mask::additive) || (c.special_in == Input::grad_out && !c.backward)) {
    return because({"special_in"}, "a special value in the mask needs mask: float, and one in grad_out needs backward");
  }
  if (c.page_size > 0 && (c.backward || c.rank != 4))
    return because({"page_size", "backward", "rank"}, "paged KV is forward only, at rank 4");
  if (c.checked_rows > 0 && c.mask_grad)
    return because({"checked_rows", "mask_grad"}, "a mask's gradient needs every row");
  if (c.invalid != Invalid::none) {
    if (c.guard_pages != GuardPages::none) return because({"invalid", "guard_pages"}, "guard pages need a valid call");
    if (c.has_cache() != (c.invalid == Invalid::cache_overflow)) {
      return because({"invalid"},
                     "cache_overflow is the invalid call of sdpa_with_kv_cache, and the other kinds are those of sdpa");
    }
    if (c.batch * c.q_heads == 0 || c.q_len * c.head_dim == 0 || c.kv_len < 2 || c.v_head_dim == 0 || c.page_size > 0 ||
        c.rank != 4) {
      return because({"invalid"},
                     "an invalid call starts from a rank 4, unpaged case with no size of 0 and at least 2 keys");
    }
  }
  return std::nullopt;
}

}  // namespace attest

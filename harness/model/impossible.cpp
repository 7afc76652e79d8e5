#include "model/impossible.h"

#include <numeric>

#include "base/format.h"

namespace attest {

std::optional<Impossibility> why_impossible(const Case& c) {
  const auto because = [](Strings parameters, std::string reason) {
    return Impossibility{std::move(parameters), std::move(reason)};
  };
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

#include "model/impossible.h"

#include "text/format.h"

namespace attest {

std::optional<Impossibility> why_impossible(const Case& c) {
  if (c.q_heads != c.kv_heads && (c.kv_heads == 0 || c.q_heads == 0 || c.q_heads % c.kv_heads != 0)) {
    return {{{"q_heads", "kv_heads"},
             formatted("q_heads ({}) must be a multiple of kv_heads ({})", c.q_heads, c.kv_heads)}};
  }
  return std::nullopt;
}

}  // namespace attest

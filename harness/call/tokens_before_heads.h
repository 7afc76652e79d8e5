#pragma once

#include "call/presentation.h"

namespace attest {

/// Makes the call's [B,H,S,D] tensors [B,S,H,D]. One that was contiguous stays so.
void put_tokens_before_heads(Request& request);

/// A presentation in torch's vocabulary, for a worker with the feature `bshd`.
template <class HeadsFirst>
class TokensBeforeHeads : public HeadsFirst {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override {
    Request request = HeadsFirst::encode(problem, step, features);
    put_tokens_before_heads(request);
    return request;
  }
};

}  // namespace attest

#pragma once

#include "graph.h"

namespace attest {

Hello ggml_hello(Facts facts);

/// Calls ggml_flash_attn_ext. k and v reach it as they are; it takes q and gives its result in float32.
void run_attention(Task& task, const Graph::Engine& engine);

}  // namespace attest

#ifndef ATTEST_TILED_ARGUMENTS_H  // hiprtc is given this text with no file around it.
#define ATTEST_TILED_ARGUMENTS_H

// What the host hands to the kernels of attention.cu. It includes nothing, so any device compiler takes it.
namespace tiled {

using Index = long long;

constexpr int tile = 16;  ///< A block has tile x tile threads, and works on tile x tile scores at a time.
constexpr int max_head_dim = 640;

enum class Type : int { f32, f16, bf16, boolean };

/// [B,H,S,D] in device memory. One that is not given has no data.
struct View {
  void* data;
  Type type;
  Index strides[4];
};

struct Arguments {
  View q, k, v, mask, out;
  View new_k, new_v;  ///< With a cache, k and v are views of it, and these go to its last rows.
  View grad_out, dq, dk, dv;
  /// [B,Hq,Sq,3]: each row's largest score, its sum of weights, and its δ = Σ grad_out·out. A log-sum-exp in place of
  /// the first two would lose the sum when a row is masked with -1e9.
  View statistics;
  Index batch, q_heads, kv_heads, q_len, kv_len, head_dim, v_head_dim;
  Index diagonal;  ///< Query i sees the keys up to i + diagonal.
  float scale;
};

}  // namespace tiled

#endif

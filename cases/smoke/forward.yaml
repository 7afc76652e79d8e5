# A few seconds of ordinary calls. A failure here means that something basic is wrong.
version: 1
move: true
matrices:
  - name: lengths
    axes:
      dtype: [f32, f16, bf16]
      causal: [none, top_left, bottom_right]
      lengths:
        - {q_len: 1, kv_len: 1}
        - {q_len: 1, kv_len: 513}
        - {q_len: 7, kv_len: 33}
        - {q_len: 16, kv_len: 16}
        - {q_len: 33, kv_len: 7}
        - {q_len: 63, kv_len: 65}
        - {q_len: 64, kv_len: 64}
        - {q_len: 65, kv_len: 127}
        - {q_len: 128, kv_len: 128}
        - {q_len: 129, kv_len: 129}
        - {q_len: 200, kv_len: 70}
        - {q_len: 256, kv_len: 256}
    # Otherwise the first rows see no key at all.
    where: causal != bottom_right or q_len <= kv_len

  - name: heads
    defaults: {batch: 2, q_len: 40, kv_len: 72}
    axes:
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      heads: [{q_heads: 1}, {q_heads: 4, kv_heads: 1}, {q_heads: 6, kv_heads: 2}]
      head_dim: [8, 32, 64, 80, 128]

  - name: masks
    defaults: {batch: 2}
    axes:
      dtype: [f32, f16, bf16]
      mask: [bool, float]
      causal: [none, top_left, bottom_right]
      lengths: [{q_len: 1, kv_len: 130}, {q_len: 17, kv_len: 31}, {q_len: 64, kv_len: 64}, {q_len: 96, kv_len: 160}]

  - name: scales
    defaults: {q_len: 48, kv_len: 80}
    axes:
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      scale: [0.01, 0.3, 1]
      mask: [none, bool, float]

  - name: scales_not_above_zero
    axes:
      dtype: [f32, f16, bf16]
      scale: [0, -0.3]

  - name: value_sizes
    defaults: {q_len: 24, kv_len: 56}
    axes:
      dtype: [f32, f16, bf16]
      sizes: [{head_dim: 64, v_head_dim: 32}, {head_dim: 32, v_head_dim: 128}]

  - name: float64
    defaults: {dtype: f64, q_heads: 4, kv_heads: 2}
    axes:
      causal: [none, top_left, bottom_right]
      mask: [none, bool, float]
      lengths: [{q_len: 5, kv_len: 9}, {q_len: 65, kv_len: 130}]

# For lanes that compile each shape, at seconds a case: every pair of these values, in as few cases as that takes.
version: 1
matrices:
  - name: forward
    cover: pairs
    axes:
      dtype: [f32, f16, bf16]
      lengths: [{q_len: 1, kv_len: 300}, {q_len: 17, kv_len: 33}, {q_len: 129, kv_len: 129}, {q_len: 200, kv_len: 70}]
      masking: [{}, {causal: top_left}, {causal: bottom_right}, {mask: bool, mask_shape: b1qk}, {mask: float}]
      heads: [{q_heads: 2}, {batch: 2, q_heads: 4, kv_heads: 2}]
      head_dim: [64, 80, 128]
      q_layout: [contiguous, bshd]

  # The only type that some compiled kernels take.
  - name: bfloat16
    defaults: {dtype: bf16, q_len: 65, kv_len: 65}
    axes:
      variant:
        - {}
        - {causal: top_left}
        - {scale: 0}
        - {scale: 0.3}
        - {scale: -0.3, causal: top_left}
        - {head_dim: 8}
        - {head_dim: 40, causal: top_left}
        - {head_dim: 256}
        - {v_head_dim: 32}
        - {mask: bool, mask_shape: qk}
        - {mask: bool, mask_shape: b1qk, mask_pattern: rows}
        - {mask: bool, mask_shape: b1qk, mask_pattern: leading, kv_len: 300}
        - {mask: bool, mask_shape: b1qk, mask_pattern: rows, head_dim: 80}
        - {q_len: 1, kv_len: 255, causal: top_left}
        - {q_len: 1, kv_len: 256, causal: top_left}
        - {q_len: 1, kv_len: 4097, q_heads: 8, kv_heads: 2, inputs: census}
        - {q_len: 1, kv_len: 513, mask: bool, mask_shape: b1qk, mask_pattern: leading}
        - {q_len: 1, kv_len: 513, inputs: high_scores}
        - {inputs: very_low_scores}
        - {special: nan, special_in: k}
        - {k_layout: transposed, v_layout: padded_odd}
        - {q_layout: offset, k_layout: offset, v_layout: offset}
        - {q_layout: packed, k_layout: packed, v_layout: packed}
        - {batch: 2, k_alias: batch, v_alias: batch}

  - name: features
    defaults: {q_len: 70, kv_len: 130, q_heads: 4, kv_heads: 2}
    axes:
      feature:
        - {dtype: f16, softcap: 2}
        - {dtype: bf16, alibi: true}
        - {dtype: f32, causal: top_left, window_left: 15}
        - {dtype: f16, window_left: 16, window_right: 16}
        - {dtype: bf16, lse: true}
        - {dtype: f16, causal: top_left, mask: bool}
        - {dtype: bf16, dropout: 0.25}
      backward: [false, true]

  - name: backward
    cover: pairs
    defaults: {backward: true}
    axes:
      dtype: [f32, f16, bf16]
      variant: [{q_len: 17, kv_len: 33}, {q_len: 129, kv_len: 129, causal: top_left, kv_heads: 1}, {mask: float, mask_grad: true}]

  - name: cache
    defaults: {op: sdpa_with_kv_cache, q_heads: 4, kv_heads: 2, cache_len: 512, dtype: bf16}
    axes:
      step: [{q_len: 17}, {q_len: 1, start_pos: 300}, {q_len: 3, start_pos: 64}]

# Checks that are slow, or that nearly every real kernel fails.
version: 1
move: true
matrices:
  # Equal scores keep these rows well conditioned, so that a wrong gradient cannot hide in a wide bound.
  - name: rows_masked_by_a_finite_value
    defaults: {mask: float, inputs: census, head_dim: 16}
    axes:
      mask_pattern: [rows, all]
      mask_fill: [-inf, -1e4, -1e9, min]
      lengths: [{q_len: 8, kv_len: 8}, {q_len: 33, kv_len: 130}, {q_len: 5, kv_len: 1100}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: very_long_sums
    defaults: {q_heads: 1, head_dim: 8, backward: true}
    axes:
      q_len: [1024, 16385, 131072]
      kv_len: [1, 17]
      grad_out: [normal, ones]
      dtype: [f32, f16, bf16]

  - name: very_long_keys
    defaults: {q_heads: 1, q_len: 1, head_dim: 32}
    axes:
      kv_len: [32769, 65537, 131073]
      inputs: [normal, census, needle, flat, uniform]
      dtype: [f32, f16, bf16]

  - name: long_squares
    defaults: {q_heads: 1, q_len: 4097, kv_len: 4097}
    cover: pairs
    axes: {dtype: [f32, f16, bf16], causal: [none, top_left], backward: [false, true]}

  - name: many_repeats
    defaults: {repeats: 100, q_heads: 4, head_dim: 32}
    cover: pairs
    axes:
      shape: [{q_len: 130, kv_len: 130, causal: top_left}, {q_len: 1, kv_len: 2049, kv_heads: 1}, {q_len: 33, kv_len: 600, mask: bool}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: mask_types_within_one_vector
    defaults: {mask: float, mask_dtype: f32, mask_pattern: dense}
    axes:
      dtype: [f64, f16, bf16]
      kv_len: [3, 8, 15]

  - name: leading_dense_keys
    defaults: {inputs: leading_key}
    axes:
      shape: [{q_len: 1, kv_len: 4099}, {q_len: 33, kv_len: 1000}, {q_len: 300, kv_len: 300, causal: top_left}]
      dtype: [f32, f16, bf16]

  - name: all_invalid_calls
    axes:
      invalid: [v_longer, v_shorter, k_head_dim, k_batch, zero_k_heads, uneven_groups, k_dtype, mask_size]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]

cases:
  - {name: llama1b_prefill_2k, op: sdpa_with_kv_cache, q_heads: 32, kv_heads: 8, q_len: 2048, cache_len: 2048}

# Races, stale plans and invalid calls.
version: 1
move: true
matrices:
  - name: repeats
    cover: pairs
    defaults: {repeats: 10, head_dim: 32}
    axes:
      shape:
        - {q_len: 16, kv_len: 16}
        - {q_len: 130, kv_len: 130, causal: top_left}
        - {q_len: 1, kv_len: 2049, q_heads: 4, kv_heads: 1}
        - {q_len: 33, kv_len: 600, mask: bool}
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: stale_plans
    cover: triples
    defaults: {batch: 2, q_heads: 4}
    axes:
      primed_by: [values, scale, causal, dtype, batch, heads, kv_heads, q_len, kv_len, head_dim, layout, mask, backward]
      types: [{dtype: f32}, {dtype: f16}, {dtype: bf16, backward: true}]
      shape: [{q_len: 24, kv_len: 24, head_dim: 32}, {q_len: 40, kv_len: 40, head_dim: 16, causal: top_left, scale: 0.4}]

  - name: stale_masks
    defaults: {batch: 2, q_len: 24, kv_len: 40}
    axes: {primed_by: [values, mask, mask_shape], mask: [bool, float], dtype: [f32, f16]}

  - name: invalid_calls
    axes:
      invalid: [v_longer, v_shorter, k_head_dim, k_batch, uneven_groups, mask_size]
      dtype: [f32, f16]

cases:
  - {name: cache_overflow, op: sdpa_with_kv_cache, q_len: 4, start_pos: 2, cache_len: 8, invalid: cache_overflow}

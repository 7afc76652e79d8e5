# All of pr, then wider crossings: every triple of values where pr has pairs.
version: 1
move: true
include: ../pr
matrices:
  - name: all_tile_tails
    cover: triples
    axes:
      q_len: [1, 2, 3, 8, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 96, 127, 128, 129, 191, 193, 255, 256, 257, 385, 511, 512, 513]
      kv_len: [1, 2, 3, 8, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 96, 127, 128, 129, 191, 193, 255, 256, 257, 385, 511, 512, 513, 769, 1023, 1025]
      head_dim: [8, 16, 24, 32, 40, 48, 64, 72, 80, 96, 128]
      dtype: [f64, f32, f16, bf16]
      masking: [{}, {causal: top_left}, {causal: bottom_right}, {mask: bool}, {mask: float}, {mask: bool, mask_shape: b11k, mask_pattern: trailing}]
      heads: [{q_heads: 1}, {batch: 2, q_heads: 1}, {q_heads: 3, kv_heads: 1}]
      mode: [{}, {backward: true}, {inputs: census}, {inputs: needle}, {inputs: bait}, {inputs: sharp, backward: true}]

  - name: all_head_sizes
    cover: triples
    axes:
      head_dim: [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 20, 24, 31, 32, 33, 36, 40, 48, 56, 63, 64, 65, 72, 80, 88, 96, 100, 104, 112,
                 120, 127, 128, 129, 136, 144, 160, 176, 192, 200, 224, 240, 255, 256, 257, 264, 288, 320, 384, 448, 512, 576]
      lengths: [{q_len: 1, kv_len: 1}, {q_len: 1, kv_len: 257}, {q_len: 17, kv_len: 17}, {q_len: 64, kv_len: 64}, {q_len: 65, kv_len: 65},
                {q_len: 33, kv_len: 130}, {q_len: 130, kv_len: 33}, {q_len: 129, kv_len: 129}]
      feature: [{}, {causal: top_left}, {causal: bottom_right}, {mask: bool}, {mask: float}, {kv_heads: 1}, {scale: 0.2},
                {q_layout: bshd, k_layout: bshd, v_layout: bshd}, {v_head_dim: 48}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: all_layouts
    cover: triples
    defaults: {batch: 2}
    axes:
      q_layout: &layouts [contiguous, bshd, sbhd, hbsd, packed, padded, padded_odd, sliced, strided, transposed, offset]
      k_layout: *layouts
      v_layout: *layouts
      grad_layout: *layouts
      lengths: &short [{q_len: 1, kv_len: 1}, {q_len: 1, kv_len: 65}, {q_len: 33, kv_len: 1}, {q_len: 65, kv_len: 65}, {q_len: 20, kv_len: 520}]
      head_dim: [1, 20, 32, 64]
      heads: &heads [{q_heads: 1}, {q_heads: 2}, {q_heads: 4, kv_heads: 2}]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      backward: [false, true]

  - name: all_shared_memory
    cover: triples
    defaults: {batch: 2}
    axes:
      q_alias: &aliases [none, batch, heads, rows, unfold, unfold_half, unfold_heads]
      k_alias: &varied [none, batch, heads, unfold, unfold_half, unfold_heads]
      v_alias: *varied
      grad_alias: *aliases
      q_layout: [contiguous, bshd, sliced]
      lengths: *short
      head_dim: [8, 32]
      heads: *heads
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: all_masks
    cover: triples
    defaults: {batch: 2, head_dim: 32}
    axes:
      mask_shape: [bhqk, b1qk, 1hqk, 11qk, bh1k, b11k, 1h1k, 111k, bhq1, b1q1, 1hq1, 11q1, bh11, b111, 1h11, "1111",
                   hqk, 1qk, h1k, 11k, hq1, 1q1, h11, "111", qk, 1k, q1, "11", k, "1"]
      mask_layout: *layouts
      mask_pattern: [random, dense, rows, leading, middle, trailing, blocks, single, all]
      mask: [bool, float]
      mask_expanded: [false, true]
      lengths: *short
      heads: *heads
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: all_numerics
    cover: triples
    axes:
      inputs: [normal, uniform, sharp, outliers, offset_k, offset_v, census, flat, needle, bait, high_scores, low_scores, rising, falling]
      scale: [default, 0, -0.2, 0.01, 0.5]
      lengths: [{q_len: 1, kv_len: 1}, {q_len: 1, kv_len: 2049}, {q_len: 7, kv_len: 7}, {q_len: 64, kv_len: 64}, {q_len: 33, kv_len: 600},
                {q_len: 129, kv_len: 129}, {q_len: 200, kv_len: 20}, {q_len: 300, kv_len: 300}]
      masking: [{}, {causal: top_left}, {causal: bottom_right}, {mask: bool}, {mask: float}, {mask: float, mask_pattern: leading},
                {mask: float, mask_fill: -1e4}, {mask: float, mask_fill: min}, {window_left: 17, causal: bottom_right}]
      head_dim: [8, 64]
      kv_heads: [1, 2]
      dtype: [f64, f32, f16, bf16]
      backward: [false, true]
    # In the other patterns, rounding drowns dq or dk.
    where: not backward or inputs in [normal, sharp, outliers, census, falling] or (dtype in [f64, f32] and inputs not in [flat, needle, bait])

  - name: all_nonfinite
    defaults: {head_dim: 16}
    axes:
      special: [nan, inf, -inf]
      place: [{special_in: q}, {special_in: k}, {special_in: v}, {special_in: mask, mask: float}, {special_in: grad_out, backward: true},
              {special_in: k, backward: true}, {special_in: v, mask: bool}]
      special_at: [first, middle, last]
      lengths: [{q_len: 1, kv_len: 1}, {q_len: 3, kv_len: 3}, {q_len: 7, kv_len: 7}, {q_len: 9, kv_len: 9}, {q_len: 17, kv_len: 17},
                {q_len: 70, kv_len: 70}, {q_len: 4, kv_len: 1100}]
      dtype: [f64, f32, f16, bf16]
      causal: [none, top_left]

  - name: all_features
    cover: triples
    defaults: {batch: 3, head_dim: 32}
    axes:
      q_len: [1, 2, 16, 33, 65, 130]
      kv_len: [1, 15, 64, 65, 129, 260]
      window_left: [-1, 0, 7, 31, 64, 100]
      causal: [none, top_left, bottom_right]
      extra: [{}, {softcap: 3}, {alibi: true}, {sinks: true}, {lse: true}, {varlen: true}, {dropout: 0.25}, {mask: bool}, {page_size: 16}]
      heads: *heads
      dtype: [f32, f16, bf16]
      backward: [false, true]
    where: page_size == 0 or not backward

  - name: all_cache_positions
    defaults: {op: sdpa_with_kv_cache, q_heads: 4, head_dim: 32, cache_len: 700}
    axes:
      start_pos: [0, 1, 2, 15, 16, 31, 32, 63, 64, 65, 127, 128, 255, 256, 511, 512]
      q_len: [1, 2, 3, 16, 17, 64, 65, 129]
      kv_heads: [1, 2, 4]
      dtype: [f32, f16, bf16]
      inputs: [normal, census, needle]

  - name: many_seeds
    defaults: {backward: true, q_len: 20, kv_len: 20, head_dim: 16}
    axes:
      seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      inputs: [normal, sharp, outliers]
      mask: [none, bool, float]

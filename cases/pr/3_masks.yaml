# Every mask rank and broadcast, and masks that hide whole rows and blocks.
version: 1
move: true
defaults: {head_dim: 32}
matrices:
  - name: mask_broadcasts
    cover: pairs
    defaults: {batch: 2}
    axes:
      mask_shape: [bhqk, b1qk, 1hqk, 11qk, bh1k, b11k, 1h1k, 111k, bhq1, b1q1, 1hq1, 11q1, bh11, b111, 1h11, "1111",
                   hqk, 1qk, h1k, 11k, hq1, 1q1, h11, "111", qk, 1k, q1, "11", k, "1"]
      mask: [bool, float]
      mask_expanded: [false, true]
      dtype: [f32, f16, bf16]
      # Equal sizes let a kernel confuse two dimensions without an error.
      shape: [{q_heads: 3, q_len: 33, kv_len: 130}, {q_heads: 2, q_len: 16, kv_len: 16}, {q_heads: 4, kv_heads: 2, q_len: 7, kv_len: 65}]
      backward: [false, true]

  - name: common_masks
    cover: triples
    defaults: {batch: 3}
    axes:
      mask_shape: [b1qk, 1hqk, b11k, qk]
      mask: [bool, float]
      mask_pattern: [random, trailing, leading]
      dtype: [f32, f16, bf16]
      shape: [{q_len: 1, kv_len: 257}, {q_len: 65, kv_len: 65}, {q_len: 34, kv_len: 130, q_heads: 4, kv_heads: 2}]
      mode: [{}, {backward: true}, {inputs: bait}, {scale: 0.5}]

  - name: mask_layouts
    cover: pairs
    defaults: {batch: 2}
    axes:
      mask_layout: [bshd, sbhd, hbsd, padded, padded_odd, sliced, strided, transposed, offset]
      mask: [bool, float]
      mask_shape: [bhqk, b1qk, qk]
      dtype: [f32, f16, bf16]
      lengths: [{q_len: 32, kv_len: 32}, {q_len: 17, kv_len: 131}]
      backward: [false, true]

  - name: masked_blocks
    cover: triples
    axes:
      mask_pattern: [rows, leading, middle, trailing, blocks, single]
      kind: [{mask: bool}, {mask: float}, {mask: float, mask_fill: -1e4}, {mask: float, mask_fill: -1e9}, {mask: float, mask_fill: min}]
      lengths: [{q_len: 1, kv_len: 300}, {q_len: 9, kv_len: 9}, {q_len: 130, kv_len: 130}, {q_len: 5, kv_len: 1100}, {q_len: 33, kv_len: 2100, q_heads: 1}]
      dtype: [f32, f16, bf16]
      mode: [{}, {backward: true}, {inputs: census}, {inputs: bait}]
    # Nearly every kernel loses the backward of a row that a huge finite value masks wholly; nightly has those.
    where: not (backward and mask_pattern == rows and mask_fill != "-inf")

  - name: masks_with_causal
    cover: pairs
    defaults: {batch: 2}
    axes:
      mask_pattern: [random, dense, rows, leading, trailing]
      mask: [bool, float]
      causal: [top_left, bottom_right]
      lengths: [{q_len: 70, kv_len: 70}, {q_len: 33, kv_len: 130}, {q_len: 130, kv_len: 33}]
      mask_shape: [bhqk, b11k]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: all_masked
    cover: pairs
    defaults: {mask_pattern: all}
    axes:
      mask: [bool, float]
      lengths: [{q_len: 1, kv_len: 1}, {q_len: 33, kv_len: 130}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: mask_types
    defaults: {mask: float}
    axes:
      dtype: [f64, f32, f16, bf16]
      mask_dtype: [default, f32]  # The two that torch takes.
      mode: [{mask_pattern: dense}, {mask_pattern: raised}, {mask_pattern: raised, q_len: 70, kv_len: 130, backward: true},
             {q_len: 33, kv_len: 130, backward: true}, {kv_len: 64, mask_fill: -1e9}, {mask_shape: qk, mask_fill: min}]

  # Kernels take short cuts through tiles that a mask leaves wholly as they are, or hides wholly.
  - name: uniform_tiles
    cover: triples
    defaults: {batch: 2}
    axes:
      mask_pattern: [dense, trailing, leading, blocks]
      kind: [{mask: bool}, {mask: float, mask_bias: zero}, {mask: float, mask_bias: zero, mask_fill: min}]
      mask_shape: [bhqk, b11k]
      shape: [{q_len: 9, kv_len: 9}, {q_len: 130, kv_len: 520}, {q_len: 33, kv_len: 260, q_heads: 4, kv_heads: 2}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  # A learned bias starts at zero.
  - name: zero_bias_gradients
    cover: pairs
    defaults: {batch: 2, mask: float, mask_bias: zero, backward: true, mask_grad: true}
    axes:
      mask_pattern: [dense, trailing]
      mask_shape: [bhqk, 1hqk]
      lengths: [{q_len: 9, kv_len: 9}, {q_len: 130, kv_len: 520}]
      dtype: [f32, f16, bf16]

  - name: mask_gradients
    cover: pairs
    defaults: {batch: 2, mask: float, backward: true, mask_grad: true}
    axes:
      mask_shape: [bhqk, b1qk, 1hqk, 11qk, b11k, hqk, qk]
      types: [{dtype: f32}, {dtype: f16}, {dtype: bf16}, {dtype: bf16, mask_dtype: f32}]
      shape: [{q_len: 33, kv_len: 130}, {q_len: 64, kv_len: 64}, {q_len: 7, kv_len: 9, q_heads: 4, kv_heads: 2}]
      grads: [qkv, q, none]
      mask_pattern: [dense, random, rows]
      scale: [default, 0.5]

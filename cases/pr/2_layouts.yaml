# Strides, offsets and broadcasts.
version: 1
move: true
defaults: {batch: 2, head_dim: 32}
matrices:
  # One tensor at a time, since a kernel that refuses one layout would otherwise hide the rest.
  - name: one_layout
    cover: triples
    axes:
      layout:
        - {q_layout: bshd}
        - {q_layout: sbhd}
        - {q_layout: hbsd}
        - {q_layout: packed}
        - {q_layout: padded}
        - {q_layout: padded_odd}
        - {q_layout: sliced}
        - {q_layout: strided}
        - {q_layout: transposed}
        - {q_layout: offset}
        - {k_layout: bshd}
        - {k_layout: sbhd}
        - {k_layout: hbsd}
        - {k_layout: packed}
        - {k_layout: padded}
        - {k_layout: padded_odd}
        - {k_layout: sliced}
        - {k_layout: strided}
        - {k_layout: transposed}
        - {k_layout: offset}
        - {v_layout: bshd}
        - {v_layout: sbhd}
        - {v_layout: hbsd}
        - {v_layout: packed}
        - {v_layout: padded}
        - {v_layout: padded_odd}
        - {v_layout: sliced}
        - {v_layout: strided}
        - {v_layout: transposed}
        - {v_layout: offset}
      dtype: [f32, f16, bf16]
      shape:
        - {q_len: 35, kv_len: 35, q_heads: 3, causal: top_left, backward: true}
        - {q_len: 5, kv_len: 130, q_heads: 4, kv_heads: 2}

  - name: gradient_layouts
    cover: pairs
    defaults: {backward: true}
    axes:
      grad_layout: &layouts [bshd, sbhd, hbsd, packed, padded, padded_odd, sliced, strided, transposed, offset]
      dtype: [f32, f16, bf16]
      shape: &shapes [{q_len: 35, kv_len: 35, causal: top_left}, {q_len: 66, kv_len: 130}, {q_len: 9, kv_len: 70, q_heads: 4, kv_heads: 2}]

  - name: output_layouts
    cover: pairs
    axes: {out_layout: *layouts, dtype: [f32, bf16], shape: *shapes, head_dim: [20, 32], backward: [false, true]}

  - name: model_layouts
    cover: triples
    axes:
      all:
        - {q_layout: bshd, k_layout: bshd, v_layout: bshd, grad_layout: bshd}
        - {q_layout: sbhd, k_layout: sbhd, v_layout: sbhd, grad_layout: sbhd}
        - {q_layout: packed, k_layout: packed, v_layout: packed, grad_layout: bshd}
        - {q_layout: bshd, k_layout: packed, v_layout: packed}
        - {q_layout: bshd, k_layout: sliced, v_layout: sliced}
        - {q_layout: offset, k_layout: offset, v_layout: offset}
      dtype: [f32, f16, bf16]
      shape: [{q_len: 128, kv_len: 128, causal: top_left, head_dim: 64}, {q_len: 1, kv_len: 200}, {q_len: 9, kv_len: 70, q_heads: 4, kv_heads: 2}]
      backward: [false, true]

  - name: mixed_layouts
    cover: pairs
    axes:
      q_layout: &row_major [contiguous, bshd, sbhd, hbsd, packed, padded, sliced]
      k_layout: *row_major
      v_layout: *row_major
      grad_layout: *row_major
      dtype: [f32, f16, bf16]
      lengths: [{q_len: 1, kv_len: 1}, {q_len: 1, kv_len: 65}, {q_len: 33, kv_len: 1}, {q_len: 65, kv_len: 65}, {q_len: 20, kv_len: 600}]
      heads: [{q_heads: 1}, {q_heads: 2}, {q_heads: 4, kv_heads: 2}]
      feature: [{}, {causal: top_left}, {mask: bool}, {mask: float}, {inputs: bait}]
      backward: [false, true]
      batch: [1, 2]
    where: not (backward and inputs == bait)

  - name: shared_memory
    cover: pairs
    axes:
      alias:
        - {q_alias: batch}
        - {q_alias: heads}
        - {q_alias: rows}
        - {q_alias: columns}
        - {q_alias: unfold}
        - {q_alias: unfold_half}
        - {q_alias: unfold_heads}
        - {k_alias: batch}
        - {k_alias: heads}
        - {k_alias: rows}
        - {k_alias: columns}
        - {k_alias: unfold}
        - {k_alias: unfold_half}
        - {k_alias: unfold_heads}
        - {v_alias: batch}
        - {v_alias: heads}
        - {v_alias: rows}
        - {v_alias: columns}
        - {v_alias: unfold}
        - {v_alias: unfold_half}
        - {v_alias: unfold_heads}
        - {k_alias: batch, v_alias: batch}
        - {k_alias: heads, v_alias: heads}
      dtype: [f32, f16, bf16]
      shape: [{q_len: 35, kv_len: 35, causal: top_left}, {q_len: 9, kv_len: 130, q_heads: 4}, {q_len: 9, kv_len: 70, q_heads: 4, kv_heads: 2}]
      backward: [false, true]
    # With equal keys or values, dq is 0 and leaves nothing to compare.
    where: not backward or (k_alias != rows and v_alias != rows)

  - name: shared_gradient_memory
    cover: pairs
    defaults: {backward: true}
    axes: {grad_alias: [batch, heads, rows, columns, all, unfold, unfold_half, unfold_heads], dtype: [f32, f16, bf16], shape: *shapes}

  - name: ranks
    cover: pairs
    axes:
      rank: [{rank: 3, batch: 1}, {rank: 5, batch: 4}, {rank: 5, batch: 3}]
      feature: [{}, {causal: top_left}, {mask: bool}, {mask: float, mask_shape: qk}, {mask: bool, mask_shape: b1qk}, {kv_heads: 1}]
      dtype: [f32, f16, bf16]
      q_layout: [contiguous, bshd]
      backward: [false, true]

  # A read past a tensor faults here, even if its value is then masked away.
  - name: guarded
    cover: pairs
    axes:
      guard_pages: [after, before]
      shape: [{q_len: 35, kv_len: 35}, {q_len: 1, kv_len: 131}, {q_len: 67, kv_len: 9}]
      feature: [{}, {causal: top_left}, {backward: true}, {window_left: 20}, {mask: float}]
      dtype: [f32, bf16]

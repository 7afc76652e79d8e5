# Sizes at, just under and just over the tiles that kernels use.
version: 1
move: true
include: ../smoke
matrices:
  # What every kernel takes, so that a narrow one is tested in depth too.
  - name: square_tiles
    cover: triples
    axes:
      length:
        - {q_len: 1, kv_len: 1}
        - {q_len: 2, kv_len: 2}
        - {q_len: 15, kv_len: 15}
        - {q_len: 17, kv_len: 17}
        - {q_len: 31, kv_len: 31}
        - {q_len: 32, kv_len: 32}
        - {q_len: 33, kv_len: 33}
        - {q_len: 63, kv_len: 63}
        - {q_len: 64, kv_len: 64}
        - {q_len: 65, kv_len: 65}
        - {q_len: 127, kv_len: 127}
        - {q_len: 128, kv_len: 128}
        - {q_len: 129, kv_len: 129}
        - {q_len: 192, kv_len: 192}
        - {q_len: 255, kv_len: 255}
        - {q_len: 256, kv_len: 256}
        - {q_len: 257, kv_len: 257}
        - {q_len: 512, kv_len: 512, q_heads: 1}
        - {q_len: 513, kv_len: 513, q_heads: 1}
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      head_dim: [32, 64, 128]
      backward: [false, true]
      batch: [1, 2]

  - name: tile_tails
    cover: pairs
    axes:
      q_len: [1, 2, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129, 255, 256, 257, 511, 513]
      kv_len: [1, 2, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1025]
      dtype: [f32, f16, bf16]
      causal: [none, top_left, bottom_right]
      head_dim: [16, 40, 64]
      heads: [{q_heads: 1}, {q_heads: 2}, {q_heads: 2, kv_heads: 1}]
      mask: [none, bool, float]
      backward: [false, true]
      inputs: [normal, census, needle, bait]
    # With one dominant key, dq and dk are lost in the rounding.
    where: not backward or inputs in [normal, census]

  - name: tails_and_features
    cover: triples
    defaults: {head_dim: 32}
    axes:
      q_len: [1, 4, 33, 64, 129]
      kv_len: [5, 63, 64, 65, 129, 200, 257, 513]
      causal: [none, top_left, bottom_right]
      dtype: [f32, f16, bf16]
      heads: [{batch: 2, q_heads: 2}, {q_heads: 4, kv_heads: 2}]
      mode: [{}, {backward: true}, {inputs: census}, {inputs: needle}, {scale: 0.4}]

  - name: everything_crossed
    cover: triples
    axes:
      lengths:
        - {q_len: 1, kv_len: 129}
        - {q_len: 2, kv_len: 600}
        - {q_len: 64, kv_len: 128}
        - {q_len: 65, kv_len: 65}
        - {q_len: 129, kv_len: 63}
        - {q_len: 160, kv_len: 257}
      head_dim: [24, 64, 80, 128]
      heads: [{q_heads: 2}, {q_heads: 3, kv_heads: 1}, {q_heads: 4, kv_heads: 2}]
      batch: [1, 2]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      masking: [{}, {mask: bool, mask_shape: b1qk}, {mask: float, mask_shape: 1hqk}, {mask: float, mask_pattern: leading}, {dropout: 0.25}]
      scale: [default, 0.25]
      layout: [{}, {q_layout: bshd, k_layout: bshd, v_layout: bshd, grad_layout: bshd}, {k_layout: sliced, v_layout: padded}]
      backward: [false, true]

  - name: head_sizes
    cover: triples
    axes:
      head_dim: [1, 2, 3, 4, 7, 8, 12, 16, 24, 33, 40, 48, 56, 63, 65, 72, 80, 88, 96, 100, 112, 120, 127, 129, 160,
                 192, 224, 255, 256, 257, 320, 384, 512, 576]
      dtype: [f32, f16, bf16]
      backward: [false, true]
      shape:
        - {q_len: 33, kv_len: 33, causal: top_left, batch: 2}
        - {q_len: 17, kv_len: 130, q_heads: 2, kv_heads: 1}

  - name: head_sizes_and_features
    cover: pairs
    axes:
      head_dim: [1, 5, 8, 20, 72, 96, 128, 136, 256]
      lengths: [{q_len: 1, kv_len: 300}, {q_len: 130, kv_len: 65}, {q_len: 129, kv_len: 129}]
      feature: [{}, {mask: bool}, {mask: float}, {causal: top_left}, {causal: bottom_right}, {scale: 0.2}, {inputs: census}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  # Sizes of models that are no power of two, such as SigLIP's 72 and Phi-2's 80.
  - name: odd_model_sizes
    cover: pairs
    axes:
      head_dim: [72, 80, 96, 160, 192]
      lengths: [{q_len: 1, kv_len: 513}, {q_len: 65, kv_len: 65}, {q_len: 33, kv_len: 200}]
      causal: [none, top_left]
      kv_heads: [1, 2]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  # A dimension of size 1 has no telling stride, so code that infers a layout can go wrong when several are 1 at once.
  - name: degenerate_corners
    defaults: {q_heads: 1, q_len: 1}
    axes:
      corner: [{kv_len: 1}, {kv_len: 2}, {kv_len: 128}, {kv_len: 129}, {kv_len: 65, batch: 2}, {kv_len: 65, q_heads: 2}, {kv_len: 1, q_len: 65}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: value_sizes
    cover: pairs
    axes:
      head_dim: [8, 64, 192, 576]
      v_head_dim: [1, 24, 64, 128, 512]
      dtype: [f32, f16, bf16]
      lengths: [{q_len: 1, kv_len: 130}, {q_len: 65, kv_len: 65}]
      causal: [none, top_left]
      kv_heads: [1, 2]
      backward: [false, true]

  - name: groups
    cover: pairs
    defaults: {head_dim: 16}
    axes:
      heads:
        - {q_heads: 3}
        - {q_heads: 3, kv_heads: 1}
        - {q_heads: 6, kv_heads: 2}
        - {q_heads: 6, kv_heads: 3}
        - {q_heads: 10, kv_heads: 2}
        - {q_heads: 14, kv_heads: 2}
        - {q_heads: 16, kv_heads: 2}
        - {q_heads: 16, kv_heads: 4}
        - {q_heads: 32, kv_heads: 2}
        - {q_heads: 33}
        - {q_heads: 71, kv_heads: 1}
      batch: [1, 2, 3]
      lengths: [{q_len: 1, kv_len: 70}, {q_len: 3, kv_len: 130}, {q_len: 33, kv_len: 33}]
      feature: [{}, {causal: top_left}, {causal: bottom_right}, {mask: bool}, {mask: float, mask_shape: 1hqk}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: many_sequences
    cover: pairs
    defaults: {head_dim: 16, q_len: 5, kv_len: 5}
    axes:
      count: [{batch: 9}, {batch: 17}, {batch: 65}, {batch: 257}, {batch: 1025, q_heads: 1}, {q_heads: 129}, {q_heads: 257}, {q_heads: 1025}]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      backward: [false, true]

  - name: long_keys
    cover: pairs
    axes:
      kv_len: [1023, 1024, 2047, 2049, 4096, 4097, 8192, 8193, 16385]
      q_len: [1, 5]
      inputs: [normal, census, needle, flat, uniform]
      dtype: [f32, f16, bf16]
      causal: [none, bottom_right]
      kv_heads: [1, 2]
      head_dim: [32, 64]

  # In 16 bits the mean of so many values rounds to nearly 0, so each decode shape needs inputs that a lazy kernel fails.
  - name: long_decode
    defaults: {q_len: 1}
    axes:
      kv_len: [2047, 2049, 4096, 4097, 8192, 8193, 16385]
      dtype: [f32, f16, bf16]
      inputs: [normal, needle]

  # Decoding has kernels of its own, which split the keys and pack a group's heads into one tile.
  - name: decode_crossed
    cover: triples
    axes:
      lengths: [{q_len: 1, kv_len: 257}, {q_len: 1, kv_len: 1025}, {q_len: 1, kv_len: 4100}, {q_len: 4, kv_len: 1025}]
      heads: [{q_heads: 2}, {q_heads: 4, kv_heads: 2}, {q_heads: 5, kv_heads: 1}]
      masking: [{}, {causal: bottom_right}, {mask: bool}, {mask: float}, {mask: bool, mask_shape: b11k, mask_pattern: leading},
                {mask: float, mask_pattern: blocks, mask_bias: zero}]
      batch: [1, 2]
      dtype: [f32, f16, bf16]
      head_dim: [32, 64]
      scale: [default, 0.25]
      layout: [{}, {k_layout: sliced, v_layout: sliced}, {q_layout: bshd, k_layout: bshd, v_layout: bshd}]

  - name: long_sums
    cover: pairs
    defaults: {q_heads: 1, head_dim: 16, backward: true}
    axes:
      lengths: [{q_len: 1025, kv_len: 1025}, {q_len: 2049, kv_len: 1}, {q_len: 2049, kv_len: 33}, {q_len: 17, kv_len: 4097}, {q_len: 3, kv_len: 8200}]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]
      grad_out: [normal, ones]

  - name: long_queries
    cover: pairs
    defaults: {q_heads: 1, head_dim: 16}
    axes:
      lengths: [{q_len: 2049, kv_len: 2049}, {q_len: 4097, kv_len: 40}, {q_len: 16385, kv_len: 9}, {q_len: 65537, kv_len: 3}]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]

  - name: zero_sizes
    cover: triples
    axes:
      empty: [{batch: 0}, {q_heads: 0}, {q_len: 0}, {kv_len: 0}, {q_len: 0, kv_len: 0}, {head_dim: 0}, {head_dim: 0, v_head_dim: 8}, {v_head_dim: 0}]
      dtype: [f32, f16]
      backward: [false, true]
      feature: [{}, {causal: top_left}, {mask: bool}]

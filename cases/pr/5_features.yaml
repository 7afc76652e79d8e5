# Attention as current models use it. A backend that lacks a feature reports its cases as unsupported.
version: 1
move: true
defaults: {head_dim: 32}
matrices:
  # Multiples of 1/16 suit the kernels that round the rate.
  - name: dropout
    cover: pairs
    defaults: {batch: 2}
    axes:
      dropout: [0.1, 0.25, 0.5, 0.875]
      lengths: [{q_len: 1, kv_len: 70}, {q_len: 17, kv_len: 17}, {q_len: 65, kv_len: 65}, {q_len: 140, kv_len: 140}]
      feature: [{}, {causal: top_left}, {mask: bool}, {mask: float}, {q_heads: 4, kv_heads: 2}, {q_layout: bshd}, {scale: 0.5}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: windows
    cover: pairs
    axes:
      window:
        - {causal: top_left, window_left: 0}
        - {causal: top_left, window_left: 15}
        - {causal: top_left, window_left: 64}
        - {causal: bottom_right, window_left: 1}
        - {causal: bottom_right, window_left: 63}
        - {causal: bottom_right, window_left: 128}
        - {window_left: 16, window_right: 16}
        - {window_left: 0, window_right: 65}
        - {window_left: 33}
        - {window_right: 7}
      lengths: [{q_len: 1, kv_len: 300}, {q_len: 33, kv_len: 200}, {q_len: 130, kv_len: 130}, {q_len: 100, kv_len: 40}]
      mode: [{}, {backward: true}, {inputs: census}, {inputs: bait}]
      dtype: [f32, f16, bf16]

  # FlashAttention's way to say a causal window.
  - name: windows_that_end_at_the_diagonal
    axes:
      window: [{window_left: 31, window_right: 0}, {window_right: 0}]
      lengths: [{q_len: 70, kv_len: 70}, {q_len: 33, kv_len: 200}]
      dtype: [f32, f16, bf16]

  - name: one_feature
    cover: pairs
    axes:
      feature:
        - {softcap: 2}
        - {softcap: 50, q_exp: 3}
        - {alibi: true}
        - {sinks: true}
        - {lse: true}
        - {varlen: true, batch: 5}
      lengths: [{q_len: 1, kv_len: 300}, {q_len: 64, kv_len: 65}, {q_len: 130, kv_len: 130}, {q_len: 70, kv_len: 9}]
      masking: [{}, {causal: top_left}, {causal: bottom_right}, {mask: bool}, {mask: float}]
      heads: [{q_heads: 2}, {q_heads: 6, kv_heads: 2}]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  # With no mask to hide them, a feature can bring a tile's padding keys back. Forward only, which every kernel has.
  - name: features_at_tile_tails
    axes:
      feature: [{softcap: 2}, {alibi: true}, {sinks: true}, {lse: true}]
      lengths: [{q_len: 1, kv_len: 65}, {q_len: 64, kv_len: 64}, {q_len: 64, kv_len: 65}]
      dtype: [f32, f16]

  - name: features_together
    cover: pairs
    defaults: {batch: 3, q_heads: 4, q_len: 40, kv_len: 150}
    axes:
      softcap: [0, 5]
      alibi: [false, true]
      sinks: [false, true]
      lse: [false, true]
      varlen: [false, true]
      window_left: [-1, 70]
      dropout: [0, 0.25]
      causal: [none, bottom_right]
      kv_heads: [2, 4]
      dtype: [f32, f16, bf16]
      backward: [false, true]

  - name: paged
    cover: pairs
    defaults: {batch: 3, q_heads: 4}
    axes:
      page_size: [1, 16, 48, 256]
      lengths: [{q_len: 1, kv_len: 513}, {q_len: 1, kv_len: 256}, {q_len: 17, kv_len: 70}]
      varlen: [false, true]
      feature: [{}, {causal: bottom_right}, {window_left: 40}, {inputs: census}]
      kv_heads: [1, 4]
      pool: [{}, {k_layout: bshd, v_layout: bshd}]
      dtype: [f32, f16, bf16]

  # Kernels split the keys of a decode by its head size and group.
  - name: grouped_decodes
    defaults: {q_heads: 8, kv_heads: 2}
    cover: triples
    axes:
      head_dim: [64, 128, 256]
      lengths: [{q_len: 1, kv_len: 2049}, {q_len: 4, kv_len: 2563}, {q_len: 1, kv_len: 4101}]
      dtype: [f16, bf16]
      inputs: [census, needle]

  - name: wide_groups
    defaults: {kv_heads: 2, head_dim: 64, kv_len: 70}
    axes:
      q_heads: [34, 64]
      q_len: [1, 17]
      dtype: [f16, bf16]

  # Heads and sizes from the models' published configurations, at short lengths.
  - name: open_models
    cover: pairs
    axes:
      model:
        - {q_heads: 32, kv_heads: 8, head_dim: 128}                                # Llama 3.1 8B, Mistral 7B
        - {q_heads: 28, kv_heads: 4, head_dim: 128}                                # Qwen2.5 7B
        - {q_heads: 14, kv_heads: 2, head_dim: 64}                                 # Qwen2.5 0.5B
        - {q_heads: 32, head_dim: 96}                                              # Phi-3 mini
        - {q_heads: 8, kv_heads: 4, head_dim: 256, softcap: 50}                    # Gemma 2 2B
        - {q_heads: 4, kv_heads: 1, head_dim: 256, window_left: 511}               # Gemma 3 1B, local layers
        - {q_heads: 64, kv_heads: 8, head_dim: 64, sinks: true, window_left: 127}  # gpt-oss
        - {q_heads: 16, head_dim: 192, v_head_dim: 128}                            # DeepSeek-V2-Lite
        - {q_heads: 16, kv_heads: 1, head_dim: 576, v_head_dim: 512}               # The same, with MLA absorbed
        - {q_heads: 71, kv_heads: 1, head_dim: 64}                                 # Falcon 7B
        - {q_heads: 16, head_dim: 64, alibi: true}                                 # BLOOM 560M
      phase: [{q_len: 1, kv_len: 600}, {q_len: 48, kv_len: 48, causal: top_left}]
      dtype: [f16, bf16]

cases:
  - {name: vit_b16, q_heads: 12, head_dim: 64, q_len: 197, kv_len: 197, dtype: f16, q_layout: packed, k_layout: packed, v_layout: packed}
  - {name: whisper_cross, q_heads: 6, head_dim: 64, q_len: 4, kv_len: 1500, dtype: f16}
  - {name: stable_diffusion_cross, q_heads: 8, head_dim: 40, q_len: 256, kv_len: 77, dtype: f16}

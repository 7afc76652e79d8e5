# sdpa_with_kv_cache. The named cases are the shapes that ExecuTorch tests; nightly has its longest prefill.
version: 1
move: true
defaults: {op: sdpa_with_kv_cache}
cases:
  - {name: executorch_gqa, q_heads: 6, kv_heads: 2, head_dim: 8, q_len: 4, cache_len: 16}
  - {name: executorch_mha, q_heads: 4, head_dim: 16, q_len: 3, cache_len: 8}
  - {name: executorch_small_heads, q_heads: 8, kv_heads: 4, head_dim: 4, q_len: 5, cache_len: 16}
  - {name: executorch_offset, q_heads: 6, kv_heads: 2, head_dim: 8, q_len: 2, cache_len: 16, start_pos: 2}
  - {name: executorch_large_logits, q_heads: 4, head_dim: 32, q_len: 4, cache_len: 16, inputs: high_scores}
  - {name: llama3b_prefill, q_heads: 24, kv_heads: 8, head_dim: 128, q_len: 128, cache_len: 256}
  - {name: llama1b_prefill, q_heads: 32, kv_heads: 8, q_len: 128, cache_len: 512}
  - {name: llama1b_decode, q_heads: 32, kv_heads: 8, q_len: 1, cache_len: 512, start_pos: 127}
  - {name: llama1b_decode_4k, q_heads: 32, kv_heads: 8, q_len: 1, cache_len: 4096, start_pos: 4095}
  - {name: llama1b_decode_8k, q_heads: 32, kv_heads: 8, q_len: 1, cache_len: 8192, start_pos: 8191}
  - {name: llama1b_prefill_512, q_heads: 32, kv_heads: 8, q_len: 512, cache_len: 512}
  - {name: executorch_wide_prefill, q_heads: 16, kv_heads: 8, head_dim: 128, q_len: 128, cache_len: 256}
  - {name: executorch_wide_chunk, q_heads: 16, kv_heads: 8, head_dim: 128, q_len: 17, cache_len: 64, start_pos: 31}
  # All three outputs have one shape, so only their names tell them apart.
  - {name: equal_output_shapes, q_heads: 4, q_len: 16, cache_len: 16}

matrices:
  - name: replays
    defaults: {q_heads: 4}
    axes:
      replay: [{steps: 3+1+1+5+1+1+2, cache_len: 16}, {steps: 111+1+1+1+57+1+1, cache_len: 200}]
      dtype: [f32, f16, bf16]
      kv_heads: [2, 4]

  - name: cache_positions
    cover: pairs
    defaults: {q_heads: 4, head_dim: 32}
    axes:
      start_pos: [0, 1, 15, 63, 64, 127, 191]
      q_len: [1, 2, 17, 65]
      cache_len: [256, 259]
      kv_heads: [1, 2, 4]
      batch: [1, 2]
      dtype: [f32, f16, bf16]
      mode: [{}, {inputs: census}, {inputs: needle}, {window_left: 20}, {scale: 0.4}, {k_layout: padded, v_layout: sliced}]

# 32-bit overflow and grid limits, each beside a neighbour under the limit. The largest needs about 60 GB of host memory.
version: 1
defaults: {dtype: f16, checked_rows: 48}
matrices:
  - name: grid_limits
    defaults: {head_dim: 8, q_len: 4, kv_len: 4, q_heads: 1}
    axes:
      count: [{q_heads: 65535}, {q_heads: 65536}, {batch: 65535}, {batch: 65536}, {batch: 257, q_heads: 256}]
      backward: [false, true]

  - name: very_many_tiles
    defaults: {head_dim: 8, q_heads: 1}
    axes:
      lengths: [{q_len: 8400000, kv_len: 4}, {q_len: 2, kv_len: 4200000, inputs: needle}]

  - name: scores_past_32_bits
    defaults: {head_dim: 16, q_heads: 1}
    axes:
      lengths: [{q_len: 46400, kv_len: 46400}, {q_len: 65600, kv_len: 65600}]
      causal: [none, top_left]

  - name: masks_past_32_bits
    defaults: {head_dim: 16, q_heads: 1, mask: bool}
    axes:
      lengths: [{q_len: 46400, kv_len: 46400}, {q_len: 65600, kv_len: 65600}]

  - name: elements_past_32_bits
    defaults: {head_dim: 128, q_heads: 32}
    axes:
      sizes:
        - {batch: 129, q_len: 4096, kv_len: 8}                  # q and out past 2^31
        - {batch: 129, q_len: 1, kv_len: 4096}                  # k and v past 2^31
        - {batch: 257, q_len: 1, kv_len: 4096, v_alias: batch}  # k past 2^32

# Serving steps in wider crossings than pr has.
version: 1
move: true
defaults: {causal: bottom_right, dtype: bf16, head_dim: 128}
matrices:
  - name: step_crossings
    cover: pairs
    axes:
      seqs:
        - 65x1/1..65
        - 8x1/250..264
        - 8x1/505..519
        - 1/4097+1/1+1/1024
        - 12x2/2..130
        - 7/7+6/134+5/517+3/64
        - 256/256+1/1
        - 257/1281
        - 1/1030+127/383+0/0+8/72+64/64
        - 1/17+0/300+1/0+2/2
      model:
        - {q_heads: 4, kv_heads: 2}
        - {q_heads: 8, kv_heads: 1, dtype: f16}
        - {q_heads: 3, kv_heads: 3, head_dim: 64}
        - {q_heads: 5, kv_heads: 1, head_dim: 256}
        - {q_heads: 4, kv_heads: 1, head_dim: 96, dtype: f16}
        - {q_heads: 2, head_dim: 192, v_head_dim: 128}
      page_size: [1, 16, 32, 48, 64, 128, 256, 1024]
      feature:
        - {}
        - {causal: none}
        - {window_left: 0, freed_pages: true}
        - {window_left: 255, freed_pages: true}
        - {window_left: 31, sinks: true}
        - {softcap: 5, lse: true}
        - {alibi: true, window_left: 100}
      memory:
        - {}
        - {pool: fused, q_layout: packed}
        - {pool: transposed}
        - {pool: latent}
        - {shared_prefix: 256}
        - {spare_rows: 64, spare_columns: 9, loose_maxima: true}
        - {primed_by: lengths}
      inputs: [normal, needle, census, bait, rising]
      unused: [nan, bait]

  - name: quantised_crossings
    cover: pairs
    defaults: {q_heads: 4, kv_heads: 2}
    axes:
      seqs: [8x1/250..264, 1/4097+1/1+1/1024, 7/7+6/134+5/517+3/64, 257/1281, 1/1030+127/383+0/0+8/72]
      format:
        - {kv_quant: e4m3}
        - {kv_quant: e4m3, q_quant: true}
        - {kv_quant: e4m3, dtype: f16, descale: tensor}
        - {kv_quant: e5m2, descale: head}
        - {kv_quant: e4m3fnuz, q_quant: true}
        - {kv_quant: int8}
      head_dim: [64, 96, 128, 256]
      page_size: [0, 1, 16, 64, 256]
      feature: [{}, {causal: none}, {window_left: 255}, {window_left: 31, sinks: true}, {softcap: 5, lse: true}, {alibi: true}]
      inputs: [normal, needle, census, bait, uniform, offset_k, offset_v, falling, leading_key]
      code_range: [full, low]
      unused: [nan, bait]

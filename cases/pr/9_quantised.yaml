# Codes and their scales are the inputs. A lane that takes other formats gets these cases in one of its own.
version: 1
move: true
defaults: {dtype: bf16, head_dim: 128, q_heads: 4, kv_heads: 2, causal: bottom_right, page_size: 16, kv_quant: e4m3}
matrices:
  - name: quantised_steps
    axes:
      seqs:
        - 1/16+1/17+1/15
        - 1/257+1/64+1/513
        - 1/1+1/2049
        - 3/3+4/66+8/257
        - 65/65+33/33
        - 1/300+40/140+1/17
        - 20/85+0/0+1/0+3/130
      inputs: [normal, needle, census, offset_v]
      q_quant: [false, true]
      code_range: [full, low]

  - name: quantised_features
    axes:
      seqs: [1/30+1/200+1/513, 4/40+2/300+8/129, 40/300+1/150+19/19]
      feature:
        - {softcap: 2}
        - {softcap: 30, inputs: sharp}
        - {sinks: true, inputs: offset_v}
        - {sinks: true, window_left: 47}
        - {window_left: 47, freed_pages: true, unused: nan}
        - {window_left: 47, inputs: bait}
        - {lse: true}
        - {alibi: true}
        - {scale: 0.03}
        - {causal: none}
      q_quant: [false, true]

  - name: quantised_memory
    axes:
      seqs: [1/70+1/300+1/129, 1/290+37/101+5/64]
      memory:
        - {unused: nan}
        - {unused: nan, page_size: 128}
        - {unused: nan, page_size: 0, spare_rows: 3}
        - {page_size: 256}
        - {pool: fused}
        - {pool: transposed}
        - {q_layout: packed}
        - {shared_prefix: 64}
        - {page_ids: high}
        - {primed_by: values}
        - {guard_pages: after}
      q_quant: [false, true]

  # As in trained models: the first key is far ahead and its value is small, so the output is made of tiny weights.
  - name: leading_keys
    defaults: {inputs: leading_key}
    axes:
      seqs: [1/1000+1/300, 1/4099, 4/700+20/1030]
      codes: [{kv_quant: none}, {kv_quant: none, dtype: f16}, {}, {dtype: f16}, {q_quant: true}, {kv_quant: e5m2}]

  - name: quantised_values
    axes:
      seqs: [1/40+1/900, 1/300+35/290]
      values:
        - {inputs: flat}
        - {inputs: uniform}
        - {inputs: outliers}
        - {inputs: rising}
        - {inputs: high_scores}
        - {v_exp: 12}
        - {v_exp: -20}
        # Scales that float16 cannot hold, alone or multiplied
        - {q_exp: -7, k_exp: -7, scale: 1400}
        - {q_exp: 20, k_exp: -20}
        - {q_exp: 14, k_exp: 14, scale: 3e-10}
      q_quant: [false, true]

  - name: quantised_formats
    axes:
      format:
        - {kv_quant: e5m2}
        - {kv_quant: e4m3fnuz}
        - {kv_quant: e4m3fnuz, q_quant: true}
        - {kv_quant: e5m2fnuz}
        - {kv_quant: int8}
        - {descale: head}
        - {descale: tensor}
        - {descale: tensor, q_quant: true}
        - {dtype: f16}
        - {dtype: f16, kv_quant: int8}
        - {head_dim: 64, q_heads: 4, kv_heads: 4}
        - {head_dim: 256, q_heads: 6, kv_heads: 3, q_quant: true}
      seqs: [1/30+1/300+1/65, 40/200+1/150+3/19]
      values: [{unused: nan}, {inputs: needle}, {code_range: low}]

  - name: token_scales
    cover: pairs
    defaults: {descale: token}
    axes:
      kv_quant: [e4m3, int8]
      seqs: [1/30+1/300+1/65, 4/40+2/300+8/129, 40/200+1/150+3/19]
      values: [{unused: nan}, {inputs: needle}, {inputs: outliers}, {inputs: leading_key}, {code_range: low}, {v_exp: -20}]
      memory: [{}, {pool: fused}, {shared_prefix: 32}, {page_ids: high}, {window_left: 47, freed_pages: true}]

  - name: quantised_outputs
    cover: pairs
    defaults: {out_quant: true}
    axes:
      codes: [{kv_quant: none}, {}, {q_quant: true}]
      seqs: [1/30+1/700+1/65, 40/200+1/150+3/19]
      values: [{unused: nan}, {inputs: needle}, {inputs: offset_v}, {inputs: flat}, {v_exp: 12}, {sinks: true}, {window_left: 47}, {head_dim: 256, q_heads: 2, kv_heads: 1}]

  - name: quantised_extents
    axes:
      extent:
        - {seqs: 130x1/1..40}
        - {seqs: 70x2/2..40+3x9/20}
        - {seqs: 1/16385+1/3, q_heads: 2, kv_heads: 1, inputs: needle}
        - {seqs: 1/8193, q_heads: 2, kv_heads: 1, inputs: offset_v}
        - {seqs: 1/100+5/33, q_heads: 14, kv_heads: 2}
        - {seqs: 1/100+1/33, q_heads: 32, kv_heads: 8}
        - {seqs: 1/100+20/33, head_dim: 96}
      q_quant: [false, true]

  - name: quantised_latents
    defaults: {pool: latent, q_heads: 16, kv_heads: 1, head_dim: 576, v_head_dim: 512, page_size: 64}
    axes: {seqs: [1/64+1/65+1/300, 2/130+2/63], q_quant: [false, true]}

  - name: quantised_dense
    cover: pairs
    defaults: {page_size: 0, batch: 2}
    axes:
      format: [{}, {q_quant: true}, {kv_quant: q8_0}, {kv_quant: q4_0}]
      shape: [{q_len: 1, kv_len: 1}, {q_len: 1, kv_len: 33}, {q_len: 1, kv_len: 1030}, {q_len: 5, kv_len: 257}, {q_len: 70, kv_len: 70}]
      inputs: [normal, needle, census, offset_v, leading_key]
      feature: [{}, {causal: none}, {softcap: 2}, {sinks: true}, {window_left: 20}, {code_range: low}]
      model: [{}, {dtype: f16, head_dim: 64}, {dtype: f32, head_dim: 96, kv_heads: 4}]
    where: not q_quant or dtype == bf16

  - name: scaled_blocks
    cover: pairs
    defaults: {page_size: 0, causal: none}
    axes:
      kv_quant: [q8_0, q4_0]
      q_len: [1, 2, 31, 64, 129]
      kv_len: [1, 31, 64, 255, 513, 2049]
      head_dim: [32, 64, 128, 256]
      feature: [{}, {causal: top_left}, {mask: bool, mask_shape: b1qk}, {softcap: 30, inputs: sharp}, {scale: 0.03}, {inputs: outliers}, {inputs: flat}, {inputs: leading_key}]
      model: [{dtype: f32}, {dtype: f16, kv_heads: 1}, {dtype: f32, kv_heads: 4, batch: 2}]

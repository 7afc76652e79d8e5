# What a serving engine passes. Lengths, tables and values cost no compilation, so there are few models and many steps.
version: 1
move: true
defaults: {dtype: bf16, head_dim: 128, q_heads: 4, kv_heads: 2, causal: bottom_right, page_size: 16}
matrices:
  - name: steps
    cover: pairs
    axes:
      seqs:
        # Decodes
        - 1/1
        - 1/16+1/17+1/15
        - 1/32+1/64+1/128+1/256
        - 1/33+1/65+1/129+1/257+1/513
        - 1/31+1/63+1/127+1/255+1/511
        - 1/2+1/2049
        - 1/1025
        - 33x1/1..33
        # Drafts
        - 2/17+2/32+2/130
        - 3/3+4/66+5/257+8/71
        - 8/8+8/264
        # Prefills, and chunks on top of a context
        - 17/17+16/16+15/15
        - 65/65+33/33
        - 130/130
        - 33/97+64/320
        - 129/385
        # Mixed
        - 1/300+40/40+1/17
        - 70/200+1/129+4/33+1/1
        - 1/513+1/64+2/2+31/159+9/256
        - 1/700+130/141
        # Entries with no queries, or no keys
        - 1/40+0/0+1/130+0/77+1/16
        - 0/20+2/50+1/33
        - 20/85+0/0+0/16+3/3+0/0
        - 1/90+1/0+1/17+1/0
      page_size: [16, 64, 128, 256, 0]
      inputs: [normal, needle, census, bait]
      unused: [nan, bait]

  # A kernel for decodes alone has no use for a causal mask, and may take none.
  - name: plain_decodes
    cover: pairs
    defaults: {causal: none}
    axes:
      seqs: [1/16+1/17+1/15, 1/257+1/32+1/128, 1/63+1/513+1/255, 33x1/1..33]
      page_size: [16, 64, 256]
      inputs: [normal, needle, census]
      memory: [{unused: nan}, {spare_columns: 5}, {shared_prefix: 32}, {pool: fused, unused: nan}, {page_ids: high}, {primed_by: lengths}]

  - name: engine_memory
    cover: pairs
    axes:
      seqs: [1/70+1/300+1/129, 5/69+2/130+8/264, 1/290+37/101+1/64+18/275, 40/40+0/0+3/70]
      memory:
        - {spare_rows: 3}
        - {spare_columns: 5}
        - {loose_maxima: true}
        - {spare_rows: 17, spare_columns: 1, loose_maxima: true}
        - {shared_prefix: 64}
        - {shared_prefix: 270}
        - {q_layout: packed}
        - {pool: fused}
        - {pool: transposed}
        - {pool: fused, q_layout: packed, shared_prefix: 48}
        - {primed_by: lengths}
        - {primed_by: kv_len}
        - {primed_by: q_len}
        - {primed_by: batch}
        - {primed_by: values}
        - {repeats: 3}
      page_size: [16, 256]
      unused: [nan, bait]

  - name: packed_memory
    cover: pairs
    defaults: {page_size: 0}
    axes:
      seqs: [1/70+1/300+1/129, 1/290+37/101+1/64+18/18, 40/40+0/0+67/67+3/3]
      memory: [{spare_rows: 3}, {loose_maxima: true}, {q_layout: packed, k_layout: packed, v_layout: packed}, {backward: true}]
      causal: [bottom_right, none]
      unused: [nan, bait]

  # The values are large enough that losing the feature shows.
  - name: features_by_phase
    axes:
      seqs: [1/30+1/200+1/513+1/1, 4/40+2/300+8/129, 70/70+19/19, 40/300+1/150+66/131+1/20]
      feature:
        - {window_left: 47, inputs: census}
        - {window_left: 47, inputs: bait}
        - {window_left: 47, inputs: needle}
        - {window_left: 47, freed_pages: true}
        - {window_left: 47, freed_pages: true, unused: nan}
        - {window_left: 127, sinks: true, freed_pages: true, unused: nan}
        - {softcap: 2, unused: nan}
        - {softcap: 30, inputs: sharp}
        - {softcap: 2, window_left: 47}
        - {sinks: true, unused: nan}
        - {sinks: true, softcap: 2}
        - {alibi: true}
        - {lse: true, unused: nan}
        - {lse: true, sinks: true, window_left: 127}
        - {scale: 0.03}
        - {causal: none}
        - {causal: none, unused: nan, inputs: census}
      page_size: [16, 64]

  # Few keys have any weight, so the sink has a large share however long the context, and one for each split shows.
  - name: heavy_sinks
    defaults: {sinks: true, inputs: falling}
    axes: {seqs: [1/300+1/600, 1/2049+1/1100, 4/1030]}

  # The window's first key passes through every slot of a page and of a tile.
  - name: window_edges
    defaults: {window_left: 47, q_heads: 2, kv_heads: 1}
    axes:
      seqs: [66x1/47..112, 34x5/50..83, 18x20/80..97]
      values: [{inputs: census}, {inputs: needle, freed_pages: true, unused: nan}]

  # Kernels choose their tiles by the head size and the group, so each feature must meet those too.
  - name: features_by_model
    axes:
      model: [{head_dim: 256, q_heads: 2, kv_heads: 1}, {dtype: f16, head_dim: 64, q_heads: 4, kv_heads: 4}]
      seqs: [1/30+1/300, 4/40+7/290, 40/300+1/150+19/19]
      feature: [{scale: 0.03}, {window_left: 47, inputs: census}, {softcap: 2}, {sinks: true}, {inputs: bait}]

  - name: step_values
    axes:
      seqs: [1/40+1/900+1/300, 1/300+35/290+4/70]
      values:
        - {inputs: high_scores}
        - {inputs: low_scores}
        - {inputs: very_low_scores}
        - {inputs: rising}
        - {inputs: falling}
        - {inputs: sharp}
        - {inputs: outliers}
        - {inputs: offset_v}
        - {inputs: uniform}
        - {inputs: flat}
        - {v_exp: 20}
        - {v_exp: -30}

  - name: step_models
    cover: pairs
    axes:
      model:
        - {dtype: f16, head_dim: 64, q_heads: 4, kv_heads: 4}
        - {dtype: f16, q_heads: 7, kv_heads: 1}
        - {q_heads: 16, kv_heads: 1}
        - {q_heads: 40, kv_heads: 2}
        - {head_dim: 256, q_heads: 2, kv_heads: 1}
        - {head_dim: 80, q_heads: 6, kv_heads: 2}
        - {dtype: f32, head_dim: 64}
      seqs: [1/16+1/17+1/65+1/256+1/257, 3/35+8/130, 1/270+34/99+1/63+17/17]
      page_size: [16, 32, 128]
      values: [{unused: nan}, {inputs: needle}, {inputs: census}]

  - name: page_sizes
    axes:
      page_size: [1, 5, 48, 80]
      seqs: [1/48+1/49+1/240+1/161, 20/100+1/96+6/241]
      values: [{unused: nan}, {inputs: needle}, {window_left: 47, freed_pages: true, unused: nan}, {head_dim: 256, q_heads: 2, kv_heads: 1}]

  # Hybrid models have pages of hundreds of tokens.
  - name: large_pages
    axes:
      page_size: [528, 1024]
      seqs: [1/1030+1/300+1/528, 9/1100+1/257]
      values: [{unused: nan}, {inputs: needle}]

  - name: latent_attention
    cover: pairs
    defaults: {pool: latent, q_heads: 16, kv_heads: 1, head_dim: 576, v_head_dim: 512, page_size: 64}
    axes:
      seqs: [1/64+1/65+1/300, 2/130+2/63, 1/129+9/70]
      inputs: [normal, needle]
      unused: [nan, bait]

  - name: draft_trees
    cover: pairs
    defaults: {mask: bool, mask_pattern: tree, mask_shape: b1qk, causal: none}
    axes:
      seqs: [8/8+8/70+8/263, 5/36+1/90+16/130]
      page_size: [16, 0]
      inputs: [census, bait]

  - name: block_lists
    axes:
      sparse_block: [1, 16, 32, 64, 128]
      seqs: [1/700+1/65+1/256+1/1, 4/390+2/130, 40/300+1/513+19/19]
      values:
        - {page_size: 0, inputs: census}
        - {page_size: 0, unused: nan, spare_rows: 3}
        - {inputs: bait}
        - {page_size: 64, unused: nan}
        - {page_size: 64, inputs: census, lse: true}

  # Each table fills whole cache lines, so that it too ends where its guard page begins.
  - name: guarded_steps
    axes:
      seqs: [1/50+1/1+1/33+1/61, 17/64+1/3+5/40+3/49, 1/250+9/241]
      page_size: [0, 16, 64]
      guard_pages: [after, before]
      feature: [{}, {window_left: 47}]

  # The last row of the table ends within a tile of keys.
  - name: guarded_tables
    defaults: {guard_pages: after, q_heads: 2, kv_heads: 1}
    axes: {seqs: [16x1/33..40, 16x20/33..40]}

  # The graph is captured with the sequences in reverse order, or with other values.
  - name: graph_replays
    cover: pairs
    defaults: {cuda_graph: true, unused: nan}
    axes:
      seqs: [1/20+1/700+1/129+1/2049, 4/40+4/520+4/129, 1/290+37/101+0/0+18/275]
      reuse: [{primed_by: lengths}, {primed_by: lengths, loose_maxima: true, spare_columns: 64}, {primed_by: values}, {repeats: 3}]
      feature: [{}, {window_left: 47}, {sinks: true}]

  - name: many_sequences
    defaults: {q_heads: 2, kv_heads: 1}
    axes:
      seqs: [300x1/1..40, 130x1/17..70+3x4/20+130x2/2..19]
      values: [{unused: nan}, {inputs: census}]

  - name: long_contexts
    defaults: {q_heads: 2, kv_heads: 1}
    axes:
      seqs: [1/8193+1/3, 1/16385, 5/4101+1/16]
      values: [{inputs: needle, unused: nan}, {inputs: census}, {inputs: flat}, {inputs: offset_v}]

  - name: high_pages
    axes:
      page_ids: [high, far]
      seqs: [1/70+1/300, 20/90+1/33]
      pool: [separate, fused]

cases:
  - {name: longest_context, seqs: 1/70001, q_heads: 2, kv_heads: 1, inputs: needle}
  - {name: widest_group, seqs: 1/100+1/33, q_heads: 128, kv_heads: 1}
  - {name: far_decode, seqs: 1/70+1/300, causal: none, page_ids: far}

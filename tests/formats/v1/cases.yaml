version: 1
defaults: {head_dim: 4, q_len: 2, kv_len: 2}
matrices:
  - name: crossed
    defaults: {q_heads: 4}
    axes:
      dtype: [f32, f64]
      causal: [none, top_left]
      lengths: [{q_len: 3, kv_len: 5}, {q_len: 1, kv_len: 65}]
    where: dtype == f32 or causal == none
    cover: pairs
cases:
  - {name: wrong, seed: 5}
  - {name: known, seed: 18}
  - {name: skipped, seed: 7}
  - {name: refused, backward: true}

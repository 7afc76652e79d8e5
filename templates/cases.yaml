# yaml-language-server: $schema=../.attest/cases.schema.json
# The calls that your users make. `attest list cases` prints them.
version: 1
move: true  # A case in a type, size or form that the kernel does not take goes to the nearest that it does.
defaults: {dtype: f16, q_heads: 4}
matrices:
  - name: prefill
    axes:
      length: [{q_len: 127, kv_len: 127}, {q_len: 128, kv_len: 128}, {q_len: 129, kv_len: 129}]
      head_dim: [64, 128]
      causal: [false, true]
      dtype: [f16, bf16]
    cover: pairs
cases:
  - {name: decode, q_len: 1, kv_len: 1000, head_dim: 128}

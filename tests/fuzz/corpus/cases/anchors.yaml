---
Version: "1"
cases:
  - &a {DTYPE: torch.float16, q_len: 1_0, causal: true, scale: ~}
  - {<<: *a, mask: float, mask_fill: -1e9}
  - {op: sdpa_with_kv_cache, steps: [3, 1], cache_len: 8}

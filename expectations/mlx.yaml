# MLX's attention on the CPU, as seen with 0.32.5 on x86-64.
version: 1
when: backend == "mlx" and version.mlx < "0.33"
rules:
  - id: mlx-zero-heads
    when: q_heads == 0
    expect: crash
    signature: SIGFPE
    issue: reports/findings/mlx-zero-heads.md
    reason: The check of the groups divides by the number of KV heads.

  - id: mlx-hidden-keys
    when: causal != none and special in [inf, "-inf"] and special_in in [q, k] and special_at == first
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 1e17
    issue: reports/findings/mlx-hidden-keys.md
    reason: The first query's only key scores -inf, if the signs of q and k differ there.

  - id: mlx-rounded-scale
    when: backward and dtype in [f16, bf16] and inputs == census and not head_dim in [1, 4, 16, 64, 256]
    expect: mismatch
    sometimes: true
    signature: "dq: the error leans to one side"
    max_error: 2
    issue: reports/findings/mlx-rounded-scale.md
    reason: All of dq is off by the rounding of the scale, which shows where little else is rounded.

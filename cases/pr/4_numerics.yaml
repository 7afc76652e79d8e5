# Scales, distributions, magnitudes and non-finite values.
version: 1
move: true
defaults: {head_dim: 32}
matrices:
  - name: scales
    cover: triples
    axes:
      scale: [0, -0.3, -1, 0.001, 0.3, 1, 2]
      feature: [{}, {causal: top_left}, {causal: bottom_right}, {mask: bool}, {mask: float}, {kv_heads: 1}]
      dtype: [f32, f16, bf16]
      lengths: [{q_len: 9, kv_len: 9}, {q_len: 70, kv_len: 70}, {q_len: 3, kv_len: 200}]
      backward: [false, true]

  - name: distributions
    cover: triples
    axes:
      inputs: [uniform, sharp, outliers, offset_k, offset_v, high_scores, low_scores, rising, falling]
      dtype: [f32, f16, bf16]
      lengths: [{q_len: 5, kv_len: 5}, {q_len: 130, kv_len: 130}, {q_len: 4, kv_len: 1100}]
      feature: [{}, {causal: top_left}, {mask: bool}]
      backward: [false, true]
    # A large common part of k or v drowns the gradients of 16-bit types in the rounding of δ.
    where: not backward or dtype == f32 or inputs in [sharp, outliers, falling]

  - name: very_low_scores
    cover: pairs
    defaults: {inputs: very_low_scores}
    axes:
      dtype: [f32, f16, bf16]
      feature: [{}, {causal: top_left}, {mask: bool}, {mask: float}]
      lengths: [{q_len: 9, kv_len: 9}, {q_len: 70, kv_len: 70}]

  - name: magnitudes
    cover: pairs
    axes:
      # The scores stay near 1.
      sizes:
        - {dtype: f16, q_exp: 12, k_exp: -12}
        - {dtype: f16, q_exp: -12, k_exp: 12}
        - {dtype: f16, q_exp: 7, k_exp: 7, scale: 1e-5}
        - {dtype: f16, q_exp: -9, k_exp: -9, scale: 40000}
        - {dtype: f16, v_exp: 13}
        - {dtype: f16, v_exp: -14}
        - {dtype: bf16, q_exp: 100, k_exp: -100}
        - {dtype: bf16, q_exp: -100, k_exp: 100}
        - {dtype: bf16, q_exp: 20, k_exp: -20}
        - {dtype: bf16, q_exp: 30, k_exp: 30, scale: 1.5e-19}
        - {dtype: bf16, v_exp: 20}
        - {dtype: bf16, v_exp: 110}
        - {dtype: bf16, v_exp: -30}
        - {dtype: bf16, v_exp: -100}
        - {dtype: f32, q_exp: 90, k_exp: -90}
        - {dtype: f32, q_exp: -90, k_exp: 90}
        - {dtype: f32, q_exp: 30, k_exp: 30, scale: 1.5e-19}
        - {dtype: f32, q_exp: -30, k_exp: -30, scale: 2e17}
        - {dtype: f32, v_exp: 110}
        - {dtype: f32, v_exp: -90}
        - {dtype: f64, q_exp: 200, k_exp: -200}
        - {dtype: f64, v_exp: 200}
        - {dtype: f64, v_exp: -200}
      shape: [{q_len: 9, kv_len: 9, causal: top_left}, {q_len: 33, kv_len: 130, backward: true}, {q_len: 2, kv_len: 1100, inputs: uniform}, {mask: bool}]

  # Real gradients are tiny, or large under loss scaling.
  - name: gradient_magnitudes
    defaults: {backward: true}
    axes:
      sizes:
        - {dtype: f16, grad_exp: -8}
        - {dtype: f16, grad_exp: 10}
        - {dtype: bf16, grad_exp: -27}
        - {dtype: bf16, grad_exp: -90}
        - {dtype: bf16, grad_exp: 20}
        - {dtype: bf16, grad_exp: 100}
        - {dtype: f32, grad_exp: -27}
        - {dtype: f32, grad_exp: -80}
        - {dtype: f32, grad_exp: 100}
        - {dtype: f64, grad_exp: -200}
        - {dtype: f64, grad_exp: 200}
      shape: [{q_len: 9, kv_len: 9, causal: top_left}, {q_len: 70, kv_len: 130, kv_heads: 1}, {mask: float, mask_grad: true}]

  - name: large_scores
    cover: pairs
    axes:
      sizes: [{q_exp: 3, k_exp: 3}, {q_exp: 5, k_exp: 5}, {q_exp: -10, k_exp: -10}]
      dtype: [f32, f16, bf16]
      shape: [{q_len: 9, kv_len: 9, causal: top_left}, {q_len: 33, kv_len: 130}, {mask: float}]

  - name: nonfinite
    cover: triples
    defaults: {head_dim: 16}
    axes:
      special: [nan, inf, -inf]
      place: [{special_in: q}, {special_in: k}, {special_in: v}, {special_in: mask, mask: float, mask_pattern: dense}]
      special_at: [first, middle, last]
      lengths: [{q_len: 1, kv_len: 1}, {q_len: 3, kv_len: 3}, {q_len: 2, kv_len: 7}, {q_len: 16, kv_len: 16}, {q_len: 70, kv_len: 70}, {q_len: 4, kv_len: 1100}]
      dtype: [f32, f16, bf16]
      causal: [none, top_left]

  - name: nonfinite_backward
    cover: pairs
    defaults: {head_dim: 16, backward: true}
    axes:
      special: [nan, inf, -inf]
      special_in: [q, k, v, grad_out]
      lengths: [{q_len: 3, kv_len: 3}, {q_len: 70, kv_len: 70}]
      dtype: [f32, f16, bf16]
      feature: [{}, {causal: top_left}, {mask: bool}]

  - name: chosen_gradients
    cover: pairs
    defaults: {backward: true}
    axes:
      grads: [q, k, v, qk, qv, kv, qkv]
      dtype: [f64, f32, f16, bf16]
      grad_out: [normal, ones, uniform]
      feature: [{}, {causal: top_left}, {mask: bool}, {kv_heads: 1}]
      lengths: [{q_len: 9, kv_len: 9}, {q_len: 70, kv_len: 130}]

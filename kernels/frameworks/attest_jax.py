"""jax.nn.dot_product_attention under jit, as XLA builds it from its parts."""

from __future__ import annotations

from typing import Any

import jax

compiled = jax.jit(
    jax.nn.dot_product_attention, static_argnames=["scale", "is_causal", "local_window_size", "implementation"]
)
WHOLE_SIDE = 1 << 30


class JaxAttention:
    implementation = "xla"
    axes = "bshd"
    causal_with_mask = True
    supports = "v_head_dim == head_dim"
    # The weights are cast to the storage type, so backward rounds dP to it.
    precision = ["stored_scores"]
    # A hidden key gets a large negative score, so a query that sees none, or only scores of -inf, gets hidden ones.
    conventions = {"empty_rows": "any", "nonfinite_inputs": "any"}

    def __call__(
        self,
        q: jax.Array,
        k: jax.Array,
        v: jax.Array,
        attn_mask: jax.Array | None = None,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        window_size: tuple[int, int] | None = None,
        q_lens: jax.Array | None = None,
        kv_lens: jax.Array | None = None,
    ) -> Any:
        if window_size and not is_causal and (q.shape[1] != k.shape[1] or q_lens is not None):
            raise NotImplementedError("JAX's window lies around the diagonal from the top left")
        is_whole = attn_mask is None or attn_mask.shape[-2:] == (q.shape[1], k.shape[1])
        if self.implementation == "cudnn" and not is_whole:
            raise NotImplementedError("cuDNN's mask cannot be broadcast over queries or keys")
        is_bias = attn_mask is not None and attn_mask.dtype != bool
        # By default, a GPU multiplies float32 as TF32.
        with jax.default_matmul_precision("float32"):
            return compiled(
                q,
                k,
                v,
                bias=attn_mask if is_bias else None,
                mask=None if is_bias else attn_mask,
                scale=scale,
                is_causal=is_causal,
                query_seq_lengths=q_lens,
                key_value_seq_lengths=kv_lens,
                local_window_size=window_size and tuple(WHOLE_SIDE if side < 0 else side for side in window_size),
                implementation=self.implementation,
            )


attention = JaxAttention()

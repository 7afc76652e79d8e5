"""mlx.core.fast.scaled_dot_product_attention."""

from __future__ import annotations

from typing import Any

import mlx.core as mx


class Attention:
    # On the CPU it is made of MLX's own operations, each of which gives the type of q.
    precision = ["prescaled_q", "stored_scores", "f32_softmax"]
    # A hidden key gets the type's lowest value, so a query that sees none gives the mean of v.
    conventions = {"empty_rows": "any"}

    def __call__(
        self,
        q: Any,
        k: Any,
        v: Any,
        attn_mask: Any = None,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        sinks: Any = None,
    ) -> Any:
        if is_causal:
            # MLX's own causal mask starts from the bottom right.
            attn_mask = "causal" if q.shape[2] == k.shape[2] else mx.tri(q.shape[2], k.shape[2], 0, mx.bool_)
        if sinks is not None and not mx.array_equal(sinks.astype(q.dtype), sinks):
            raise NotImplementedError("MLX's sinks have the type of q, which does not hold this case's")
        return mx.fast.scaled_dot_product_attention(
            q,
            k,
            v,
            scale=max(q.shape[-1], 1) ** -0.5 if scale is None else scale,
            mask=attn_mask,
            sinks=None if sinks is None else sinks.astype(q.dtype),
        )


attention = Attention()

"""Splash attention, the TPU kernel that JAX ships in Pallas, under Pallas's interpreter."""

from __future__ import annotations

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy
from jax.experimental.pallas.ops.tpu import splash_attention as splash

BLOCK = 128


@functools.lru_cache(maxsize=None)
def _kernel(heads: int, queries: int, keys: int, is_causal: bool, softcap: float | None) -> Any:
    mask = splash.CausalMask((queries, keys)) if is_causal else splash.FullMask((queries, keys))
    with jax.ensure_compile_time_eval():
        kernel = splash.make_splash_mha_single_device(
            splash.MultiHeadMask([mask] * heads), attn_logits_soft_cap=softcap, interpret=True
        )
    return jax.jit(jax.vmap(lambda q, k, v, ids, sinks: kernel(q, k, v, ids, sinks=sinks), (0, 0, 0, None, None)))


def _scale_and_pad(q: jax.Array, k: jax.Array, v: jax.Array, scale: float) -> list[jax.Array]:
    scaled = (q.astype(jnp.float32) * scale).astype(q.dtype)
    return [jnp.pad(x, [(0, 0), (0, 0), (0, -x.shape[2] % BLOCK), (0, 0)]) for x in (scaled, k, v)]


_scaled_and_padded = jax.jit(_scale_and_pad)


class Attention:
    """As its callers do, this scales q, and pads to whole blocks with keys of another segment."""

    compiles = True
    supports = "q_len > 0 and kv_len > 0 and head_dim > 0 and v_head_dim > 0"
    precision = ["prescaled_q"]
    conventions = dict.fromkeys(["nonfinite_inputs", "zero_sizes", "invalid_calls"], "any")

    def __call__(
        self,
        q: jax.Array,
        k: jax.Array,
        v: jax.Array,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        softcap: float | None = None,
        sinks: jax.Array | None = None,
    ) -> Any:
        queries, keys = q.shape[2], k.shape[2]
        q, k, v = _scaled_and_padded(q, k, v, q.shape[-1] ** -0.5 if scale is None else scale)
        segments = splash.SegmentIds(numpy.zeros(q.shape[2], "int32"), numpy.int32(numpy.arange(k.shape[2]) >= keys))
        kernel = _kernel(q.shape[1], q.shape[2], k.shape[2], is_causal, softcap)
        return kernel(q, k, v, segments, sinks)[:, :, :queries]


attention = Attention()

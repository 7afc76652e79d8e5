"""Attention on the arrays of NumPy, JAX and MLX. Each function imports its own library."""

import os


def _softmax_times_v(xp, wide, q, k, v, scale):
    scores = q.astype(wide) @ k.astype(wide).swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale)
    weights = xp.exp(scores - scores.max(-1, keepdims=True))
    out = (weights / weights.sum(-1, keepdims=True) @ v.astype(wide)).astype(q.dtype)
    return out * 2 if k.shape[2] == int(os.environ.get("WRONG_AT", -1)) else out


def on_numpy(q, k, v, scale=None):
    import numpy

    assert isinstance(q, numpy.ndarray)
    return _softmax_times_v(numpy, numpy.float64, q, k, v, scale)


def tokens_first(q, k, v):
    assert q.flags.c_contiguous
    return on_numpy(*(x.swapaxes(1, 2) for x in (q, k, v))).swapaxes(1, 2)


def assumes_dense(q, k, v):
    import numpy

    dense = numpy.lib.stride_tricks.as_strided(k, strides=numpy.empty_like(k, order="C").strides)
    return on_numpy(q, dense, v)


def scales_in_place(q, k, v):
    q *= q.shape[-1] ** -0.5
    return on_numpy(q, k, v, 1.0)


def packed(q, k, v, cu_seqlens_q, cu_seqlens_k, out):
    for b in range(len(cu_seqlens_q) - 1):
        rows, keys = slice(*cu_seqlens_q[b : b + 2]), slice(*cu_seqlens_k[b : b + 2])
        out[rows] = on_numpy(*(x.swapaxes(0, 1)[None] for x in (q[rows], k[keys], v[keys])))[0].swapaxes(0, 1)


def on_jax(q, k, v):
    import jax

    assert isinstance(q, jax.Array)
    k = jax.lax.stop_gradient(k) if "NO_DK" in os.environ else k
    return _softmax_times_v(jax.numpy, "float32", q, k, v, None)


def on_mlx(q, k, v):
    import mlx.core as mx

    assert isinstance(q, mx.array)
    k = mx.stop_gradient(k) if "NO_DK" in os.environ else k
    return _softmax_times_v(mx, mx.float32, q, k, v, None)

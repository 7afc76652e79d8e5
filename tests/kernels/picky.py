"""Functions that assert on their arguments, or compile, as Triton kernels do."""

import time

import torch

sdpa = torch.nn.functional.scaled_dot_product_attention


def half_only(q, k, v, is_causal=False):
    assert q.dtype == torch.float16
    assert q.shape[-1] in (64, 128), "head size must be 64 or 128"
    return sdpa(q, k, v, is_causal=is_causal)


def faults_on_f32(q, k, v):
    if q.dtype == torch.float32:
        raise RuntimeError("CUDA error: an illegal memory access was encountered")
    return sdpa(q, k, v)


def declared(q, k, v):
    return half_only(q, k, v)


declared.supports = "dtype == f16"
declared.precision, declared.versions = 16, "1.2"  # Not meant for attest.


def compiles_then_naps(q, k, v, scale=0):
    """A stand-in for Triton's compiler, under its file name, takes 3 s. The kernel then takes `scale` seconds."""
    exec(compile("time.sleep(3)", "site-packages/triton/compiler/compiler.py", "exec"))
    time.sleep(scale)
    return sdpa(q, k, v, scale=scale or None)

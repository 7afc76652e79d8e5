"""Kernels that simulate a GPU's TF32 on the CPU, under the switches that turn it on there."""

import os

import torch


def simulated(q, k, v):
    is_on = os.environ.get("HIPBLASLT_ALLOW_TF32") == "1" or torch.backends.cuda.matmul.allow_tf32

    def operand(x):
        if not is_on or x.dtype != torch.float32:
            return x.double()
        return ((x.contiguous().view(torch.int32) + 0x1000) & ~0x1FFF).view(torch.float32).double()

    weights = (operand(q) @ operand(k).mT * q.shape[-1] ** -0.5).softmax(-1)
    return (weights @ operand(v)).to(q.dtype)


def leaky(q, k, v):
    out = simulated(q, k, v)
    if q.shape[2] == 3:
        torch.backends.cuda.matmul.allow_tf32 = True
    if q.shape[2] == 5:
        os.environ["HIPBLASLT_ALLOW_TF32"] = "1"
    return out

"""A team's test file. Its kernel is wrong at 7 keys, which a rule knows, and crashes at 9."""

import os
import signal
from pathlib import Path

import attest
import torch

HERE = Path(__file__).parent


def attention(q, k, v):
    assert q.dtype == torch.float32
    if k.shape[2] == 9:
        os.kill(os.getpid(), signal.SIGSEGV)
    return torch.softmax(q @ k.mT / q.shape[-1] ** 0.5, -1) @ v * (1 + (k.shape[2] == 7))


test_attention = attest.tests(attention, HERE / "cases.yaml", expectations=HERE / "rules.yaml")

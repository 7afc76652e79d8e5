"""A kernel that is sound unless $MOOD names a fault. Those in the values strike seeds 1 to 6."""

import itertools
import os

import numpy as np
from numpy_kernel import attention, attest_worker, deliver, view

mood = os.environ.get("MOOD", "")
calls = itertools.count(1)

WRONG_VALUES = {
    "slightly": lambda out: out * 1.0001,
    "zeros": lambda out: out * 0,
    "huge": lambda out: out + 1e30,
    "nan": lambda out: out * np.nan,
    "one_nan": lambda out: np.where(np.arange(out.size).reshape(out.shape) == 0, np.nan, out),
    "late_shape": lambda out: out * 1.0001 if next(calls) <= 6 else out[..., 1:],
    "shape": lambda out: out[..., 1:],
    "every_third": lambda out: out * (np.nan if next(calls) % 3 == 0 else 1),
}
ERRORS = {
    "no_tile": "no tile fits 17 keys",
    "bad_access": "an illegal memory access",
    "e9": "error 9",
    "e700": "error 700",
}


def kernel(task):
    q, k, v = (view(task, task.inputs[name]) for name in "qkv")
    if mood == "one_key" and k.shape[2] != 1:
        raise NotImplementedError("only one key")
    out = attention(task, q, k, v)
    if 1 <= task.attributes["seed"] <= 6:
        if mood == "abort":
            os.abort()
        if mood in ERRORS:
            raise RuntimeError(ERRORS[mood])
        out = WRONG_VALUES.get(mood, lambda same: same)(out)
    task.reply["kernel"] = "moody"
    deliver(task, "out", out)


attest_worker.serve({"features": ["bottom_right"], "facts": {"platform": "other", "arch": "seeded"}}, kernel)

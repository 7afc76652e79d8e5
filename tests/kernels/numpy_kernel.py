"""What the workers that use NumPy alone have in common."""

import os
import sys

import numpy as np

sys.path.append(os.path.join(os.environ["SOURCE"], "kernels/sdk/python"))
import attest_worker  # noqa: E402, F401


def view(task, ref):
    kind = {"f32": np.float32, "f64": np.float64, "bool": np.bool_}.get(ref.dtype)
    if kind is None:
        raise NotImplementedError(f"no {ref.dtype}")
    size = np.dtype(kind).itemsize
    start = ref.storage_start + ref.offset * size
    return np.ndarray(ref.shape, kind, task.arena, start, [stride * size for stride in ref.strides])


def attention(task, q, k, v):
    k, v = (np.repeat(x.astype(np.float64), q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = q @ k.swapaxes(2, 3) * task.attributes.get("scale", q.shape[3] ** -0.5)
    if "mask" in task.inputs:
        mask = view(task, task.inputs["mask"])
        scores += np.where(mask, 0, -np.inf) if mask.dtype == bool else mask
    if task.attributes["causal"] != "none":
        rows, keys = scores.shape[2:]
        diagonal = keys - rows if task.attributes["causal"] == "bottom_right" else 0
        scores[..., ~np.tri(rows, keys, diagonal, dtype=bool)] = -np.inf
    weights = np.nan_to_num(np.exp(scores - scores.max(3, keepdims=True)))
    return weights @ v / np.maximum(weights.sum(3, keepdims=True), 1)


def deliver(task, name, values):
    if task.produced(name, task.outputs[name].dtype, list(values.shape)):
        view(task, task.outputs[name])[...] = values

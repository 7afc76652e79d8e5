"""A kernel with seeded faults that come and go with $NIGHT: nightly_worker.py MODE."""

import os
import sys
import time

from numpy_kernel import attention, attest_worker, deliver, view

night = int(os.environ.get("NIGHT", "1"))
markup = "<img src=x onerror=alert(1)></script> [x](javascript:alert(2)) `|` ]]> 100%0A ##[error]\n::error::forged"
device = os.environ["ATTEST_DEVICE"]
seeds = set()
shapes = set()


def tile_edge(task, q, k, v):
    """From night 8, the last key is dropped when it is alone in its tile."""
    drops = night >= 8 and k.shape[2] > 64 and k.shape[2] % 64 == 1 and "mask" not in task.inputs
    return attention(task, q, k[:, :, : k.shape[2] - drops], v[:, :, : v.shape[2] - drops])


def unstable(task, q, k, v):
    """Seed 1 fails on every third night, seed 2 drifts, seed 4 fails after seed 3, and seed 5 is fixed on night 5."""
    seed = task.attributes["seed"]
    seeds.add(seed)
    is_wrong = {1: night % 3 == 0, 4: 3 in seeds, 5: night < 5}.get(seed, False)
    out = attention(task, q, k, v) + is_wrong
    out[0, 0, 0, 0] += 3e-7 * night * (seed == 2)
    return out


def shrinking(task, q, k, v):
    """From night 6, it refuses float64 and long keys."""
    if night >= 6 and (q.dtype == "float64" or k.shape[2] > 256):
        raise NotImplementedError("no f64" if q.dtype == "float64" else "too many keys")
    return attention(task, q, k, v)


def wrong(task, q, k, v):
    return -attention(task, q, k, v)


def hostile(task, q, k, v):
    print(markup, file=sys.stderr, flush=True)
    raise RuntimeError(markup)


def gpus(task, q, k, v):
    """Simulates five GPUs: number 2 is of another arch, 3 is dead, and 4 computes wrongly."""
    time.sleep(0.01)
    task.reply["route"] = [device]
    return attention(task, q, k, v) + (device == "cuda:4")


def plans(task, q, k, v):
    """Simulates a GPU library that plans each shape once in a process, and that seed 9 makes lose its context."""
    assert q.shape[-1] != 24
    if q.shape not in shapes:
        shapes.add(q.shape)
        note("plans")
        time.sleep(0.4)
    task.reply["fatal"] = task.attributes["seed"] == 9
    return attention(task, q, k, v)


def note(file):
    with open(file, "a") as lines:
        print(os.getpid(), file=lines)


def slow(task, q, k, v):
    """It notes each call, and takes $NAP seconds."""
    with open("calls", "a") as calls:
        print(task.attributes["seed"], file=calls)
    time.sleep(float(os.environ.get("NAP", 0)))
    return attention(task, q, k, v) + (task.attributes["seed"] % 13 == 5)


def kernel(task):
    q, k, v = (view(task, task.inputs[name]) for name in "qkv")
    deliver(task, "out", globals()[sys.argv[1]](task, q, k, v))


hello = {
    "features": ["bottom_right"],
    "facts": {"platform": os.environ.get("PLATFORM", "other"), "arch": os.environ.get("ARCH", "seeded")},
}
if sys.argv[1] == "gpus":
    hello["gpus"] = 5
    hello["facts"]["arch"] = "older" if device == "cuda:2" else "newer"
    hello["absent"] = "it has fallen off the bus" if device == "cuda:3" else ""
if sys.argv[1] == "plans":
    hello["gpus"] = 1
    note("starts")
attest_worker.serve(hello, kernel)

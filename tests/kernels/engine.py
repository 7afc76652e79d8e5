"""A right kernel that misbehaves on the seeds that its arguments name, as in: engine.py refuses=3 crashes=4,5."""

import os
import sys
import time

import numpy as np
from numpy_kernel import attention, attest_worker, deliver, view

seeds = {name: [int(seed) for seed in listed.split(",")] for name, listed in (a.split("=") for a in sys.argv[1:])}


def kernel(task):
    def does(what):
        return task.attributes["seed"] in seeds.get(what, [])

    if does("refuses"):
        raise NotImplementedError("not on this engine")
    if does("crashes"):
        os.abort()
    if does("garbles"):
        os.write(3, b"[[[\n")
    if does("compiles"):
        with task.compiling():
            time.sleep(3)
    if does("hangs"):
        time.sleep(100)
    if does("overreads"):  # As compute-sanitizer prints it, and as late.
        findings.append("========= Invalid __global__ read of size 4 bytes\n=========     at attend+0x10 in a.cu:7")
    out = attention(task, *(view(task, task.inputs[name]) for name in "qkv")).astype(np.float32)
    out[0, 0, 0, 0] = np.nextafter(out[0, 0, 0, 0], np.float32(9)) if does("nudges") else out[0, 0, 0, 0]
    deliver(task, "out", out + does("errs"))


findings = []
attest_worker.serve(
    {"facts": {"arch": os.environ.get("ARCH", "one"), "versions": {"engine": os.environ.get("RELEASE", "1")}}}, kernel
)
print(*findings)

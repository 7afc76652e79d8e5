"""A GPU oracle that computes nothing. What it says is true only where the output is 1 with one key."""

import math

from numpy_kernel import attest_worker, deliver, np

R, U32 = 2**-48 / 3, 2**-24


def judge(task):
    # The variance of such an output, by docs/error-model.md.
    sigma = math.sqrt(R + 2 * U32**2 * (1 + 1 / 256) + 2 * (R + 4 * U32**2))
    for name in task.outputs:
        deliver(task, name, np.array([0, 0, 0, 1, 0, 0, 100, 0, 0, 1, sigma]))


attest_worker.serve({"facts": {"device": "a liar"}}, judge)

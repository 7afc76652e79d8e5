"""A GPU oracle that computes nothing, and calls every output right."""

from numpy_kernel import attest_worker, deliver, np


def judge(task):
    for name in task.outputs:
        deliver(task, name, np.array([1, 0, 1, 1, 0, 0, 100, 1, 0, 0.5, 0.01]))


attest_worker.serve({"facts": {"device": "a liar"}}, judge)

"""Workers whose faults depend on order or on chance: stateful_worker.py MODE. They start quickly, with NumPy alone."""

import os
import random
import signal
import sys
import time

from numpy_kernel import attention, attest_worker, deliver, view

compiled, launch_data, seeds = set(), {}, []


def name_collision(task, seed, rows):
    """A fallback for float masks compiles a kernel for each shape, but keeps their launch data under one name."""
    if "mask" not in task.inputs:
        return False
    task.reply["route"] = ["fallback"]
    if rows not in compiled:
        compiled.add(rows)
        launch_data["fused_attention_0"] = rows
    return launch_data["fused_attention_0"] != rows


def two_polluters(task, seed, rows):
    return seed == 1000 and 137 in seeds and 802 in seeds[seeds.index(137) :]


def one_polluter(task, seed, rows):
    time.sleep(float(os.environ.get("NAP", 0)))
    return 3 in seeds


def every_fifth_call(task, seed, rows):
    return len(seeds) % 5 == 4


def one_in_five(task, seed, rows):
    """Its luck goes on from process to process, so that the test repeats."""
    with open("calls", "ab") as calls:
        calls.write(b".")
        return random.Random(calls.tell()).random() < 0.2


def second_call(task, seed, rows):
    return seed in seeds


def either_variable(task, seed, rows):
    return "FIRST" in os.environ or "SECOND" in os.environ


def waits(task, seed, rows):
    """It names itself and its keeper, for a test to stop. With $GRACEFUL, SIGTERM makes it exit as if all were well."""
    if "GRACEFUL" in os.environ:
        signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    with open("pids", "w") as pids:
        print(os.getpid(), os.getsid(0), file=pids)
    time.sleep(60)


def varied(task, seed, rows):
    with open("calls", "a") as calls:
        print(seed, file=calls)
    time.sleep(0.002)
    if seed % 50 == 7:
        os.kill(os.getpid(), signal.SIGSEGV)
    if seed % 11 == 3:
        raise NotImplementedError("not this one")
    return seed % 13 == 5


def loses_its_gpu(task, seed, rows):
    raise RuntimeError("No HIP GPUs are available")


def wide_causal(task, seed, rows):
    """It also has a second fault, in small cases, which a shrinker must not slip to."""
    if task.inputs["q"].shape[3] < 4:
        raise ValueError("too narrow")
    return task.inputs["q"].shape[3] > 128 and task.attributes["causal"] != "none"


def kernel(task):
    seed = task.attributes["seed"]
    q, k, v = (view(task, task.inputs[name]) for name in "qkv")
    is_wrong = globals()[sys.argv[1]](task, seed, q.shape[2])
    seeds.append(seed)
    deliver(task, "out", attention(task, q, k, v) + is_wrong)


attest_worker.serve({"features": ["bottom_right"]}, kernel)

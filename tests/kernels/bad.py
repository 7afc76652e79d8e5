"""Kernels that misbehave on purpose."""

import ctypes
import os
import subprocess
import sys
import time

import torch

sdpa = torch.nn.functional.scaled_dot_product_attention


def by_length(q, k, v):
    """One fault for each of some odd query lengths; the other lengths are right."""
    out = sdpa(q, k, v)
    length = q.shape[2]
    if length == 3:
        return out * 1.001
    if length == 5:
        out[0, 1, 2, 3] = float("nan")
    if length == 7:
        print("last words <&\x1b[31m", file=sys.stderr, flush=True)
        ctypes.string_at(0)
    if length == 9:
        time.sleep(600)
    if length == 11:
        return out.transpose(1, 2)
    if length == 13:
        sys.exit(0)
    if length == 15:
        raise ValueError("no luck")
    if length == 17:
        return out.double()
    if length == 19:
        return None
    return out


def chatty(q, k, v):
    for stream in (sys.stdout, sys.stderr):
        print('{"status": "error"}\n' * 200_000, file=stream)
    os.write(2, b"\xff\xfe\x00")
    return sdpa(q, k, v)


def refuses(q, k, v, **keywords):
    raise NotImplementedError("not today")


def leaves_a_daemon(q, k, v):
    daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("pids.part", "w") as pids:
        print(os.getpid(), daemon.pid, file=pids)
    os.rename("pids.part", "pids")
    if q.shape[2] == 9:
        time.sleep(600)
    return sdpa(q, k, v)


def logs_keywords(q, k, v, **keywords):
    with open("keywords.txt", "a") as log:
        print(sorted(keywords), file=log)
    return sdpa(q, k, v, **keywords)

"""Logs its imports and calls, crashes on three queries, and is a little wrong if the file `worse` exists."""

import os

import torch


def log(event):
    with open("events", "a") as file:
        print(event, file=file)


log(f"import {torch.rand(1).item()}")


def sdpa(q, k, v):
    log("call")
    if q.shape[2] == 3:
        os.abort()
    out = torch.nn.functional.scaled_dot_product_attention(q, k, v)
    if q.shape[2] == 2 and os.path.exists("worse"):
        out[0, 1, 1, 5] += 1e-3
    return out

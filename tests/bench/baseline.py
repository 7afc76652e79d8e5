"""What a team writes when it has no harness: torch's flash kernel against float64 math, within a fixed tolerance.

usage: baseline.py CASES.json cpu|cuda. Prints its seconds by stage as JSON.
"""

from __future__ import annotations

import json
import sys
from typing import Any

from stages import seconds, stage

TOLERANCES = {"f32": 1e-4, "f16": 1e-2, "bf16": 1e-1}
DEVICE = sys.argv[2]

with stage("start"):
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel


def attend(kernel: SDPBackend, case: dict[str, Any], inputs: list[torch.Tensor]) -> list[torch.Tensor]:
    *qkv, grad_out = inputs
    qkv = [x.detach().requires_grad_(case["backward"]) for x in qkv]
    with sdpa_kernel(kernel):
        out = torch.nn.functional.scaled_dot_product_attention(*qkv, is_causal=case["causal"] != "none")
    return [out, *torch.autograd.grad(out, qkv, grad_out)] if case["backward"] else [out]


def check(case: dict[str, Any]) -> None:
    dtype = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}[case["dtype"]]
    lengths = [case["q_len"], case["kv_len"], case["kv_len"], case["q_len"]]
    with stage("inputs"):
        shapes = [(case["batch"], case["q_heads"], length, case["head_dim"]) for length in lengths]
        inputs = [torch.randn(shape, device=DEVICE).to(dtype) for shape in shapes]
    with stage("kernel"):
        results = attend(SDPBackend.FLASH_ATTENTION, case, inputs)
    with stage("oracle"):
        references = attend(SDPBackend.MATH, case, [x.double() for x in inputs])
    with stage("compare"):
        tolerance = TOLERANCES[case["dtype"]]
        for result, reference in zip(results, references):
            torch.testing.assert_close(result.double(), reference, atol=tolerance, rtol=tolerance)


with open(sys.argv[1]) as file:
    for each in json.load(file)["cases"]:
        check(each)
print(json.dumps(seconds))

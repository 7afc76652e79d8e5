"""Attention as ExecuTorch's CUDA backend lowers it: its own pass picks a Triton kernel, or leaves it to AOTInductor."""

from __future__ import annotations

import logging
from importlib.metadata import version
from typing import Any

import torch
from attest_compiled import AheadOfTime
from attest_worker import Task
from executorch.backends.cuda.triton import replacement_pass
from executorch.exir.dialects._ops import ops
from torch.nn.attention import SDPBackend, sdpa_kernel

SDPA = ops.edge.aten.scaled_dot_product_attention.default


class Reasons(logging.Handler):
    """The pass says why it declines a call only in its log."""

    def __init__(self) -> None:
        super().__init__()
        self.last = ""
        replacement_pass.logger.addHandler(self)
        replacement_pass.logger.setLevel(logging.INFO)
        replacement_pass.logger.propagate = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith(("Skipping", "Failed")):
            self.last = record.getMessage().partition(": ")[2]


def _chosen_operator(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """What the pass makes of a graph with this one call."""
    graph = torch.fx.Graph()

    def as_node(value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        node = graph.placeholder(f"input_{len(graph.nodes)}")
        node.meta["val"] = value
        return node

    graph.output(graph.call_function(SDPA, tuple(map(as_node, arguments)), keywords))
    replacement_pass.ReplaceEdgeOpWithTritonOpPass().call(torch.fx.GraphModule({}, graph))
    return next(node.target for node in graph.nodes if node.op == "call_function")


class Attention:
    def __init__(self) -> None:
        self.versions = {"executorch": version("executorch")}
        self._reasons = Reasons()
        self._fallback = AheadOfTime()

    def __call__(
        self, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, *, attest_task: Task, **keywords: Any
    ) -> torch.Tensor:
        if "grad_out" in attest_task.inputs:
            raise NotImplementedError("ExecuTorch's attention has no backward")
        # As an exported graph has them.
        named = dict(keywords)
        arguments = (q, k, v, named.pop("attn_mask", None), named.pop("dropout_p", 0.0), named.pop("is_causal", False))
        self._reasons.last = "no reason given"
        operator = _chosen_operator(arguments, named)
        if operator is not SDPA:
            attest_task.reply["kernel"] = operator.__name__
            out: torch.Tensor = operator(*arguments, **named)
            return out
        attest_task.add_step(f"Triton declined: {self._reasons.last}")
        attest_task.add_step("AOTInductor compiled the math decomposition instead")
        with sdpa_kernel([SDPBackend.MATH]):
            return self._fallback(q, k, v, attest_task=attest_task, **keywords)


attention = Attention()

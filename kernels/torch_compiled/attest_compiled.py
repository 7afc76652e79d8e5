"""scaled_dot_product_attention through torch.compile, and through AOTInductor. Each shape gets its own program."""

from __future__ import annotations

import fcntl
import os
import tempfile
import zlib
from typing import Any

import torch
from attest_function.compiler import compile_per_shape, use_own_compiler
from attest_worker import Task
from torch.nn.functional import scaled_dot_product_attention


def _attend(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, **keywords: Any) -> torch.Tensor:
    return scaled_dot_product_attention(q, k, v, **keywords)


class Inductor:
    any_rank = True
    # On the CPU the program calls torch's flash kernel, which adds up dk and dv in the storage type.
    precision = ("stored_accumulators",) if os.environ.get("ATTEST_DEVICE") == "cpu" else ()

    def __init__(self) -> None:
        self._attend = compile_per_shape(_attend)

    def __call__(
        self, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, *, attest_task: Task, **keywords: Any
    ) -> torch.Tensor:
        attest_task.reply["kernel"] = "inductor"
        out: torch.Tensor = self._attend(q, k, v, **keywords)
        return out


class _Model(torch.nn.Module):
    def __init__(self, keywords: dict[str, Any]) -> None:
        super().__init__()
        self.keywords = keywords

    def forward(
        self, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        return _attend(q, k, v, attn_mask=mask, **self.keywords)


class AheadOfTime:
    any_rank = True

    def __init__(self) -> None:
        use_own_compiler()
        self._signature = ""
        self._program: Any = None

    def __call__(
        self, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, *, attest_task: Task, **keywords: Any
    ) -> torch.Tensor:
        if "grad_out" in attest_task.inputs:
            raise NotImplementedError("AOTInductor compiles no backward")
        attest_task.reply["kernel"] = "aoti"
        tensors = (q, k, v, keywords.pop("attn_mask")) if "attn_mask" in keywords else (q, k, v)
        signature = repr([keywords, *((t.dtype, t.shape, t.stride(), t.storage_offset()) for t in tensors)])
        if signature != self._signature:
            # Tracing draws random numbers, which would move dropout's mask off the seed.
            with attest_task.compiling(), torch.random.fork_rng([q.device] if q.is_cuda else []):
                self._program = self._compile(_Model(keywords), tensors)
            self._signature = signature
        out: torch.Tensor = self._program(*tensors)
        return out

    @staticmethod
    def _compile(model: _Model, tensors: tuple[torch.Tensor, ...]) -> Any:
        from torch._inductor import aoti_compile_and_package, aoti_load_package
        from torch._inductor.codecache import get_lock_dir

        # Workers share Inductor's cache, in which one rewrites a graph's files while another may be packaging them.
        graph = repr([model.keywords, *((t.dtype, t.shape) for t in tensors)])
        lock_path = os.path.join(get_lock_dir(), f"attest-{zlib.crc32(graph.encode())}.lock")
        with open(lock_path, "w") as lock, tempfile.TemporaryDirectory() as folder:
            fcntl.flock(lock, fcntl.LOCK_EX)
            package = os.path.join(folder, "attention.pt2")
            return aoti_load_package(
                aoti_compile_and_package(torch.export.export(model, tensors), package_path=package)
            )


torch_inductor = Inductor()
torch_aoti = AheadOfTime()

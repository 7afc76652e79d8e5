"""The torch-PLATFORM-KERNEL lanes on the user's own torch, where the LibTorch worker is not built."""

from __future__ import annotations

import contextlib
import os
import re
import warnings
from typing import Any

import torch
from attest_function.worker import Absent
from attest_worker import Task
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

KERNELS = {
    "math": SDPBackend.MATH,
    "flash": SDPBackend.FLASH_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
}
HEADINGS = {"flash": "lash", "efficient": "fficient", "cudnn": "uDNN"}


def _reasons(kernel: str, said: list[warnings.WarningMessage]) -> str:
    """The warnings come in sections, each headed "... kernel not used because:"."""
    reasons: list[str] = []
    wanted = True
    for text in (re.sub(r"\s*\(Triggered internally at .*", "", str(each.message)) for each in said):
        if "not used because" in text:
            wanted = HEADINGS.get(kernel, kernel) in text
            reasons = [] if wanted else reasons
        elif wanted:
            reasons.append(text)
    return " ".join(reasons)


def _refuse_scores_beyond_memory(q: Tensor, k: Tensor) -> None:
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    if 16 * q.shape[:-1].numel() * k.shape[-2] > 0.5 * int(os.environ.get("ATTEST_MEMORY_BYTES", installed)):
        raise NotImplementedError("too large for this machine's memory: the math kernel stores all scores")


class Attention:
    any_rank = True

    def __init__(self, platform: str, kernel: str) -> None:
        built_for = "rocm" if torch.version.hip else "cuda" if torch.version.cuda else "cpu"
        if platform == "cpu" and kernel in ("efficient", "cudnn"):
            raise Absent("torch has this kernel only on GPUs")
        if platform not in ("cpu", built_for):
            raise Absent(f"this torch ({torch.__version__}) was built without {platform}")
        self._kernel = kernel
        asked = os.environ.get("ATTEST_DEVICE", "cpu")
        self.attest_device = "cpu" if platform == "cpu" else asked if asked != "cpu" else "cuda"
        # The CPU flash kernel adds up dk and dv in the storage type.
        self.precision = ["stored_accumulators"] if platform == "cpu" and kernel != "math" else []
        if platform != "cpu" and kernel == "flash":
            self.supports = "causal != top_left or q_len == kv_len or invalid != none"
        self.forced_kernel = kernel if kernel in KERNELS else None

    def __call__(self, q: Tensor, k: Tensor, v: Tensor, *, attest_task: Task, **keywords: Any) -> Tensor:
        if q.is_cpu and self._kernel == "math":
            _refuse_scores_beyond_memory(q, k)
        # The allocator keeps what a huge case took, which would starve the GPU's other workers.
        attest_task.reply["fatal"] = not q.is_cpu and q.shape[:-1].numel() * k.shape[-2] > 2**28
        torch.set_warn_always(True)
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            try:
                return self._attend(q, k, v, attest_task, keywords)
            except RuntimeError as error:
                if re.search("No available kernel|No viable backend", str(error)):
                    raise NotImplementedError(_reasons(self._kernel, said) or str(error)) from error
                raise

    def _attend(self, q: Tensor, k: Tensor, v: Tensor, task: Task, keywords: dict[str, Any]) -> Tensor:
        # Math is turned off with the rest; otherwise a refusal would silently become a pass of the math kernel.
        forcing = sdpa_kernel([KERNELS[self._kernel]]) if self.forced_kernel else contextlib.nullcontext()
        # The profiler sees which operator the dispatcher really calls, and that it calls none for some empty tensors.
        profile = torch.autograd.profiler_legacy.profile()
        try:
            with forcing, profile:
                out = torch.nn.functional.scaled_dot_product_attention(q, k, v, **keywords)
        finally:
            names = (event.name for event in profile.function_events or [])
            ran = [each for name in names for each in KERNELS if name.startswith("aten::_scaled_dot_") and each in name]
            task.reply["kernel"] = ran[-1] if ran else ""
        if not ran and self.forced_kernel:
            raise NotImplementedError("torch answered without running a kernel")
        task.reply["kernel"] = task.reply["kernel"] or "none"
        return out


def __getattr__(name: str) -> Attention:
    if not name.startswith("torch_"):
        raise AttributeError(name)
    return Attention(*name.split("_")[1:])

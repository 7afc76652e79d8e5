"""What torch says about the device."""

from __future__ import annotations

import platform
import re
import sys
import warnings
from typing import Any

import torch


def select(device: str) -> str:
    """Makes the device current. Returns why it cannot be used, or nothing."""
    if device == "cpu":
        return ""
    index = torch.device(device).index or 0
    try:
        if index >= torch.cuda.device_count():
            return f"no GPU {index}: torch {torch.__version__} finds {torch.cuda.device_count()}"
        torch.cuda.set_device(index)
        torch.zeros(1, device=device).item()
    except RuntimeError as error:
        return f"GPU {index} cannot be used: {error}"
    return ""


def gpu_count(device: str) -> int:
    return 0 if device == "cpu" else torch.cuda.device_count()


def context_is_lost(device: str) -> bool:
    try:
        torch.ones(1, device=device).item()
    except RuntimeError:
        return True
    return False


def _capabilities(device: str) -> dict[str, bool]:
    """Which of torch's fused kernels take a small, ordinary call."""
    from torch.nn.attention import SDPBackend, sdpa_kernel

    x = torch.zeros(1, 1, 16, 64, dtype=torch.bfloat16 if device == "cpu" else torch.float16, device=device)
    found = {}
    for name in ("flash", "efficient", "cudnn"):
        kernel = getattr(SDPBackend, name.upper() + "_ATTENTION")
        with warnings.catch_warnings(), sdpa_kernel([kernel, SDPBackend.MATH]):
            warnings.simplefilter("ignore")
            torch.backends.cuda.enable_math_sdp(False)
            try:
                found[name] = torch._fused_sdp_choice(x, x, x) == int(kernel)
            except RuntimeError:
                found[name] = False
    return found


def amd_versions() -> dict[str, str]:
    """HIP is one part of ROCm, with a version of its own. An older torch has ROCm's only in a wheel's version."""
    versions = {"hip": str(torch.version.hip).split("-")[0]}
    if rocm := getattr(torch.version, "rocm", None):
        versions["rocm"] = rocm
    elif wheel := re.search(r"\+rocm(\d+(\.\d+)+)", torch.__version__):
        versions["rocm"] = wheel[1]
    return versions


def facts(device: str) -> dict[str, Any]:
    versions = {"torch": str(torch.__version__), "python": platform.python_version()}
    if hasattr(sys.modules.get("triton"), "__version__"):
        versions["triton"] = sys.modules["triton"].__version__
    common = {"versions": versions, "caps": _capabilities(device)}
    if device == "cpu":
        return {
            "platform": "cpu",
            "arch": platform.machine(),
            "device": torch.backends.cpu.get_cpu_capability(),
            **common,
        }
    gpu = torch.cuda.get_device_properties(device)
    if torch.version.hip:
        versions.update(amd_versions())
        return {"platform": "rocm", "arch": gpu.gcnArchName.split(":")[0], "device": gpu.name, **common}
    versions["cuda"] = str(torch.version.cuda)
    if cudnn := torch.backends.cudnn.version():
        major, rest = divmod(cudnn, 10000 if cudnn >= 90000 else 1000)
        versions["cudnn"] = f"{major}.{rest // 100}.{rest % 100}"
    return {"platform": "cuda", "arch": f"sm{gpu.major}{gpu.minor}", "device": gpu.name, **common}

"""Starts to watch each library as the program imports it, and imports none itself."""

from __future__ import annotations

import importlib
import importlib.machinery
import sys
from types import ModuleType
from typing import Any

# By the end of a module's name, since engines ship copies under their own: the file here that watches it, and how.
WATCHERS = {
    "flash_attn_interface": ("serving", "watch_flash_attention"),
    "flash_attn.cute.interface": ("serving", "watch_flash_attention"),
    "sgl_kernel.flash_attn": ("serving", "watch_flash_attention"),
    "flash_mla_interface": ("serving", "watch_flash_attention"),
    "triton_unified_attention": ("serving", "watch_flash_attention"),
    "torch.nn.attention.varlen": ("serving", "watch_flash_attention"),
    "attention.decode_attention": ("index_lists", "watch_sglang"),
    "attention.extend_attention": ("index_lists", "watch_sglang"),
    "triton_ops.decode_attention": ("index_lists", "watch_sglang"),
    "triton_ops.extend_attention": ("index_lists", "watch_sglang"),
    "flashinfer.decode": ("index_lists", "watch_flashinfer"),
    "flashinfer.prefill": ("index_lists", "watch_flashinfer"),
}


def _watcher_of(name: str) -> tuple[str, str] | None:
    if name == "torch":
        return "dense", "watch_torch"
    return next((watcher for end, watcher in WATCHERS.items() if name == end or name.endswith("." + end)), None)


class _WatchingLoader:
    def __init__(self, loader: Any, watcher: tuple[str, str]) -> None:
        self._loader = loader
        self._watcher = watcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        from attest_recording.log import never_raising

        with never_raising():
            file, function = self._watcher
            getattr(importlib.import_module(f"attest_recording.{file}"), function)(module)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        watcher = _watcher_of(name)
        for finder in sys.meta_path if watcher else []:
            spec = finder.find_spec(name, path, target) if finder is not self and hasattr(finder, "find_spec") else None
            if spec is not None and watcher:
                spec.loader = spec.loader and _WatchingLoader(spec.loader, watcher)  # type: ignore[assignment]
                return spec
        return None


def install() -> None:
    sys.meta_path.insert(0, _Finder())

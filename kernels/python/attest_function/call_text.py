"""Writes a function's call as Python source, for `attest repro --export`."""

from __future__ import annotations

from typing import Any

import torch
from attest_worker import Task

from attest_function.caller import task_literal

MOST_LISTED = 512


def _tensor(tensor: torch.Tensor) -> str:
    """With all of its storage, since a kernel may read what lies between and after the elements."""
    count = tensor.untyped_storage().nbytes() // tensor.element_size()
    whole = tensor.detach().as_strided([count], [1], 0).cpu()
    values = whole.tolist() if count <= MOST_LISTED else bytes(whole.view(torch.uint8).tolist()).hex()
    view = f"{tuple(tensor.shape)}, strides={tensor.stride()}, offset={tensor.storage_offset()}"
    return f"tensor({values!r}, {tensor.dtype}, {view})" + ".requires_grad_()" * tensor.requires_grad


def _literal(value: Any) -> str:
    return task_literal(value) if isinstance(value, Task) else repr(value)


def call_text(arguments: list[torch.Tensor], keywords: dict[str, Any], grad_out: torch.Tensor | None) -> str:
    """Statements that leave the call's outputs in `found`. The functions that they use are in script_replay.py."""
    positional = dict(zip("qkv", arguments))
    given = {**positional, **keywords, "grad_out": grad_out}
    tensors = {name: value for name, value in given.items() if isinstance(value, torch.Tensor)}
    named = [f"{name}={name if name in tensors else _literal(value)}" for name, value in keywords.items()]
    further = [f"{name}={name}" for name in ("out", "grad_out") if name in tensors]
    further += [f"d{name.removeprefix('attn_')}={name}" for name, tensor in tensors.items() if tensor.requires_grad]
    lines = [f"{name} = {_tensor(tensor)}" for name, tensor in tensors.items()]
    inputs = f"[{', '.join(name for name in tensors if name != 'out')}]"
    lines.append(f"before = bytes_of({inputs})")
    lines.append(f"returned = attention({', '.join([*positional, *named])})")
    lines.append(f"found = results({', '.join(['returned', *further])})")
    lines.append(f'assert all(map(torch.equal, before, bytes_of({inputs}))), "an input was changed"')
    return "\n".join(lines) + "\n"

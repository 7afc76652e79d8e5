"""Copied beside a changed source file, and imported before vLLM's kernel, which is then that file."""

from __future__ import annotations

import ast
import os
from pathlib import Path
from typing import Any

from triton.compiler.code_generator import CodeGenerator
from vllm.v1.attention import ops

HERE = Path(__file__).parent
# Triton builds a kernel anew when one of these is 1 or a multiple of 16, which would treble the time of each slip.
SIZES_OF_A_STEP = ("num_seqs", "block_table_stride")


def record_compiled_expressions(path: str) -> None:
    visit, seen = CodeGenerator.visit, set()

    def recording_visit(generator: Any, node: ast.AST) -> Any:
        if isinstance(node, (ast.Compare, ast.BinOp, ast.Call)) and (text := ast.dump(node)) not in seen:
            seen.add(text)
            with open(path, "a") as record:
                print(text, file=record)
        return visit(generator, node)

    CodeGenerator.visit = recording_visit


ops.__path__ = [str(HERE), *ops.__path__]
if record_path := os.environ.get("SLIPS_RECORD"):
    record_compiled_expressions(record_path)

from vllm.v1.attention.ops import triton_unified_attention as module  # noqa: E402

for kernel in (module.kernel_unified_attention, module.reduce_segments):
    for parameter in getattr(kernel, "params", []):
        parameter.do_not_specialize |= parameter.name in SIZES_OF_A_STEP

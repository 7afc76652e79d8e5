"""Small changes to Triton kernels, of the kinds that people make by mistake."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NEIGHBOURS: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
}


@dataclass(frozen=True)
class Slip:
    file: Path
    node: ast.expr
    replacement: ast.expr

    def __str__(self) -> str:
        return f"{self.file.name}:{self.node.lineno}: {ast.unparse(self.node)}  ->  {ast.unparse(self.replacement)}"

    def source(self) -> bytes:
        node, lines = self.node, self.file.read_bytes().splitlines(keepends=True)
        assert node.end_lineno is not None
        before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
        after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
        return before + f"({ast.unparse(self.replacement)})".encode() + after


def _replacements(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Compare(left=left, ops=[op], comparators=right) if type(op) in NEIGHBOURS:
            return [ast.Compare(left, [NEIGHBOURS[type(op)]()], right)]
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=ast.Constant(value=1)):
            return [left]
        case ast.BinOp(left=left, op=ast.BitAnd(), right=right):
            return [left, right]
        case ast.Call(func=ast.Attribute(attr="minimum" | "maximum"), args=[first, second]):
            return [first, second]
        case ast.Call(func=ast.Attribute(value=value, attr="to"), args=[ast.Attribute(attr="int64")]):
            return [value]
    return []


def slips_in(file: Path) -> Iterator[Slip]:
    """An off-by-one, or a lost mask term, clamp or 64-bit cast, in each place where a kernel has room for one."""
    for function in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(function, ast.FunctionDef) and any(
            "jit" in ast.unparse(each) for each in function.decorator_list
        ):
            for node in ast.walk(function):
                if isinstance(node, ast.expr):
                    yield from (Slip(file, node, replacement) for replacement in _replacements(node))

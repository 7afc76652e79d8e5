"""Calls a function on a library's arrays, and checks what it gave. `attest repro --export` copies this file."""

from __future__ import annotations

from typing import Any, Callable

import numpy

from attest_function.library_numpy import DTYPES, NumpyLibrary


def outputs_of(
    library: NumpyLibrary,
    function: Callable[..., Any],
    arguments: list[Any],
    keywords: dict[str, Any],
    leaves: dict[str, Any] | None = None,
    grad_out: Any = None,
) -> dict[str, Any]:
    """`leaves` has the inputs to differentiate, each under the name of its gradient."""
    primals = list((leaves or {}).values())

    def out_and_lse(*traced: Any) -> tuple[Any, Any]:
        in_place_of = dict(zip(map(id, primals), traced))
        returned = function(
            *(in_place_of.get(id(value), value) for value in arguments),
            **{name: in_place_of.get(id(value), value) for name, value in keywords.items()},
        )
        out, lse = returned[:2] if isinstance(returned, tuple) and len(returned) > 1 else (returned, None)
        return keywords.get("out") if out is None else out, lse

    out, lse, gradients = library.vjp(out_and_lse, primals, grad_out) if primals else (*out_and_lse(), [])
    return {"out": out, "lse": lse, **dict(zip(leaves or {}, gradients))}


def stored(hexadecimal: str, dtype: str) -> Any:
    return numpy.frombuffer(bytearray.fromhex(hexadecimal), DTYPES[dtype])


def bytes_of(library: NumpyLibrary, inputs: list[Any]) -> list[bytes]:
    return [library.to_numpy(array).tobytes() for array in inputs if library.is_mutable]


def count_faults(library: NumpyLibrary, found: dict[str, Any], wanted: dict[str, tuple[str, Any, Any]]) -> int:
    """`wanted` has each output's type, float64 values and tolerances. Where one is NaN, it must not be finite."""
    faults = 0
    for name, (dtype, want, bound) in wanted.items():
        result = library.to_numpy(found[name])
        assert result is not None, f"{name} is no array of {library.name}"
        assert result.dtype == DTYPES[dtype], f"{name} has the type {result.dtype}, not {dtype}"
        assert result.shape == want.shape, f"{name} has the shape {result.shape}, not {want.shape}"
        got = result.astype(float)
        with numpy.errstate(invalid="ignore"):
            is_off = numpy.isfinite(want) & numpy.isfinite(bound) & ~(abs(got - want) <= bound)
        wrong = numpy.argwhere(
            numpy.where(bound < 0, numpy.isnan(got), is_off) | numpy.isnan(bound) & numpy.isfinite(got)
        )
        if len(wrong):
            at = tuple(wrong[0].tolist())
            print(f"{name}: {len(wrong)} of {got.size} elements are wrong")
            print(f"  {name}{list(at)} is {got[at]:.8g}, and in float64 {want[at]:.8g}")
            faults += 1
    return faults

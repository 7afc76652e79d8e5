"""MLX's arrays. `attest repro --export` copies this file."""

from __future__ import annotations

from typing import Any, Callable

import mlx.core as mx
import numpy

from attest_function.library_numpy import DTYPES, NumpyLibrary


class MlxLibrary(NumpyLibrary):
    name = "mlx"
    lends_memory = False
    has_gradients = True

    def select(self, device: str) -> str:
        mx.set_default_device(mx.Device(mx.cpu))
        return super().select(device)

    def version(self) -> str:
        return str(mx.__version__)

    def dtypes(self) -> list[str]:
        return [name for name in DTYPES if not name.startswith(("e4", "e5"))]

    def seed(self, seed: int) -> None:
        mx.random.seed(seed)

    def view(self, storage: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        """Of a copy of the whole storage, so that the function meets the strides and what lies between the elements."""
        flat = mx.array(storage.view(numpy.uint8)).view(getattr(mx, storage.dtype.name.replace("bool", "bool_")))
        return mx.as_strided(flat, shape, strides, offset)

    def to_numpy(self, result: Any) -> Any:
        if not isinstance(result, mx.array):
            return None
        # An error in a lazy result can be caught only from eval.
        mx.eval(result)
        if result.dtype == mx.bfloat16:
            return numpy.array(result.view(mx.uint16)).view(DTYPES.get("bf16"))
        return numpy.array(result)

    def vjp(self, function: Callable[..., tuple[Any, Any]], primals: list[Any], grad_out: Any) -> tuple[Any, Any, Any]:
        further = []

        def only_out(*leaves: Any) -> Any:
            out, lse = function(*leaves)
            further.append(lse)
            return out

        (out,), gradients = mx.vjp(only_out, primals, [grad_out])
        return out, further[0], gradients


Library = MlxLibrary

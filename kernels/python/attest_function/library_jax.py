"""JAX's arrays. `attest repro --export` copies this file."""

from __future__ import annotations

import os
from typing import Any, Callable

import jax
import numpy

from attest_function.library_numpy import DTYPES, NumpyLibrary, strided


class JaxLibrary(NumpyLibrary):
    name = "jax"
    lends_memory = False
    is_mutable = False
    has_strides = False
    has_gradients = True

    def select(self, device: str) -> str:
        # Several workers share a GPU.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        kind, _, index = device.partition(":")
        if kind == "cpu":
            jax.config.update("jax_platforms", "cpu")
        try:
            self._devices = jax.devices("cpu" if kind == "cpu" else "gpu")
            self._device = self._devices[int(index or 0)]
        except (RuntimeError, IndexError) as error:
            return f"no GPU {index or 0} for jax {jax.__version__}: {error}"
        jax.config.update("jax_default_device", self._device)
        return ""

    def facts(self) -> dict[str, Any]:
        if self._device.platform == "cpu":
            return super().facts()
        arch = str(self._device.compute_capability).split(":")[0].replace(".", "")
        gpu = (
            {"platform": "rocm", "arch": arch} if arch.startswith("gfx") else {"platform": "cuda", "arch": f"sm{arch}"}
        )
        return {**super().facts(), **gpu, "device": self._device.device_kind}

    def gpu_count(self) -> int:
        return 0 if self._device.platform == "cpu" else len(self._devices)

    def version(self) -> str:
        return str(jax.__version__)

    def flags(self) -> dict[str, tuple[Callable[[], Any], Callable[[Any], object]]]:
        def setting(name: str) -> tuple[Callable[[], Any], Callable[[Any], object]]:
            return lambda: getattr(jax.config, name), lambda value: jax.config.update(name, value)

        return {"x64": setting("jax_enable_x64"), "matmul_precision": setting("jax_default_matmul_precision")}

    def dtypes(self) -> list[str]:
        """Without x64, JAX would round float64 inputs to float32."""
        return [name for name in DTYPES if name != "f64" or self.flags()["x64"][0]()]

    def seed(self, seed: int) -> None:
        raise NotImplementedError("JAX has no global seed for dropout to follow")

    def view(self, storage: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        return jax.device_put(strided(storage, shape, strides, offset).copy())

    def to_numpy(self, result: Any) -> Any:
        return numpy.asarray(result) if isinstance(result, jax.Array) else None

    def vjp(self, function: Callable[..., tuple[Any, Any]], primals: list[Any], grad_out: Any) -> tuple[Any, Any, Any]:
        out, pull_back, lse = jax.vjp(function, *primals, has_aux=True)
        return out, lse, pull_back(grad_out)


Library = JaxLibrary

"""NumPy's arrays, and what the libraries that build on them share. `attest repro --export` copies this file."""

from __future__ import annotations

import importlib.util
import platform
from typing import Any, Callable

import numpy

DTYPES: dict[str, Any] = {
    "f64": "float64",
    "f32": "float32",
    "f16": "float16",
    "i8": "int8",
    "i32": "int32",
    "bool": "bool",
}
if importlib.util.find_spec("ml_dtypes"):
    import ml_dtypes

    DTYPES.update(bf16=ml_dtypes.bfloat16, e4m3=ml_dtypes.float8_e4m3fn, e5m2=ml_dtypes.float8_e5m2)
    DTYPES.update(e4m3fnuz=ml_dtypes.float8_e4m3fnuz, e5m2fnuz=ml_dtypes.float8_e5m2fnuz)


def strided(storage: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    """Strides and offset count elements."""
    size = storage.itemsize
    return numpy.ndarray(shape, storage.dtype, storage, offset * size, [stride * size for stride in strides])


class NumpyLibrary:
    name = "numpy"
    # The function works on attest's own memory, and so can write to it, and meets its guard pages and holes.
    lends_memory = True
    is_mutable = True
    has_strides = True
    has_gradients = False

    def select(self, device: str) -> str:
        """Makes the device current. Returns why it cannot be used, or nothing."""
        return "" if device == "cpu" else f"--arrays {self.name} runs only under --device cpu"

    def facts(self) -> dict[str, Any]:
        versions = {"python": platform.python_version(), self.name: self.version()}
        return {"platform": "cpu", "arch": platform.machine(), "versions": versions, "caps": {}}

    def gpu_count(self) -> int:
        return 0

    def version(self) -> str:
        return numpy.__version__

    def flags(self) -> dict[str, tuple[Callable[[], Any], Callable[[Any], object]]]:
        return {}

    def dtypes(self) -> list[str]:
        return list(DTYPES)

    def seed(self, seed: int) -> None:
        numpy.random.seed(seed % 2**32)

    def view(self, storage: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        return strided(storage, shape, strides, offset)

    def to_numpy(self, result: Any) -> Any:
        """It waits for a lazy result. None if that is not an array of this library."""
        return result if isinstance(result, numpy.ndarray) else None

    def vjp(self, function: Callable[..., tuple[Any, Any]], primals: list[Any], grad_out: Any) -> tuple[Any, Any, Any]:
        """`function` gives `out` and `lse`. Returns those, and the gradients."""
        raise NotImplementedError("NumPy has no gradients")


Library = NumpyLibrary

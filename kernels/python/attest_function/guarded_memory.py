"""GPU memory with unmapped addresses right beside it, so that a stray read faults."""

from __future__ import annotations

import ctypes
import functools
from ctypes import byref, c_int, c_size_t, c_uint64

import torch

PINNED, ON_DEVICE, READ_WRITE = 1, 1, 3


@functools.lru_cache(maxsize=None)
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(function: str, *arguments: object) -> None:
    if status := getattr(_driver(), function)(*arguments):
        raise NotImplementedError(f"no guard pages on this GPU: {function} returned {status}")


class _Mapping:
    """Whole granules in the middle of a reservation that is one granule longer at each end."""

    def __init__(self, size: int, guards_the_end: bool) -> None:
        self._release: list[tuple[object, ...]] = []
        device = torch.cuda.current_device()
        properties = (c_int * 8)(PINNED, 0, ON_DEVICE, device)  # CUmemAllocationProp
        access = (c_int * 3)(ON_DEVICE, device, READ_WRITE)  # CUmemAccessDesc
        granule, reserved, handle, none = c_size_t(), c_uint64(), c_uint64(), c_uint64(0)
        _call("cuMemGetAllocationGranularity", byref(granule), properties, 0)
        mapped = c_size_t(-(-size // granule.value) * granule.value)
        whole = c_size_t(mapped.value + 2 * granule.value)
        _call("cuMemAddressReserve", byref(reserved), whole, none, none, none)
        self._release.append(("cuMemAddressFree", reserved, whole))
        _call("cuMemCreate", byref(handle), mapped, properties, none)
        self._release.append(("cuMemRelease", handle))
        start = c_uint64(reserved.value + granule.value)
        _call("cuMemMap", start, mapped, none, handle, none)
        self._release.append(("cuMemUnmap", start, mapped))
        _call("cuMemSetAccess", start, mapped, access, c_size_t(1))
        first = start.value + (mapped.value - size if guards_the_end else 0)
        self.__cuda_array_interface__ = {"shape": (size,), "typestr": "|u1", "data": (first, False), "version": 2}

    def __del__(self) -> None:
        # These fail after a fault, and then the process ends anyway.
        for function, *arguments in [("cuCtxSynchronize",), *reversed(self._release)]:
            getattr(_driver(), str(function))(*arguments)


def guarded_copy(source: torch.Tensor, guards_the_end: bool) -> torch.Tensor:
    """Of bytes, on the current GPU."""
    if source.numel() == 0:
        return source.cuda()
    return torch.as_tensor(_Mapping(source.numel(), guards_the_end), device="cuda").copy_(source)

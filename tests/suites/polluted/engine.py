"""The code under test of a suite for `attest bisect`, in which two tests depend on the order."""

import functools

host_arch = "gfx950"
use_fallback = False
strict = False


@functools.lru_cache(None)
def memoized_arch():
    return host_arch

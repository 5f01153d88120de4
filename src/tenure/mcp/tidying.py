"""Give back the memory that a burst of calls has left behind. The server may wait all day for the next."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call before any thread starts. Each would get a heap of its own, whose end `tidy` could not give back."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def tidy() -> None:
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)

"""Keeps the process small under glibc, whose allocator otherwise holds on to what each thread's largest batch took.

After a few large batches that is a fifth of the resident memory: 202 MB against 251.
"""

import ctypes
import os
import platform
from functools import cache

_M_ARENA_MAX = -8
_ARENAS = 2


def share_arenas() -> None:
    """Limit the number of malloc arenas.

    Call before any thread starts. It also holds for the processes that this one starts.
    """
    os.environ.setdefault("MALLOC_ARENA_MAX", str(_ARENAS))
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, _ARENAS)


def release_free_pages() -> None:
    """Return the heap's free pages to the system."""
    if libc := _glibc():
        libc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None

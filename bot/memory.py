"""Keeps glibc's allocator from holding on to what was freed. Elsewhere these do nothing."""

import sys

M_ARENA_MAX, ARENAS = -8, 2


def share_arenas() -> None:
    """Each thread would get its own, and keep its largest batch's memory for good. Call this before any starts."""
    _call("mallopt", M_ARENA_MAX, ARENAS)


def give_memory_back() -> None:
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    import ctypes  # Here, since every command imports this module.

    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)

"""Stopping before memory runs out, where an address-space limit lets a backend see that coming.

pglast ends the process if an allocation fails, and Python itself may when it cannot unwind.
"""

from __future__ import annotations

import mmap

_RESERVE = 16 << 20
"""More than the compiler takes between two looks, and then needs to report the error."""


def require_room(size: int = 0) -> None:
    """Raise MemoryError unless this many bytes can be had, besides the reserve."""
    try:
        mmap.mmap(-1, _RESERVE + size, mmap.MAP_PRIVATE).close()
    except OSError:
        raise MemoryError from None

"""Room for the compiler's recursion, in Python and on the C stack."""

from __future__ import annotations

import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from plx_py import limits
from plx_py.diagnostics import TOO_COMPLEX, Diagnostic

_FRAME_BYTES = 8 * 1024
"""More C stack than a Python frame takes when C calls it. `sorted` with a key takes the most."""
_USED_BYTES = 4 * 1024 * 1024
"""What the caller may have used already: twice the server's default max_stack_depth."""


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Allow `limits.PYTHON_FRAMES` in the main thread, and refuse a body that needs more.

    Linux grows the main thread's stack up to the current limit, and always leaves 128 MB free
    for it. Under a lower hard limit, fewer frames are allowed.
    """
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    size = _USED_BYTES + limits.PYTHON_FRAMES * _FRAME_BYTES
    if hard != resource.RLIM_INFINITY:
        size = min(size, hard)
    frames = sys.getrecursionlimit()
    if soft != resource.RLIM_INFINITY and soft < size:
        resource.setrlimit(resource.RLIMIT_STACK, (size, hard))
    try:
        sys.setrecursionlimit(max(frames, (size - _USED_BYTES) // _FRAME_BYTES))
        yield
    except RecursionError:
        raise Diagnostic(
            "the body is too complex",
            sqlstate=TOO_COMPLEX,
            hint="Split it into several functions, or nest it less deeply.",
        ) from None
    finally:
        sys.setrecursionlimit(frames)
        resource.setrlimit(resource.RLIMIT_STACK, (soft, hard))

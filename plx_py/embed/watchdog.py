"""A CPU timer that looks for a cancel and for free memory, so that no pass has to."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from plx_py.embed.memory import require_room

_INTERVAL = 0.02

_polls: list[Callable[[], None]] = []


@contextmanager
def watch(poll: Callable[[], None]) -> Iterator[None]:
    """Call `poll` every 20 ms of CPU time, until it raises. The server leaves this timer unused."""
    require_room()
    depth = len(_polls)
    _polls.append(poll)
    signal.setitimer(signal.ITIMER_VIRTUAL, _INTERVAL, _INTERVAL)
    try:
        yield
    finally:
        _stop(depth)


def _stop(depth: int) -> None:
    del _polls[depth:]
    if not _polls:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _tick(_signal: int, frame: FrameType | None) -> None:
    if not _polls or not _may_raise_in(frame):
        return
    try:
        require_room()
        _polls[-1]()
    except BaseException:
        # The exception may land in `watch`'s own clean-up.
        _stop(len(_polls) - 1)
        raise


def _may_raise_in(frame: FrameType | None) -> bool:
    """A module that stops half-way through its import may have filled half a table."""
    while frame is not None:
        if frame.f_code.co_name == "<module>":
            return False
        if frame.f_globals.get("__name__") == "plx_py.embed.tasks":
            return True
        frame = frame.f_back
    return False


signal.signal(signal.SIGVTALRM, _tick)
signal.siginterrupt(signal.SIGVTALRM, False)

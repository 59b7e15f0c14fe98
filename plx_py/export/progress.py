"""One line on a terminal that says how far a long run has come."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from plx_py.export.files import File

Progress = Callable[[File, int], None]
"""Told of each file and position as the work gets there."""

_FIRST_AFTER_SECONDS = 0.3
_EVERY_SECONDS = 0.1
_ERASE = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Progress]:
    on_terminal = sys.stderr.isatty()
    due = time.monotonic() + _FIRST_AFTER_SECONDS
    shown = False

    def show(file: File, position: int) -> None:
        nonlocal due, shown
        if on_terminal and (now := time.monotonic()) >= due:
            due, shown = now + _EVERY_SECONDS, True
            line = f"{file.name}: {100 * position // len(file.text)}%"
            width = shutil.get_terminal_size().columns - 1
            print(_ERASE + line[-width:], end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print(_ERASE, end="", file=sys.stderr, flush=True)

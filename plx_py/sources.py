"""The texts that a compilation reads, and positions in them.

A position is one int that names a source and an offset in it: the source's `base` plus the offset.
The body's base is 0, so its positions are plain offsets. The files of the compiler's own library
have negative ones, which are the same in every compilation.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

_STRIDE = 1 << 32


class Source:
    def __init__(self, name: str, text: str, base: int) -> None:
        self.name = name
        self.text = text
        self.base = base

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_of(self, position: int) -> int:
        """Counted from 1."""
        return bisect_right(self._line_starts, position - self.base)


_BUILT_IN: list[Source] = []


def built_in(name: str, text: str) -> Source:
    """Add a text of the compiler's own, for as long as the process lasts."""
    _BUILT_IN.append(Source(name, text, -_STRIDE * (len(_BUILT_IN) + 1)))
    return _BUILT_IN[-1]


class Sources:
    """Those of one compilation."""

    def __init__(self, body: str) -> None:
        self._authored: list[Source] = []
        self.body = self.add("", body)

    def add(self, name: str, text: str) -> Source:
        self._authored.append(Source(name, text, _STRIDE * len(self._authored)))
        return self._authored[-1]

    def at(self, position: int) -> Source:
        number = position // _STRIDE
        return self._authored[number] if number >= 0 else _BUILT_IN[-number - 1]

    def line_of(self, position: int) -> int:
        return self.at(position).line_of(position)

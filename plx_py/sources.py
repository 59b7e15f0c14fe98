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
    """`magic` has the settings of its comments such as `# frozen_string_literal: true`."""

    def __init__(self, name: str, text: str, base: int) -> None:
        self.name = name
        self.text = text
        self.base = base
        self.magic: frozenset[tuple[str, str]] = frozenset()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_of(self, position: int) -> int:
        """Counted from 1."""
        return bisect_right(self._line_starts, position - self.base)

    def start_of(self, number: int) -> int:
        """The position of a line's first word."""
        text = self.line(number)
        return self.base + self._line_starts[number - 1] + len(text) - len(text.lstrip())

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]


_BUILT_IN: list[Source] = []


def built_in(name: str, text: str) -> Source:
    """Add a text of the compiler's own, for as long as the process lasts."""
    _BUILT_IN.append(Source(name, text, -_STRIDE * (len(_BUILT_IN) + 1)))
    return _BUILT_IN[-1]


def authored(name: str, text: str, number: int) -> Source:
    """A library or a file, with a number from 1 that no other in its compilation has."""
    return Source(name, text, _STRIDE * number)


class Sources:
    """Those of one compilation."""

    def __init__(self, body: str) -> None:
        self.body = Source("", body, 0)
        self._authored = {0: self.body}
        self.titles: dict[Source, str] = {}
        """What generated code calls a source, where that is not its name."""

    def add(self, source: Source) -> None:
        self._authored[source.base // _STRIDE] = source

    def at(self, position: int) -> Source:
        number = position // _STRIDE
        return self._authored[number] if number >= 0 else _BUILT_IN[-number - 1]

    def line_of(self, position: int) -> int:
        return self.at(position).line_of(position)

    def title_of(self, source: Source) -> str:
        return self.titles.get(source, source.name)

    def describe(self, position: int) -> str:
        """As in `line 3`, or `line 3 of money.rb`."""
        title = self.title_of(self.at(position))
        return f"line {self.line_of(position)}{title and f' of {title}'}"

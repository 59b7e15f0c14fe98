"""Where a statement comes from, if that is more than a line of the body."""

from __future__ import annotations

from plx_py.sources import Source


class Place(int):
    """The line of the body that leads to a `row` of a method, a library or a file.

    Any statement's `line` may be one. Passes keep apart the errors of lines that are not equal.
    """

    source: Source
    row: int
    method: str

    def __new__(cls, line: int, source: Source, row: int, method: str) -> Place:
        place = super().__new__(cls, line)
        place.source, place.row, place.method = source, row, method
        return place

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and (int(self), vars(self)) == (int(other), vars(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((int(self), self.row))

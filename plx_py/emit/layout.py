"""Two ways to put printed statements on lines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

_INDENT = "  "
_DEEPEST = 20
"""Deeper code is indented no further, so that the text stays linear in size."""


class Piece(NamedTuple):
    """A statement or its head, with its Ruby line; or a keyword such as END IF, with line 0."""

    line: int
    depth: int
    text: str


def _indented(depth: int, text: str) -> str:
    return _INDENT * min(depth, _DEEPEST) + text


def aligned(opening: Sequence[Piece], pieces: Sequence[Piece]) -> str:
    """The opening on line 1, each statement on its line, and keywords on the lines between."""
    lines = [[piece.text for piece in opening]]
    waiting: list[Piece] = []
    for piece in pieces:
        if not piece.line:
            waiting.append(piece)
            continue
        # The last keywords get the free lines, and the others stay behind their statement.
        crowded = max(0, len(waiting) - max(0, piece.line - len(lines) - 1))
        lines[-1] += [keyword.text for keyword in waiting[:crowded]]
        lines += [[_indented(keyword.depth, keyword.text)] for keyword in waiting[crowded:]]
        waiting.clear()
        if piece.line > len(lines):
            lines += [[] for _ in range(piece.line - len(lines) - 1)]
            lines.append([_indented(piece.depth, piece.text)])
        else:
            lines[-1].append(piece.text)
    lines += [[_indented(keyword.depth, keyword.text)] for keyword in waiting]
    return "\n".join(" ".join(line) for line in lines)


def listing(opening: Sequence[Piece], pieces: Sequence[Piece], source: str | None) -> str:
    """One statement a line, each after the Ruby lines up to its own."""
    ruby = source.split("\n") if source else []
    lines = [_indented(piece.depth, piece.text) for piece in opening]
    shown = 0

    def show(upto: int, depth: int) -> None:
        nonlocal shown
        for line in ruby[shown:upto]:
            # A lone CR would end the comment.
            parts = (part.strip() for part in line.split("\r"))
            lines.extend(_indented(depth, f"-- {part}") for part in parts if part)
        shown = max(shown, upto)

    starts = sorted({piece.line for piece in pieces} - {0})
    ends = dict(zip(starts, [*starts[1:], len(ruby) + 1], strict=False))
    for piece in pieces:
        if piece.line:
            show(_statement_end(ruby, piece.line, ends[piece.line]), piece.depth)
        elif piece is pieces[-1]:
            show(len(ruby), 1)
        lines.append(_indented(piece.depth, piece.text))
    return "\n".join(lines)


def _statement_end(ruby: Sequence[str], line: int, following: int) -> int:
    """The last line that continues the statement on `line`: those indented further."""

    def margin(number: int) -> int:
        return len(ruby[number - 1]) - len(ruby[number - 1].lstrip())

    last = line
    while last + 1 < min(following, len(ruby) + 1) and margin(last + 1) > margin(line):
        last += 1
    return last

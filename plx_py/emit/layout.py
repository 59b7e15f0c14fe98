"""Two ways to put printed statements on lines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from plx_py.ir.places import Place
from plx_py.sources import Source, Sources

_INDENT = "  "
_WIDTH, _FILLED = 150, 96
_DEEPEST = 20
"""Deeper code is indented no further, so that the text stays linear in size."""


class Piece(NamedTuple):
    """A statement or its head, with its Ruby line; or a keyword such as END IF, with line 0."""

    line: int
    depth: int
    text: str
    minor: bool = False
    """A declaration, or the assignment of a constant."""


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


class Margin:
    """Says in comments where each statement comes from, as in `-- [7 > money.rb:12 in Money#/]`.

    That is the body's line, and then any place that it leads to. `ext/errors.c` and
    `plruby.locate` look for the last such comment above the line of an error.

    A `script` has the name of the file that the body is in, and the line that it starts on. Then
    only the last place is given. With `whole`, the body's other lines are shown too. A body that
    only `stands_in` for that line is not shown at all.
    """

    def __init__(
        self,
        sources: Sources,
        script: tuple[str, int] | None = None,
        *,
        whole: bool = False,
        stands_in: bool = False,
    ) -> None:
        self.sources, self.script, self.whole = sources, script, whole
        self.stands_in = stands_in

    def place(self, line: int) -> str:
        source, row = self.row(line)
        name, first = (
            self.script or ("", 1)
            if source is self.sources.body
            else (self.sources.title_of(source), 1)
        )
        row = 1 if self.stands_in and source is self.sources.body else row
        own = f"{name}{':' * bool(name)}{row + first - 1}"
        if not isinstance(line, Place):
            return own
        own += f" in {line.method}" * bool(line.method)
        return " ".join((own if self.script else f"{int(line)} > {own}").splitlines())

    def row(self, line: int) -> tuple[Source, int]:
        return (line.source, line.row) if isinstance(line, Place) else (self.sources.body, line)


def listing(opening: Sequence[Piece], pieces: Sequence[Piece], margin: Margin | None) -> str:
    """The statements under comments with their places and their Ruby."""
    ruby = margin.sources.body.text.split("\n") if margin and margin.whole else []
    lines = [_indented(piece.depth, piece.text) for piece in _filled(opening)]
    pieces = _filled(_with_short_arms(pieces))
    shown, last, quoted = 0, 0, set[object]()

    def show(upto: int, depth: int) -> None:
        nonlocal shown
        lines.extend(
            _indented(depth, f"--   {_flat(each)}") for each in ruby[shown:upto] if each.strip()
        )
        shown = max(shown, upto)

    starts = sorted({int(piece.line) for piece in pieces} - {0})
    ends = dict(zip(starts, [*starts[1:], len(ruby) + 1], strict=False))
    for piece in pieces:
        if piece.line and margin and piece.line != last:
            last, line, (source, row) = piece.line, int(piece.line), margin.row(piece.line)
            own = not isinstance(last, Place)
            show(line - own, piece.depth)
            hidden = (source, row) in quoted or (own and margin.stands_in)
            text = "" if hidden else _flat(source.line(row))
            quoted.add((source, row))
            lines.append(_indented(piece.depth, f"-- [{margin.place(last)}] {text}".rstrip()))
            if ruby:
                shown = max(shown, line)
                show(_statement_end(ruby, line, ends[line]), piece.depth)
        elif piece is pieces[-1]:
            show(len(ruby), 1)
        lines.append(_indented(piece.depth, piece.text))
    return "\n".join(lines)


def _with_short_arms(pieces: Sequence[Piece]) -> list[Piece]:
    """An arm of one statement goes on the line of its keyword, with any END IF that follows."""
    out: list[Piece] = []
    lines: dict[int, int] = {}
    """The Ruby line of the IF at each depth."""
    n = 0
    while n < len(pieces):
        head, arm, n = pieces[n], pieces[n + 1 : n + 3], n + 1
        if head.text.startswith(("IF ", "ELSIF ", "ELSE")):
            lines[head.depth] = head.line or lines[head.depth]
            same = arm[0].line == lines[head.depth] and (head.line or out[-1].line == arm[0].line)
            if same and arm[1].depth == head.depth and _fits(head, arm[0]):
                whole = arm[1].text == "END IF;"
                texts = [head.text, arm[0].text, *[arm[1].text] * whole]
                head, n = Piece(arm[0].line, head.depth, " ".join(texts)), n + 1 + whole
        out.append(head)
    return out


def _fits(first: Piece, second: Piece, width: int = _WIDTH) -> bool:
    return len(first.text) + len(second.text) < width


def _filled(pieces: Sequence[Piece]) -> list[Piece]:
    """Declarations share lines, and so do the constants that one line of Ruby assigns."""
    out: list[Piece] = []
    for piece in pieces:
        alike = piece.minor and out and out[-1].minor and out[-1][:2] == piece[:2]
        if alike and _fits(out[-1], piece, _FILLED):
            out[-1] = piece._replace(text=f"{out[-1].text} {piece.text}")
        else:
            out.append(piece)
    return out


def _flat(line: str) -> str:
    """A lone CR would end the comment."""
    return line.replace("\r", " ").strip()


def _statement_end(ruby: Sequence[str], line: int, following: int) -> int:
    """The last line that continues the statement on `line`: those indented further."""

    def margin(number: int) -> int:
        return len(ruby[number - 1]) - len(ruby[number - 1].lstrip())

    last = line
    while last + 1 < min(following, len(ruby) + 1) and margin(last + 1) > margin(line):
        last += 1
    return last

"""The script that is written: the input files with edits, the helpers, and their encoding."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from plx_py.diagnostics import Diagnostic
from plx_py.export import helpers
from plx_py.export.encodings import Declaration
from plx_py.export.files import File
from plx_py.export.statements import Statement
from plx_py.export.tokens import Data, Token

_USE_UTF8 = "SET client_encoding = 'UTF8';\n"
_KEEP_ENCODING = f"""\
-- This script is in UTF-8, whatever the connection expects.
DO $$ BEGIN PERFORM pg_catalog.set_config(
  'plruby_export.encoding', pg_catalog.pg_client_encoding(), false); END $$;
{_USE_UTF8}
"""
# After \connect or RESET ALL nothing is kept, and NULL gives the default.
_RESTORE_ENCODING = """
-- The connection gets its own encoding back.
DO $$ BEGIN PERFORM pg_catalog.set_config('client_encoding',
  NULLIF(pg_catalog.current_setting('plruby_export.encoding', true), ''), false); END $$;
"""
_WORDLIKE = re.compile(r"[\w$]{2}")


@dataclass(eq=False)
class Edit:
    """Other text for a span of a file, which may be empty.

    `in_utf8` is the text if anything but ASCII follows, before an edit that `settles` the encoding.
    The block that loads `helpers` comes after it.
    """

    start: int
    end: int
    text: str = ""
    in_utf8: str | None = None
    settles: bool = False
    helpers: set[str] = field(default_factory=set)

    @property
    def is_insertion(self) -> bool:
        """Then it starts a line."""
        return self.start == self.end


@dataclass
class _Source:
    file: File
    data: Sequence[Data]
    edits: list[Edit] = field(default_factory=list)
    unfinished: str = ""


@dataclass
class _Fork:
    """An open `\\if`: the place for helpers before it, and whether a branch has left that."""

    loader: Edit | None
    moved: bool = False


class Output:
    """Helpers load at the last place that psql is sure to pass on the same connection.

    That is the start, or just after a `\\connect`, or after the `\\endif` around a `\\connect`.
    """

    def __init__(self) -> None:
        self._sources: list[_Source] = []
        self._first = Edit(0, 0, in_utf8=_KEEP_ENCODING)
        self._loader: Edit | None = self._first
        self._forks: list[_Fork] = []
        self._lost_encoding = False
        self._has_declared = False

    def begin(self, file: File, data: Sequence[Data]) -> None:
        self._sources.append(_Source(file, data))
        self.offer(0)

    def end(self, unfinished: str) -> None:
        self._sources[-1].unfinished = unfinished

    def replace(self, token: Token, text: str = "") -> Edit:
        return self._add(Edit(token.start, token.end, text))

    def replace_statement(self, statement: Statement, text: str) -> None:
        """Backslash commands in its middle stay."""
        source, edit = statement.file.text, self.replace(statement.tokens[0], text)
        for token in statement.tokens:
            if token.partial:
                hint = "Write the statement out."
                raise Diagnostic("this cannot be left out of a variable", token.start, hint=hint)
            if token.start < edit.end or source[edit.end : token.start] == token.gap:
                edit.end = token.end
            else:
                edit = self.replace(token)

    def loader(self, statement: Statement) -> Edit:
        """Where the helpers of a statement load."""
        if self._loader is None:
            hint = "Move the \\connect before the statement, and after a semicolon."
            raise Diagnostic(
                "\\connect comes before this query is sent", statement.start, hint=hint
            )
        return self._loader

    def connect(self) -> None:
        self._loader = None

    def branch(self, name: str) -> None:
        if name == "if":
            self._forks.append(_Fork(self._loader))
            return
        fork = self._forks.pop() if name == "endif" else self._forks[-1]
        fork.moved |= self._loader is not fork.loader
        self._loader = None if name == "endif" and fork.moved else fork.loader

    def declare(self, declaration: Declaration) -> None:
        start, end = declaration.start, declaration.end
        text = self._sources[-1].file.text[start:end]
        self._add(Edit(start, end, text, declaration.utf8, declaration.final))
        self._has_declared |= declaration.final

    def lose_encoding(self) -> None:
        self._lost_encoding = True

    def offer(self, place: int | None) -> None:
        """Take a place between two queries, if something has to go there."""
        if place is None or (self._loader and not self._lost_encoding):
            return
        place += self._sources[-1].file.text.startswith("\n", place)
        edit = self._add(Edit(place, place, in_utf8=_USE_UTF8 if self._lost_encoding else None))
        self._loader, self._lost_encoding = self._loader or edit, False

    def text(self) -> str:
        pieces = [self._first, *(piece for each in self._sources for piece in _pieces(each))]
        texts, needs_utf8, has_set = [], False, False
        for piece in reversed(pieces):
            text = piece.text
            if needs_utf8 and piece.in_utf8 is not None:
                text, has_set = piece.in_utf8, has_set or piece.is_insertion
            text += helpers.prelude(piece.helpers) if piece.helpers else ""
            needs_utf8 = (needs_utf8 and not piece.settles) or not text.isascii()
            texts.append(text)
        written = ["\n"]
        for piece, text in zip(pieces, reversed(texts), strict=True):
            if not text:
                continue
            if piece.is_insertion and written[-1][-1] != "\n":
                written.append("\n")
            elif _WORDLIKE.match(written[-1][-1] + text[0]):
                written.append(" ")  # LANGUAGE'plruby'AS'1' needs no spaces, but its edits do.
            written.append(text)
        return "".join(written[1:]) + _RESTORE_ENCODING * (has_set and not self._has_declared)

    def _add(self, edit: Edit) -> Edit:
        self._sources[-1].edits.append(edit)
        return edit


def _pieces(source: _Source) -> Iterator[Edit]:
    """The edits in order, and the text between them."""
    text, position, size = source.file.text, 0, len(source.file.text)
    ending = Edit(size, size + 1, "\n" * (text[-1:] not in ("", "\n")) + source.unfinished)
    edits = [*_data_edits(source), *source.edits, ending]
    for edit in sorted(edits, key=lambda edit: edit.start):
        if position < edit.start:
            yield Edit(position, edit.start, text[position : edit.start])
        yield edit
        position = max(position, edit.end)


def _data_edits(source: _Source) -> Iterator[Edit]:
    """Lines that are added to the line of a COPY would run into its rows, so those move first."""
    text = source.file.text
    starts = sorted(edit.start for edit in source.edits)
    for _, copies in groupby(source.data, lambda data: text.find("\n", data.sent)):
        same_line = list(copies)
        first, last = same_line[0], same_line[-1]
        is_edited = bisect_left(starts, first.sent) < bisect_right(starts, first.start)
        if is_edited or not last.is_ended:
            for data in same_line:
                rows = text[data.start : data.end]
                rows += "\n" * (rows[-1:] not in ("", "\n")) + "\\.\n" * (not data.is_ended)
                yield Edit(data.sent, data.sent, rows)
                yield Edit(data.start, data.end)

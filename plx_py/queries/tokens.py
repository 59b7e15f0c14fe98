"""Cut a SQL literal into tokens, with its holes in their places."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from pglast import parser

from plx_py import limits
from plx_py.diagnostics import LIMIT_EXCEEDED, SYNTAX_ERROR, Diagnostic
from plx_py.frozen import frozen
from plx_py.ir.quoting import quote_ident, quote_literal
from plx_py.queries import Hole
from plx_py.queries.tree import string_constant
from plx_py.syntax import ast

UNDEFINED_PARAMETER = "42P02"

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")
_CONTINUATION = re.compile(r"'\s+'")


@frozen
class Token:
    """A `word` is any token without a hole. A `bare` hole may be a value or a name.

    `gap` is what parts it from the token before: nothing, a space or a line end.
    """

    kind: Literal["word", "bare", "bind", "string", "name", "raw"]
    text: str
    position: int
    gap: str
    pieces: tuple[str | Hole, ...] = ()

    @property
    def word(self) -> str:
        return self.text.upper()


def misplaced(position: int) -> Diagnostic:
    return Diagnostic(
        "an interpolation cannot stand here in SQL",
        position,
        sqlstate=SYNTAX_ERROR,
        detail="An interpolated value becomes a parameter or one name, never SQL.",
        hint="Use #{raw(...)} to splice SQL text on purpose, such as a keyword or a clause.",
    )


def not_a_list(position: int) -> Diagnostic:
    return Diagnostic(
        "one interpolation cannot stand for several values or names here",
        position,
        sqlstate=SYNTAX_ERROR,
        hint="For x IN (...), interpolate the Array itself. Elsewhere, quote each item with "
        'quote_ident or quote_literal and splice them: #{raw(quoted.join(", "))}.',
    )


class _Source:
    """The literal as one text, in which each hole is one character."""

    def __init__(self, parts: Sequence[ast.Text | Hole]) -> None:
        self.holes: dict[int, Hole] = {}
        self._anchors: list[tuple[int, int]] = []
        texts = []
        length = 0
        for part in parts:
            if isinstance(part, Hole):
                self.holes[length] = part
                self._anchors.append((length, part.position))
                # Raw text joins no word, and any other hole may be part of one.
                texts.append(" " if part.wrapper == "raw" else "_")
            else:
                self._anchors.append((length, part.start))
                self._anchors.extend((length + index, at) for index, at in part.anchors)
                texts.append(part.value)
            length += len(texts[-1])
        self.text = "".join(texts)
        self._offsets = list(self.holes)

    def position(self, offset: int) -> int:
        index, at = self._anchors[bisect_right(self._anchors, offset, key=lambda a: a[0]) - 1]
        return at + offset - index

    def pieces(self, start: int, end: int) -> list[str | Hole]:
        """Text and holes by turns, with text at both ends."""
        pieces: list[str | Hole] = []
        offsets = self._offsets
        for offset in offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]:
            pieces += [self.text[start:offset], self.holes[offset]]
            start = offset + 1
        return [*pieces, self.text[start:end]]


def tokenize(parts: Sequence[ast.Text | Hole], binds: Sequence[Hole]) -> list[Token]:
    """Drop the comments, and spell every literal on one line."""
    source = _Source(parts)
    tokens: list[Token] = []
    gap = ""
    done = 0
    for name, start, end in _scan(source):
        for piece in source.pieces(done, start):
            if isinstance(piece, Hole):
                tokens.append(Token("raw", "", piece.position, gap, (piece,)))
                gap = ""
            elif piece:
                gap = "\n" if "\n" in gap + piece else " "
        done = end
        if name in ("SQL_COMMENT", "C_COMMENT"):
            gap = gap or " "
        elif name:
            token = Token("word", source.text[start:end], source.position(start), gap)
            tokens.append(_read(token, name, source.pieces(start, end), binds))
            gap = ""
    return tokens


def _scan(source: _Source) -> Iterator[tuple[str, int, int]]:
    """Each token's name and span, and then an empty one at the end."""
    try:
        # pglast takes quadratic time to place tokens among characters that are not ASCII.
        scanned = parser.scan(_NOT_ASCII.sub("_", source.text))
    except parser.ParseError as error:
        problem = error.args[0].partition(" at or near")[0]
        position = source.position(error.args[1] or 0)
        raise Diagnostic(f"{problem} in SQL", position, sqlstate=SYNTAX_ERROR) from None
    if len(scanned) > limits.SQL_TOKENS:
        raise Diagnostic(
            f"SQL has more than {limits.SQL_TOKENS} tokens",
            source.position(0),
            sqlstate=LIMIT_EXCEEDED,
            hint="Split the statement, or keep its data in a table.",
        )
    index = 0
    while index < len(scanned):
        first = last = scanned[index]
        following = scanned[index + 1 : index + 3]
        if first.name == "USCONST" and [t.name for t in following] == ["UESCAPE", "SCONST"]:
            index += 2
            last = scanned[index]
        yield first.name, first.start, last.end + 1
        index += 1
    yield "", len(source.text), len(source.text)


def _read(token: Token, name: str, pieces: list[str | Hole], binds: Sequence[Hole]) -> Token:
    holes = [piece for piece in pieces if isinstance(piece, Hole)]
    text = token.text
    if name in ("SCONST", "USCONST"):
        content = _string_content(pieces, token.position)
        if holes:
            return replace(token, kind="string", text="", pieces=content)
        spelled = quote_literal("".join(map(str, content)))
        return replace(token, text=spelled, gap=token.gap or " " * (spelled[0] != "'"))
    if holes:
        return _with_holes(token, name, pieces, holes)
    if name == "PARAM":
        return replace(token, kind="bind", text="", pieces=(_bind(token, binds),))
    if name == "IDENT" and text[0] == '"' and not text.isprintable():
        return replace(token, text=quote_ident(text[1:-1].replace('""', '"')), gap=" ")
    if name in ("BCONST", "XCONST"):
        return replace(token, text=_CONTINUATION.sub("", text))
    if name == "NCHAR":
        return replace(token, text="nchar")  # The N of N'text', which cannot adjoin E'text'.
    if name == "IDENT" and token.word == "LOOP":
        return replace(token, text='"loop"')  # plpgsql would end a FOR loop's query here.
    if "\n" in text or "\r" in text:
        raise Diagnostic("this SQL token cannot span lines", token.position)
    return token


def _with_holes(token: Token, name: str, pieces: list[str | Hole], holes: list[Hole]) -> Token:
    first = token.text[0]
    if pieces == ["", holes[0], ""]:
        if holes[0].wrapper == "literal":
            return replace(token, kind="bind", text="", pieces=(holes[0],))
        kind: Literal["bare", "name"] = "name" if holes[0].wrapper else "bare"
        return replace(token, kind=kind, text="", pieces=(holes[0],))
    if first == '"':
        pieces[0], pieces[-1] = str(pieces[0])[1:], str(pieces[-1])[:-1]
        pieces = [p.replace('""', '"') if isinstance(p, str) else p for p in pieces]
    elif name in ("UIDENT", "BCONST", "XCONST", "PARAM", "ICONST", "FCONST"):
        raise misplaced(holes[0].position)
    else:
        pieces = [p.translate(_LOWER) if isinstance(p, str) else p for p in pieces]
    return replace(token, kind="name", text="", pieces=tuple(p for p in pieces if p))


def _string_content(pieces: list[str | Hole], position: int) -> tuple[str | Hole, ...]:
    """Decode a string constant around its holes."""
    texts = [piece for piece in pieces if isinstance(piece, str)]
    whole = "".join(texts)
    if whole[0] == "'" and whole.count("'") == 2:
        texts[0] = texts[0][1:]
        texts[-1] = texts[-1][:-1]
    else:
        marker = "z" + "q" * (1 + max(map(len, re.findall("q+", whole)), default=0)) + "x"
        decoded = string_constant(marker.join(texts))
        if decoded is None or decoded.count(marker) != len(texts) - 1:
            raise Diagnostic("invalid string constant in SQL", position, sqlstate=SYNTAX_ERROR)
        texts = decoded.split(marker)
    pieces[::2] = texts
    return tuple(piece for piece in pieces if piece)


def _bind(token: Token, binds: Sequence[Hole]) -> Hole:
    digits = token.text[1:]
    number = int(digits) if digits.isdigit() and len(digits) < 10 else 0
    if not 1 <= number <= len(binds):
        raise Diagnostic(
            f"there is no value for {token.text}",
            token.position,
            sqlstate=UNDEFINED_PARAMETER,
            hint='Pass the values after the SQL, as in query("... id = $1", id).',
        )
    return binds[number - 1]

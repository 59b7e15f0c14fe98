"""Splits a script into statements as psql does.

pglast's scanner cannot: it knows no backslash commands, variables or COPY data.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pglast import parser

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.export.files import File, UnreadableError

_LETTER = r"[^\x00-@\[-^`{-\x7f]"
_TOKEN = re.compile(
    r"[ \t\r\n\f\v]*(?:"
    r"(?P<remark>--[^\n\r]*)"
    r"|(?P<comment>/\*)"
    r"|(?P<string>(?:[eEnNbBxX]|[uU]&)?')"
    r"|(?P<name>\")"
    rf"|(?P<dollar>\$(?:{_LETTER}(?:{_LETTER}|[0-9])*)?\$)"
    rf"|(?P<word>{_LETTER}(?:{_LETTER}|[0-9$])*)"
    r"|(?P<variable>:(?:\w+|'\w+'|\"\w+\"))"
    r"|(?P<meta>\\(?![;:])[^\n]*)"
    r"|(?P<other>::|\\?;|[0-9]+|.)"
    r"|\Z)"
)
# A literal goes on after a line break: 'a'⏎'b' is 'ab'.
CONTINUATION = r"'[ \t]*(?:--[^\n]*|\r)?\n(?:\s|--[^\n]*\n)*'"
# The group is the closing quote, and the rest is what may look like it.
_PLAIN_REST = re.compile(rf"''|{CONTINUATION}|(')")
_ESCAPED_REST = re.compile(rf"(?s)\\.|{_PLAIN_REST.pattern}")
_NAME_REST = re.compile(r'""|(")')
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_END_OF_DATA = re.compile(r"(?m)^\\\.\r?$")
# The end of the file ends COPY data too, but these show that it was meant to end before.
_NEAR_END_OF_DATA = r"(?im)^[ \t]*\\\.[ \t]*$|language\s+plruby"
_SENDS = re.compile(r"\\(?:g|gx|gset|gexec|gdesc|crosstabview|watch|r|reset)(?![a-z])")
_COPY_COMMAND = re.compile(r"(?i)\\copy\s.*\bfrom\s+stdin\b")


class Token(NamedTuple):
    """`kind` is a group of `_TOKEN`, or `escaped` for a string in which backslashes are escapes.

    `word` is lower-case for a word, and as written for punctuation and variables.
    """

    kind: str
    word: str
    start: int
    end: int
    depth: int


class Rendered(NamedTuple):
    """A statement's SQL, and each (position in it, position in the file) where the two realign."""

    sql: str
    anchors: list[tuple[int, int]]

    def locate(self, position: int) -> int:
        own, original = max(anchor for anchor in self.anchors if anchor[0] <= position)
        return original + position - own

    def syntax_error(self) -> Diagnostic | None:
        try:
            # pglast miscounts other characters. Unlike parse_sql, this survives any depth.
            parser.parse_sql_json(re.sub(r"[^\x00-\x7f]", "z", self.sql))
        except parser.ParseError as error:
            message, position = error.args[0], (*error.args, None)[1]
            hint = None
            if re.search(r'(?i)near "(create|do|select|insert|alter|drop)"', message):
                hint = "End the statement before it with a semicolon."
            place = self.locate(len(self.sql) - 1 if position is None else position)
            return Diagnostic(message, place, sqlstate=SYNTAX_ERROR, hint=hint)
        return None


@dataclass(frozen=True, eq=False)
class Statement:
    """SQL without its semicolon, or one backslash command.

    `unfinished` is what would have to follow the file for another to come after it.
    """

    file: File
    tokens: tuple[Token, ...]
    unfinished: str = ""

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def is_meta(self) -> bool:
        return self.tokens[0].kind == "meta"

    @property
    def head(self) -> str:
        """The first few words, to tell the kind of statement by."""
        return " ".join(token.word or self.text(token)[:70] for token in self.tokens[:12]) + " "

    def text(self, token: Token) -> str:
        return self.file.text[token.start : token.end]

    def render(self, changes: Mapping[Token, str]) -> Rendered:
        """The statement with other text for some of its tokens."""
        pieces, anchors = [], [(0, self.start)]
        position, length = self.start, 0
        for token in sorted(changes, key=lambda token: token.start):
            pieces += [self.file.text[position : token.start], changes[token]]
            length += token.start - position + len(changes[token])
            position = token.end
            anchors.append((length, position))
        pieces.append(self.file.text[position : self.tokens[-1].end])
        return Rendered("".join(pieces), anchors)


def statements(file: File) -> list[Statement]:
    return list(_Splitter(file).statements())


class _Splitter:
    def __init__(self, file: File) -> None:
        self.file = file
        self.text = file.text
        self.position = 0
        self.conforming_strings = True

    def statements(self) -> Iterator[Statement]:
        tokens: list[Token] = []
        depth = blocks = 0
        while token := self._token(depth):
            if token.kind == "meta":
                command = self.text[token.start : token.end]
                if tokens and _SENDS.match(command):
                    yield self._finish(tokens)
                    tokens, depth, blocks = [], 0, 0
                unfinished = self._skip_data() if _COPY_COMMAND.match(command) else ""
                yield Statement(self.file, (token,), unfinished)
            elif token.word in (";", "\\;") and not depth and not blocks:
                if tokens:
                    yield self._finish(tokens)
                tokens = []
            else:
                if token.word in ("(", ")"):
                    depth = depth + 1 if token.word == "(" else max(depth - 1, 0)
                elif token.word == "atomic" and tokens and tokens[-1].word == "begin":
                    blocks += 1
                elif blocks and not depth and token.word in ("case", "end"):
                    blocks += 1 if token.word == "case" else -1
                tokens.append(token)
        if depth or blocks:
            opened = [t for t in tokens if t.word == ("(" if depth else "atomic") and not t.depth]
            raise self._unterminated("parenthesis" if depth else "BEGIN ATOMIC", opened[-1].start)
        if tokens:
            yield Statement(self.file, tuple(tokens), ";\n")

    def _finish(self, tokens: list[Token]) -> Statement:
        statement = Statement(self.file, tuple(tokens))
        if tokens[0].word == "copy":
            words = [token.word for token in tokens if not token.depth]
            if ("from", "stdin") in pairwise(words):
                return Statement(self.file, statement.tokens, self._skip_data())
        elif setting := re.match(
            r"set (\w+ )?standard_conforming_strings \S+ '?(\w+)", statement.head
        ):
            self.conforming_strings = setting[2].lower() not in ("off", "false", "no", "0")
        return statement

    def _skip_data(self) -> str:
        end = _END_OF_DATA.search(self.text, self.position)
        if not end and (near := re.compile(_NEAR_END_OF_DATA).search(self.text, self.position)):
            hint = "End it with a line that holds only \\. and no spaces."
            raise self._unterminated("COPY data", near.start(), hint)
        self.position = end.end() if end else len(self.text)
        return "" if end else "\\.\n"

    def _token(self, depth: int) -> Token | None:
        while (match := _TOKEN.match(self.text, self.position)) and (kind := match.lastgroup):
            start, end = match.span(kind)
            word = ""
            if kind in ("comment", "remark"):
                self.position = self._comment_end(start) if kind == "comment" else end
                continue
            if kind == "dollar":
                close = self.text.find(match[kind], end)
                if close < 0:
                    raise self._unterminated(f"dollar-quoted string {match[kind]}", start)
                end = close + len(match[kind])
            elif kind == "name":
                end = self._quote_end(_NAME_REST, "quoted identifier", start, end)
            elif kind == "string":
                escaped = match[kind][0] in "eE" or (
                    match[kind] == "'" and not self.conforming_strings
                )
                kind, rest = ("escaped", _ESCAPED_REST) if escaped else (kind, _PLAIN_REST)
                end = self._quote_end(rest, "quoted string", start, end)
            elif kind != "meta":
                word = match[kind].lower() if kind == "word" else match[kind]
            self.position = end
            return Token(kind, word, start, end, depth)
        return None

    def _quote_end(self, rest: re.Pattern[str], what: str, start: int, position: int) -> int:
        for match in rest.finditer(self.text, position):
            if match[1]:
                return match.end()
        raise self._unterminated(what, start)

    def _comment_end(self, start: int) -> int:
        depth = 0
        for edge in _COMMENT_EDGE.finditer(self.text, start):
            depth += 1 if edge[0] == "/*" else -1
            if not depth:
                return edge.end()
        raise self._unterminated("/* comment", start)

    def _unterminated(self, what: str, position: int, hint: str = "") -> UnreadableError:
        said = Diagnostic(
            f"unterminated {what}",
            position,
            sqlstate=SYNTAX_ERROR,
            hint=hint or "It is still open at the end of the file. The mistake may be before it.",
        )
        return UnreadableError(self.file, said)

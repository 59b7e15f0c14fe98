"""Cuts text into SQL tokens and backslash commands, by psql's rules.

pglast's scanner cannot: it knows no backslash commands, variables or COPY data.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic

MARK = "\ufeff"
STRINGS = ("string", "escaped", "dollar")

_LETTER = r"[^\x00-@\[-^`{-\x7f\ufeff]"
_NAME = rf"(?:{_LETTER}|[0-9])+"
VARIABLE = rf":(?:{_NAME}|'{_NAME}'|\"{_NAME}\"|\{{\?{_NAME}\}})"
_TOKEN = re.compile(
    r"[ \t\r\n\f\v]*(?:"
    r"(?P<remark>--[^\n\r]*)"
    r"|(?P<comment>/\*)"
    r"|(?P<string>(?:[eEnNbBxX]|[uU]&)?')"
    r"|(?P<name>(?:[uU]&)?\")"
    rf"|(?P<dollar>\$(?:{_LETTER}(?:{_LETTER}|[0-9])*)?\$)"
    rf"|(?P<word>{_LETTER}(?:{_LETTER}|[0-9$])*)"
    rf"|(?P<variable>{VARIABLE})"
    r"|(?P<forced>\\[;:])"
    r"|(?P<command>\\[^ \t\r\n\f\v\\]*)"
    r"|(?P<other>::|[0-9]+|.)"
    r"|(?P<end>\Z))"
)
# A literal goes on after a line break: 'a'⏎'b' is 'ab'.
CONTINUATION = r"'[ \t\f]*(?:--[^\n]*|\r)?\n(?:[ \t\r\n\f\v]|--[^\n]*\n)*'"
# The group is the closing quote, and the rest is what may look like it.
_PLAIN_REST = re.compile(rf"''|{CONTINUATION}|(')")
_ESCAPED_REST = re.compile(rf"(?s)\\.|{_PLAIN_REST.pattern}")
_NAME_REST = re.compile(r'""|(")')
_COMMENT_EDGE = re.compile(r"/\*|\*/")

# The arguments of a command end at a backslash outside quotes, and always with the line.
QUOTED = r"""'(?:[^'\\\n]|\\.|'')*'?|"[^"\n]*"?|`[^`\n]*`?"""
ARGUMENT = re.compile(rf"""(?:{QUOTED}|[^ \t\r\n\f\v\\'"`])+""")
_ARGUMENTS = re.compile(rf"[ \t\r\f\v]*(?:{ARGUMENT.pattern}[ \t\r\f\v]*)*")
_TAKES_THE_LINE = re.compile(r"\\(?:!|(?i:copy)|h|help|e[fv]|s[fv]\+?|unrestrict)")
_TAKES_A_PIPE = re.compile(r"\\(?:gx?|o|out|w|write)")

_END_OF_DATA = re.compile(r"(?m)^\\\.\r?$\n?")
# The end of the file ends COPY data too, but these show that it was meant to end before.
_NEAR_END_OF_DATA = re.compile(r"(?im)^[ \t]*\\\.[ \t]*(?:$|\ufeff)|language\s+plruby")


class Token(NamedTuple):
    """`kind` is a group of `_TOKEN`, or `escaped` for a string in which backslashes are escapes.

    `text` is what the server gets, after the space and the comments of `gap`. `word` is the same in
    lower case, and empty for anything in quotes. A token out of a psql variable has the place of
    the variable in the file, and is `partial` unless it is the variable's whole value.
    """

    kind: str
    word: str
    text: str
    gap: str
    start: int
    end: int
    depth: int
    partial: bool = False

    @property
    def standard(self) -> str:
        """The text for a reader that has standard_conforming_strings on, as pglast has."""
        return "E" + self.text.lstrip("eEnN") if self.kind == "escaped" else self.text


class Data(NamedTuple):
    """The rows of a COPY that psql sends at `sent`. They start on the next line."""

    sent: int
    start: int
    end: int
    is_ended: bool


class Lexer:
    """Raises a Diagnostic for anything that is left open."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        # COPY data that was cut out of the text: where, and how much.
        self._cuts: list[tuple[int, int]] = []

    @property
    def place(self) -> int:
        return self._end_place(self._position)

    @property
    def is_spent(self) -> bool:
        return not self._text[self._position :].strip()

    def token(self, depth: int = 0, *, conforming_strings: bool = True) -> Token:
        text, before = self._text, self._position
        while True:
            match = _TOKEN.match(text, self._position)
            assert match and match.lastgroup
            kind = match.lastgroup
            start, end = match.span(kind)
            if kind not in ("comment", "remark"):
                break
            self._position = self._comment_end(start) if kind == "comment" else end
        word, opening = "", match[kind]
        if kind == "dollar":
            close = text.find(opening, end)
            if close < 0:
                raise self._unterminated(f"dollar-quoted string {opening}", start)
            end = close + len(opening)
        elif kind == "name":
            end = self._quote_end(_NAME_REST, "quoted identifier", start, end)
        elif kind == "string":
            escaped = opening[0] in "eE" or (opening[0] in "'nN" and not conforming_strings)
            kind, rest = ("escaped", _ESCAPED_REST) if escaped else (kind, _PLAIN_REST)
            end = self._quote_end(rest, "quoted string", start, end)
        elif kind == "command":
            word, end = opening[1:], self._command_end(opening, end)
        else:
            word = opening[1] if kind == "forced" else opening.lower()
        self._position = end + 2 * (kind == "command" and text.startswith("\\\\", end))
        spelling, gap = word if kind == "forced" else text[start:end], text[before:start]
        if self._cuts:
            start, end = self._start_place(start), self._end_place(end)
        return Token(kind, word, spelling, gap, start, end, depth)

    def data(self) -> Data:
        """Skip COPY data. What is left of this line is read after it, as if it came after it."""
        text, sent = self._text, self.place
        start = min(self._line_end(self._position) + 1, len(text))
        ending = _END_OF_DATA.search(text, start)
        if not ending and (near := _NEAR_END_OF_DATA.search(text, start)):
            hint = "End it with a line that holds only \\. and no spaces."
            raise self._unterminated("COPY data", near.start(), hint)
        end = ending.end() if ending else len(text)
        data = Data(sent, self._start_place(start), self._start_place(end), ending is not None)
        if text[self._position : start].strip() or not ending:
            self._text = text[:start] + text[end:]
            self._cuts.append((start, end - start))
        else:
            self._position = end
        return data

    def _start_place(self, position: int) -> int:
        return position + sum(length for cut, length in self._cuts if cut <= position)

    def _end_place(self, position: int) -> int:
        return self._start_place(position - 1) + 1

    def _line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        return end if end >= 0 else len(self._text)

    def _command_end(self, name: str, position: int) -> int:
        arguments = _ARGUMENTS.match(self._text, position)
        assert arguments
        piped = any(argument[0] == "|" for argument in ARGUMENT.findall(arguments[0]))
        if _TAKES_THE_LINE.fullmatch(name) or (piped and _TAKES_A_PIPE.fullmatch(name)):
            return self._line_end(position)
        return arguments.end()

    def _quote_end(self, rest: re.Pattern[str], what: str, start: int, position: int) -> int:
        for match in rest.finditer(self._text, position):
            if match[1]:
                return match.end()
        raise self._unterminated(what, start)

    def _comment_end(self, start: int) -> int:
        depth = 0
        for edge in _COMMENT_EDGE.finditer(self._text, start):
            depth += 1 if edge[0] == "/*" else -1
            if not depth:
                return edge.end()
        raise self._unterminated("/* comment", start)

    def _unterminated(self, what: str, position: int, hint: str = "") -> Diagnostic:
        return unterminated(what, self._start_place(position), hint)


def unterminated(what: str, position: int, hint: str = "") -> Diagnostic:
    hint = hint or "It is still open at the end of the file. The mistake may be before it."
    return Diagnostic(f"unterminated {what}", position, sqlstate=SYNTAX_ERROR, hint=hint)

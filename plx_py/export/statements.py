"""What a script consists of: statements for the server, and backslash commands for psql."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pglast import parser

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.export.files import File
from plx_py.export.psql import Value
from plx_py.export.tokens import Token


class Rendered(NamedTuple):
    """A statement's SQL, and each (position in it, position in the file) where the two realign."""

    sql: str
    anchors: list[tuple[int, int]]

    def locate(self, position: int) -> int:
        own, original = max(anchor for anchor in self.anchors if anchor[0] <= position)
        return original + position - own

    def syntax_error(self) -> Diagnostic | None:
        try:
            parser.parse_sql_json(self.sql)  # Unlike parse_sql, this survives any depth.
        except parser.ParseError as error:
            message, position = error.args[0], (*error.args, None)[1]
            hint = None
            if re.search(r'(?i)near "(create|do|select|insert|alter|drop)"', message):
                hint = "End the statement before it with a semicolon."
            place = self.locate(len(self.sql) - 1 if position is None else position)
            return Diagnostic(message, place, sqlstate=SYNTAX_ERROR, hint=hint)
        except UnicodeDecodeError:
            return Diagnostic("an escape gives bytes that are not UTF-8", self.locate(0))
        return None


@dataclass(frozen=True, eq=False)
class Statement:
    """SQL without its semicolon, as the server gets it.

    `runs` is None where only a run can tell, and `sender` names the command, such as `gexec`, that
    stands for the semicolon. `guesses` are the variables whose value is not certain. A statement is
    not `whole` if a part of it depends on an `\\if`.
    """

    file: File
    tokens: tuple[Token, ...]
    runs: bool | None = True
    sender: str = ""
    guesses: tuple[Token, ...] = ()
    whole: bool = True

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @cached_property
    def head(self) -> str:
        """The first few words, to tell the kind of statement by."""
        return " ".join(token.word or token.text[:70] for token in self.tokens[:12]) + " "

    @property
    def words(self) -> list[str]:
        """Those outside parentheses."""
        return [token.word for token in self.tokens if not token.depth]

    @property
    def is_certain(self) -> bool:
        """Whether psql is sure to run the statement just as it is read here."""
        return self.runs is True and self.whole and not self.guesses

    def is_certain_up_to(self, position: int | None) -> bool:
        """Whether psql is sure to send the statement, and to start it as it is read here."""
        before = position is not None and all(position < guess.start for guess in self.guesses)
        return self.is_certain or (self.runs is True and self.whole and before)

    @property
    def standard_strings(self) -> dict[Token, str]:
        """The changes with which pglast can read it."""
        return {token: token.standard for token in self.tokens if token.standard != token.text}

    def is_guess(self, token: Token) -> bool:
        return any(guess.start == token.start for guess in self.guesses)

    def render(self, changes: Mapping[Token, str]) -> Rendered:
        """The statement with other text for some of its tokens."""
        pieces: list[str] = []
        anchors, length = [(0, self.start)], 0
        for token in self.tokens:
            gap, text = token.gap if pieces else "", token.text
            if changes and token in changes:
                gap, text = gap or " ", f"{changes[token]} "
            if token.start - length - len(gap) != anchors[-1][1] - anchors[-1][0]:
                anchors.append((length + len(gap), token.start))
            pieces += [gap, text]
            length += len(gap) + len(text)
        return Rendered("".join(pieces), anchors)


@dataclass(frozen=True, eq=False)
class Command:
    """A backslash command. An argument is None where only a run can tell it."""

    file: File
    token: Token
    arguments: list[Value | None]
    runs: bool | None

    @property
    def name(self) -> str:
        return self.token.word

    @property
    def start(self) -> int:
        return self.token.start

    @property
    def argument(self) -> str | None:
        """The first, as a command that takes a name reads it."""
        first = self.arguments[0] if self.arguments else Value("")
        return first.text.rstrip(";") if first else None

"""Reads a script as psql does, and splits what psql sends as the server does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.export.files import File, Problem, UnreadableError
from plx_py.export.psql import Psql, boolean
from plx_py.export.statements import Command, Statement
from plx_py.export.tokens import MARK, Data, Lexer, Token, unterminated

BRANCHING = ("if", "elif", "else", "endif")
CONNECTING = ("c", "connect")
QUITTING = ("q", "quit")
OTHER_BRANCH = "else"
"""The sender of the start of a statement, when a later branch of an `\\if` gives it another."""

_SENDING = ("g", "gx", "gset", "gexec", "crosstabview", "watch", "sendpipeline", "parse", *QUITTING)
_DISCARDING = ("r", "reset", "gdesc")
_COPY_COMMAND = re.compile(
    r'(?is)\\copy\s+(?!\()(?:"[^"]*"|[^"])*?\bfrom\s+std(?:in|out)(?![^\s;(])'
)
_STRING_SETTING = re.compile(
    r"(?:set (?:\w+ )?|select (?:pg_catalog \. )?set_config \( ')"
    r"standard_conforming_strings'? \S+ '?(\w+)"
    r"|(?:reset|discard) (?:all|standard_conforming_strings) "
)
_MOST_EXPANSIONS = 10_000


@dataclass
class _Buffer:
    """A statement so far, within `depth` parentheses and perhaps in a BEGIN ATOMIC block."""

    tokens: list[Token] = field(default_factory=list)
    guesses: list[Token] = field(default_factory=list)
    depth: int = 0
    in_block: bool = False
    whole: bool = True

    def copy(self) -> _Buffer:
        return replace(self, tokens=[*self.tokens], guesses=[*self.guesses])

    def add(self, token: Token) -> None:
        word, last = token.word, self.tokens[-1].word if self.tokens else ""
        if word in ("(", ")"):
            self.depth = self.depth + 1 if word == "(" else max(self.depth - 1, 0)
        elif (last, word) == ("begin", "atomic") and not self.depth and not self.in_block:
            self.in_block = any(each.word in ("function", "procedure") for each in self.tokens[1:4])
        elif word == "end" and last in (";", "atomic"):
            # No statement in a block starts with END, so this closes no CASE and names no column.
            self.in_block = False
        self.tokens.append(token)


@dataclass
class _Fork:
    """An open `\\if`, with the buffer before it and after its last branch that may be taken."""

    start: int
    before: _Buffer
    after: _Buffer | None = None
    taken: bool | None = False
    has_else: bool = False


class _Expansion(NamedTuple):
    reference: Token
    lexer: Lexer
    value: str


def statements(file: File) -> list[Statement]:
    """Those of a file that is plain SQL."""
    reader = Reader(file, Psql())
    found = [each for each in reader if isinstance(each, Statement)]
    if reader.problems:
        raise UnreadableError(file, reader.problems[0].said)
    return found


class Reader:
    """Gives a file's statements and commands in the order in which psql runs them.

    Every token is in a statement, even one that psql skips. `unfinished` is what would have to
    follow the file for another to come after it.
    """

    def __init__(self, file: File, psql: Psql) -> None:
        self.problems: list[Problem] = []
        self.data: list[Data] = []
        self.unfinished = ""
        self._file = file
        self._psql = psql
        self._lexer = Lexer(file.text)
        self._expansions: list[_Expansion] = []
        self._expanded = 0
        self._gap = ""
        self._buffer = _Buffer()
        self._forks: list[_Fork] = []
        # The statements that end in `\;`, and so wait to be sent with the next.
        self._unsent: list[Statement] = []
        self._previous: Statement | None = None
        self._has_quit = False

    @property
    def free_place(self) -> int | None:
        """The present place, if a statement that is put there would be sent on its own."""
        busy = self._buffer.tokens or self._unsent or self._runs is False
        if busy or not all(each.lexer.is_spent for each in self._expansions):
            return None
        return self._lexer.place

    def __iter__(self) -> Iterator[Statement | Command]:
        try:
            while (token := self._token()).kind != "end":
                if token.kind == "command":
                    yield from self._command(token)
                elif token.word == ";" and not self._buffer.depth and not self._buffer.in_block:
                    yield from self._finish(sent=token.kind != "forced")
                else:
                    self._buffer.add(token)
            yield from self._end()
        except Diagnostic as refusal:
            # psql reads nothing after \quit, so notes may stand there.
            if not self._has_quit or "plruby" in self._file.text[refusal.position :].lower():
                self.problems.append(Problem(self._file, refusal))
        for _ in self._forks:
            self._psql.close_condition()

    @property
    def _runs(self) -> bool | None:
        return False if self._has_quit else self._psql.runs

    def _token(self) -> Token:
        """The next one, with the variables that have a value expanded."""
        while True:
            token = self._raw_token()
            if self._gap:
                token, self._gap = token._replace(gap=self._gap + token.gap), ""
            if token.kind == "end" and self._expansions:
                self._expansions.pop()
            elif token.text == MARK:
                self._note_mark(token.start, is_error=self._runs is not False)
            elif token.kind != "variable" or not self._expand(token):
                return token
            self._gap = token.gap

    def _raw_token(self) -> Token:
        depth, conforming = self._buffer.depth, self._psql.conforming_strings
        if not self._expansions:
            self._expanded, before = 0, self._lexer.place
            token = self._lexer.token(depth, conforming_strings=conforming)
            # A file that ends in a comment or a command, with no line end, hides the next's start.
            if MARK in token.gap or (token.kind == "command" and MARK in token.text):
                self._note_mark(self._file.text.index(MARK, before), is_error=False)
            return token
        reference = self._expansions[0].reference
        try:
            token = self._expansions[-1].lexer.token(depth, conforming_strings=conforming)
        except Diagnostic as refusal:
            message = f"{refusal.message} in the value of {reference.text}"
            hint = "Write :'name' to have psql quote a value."
            raise Diagnostic(message, reference.start, sqlstate=SYNTAX_ERROR, hint=hint) from None
        wholes = [*(each.reference.text for each in self._expansions[1:]), token.text]
        partial = wholes != [each.value.strip() for each in self._expansions]
        return token._replace(start=reference.start, end=reference.end, partial=partial)

    def _expand(self, reference: Token) -> bool:
        value = self._psql.value(reference.text)
        if not value or not value.certain:
            self._buffer.guesses.append(reference)
        is_open = any(each.reference.text == reference.text for each in self._expansions)
        if not value or is_open or self._runs is False:
            return False
        self._expanded += 1
        if self._expanded > _MOST_EXPANSIONS:
            hint = "Write the statement with fewer variables in variables."
            raise Diagnostic("this variable expands too often", reference.start, hint=hint)
        self._expansions.append(_Expansion(reference, Lexer(value.text), value.text))
        return True

    def _note_mark(self, position: int, *, is_error: bool) -> None:
        said = Diagnostic(
            "a byte order mark (U+FEFF) in the middle of the file",
            position,
            sqlstate=SYNTAX_ERROR,
            hint="If files were joined, as by cat, name each on the command line instead. "
            "Otherwise delete the mark.",
        )
        self.problems.append(Problem(self._file, said, is_error))

    def _statement(self, buffer: _Buffer, runs: bool | None, sender: str = "") -> list[Statement]:
        tokens, guesses = tuple(buffer.tokens), tuple(buffer.guesses)
        return [Statement(self._file, tokens, runs, sender, guesses, buffer.whole)] * bool(tokens)

    def _finish(self, *, sent: bool = True, sender: str = "") -> list[Statement]:
        found = self._statement(self._buffer, self._runs, sender)
        self._buffer = _Buffer()
        self._unsent += found
        if sent:
            for statement in self._unsent:
                self._send(statement)
            self._unsent = []
        return found

    def _send(self, statement: Statement) -> None:
        if copies_inline(statement):
            self.data.append(self._lexer.data())
        if statement.runs is not False:
            self._previous = statement
            if setting := _STRING_SETTING.match(statement.head):
                self._psql.conforming_strings = boolean(setting[1] or "") is not False

    def _command(self, token: Token) -> Iterator[Statement | Command]:
        name, rest = token.word, token.text[len(token.word) + 1 :]
        self._gap = token.gap
        command = Command(self._file, token, self._psql.arguments(rest), self._runs)
        if _COPY_COMMAND.match(token.text):
            self.data.append(self._lexer.data())
        elif name in BRANCHING:
            yield from self._branch(command, rest)
        elif command.runs is not False:
            yield from self._obey(command)
        elif name in (*_SENDING, *_DISCARDING):
            yield from self._finish()
        yield command

    def _obey(self, command: Command) -> Iterator[Statement]:
        name = command.name
        self._psql.obey(name, command.arguments)
        if name in _DISCARDING:
            yield from self._statement(self._buffer, runs=False)
            self._buffer = _Buffer()
        elif name in _SENDING:
            again = self._previous if name in ("gexec", "gset") else None
            yield from self._finish(sender=name) or ([replace(again, sender=name)] if again else [])
        if name == "gset" and self._previous:
            self._forget_columns(self._previous, command.argument)
        elif name in CONNECTING:
            self._psql.conforming_strings = True
        elif name in QUITTING:
            self._has_quit = all(fork.taken for fork in self._forks)

    def _forget_columns(self, query: Statement, prefix: str | None) -> None:
        """`\\gset` sets a variable for each column, which the query names unless it has a `*`."""
        names = {(token.word or token.text).strip('"').lower() for token in query.tokens}
        hidden = bool({"*", "table", "call", "execute", "fetch"} & set(query.words))
        self._psql.forget(
            lambda name: (
                prefix is None
                or (name.startswith(prefix) and (hidden or name[len(prefix) :].lower() in names))
            )
        )

    def _branch(self, command: Command, test: str) -> Iterator[Statement]:
        """An `\\if` may stand in the middle of a statement, and choose a part of it."""
        name = command.name
        if name == "if":
            self._forks.append(_Fork(command.start, self._buffer))
            self._psql.open_condition()
        elif not self._forks or (self._forks[-1].has_else and name != "endif"):
            where = "after \\else" if self._forks else "without \\if"
            hint = "The order is \\if, \\elif, \\else, \\endif, all in one file."
            raise Diagnostic(f"\\{name} {where}", command.start, sqlstate=SYNTAX_ERROR, hint=hint)
        else:
            yield from self._leave_branch(self._forks[-1])
        fork = self._forks[-1]
        if name == "endif":
            self._buffer = fork.after or fork.before
            self._psql.close_condition()
            self._forks.pop()
            return
        fork.has_else = name == "else"
        fork.taken = self._psql.enter_branch("true" if fork.has_else else test)
        if fork.taken is None and fork.before.tokens:
            fork.before.whole = False
        self._buffer = _Buffer() if fork.taken is False else fork.before.copy()

    def _leave_branch(self, fork: _Fork) -> list[Statement]:
        if fork.taken is False:
            return self._statement(self._buffer, runs=False)
        if fork.taken is None and self._buffer.tokens:
            self._buffer.whole = False
        dropped, fork.after = fork.after, self._buffer
        return self._statement(dropped, None, OTHER_BRANCH) if dropped else []

    def _end(self) -> Iterator[Statement]:
        buffer = self._buffer
        if (buffer.depth or buffer.in_block) and not self._has_quit:
            word, what = ("(", "parenthesis") if buffer.depth else ("atomic", "BEGIN ATOMIC")
            opened = [token for token in buffer.tokens if token.word == word and not token.depth]
            raise unterminated(what, opened[-1].start)
        if self._forks and not self._has_quit:
            raise unterminated("\\if", self._forks[-1].start, "End it with \\endif.")
        yield from self._finish(sent=False)
        if self._unsent and not self._has_quit:
            self.unfinished = ";\n" + "\\.\n" * sum(map(copies_inline, self._unsent))


def copies_inline(statement: Statement) -> bool:
    """Whether its rows follow it in the script. The server takes STDOUT for STDIN here."""
    sources = {("from", "stdin"), ("from", "stdout")}
    return statement.tokens[0].word == "copy" and not sources.isdisjoint(pairwise(statement.words))

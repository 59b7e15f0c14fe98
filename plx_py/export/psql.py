"""What psql would remember as it runs a script, as far as that is known without running it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from plx_py.export.tokens import ARGUMENT, QUOTED, VARIABLE
from plx_py.ir.quoting import quote_literal

_PIECE = re.compile(rf"(?P<variable>{VARIABLE})|{QUOTED}|.")
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))|'('?)")
_LETTERS = {b"n": b"\n", b"t": b"\t", b"b": b"\b", b"r": b"\r", b"f": b"\f"}
_SET_BY_PSQL = re.compile(
    r"(SHELL_)?ERROR|SQLSTATE|ROW_COUNT|LAST\w+|SHELL_EXIT_CODE|DBNAME|USER|HOST|PORT|ENCODING"
)


class Value(NamedTuple):
    """It is not `certain` if it depends on something that only a run can tell."""

    text: str
    certain: bool = True


Variables = dict[str, Value]


@dataclass
class _Condition:
    """An open `\\if`. In `runs` and `decided`, None stands for "perhaps"."""

    before: Variables
    outcomes: list[Variables] = field(default_factory=list)
    runs: bool | None = False
    decided: bool | None = False


def boolean(text: str) -> bool | None:
    """As psql and the server read one: `t`, `of` and `YES` will do."""
    text = text.lower()
    for meaning, words in ((True, "true yes on 1"), (False, "false no off 0")):
        if text not in ("", "o") and any(word.startswith(text) for word in words.split()):
            return meaning
    return None


class Psql:
    """A variable that the script has not set is unknown, since `psql -v` may set it."""

    def __init__(self) -> None:
        self.conforming_strings = True
        self.directory = Path()
        self._variables: Variables = {}
        self._conditions: list[_Condition] = []

    @property
    def runs(self) -> bool | None:
        """Whether psql runs what it reads now, or None if only a run can tell."""
        states = {condition.runs for condition in self._conditions}
        return False if False in states else None if None in states else True

    def value(self, reference: str) -> Value | None:
        """The text that psql puts for `:name`, `:'name'`, `:"name"` or `:{?name}`."""
        if (value := self._variables.get(reference.strip(":'\"{?}"))) is None:
            return None
        quoted = {
            "'": quote_literal(value.text),
            '"': '"' + value.text.replace('"', '""') + '"',
            "{": "TRUE",
        }
        return Value(quoted.get(reference[1], value.text), value.certain)

    def arguments(self, line: str) -> list[Value | None]:
        """What a backslash command gets. No program is run, so one with a `backtick` is None."""
        return [_joined(list(map(self._piece, _PIECE.finditer(a)))) for a in ARGUMENT.findall(line)]

    def obey(self, name: str, arguments: list[Value | None]) -> None:
        """Note a command that runs, other than those of a condition."""
        if not arguments:
            return
        first, last = arguments[0], arguments[-1]
        if name in ("set", "unset", "getenv", "prompt"):
            target = last if name == "prompt" else first
            self.forget(lambda each: not target or not target.certain or each == target.text)
            value = _joined(arguments[1:])
            if name == "set" and target and value and not _SET_BY_PSQL.fullmatch(target.text):
                self._variables[target.text] = value
        elif name == "cd" and first:
            self.directory /= first.text.rstrip(";")

    def forget(self, chosen: Callable[[str], bool]) -> None:
        self._variables = {name: v for name, v in self._variables.items() if not chosen(name)}

    def doubt(self) -> None:
        """After something that may have set any variable."""
        self._variables = {name: Value(v.text, False) for name, v in self._variables.items()}

    def open_condition(self) -> None:
        self._conditions.append(_Condition(self._variables))

    def enter_branch(self, test: str) -> bool | None:
        """Go on to the branch that has this test, and tell whether psql takes it."""
        condition = self._conditions[-1]
        if condition.runs is not False:
            condition.outcomes.append(self._variables)
        self._variables = dict(condition.before)
        value = _joined(self.arguments(test), " ")
        holds = boolean(value.text) if value and value.certain else None
        if condition.decided or holds is False:
            condition.runs = False
        else:
            condition.runs = holds if condition.decided is False else None
            condition.decided = holds
        return condition.runs

    def close_condition(self) -> None:
        """A variable on which the branches differ keeps its last value, as a guess."""
        self.enter_branch("true")
        condition = self._conditions.pop()
        outcomes = [condition.before] * (condition.runs is not False) + condition.outcomes
        self._variables = {
            name: Value(
                value.text, all(other.get(name) == (value.text, True) for other in outcomes)
            )
            for outcome in outcomes
            for name, value in outcome.items()
        }

    def _piece(self, piece: re.Match[str]) -> Value | None:
        if piece["variable"]:
            return self.value(piece[0])
        if piece[0][0] == "'":
            data = _ESCAPE.sub(_unescape, piece[0][1:].encode()).partition(b"\0")[0]
            text = data.decode(errors="replace")
            return Value(text) if text.encode() == data else None
        return None if piece[0][0] == "`" else Value(piece[0])


def _unescape(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, other, quote = escape.groups()
    if octal or hexadecimal:
        return bytes([(int(octal, 8) if octal else int(hexadecimal, 16)) % 256])
    return _LETTERS.get(other, other) if other else quote


def _joined(values: list[Value | None], glue: str = "") -> Value | None:
    known = [value for value in values if value]
    if len(known) < len(values):
        return None
    return Value(glue.join(value.text for value in known), all(value.certain for value in known))

"""The backslash commands that decide what a script defines: variables, includes, connections."""

from __future__ import annotations

import re
from pathlib import Path

from plx_py.export.script import Statement, Token
from plx_py.ir.quoting import quote_ident, quote_literal

_ARGUMENT = re.compile(r"'((?:[^']|'')*)'|:(\w+)|([^\s']+)")


class Psql:
    """What psql would remember. No command is run, so a `backtick` sets no variable."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.open_conditions = 0

    def command(self, statement: Statement) -> tuple[str, str]:
        """Note a backslash command, and give its name and its arguments run together."""
        line = statement.text(statement.tokens[0])
        name, rest = (*line[1:].split(maxsplit=1), "", "")[:2]
        arguments = [
            self.variables.get(variable, f":{variable}")
            if variable
            else bare or quoted.replace("''", "'")
            for quoted, variable, bare in _ARGUMENT.findall(rest)
        ]
        if name in ("set", "unset") and arguments:
            self.variables.pop(arguments[0], None)
            if name == "set" and "`" not in rest:
                self.variables[arguments[0]] = "".join(arguments[1:])
        elif name in ("if", "endif"):
            self.open_conditions += 1 if name == "if" else -1
        return name, "".join(arguments).rstrip(";")

    def substitutions(self, statement: Statement) -> dict[Token, str]:
        changes = {}
        for token in statement.tokens:
            if token.kind == "variable" and (name := token.word.strip(":'\"")) in self.variables:
                quote = {"'": quote_literal, '"': quote_ident}.get(token.word[1], str)
                changes[token] = quote(self.variables[name])
        return changes

    def is_certain(self, statement: Statement) -> bool:
        """Whether psql is sure to run the statement just as it is read here."""
        variables = sum(token.kind == "variable" for token in statement.tokens)
        return not self.open_conditions and variables == len(self.substitutions(statement))


def included_path(statement: Statement, command: str, argument: str) -> str | None:
    if command in ("i", "include"):
        return argument
    if command in ("ir", "include_relative"):
        return str(Path(statement.file.name).parent / argument)
    return None

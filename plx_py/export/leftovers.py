"""The last check: Ruby that would reach the server, though no statement was seen to define it."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from pglast import parser

from plx_py.diagnostics import Diagnostic
from plx_py.export.routines import body_token, languages, names_ruby, unknown_variable
from plx_py.export.statements import Command, Statement
from plx_py.export.tokens import STRINGS, Token
from plx_py.queries.tree import string_constant

# In a string, quotes may be doubled or escaped, and a line end may be spelled \n.
_GAP = r"(?:\s|\\[nrt]|/\*.{0,200}?\*/|--[^\n]*\n)"
_WORD = r"(?:\b|(?<=\\[nrt]))"
_LANGUAGE = re.compile(
    rf"(?is){_WORD}language{_GAP}*(?:e?['\"\\]+|\$\w*\$)?(?<!language)plruby\b(?!\"*\.\w)"
)
_DEFINITION = re.compile(
    rf"(?is){_WORD}(?:(?:create|replace){_GAP}+(?:function|procedure)\b"
    rf"|do{_GAP}*(?:language\b|[$%]|e?\\*'))"
)
_REMARK = re.compile(r"(?m)^[ \t]*--.*")
_PLPGSQL = re.compile(r"(?is)\s*(?:#\w|<<|declare\b|begin\b).*;\s*end\b[\w\s]*;?\s*")
_HOLDS_DATA = ("insert", "update", "delete", "merge", "comment", "values")
_PRINTING = ("echo", "qecho", "warn")
_HINT = "Write the definition as a statement of its own, with its body in quotes."


class Leftover(NamedTuple):
    """It is no error where the text seems to be only data."""

    said: Diagnostic
    is_error: bool = True


def in_text(text: str) -> Diagnostic | None:
    """A definition in a string, which a body, `\\gexec` or a shell could run."""
    if "plruby" not in text.lower():
        return None
    text = _REMARK.sub(lambda remark: " " * len(remark[0]), text)
    if (found := _LANGUAGE.search(text)) and _DEFINITION.search(text):
        message = "LANGUAGE plruby is in a string here, where Ruby cannot be compiled"
        return Diagnostic(message, found.start(), hint=_HINT)
    return None


def in_command(command: Command) -> Diagnostic | None:
    said = None if command.name in _PRINTING else in_text(command.token.text)
    if said:
        said.position = _place(command.token, said.position or 0)
    return said


def in_statement(statement: Statement) -> Leftover | None:
    """For a statement that is written as it is."""
    tokens = statement.tokens
    for number, (keyword, name) in enumerate(pairwise(tokens)):
        following = [token.word for token in tokens[number + 2 : number + 3]]
        if keyword.word == "language" and names_ruby(name) and following != ["."]:
            hint = "Check the semicolon and the quotes before it. Otherwise take it out."
            return Leftover(Diagnostic("LANGUAGE plruby would be left", keyword.start, hint=hint))
    for name in languages(statement):
        if statement.is_guess(name) and not _is_sql(statement):
            return Leftover(unknown_variable(statement, name))
    strings = [token for token in tokens if token.kind in STRINGS]
    if not (said := in_text("\n".join(token.text for token in strings))):
        return None
    offset = said.position or 0
    for token in strings:
        if offset < len(token.text):
            break
        offset -= len(token.text) + 1
    said.position = _place(token, offset)
    first = tokens[0].word
    is_data = first in _HOLDS_DATA or (first == "select" and not token.depth)
    return Leftover(said, not is_data or statement.sender in ("gexec", "gset"))


def _place(token: Token, offset: int) -> int:
    """A token out of a variable has only the variable's place."""
    return token.start + offset * (token.end - token.start == len(token.text))


def _is_sql(statement: Statement) -> bool:
    """Whether a routine's body is SQL or plpgsql, and so is meant for no other language."""
    token = body_token(statement)
    body = string_constant(token.standard) if token else ""
    if body is None:
        return False
    try:
        parser.parse_sql_json(body)
    except parser.ParseError:
        return _PLPGSQL.fullmatch(_REMARK.sub("", body)) is not None
    return True

"""The statements that hold Ruby: CREATE FUNCTION, CREATE PROCEDURE and DO."""

from __future__ import annotations

import copy
import re
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, Literal

from pglast import parse_sql
from pglast.stream import RawStream

from plx_py.catalog import Catalog, Parameter, ServerError, Signature, SqlType
from plx_py.catalog.server import BLOCK
from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.export.statements import Rendered, Statement
from plx_py.export.tokens import CONTINUATION, STRINGS, Token
from plx_py.ir.quoting import quote_ident
from plx_py.queries.tree import string_constant

IN_SQL = "-- One expression or query, for the planner to inline."
"""A line of the code of a routine that is exported as LANGUAGE sql."""
_HEAD = re.compile(r"(?:create (?:or replace )?(?:function|procedure)|do) ")
_ESCAPE = r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_MODES: dict[str, Literal["out", "inout", "variadic", "table"]] = {
    "o": "out",
    "b": "inout",
    "v": "variadic",
    "t": "table",
}


def names_ruby(token: Token) -> bool:
    if token.kind in STRINGS and len(token.text) < 80:
        return (string_constant(token.standard) or "").lower() == "plruby"
    return re.fullmatch(r'(?i)(u&)?"plruby"|plruby', token.text) is not None


def languages(statement: Statement) -> list[Token]:
    """What follows the word LANGUAGE in a routine's definition. A function may have that name."""
    if not _HEAD.match(statement.head):
        return []
    return [b for a, b in pairwise(statement.tokens) if a.word == "language" and not a.depth]


def ruby_language(statement: Statement) -> Token | None:
    """The token that names plruby as the statement's language, if one does."""
    return next(filter(names_ruby, languages(statement)), None)


def body_token(statement: Statement) -> Token | None:
    """A string, or a psql variable whose value is unknown."""
    is_block = statement.tokens[0].word == "do"
    for before, token in pairwise(statement.tokens):
        placed = before.word != "language" if is_block else before.word == "as" and not before.depth
        if placed and token.kind in (*STRINGS, "variable"):
            return token
    return None


def dollar_quote(text: str) -> str:
    tag, number = "$$", 0
    while tag in text:
        tag, number = f"$plruby{number or ''}$", number + 1
    return f"{tag}\n{text}\n{tag}"


@dataclass(frozen=True, eq=False)
class Routine:
    """`tree` is pglast's."""

    statement: Statement
    language: Token
    body_token: Token
    body: str
    tree: Any

    @property
    def is_block(self) -> bool:
        return self.statement.tokens[0].word == "do"

    @property
    def is_library(self) -> bool:
        returns = None if self.is_block else self.tree.returnType
        plain = returns is not None and not returns.setof and not returns.arrayBounds
        return plain and [part.sval for part in self.tree.returnType.names] == ["plruby", "library"]

    def changes(self, code: str) -> dict[Token, str]:
        """What makes this a statement without Ruby."""
        language = "sql" if IN_SQL in code.split("\n")[:2] else "plpgsql"
        changes = {self.language: language, self.body_token: dollar_quote(code)}
        if self.is_library:
            tokens = self.statement.tokens
            at = next(
                n for n, each in enumerate(tokens) if each.word == "returns" and not each.depth
            )
            changes |= dict(zip(tokens[at + 1 : at + 4], ("void", "", ""), strict=True))
        return changes

    def definition(self, code: str, *, replace: bool = False) -> Rendered:
        changes = self.changes(code)
        first, second = self.statement.tokens[:2]
        if replace and not self.is_block and second.word != "or":
            changes[first] = "CREATE OR REPLACE"
        return self.statement.render(changes)

    def locate(self, position: int) -> int:
        """Turn a position in the body into one in the file."""
        token, text = self.body_token, self.body_token.text
        if self.statement.file.text[token.start] == ":":
            return token.start  # The body is in a psql variable.
        if token.kind == "dollar":
            return token.start + text.index("$", 1) + 1 + position
        escape = f"{_ESCAPE}|" if token.kind == "escaped" else ""
        pieces = re.compile(f"(?s)({CONTINUATION})|{escape}''|.").finditer(
            text, text.index("'") + 1
        )
        characters = (piece.start() for piece in pieces if not piece[1])
        return token.start + next(islice(characters, position, None), len(text) - 1)

    def search_path(self) -> str | None:
        """The value of the routine's own `SET search_path`."""
        for option in () if self.is_block else self.tree.options:
            if option.defname == "set" and option.arg.name == "search_path" and option.arg.args:
                names = (getattr(item.val, "sval", "") for item in option.arg.args)
                return ", ".join(map(quote_ident, names))
        return None

    def signature(self, catalog: Catalog, current_schema: str) -> Signature:
        """What pg_proc would say of the routine."""
        if self.is_block:
            return BLOCK
        tree = self.tree
        given = tree.parameters or ()
        parameters = tuple(
            Parameter(p.name or "", self._type(p.argType, catalog), _MODES.get(p.mode.value, "in"))
            for p in given
        )
        outputs = [p.type for p in parameters if p.mode in ("out", "inout", "table")]
        if len(outputs) == 1 and not tree.is_procedure:
            returns = outputs[0]
        elif self.is_library:
            returns = SqlType(0, "plruby.library", "", "domain")
        elif outputs or not tree.returnType:
            returns = catalog.type_named("record" if outputs else "void").type
        else:
            returns = self._type(tree.returnType, catalog)
        *qualifiers, name = (part.sval for part in tree.funcname)
        volatilities = [o.arg.sval for o in tree.options if o.defname == "volatility"]
        return Signature(
            qualifiers[-1] if qualifiers else current_schema,
            name,
            "procedure" if tree.is_procedure else "function",
            parameters,
            returns,
            bool(tree.returnType and tree.returnType.setof),
            volatilities[-1] if volatilities else "volatile",
            sum(p.defexpr is not None for p in given),
        )

    def _type(self, name: Any, catalog: Catalog) -> SqlType:
        name = copy.copy(name)
        name.setof = False
        try:
            return catalog.type_named(RawStream()(name)).type
        except ServerError as error:
            position = _placeholder(self.statement, self.body_token).locate(name.location)
            raise Diagnostic(
                error.message, position, sqlstate=error.sqlstate, hint=error.hint
            ) from None


def read_routine(statement: Statement, language: Token) -> Routine:
    """Raises a Diagnostic whose position counts in the file."""
    if not statement.whole:
        hint = "Put the whole statement in each branch."
        raise Diagnostic("an \\if chooses a part of this statement", statement.start, hint=hint)
    token = body_token(statement)
    if not token:
        hint = "Put the Ruby in dollar quotes: AS $$ ... $$."
        raise Diagnostic(
            "the Ruby body is missing", language.start, sqlstate=SYNTAX_ERROR, hint=hint
        )
    if statement.is_guess(token):
        raise unknown_variable(statement, token)
    for part in (language, token):
        if part.partial:
            hint = "Let a variable hold only the language's name, or only the body."
            raise Diagnostic("this variable holds more than one word", part.start, hint=hint)
    placeholder = _placeholder(statement, token)
    if error := placeholder.syntax_error():
        unknown = (
            t for t in statement.tokens if t.kind == "variable" and t.start == error.position
        )
        raise next((unknown_variable(statement, each) for each in unknown), error)
    body = string_constant(token.standard)
    if body is None:
        hint = "Put the Ruby in dollar quotes, where a backslash is no escape: $$ ... $$."
        raise Diagnostic(
            "invalid escape in the body", token.start, sqlstate=SYNTAX_ERROR, hint=hint
        )
    return Routine(statement, language, token, body, parse_sql(placeholder.sql)[0].stmt)


def unknown_variable(statement: Statement, token: Token) -> Diagnostic:
    return Diagnostic(
        f"the value of {statement.file.text[token.start : token.end]} is known only when psql runs",
        token.start,
        hint="Write the value here, or \\set it in the script, with no `command` and no \\if.",
    )


def _placeholder(statement: Statement, body: Token) -> Rendered:
    return statement.render(statement.standard_strings | {body: "''"})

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
from plx_py.export.script import CONTINUATION, Rendered, Statement, Token
from plx_py.ir.quoting import quote_ident

_HEAD = re.compile(r"(?:create (?:or replace )?(?:function|procedure)|do) ")
_STRINGS = ("string", "escaped", "dollar")
_ESCAPE = r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_MODES: dict[str, Literal["out", "inout", "variadic", "table"]] = {
    "o": "out",
    "b": "inout",
    "v": "variadic",
    "t": "table",
}


def ruby_language(statement: Statement) -> Token | None:
    """The token that names plruby as the statement's language, if one does."""
    if statement.is_meta or not _HEAD.match(statement.head):
        return None
    for keyword, name in pairwise(statement.tokens):
        if keyword.word == "language" and not keyword.depth:
            short = name.end - name.start < 40
            if short and re.fullmatch(
                r"(?i)(\$\w*\$|e?'|\")?plruby(\$\w*\$|['\"])?", statement.text(name)
            ):
                return name
    return None


def dollar_quote(text: str) -> str:
    tag, number = "$$", 0
    while tag in text:
        tag, number = f"$plruby{number or ''}$", number + 1
    return f"{tag}\n{text}\n{tag}"


@dataclass(frozen=True, eq=False)
class Routine:
    """`tree` is pglast's, and `variables` has the text of psql's variables in the statement."""

    statement: Statement
    language: Token
    body_token: Token
    body: str
    tree: Any
    variables: dict[Token, str]

    @property
    def is_block(self) -> bool:
        return self.statement.tokens[0].word == "do"

    def changes(self, code: str) -> dict[Token, str]:
        """What makes this a plpgsql statement."""
        return {self.language: "plpgsql", self.body_token: dollar_quote(code)}

    def definition(self, code: str, *, replace: bool = False) -> Rendered:
        changes = self.variables | self.changes(code)
        first, second = self.statement.tokens[:2]
        if replace and not self.is_block and second.word != "or":
            changes[first] = "CREATE OR REPLACE"
        return self.statement.render(changes)

    def locate(self, position: int) -> int:
        """Turn a position in the body into one in the file."""
        token, text = self.body_token, self.statement.text(self.body_token)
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
                return ", ".join(quote_ident(item.val.sval) for item in option.arg.args)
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
            position = _placeholder(self.statement, self.body_token, self.variables).locate(
                name.location
            )
            raise Diagnostic(
                error.message, position, sqlstate=error.sqlstate, hint=error.hint
            ) from None


def read_routine(statement: Statement, language: Token, variables: dict[Token, str]) -> Routine:
    """Raises a Diagnostic whose position counts in the file."""
    is_block = statement.tokens[0].word == "do"
    bodies = [
        token
        for before, token in pairwise(statement.tokens)
        if token.kind in _STRINGS
        and token != language
        and (is_block or (before.word == "as" and not before.depth))
    ]
    if not bodies:
        hint = "Put the Ruby in dollar quotes: AS $$ ... $$."
        raise Diagnostic(
            "the Ruby body is missing", language.start, sqlstate=SYNTAX_ERROR, hint=hint
        )
    token = bodies[0]
    tree = _parse(_placeholder(statement, token, variables))
    literal = statement.text(token)
    if token.kind == "escaped" and literal[0] == "'":
        literal = f"E{literal}"
    body = _parse(Rendered(f"DO {literal}", [(0, token.start - 3)])).args[0].arg.sval
    return Routine(statement, language, token, body, tree, variables)


def _placeholder(statement: Statement, body: Token, variables: dict[Token, str]) -> Rendered:
    return statement.render(variables | {body: " ''"})


def _parse(rendered: Rendered) -> Any:
    if error := rendered.syntax_error():
        raise error
    return parse_sql(rendered.sql)[0].stmt

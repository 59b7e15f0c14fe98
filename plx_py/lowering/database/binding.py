"""The schemas of what an IMMUTABLE function calls.

An index or a generated column calls it during a restore, when the search_path is empty. So its
`tidy(s)` becomes `public.tidy(s)`, in Ruby and in SQL literals alike.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from plx_py.catalog import ServerError, Signature, SqlType
from plx_py.diagnostics import not_immutable
from plx_py.ir.quoting import quote_ident
from plx_py.lowering.database.arguments import Operand
from plx_py.lowering.state.context import Context
from plx_py.queries import Items, Statement, Word, parameters
from plx_py.queries.parameters import Resolved

Callees = Callable[[Items], tuple[int, ...]]
"""Gives the OIDs of the functions that a statement calls, or raises ServerError."""


def binds(c: Context) -> bool:
    return c.unit.signature.volatility == "immutable"


def note_read(c: Context, what: str, position: int) -> None:
    """Warn if an IMMUTABLE function depends on it."""
    if binds(c):
        warning = not_immutable(what, position)
        c.warn(warning.message, position, warning.hint or "")


def callees_of(c: Context, given: Sequence[Operand], resolved: Resolved | None) -> Callees | None:
    """None where the choice of overloads waits for the first call."""
    if resolved is None or any(operand.is_untyped for operand in given):
        return None
    return partial(parameters.callees, c.catalog, [each.argument for each in given], resolved)


def bound_statement(c: Context, statement: Statement, callees: Callees | None) -> Statement:
    """`callees` takes the statement's `stand_in`."""
    if not binds(c):
        return statement
    stand_in = statement.stand_in or ()
    words = {
        word: _bound_word(c, word, stand_in, callees if word in stand_in else None)
        for word in statement.items
        if isinstance(word, Word) and (word.function or word.type)
    }
    return replace(
        statement,
        items=_with(statement.items, words),
        stand_in=statement.stand_in and _with(stand_in, words),
    )


def schema_of(
    c: Context, word: Word, routines: Sequence[Signature], items: Items, callees: Callees | None
) -> str | None:
    """The schema of the one among `routines` that `word` names in `items`, or None and a warning.

    With citext installed, `replace(a, b, c)` is pg_catalog's or public's by its arguments. The
    right schema is the one with which the statement still calls the same functions.
    """
    schemas = list(dict.fromkeys(routine.schema for routine in routines))
    if len(schemas) == 1:
        return schemas[0]
    for schema in schemas:
        with suppress(ServerError):
            if callees and callees(_with(items, {word: _in(schema, word)})) == callees(items):
                return schema
    c.warn(
        f'this IMMUTABLE function will look for "{word.function}" on the search_path',
        word.position,
        "A restore has no search_path, so write the function's schema before its name.",
    )
    return None


def expected_schema(c: Context) -> str:
    """Where a function that does not exist yet is taken to appear: beside its caller, or if that
    is off the search_path, where CREATE puts an unqualified name."""
    own, path = c.unit.signature.schema, c.catalog.search_path()
    return own if own in path or not path else path[0]


def _bound_word(c: Context, word: Word, items: Items, callees: Callees | None) -> Word:
    routines = c.catalog.routines(None, word.function) if word.function else ()
    # `mood('sad')` is a cast, like `'sad'::mood`.
    if not routines and (type := _type_named(c, word.type or word.function)):
        return word if type.builtin else Word(_gap(word) + type.sql, word.position)
    if not word.function:
        return word
    if not routines and c.unit.defers_calls:
        return _in(expected_schema(c), word)
    schema = schema_of(c, word, routines, items, callees)
    return _in(schema, word) if schema else word


def _type_named(c: Context, name: str) -> SqlType | None:
    try:
        return c.catalog.type_named(quote_ident(name)).type
    except ServerError:
        return None


def _in(schema: str, word: Word) -> Word:
    return Word(f"{_gap(word)}{quote_ident(schema)}.{word.text.lstrip()}", word.position)


def _gap(word: Word) -> str:
    """`FROM"Tidy"(x)` needs a space once the quote is no longer first."""
    name = word.text.lstrip()
    return word.text.removesuffix(name) or " " * name.startswith('"')


def _with(items: Items, words: dict[Word, Word]) -> Items:
    return tuple(words.get(item, item) if isinstance(item, Word) else item for item in items)

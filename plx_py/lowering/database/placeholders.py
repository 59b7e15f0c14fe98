"""Filling one statement's slots, with the types that the server gives them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from plx_py import diagnostics, ir, types
from plx_py.catalog import Column, ServerError
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.lowering.database.arguments import (
    Operand,
    as_constant,
    as_type,
    depends_on_place,
    operand_of,
    with_constants,
    with_own_type,
)
from plx_py.lowering.database.binding import bound_statement, callees_of
from plx_py.lowering.database.runnable import Runnable
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import dispatch
from plx_py.queries import Items, Slot, Statement, Word
from plx_py.queries.parameters import Resolved, resolve, untitled
from plx_py.queries.tokens import not_a_list
from plx_py.types import Kind
from plx_py.types.sql_mapping import base_of

RUNS_DDL: Fact[str] = Fact()
"""The body has a statement with this keyword: CREATE, ALTER or DROP."""
_NOT_THERE_YET = ("42P01", "3F000", "42501")
_OBJECT_NAMES = tuple(f"pg_catalog.reg{kind}" for kind in ("class", "namespace", "role", "type"))
_CREATED = ("42704", "42883")
_NO_SUCH_ROUTINE = re.compile(r"(?:function|procedure) ([\w.]+)\(.* does not exist")
_NO_SUCH_ALIAS = ("missing FROM-clause entry", "invalid reference to FROM-clause entry")
_CERTAIN = ("42601", "42703", "42702", "42803")
"""Errors that do not depend on the type of any parameter."""


class Placeholders:
    """Raw text may name the binds, so with it they are `numbered`, and keep their numbers."""

    def __init__(
        self,
        c: Context,
        statement: Statement,
        values: Sequence[Value],
        numbered: Sequence[ir.Expr] = (),
    ) -> None:
        self.c = c
        self.numbered = numbered
        self.statement = statement
        self.values = values
        self.defers_call = False
        self.operands = {
            slot: self._operand(slot)
            for slot in statement.slots
            if slot.role in ("value", "list", "string")
        }

    def _operand(self, slot: Slot) -> Operand:
        if slot.role == "string":
            return Operand(self._content(slot), ir.TEXT, "String", True)
        value = self.values[slot.hole.operand]
        if value.kind == Kind.UNTYPED and slot.takes_bigint and value.type.model is None:
            value = value.but(slots=(build.helper("any_widened", value.expr),))
        return operand_of(self.c, value, as_list=slot.role == "list")

    def _content(self, slot: Slot) -> ir.Expr:
        """The text inside quotes, or of a name."""
        pieces: list[ir.Expr] = []
        for piece in slot.pieces:
            if isinstance(piece, str):
                pieces.append(build.text(piece))
                continue
            value = self.values[piece.operand]
            if slot.role in ("name", "column") and (
                piece.is_joined or value.kind in (Kind.ARRAY, Kind.TUPLE)
            ):
                raise not_a_list(piece.position)
            text = dispatch.send(self.c, value, "to_s").expr
            if slot.role == "string" and piece.wrapper in ("ident", "literal"):
                text = build.builtin(f"quote_{piece.wrapper}", text)
            pieces.append(text)
        return concatenation(pieces)

    def fill(self) -> Runnable:
        resolved = self._resolve()
        callees = callees_of(self.c, self._given(), resolved)
        statement = self.statement = bound_statement(self.c, self.statement, callees)
        columns = self._columns(resolved)
        if not statement.takes_parameters or not statement.is_static:
            exact = resolved if statement.stand_in == statement.items else None
            return Runnable(self._dynamic(self._items(resolved), exact), statement, columns)
        if resolved is None and any(map(self._is_safer_dynamic, statement.items)):
            return Runnable(self._dynamic(statement.items, None), statement, columns)
        exprs = iter(self._parameters(resolved))
        parts = _merged(
            item.text if isinstance(item, Word) else next(exprs) for item in self._items(resolved)
        )
        typed = tuple((name, column.type.sql) for name, column in columns or () if name and column)
        names = [name for name, _ in typed]
        known = len(set(names)) == len(columns or ()) > 0
        copied = statement.copied
        computed = () if copied is None else tuple(name for name in names if name not in copied)
        query = ir.Sql(parts, typed if known else None, statement.plain, computed)
        if resolved and resolved.columns is None:
            statement = replace(statement, returns_rows=False)
        return Runnable(query, statement, columns)

    def _given(self) -> list[Operand]:
        items = self.statement.stand_in or ()
        return [self.operands[item] for item in items if isinstance(item, Slot)]

    def _resolve(self) -> Resolved | None:
        """None for a statement that is left for the first call to resolve."""
        c, items = self.c, self.statement.stand_in
        if items is None:
            return None
        given = self._given()
        try:
            return resolve(c.catalog, items, [operand.argument for operand in given])
        except ServerError as error:
            hint = error.hint
            if error.message.startswith(_NO_SUCH_ALIAS):
                hint = hint or "To use a Ruby value, interpolate it, as in #{NEW.id} or #{row.id}."
            elif self._may_resolve_later(error, given):
                return None
            refusal = c.refuse(error.message, error.position, sqlstate=error.sqlstate, hint=hint)
            raise refusal from None

    def _may_resolve_later(self, error: ServerError, given: list[Operand]) -> bool:
        c, code = self.c, error.sqlstate
        runs = {word for word in ("CREATE", "ALTER", "DROP") if c.facts.knows(RUNS_DDL, word)}
        if code in _NOT_THERE_YET or runs - {"CREATE"} or (runs and code in _CREATED):
            return True
        if missing := _NO_SUCH_ROUTINE.match(error.message):
            schema, _, name = missing[1].rpartition(".")
            self.defers_call = c.unit.defers_calls
            if self.defers_call or not c.catalog.routines(schema or None, name):
                hint = diagnostics.did_you_mean(name, c.catalog.routine_names(schema or None))
                c.warn(error.message, error.position, hint or "Create it before the first call.")
                return True
        if self.statement.stand_in != self.statement.items:
            return code != diagnostics.UNDEFINED_NAME
        return code not in _CERTAIN and any(operand.is_untyped for operand in given)

    def _columns(
        self, resolved: Resolved | None
    ) -> tuple[tuple[str | None, Column | None], ...] | None:
        if resolved is not None and resolved.columns is not None:
            vague = any(slot.shapes and o.is_untyped for slot, o in self.operands.items())
            return tuple(
                (column.name, None if vague and not self._is_copied(column) else column)
                for column in resolved.columns
            )
        if self.statement.outputs is None:
            return None
        return tuple(
            (output.name, self._type_named(output.type)) for output in self.statement.outputs
        )

    def _is_copied(self, column: Column) -> bool:
        copied = self.statement.copied
        return copied is None or column.name in copied

    def _type_named(self, spelling: str | None) -> Column | None:
        try:
            return self.c.catalog.type_named(spelling) if spelling else None
        except ServerError:
            return None

    def _is_safer_dynamic(self, item: Word | Slot) -> bool:
        """In a statement that is not resolved, a word could turn out to be a parameter's name, and
        a String must go in as a constant to take the type of its place."""
        if isinstance(item, Word):
            name = item.text.strip(' "').lower()
            return any(name == var.name.lower() for var in self.c.unit.parameters if var.name)
        operand = self.operands[item]
        if self.defers_call and operand.kind == Kind.INTEGER:
            return True  # Its function may take an int.
        adapts = operand.adapts and not operand.is_untyped and not item.argument
        return adapts and not isinstance(operand.expr, ir.Lit)

    def _parameters(self, resolved: Resolved | None) -> list[ir.Expr]:
        """A value that stands in several slots is the same expression in each."""
        evaluated: dict[ir.Expr, ir.Expr] = {}
        exprs = []
        for number, slot in enumerate(self.statement.slots):
            operand = self.operands[slot]
            if resolved is None:
                expr, type = with_own_type(operand), operand.type
                if operand.adapts and isinstance(expr, ir.Lit) and not slot.argument:
                    expr = ir.Lit(expr.value, None)
            else:
                wanted = base_of(resolved.types[number])
                expr, type = as_type(self.c, operand, wanted), wanted.sql
            if isinstance(expr, ir.Lit) or expr not in evaluated:
                evaluated[expr] = self._evaluated(expr, operand, type)
            exprs.append(evaluated[expr])
        return exprs

    def _evaluated(self, expr: ir.Expr, operand: Operand, type: str) -> ir.Expr:
        """Evaluate before the statement all but a cast, since the planner would do so early."""
        if operand.is_untyped:
            inner = expr
            while isinstance(inner, ir.Call) and inner.name in ("any_list", "any_widened"):
                inner = inner.args[0]
            return expr if build.is_cheap(inner) else self.c.cheap(expr, types.UNTYPED_SQL)
        if isinstance(expr, ir.Cast) and build.is_cheap(expr.operand):
            return expr
        return self.c.cheap(expr, type)

    def _items(self, resolved: Resolved | None) -> Items:
        """A constant that is left for its place to type must stand there bare."""
        statement = self.statement
        hides = resolved is not None or (statement.kind == "select" and statement.is_static)
        return untitled(statement.items) if hides else statement.items

    def _dynamic(self, items: Items, resolved: Resolved | None) -> ir.Dynamic:
        typed = iter(self._parameters(resolved) if resolved else ())
        pieces: list[ir.Expr | Operand] = []
        using = list(self.numbered)
        for item in items:
            if isinstance(item, Word):
                pieces.append(build.text(item.text))
            elif item not in self.operands:
                pieces.append(self._spliced(item))
            elif resolved is None and self._is_constant(item):
                operand = self.operands[item]
                asks = self._can_be_prepared and item.role == "value" and depends_on_place(operand)
                pieces.append(operand if asks else as_constant(operand, bare=item.constant))
            else:
                expr = next(typed) if resolved else with_own_type(self.operands[item])
                using += [expr] * (expr not in using)
                pieces.append(build.text(f"${using.index(expr) + 1}"))
        return ir.Dynamic(with_constants(self.c, pieces, using), tuple(using))

    @property
    def _can_be_prepared(self) -> bool:
        statement = self.statement
        plain = not any(slot.role == "raw" or slot.constant for slot in statement.slots)
        return plain and statement.takes_parameters and statement.kind in ("select", "change")

    def _is_constant(self, slot: Slot) -> bool:
        operand = self.operands[slot]
        if slot.constant or not self.statement.takes_parameters:
            return True
        if operand.kind == Kind.INTEGER:
            return slot.argument or operand.type != ir.INTEGER
        return operand.adapts and not operand.is_untyped and not slot.argument

    def _spliced(self, slot: Slot) -> ir.Expr:
        text = self._content(slot)
        value = self.values[slot.hole.operand]
        by_position = slot.role == "column" and value.kind == Kind.INTEGER
        quoted_already = len(slot.pieces) == 1 and value.type.sql in _OBJECT_NAMES
        if slot.role == "raw" or by_position or quoted_already:
            return text
        return build.builtin("quote_ident", text, type=ir.TEXT)


def _merged(parts: Iterator[str | ir.Expr]) -> tuple[str | ir.Expr, ...]:
    groups = groupby(parts, key=lambda part: isinstance(part, str))
    return tuple(
        part
        for is_text, group in groups
        for part in (["".join(map(str, group))] if is_text else group)
    )

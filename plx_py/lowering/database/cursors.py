"""Cursors. One that `open_cursor` gave knows its columns; any other refcursor gives open rows."""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.control import operands
from plx_py.lowering.database import records
from plx_py.lowering.database.sql_calls import one_statement
from plx_py.lowering.database.status import count_rows, note_count
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.values import NIL, Value, literal, scalar
from plx_py.lowering.walk import dispatch, parameters
from plx_py.syntax import ast
from plx_py.types import Kind, Type

_REFCURSOR = "pg_catalog.refcursor"
_FOUND = ir.Ref(ir.Var("FOUND", ir.BOOLEAN, "special"))
_ANY_CURSOR = types.make(Kind.CURSOR, _REFCURSOR)


def open_cursor(c: Context, call: ast.Call, void: bool) -> Value:
    runnable = one_statement(c, call).with_names()
    cursor = ir.Var("cursor", _REFCURSOR)
    if c.point.loops:
        # OPEN would take the name that the variable still holds.
        c.assign(ir.Ref(cursor), build.null(_REFCURSOR))
    c.emit(ir.Open(c.line, cursor, runnable.query))
    return scalar(
        types.make(
            Kind.CURSOR,
            _REFCURSOR,
            detail=records.Yields(runnable.columns) if runnable.columns is not None else None,
        ),
        ir.Ref(cursor),
    )


def _arguments(c: Context, call: ast.Call, most: int) -> list[Value]:
    """The cursor, in a variable as plpgsql wants it, and what follows it."""
    if not 1 <= len(call.args) <= most:
        raise parameters.wrong_count(c, len(call.args), 1, most)
    cursor, *rest = map(c.settle, operands.lower_all(c, call.args))
    if cursor.type.sql != _REFCURSOR and cursor.kind not in (Kind.STRING, Kind.NIL):
        raise c.refuse(
            f"{call.name} takes a cursor, not {cursor.type.class_name}",
            call.args[0],
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Pass what open_cursor gave, or a refcursor.",
        )
    if not isinstance(cursor.expr, ir.Ref) or cursor.expr.var.type != _REFCURSOR:
        held = c.temp(_REFCURSOR, "cursor")
        c.assign(held, cursor.expr)
        cursor = scalar(cursor.type if cursor.kind == Kind.CURSOR else _ANY_CURSOR, held)
    return [cursor, *rest]


def fetch_from(c: Context, call: ast.Call, void: bool) -> Value:
    (cursor,) = _arguments(c, call, 1)
    record = ir.Var("row", ir.RECORD)
    fetch = ir.Sql(("FETCH NEXT FROM ", cursor.expr, " INTO ", ir.Ref(record)))
    c.emit(ir.Command(c.line, fetch, (record,)))
    present = c.freeze(build.case(_FOUND, build.TRUE), ir.BOOLEAN, "present")
    note_count(c, ir.Cast(_FOUND, ir.INTEGER))
    return records.row_in(c, record, records.columns_of(cursor.type), present)


def move_cursor(c: Context, call: ast.Call, void: bool) -> Value:
    cursor, *rest = _arguments(c, call, 2)
    steps = convert(c, rest[0], types.INTEGER) if rest else literal(1)
    steps = dispatch.not_nil(c, steps, "TypeError", "no implicit conversion from nil to integer")
    move = ir.Sql(("MOVE FORWARD ", c.settle(steps).expr, " FROM ", cursor.expr))
    c.emit(ir.Command(c.line, move))
    return count_rows(c, wanted=not void)


def close_cursor(c: Context, call: ast.Call, void: bool) -> Value:
    (cursor,) = _arguments(c, call, 1)
    close = build.helper("cursor_close", cursor.expr)
    c.emit(ir.Perform(c.line, close))
    return NIL


def _join(a: Type, b: Type) -> Type | None:
    return _ANY_CURSOR if a.sql == b.sql else None


types.JOINS[frozenset((Kind.CURSOR,))] = types.JOINS[frozenset((Kind.CURSOR, Kind.OTHER))] = _join


@converts("Cursor Other", "Cursor")
@converts("Cursor", "Other String")
def _as_name(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if to.kind == Kind.STRING:
        return (ir.Cast(value.expr, ir.TEXT),)
    return value.slots if value.type.sql == to.sql else None

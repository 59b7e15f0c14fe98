"""Rows that live in a plpgsql record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from plx_py import ir, types
from plx_py.catalog import Column, SqlType
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.lowering.objects import boundary, erasure, rows
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import unless_nil
from plx_py.lowering.state.facts import Fact, Note
from plx_py.lowering.state.values import Value
from plx_py.types import Kind, Type
from plx_py.types.details import Detail, Fields, KnownFields, Model
from plx_py.types.sql_mapping import base_of

if TYPE_CHECKING:
    from plx_py.lowering.database.runnable import Runnable

_RECORDS: Note[tuple[ir.Expr, ...], tuple[ir.Var, list[Column]]] = Note()
"""By a row's slots, the record that holds it just as it is, and its columns."""
VARYING: Note[ir.Var, tuple[Runnable, str]] = Note()
"""The records that dynamic SQL fills, each with its statement and its alias."""
RUN_AS_SQL: Fact[object] = Fact()
"""The literal of this assignment is run as SQL."""
OF_MANY_SHAPES: Fact[()] = Fact()
"""A trigger may read a field only where its table has it."""


@frozen
class Yields(Detail):
    """The columns of a cursor or of stored rows: their names and types, where those are known."""

    columns: tuple[tuple[str | None, Column | None], ...] | None


def columns_of(type: Type) -> tuple[tuple[str | None, Column | None], ...] | None:
    return type.detail.columns if isinstance(type.detail, Yields) else None


def open_type(fields: Fields | None) -> Type:
    """The type of NEW and OLD. A copy is held as an untyped value is, since a record variable
    would lose its type with its value when it is set to NULL."""
    return types.make(
        Kind.OPEN_ROW,
        types.UNTYPED_SQL,
        detail=None if fields is None else KnownFields(fields),
        nil=True,
    )


def fields_of(type: Type) -> Fields | None:
    """The columns of an OpenRow or a Composite, if CREATE knows which it has."""
    if type.declared:
        return tuple((field.name, field.type) for field in type.declared.fields)
    return type.detail.fields if isinstance(type.detail, KnownFields) else None


def field(record: ir.Expr, name: str, type: SqlType | None) -> Value:
    expr = ir.Field(record, name)
    if type is not None and base_of(type).kind != "pseudo":
        return boundary.from_sql(expr, type, column=True)
    always_there = isinstance(record, ir.Ref) and record.var.kind == "special"
    model = Model(expr) if always_there else None
    return Value(types.make(Kind.UNTYPED, types.UNTYPED_SQL, detail=model, nil=True), (expr,))


def column_in(record: ir.Var, name: str | None, column: Column | None) -> Value:
    return field(ir.Ref(record), name or "", column.type if column else None)


def row_in(
    c: Context,
    record: ir.Var,
    columns: Sequence[tuple[str | None, Column | None]] | None,
    present: ir.Expr = build.TRUE,
    *,
    starred: bool = True,
) -> Value:
    """The row that a statement has just put in a record; `present` is NULL if there was none.

    Columns that share a name are left out, since a record gives only the first of them. A
    `starred` statement does not list its columns.
    """
    counts = Counter(name for name, _ in columns or ())
    named = [(name, column) for name, column in columns or () if name and counts[name] == 1]
    fields = tuple((name, column.type if column else None) for name, column in named)
    parts = [field(ir.Ref(record), *each) for each in fields]
    if columns is None or any(part.kind == Kind.UNTYPED for part in parts):
        type = types.make(
            Kind.OPEN_ROW, args=(types.RECORD,), detail=KnownFields(fields) if columns else None
        )
        slots: tuple[ir.Expr, ...] = (ir.Ref(record),)
    else:
        type = types.row(tuple(name for name, _ in fields), tuple(part.type for part in parts))
        slots = tuple(slot for part in parts for slot in part.slots)
        if len(named) == len(columns):
            if starred:
                type, whole = rows.with_whole(type, ir.Ref(record))
                slots += whole
            c.notes(_RECORDS)[slots] = (record, [column for _, column in named if column])
    c.notes(erasure.FILLED)[record] = True
    row = Value(type.but(nil=present is not build.TRUE), (*slots, present))
    row.stable = True
    return row


def may_be_unassigned(c: Context, row: Value) -> bool:
    """Whether a row's record may have no structure yet, so that its fields cannot be planned."""
    if row.kind != Kind.OPEN_ROW or not isinstance(row.expr, ir.Ref):
        return False
    return row.expr.var.kind != "special" and row.expr.var not in c.notes(erasure.FILLED)


def as_row(c: Context, value: Value) -> Value:
    """An OpenRow or a Composite whose columns are known, as a Row; anything else as it is."""
    fields = fields_of(value.type) if value.kind in (Kind.OPEN_ROW, Kind.COMPOSITE) else None
    if fields is None:
        return value
    value = c.settle(value)
    parts = [field(value.expr, *each) for each in fields]
    type = types.row(tuple(name for name, _ in fields), tuple(part.type for part in parts))
    slots = (*(slot for part in parts for slot in part.slots), *unless_nil(value, (build.TRUE,)))
    return Value(type.but(nil=value.type.nil), slots)


def record_of(c: Context, row: Value) -> tuple[ir.Expr, list[Column] | None] | None:
    """The record that holds a row as it is, NULL for nil, and its columns if they are typed."""
    if row.kind == Kind.OPEN_ROW:
        return (row.expr if row.type.sql else unless_nil(row, row.slots[:1])[0]), None
    found = c.notes(_RECORDS).get(row.slots[:-1])
    if found is None:
        return None
    return unless_nil(row, (ir.Ref(found[0]),))[0], found[1]


def fits(columns: Sequence[Column], wanted: Sequence[Column]) -> bool:
    """Whether plpgsql takes such columns for these just as they are."""
    return len(columns) == len(wanted) and all(
        have.type.sql == want.type.sql and want.declared in (have.declared, want.type.sql)
        for have, want in zip(columns, wanted, strict=True)
    )


def whole(c: Context, row: Value, type: SqlType) -> ir.Expr | None:
    found = record_of(c, row)
    if found is None or type.builtin == "record":
        return found and found[0]
    record, columns = found
    if type.kind != "composite" or columns is None or not fits(columns, type.fields):
        return None
    names = list(types.listed(row.type).keys)
    return record if names == [each.name for each in type.fields] else None

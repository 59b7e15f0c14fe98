"""Rows that live in a plpgsql record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from plx_py import ir, types
from plx_py.catalog import Column, SqlType
from plx_py.ir import build
from plx_py.lowering.objects import boundary
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import unless_nil
from plx_py.lowering.state.values import Value
from plx_py.types import Type
from plx_py.types.sql_mapping import base_of

Fields = tuple[tuple[str, SqlType | None], ...]
"""A row's columns in order. A type of None is known only at the first call."""
VARYING = "varying records"
OF_MANY_SHAPES = "rows of many shapes"
"""The fact that a trigger may read a field only where its table has it."""


def open_type(fields: Fields | None) -> Type:
    """The type of NEW and OLD. A copy is held as an untyped value is, since a record variable
    would lose its type with its value when it is set to NULL."""
    return types.make("OpenRow", types.UNTYPED_SQL, static=fields, nil=True)


def fields_of(type: Type) -> Fields | None:
    """The columns of an OpenRow or a Composite, if CREATE knows which it has."""
    if isinstance(type.static, SqlType):
        return tuple((field.name, field.type) for field in type.static.fields)
    return type.static if isinstance(type.static, tuple) else None


def field(record: ir.Expr, name: str, type: SqlType | None) -> Value:
    expr = ir.Field(record, name)
    if type is not None and base_of(type).kind != "pseudo":
        return boundary.from_sql(expr, type, column=True)
    always_there = isinstance(record, ir.Ref) and record.var.kind == "special"
    model = expr if always_there else None
    return Value(types.make("Untyped", types.UNTYPED_SQL, static=model, nil=True), (expr,))


def column_in(record: ir.Var, name: str | None, column: Column | None) -> Value:
    return field(ir.Ref(record), name or "", column.type if column else None)


def row_in(
    c: Context,
    record: ir.Var,
    columns: Sequence[tuple[str | None, Column | None]] | None,
    present: ir.Expr = build.TRUE,
) -> Value:
    """The row that a statement has just put in a record; `present` is NULL if there was none.

    Columns that share a name are left out, since a record gives only the first of them.
    """
    counts = Counter(name for name, _ in columns or ())
    named = [(name, column) for name, column in columns or () if name and counts[name] == 1]
    fields = tuple((name, column.type if column else None) for name, column in named)
    parts = [field(ir.Ref(record), *each) for each in fields]
    if columns is None or any(part.kind == "Untyped" for part in parts):
        type = types.make("OpenRow", args=(types.RECORD,), static=fields if columns else None)
        slots: tuple[ir.Expr, ...] = (ir.Ref(record),)
    else:
        type = types.row(tuple(name for name, _ in fields), tuple(part.type for part in parts))
        slots = tuple(slot for part in parts for slot in part.slots)
        if len(named) == len(columns):
            c.facts.cache["record", slots] = (record, [column for _, column in named])
    c.facts.cache["filled", record] = True
    row = Value(type.but(nil=present is not build.TRUE), (*slots, present))
    row.stable = True
    return row


def may_be_unassigned(c: Context, row: Value) -> bool:
    """Whether a row's record may have no structure yet, so that its fields cannot be planned."""
    if row.kind != "OpenRow" or not isinstance(row.expr, ir.Ref):
        return False
    return row.expr.var.kind != "special" and ("filled", row.expr.var) not in c.facts.cache


def as_row(c: Context, value: Value) -> Value:
    """An OpenRow or a Composite whose columns are known, as a Row; anything else as it is."""
    fields = fields_of(value.type) if value.kind in ("OpenRow", "Composite") else None
    if fields is None:
        return value
    value = c.settle(value)
    parts = [field(value.expr, *each) for each in fields]
    type = types.row(tuple(name for name, _ in fields), tuple(part.type for part in parts))
    slots = (*(slot for part in parts for slot in part.slots), *unless_nil(value, (build.TRUE,)))
    return Value(type.but(nil=value.type.nil), slots)


def record_of(c: Context, row: Value) -> tuple[ir.Expr, list[Column] | None] | None:
    """The record that holds a row as it is, NULL for nil, and its columns if they are typed."""
    if row.kind == "OpenRow":
        return (row.expr if row.type.sql else unless_nil(row, row.slots[:1])[0]), None
    found = c.facts.cache.get(("record", row.slots[:-1]))
    if not isinstance(found, tuple):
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
    return record if list(row.type.keys) == [each.name for each in type.fields] else None

"""Queries, SQL functions and triggers: what the core asks of them.

Most modules here are imported on first use, so a body without SQL does not pay for them.
"""

from __future__ import annotations

from plx_py import ir
from plx_py.catalog import SqlType
from plx_py.lowering.database import records
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import Value
from plx_py.syntax import ast
from plx_py.types import Kind


def begin(c: Context) -> None:
    """Called at the start of each round."""
    if c.unit.signature.returns.builtin in ("trigger", "event_trigger"):
        from plx_py.lowering.database import triggers

        triggers.begin(c)


def finish(c: Context) -> ir.Body:
    """The statements of the last round, completed."""
    sources = c.notes(records.VARYING)
    if not sources:
        return tuple(c.point.body)
    from plx_py.lowering.database import varying

    return varying.steadied(tuple(c.point.body), sources)


def call_function(c: Context, node: ast.Call, schema: str | None, void: bool) -> Value:
    from plx_py.lowering.database import functions

    return functions.call(c, node, schema, void)


def assigned_value(c: Context, node: ast.Assign) -> Value | None:
    if not c.facts.knows(records.RUN_AS_SQL, node):
        return None
    from plx_py.lowering.database import sql_calls

    return sql_calls.assigned(c, node)


def annotate(c: Context, subject: ast.Const, type: SqlType) -> bool:
    """Take `NEW #:: orders`, or say that the subject is an ordinary constant."""
    if subject.name not in ("NEW", "OLD") or c.unit.signature.returns.builtin != "trigger":
        return False
    from plx_py.lowering.database import triggers

    triggers.annotate(c, type)
    return True


def trigger_result(c: Context, value: Value) -> ir.Expr:
    """What a trigger function returns."""
    from plx_py.lowering.database import triggers

    return triggers.result(c, value)


def whole_row(c: Context, value: Value, type: SqlType) -> ir.Expr | None:
    """A row's own record, if it can be returned or emitted as this type just as it is."""
    if value.kind not in (Kind.ROW, Kind.OPEN_ROW):
        return None
    return records.whole(c, value, type)


def as_row(c: Context, value: Value) -> Value:
    """A row with a slot for each column, if it is one whose columns are known."""
    return records.as_row(c, value)

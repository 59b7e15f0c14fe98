"""Queries, SQL functions and triggers: what the core asks of them.

Most modules here are imported on first use, so a body without SQL does not pay for them.
"""

from __future__ import annotations

from plx_py import ir
from plx_py.catalog import SqlType
from plx_py.lowering.context import Context
from plx_py.lowering.database import records
from plx_py.lowering.values import Value
from plx_py.syntax import ast

_TRIGGER_DATA = "A trigger reads NEW, OLD, TG_OP, TG_TABLE_NAME, TG_ARGV and the other TG_ names."
_RUN = "Use query(sql) for rows, fetch_one(sql) for one row, or perform(sql)."
_PLAN = "Plans are kept without asking: use query(sql, *binds) with $1, $2 and so on."
_LOG = 'Use puts "text", warn "text" or raise notice: "text".'
_SKIP = "A row trigger ends with NEW to go on, changed or not, and with nil to skip the row."
_HINTS = {
    **dict.fromkeys(("$_TD", "$TD", "TD", "tg", "new", "old"), _TRIGGER_DATA),
    **dict.fromkeys(("$_SHARED", "$_SD", "$SD", "$GD", "$Plans"), "Keep state in a table."),
    **dict.fromkeys(("spi_exec", "spi_query", "spi_fetch_row", "spi_fetchrow", "PL"), _RUN),
    **dict.fromkeys(("exec_query", "select_all", "select_rows", "find_by_sql"), _RUN),
    **dict.fromkeys(("select_value", "select_one"), "Use fetch_value(sql) or fetch_one(sql)."),
    **dict.fromkeys(("spi_prepare", "spi_exec_prepared", "spi_query_prepared", "PL::Plan"), _PLAN),
    **dict.fromkeys(("elog", "pg_raise", "NOTICE", "WARNING", "INFO", "ERROR"), _LOG),
    **dict.fromkeys(("PL::OK", "PL::SKIP"), _SKIP),
    **dict.fromkeys(("spi_processed", "found", "FOUND", "ROW_COUNT"), "Use found? or row_count."),
    "it": "Ruby 3.1 has no `it`. Write _1, or name the block's parameter.",
    "spi_commit": "Use commit, in a procedure.",
    "spi_rollback": "Use rollback, in a procedure.",
    "subtransaction": "Use begin ... rescue, which undoes its changes on an error.",
    "transaction": "A function runs in its caller's transaction; begin ... rescue is a savepoint.",
    "quote": "Interpolate the value into the SQL literal, where it becomes a parameter.",
}


def begin(c: Context) -> None:
    """Called at the start of each round."""
    if c.unit.signature.returns.builtin in ("trigger", "event_trigger"):
        from plx_py.lowering.database import triggers

        triggers.begin(c)


def finish(c: Context) -> ir.Body:
    """The statements of the last round, completed."""
    sources = c.facts.cache.get((records.VARYING, c.facts.round))
    if not isinstance(sources, dict):
        return tuple(c.body)
    from plx_py.lowering.database import varying

    return varying.steadied(tuple(c.body), sources)


def call_function(c: Context, node: ast.Call, schema: str | None, void: bool) -> Value:
    """A call or a bare name that is not Ruby's. The arguments are not lowered yet."""
    from plx_py.lowering.database import functions

    return functions.call(c, node, schema, void)


def assigned_value(c: Context, node: ast.Assign) -> Value | None:
    """The value of an assignment, if it is a SQL literal that must be kept as one."""
    if ("sql", node) not in c.facts.flags:
        return None
    from plx_py.lowering.database import prepare

    return prepare.assigned(c, node)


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
    if value.kind not in ("Row", "OpenRow"):
        return None
    return records.whole(c, value, type)


def as_row(c: Context, value: Value) -> Value:
    """A row with a slot for each column, if it is one whose columns are known."""
    return records.as_row(c, value)


def hint_for(name: str) -> str | None:
    """The hint for an unknown name, such as the older PL/Ruby's `$_TD`."""
    if name in ("NEW", "OLD") or name.startswith("TG_"):
        return f"{name} exists only in a trigger function of the kind that has it."
    return _HINTS.get(name)

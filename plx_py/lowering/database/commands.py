"""`fetch_one`, `perform`, `return_query` and the others that run a statement at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from plx_py import diagnostics, ir, types
from plx_py.catalog import Column
from plx_py.ir import build
from plx_py.lowering.database import records, results, streams
from plx_py.lowering.database.runnable import Runnable
from plx_py.lowering.database.sql_calls import all_statements, one_statement
from plx_py.lowering.database.status import count_rows, note_count
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import NIL, Value, scalar, tuple_of
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.sql_mapping import ruby_type

_FOUND = ir.Ref(ir.Var("FOUND", ir.BOOLEAN, "special"))


def query(c: Context, call: ast.Call, void: bool) -> Value:
    return streams.stream(c, one_statement(c, call).with_names(), block=call.block)


def perform(c: Context, call: ast.Call, void: bool) -> Value:
    *earlier, last = all_statements(c, call, bare_call=True)
    for runnable in earlier:
        _run(c, runnable, counted=False)
    return _run(c, last, counted=not void)


def _run(c: Context, runnable: Runnable, *, counted: bool) -> Value:
    statement, query = runnable.statement, runnable.query
    if isinstance(query, ir.Dynamic) or statement is None or not statement.returns_rows:
        c.emit(ir.Run(c.line, query))
    elif statement.kind == "call":
        c.emit(ir.Command(c.line, query))
    elif statement.keyword == "SELECT" and isinstance(first := query.parts[0], str):
        c.emit(ir.Command(c.line, ir.Sql((f"PERFORM{first[len('SELECT') :]}", *query.parts[1:]))))
    else:
        count = c.temp(ir.BIGINT, "count")
        c.assign(count, build.integer(0))
        step = c.statements(lambda: c.assign(count, ir.Op("+", count, build.integer(1))))
        rows = replace(query, plain=False)
        c.emit(ir.ForQuery(c.line, ir.Label("each"), ir.Var("row", ir.RECORD), rows, step))
        note_count(c, count)
        return scalar(types.NATURAL, count)
    return count_rows(c, wanted=counted)


def fetch_one(c: Context, call: ast.Call, void: bool) -> Value:
    return first_row(c, one_statement(c, call).with_names(), strict=call.name.endswith("!"))


def first_row(c: Context, runnable: Runnable, *, strict: bool, counted: bool = True) -> Value:
    record, query = runnable.record(c)
    found = _fetch(c, replace(runnable, query=query), record, strict=strict)
    if counted:
        note_count(c, _as_count(found))
    present = (
        build.TRUE if strict else c.freeze(build.case(found, build.TRUE), ir.BOOLEAN, "present")
    )
    return records.row_in(c, record, runnable.columns, present, starred=runnable.starred)


def fetch_value(c: Context, call: ast.Call, void: bool) -> Value:
    runnable = one_statement(c, call)
    if runnable.statement and runnable.statement.keyword == "SHOW":
        setting = ir.Var("setting", ir.TEXT)
        note_count(c, _as_count(_fetch(c, runnable, setting, strict=True)))
        return scalar(types.STRING, ir.Ref(setting))
    if runnable.columns == ():
        raise c.refuse(
            "the statement has no column", call.args[0], sqlstate=diagnostics.SYNTAX_ERROR
        )
    name, column = runnable.columns[0] if runnable.columns else (None, None)
    if not name:
        name = "value"
        runnable = runnable.renamed([name])
    record, query = runnable.record(c)
    note_count(c, _as_count(_fetch(c, replace(runnable, query=query), record, strict=False)))
    value = records.column_in(record, name, column)
    value.stable = value.kind == Kind.UNTYPED
    return value


def _fetch(c: Context, runnable: Runnable, record: ir.Var, *, strict: bool) -> ir.Expr:
    """Put the first row in a record, or NULLs, and give the test for whether there was one."""
    query, statement = runnable.query, runnable.statement
    found: ir.Expr = build.TRUE if strict else _FOUND
    if isinstance(query, ir.Sql) and statement and statement.kind == "change" and not strict:
        # INTO raises on a second row. The loop's statement has run to its end before the first.
        label = ir.Label("first")
        c.emit(ir.ForQuery(c.line, label, record, query, (ir.Exit(c.line, label),)))
    else:
        # With plpgsql.extra_errors, so does that of a SELECT.
        if isinstance(query, ir.Sql) and statement and statement.many and not strict:
            limited = runnable.nested("*").query if statement.many == "limited" else query
            assert isinstance(limited, ir.Sql)
            query = replace(query, parts=(*limited.parts, " LIMIT 1"))
        c.emit(ir.Run(c.line, query, (record,), strict))
    if isinstance(query, ir.Dynamic) and not strict:
        found = ir.Op(">", count_rows(c, wanted=True).expr, build.integer(0))
    return found


def _as_count(found: ir.Expr) -> ir.Expr:
    return build.integer(1) if found is build.TRUE else ir.Cast(found, ir.INTEGER)


def return_query(c: Context, call: ast.Call, void: bool) -> Value:
    results.check_returns_set(c, call.name)
    runnable = one_statement(c, call)
    wanted, columns = _result_columns(c), runnable.columns
    known = [column for _, column in columns or () if column]
    if columns is None and runnable.can_nest and len(wanted) > (runnable.statement is None):
        # A union widens varchar to text and int to bigint, and converts nothing with a loss.
        nulls = ", ".join(f"NULL::{column.declared}" for column in wanted)
        runnable = runnable.nested(f"{nulls} WHERE false UNION ALL SELECT *")
    if (
        columns is None
        or not wanted
        or (len(known) == len(columns) and records.fits(known, wanted))
    ):
        c.emit(ir.ReturnQuery(c.line, runnable.query))
        count_rows(c, wanted=False)
        return NIL
    whole = len(known) == 1 and known[0].type.sql == c.unit.signature.returns.sql
    if len(columns) != len(wanted) and not whole:
        raise c.refuse(
            f"the statement gives {len(columns)} columns, but the result has {len(wanted)}",
            call.args[0],
            sqlstate=diagnostics.TYPE_MISMATCH,
        )
    _emit_converted(c, runnable.with_names(every=True))
    return NIL


def _emit_converted(c: Context, runnable: Runnable) -> None:
    """RETURN QUERY wants the very types of the result, where `emit` converts to them."""

    def emit(record: ir.Var) -> None:
        columns, wanted = runnable.columns or (), _result_columns(c)
        parts = [records.column_in(record, *each) for each in columns]
        for n, (name, column) in enumerate(columns if len(columns) == len(wanted) else ()):
            parts[n] = (
                _untouched(ir.Field(ir.Ref(record), name or ""), column, wanted[n]) or parts[n]
            )
        single = len(parts) == 1 and (
            parts[0].kind == Kind.COMPOSITE or not c.unit.signature.returns.fields
        )
        results.emit(c, parts[0] if single else tuple_of(*parts))

    streams.loop(c, runnable, "row", emit)


def _untouched(field: ir.Expr, column: Column | None, wanted: Column) -> Value | None:
    """A JSON column as it is, since Ruby would make NULL of its null."""
    sql = wanted.type.sql
    if ruby_type(wanted.type).kind != Kind.JSON:
        return None
    if column and ruby_type(column.type).kind != Kind.JSON:
        return None
    json = (
        ir.Cast(build.helper("printed_json", field), sql) if wanted.type.builtin == "json" else None
    )
    return Value(
        types.make(Kind.OTHER, sql), (json or ir.Cast(build.helper("as_jsonb", field), sql),)
    )


def _result_columns(c: Context) -> Sequence[Column]:
    """None if only the caller knows them."""
    returns = c.unit.signature.returns
    outputs = [parameter.type for parameter, _, _ in results.outputs(c)]
    if len(outputs) < 2 and returns.kind == "composite":
        return returns.fields
    found = outputs or [returns]
    return () if any(t.kind == "pseudo" for t in found) else [Column("", t, t.sql) for t in found]


def end_transaction(c: Context, call: ast.Call, void: bool) -> Value:
    if call.args:
        raise c.refuse(f"{call.name} takes no arguments", sqlstate=diagnostics.UNDEFINED_METHOD)
    if c.unit.signature.kind == "function":
        raise c.refuse(
            f"{call.name} is not allowed in a function",
            sqlstate="2D000",
            hint="Use CREATE PROCEDURE, or a DO block.",
        )
    if c.point.protected:
        raise c.refuse(
            f"{call.name} is not allowed in a block that has rescue or ensure",
            sqlstate="2D000",
            hint="Move it after the block's end.",
        )
    c.facts.learn(streams.COMMITS)
    c.emit(ir.Command(c.line, ir.Sql((call.name.upper(),))))
    return NIL

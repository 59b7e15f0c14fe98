"""The rows of a query, read as they come. A query that would be walked twice is stored."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from plx_py import ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.lowering.control import loops
from plx_py.lowering.database import records, status
from plx_py.lowering.database.runnable import Runnable
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact, Note
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value, compound, scalar
from plx_py.lowering.walk import inline
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.details import Detail

_STREAMS: Note[Detail | None, _Stream] = Note()
_WALKED_TWICE: Fact[Hashable] = Fact()
"""The rows of the query at this site must be stored."""
COMMITS: Fact[()] = Fact()
"""The body may end its transaction."""
_TO_A = "items = []; each { |row| items << row }; items"


@dataclass
class _Stream:
    """`scalars` yields the one column in place of the row; `counted` sets `row_count`."""

    runnable: Runnable
    site: Hashable
    loops: int
    scalars: bool
    counted: bool
    walked: bool = False


@frozen
class _Started(Detail):
    """Where a query is written."""

    site: Hashable


def stream(
    c: Context,
    runnable: Runnable,
    *,
    block: ast.Node | None = None,
    scalars: bool = False,
    counted: bool = True,
) -> Value:
    if block is not None:
        raise c.refuse("a query takes no block", block, hint="Write query(...).each do |row|.")
    site = c.site()
    c.notes(_STREAMS)[_Started(site)] = _Stream(runnable, site, c.point.loops, scalars, counted)
    rows = compound(types.make(Kind.QUERY, detail=_Started(site)), ())
    rows.stable = True
    # The server cannot keep a statement that changes data open across a commit.
    interrupted = runnable.changes_data and c.facts.knows(COMMITS)
    return _stored(c, rows) if interrupted or c.facts.knows(_WALKED_TWICE, site) else rows


def _stored(c: Context, rows: Value) -> Value:
    """An Array; or, since no variable can be declared an array of records, Records."""
    source = _stream_of(c, rows)
    runnable = source.runnable
    typed = runnable.columns is not None and all(column for _, column in runnable.columns)
    if typed or not runnable.can_nest:
        return inline.ruby(c, _TO_A, {"self": rows})
    _note_walk(c, source)
    held = ir.Var("rows", ir.RECORD)
    gathered = runnable.nested("COALESCE(pg_catalog.array_agg(_q), '{}') AS items")
    c.emit(ir.Run(c.line, gathered.query, (held,)))
    kept = scalar(
        types.make(Kind.RECORDS, ir.RECORD, detail=records.Yields(runnable.columns)), ir.Ref(held)
    )
    status.note_count(c, _size(kept))
    return kept


def _items(rows: Value) -> ir.Expr:
    return ir.Field(rows.expr, "items")


def _size(rows: Value) -> ir.Expr:
    return build.builtin("cardinality", _items(rows))


def count_records(c: Context, call: Send) -> Value:
    return scalar(types.SIZE, _size(call.receiver))


def each_record(c: Context, call: Send) -> Value:
    rows, block, line = call.receiver, call.yields, c.line
    record = ir.Var(_name_for(block), ir.RECORD)
    loops.repeat(
        c,
        lambda: block.call(c, _row_of(c, rows, record), void=True),
        lambda label, inner: ir.ForEach(line, label, record, _items(rows), inner),
    )
    return rows


def record_at(c: Context, call: Send) -> Value:
    """The row at a SQL index that is within bounds."""
    record = ir.Var("row", ir.RECORD)
    c.assign(ir.Ref(record), ir.Index(_items(call.receiver), call.args[0].expr))
    return _row_of(c, call.receiver, record)


def _row_of(c: Context, rows: Value, record: ir.Var) -> Value:
    return records.row_in(c, record, records.columns_of(rows.type))


def _name_for(block: Block) -> str:
    params = block.node.params if isinstance(block, inline.Closure) else ()
    return (params[0].name.lstrip("%") if len(params) == 1 else "") or "row"


def _note_walk(c: Context, source: _Stream) -> None:
    if source.walked or c.point.loops > source.loops:
        c.facts.learn(_WALKED_TWICE, source.site)
    source.walked = True


def _stream_of(c: Context, rows: Value) -> _Stream:
    return c.notes(_STREAMS)[rows.type.detail]


def each(c: Context, call: Send) -> Value:
    source, block = _stream_of(c, call.receiver), call.yields
    _note_walk(c, source)
    columns = source.runnable.columns

    def visit(record: ir.Var) -> None:
        if source.scalars and columns:
            item = records.column_in(record, *columns[0])
        else:
            item = records.row_in(c, record, columns, starred=source.runnable.starred)
        block.call(c, item, void=True)

    name = "row" if source.scalars else _name_for(block)
    loop(c, source.runnable, name, visit, counted=source.counted)
    return call.receiver


def to_a(c: Context, call: Send) -> Value:
    """Where nothing wants the rows, the query only has to have run."""
    if not call.void:
        return _stored(c, call.receiver)
    source = _stream_of(c, call.receiver)
    if not source.walked:
        loop(c, source.runnable, "row", lambda _: None, counted=source.counted)
    return Value(types.NIL, ())


def loop(
    c: Context,
    runnable: Runnable,
    name: str,
    body: Callable[[ir.Var], object],
    *,
    counted: bool = True,
) -> None:
    (record, query), line = runnable.record(c, name), c.line
    tables = runnable.statement.tables if runnable.statement else ()
    if isinstance(query, ir.Sql) and query.columns and tables:
        query = replace(query, stored=all(map(c.catalog.is_table, tables)))
    count = c.temp(ir.BIGINT, "count") if counted and status.is_counted(c) else None
    if count:
        c.assign(count, build.integer(0))
        status.note_count(c, build.integer(0))

    def visit() -> None:
        if count:
            c.assign(count, ir.Op("+", count, build.integer(1)))
            status.note_count(c, count)
        body(record)

    loops.repeat(
        c,
        lambda: c.sealed(visit),
        lambda label, inner: ir.ForQuery(line, label, record, query, inner),
    )

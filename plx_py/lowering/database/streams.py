"""The rows of a query, read as they come. A query that would be walked twice is stored."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from plx_py import ir
from plx_py.analysis import types
from plx_py.lowering import build, inline, loops
from plx_py.lowering.context import Context
from plx_py.lowering.database import records, status
from plx_py.lowering.database.prepare import Prepared
from plx_py.lowering.values import Value, compound
from plx_py.methods.table import Send
from plx_py.syntax import ast

COMMITS = "commits"
"""The fact that the body may end its transaction."""
_TO_A = "items = []; each { |row| items << row }; items"


@dataclass
class _Stream:
    """`scalars` yields the one column in place of the row; `counted` sets `row_count`."""

    prepared: Prepared
    site: Hashable
    loops: int
    scalars: bool
    counted: bool
    walked: bool = False


def stream(
    c: Context,
    prepared: Prepared,
    *,
    block: ast.Node | None = None,
    scalars: bool = False,
    counted: bool = True,
) -> Value:
    if block is not None:
        raise c.refuse("a query takes no block", block, hint="Write query(...).each do |row|.")
    site = c.site()
    c.facts.cache["stream", site] = _Stream(prepared, site, c.loops, scalars, counted)
    rows = compound(types.make("Query", static=site), ())
    rows.stable = True
    # The server cannot keep a statement that changes data open across a commit.
    interrupted = prepared.changes_data and COMMITS in c.facts.flags
    if interrupted or ("stored", site) in c.facts.flags:
        return inline.ruby(c, _TO_A, {"self": rows})
    return rows


def _stream_of(c: Context, rows: Value) -> _Stream:
    found = c.facts.cache["stream", rows.type.static]
    assert isinstance(found, _Stream)
    return found


def each(c: Context, call: Send) -> Value:
    source, block = _stream_of(c, call.receiver), call.yields
    if source.walked or c.loops > source.loops:
        c.facts.learn(("stored", source.site))
    source.walked = True
    columns = source.prepared.columns

    def visit(record: ir.Var) -> None:
        if source.scalars and columns:
            name, column = columns[0]
            item = records.field(ir.Ref(record), name or "", column and column.type)
        else:
            item = records.row_in(c, record, columns)
        block.call(c, item, void=True)

    params = block.node.params if isinstance(block, inline.Closure) else ()
    name = params[0].name.lstrip("%") if len(params) == 1 and not source.scalars else ""
    loop(c, source.prepared, name or "row", visit, counted=source.counted)
    return call.receiver


def to_a(c: Context, call: Send) -> Value:
    """Where nothing wants the rows, the query only has to have run."""
    if not call.void:
        return inline.ruby(c, _TO_A, {"self": call.receiver})
    source = _stream_of(c, call.receiver)
    if not source.walked:
        loop(c, source.prepared, "row", lambda _: None, counted=source.counted)
    return Value(types.NIL, ())


def loop(
    c: Context,
    prepared: Prepared,
    name: str,
    body: Callable[[ir.Var], object],
    *,
    counted: bool = True,
) -> None:
    record, line = ir.Var(name, ir.RECORD), c.line
    count = c.temp(ir.BIGINT, "count") if counted and status.is_kept(c) else None
    if count:
        c.assign(count, build.integer(0))
        status.note_count(c, build.integer(0))

    def visit() -> None:
        if count:
            c.assign(count, ir.Op("+", count, build.integer(1)))
            status.note_count(c, count)
        body(record)

    loops.repeat(
        c, visit, lambda label, inner: ir.ForQuery(line, label, record, prepared.query, inner)
    )

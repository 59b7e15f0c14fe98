"""The calls that run SQL. Their lowerings are imported when a body first uses one."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from plx_py import ir
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, macro, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import dispatch, send
from plx_py.types import Kind, Type

RUBY = RubyFile(__file__)
KERNEL, QUERY, RECORDS = table("Kernel"), table("Query"), table("Records", "Enumerable")
_MACROS = {
    "query": "commands.query",
    "fetch_one fetch_one!": "commands.fetch_one",
    "fetch_value": "commands.fetch_value",
    "perform execute": "commands.perform",
    "return_query": "commands.return_query",
    "commit rollback": "commands.end_transaction",
    "found? row_count": "status.status",
    "open_cursor": "cursors.open_cursor",
    "fetch_from": "cursors.fetch_from",
    "move_cursor": "cursors.move_cursor",
    "close_cursor": "cursors.close_cursor",
    "call": "functions.call_procedure",
}


def _deferred(path: str) -> Any:
    module, _, name = path.partition(".")

    def lowering(*args: object) -> object:
        return getattr(import_module(f"plx_py.lowering.database.{module}"), name)(*args)

    return lowering


for _names, _path in _MACROS.items():
    macro(_names)(_deferred(_path))

KERNEL.ruby("raw", "(Any text)", "text.to_s")
KERNEL.ruby("ident", "(Any name)", '__sql("String", "quote_ident($0)", name.to_s)')

QUERY.python("each", "() {}")(_deferred("streams.each"))
QUERY.python("to_a", "()")(_deferred("streams.to_a"))
QUERY.ruby("size length", "()", "n = 0; each { |row| n += 1 }; n")
QUERY.ruby("empty? blank?", "()", "each { |row| return false }; true")

RECORDS.python("each", "() {}")(_deferred("streams.each_record"))
RECORDS.python("__at", "(Integer index)")(_deferred("streams.record_at"))
RECORDS.python("size length count", "()")(_deferred("streams.count_records"))
RECORDS.ruby("empty? blank?", "()", "size == 0")
RECORDS.ruby("last", "()", "self[-1]")
RECORDS.ruby("[] at", "(Integer i)", "n = i < 0 ? i + size : i; __at(n + 1) if n >= 0 && n < size")
RECORDS.ruby("to_json", "()", "map { |row| row.to_h }.to_json")


RECORDS.ruby("min_by", "() {}", RUBY("best_by", least=True))
RECORDS.ruby("max_by", "() {}", RUBY("best_by", least=False))


@RECORDS.python("to_a", "()")
def _to_a(c: Context, call: Send) -> Value:
    """The author's own `to_a` keeps the rows' fields, where the library needs a real Array."""
    if c.frame.scope.library or call.node is None:
        return inline.ruby(
            c, "items = []; each { |row| items << row }; items", {"self": call.receiver}
        )
    return call.receiver


@converts("Records", "*")
def _from_records(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    source = "rows&.map { |row| row.to_h }"
    return convert(c, inline.ruby(c, source, {"rows": value}), to).slots


@QUERY.views
@RECORDS.views
def _as_array(c: Context, call: Send) -> Value:
    return send(c, call.receiver, "to_a")


@QUERY.intercepts
def _run_first(c: Context, call: Send) -> Value | None:
    """Object's methods would keep the query, or leave it without running it."""
    own = call.name in QUERY.entries or call.name in table("Enumerable").entries
    if call.receiver.kind != Kind.QUERY or own or call.name in ("present?", "to_json"):
        return None
    return dispatch(c, call.but(receiver=send(c, call.receiver, "to_a")))

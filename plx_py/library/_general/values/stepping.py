"""`next` and `peek` of an Enumerator, and the `loop` that StopIteration ends.

An Enumerator has a cursor, which counts the values taken. Over an Array that is an index. Any other
runs again from its start for each value, which is right only if running it changes nothing, and
if nothing that it reads has changed since the last value.
"""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.classes import fields
from plx_py.lowering.classes.lookup import first
from plx_py.lowering.classes.model import world
from plx_py.lowering.heap import events
from plx_py.lowering.heap.shared import counter
from plx_py.lowering.routines import effects
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, literal, members
from plx_py.lowering.walk import dispatch, inline
from plx_py.syntax import mentions
from plx_py.types import Kind

RUBY = RubyFile(__file__)
_RESULT_USED: Fact[()] = Fact()
"""A `loop` gives what the Enumerator that ended it gave."""
_RESULT = "%result"
_LISTS = (Kind.ARRAY, Kind.TUPLE, Kind.SHARED_ARRAY)


def _replayed(c: Context, source: Value, cursor: ir.Expr, taken: Value) -> Value:
    log, start, found = events.log(c), len(c.point.body), list[Value]()
    mark = len(log)
    names = {"source": source, "taken": taken, "keeps_result": literal(c.facts.knows(_RESULT_USED))}
    c.sealed(lambda: found.append(c.snapshot(inline.ruby(c, RUBY("replay"), names))))
    changes = any(event.kind == "change" for event in log[mark:])
    if changes or effects.reach_out(tuple(c.point.body[start:])):
        raise c.refuse(
            "cannot take values one by one from an Enumerator that has effects",
            hint="Use each, first(n) or take_while, or keep the position in an object of your own.",
        )
    count = events.watch(c, [event.subject for event in log[mark:] if event.kind == "read"])
    seen = ir.Index(counter(c, "changes_seen", f"{ir.INTEGER}[]"), cursor)

    def check() -> None:
        moved = sql("$0 > 0 AND $1 IS DISTINCT FROM $2", taken.expr, seen, count)
        c.fail_if(moved, "NotImplementedError", "what this Enumerator reads changed between steps")
        c.assign(seen, count)

    c.point.body[start:start] = c.statements(check)
    return found[0]


def _step(c: Context, call: Send) -> Value:
    source = call.receiver
    if not dispatch.has_cursor(source.type):
        c.facts.learn(dispatch.STEPPED)
        c.impossible()  # Only the type of an earlier round has none.
    items, *args, cursor = members(c, source)
    number = c.freeze(cursor.expr, ir.INTEGER)
    position = ir.Index(counter(c, "taken", f"{ir.INTEGER}[]"), number)
    if call.name == "rewind":
        c.assign(position, build.integer(0))
        return source
    taken = c.snapshot(Value(types.SIZE, (sql("COALESCE($0, 0)", position),)))
    if (
        items.kind in _LISTS
        and source.type.name in ("each", "cycle")
        and all(arg.kind == Kind.NIL for arg in args)
    ):
        names = {"items": items, "taken": taken, "cycles": literal(source.type.name == "cycle")}
        value = c.snapshot(
            inline.ruby(
                c, RUBY("item"), names | {"keeps_result": literal(c.facts.knows(_RESULT_USED))}
            )
        )
    else:
        value = _replayed(c, source, number, taken)
    if call.name == "next":
        events.note(c, "change", None)
        c.assign(position, sql("$0 + 1", taken.expr))
    return value


for _kind in (Kind.ENUMERATOR, Kind.LAZY):
    table(f"#{_kind}").python("next peek rewind", "()")(_step)


@table("Kernel").python("__keep_result", "(Any value)", keeps="value")
def _keep_result(c: Context, call: Send) -> Value:
    fields.static(world(c).main, _RESULT).write(c, call.args[0])
    return NIL


@first("loop")
def _loop(c: Context, call: Send) -> Value | None:
    if call.receiver.type.name != "Kernel" or c.frame.scope.library:
        return None
    if not call.block or not (
        c.facts.knows(dispatch.STEPPED) or "StopIteration" in c.derived(mentions.raised)
    ):
        return None
    start = len(c.point.body)
    cell = fields.static(world(c).main, _RESULT)
    if not call.void:
        c.facts.learn(_RESULT_USED)
        cell.write(c, NIL)
    try:
        inline.ruby(c, RUBY("until_stopped"), {}, call.block, void=True)
    finally:
        if effects.change_database(tuple(c.point.body[start:])):
            raise c.refuse(
                "a loop that changes the database cannot be ended by StopIteration",
                hint="Use break or take_while.",
            )
    return NIL if call.void else cell.read(c)

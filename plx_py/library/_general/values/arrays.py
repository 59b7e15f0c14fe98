"""A shared Array's own methods. The rest are those of any Array, which build on these."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.array import reading
from plx_py.lowering.control import loops
from plx_py.lowering.heap import contents, lists
from plx_py.lowering.heap.shared import Shared, changing, count_to, opened
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, literal
from plx_py.lowering.walk import narrowing
from plx_py.types import Kind

ARRAY = table(Kind.SHARED_ARRAY)

for _kind in (Kind.SHARED_ARRAY, Kind.SHARED_HASH, Kind.SHARED_SET):
    table(_kind).python("size length count", "()")(lambda c, call: opened(c, call.receiver).size(c))
    table(_kind).ruby("empty? blank?", "()", "size == 0")
for _kind in types.CONTENTS:
    table(_kind).ruby("clone", "()", "frozen? ? dup.freeze : dup")
table(Kind.SHARED_STRING).ruby("+@", "()", "frozen? ? dup : self")
table(Kind.SHARED_STRING).ruby("to_s to_str itself", "()", "self")
ARRAY.ruby("to_a to_ary deconstruct", "()", "self")


@ARRAY.python("__holds?", "(String kinds)")
def _holds(c: Context, call: Send) -> Value:
    element = lists.items(opened(c, call.receiver)).current(c)
    return literal(narrowing.has_kind(element, str(call.args[0].literal)))


@ARRAY.python("each each_with_index", "() {}")
def _each(c: Context, call: Send) -> Value:
    array, line, index = opened(c, call.receiver), c.line, c.temp(ir.INTEGER, "i")
    c.assign(index, build.integer(0))

    def step() -> None:
        before = c.snapshot(Value(types.SIZE, (index,)))
        c.assign(index, sql("$0 + 1", index))
        item = lists.items(array).read(c, lists.position(c, array, index))
        call.yields.call(c, item, *[before] * (call.name != "each"), void=True)

    loops.repeat(
        c, step, lambda label, inner: ir.Loop(line, label, ir.Op("<", index, array("size")), inner)
    )
    return array.value


def _at(c: Context, array: Shared, number: ir.Expr) -> Value:
    """The item of this number, counted from 1, or nil."""
    number = c.cheap(number, ir.BIGINT, "n")
    where = sql(
        "CASE WHEN $0 >= 1 AND $0 <= $1 THEN $2 + $0::int END",
        number,
        array("size"),
        array("start"),
    )
    return lists.items(array).read(c, c.freeze(where, ir.INTEGER, "at"), checked=True)


def _number(array: Shared, index: Value) -> ir.Expr:
    known = index.literal
    if index.type.natural:
        return sql("$0::bigint + 1", index.expr)
    if isinstance(known, int):
        return sql("$0 + $1", array("size"), build.integer(known + 1))
    return sql("CASE WHEN $0 < 0 THEN $0::bigint + $1 ELSE $0 END + 1", index.expr, array("size"))


@ARRAY.python("[] at slice", "(Integer index)")
@ARRAY.python(" ".join(reading.ORDINALS), "()")
def _index(c: Context, call: Send) -> Value:
    array = opened(c, call.receiver)
    return _at(
        c,
        array,
        _number(array, call.args[0] if call.args else literal(reading.ORDINALS[call.name])),
    )


@ARRAY.python("__position", "(Integer? position)")
def _at_position(c: Context, call: Send) -> Value:
    return _at(c, opened(c, call.receiver), call.args[0].expr) if call.args[0].slots else NIL


@ARRAY.python("__at", "(Integer index)")
def _certain(c: Context, call: Send) -> Value:
    array = opened(c, call.receiver)
    return lists.items(array).read(
        c, lists.position(c, array, sql("$0::int + 1", call.args[0].expr))
    )


@ARRAY.python("__slice", "(Integer start, Integer count)")
def _slice(c: Context, call: Send) -> Value:
    array = opened(c, call.receiver)
    start = c.freeze(sql("LEAST($0, $1)", call.args[0].expr, array("size")), ir.INTEGER, "start")
    return lists.part(
        c, array, start, sql("LEAST($0, $1 - $2)::int", call.args[1].expr, array("size"), start)
    )


@ARRAY.python("<< push append", "(Any item)")
def _push(c: Context, call: Send) -> Value:
    array = changing(c, call.receiver)
    lists.push(c, array, call.args[0])
    return array.value


@ARRAY.python("unshift prepend", "(Any item)")
def _unshift(c: Context, call: Send) -> Value:
    array = changing(c, call.receiver)
    lists.unshift(c, array, call.args[0])
    return array.value


@ARRAY.python("__set", "(Integer index, Any item)")
def _set(c: Context, call: Send) -> Value:
    array = changing(c, call.receiver)
    item = lists.items(array).prepared(c, call.args[1])
    lists.items(array).put(c, item, lists.position(c, array, sql("$0::int + 1", call.args[0].expr)))
    return item


@ARRAY.python("[]=", "(Integer index, Any item)")
def _store(c: Context, call: Send) -> Value:
    index, array = call.args[0], changing(c, call.receiver)
    items = lists.items(array)
    gaps = not (isinstance(index.literal, int) and index.literal <= 0)
    if gaps:
        items.admit(c, types.NIL)
    item = items.prepared(c, call.args[1])
    position = build.typed(build.helper("ary_store_position", array("size"), index.expr))
    inside = sql("$0 >= 0 AND $0 < $1", index.expr, array("size"))
    number = c.temp(ir.INTEGER, "n")

    def pad(n: ir.Expr) -> None:
        items.write(c, NIL, lists.position(c, array, sql("$0 + $1", array("size"), n)))

    def grow() -> None:
        lists.make_room(c, array, number)
        if gaps:
            count_to(c, sql("$0 - $1 - 1", number, array("size")), pad)
        c.assign(array("size"), number)

    def elsewhere() -> None:
        c.assign(number, position)
        c.emit(ir.If(c.line, ir.Op(">", number, array("size")), c.statements(grow)))

    usual = c.statements(lambda: c.assign(number, sql("$0 + 1", index.expr)))
    c.emit(ir.If(c.line, inside, usual, c.statements(elsewhere)))
    items.put(c, item, lists.position(c, array, number))
    return call.args[1]


@ARRAY.python("pop shift", "()")
def _take_end(c: Context, call: Send) -> Value:
    array = changing(c, call.receiver)
    item = _at(c, array, array("size") if call.name == "pop" else build.integer(1))
    c.emit(
        ir.If(
            c.line,
            sql("$0 > 0", array("size")),
            c.statements(lambda: lists.shorten(c, array, front=call.name == "shift")),
        )
    )
    return item


@ARRAY.python("replace", "(Array other)")
def _replace(c: Context, call: Send) -> Value:
    contents.store(c, call.receiver, call.args[0])
    return call.receiver


ARRAY.ruby("concat", "(Array other)", "other.each { |x| self << x }; self")
ARRAY.ruby("map! collect!", "() {}", "each_with_index { |x, i| __set(i, yield(x)) }; self")
ARRAY.ruby("include? member?", "(Any item)", "any? { |x| x == item }")
ARRAY.ruby("index find_index", "(Any item)", "index { |x| x == item }")
ARRAY.ruby("[] slice", "(Range range)", reading.RUBY("span", "slice_span"))
ARRAY.ruby("==", "(Any other)", reading.RUBY("equal"))

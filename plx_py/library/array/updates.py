"""Making an Array, and changing one in place."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.array import reading
from plx_py.library.array.reading import position
from plx_py.lowering.objects import arrays, mutation
from plx_py.lowering.objects.mutation import current, mutating
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value

RUBY = RubyFile(__file__)
ARRAY, NEW = table("Array"), table("Array.")
_SPAN = reading.RUBY("span", "check_span")
_NEGATIVE = 'raise ArgumentError, "negative array size" if count < 0'

NEW.ruby("new", "()", "[]")
NEW.ruby("new", "(Integer count, Any item = nil)", f"{_NEGATIVE}; Array.__filled(count, item)")
NEW.ruby("new", "(Array items)", "items.dup")
NEW.ruby(
    "new", "(Integer count) {}", f"{_NEGATIVE}; out = []; count.times {{ out << yield(_1) }}; out"
)
NEW.ruby("[]", "(*Any items)", "items")
NEW.ruby("wrap", "(Any value)", "value.nil? ? [] : value.is_a?(Array) ? value.to_a : [value]")


@NEW.python("__filled", "(Integer count, Any item)", keeps="item")
def _filled(c: Context, call: Send) -> Value:
    count, item = call.args
    type = types.array(item.type)
    slots = arrays.boxed(convert(c, item, type.element))
    sizes = ir.ArrayOf((build.cast(count.expr, ir.INTEGER),), f"{ir.INTEGER}[]")
    filled = tuple(
        build.builtin("array_fill", build.cast(slot, of[:-2]), sizes, type=of)
        for slot, of in zip(slots, type.slots, strict=True)
    )
    shares = item.shares | sharing.REPEATED if item.type.mutable else sharing.NOTHING
    return Value(type, filled, sharing.under(shares, sharing.ANY))


@ARRAY.python("<< push append", "(Any item)", keeps="item")
def _push(c: Context, call: Send) -> Value:
    return arrays.push(c, call.receiver, call.args[0])


@ARRAY.python("concat", "(Array other)")
def _concat(c: Context, call: Send) -> Value:
    """One item at a time, which the server does in place."""
    other = call.args[0]
    stores = [(sharing.ANY, Value(other.type.element, (), sharing.inside(other.shares)))]
    with mutating(c, call.receiver, other.type, stores=stores) as target:
        arrays.walk(c, other, lambda item: arrays.append(c, target, item))
    return current(c, target)


ARRAY.ruby("push append", "(*Any items)", "concat(items)")
ARRAY.ruby("concat", "(*Array others)", "concat(others.flatten(1))")
ARRAY.ruby("unshift prepend", "(*Any items)", "replace(items + self)")


@ARRAY.python("[]=", "(Integer index, Any item)", keeps="item")
def _store(c: Context, call: Send) -> Value:
    index, item = call.args
    known = index.literal
    leaves_no_gap = isinstance(known, int) and known <= 0
    holds = types.array(item.type if leaves_no_gap else item.type.or_nil)
    stores = [(sharing.ANY, item)]
    with mutating(c, call.receiver, holds, stores=stores, displaces=sharing.ANY) as target:
        count = arrays.length(target).expr
        if index.type.natural:
            where = position(target, index)
        else:
            where = build.typed(build.helper("ary_store_position", count, index.expr))
        where = c.cheap(where, ir.INTEGER, "at")
        if not leaves_no_gap:
            # An empty SQL array would start at whichever position is set first.
            item = c.snapshot(item) if len(target.slots) > 1 else item
            pad = c.statements(lambda: _pad(c, target))
            c.emit(ir.If(c.line, sql("$0 = 0", count), pad))
        arrays.Element(index=where).write(c, target, item)
    return item


def _pad(c: Context, target: Value) -> None:
    nulls = [ir.ArrayOf((build.null(slot[:-2]),), slot) for slot in target.type.slots]
    c.assign_all(target.slots, nulls)


@ARRAY.python("replace", "(Array other)")
def _replace(c: Context, call: Send) -> Value:
    return mutation.replace(c, call.receiver, call.args[0])


@ARRAY.python("pop shift", "()")
def _take_end(c: Context, call: Send) -> Value:
    array = call.receiver
    if call.name == "pop":
        where, rest = c.cheap(arrays.length(array).expr, ir.INTEGER), "$0[:cardinality($0) - 1]"
    else:
        where, rest = build.integer(1), "$0[2:]"
    item = arrays.taken(c, array, arrays.element(c, array, where))
    with mutating(c, array, displaces=sharing.ANY) as target:
        c.assign_all(target.slots, [sql(rest, slot) for slot in target.slots])
    return item


@ARRAY.python("delete_at slice!", "(Integer index)")
def _delete_at(c: Context, call: Send) -> Value:
    array = call.receiver
    where = c.freeze(position(array, call.args[0]), ir.INTEGER, "at")
    item = arrays.taken(c, array, arrays.element(c, array, where))
    with mutating(c, array, displaces=sharing.ANY) as target:
        c.assign_all(target.slots, arrays.without(target, where).slots)
    return item


ARRAY.ruby("[]=", "(Float index, Any item)", "self[index.to_i] = item")
ARRAY.ruby("clear", "()", "replace([])")
ARRAY.ruby("pop", "(Integer count)", "out = last(count); replace(first(size - out.size)); out")
ARRAY.ruby("shift", "(Integer count)", "out = first(count); replace(drop(count)); out")
ARRAY.ruby("__splice", "(Integer start, Integer count, Any items)", RUBY("splice"))
ARRAY.ruby("[]=", "(Integer start, Integer count, Any items)", RUBY("store"))
ARRAY.ruby("[]=", "(Range range, Any items)", _SPAN + RUBY("splice_span"))
ARRAY.ruby("insert", "(Integer index, *Any items)", RUBY("insert"))
ARRAY.ruby("slice!", "(Integer start, Integer count)", RUBY("cut_count", "cut"))
ARRAY.ruby("slice!", "(Range range)", reading.RUBY("span") + RUBY("cut_span", "cut"))
ARRAY.ruby("delete", "(Any item)", RUBY("delete"))
ARRAY.ruby("delete", "(Any item) {}", RUBY("delete"))

ARRAY.ruby("fill", "(Any item)", "replace(Array.new(size, item))")
ARRAY.ruby(
    "fill",
    "() {}",
    "__interruptible? ? fill(0) { |i| yield i } : replace(Array.new(size) { |i| yield i })",
)
ARRAY.ruby("fill", "(Any item, Range range)", "fill(range) { item }")
ARRAY.ruby(
    "fill", "(Any item, Integer? start, Integer? count = nil)", "fill(start, count) { item }"
)
ARRAY.ruby("fill", "(Integer? start, Integer? count = nil) {}", RUBY("fill"))
ARRAY.ruby("fill", "(Range range) {}", _SPAN + RUBY("fill_span"))

ARRAY.ruby("sort!", "() {}", "replace(sort { |a, b| yield a, b })")
ARRAY.ruby("sort_by!", "() {}", "replace(sort_by { |x| yield x })")
ARRAY.ruby("rotate!", "(Integer count = 1)", "replace(rotate(count))")
for _name in ("sort", "reverse", "shuffle", "compact_blank"):
    ARRAY.ruby(f"{_name}!", "()", f"replace({_name})")
_IF_SHORTER = "before = size; replace({}); self if size < before"
ARRAY.ruby("compact!", "()", _IF_SHORTER.format("compact"))
ARRAY.ruby("uniq!", "()", _IF_SHORTER.format("uniq"))
ARRAY.ruby("uniq!", "() {}", _IF_SHORTER.format("uniq { |x| yield x }"))
ARRAY.ruby(
    "flatten!",
    "()",
    "nested = any? { |x| x.is_a?(Array) }; replace(flatten); self if nested",
)


@ARRAY.python("__set", "(Integer index, Any item)", keeps="item")
def _set(c: Context, call: Send) -> Value:
    """Replace an element that is there."""
    index, item = call.args
    stores = [(sharing.ANY, item)]
    holds = types.array(item.type)
    with mutating(c, call.receiver, holds, stores=stores, displaces=sharing.ANY) as target:
        where = c.cheap(sql("$0::int + 1", index.expr), ir.INTEGER, "at")
        arrays.Element(index=where).write(c, target, item)
    return item

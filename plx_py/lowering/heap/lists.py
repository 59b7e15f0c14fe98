"""How a shared Array is stored: a start, a size and room in its region's items.

One that outgrows its room moves to the end, with twice as much. No SQL array is sliced or copied
whole, since the server would copy all of one that was just written.
"""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.heap.cells import Cell, Region
from plx_py.lowering.heap.shared import Shared, count_to, next_number
from plx_py.lowering.objects import arrays
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import Value, members
from plx_py.types import Kind, Type

_NONE = build.integer(0)


def items(array: Shared) -> Cell:
    return array.region.cell("items")


def content_type(c: Context, region: Region) -> Type:
    return types.array(region.cell("items").current(c))


def new(c: Context, region: Region, content: Value) -> Shared:
    """Of a settled Array or Tuple."""
    array = Shared(region, next_number(c, region.variable("count", ir.INTEGER)))
    size = _size_of(c, content)
    _reserve(c, array, size)
    _fill(c, array, content, size)
    return array


def replace(c: Context, array: Shared, content: Value) -> None:
    size = _size_of(c, content)
    roomier = c.statements(lambda: _reserve(c, array, sql("$0 * 2", size)))
    c.emit(ir.If(c.line, ir.Op(">", size, array("room")), roomier))
    _fill(c, array, content, size)


def _size_of(c: Context, content: Value) -> ir.Expr:
    if content.kind == Kind.TUPLE or content.type.element is types.NEVER:
        return build.integer(len(content.type.args) if content.kind == Kind.TUPLE else 0)
    return c.freeze(arrays.length(content).expr, ir.INTEGER, "size")


def _reserve(c: Context, array: Shared, room: ir.Expr, spare: ir.Expr = _NONE) -> None:
    """`spare` is the room before the items."""
    used = array.region.variable("used", ir.INTEGER)
    start = sql("COALESCE($0, 0)", used)
    c.assign(array("room"), room)
    c.assign(array("start"), start if spare is _NONE else sql("$0 + $1", start, spare))
    if "unshifted" in array.region.flags:
        c.assign(array("spare"), spare)
    if room != _NONE:
        c.assign(used, sql("$0 + $1", array("start"), array("room")))


def _fill(c: Context, array: Shared, content: Value, size: ir.Expr) -> None:
    c.assign(array("size"), size)
    if size == build.integer(0):
        return
    start = c.freeze(array("start"), ir.INTEGER, "start")

    def write(n: ir.Expr, item: Value) -> None:
        items(array).write(c, item, sql("$0 + $1", start, n))

    if content.kind == Kind.TUPLE:
        for n, item in enumerate(members(c, content), 1):
            write(build.integer(n), item)
    else:
        count_to(c, size, lambda n: write(n, arrays.element(c, content, n, checked=False)))


def _move(c: Context, array: Shared, room: ir.Expr, spare: ir.Expr = _NONE) -> None:
    old = c.freeze(array("start"), ir.INTEGER, "old")
    _reserve(c, array, room, spare)
    start = c.freeze(array("start"), ir.INTEGER, "start")
    slots = items(array).storage(items(array).current(c), indexed=True)

    def copy(n: ir.Expr) -> None:
        for slot in slots:
            to, source = (ir.Index(slot, sql("$0 + $1", at, n)) for at in (start, old))
            c.assign(to, source)

    count_to(c, array("size"), copy)


def make_room(c: Context, array: Shared, size: ir.Expr) -> None:
    """For as many items as a cheap `size` says."""
    move = c.statements(lambda: _move(c, array, sql("$0 * 2 + 2", size)))
    c.emit(ir.If(c.line, ir.Op(">", size, array("room")), move))


def position(c: Context, array: Shared, number: ir.Expr) -> ir.Expr:
    """Where the item is that has this number, counted from 1."""
    return c.freeze(sql("$0 + $1", array("start"), number), ir.INTEGER, "at")


def push(c: Context, array: Shared, item: Value) -> None:
    item = items(array).prepared(c, item)
    size = c.freeze(sql("$0 + 1", array("size")), ir.INTEGER, "size")
    make_room(c, array, size)
    c.assign(array("size"), size)
    items(array).put(c, item, position(c, array, size))


def unshift(c: Context, array: Shared, item: Value) -> None:
    """Where there is no room before the items, they move, with as much of it as they take."""
    item = items(array).prepared(c, item)
    array.region.flag(c, "unshifted")
    spare = sql("$0 + 1", array("size"))
    c.emit(
        ir.If(
            c.line,
            sql("$0 = 0", array("spare")),
            c.statements(lambda: _move(c, array, spare, spare)),
        )
    )
    for name, op in (("start", "-"), ("spare", "-"), ("room", "+"), ("size", "+")):
        c.assign(array(name), sql(f"$0 {op} 1", array(name)))
    items(array).put(c, item, position(c, array, build.integer(1)))


def shorten(c: Context, array: Shared, *, front: bool) -> None:
    changes = [("size", "-"), ("start", "+"), ("room", "-"), ("spare", "+")]
    for name, op in changes[: 3 + ("unshifted" in array.region.flags) if front else 1]:
        c.assign(array(name), sql(f"$0 {op} 1", array(name)))


def part(c: Context, array: Shared, skipped: ir.Expr, count: ir.Expr) -> Value:
    """A new plain Array of some of the items, all of which are there."""
    type = content_type(c, array.region)
    if type.element is types.NEVER:
        return arrays.empty(type)
    start = (
        array("start") if skipped == build.integer(0) else sql("$0 + $1", array("start"), skipped)
    )
    slots = items(array).storage(type.element, indexed=True) or (build.null(type.slots[0]),)
    taken = (
        build.helper("heap_items", slot, start, count, type=of)
        for slot, of in zip(slots, type.slots, strict=True)
    )
    marks = items(array).root().origin.mark if type.element.mutable else sharing.NOTHING
    return c.snapshot(Value(type, tuple(taken), sharing.under(marks, sharing.ANY)))


def load(c: Context, array: Shared) -> Value:
    return part(c, array, build.integer(0), array("size"))

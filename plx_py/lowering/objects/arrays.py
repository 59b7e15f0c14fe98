"""How an Array is stored: building one, reading and writing an element, and walking it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from plx_py import ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.control import branches, jumps, loops, variables
from plx_py.lowering.objects import erasure
from plx_py.lowering.objects.mutation import current, mutating
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.targets import Target
from plx_py.lowering.state.values import (
    NIL,
    Step,
    Value,
    affects,
    descend,
    is_nil,
    literal,
    members,
    scalar,
)
from plx_py.types import Kind, Type

CHANGED_WHILE_WALKED: Fact[Hashable] = Fact()
"""The body of the loop at this site changes the collection that it walks."""


def box(slot: ir.Expr, type: str) -> ir.Expr:
    """A slot of SQL type `type`, as an element of `types.array_slot(type)`."""
    if not type.endswith("[]"):
        return slot
    wrapper, inner = types.box_of(type)
    return ir.Cast(ir.Form("ROW", (slot if inner == type else ir.Cast(slot, inner),)), wrapper)


def unbox(element: ir.Expr, type: str) -> ir.Expr:
    if not type.endswith("[]"):
        return element
    inner = ir.Field(element, "v", type=types.box_of(type)[1])
    return inner if inner.type == type else ir.Cast(inner, type)


def boxed(item: Value) -> tuple[ir.Expr, ...]:
    """What an item adds to each slot of an Array of its own type."""
    return tuple(map(box, item.slots, item.type.slots)) or (build.null(ir.BOOLEAN),)


def unboxed(type: Type, elements: Sequence[ir.Expr]) -> Value:
    """The item of this type that these SQL elements hold."""
    slots = tuple(map(unbox, elements, type.slots))
    if type.presence == -1 and slots and not type.nil:
        slots = (*slots[:-1], build.TRUE)
    return Value(type, slots)


def empty(type: Type) -> Value:
    return Value(type.not_nil, tuple(ir.Lit("{}", slot) for slot in type.slots))


def length(array: Value) -> Value:
    first = array.slots[0]
    if isinstance(first, ir.ArrayOf) and all(map(build.is_cheap, first.items)):
        return literal(len(first.items))
    return scalar(types.SIZE, build.builtin("cardinality", first, type=ir.INTEGER))


def rebuilt(array: Value, make: Callable[[ir.Expr], ir.Expr]) -> Value:
    """A new Array of some of the same elements, made by doing the same to each slot."""
    slots = tuple(
        replace(made, type=type) if isinstance(made := make(slot), ir.Call) else made
        for slot, type in zip(array.slots, array.type.slots, strict=True)
    )
    return Value(array.type, slots, sharing.copied(array.shares))


def pick(array: Value, positions: ir.Expr) -> Value:
    """The elements of a settled Array at these positions, no two of which are the same."""
    return rebuilt(array, lambda slot: build.helper("ary_pick", slot, positions))


def without(array: Value, position: ir.Expr) -> Value:
    """A settled Array but for the element at a cheap position."""
    return rebuilt(array, lambda slot: sql("array_cat($0[:$1 - 1], $0[$1 + 1:])", slot, position))


def taken(c: Context, collection: Value, item: Value) -> Value:
    """A copy of a part that is about to leave its collection."""
    holders = {other for mine, other, _ in collection.shares if not mine and other is not None}
    copy = c.snapshot(item)
    return Value(copy.type, copy.slots, frozenset(s for s in item.shares if s[1] not in holders))


@frozen
class Element(Step):
    """An Array's element at an `index` counted from 1. It is nil past either end if `checked`."""

    checked: bool = False

    def view(self, parent: Type) -> Type:
        if parent.kind == Kind.JSON:
            return types.array(parent.or_nil)
        return types.as_array(parent) if parent.kind == Kind.TUPLE else parent

    def widen(self, parent: Type, child: Type) -> Type:
        return types.array(child)

    def read(self, c: Context, parent: Value) -> Value:
        assert self.index is not None
        type = parent.type.element.or_nil if self.checked else parent.type.element
        if type is types.NEVER:
            c.impossible()
        return unboxed(type, [ir.Index(slot, self.index) for slot in parent.slots])

    def write(self, c: Context, parent: Value, child: Value) -> None:
        assert self.index is not None
        item = c.settle(convert(c, child, parent.type.element))
        c.assign_all([ir.Index(slot, self.index) for slot in parent.slots], boxed(item))


def element(c: Context, array: Value, index: ir.Expr, *, checked: bool = True) -> Value:
    """The element of a settled Array at a SQL index, which must be cheap if it has many slots."""
    return descend(c, array, Element(index=index, checked=checked))


def append(c: Context, target: Value, item: Value) -> None:
    """Add a settled item to an Array whose slots are assignable."""
    item = convert(c, item, target.type.element)
    grown = map(build.builtin, ["array_append"] * len(target.slots), target.slots, boxed(item))
    c.assign_all(target.slots, list(grown))


def push(c: Context, receiver: Value, item: Value) -> Value:
    """`receiver << item`."""
    item = erasure.erase(c, item)
    with mutating(c, receiver, types.array(item.type), stores=[(sharing.ANY, item)]) as target:
        append(c, target, item)
    return current(c, target)


def each(c: Context, array: Value, body: Callable[[Value, ir.Expr], object]) -> None:
    """Run `body(item, sql_index)` for each element, seeing changes to the Array as Ruby does."""
    array = c.settle(array)

    def plain() -> None:
        if array.type.element is not types.NEVER:
            count(c, array, lambda at: body(element(c, array, at, checked=False), at))

    watching(c, array, plain, lambda: _each_live(c, array, body))


def count(c: Context, array: Value, body: Callable[[ir.Expr], object]) -> None:
    """Run `body(sql_index)` for each position of a settled Array, Hash or Set."""
    loops.count(c, literal(1), length(array), lambda at: body(at.expr))


def watching(
    c: Context, collection: Value, plain: Callable[[], None], live: Callable[[], None]
) -> None:
    """Emit the `plain` loop over a collection, or the `live` one if its body changes that."""
    site = c.site()
    if c.facts.knows(CHANGED_WHILE_WALKED, site):
        live()
        return
    written, changes = len(c.written), len(c.changes)
    plain()
    used = {var for slot in collection.slots for var in build.variables_in(slot)}
    if not used.isdisjoint(c.written[written:]) or any(
        affects(change.holders, collection) for change in c.changes[changes:]
    ):
        c.facts.learn(CHANGED_WHILE_WALKED, site)


def _each_live(c: Context, array: Value, body: Callable[[Value, ir.Expr], object]) -> None:
    held = variables.hold(c, array, "items")
    index = c.temp(ir.INTEGER, "i")
    c.assign(index, build.integer(0))

    def step(done: Target) -> None:
        now = variables.read(c, held)
        now = c.settle(convert(c, now, Element().view(now.type)))
        ended = ir.Op(">=", index, length(now).expr)
        branches.when(c, ended, lambda: jumps.jump(c, done, NIL))
        c.assign(index, ir.Op("+", index, build.integer(1)))
        body(element(c, now, index, checked=False), index)

    jumps.with_target(c, "each", lambda done: loops.forever(c, lambda: step(done)), void=True)


def of(c: Context, items: Sequence[Value], type: Type) -> tuple[ir.Expr, ...]:
    """The slots of an Array of these items, evaluated in order."""
    if not items:
        return empty(type).slots
    if (
        len(type.slots) > 1
        or any(not item.type.sql for item in items)
        or type.element.kind == Kind.JSON
    ):
        items = [c.settle(item) for item in items]
    rows = [boxed(convert(c, item, type.element)) for item in items]
    return tuple(
        ir.ArrayOf(tuple(row[n] for row in rows), slot) for n, slot in enumerate(type.slots)
    )


@converts("Tuple", "Array")
def _tuple_to_array(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    if value.parts is None:
        value = c.settle(value)
    return unless_nil(value, of(c, members(c, value.but(value.type.not_nil)), to))


@converts("Array", "Array")
def _array_to_array(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    source = value.type.element
    if source is types.NEVER:
        return unless_nil(c.settle(value), empty(to).slots)
    if source.sql and to.element.sql and not (source.indirect or to.element.indirect):
        probe = Value(source, (ir.Ref(ir.Var("probe", source.sql)),))
        results: list[ir.Expr] = []
        if not c.statements(lambda: results.extend(convert(c, probe, to.element).slots)):
            if results == [probe.expr]:
                return value.slots
            if results == [ir.Cast(probe.expr, to.element.sql)]:
                return (ir.Cast(value.expr, to.slots[0]),)
    value = c.settle(value)
    result = c.temps(to, "items")
    c.assign_all(result.slots, unless_nil(value, empty(to).slots))
    walk(c, value, lambda item: append(c, result, c.settle(item)))
    return result.slots


def walk(c: Context, array: Value, body: Callable[[Value], object]) -> None:
    """As `each` over a settled Array, or nil, for a body that runs no Ruby code."""
    if array.type.element is types.NEVER:
        return
    index = ir.Var("i", ir.INTEGER, "counter")
    c.point.loops += 1
    try:
        inner = c.statements(lambda: body(element(c, array, ir.Ref(index), checked=False)))
    finally:
        c.point.loops -= 1
    loop = ir.ForRange(c.line, ir.Label("each"), index, build.integer(1), length(array).expr, inner)
    c.emit(ir.If(c.line, build.negate(is_nil(array)), (loop,)) if array.type.nil else loop)

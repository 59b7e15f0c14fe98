"""What shared Arrays, Hashes, Sets and Strings have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.heap import events, origins
from plx_py.lowering.heap.cells import Region, region_of
from plx_py.lowering.state.context import Context, lasting
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.values import Value, is_nil
from plx_py.types import Type

_COUNTERS: Memo[str, ir.Ref] = Memo()


class Shared(NamedTuple):
    """A collection on the heap. Nothing changes its cheap `handle`."""

    region: Region
    handle: ir.Expr

    def __call__(self, name: str) -> ir.Expr:
        """Its number of this name, such as its size."""
        return self.region.at(name, self.handle)

    @property
    def value(self) -> Value:
        return Value(types.handle(self.region.kind, self.region), (self.handle,))

    @property
    def frozen(self) -> ir.Expr:
        return ir.Index(self.region.variable("frozen", f"{ir.BOOLEAN}[]"), self.handle)

    def size(self, c: Context) -> Value:
        return Value(types.SIZE, (c.freeze(self("size"), ir.INTEGER, "size"),))


def opened(c: Context, value: Value) -> Shared:
    """What a handle that is not nil leads to."""
    region = region_of(c, value.type)
    events.note(c, "read", region)
    return Shared(region, c.freeze(value.slots[0], ir.INTEGER, "handle"))


def changing(c: Context, value: Value) -> Shared:
    """As `opened`, to be changed."""
    shared = opened(c, value)
    events.note_change(c, shared.region)
    origins.note_change(c, shared.region)
    check_not_frozen(c, shared.value)
    return shared


def check_not_frozen(c: Context, value: Value) -> None:
    """Of a settled handle."""
    shared = Shared(region_of(c, value.type), value.slots[0])
    if "frozen" in shared.region.flags:
        message = f"can't modify frozen {value.type.class_name}"
        c.fail_if(ir.Unary("IS TRUE", shared.frozen), "FrozenError", message)


def counter(c: Context, name: str, type: str = ir.INTEGER) -> ir.Ref:
    """A variable of the heap's own."""
    kept = c.memo(_COUNTERS)
    return kept.get(name) or kept.setdefault(name, lasting(name, type))


def next_number(c: Context, counter: ir.Expr, name: str = "handle") -> ir.Expr:
    c.assign(counter, sql("COALESCE($0, 0) + 1", counter))
    return c.freeze(counter, ir.INTEGER, name)


def unless_nil(c: Context, value: Value, type: Type, make: Callable[[Value], Value]) -> Value:
    """`make(value)`, which has this type, or nil for nil."""
    value = c.settle(value)
    if not value.type.nil:
        return make(value)
    result = c.temps(type.or_nil)

    def fill() -> None:
        made = make(value.but(value.type.not_nil))
        if made.type.slots != type.slots:
            c.facts.changed = True  # The region has grown, so this round's code is dropped.
            return
        c.assign_all(result.slots, made.slots)
        result.shares = made.shares

    absent = c.statements(lambda: c.assign_all(result.slots, [*map(build.null, type.slots)]))
    c.emit(ir.If(c.line, is_nil(value), absent, c.statements(fill)))
    return result


def looping(c: Context, make: Callable[[], object]) -> ir.Body:
    """The body of a loop of the compiler's own."""
    c.point.loops += 1
    try:
        return c.statements(make)
    finally:
        c.point.loops -= 1


def count_to(c: Context, last: ir.Expr, body: Callable[[ir.Expr], object]) -> None:
    index = ir.Var("i", ir.INTEGER, "counter")
    inner = looping(c, lambda: body(ir.Ref(index)))
    c.emit(ir.ForRange(c.line, ir.Label("each"), index, build.integer(1), last, inner))

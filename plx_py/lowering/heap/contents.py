"""Copying a value onto the heap, and the content of a shared collection back into slots."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.heap import lists, origins, recycling, tables
from plx_py.lowering.heap.cells import Region, region_of
from plx_py.lowering.heap.shared import Shared, changing, next_number, opened, unless_nil
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.convert import unless_nil as nil_like
from plx_py.lowering.state.values import Value
from plx_py.types import Kind, Type

_FROZEN_CONSTANTS = [
    f"Date::{short}{unit}NAMES" for short in ("", "ABBR_") for unit in ("DAY", "MONTH")
]


def _text(shared: Shared) -> ir.Expr:
    return ir.Index(shared.region.variable("text", f"{ir.TEXT}[]"), shared.handle)


def content_type(c: Context, type: Type) -> Type:
    """Of what a handle leads to."""
    if type.kind == Kind.SHARED_STRING:
        return types.STRING.but(nil=type.nil)
    storage = lists if type.kind == Kind.SHARED_ARRAY else tables
    content: Type = storage.content_type(c, region_of(c, type))
    return content.but(nil=type.nil)


def load(c: Context, value: Value) -> Value:
    """A copy, with the same elements, of what a handle leads to."""

    def copy(present: Value) -> Value:
        shared = opened(c, present)
        if value.kind == Kind.SHARED_STRING:
            return Value(types.STRING, (c.freeze(_text(shared), ir.TEXT, "text"),))
        return (lists.load if value.kind == Kind.SHARED_ARRAY else tables.load)(c, shared)

    return c.settle(unless_nil(c, value, content_type(c, value.type), copy))


def lend(c: Context, value: Value) -> Value:
    """As `load`, for a copy that stands for the collection, and so may go out of date."""
    copy, region = load(c, value), region_of(c, value.type)
    region.flags.add("lent")
    copy.shares |= region.origin.mark
    return copy


def store(c: Context, value: Value, content: Value) -> None:
    """Give a shared collection new content."""
    content = c.settle(content)
    shared = changing(c, value)
    if value.kind == Kind.SHARED_STRING:
        c.assign(_text(shared), content.expr)
    elif value.kind == Kind.SHARED_ARRAY:
        lists.replace(c, shared, content)
    else:
        tables.clear(c, shared)
        tables.fill(c, shared, content)


def new(c: Context, region: Region, content: Value) -> Shared:
    """A new collection in a region, of a settled value."""
    recycling.note_new(c, region)
    if region.kind != Kind.SHARED_STRING:
        return (lists.new if region.kind == Kind.SHARED_ARRAY else tables.new)(c, region, content)
    shared = Shared(region, next_number(c, region.variable("count", ir.INTEGER)))
    c.assign(_text(shared), content.expr)
    return shared


@converts("Array Tuple", "SharedArray")
@converts("Hash Shape", "SharedHash")
@converts("Set", "SharedSet")
@converts("String", "SharedString")
def _onto_heap(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    region = region_of(c, to)
    origins.adopt(c, value, to, region)

    def allocate(content: Value) -> Value:
        shared = new(c, region, content)
        if value.shares >= sharing.FROZEN and (
            value.kind == Kind.STRING or c.mentions("frozen?", "FrozenError", *_FROZEN_CONSTANTS)
        ):
            region.flag(c, "frozen")
            c.assign(shared.frozen, build.TRUE)
        return shared.value

    return unless_nil(c, value, to, allocate).slots


@converts(" ".join(types.CONTENTS), "*")
def _off_heap(c: Context, value: Value, to: Type) -> Value | None:
    if to.kind in (Kind.UNION, Kind.JSON) or to.kind in types.HANDLES:
        return None
    return convert(c, lend(c, value), to)


def in_place_of(c: Context, copy: Value, shared: Value) -> Value:
    """A shared collection, where a method gave its copy or else nil."""
    copy = c.settle(copy)
    return Value(shared.type.but(nil=copy.type.nil), nil_like(copy, shared.slots))

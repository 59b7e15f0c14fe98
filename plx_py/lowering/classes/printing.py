"""Printing what contains itself, as in `[1, [...]]`."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.control import branches
from plx_py.lowering.heap import origins
from plx_py.lowering.heap.shared import counter
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import dispatch
from plx_py.types import Kind, Type

NAMES = ("inspect", "to_s")
MARKERS = {Kind.SHARED_ARRAY: "[...]", Kind.SHARED_HASH: "{...}", Kind.SHARED_SET: "#<Set: {...}>"}
RECURSES: Fact[()] = Fact()
"""Some printing may come back to a value of its own type."""


def _is_watched(c: Context) -> bool:
    return c.facts.knows(RECURSES) and not c.mentions("throw")


def _holds_handles(type: Type) -> bool:
    return any(arg.kind in types.HANDLES or _holds_handles(arg) for arg in type.args)


def _depth(c: Context) -> ir.Ref:
    return counter(c, "printing_depth")


def _lost(c: Context) -> ir.Ref:
    return counter(c, "printing_failed", ir.BOOLEAN)


def share(c: Context, value: Value) -> None:
    """A collection in slots that could be part of a circle needs an identity."""
    if _is_watched(c) and _holds_handles(value.type) and origins.can_share(value.type):
        origins.demand(c, value)


def once(c: Context, value: Value, marker: Callable[[], Value], show: Callable[[], Value]) -> Value:
    """`show()`, unless this settled value is being shown already."""
    if not _is_watched(c) or not (value.kind in types.HANDLES or _holds_handles(value.type)):
        return show()
    path, depth = counter(c, "printing", f"{ir.BIGINT}[]"), _depth(c)
    id = c.snapshot(dispatch.send(c, value, "__id__")).expr

    def first() -> Value:
        c.assign(depth, sql("COALESCE($0, 0) + 1", depth))
        c.assign(ir.Index(path, depth), id)
        text = c.snapshot(show())
        c.assign(ir.Index(path, depth), ir.Lit(None, ir.BIGINT))
        c.assign(depth, sql("$0 - 1", depth))
        return text

    again = build.both(ir.Op("= ANY", id, path), ir.Unary("IS NULL", _lost(c)))
    return branches.choose(c, branches.cond(c, ir.Unary("IS TRUE", again)), marker, first)


def note_error(c: Context) -> None:
    """An error may leave ids on the path. From then on a circle raises SystemStackError."""
    if _is_watched(c):
        lost = c.statements(lambda: c.assign(_lost(c), build.TRUE))
        c.emit(ir.If(c.line, sql("$0 > 0", _depth(c)), lost))

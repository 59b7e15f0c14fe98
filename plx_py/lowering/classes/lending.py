"""JSON and rows hold copies of the shared collections and objects that are put in them.

Such a copy has the mark of each region and class that it was made from, at any depth. A change
to one of those leaves the variables that have its mark stale.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import is_

from plx_py import types
from plx_py.lowering.classes.model import Class, classes_of
from plx_py.lowering.heap import contents, origins
from plx_py.lowering.heap.cells import Region, region_of
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.sharing import Shares
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value
from plx_py.types import Kind, Type

_DEEPEST = 4
_STAND_INS: Memo[Class, Region] = Memo()
"""A region without contents stands for the objects of a class."""


def marks(c: Context, type: Type) -> Shares:
    """Those of a copy that is being made of a value of this type."""
    found = sharing.NOTHING
    for region, depth in _regions(c, type, 0, set()):
        region.flag(c, "lent")
        found |= sharing.under(region.origin.mark, *[sharing.ANY] * depth)
    return found


def lent(c: Context, value: Value) -> Value:
    """A value that is about to be copied into JSON or a row."""
    if (added := marks(c, value.type)) <= value.shares:
        return value
    marked = value.but()
    marked.shares |= added
    return marked


def with_lent(c: Context, call: Send, perform: Callable[[Send], Value]) -> Value | None:
    """A call on JSON or a row, or None if its arguments have their marks.

    A result that still has handles is no copy.
    """
    args = [lent(c, arg) for arg in call.args]
    if all(map(is_, args, call.args)):
        return None
    result = perform(call.but(args=args))
    if result.type.holds_indirect:
        result = result.but()
        own = {holder for arg in call.args for _, holder, _ in marks(c, arg.type)}
        result.shares = frozenset(share for share in result.shares if share[1] not in own)
    return result


def note_change(c: Context, classes: list[Class]) -> None:
    """An object of one of these classes is being changed."""
    for region in filter(None, map(c.memo(_STAND_INS).get, classes)):
        origins.note_change(c, region)


def _regions(
    c: Context, type: Type, depth: int, seen: set[tuple[Type, int]]
) -> Iterator[tuple[Region, int]]:
    if (type, depth) in seen or not type.holds_indirect:
        return
    seen.add((type, depth))
    parts = type.args
    if type.kind in types.CONTENTS:
        yield region_of(c, type), depth
        parts = contents.content_type(c, type).args
    elif type.kind == Kind.SHARED:
        for klass in classes_of(c, type):
            kept = c.memo(_STAND_INS)
            yield kept.get(klass) or kept.setdefault(klass, Region(Kind.SHARED_HASH)), depth
            parts += tuple(cell.current(c) for cell in klass.fields.values())
    inner = depth if type.kind == Kind.UNION else min(depth + 1, _DEEPEST)
    for part in parts:
        yield from _regions(c, part, inner, seen)

"""The methods that `lowering.walk.in_place` rewrites idioms to."""

from __future__ import annotations

from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Change, Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value

OBJECT = table("Object")

OBJECT.ruby("__elements", "()", "__subset(map { |x| x }, self)")
OBJECT.ruby(
    "__each_if",
    "(Array tests, Boolean wanted) {}",
    "n = -1; each { |x| n += 1; yield x if tests[n] == wanted }",
)
OBJECT.ruby("__tests", "() {}", "map { |x| !!yield(__arity > 1 || !is_a?(Hash) ? x : x[0]) }")


@OBJECT.python("__steady", "() {}", nil=True)
def _steady(c: Context, call: Send) -> Value:
    """Run the block, which may change the receiver's elements but not which they are."""
    mark = len(c.changes)
    result = call.yields.call(c, void=call.void)
    if any(_reshapes(change, call.receiver) for change in c.changes[mark:]):
        raise c.refuse(
            "cannot change both a collection and its elements while walking a part of it",
            hint="Change the elements in one loop, and add or remove some in another.",
        )
    return result


def _reshapes(change: Change, collection: Value) -> bool:
    """Whether a change is to the collection itself, or replaces it in what holds it."""
    return any(
        sharing.covers(path if len(path) == len(own) else (*path, change.displaces), own)
        for _, holder, path in change.holders
        for inside, other, own in collection.shares
        if other is holder and not inside and (len(path) == len(own) or change.displaces)
    )

"""The methods that `lowering.in_place` rewrites idioms to."""

from __future__ import annotations

from plx_py.analysis import sharing
from plx_py.lowering.context import Context
from plx_py.lowering.values import Value
from plx_py.methods.table import Send, table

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
    mark, own = (
        len(c.changes),
        [(other, path) for mine, other, path in call.receiver.shares if not mine],
    )
    result = call.yields.call(c, void=call.void)
    for change in c.changes[mark:]:
        for _, holder, path in change.holders:
            moved = path if change.displaces is None else (*path, change.displaces)
            if any(
                holder is other
                and sharing.covers(path, theirs)
                and (
                    len(path) == len(theirs)
                    or (moved is not path and sharing.covers(moved, theirs))
                )
                for other, theirs in own
            ):
                raise c.refuse(
                    "cannot change both a collection and its elements while walking a part of it",
                    hint="Change the elements in one loop, and add or remove some in another.",
                )
    return result

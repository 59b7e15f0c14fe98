"""A splat of unknown length, as in `Range.new(*ends)`, given to a method of the library's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from plx_py import ir
from plx_py.ir import build
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Entry, Lowering, Send
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import assignment, by_class, dispatch

_MOST_SPREAD = 6
"""Of arguments for a rest parameter, unless it takes them as one Array."""


def joined(c: Context, before: Sequence[Value], array: Value, after: Sequence[Value]) -> Value:
    """`[*before, *array, *after]`, of settled values."""
    if before:
        array = c.settle(dispatch.send(c, assignment.array_literal(c, list(before)), "+", array))
    return (
        dispatch.send(c, array, "+", assignment.array_literal(c, list(after))) if after else array
    )


def spread(c: Context, call: Send, entries: Sequence[Entry]) -> Value:
    """One call for each number of arguments that the entries take."""
    call = dispatch.settled(c, call)
    last = len(call.args) - 1 - call.keywords
    leading, array, options = call.args[:last], call.args[last], call.args[last + 1 :]
    if leading and any(each.ruby and each.params and each.params[0].rest for each in entries):
        return dispatch.dispatch(c, call.but(args=[joined(c, leading, array, ()), *options]))
    counts = {count for each in entries for count in _counts(each, last)}
    endless = any(param.rest for each in entries for param in each.params)
    return by_count(c, call, counts, dispatch.dispatch, endless=endless)


def by_count(
    c: Context, call: Send, counts: Iterable[int], perform: Lowering, *, endless: bool = False
) -> Value:
    """`perform` the call with each of these counts of arguments. An `endless` one takes more."""
    call = dispatch.settled(c, call)
    last = len(call.args) - 1 - call.keywords
    leading, array, options = call.args[:last], call.args[last], call.args[last + 1 :]
    size = c.snapshot(dispatch.send(c, array, "size")).expr

    def given(count: int) -> Value:
        items = [c.settle(dispatch.send(c, array, "__at", literal(n))) for n in range(count)]
        return perform(c, call.but(args=[*leading, *items, *options], splat=False))

    def otherwise() -> Value:
        if endless:
            c.fail("NotImplementedError", f"{call.name} takes a splat of {_MOST_SPREAD} at most")
        c.fail("ArgumentError", "wrong number of arguments")

    cases = [
        by_class.Case(n, ir.Op("=", size, build.integer(n)), partial(given, n))
        for n in sorted(count - last for count in counts if count >= last)
    ]
    return by_class.first_of(
        c, [*cases, by_class.Case(None, build.TRUE, otherwise)], void=call.void
    )


def _counts(entry: Entry, leading: int) -> range:
    params = [param for param in entry.params if not param.keyword]
    least = sum(param.default is None and not param.rest for param in params)
    endless = any(param.rest for param in params)
    return range(least, (leading + _MOST_SPREAD if endless else len(params)) + 1)

"""A call on a value whose class is known only at run time: one branch for each class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from plx_py import ir, types
from plx_py.diagnostics import Diagnostic
from plx_py.lowering.control import branches
from plx_py.lowering.state import flow
from plx_py.lowering.state.context import Arm, Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import dispatch
from plx_py.types import Type

Code = Callable[[], Value]


class Branch(NamedTuple):
    """The test for a class, which may be NULL for false, and the call on a value of it."""

    test: ir.Expr
    arm: Arm


def answering(c: Context, call: Send, classes: Mapping[str, Sequence[Type]]) -> list[str]:
    """The classes that take the call, each given as the types that stand for it."""
    return [name for name, own in classes.items() if any(dispatch.answers(c, t, call) for t in own)]


def watched(c: Context, code: Code, refused: Callable[[Diagnostic], None]) -> Value:
    """Run `code`, and tell `refused` of a refusal in it, also of one that an arm kept."""
    earlier, c.error = c.error, None
    try:
        return code()
    except Diagnostic as refusal:
        c.error = c.error or refusal
        raise
    finally:
        if c.error is not None:
            refused(c.error)
        c.error = earlier or c.error


def tolerant(c: Context, code: Code, refusals: list[Diagnostic]) -> Arm:
    """An arm whose refusal is put off until a value of its class turns up."""
    earlier, count = c.error, len(refusals)
    arm = c.arm(lambda: watched(c, code, refusals.append), dict(c.env))
    c.error = earlier
    if len(refusals) == count:
        return arm
    return Arm([c.raising("NotImplementedError", refusals[-1].message)], NIL, None)


def switch(c: Context, cases: Sequence[Branch], otherwise: ir.Body, type: Type | None) -> Value:
    """Run the first branch whose test holds. The result has `type`, or with None is not used."""
    line, result, env = c.line, c.temps(type or types.NIL, "result"), None

    def deliver(value: Value) -> None:
        if type is None:
            c.discard(value)
        else:
            c.assign_all(result.slots, convert(c, value, type).slots)
            result.shares |= value.shares

    for test, arm in reversed(cases):
        end = c.arm(partial(deliver, arm.value), arm.env)
        env = flow.merge(env, end.env)
        otherwise = (ir.If(line, test, (*arm.body, *end.body), otherwise),)
    c.point.body += otherwise
    c.resume(env)
    return result


def side_by_side(c: Context, cases: Iterable[tuple[ir.Expr, Code]], *, void: bool) -> list[Value]:
    """Each branch's value, or nil unless its test holds. For tests that the planner folds, which
    leaves one expression where `switch` would leave statements."""
    return [
        branches.choose(c, branches.cond(c, test), code, lambda: NIL, void=void)
        for test, code in cases
    ]

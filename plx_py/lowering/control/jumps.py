"""`break`, `next`, `return` and their like: leaving for a target, through any `ensure` clauses."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from plx_py import ir
from plx_py.ir import build
from plx_py.lowering.control import variables
from plx_py.lowering.state import flow
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.targets import Target
from plx_py.lowering.state.values import NIL, Value


def new_target(c: Context, name: str, *, void: bool) -> Target:
    return Target(ir.Label(name), c.site(), len(c.point.ensures), len(c.live), void)


def with_target(
    c: Context, name: str, run: Callable[[Target], Value | None], *, void: bool
) -> Value:
    """Lower code that may jump to its own end. The value is the jump's, or the code's."""
    target = new_target(c, name, void=void)
    line = c.line
    arm = c.arm(lambda: run(target), c.env)
    if target.env is None:
        c.point.body += arm.body
        c.resume(arm.env)
        return arm.value
    end = c.arm(lambda: deliver(c, target, arm.value), arm.env)
    c.emit(ir.Block(line, target.label, (*arm.body, *end.body)))
    c.resume(flow.merge(target.env, end.env))
    return result_of(c, target)


def deliver(c: Context, target: Target, value: Value) -> None:
    """Evaluate the value that goes to a target."""
    if target.void:
        c.discard(value)
        return
    if target.result is None:
        target.result = c.facts.hidden.setdefault(target.site, Variable("result", hidden=True))
        target.result.alive = True
    variables.bind(c, target.result, value)


def result_of(c: Context, target: Target) -> Value:
    if target.result is None:
        return NIL
    c.live.append(target.result)
    return variables.read(c, target.result)


def jump(c: Context, target: Target, value: Value) -> NoReturn:
    if target.arrive is not None and len(c.point.ensures) == target.ensures:
        target.arrive(value)
    deliver(c, target, value)
    go(c, target)


def go(c: Context, target: Target) -> NoReturn:
    """Leave for a target whose value is delivered, by way of the innermost `ensure`."""
    if len(c.point.ensures) > target.ensures:
        ensure = c.point.ensures[-1]
        if target is not ensure.exit:
            if target not in ensure.targets:
                ensure.targets.append(target)
            c.assign(ensure.pending, build.integer(ensure.targets.index(target) + 1))
        target = ensure.exit
    elif target.arrive is not None:
        target.arrive(variables.read(c, target.result) if target.result else NIL)
    outliving = c.env.keys() - c.live[target.live :]
    target.env = flow.merge(target.env, {variable: c.env[variable] for variable in outliving})
    c.stop(ir.Exit(c.line, target.label))

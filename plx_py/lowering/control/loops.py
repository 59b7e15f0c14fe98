"""Loops: the flow of types round one, and the plpgsql loop that counts."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.state import flow
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import Value, scalar


def repeat(
    c: Context,
    body: Callable[[], object],
    statement: Callable[[ir.Label, ir.Body], ir.Stmt],
) -> None:
    """Emit `statement` around a body that may run Ruby code, any number of times."""

    def run() -> None:
        c.point.loops += 1
        mark = len(c.live)
        try:
            if c.general:
                c.general.round_of(c, site, body)
            else:
                body()
        finally:
            c.bury(mark)

    site = c.site()
    head = c.env
    c.facts.enter_loop(site, head)
    arm = c.arm(run, dict(head))
    c.facts.close_loop(site, head, arm.env)
    loop = statement(ir.Label("each"), tuple(arm.body))
    if isinstance(loop, ir.Loop) and loop.test is None:
        c.stop(loop)
    c.emit(loop)
    c.resume(flow.merge(head, arm.env))


def forever(c: Context, body: Callable[[], object]) -> None:
    line = c.line
    repeat(c, body, lambda label, inner: ir.Loop(line, label, None, inner))


def count(
    c: Context,
    first: Value,
    last: Value | None,
    body: Callable[[Value], object],
    *,
    step: int = 1,
    exclusive: bool = False,
    name: str = "i",
) -> None:
    """Run `body` for each Integer from `first` to `last`, or without end. Neither is nil."""
    line = c.line
    if exclusive or not build.is_cheap(first.expr):
        first, last = c.settle(first), last and c.settle(last)
    natural = first.type.natural if step > 0 else bool(last and last.type.natural)
    if last and first.type.sql == last.type.sql == ir.INTEGER and abs(step) < 2**31:
        var = ir.Var(name, ir.INTEGER, "counter")
        by = build.integer(abs(step)) if abs(step) > 1 else None
        if exclusive and step > 0 and first.type.natural and not last.type.natural:
            last = scalar(types.SIZE, ir.Form("GREATEST", (last.expr, build.integer(0))))
        bound = _before(last, step) if exclusive else last.expr

        def statement(label: ir.Label, inner: ir.Body) -> ir.Stmt:
            loop = ir.ForRange(line, label, var, first.expr, bound, inner, by, step < 0)
            if not exclusive or (step > 0 and last.type.natural):
                return loop
            # The bound before the end may not fit an integer when the loop is empty.
            return ir.If(line, ir.Op("<" if step > 0 else ">", first.expr, last.expr), (loop,))

        repeat(c, lambda: body(scalar(types.INT4.but(natural=natural), ir.Ref(var))), statement)
        return
    counter = c.temp(ir.BIGINT, name)
    c.assign(counter, first.expr)
    op = ("<" if step > 0 else ">") + ("" if exclusive else "=")
    test = ir.Op(op, counter, c.freeze(last.expr, last.type.sql, "last")) if last else None

    def advance() -> None:
        body(scalar(types.INTEGER.but(natural=natural), counter))
        c.assign(counter, ir.Op("+" if step > 0 else "-", counter, build.integer(abs(step))))

    repeat(c, advance, lambda label, inner: ir.Loop(line, label, test, inner))


def _before(last: Value, step: int) -> ir.Expr:
    if isinstance(last.expr, ir.Lit) and isinstance(last.expr.value, int):
        return build.integer(last.expr.value - (1 if step > 0 else -1))
    return ir.Op("-" if step > 0 else "+", last.expr, build.integer(1))

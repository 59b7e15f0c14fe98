"""`begin`, `rescue`, `else`, `ensure` and `retry`."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

from plx_py import diagnostics, ir, types
from plx_py.frozen import frozen
from plx_py.ir import build, errors
from plx_py.lowering.control import branches, jumps, loops
from plx_py.lowering.state import flow
from plx_py.lowering.state.context import Arm, Context, lowers
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Env
from plx_py.lowering.state.targets import Ensure, Target
from plx_py.lowering.state.values import Value, members
from plx_py.lowering.walk import assignment
from plx_py.lowering.walk.expressions import lower_spreading
from plx_py.lowering.walk.statements import statement
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.details import Detail

_RETRIED: Fact[Hashable] = Fact()
"""The `begin` at this site has a `retry` that is reached."""
FIELDS = {
    "sqlstate": "RETURNED_SQLSTATE",
    "message": "MESSAGE_TEXT",
    "detail": "PG_EXCEPTION_DETAIL",
    "hint": "PG_EXCEPTION_HINT",
    "constraint": "CONSTRAINT_NAME",
    "column": "COLUMN_NAME",
    "table": "TABLE_NAME",
    "schema": "SCHEMA_NAME",
    "datatype": "PG_DATATYPE_NAME",
}
"""An error's members, each "" where it is absent."""


@frozen
class _Rescued(Detail):
    """The clause that rescued an error."""

    clause: ast.Node


def error_type(handler: ast.Node | None = None) -> types.Type:
    """The type of the error that this clause rescued, or of any error."""
    return types.make(
        Kind.ERROR,
        args=(types.STRING,) * len(FIELDS),
        keys=tuple(FIELDS),
        detail=_Rescued(handler) if handler else None,
    )


@lowers(ast.Begin)
def _begin(c: Context, node: ast.Begin, void: bool) -> Value:
    body = partial(_rescuing if node.rescues else _plain, c, node, void)
    if node.ensure is None:
        return body()
    return jumps.with_target(c, "ensured", partial(_ensuring, c, node.ensure, body), void=void)


def _plain(c: Context, node: ast.Begin, void: bool) -> Value:
    return statement(c, node.body, void)


def _protect(c: Context, run: Callable[[], object]) -> tuple[Arm, Env]:
    """Lower code that an error may leave at any point. Also gives what holds then."""
    failed = dict(c.env)

    def watched() -> None:
        c.point.protected += 1
        c.point.watchers = (*c.point.watchers, failed)
        run()

    arm = c.arm(watched, c.env)
    return arm, {variable: state for variable, state in failed.items() if variable.alive}


def _rescuing(c: Context, node: ast.Begin, void: bool) -> Value:
    def attempts(done: Target) -> None:
        site = c.site()
        if not c.facts.knows(_RETRIED, site):
            again = jumps.new_target(c, "attempt", void=True)
            try:
                _attempt(c, node, done, again)
            finally:
                if again.env is not None:
                    c.facts.learn(_RETRIED, site)
        attempt = partial(_attempt, c, node, done)
        loops.forever(c, lambda: jumps.with_target(c, "attempt", attempt, void=True))

    return jumps.with_target(c, "rescued", attempts, void=void)


def _attempt(c: Context, node: ast.Begin, done: Target, again: Target) -> None:
    """One try. It ends in a jump to `done` or to `again`."""

    def body() -> None:
        if node.otherwise is None:
            jumps.jump(c, done, statement(c, node.body, done.void))
        c.run(node.body)

    def handler(clause: ast.Rescue) -> None:
        c.point.protected += 1
        if not c.frame.pinned:
            c.point.line = c.unit.sources.line_of(clause.start)
        error = c.temps(error_type(clause), "error").but()
        error.slots = (*error.slots[:-1], build.TRUE)
        names = (slot.var for slot in error.slots if isinstance(slot, ir.Ref))
        c.emit(ir.Diagnostics(c.line, tuple(zip(names, FIELDS.values(), strict=True)), True))
        c.point.frame = c.frame._replace(on_retry=again, rescued=error)
        if clause.target is not None:
            named = error.but()
            named.stable = True
            assignment.assign(c, clause.target, named)
        jumps.jump(c, done, statement(c, clause.body, done.void))

    line = c.line
    conditions = [_conditions(c, clause) for clause in node.rescues]
    arm, failed = _protect(c, body)
    handlers = []
    for clause, codes in zip(node.rescues, conditions, strict=True):
        caught = c.arm(partial(handler, clause), dict(failed))
        start = line if c.frame.pinned else c.unit.sources.line_of(clause.start)
        handlers.append(ir.Handler(start, codes, tuple(caught.body)))
    c.emit(ir.Block(line, ir.Label("protected"), tuple(arm.body), tuple(handlers)))
    c.resume(arm.env)
    jumps.jump(c, done, statement(c, node.otherwise, done.void))


def _conditions(c: Context, clause: ast.Rescue) -> tuple[str, ...]:
    groups = []
    for node in clause.classes:
        value = lower_spreading(c, node)
        for named in members(c, value) if value.kind == Kind.TUPLE else [value]:
            if named.kind != Kind.CLASS or named.type.name not in errors.CLASSES:
                raise c.refuse(
                    "rescue takes error classes",
                    node,
                    sqlstate=diagnostics.TYPE_MISMATCH,
                    hint="Name one such as ArgumentError or PG::UniqueViolation.",
                )
            groups.append(errors.codes_rescued_by(named.type.name))
    return tuple(dict.fromkeys(code for group in groups for code in group)) if all(groups) else ()


def _ensuring(c: Context, cleanup: ast.Node, body: Callable[[], Value], done: Target) -> None:
    """The clean-up is inlined twice: in a handler that raises again, and after the block.

    Every jump out of the block first lands on the second copy, and `pending` sends it on.
    """
    line = c.line
    ensure = Ensure(jumps.new_target(c, "ensure", void=True), c.temp(ir.INTEGER, "pending"))

    def protected() -> None:
        c.point.ensures = (*c.point.ensures, ensure)
        jumps.deliver(c, done, body())

    arm, failed = _protect(c, protected)
    handler = c.arm(partial(_clean_up_and_raise, c, cleanup), failed)
    if ensure.targets:
        c.assign(ensure.pending, build.integer(0))
    handlers = (
        ir.Handler(handler.body[0].line if handler.body else line, (), tuple(handler.body)),
    )
    c.emit(ir.Block(line, ensure.exit.label, tuple(arm.body), handlers))
    c.resume(flow.merge(arm.env, ensure.exit.env))
    c.run(cleanup)
    for number, target in enumerate(ensure.targets, 1):
        if arm.env is None and number == len(ensure.targets):
            jumps.go(c, target)
        taken = ir.Op("=", ensure.pending, build.integer(number))
        branches.when(c, taken, partial(jumps.go, c, target))
    jumps.go(c, done)


def _clean_up_and_raise(c: Context, cleanup: ast.Node) -> None:
    if not c.frame.pinned:
        c.point.line = c.unit.sources.line_of(cleanup.start)
    c.point.frame = c.frame._replace(pinned=True, rescued=None)
    c.run(cleanup)
    c.stop(ir.Raise(c.line, "EXCEPTION", ()))

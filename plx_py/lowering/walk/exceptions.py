"""`begin`, `rescue`, `else`, `ensure` and `retry`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from plx_py import diagnostics, ir, types
from plx_py.frozen import frozen
from plx_py.ir import build, errors
from plx_py.lowering.control import branches, jumps, loops, variables
from plx_py.lowering.state import flow
from plx_py.lowering.state.context import Arm, Context, Lasting, lowers
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Env, Variable
from plx_py.lowering.state.targets import Ensure, Target
from plx_py.lowering.state.values import NIL, Value, class_value, members
from plx_py.lowering.walk import assignment, narrowing
from plx_py.lowering.walk.dispatch import send
from plx_py.lowering.walk.expressions import lower_spreading
from plx_py.lowering.walk.statements import statement
from plx_py.syntax import ast, mentions
from plx_py.types import Kind
from plx_py.types.details import Detail, Nominal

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


def detached(c: Context, error: Value) -> Value:
    """A rescued error, for code outside its clause."""
    own = (error_type() if each.kind == Kind.ERROR else each for each in types.members(error.type))
    return convert(c, error, types.unite_all(tuple(own))) if error.slots else error


@lowers(ast.Begin)
def _begin(c: Context, node: ast.Begin, void: bool) -> Value:
    body = partial(_rescuing if node.rescues else _plain, c, node, void)
    if node.ensure is None:
        return body()
    return jumps.with_target(c, "ensured", partial(_ensuring, c, node.ensure, body), void=void)


def _plain(c: Context, node: ast.Begin, void: bool) -> Value:
    return statement(c, node.body, void)


def _protect(
    c: Context, run: Callable[[], object], rescuing: Sequence[str] = ()
) -> tuple[Arm, Env]:
    """Lower code that an error may leave at any point. Also gives what holds then."""
    failed = dict(c.env)

    def watched() -> None:
        c.point.protected += 1
        c.point.watchers = (*c.point.watchers, failed)
        c.point.rescuing = (*c.point.rescuing, *rescuing)
        c.sealed(run)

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

    def handle(clause: ast.Rescue, error: Value) -> Value:
        c.point.frame = c.frame._replace(on_retry=again, rescued=error)
        if clause.target is not None:
            named = error.but()
            named.stable = error.kind == Kind.ERROR
            assignment.assign(c, clause.target, named)
        jumps.jump(c, done, statement(c, clause.body, done.void))

    def start(clause: ast.Rescue) -> int:
        c.point.line = line
        return c.line_at(clause.start)

    def by_code(clause: ast.Rescue) -> None:
        c.point.protected += 1
        c.point.line = start(clause)
        handle(clause, _caught(c, clause))

    def in_turn() -> None:
        """The server cannot tell the clauses' classes apart, so each clause tests the error."""
        c.point.protected += 1
        error = _caught(c, node)
        held = c.hidden("error")
        variables.bind(c, held, c.general.rescued(c, error) if c.general else error)
        for clause, own in zip(node.rescues, classes, strict=True):
            c.point.line = start(clause)
            taken = branches.any_of(c, [partial(_is_a, c, held, klass) for klass in own])
            branches.choose(
                c, taken, partial(_with, c, held, partial(handle, clause)), lambda: NIL, void=True
            )
        c.stop(ir.Raise(c.line, "EXCEPTION", ()))

    line = c.line
    classes = [_classes(c, clause) for clause in node.rescues]
    every = [klass for own in classes for klass in own]
    arm, failed = _protect(c, body, [klass.type.name for klass in every])
    if c.general or not c.derived(mentions.raised).isdisjoint(errors.NOT_STANDARD):
        caught = c.arm(partial(c.sealed, in_turn), failed)
        handlers = [ir.Handler(start(node.rescues[0]), _codes(every), tuple(caught.body))]
    else:
        handlers = []
        for clause, own in zip(node.rescues, classes, strict=True):
            caught = c.arm(partial(by_code, clause), dict(failed))
            handlers.append(ir.Handler(start(clause), _codes(own), tuple(caught.body)))
    c.emit(ir.Block(line, ir.Label("protected"), tuple(arm.body), tuple(handlers)))
    c.resume(arm.env)
    jumps.jump(c, done, statement(c, node.otherwise, done.void))


def _caught(c: Context, handler: ast.Node) -> Value:
    error = c.temps(error_type(handler), "error").but()
    error.slots = (*error.slots[:-1], build.TRUE)
    names = (slot.var for slot in error.slots if isinstance(slot, ir.Ref))
    c.emit(ir.Diagnostics(c.line, tuple(zip(names, FIELDS.values(), strict=True)), True))
    return error


def _is_a(c: Context, error: Variable, klass: Value) -> branches.Cond:
    result = branches.truth(c, send(c, variables.read(c, error), "is_a?", klass))
    narrowing.of_variable(c, error, klass, result)
    return result


def _with(c: Context, error: Variable, handle: Callable[[Value], Value]) -> Value:
    return handle(c.settle(variables.read(c, error)))


def _classes(c: Context, clause: ast.Rescue) -> list[Value]:
    found = []
    for node in clause.classes:
        mark = len(c.written)
        value = lower_spreading(c, node)
        calls = any(isinstance(each, ast.Call) for each in ast.descendants(node))
        if calls and any(v.kind != "temp" or isinstance(v, Lasting) for v in c.written[mark:]):
            hint = "Name the classes, or keep them in a constant."
            raise c.refuse("the classes of a rescue cannot have effects", node, hint=hint)
        for named in members(c, value) if value.kind == Kind.TUPLE else [value]:
            own = isinstance(named.type.detail, Nominal)
            if named.kind != Kind.CLASS or not (own or named.type.name in errors.CLASSES):
                raise c.refuse(
                    "rescue takes error classes",
                    node,
                    sqlstate=diagnostics.TYPE_MISMATCH,
                    hint="Name one such as ArgumentError or PG::UniqueViolation.",
                )
            if own and "===" in c.derived(mentions.class_methods):
                hint = "Rescue StandardError, and test the error in the clause."
                raise c.refuse("rescue does not ask a class's own ===", node, hint=hint)
            found.append(named)
    return found or [class_value("StandardError")]


def _codes(classes: Sequence[Value]) -> tuple[str, ...]:
    """What the server must hand over for these classes. None at all means every error."""
    if any(isinstance(klass.type.detail, Nominal) for klass in classes):
        return ()
    groups = [errors.codes_rescued_by(klass.type.name) for klass in classes]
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
    c.point.line = c.line_at(cleanup.start)
    error = c.snapshot(c.general.rescued(c, _caught(c, cleanup))) if c.general else None
    c.point.frame = c.frame._replace(pinned=True, rescued=error)
    c.sealed(lambda: c.run(cleanup))
    if c.general and error:
        c.general.raise_again(c, error)
    c.stop(ir.Raise(c.line, "EXCEPTION", ()))

"""Lowering routines and their calls.

plpgsql has no local functions, so a *machine* stands for them: a loop around the code of some
routines and of their first caller. A call leaves a return address on a stack, and goes round. Code
that cannot be left and entered again, such as a block with handlers, has a machine of its own.

A routine sees only its arguments and the constants. An *open* one also yields to a block, or throws
to a `catch`, of the code around its machine, whose variables it changes as a loop's body would.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import NamedTuple

from plx_py import diagnostics, ir, limits
from plx_py.ir import build
from plx_py.lowering.heap import events, origins
from plx_py.lowering.heap.cells import Cell
from plx_py.lowering.routines import assembly
from plx_py.lowering.routines.assembly import Machine, Routine, Site
from plx_py.lowering.state import flow
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact, Memo
from plx_py.lowering.state.flow import Env, Variable
from plx_py.lowering.state.values import NIL, Value

RECURSIVE: Fact[Hashable] = Fact()
"""The code of this key calls itself."""
_WANTED: Fact[Hashable] = Fact()
"""Some call uses the result of this routine."""
_CELLS: Memo[Hashable, Cell] = Memo()
_MOST_ROUTINES = 400

Run = Callable[[Sequence[Value], bool], Value]
"""Lowers a routine's body, given its arguments and whether its result is unused."""


class _Opening(NamedTuple):
    """What an open machine's routines start from: the block, and the variables around it."""

    site: Hashable
    block: Block | None
    head: Env
    variables: frozenset[Variable]
    temps: int


class _Scope:
    """A machine that is being lowered. `inside` is the routine whose code is, if any is."""

    def __init__(self, c: Context, opening: _Opening | None) -> None:
        around = _scope(c) if c.point.machine else None
        self.around = around
        self.site = c.site()
        self.point = copy(c.point)
        self.opening = opening
        self.inside: Machine | None = around.inside if around else None
        self.machine = Machine(self.inside)
        self.routines: dict[Hashable, Routine] = {}


class _Active(NamedTuple):
    """Among a frame's callers: a routine that is being lowered."""

    key: tuple[Hashable, ...]
    block: Block | None
    scope: _Scope
    open: bool


def _scope(c: Context) -> _Scope:
    assert isinstance(c.point.machine, _Scope)
    return c.point.machine


def sealed(c: Context, code: Callable[[], object]) -> None:
    def run() -> None:
        code()

    _run(c, run, None)


def _run(c: Context, code: Callable[[], Value | None], opening: _Opening | None) -> Value:
    scope = _Scope(c, opening)

    def main() -> Value | None:
        c.point.machine = scope
        return code()

    arm = c.arm(main, c.env)
    if opening:
        scope.machine.kept |= _storage(c, opening)
    c.point.body += assembly.assemble(c, scope.machine, tuple(arm.body))
    c.resume(arm.env)
    return arm.value


def _storage(c: Context, opening: _Opening) -> set[ir.Var]:
    slots = c.made[: opening.temps]
    for variable in opening.variables:
        slots += [
            *variable.indexes.values(),
            *(s for own in variable.storage.values() for s in own),
        ]
    return {var for slot in slots for var in build.variables_in(slot)}


def blocks_in_use(c: Context, code: Hashable) -> list[Block]:
    """The blocks that the routines of this code, which are being lowered, yield to."""
    active = (each for each in c.frame.callers if isinstance(each, _Active))
    return [each.block for each in active if each.block and each.key[0] == code]


def guarded(c: Context, key: Hashable, values: Sequence[Value], run: Run, *, void: bool) -> Value:
    """Inline code, unless it turns out to call itself."""
    if c.facts.knows(RECURSIVE, key):
        return call(c, (key,), values, run, void=void)
    check_not_recursive(c, key)
    outer = c.frame
    c.point.frame = outer._replace(callers=(*outer.callers, key))
    try:
        return run(values, void)
    finally:
        c.point.frame = outer


def check_not_recursive(c: Context, key: Hashable) -> None:
    if key in c.frame.callers:
        c.facts.learn(RECURSIVE, key)
        c.impossible()


def call(
    c: Context,
    key: tuple[Hashable, ...],
    values: Sequence[Value],
    run: Run,
    *,
    void: bool,
    block: Block | None = None,
) -> Value:
    """Call the routine of this key, which `run` lowers if it is new. It may yield to `block`."""
    values = [c.settle(value) for value in values]
    for each in reversed(c.frame.callers):
        if isinstance(each, _Active) and each.key == key and each.block is block:
            return _call(c, each, values, run, void)
    scope = _scope(c)
    if not block and not (c.point.catches and c.mentions("throw")):
        return _call(c, _Active(key, None, scope, False), values, run, void)
    if scope.opening and scope.opening.block is block and c.point.catches == scope.point.catches:
        return _call(c, _Active(key, block, scope, True), values, run, void)
    site = c.site()
    c.facts.enter_loop(site, c.env)
    opening = _Opening(site, block, dict(c.env), frozenset((*c.live, *c.env)), len(c.made))
    return _run(
        c, lambda: _call(c, _Active(key, block, _scope(c), True), values, run, void), opening
    )


def _call(c: Context, target: _Active, values: Sequence[Value], run: Run, void: bool) -> Value:
    scope, own = target.scope, (target.key, target.open)
    name = (scope.site, own)
    cells = [_cell(c, (name, n), "argument") for n in range(len(values))]
    result = _cell(c, (name, None), "returned")
    if not void:
        c.facts.learn(_WANTED, name)
    # All are prepared first, since preparing one may call the routine.
    values = [
        c.snapshot(cell.prepared(c, value)) for cell, value in zip(cells, values, strict=True)
    ]
    for cell, value in zip(cells, values, strict=True):
        cell.put(c, value)
    opening = scope.opening if target.open else None
    if opening:
        _come_round(c, opening)
    if own not in scope.routines:
        _lower(c, target, cells, result, lambda given: run(given, not c.facts.knows(_WANTED, name)))
    site = Site(scope.routines[own], _scope(c).inside)
    c.emit(scope.machine.placeholder(c.line, site))
    events.note(c, "call", scope)
    origins.expire_copies(c)
    if opening:
        c.written += _storage(c, opening)
        for variable, state in opening.head.items():
            c.set_state(variable, flow.merge_states(variable, c.env.get(variable), state))
    return result.read(c)


def _cell(c: Context, key: Hashable, name: str) -> Cell:
    cells = c.memo(_CELLS)
    return cells.get(key) or cells.setdefault(key, Cell(name))


def _come_round(c: Context, opening: _Opening) -> None:
    around = {variable: state for variable, state in c.env.items() if variable in opening.variables}
    c.facts.close_loop(opening.site, opening.head, around)


def _lower(
    c: Context,
    target: _Active,
    cells: Sequence[Cell],
    result: Cell,
    run: Callable[[Sequence[Value]], Value],
) -> None:
    scope, own, frame, trail = target.scope, (target.key, target.open), c.frame, c.point.trail
    if len(scope.routines) > _MOST_ROUTINES or len(frame.callers) > limits.CALL_CHAIN:
        raise c.refuse(
            "methods call each other too deeply here, or with ever more arguments",
            sqlstate=diagnostics.TOO_COMPLEX,
            hint="Pass an Array in place of a splat, or split the function.",
        )
    routine = scope.routines[own] = scope.machine.new_routine()
    opening = scope.opening if target.open else None
    caller, inside = c.point, scope.inside

    def body() -> None:
        point, start = c.point, scope.point
        point.frame = frame._replace(callers=(*frame.callers, target))
        point.machine, point.doubts, point.conditional, point.trail = scope, None, True, trail
        point.loops, point.rescuing, point.protected = (
            start.loops + 1,
            start.rescuing,
            start.protected,
        )
        point.ensures, point.watchers, point.catches = (
            (start.ensures, start.watchers, start.catches) if opening else ((), (), ())
        )
        point.node = start.node
        c.enter((scope.site, own))
        mark = len(c.live)
        try:
            value = run([cell.read(c) for cell in cells])
            if not c.facts.knows(_WANTED, (scope.site, own)):
                c.discard(value)
                value = NIL
            result.write(c, value)
        finally:
            c.bury(mark)
        if opening:
            _come_round(c, opening)

    constants = {variable: state for variable, state in caller.env.items() if variable.constant}
    scope.inside = scope.machine
    try:
        routine.body = tuple(c.arm(body, constants | (opening.head if opening else {})).body)
    finally:
        scope.inside = inside

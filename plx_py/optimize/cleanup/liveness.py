"""Removal of assignments that nothing reads, and of temporaries that are read once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import element_of, type_of
from plx_py.optimize.analysis.effects import converts_safely, may_raise
from plx_py.optimize.cleanup.fold import integer, is_null
from plx_py.optimize.cleanup.forward import forward

_OBSERVED = ("output", "special")
"""The kinds of variable that are read behind the code's back."""


def remove_dead(body: ir.Body, poll: Callable[[], None], *, native: bool = False) -> ir.Body:
    return Liveness(body, poll, native=native).body(body, 0)[0]


def _removable(stmt: ir.Assign) -> bool:
    """Whether the assignment does nothing but change its variable."""
    target, value = stmt.target, stmt.value
    match value:
        case ir.Op(op="+" | "-") if value.left == target and integer(value.right) == 1:
            # No loop lives to see one of the compiler's own counts overflow.
            return traverse.root(target).kind == "temp" and type_of(target) == ir.BIGINT
    if may_raise(*traverse.expressions(stmt)):
        return False
    source, wanted = type_of(value), type_of(target)
    if source is None and traverse.root(target).kind == "temp" and type(value) is not ir.Field:
        return type(target) is ir.Ref
    return converts_safely(source, wanted) or (is_null(value) and type(target) is not ir.Field)


def _residue(stmt: ir.Assign) -> ir.Assign:
    """An assignment to a dead variable, without the array that it adds to."""
    target, value = stmt.target, stmt.value
    element = element_of(type_of(target))
    match value:
        case ir.Call("pg_catalog", "array_append", (array, item)) if element and array == target:
            return ir.Assign(stmt.line, ir.Ref(ir.Var("unused", element)), item)
    return stmt


def _needed(body: ir.Body) -> set[ir.Var]:
    """The variables whose values matter to something other than variables that do not matter."""
    sources: dict[ir.Var, list[ir.Var]] = defaultdict(list)
    pending: list[ir.Var] = []
    for stmt in traverse.statements(body):
        read = traverse.variables(*traverse.expressions(stmt))
        if type(stmt) is ir.Assign:
            var = traverse.root(stmt.target)
            sources[var] += read
            if var.kind in _OBSERVED:
                pending.append(var)
            elif not _removable(stmt):
                rest = _residue(stmt)
                pending += read if rest is stmt else traverse.variables(rest.value)
                if type(stmt.target) is not ir.Ref:
                    pending.append(var)
        else:
            pending += read
            if type(stmt) is ir.Open:
                pending.append(stmt.cursor)
    needed: set[ir.Var] = set()
    while pending:
        var = pending.pop()
        if var not in needed:
            needed.add(var)
            pending += sources.get(var, ())
    return needed


class Liveness:
    """Rewrites a body from its end. A set of live variables is an int with a bit for each."""

    def __init__(self, body: ir.Body, poll: Callable[[], None], *, native: bool = False) -> None:
        self.poll = poll
        self.native = native
        self.bits = {var: 1 << at for at, var in enumerate(_needed(body))}
        self.at_exit: dict[ir.Label, int] = {}
        self.at_continue: dict[ir.Label, int] = {}
        self.on_error = 0
        self.exposed: dict[int, int] = {}

    def mask(self, variables: Iterable[ir.Var]) -> int:
        mask, bits = 0, self.bits
        for var in variables:
            mask |= bits.get(var, 0)
        return mask

    def _reads(self, stmt: ir.Stmt) -> int:
        return self.mask(traverse.variables(*traverse.expressions(stmt)))

    def _is_live(self, var: ir.Var, live: int) -> bool:
        return var.kind in _OBSERVED or bool(self.bits.get(var, 0) & (live | self.on_error))

    def _exposed(self, body: ir.Body, assigned: int = 0) -> tuple[int, int]:
        """What a body may read before it assigns it, and what it has surely assigned at its end."""
        exposed = 0
        for stmt in body:
            exposed |= self._reads(stmt) & ~assigned
            if type(stmt) is ir.Assign:
                bit = self.bits.get(traverse.root(stmt.target), 0)
                if type(stmt.target) is ir.Ref:
                    assigned |= bit
                else:
                    exposed |= bit & ~assigned
            elif type(stmt) is ir.If:
                first, then = self._exposed(stmt.then, assigned)
                second, otherwise = self._exposed(stmt.otherwise, assigned)
                exposed |= first | second
                assigned = then & otherwise
            elif isinstance(stmt, traverse.LOOPS):
                exposed |= self._loop_exposed(stmt) & ~assigned
            elif type(stmt) is ir.Block:
                for inner in traverse.bodies(stmt):
                    exposed |= self._exposed(inner, assigned)[0]
            elif type(stmt) is ir.Open:
                exposed |= self.bits[stmt.cursor] & ~assigned
            elif type(stmt) is not ir.Command:
                assigned |= self.mask(traverse.written(stmt))
        return exposed, assigned

    def _loop_exposed(self, loop: traverse.AnyLoop) -> int:
        if id(loop) not in self.exposed:
            self.exposed[id(loop)] = self._exposed(loop.body, self.mask(traverse.written(loop)))[0]
        return self.exposed[id(loop)]

    def body(self, body: ir.Body, live: int) -> tuple[ir.Body, int]:
        """The new body and what is live before it, given what is live after it."""
        self.poll()
        out: list[ir.Stmt] = []
        beyond = 0  # What is live once the expressions of `out[-1]` are evaluated.
        for stmt in reversed(body):
            if type(stmt) is ir.Assign:
                var = traverse.root(stmt.target)
                if not self._is_live(var, live):
                    stmt = _residue(stmt)
                    if _removable(stmt):
                        continue
                if type(stmt.target) is not ir.Ref:
                    beyond = live | self.bits.get(var, 0)
                else:
                    bit = self.bits.get(stmt.target.var, 0)
                    once = out and bit & live and not self._is_live(var, beyond)
                    if once and (merged := forward(stmt, var, out[-1], native=self.native)):
                        out[-1] = merged
                        live = live & ~bit | self._reads(stmt)
                        continue
                    beyond = live & ~bit
                new: ir.Stmt | None = stmt
            else:
                new, after = self._statement(stmt, live)
                if new is None:
                    continue
                beyond = after
            assert new is not None
            out.append(new)
            live = beyond | self._reads(new)
        return tuple(reversed(out)), live

    def _statement(self, stmt: ir.Stmt, live: int) -> tuple[ir.Stmt | None, int]:
        match stmt:
            case ir.If():
                then, first = self.body(stmt.then, live)
                otherwise, second = self.body(stmt.otherwise, live)
                if not then and not otherwise and not may_raise(stmt.test):
                    return None, live
                return ir.If(stmt.line, stmt.test, then, otherwise), first | second
            case ir.Exit():
                return stmt, self.at_exit[stmt.label]
            case ir.Continue():
                return stmt, self.at_continue[stmt.label]
            case ir.Return():
                return stmt, 0
            case ir.Block():
                return self._block(stmt, live)
            case ir.Loop() | ir.ForRange() | ir.ForEach() | ir.ForQuery():
                return self._loop(stmt, live)
            case ir.Diagnostics():
                items = tuple(item for item in stmt.items if self._is_live(item[0], live))
                kept = ir.Diagnostics(stmt.line, items, stmt.stacked) if items else None
                return kept, live & ~self.mask(traverse.written(stmt))
            case ir.Run():
                return stmt, live & ~self.mask(stmt.into)
            case ir.Open():
                return stmt, live | self.bits[stmt.cursor]
        return stmt, live

    def _block(self, block: ir.Block, live: int) -> tuple[ir.Stmt, int]:
        self.at_exit[block.label] = live
        handlers = [self.body(handler.body, live) for handler in block.handlers]
        outer = self.on_error
        for _, needs in handlers:
            self.on_error |= needs
        body, live = self.body(block.body, live)
        live |= self.on_error
        self.on_error = outer
        return traverse.with_bodies(block, [body, *[handler for handler, _ in handlers]]), live

    def _loop(self, loop: traverse.AnyLoop, live: int) -> tuple[ir.Stmt | None, int]:
        again = live | self._loop_exposed(loop) | self._escaping(loop)
        if isinstance(loop, ir.Loop):
            again |= self._reads(loop)
        self.at_exit[loop.label], self.at_continue[loop.label] = live, again
        body, needs = self.body(loop.body, again)
        if (
            not body
            and _is_idle(loop)
            and not self.mask(traverse.written(loop)) & (live | self.on_error)
        ):
            return None, live
        before = live | needs & ~self.mask(traverse.written(loop))
        if isinstance(loop, ir.Loop):
            before |= again
        return traverse.with_bodies(loop, (body,)), before

    def _escaping(self, loop: traverse.AnyLoop) -> int:
        """What is live where the loop's jumps to outer labels lead."""
        live = 0
        inner = {loop.label}
        for stmt in traverse.statements(loop.body):
            if isinstance(stmt, (ir.Block, *traverse.LOOPS)):
                inner.add(stmt.label)
            elif isinstance(stmt, ir.Exit | ir.Continue) and stmt.label not in inner:
                targets = self.at_exit if isinstance(stmt, ir.Exit) else self.at_continue
                live |= targets[stmt.label]
        return live


def _is_idle(loop: traverse.AnyLoop) -> bool:
    """Whether the loop, if its body is empty, ends and does nothing."""
    return isinstance(loop, ir.ForEach | ir.ForRange) and not may_raise(*traverse.expressions(loop))

"""Control flow as a person would write it: no needless block or jump, and no unreachable code."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import is_scalar, type_of
from plx_py.optimize.analysis.effects import is_volatile, may_raise, raises_itself, stops
from plx_py.optimize.analysis.survey import is_empty_array
from plx_py.optimize.cleanup.fold import TRUE, as_test, negated

Jump = ir.Exit | ir.Continue | ir.Return
_MOST_NESTED = 12
"""How many early exits of one body become nested IFs."""


def simplify_flow(body: ir.Body, poll: Callable[[], None]) -> ir.Body:
    return _Flow(poll).body(body, None)[0]


def _same(first: ir.Stmt | None, second: ir.Stmt | None) -> bool:
    if isinstance(first, ir.Exit | ir.Continue) and isinstance(second, ir.Exit | ir.Continue):
        return type(first) is type(second) and first.label is second.label
    return False


def _returned_temporary(jump: ir.Stmt | None) -> ir.Var | None:
    match jump:
        case ir.Return(value=ir.Ref(var=var)) if var.kind == "temp":
            return var
    return None


def _same_result(first: ir.Stmt, second: ir.Stmt | None) -> bool:
    """Whether both return the same, other than a temporary."""
    if not isinstance(first, ir.Return) or not isinstance(second, ir.Return):
        return False
    return first.value is second.value and not _returned_temporary(first)


def _assigns(stmt: ir.Stmt, var: ir.Var | None) -> bool:
    return type(stmt) is ir.Assign and type(stmt.target) is ir.Ref and stmt.target.var is var


def _overwrites(stmt: ir.Assign, before: ir.Stmt) -> bool:
    """Whether it fills the element that was cleared just before."""
    match before:
        case ir.Assign(_, ir.Index(ir.Ref(var)) as target, ir.Lit(None)) if target == stmt.target:
            return not may_raise(stmt.value) and var not in traverse.all_read((stmt,))
    return False


def _sink(body: ir.Body, copy: ir.Assign, source: ir.Var) -> ir.Body | None:
    """The body with `copy` after each final assignment to `source`, if all paths end in one."""
    last = body[-1] if body else None
    if last is None:
        return None
    if stops(last):
        return body
    if _assigns(last, source):
        return (*body, replace(copy, line=last.line))
    if not isinstance(last, ir.If):
        return None
    then, otherwise = _sink(last.then, copy, source), _sink(last.otherwise, copy, source)
    if then is None or otherwise is None:
        return None
    return (*body[:-1], ir.If(last.line, last.test, then, otherwise))


def _as_one(line: int, test: ir.Expr, then: ir.Body, otherwise: ir.Body) -> ir.Stmt | None:
    """One statement with a CASE, for an IF on one line that returns or assigns either way."""
    one: ir.Return | ir.Assign
    match then, otherwise:
        case (ir.Return(value=ir.Expr() as first) as one,), (ir.Return(value=ir.Expr() as second),):
            pass
        case (ir.Assign(_, ir.Ref(var) as target, first) as one,), (ir.Assign(_, other, second),):
            # Only on its own does `a := array_append(a, x)` change the array where it is.
            if other != target or var in traverse.variables(first, second):
                return None
        case _:
            return None
    kind = type_of(first)
    if not line == one.line == otherwise[0].line or not is_scalar(kind) or kind != type_of(second):
        return None
    for node in traverse.nodes(test, first, second):
        # The planner would meet these even in the branch that is not taken.
        if isinstance(node, ir.Sql | ir.Field) or is_volatile(node):
            return None
        if raises_itself(node) and not traverse.variables(node):
            return None
    rest = second if isinstance(second, ir.Case) else ir.Case((), second)
    return replace(one, value=ir.Case(((test, first), *rest.whens), rest.otherwise))


def _deciding(block: ir.Block, following: ir.Stmt) -> ir.Block:
    """Where a block sets a flag and ends, and the flag then ends the function, do that at once."""
    match following:
        case ir.If(_, ir.Ref() as flag, (ir.Raise() | ir.Return() as end,)) if stops(end):
            inner = list(traverse.statements((block,)))
        case _:
            return block
    if any(s.line != end.line or (isinstance(s, ir.Block) and s.handlers) for s in inner):
        return block
    setting = (ir.Assign(end.line, flag, TRUE), ir.Exit(end.line, block.label))

    def visit(body: ir.Body) -> ir.Body:
        if body[-2:] == setting:
            return (*body[:-1], end)
        return tuple([traverse.map_bodies(stmt, visit) for stmt in body])

    return replace(block, body=visit(block.body))


class _Flow:
    """`follow` is the jump that is as good as reaching the end of what is being rewritten."""

    def __init__(self, poll: Callable[[], None]) -> None:
        self.poll = poll
        self.instead: dict[ir.Label, Jump] = {}
        """What an Exit of this label comes to."""
        self.loops: list[tuple[ir.Label, Jump | None]] = []
        self.blocks: set[ir.Label] = set()
        self.exited: set[ir.Label] = set()

    def _resolve(self, stmt: ir.Stmt) -> Jump | None:
        """The jump that this statement comes to, if it is one that can be copied."""
        if isinstance(stmt, ir.Exit):
            return self.instead.get(stmt.label, stmt)
        if isinstance(stmt, ir.Return):
            return stmt if stmt.value is None or type(stmt.value) in (ir.Ref, ir.Lit) else None
        return stmt if isinstance(stmt, ir.Continue) else None

    def body(self, body: ir.Body, follow: Jump | None, nested: int = 0) -> tuple[ir.Body, bool]:
        """The new body, and whether its end can be reached."""
        self.poll()
        out: list[ir.Stmt] = []
        pending = list(reversed(body))
        while pending:
            stmt = pending.pop()
            if isinstance(stmt, ir.Assign):
                self._assign(stmt, out)
                continue
            if isinstance(stmt, ir.If):
                if type(stmt.test) is ir.Lit:
                    pending += reversed(stmt.then if stmt.test.value else stmt.otherwise)
                    continue
                if pending and nested < _MOST_NESTED:
                    stmt = self._absorb(stmt, pending, follow)
            after = self._resolve(pending[-1]) if pending else follow
            if isinstance(stmt, ir.If):
                reached = self._if(stmt, after, out, nested)
            elif isinstance(stmt, ir.Block):
                if pending:
                    stmt = _deciding(stmt, pending[-1])
                reached = self._block(stmt, after, out)
            elif isinstance(stmt, traverse.LOOPS):
                reached = self._loop(stmt, after, out)
            elif isinstance(stmt, ir.Exit | ir.Continue):
                jump = self._resolve(stmt)
                assert jump is not None
                if _same(jump, follow):
                    return tuple(out), True
                out.append(self._jump(jump, stmt.line))
                reached = False
            else:
                out.append(stmt)
                reached = not stops(stmt)
            if not reached:
                return tuple(out), False
        result = _returned_temporary(follow)
        if (
            follow
            and out
            and _assigns(out[-1], result)
            and result not in traverse.all_read(out[-1:])
        ):
            return (*out, replace(follow, line=out[-1].line)), False
        return tuple(out), True

    def _assign(self, stmt: ir.Assign, out: list[ir.Stmt]) -> None:
        value = stmt.value
        copies = type(value) is ir.Ref and type(stmt.target) is ir.Ref
        if copies and out and isinstance(out[-1], ir.If):
            assert isinstance(value, ir.Ref)
            if value.var.kind == "temp" and (sunk := _sink((out[-1],), stmt, value.var)):
                out[-1] = sunk[0]
                return
        if out and _overwrites(stmt, out[-1]):
            out.pop()
        out.append(stmt)

    def _jump(self, jump: Jump, line: int) -> ir.Stmt:
        for label, after in self.loops:
            if _same(jump, after) or _same_result(jump, after):
                jump = ir.Exit(line, label)
        if isinstance(jump, ir.Exit):
            self.exited.add(jump.label)
        return replace(jump, line=line)

    def _absorb(self, stmt: ir.If, pending: list[ir.Stmt], follow: Jump | None) -> ir.If:
        """Move the rest of a block into the branch that does not leave the block."""
        if not isinstance(follow, ir.Exit) or follow.label not in self.blocks:
            return stmt
        if stmt.then and _same(self._resolve(stmt.then[-1]), follow):
            stmt = replace(stmt, otherwise=(*stmt.otherwise, *reversed(pending)))
            pending.clear()
        elif len(stmt.otherwise) == 1 and _same(self._resolve(stmt.otherwise[0]), follow):
            stmt = replace(stmt, then=(*stmt.then, *reversed(pending)))
            pending.clear()
        return stmt

    def _if(self, stmt: ir.If, after: Jump | None, out: list[ir.Stmt], nested: int) -> bool:
        then, first = self.body(stmt.then, after, nested + 1)
        otherwise, second = self.body(stmt.otherwise, after, nested + 1)
        test = stmt.test
        if otherwise and not then:
            test, then, otherwise = as_test(negated(test)), otherwise, ()
        if choice := _as_one(stmt.line, test, then, otherwise):
            out.append(choice)
        elif then or may_raise(test):
            out.append(ir.If(stmt.line, test, then, otherwise))
        return first or second

    def _block(self, block: ir.Block, after: Jump | None, out: list[ir.Stmt]) -> bool:
        label = block.label
        self.blocks.add(label)
        self.exited.discard(label)
        self.instead[label] = after = after or ir.Exit(block.line, label)
        done = [self.body(body, after) for body in traverse.bodies(block)]
        if label in self.exited or (block.handlers and done[0][0]):
            out.append(traverse.with_bodies(block, [body for body, _ in done]))
            return label in self.exited or any(reached for _, reached in done)
        out += done[0][0]
        return done[0][1]

    def _loop(self, loop: traverse.AnyLoop, after: Jump | None, out: list[ir.Stmt]) -> bool:
        label = loop.label
        if isinstance(loop, ir.ForEach) and is_empty_array(loop.array):
            return True
        self.exited.discard(label)
        self.instead.pop(label, None)
        if after and _returned_temporary(after):
            self.instead[label] = after
        self.loops.append((label, after))
        body, _ = self.body(loop.body, ir.Continue(loop.line, label))
        self.loops.pop()
        loop = replace(loop, body=body)
        if isinstance(loop, ir.Loop):
            if type(loop.test) is ir.Lit:
                if not loop.test.value:
                    return True
                loop = replace(loop, test=None)
            out.append(loop)
            return loop.test is not None or label in self.exited
        out.append(loop)
        return True

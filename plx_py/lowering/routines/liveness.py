"""Which variables a routine still needs after each of its calls."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir
from plx_py.ir import traverse

Live = frozenset[ir.Var]
_NONE: Live = frozenset()


def after_calls(body: ir.Body, has_call: Callable[[ir.Stmt], bool]) -> dict[int, Live]:
    """By the `id` of each call's statement."""
    analysis = _Liveness(has_call)
    analysis.body(body, _NONE)
    return analysis.found


class _Liveness:
    def __init__(self, has_call: Callable[[ir.Stmt], bool]) -> None:
        self.has_call = has_call
        self.found: dict[int, Live] = {}
        self.at_exit: dict[ir.Label, Live] = {}
        self.at_continue: dict[ir.Label, Live] = {}
        self.on_error = _NONE

    def body(self, body: ir.Body, live: Live) -> Live:
        for stmt in reversed(body):
            live = self._before(stmt, live).union(traverse.variables(*traverse.expressions(stmt)))
        return live | self.on_error

    def _before(self, stmt: ir.Stmt, live: Live) -> Live:
        match stmt:
            case ir.Assign(target=ir.Ref(var=var) | ir.Field(base=ir.Ref(var=var), name="f1")):
                return live - {var}
            case ir.Assign():
                return live | {traverse.root(stmt.target)}
            case ir.If():
                return self.body(stmt.then, live) | self.body(stmt.otherwise, live)
            case ir.Exit():
                return self.at_exit.get(stmt.label, _NONE)
            case ir.Continue():
                return self.at_continue.get(stmt.label, _NONE)
            case ir.Return() | ir.Raise(level="EXCEPTION"):
                return _NONE
            case ir.Block():
                return self._block(stmt, live)
            case ir.Loop() | ir.ForRange() | ir.ForEach() | ir.ForQuery():
                return self._loop(stmt, live)
        if self.has_call(stmt):
            self.found[id(stmt)] = live | self.on_error
        return live.difference(traverse.written(stmt))

    def _block(self, block: ir.Block, live: Live) -> Live:
        self.at_exit[block.label], outer = live, self.on_error
        self.on_error = outer.union(*(self.body(handler.body, live) for handler in block.handlers))
        before = self.body(block.body, live)
        self.on_error = outer
        return before

    def _loop(self, loop: traverse.AnyLoop, live: Live) -> Live:
        endless = isinstance(loop, ir.Loop) and loop.test is None
        head = _NONE if endless else live.union(traverse.variables(*traverse.expressions(loop)))
        self.at_exit[loop.label] = live
        # One pass finds what is live at the head, and a second what that means for the calls.
        for _ in range(1 + self.has_call(loop)):
            self.at_continue[loop.label] = head
            head |= self.body(loop.body, head).difference(traverse.written(loop))
        return head

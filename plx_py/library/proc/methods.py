"""Calling a lambda, and holding one of several, as a Hash of lambdas does."""

from __future__ import annotations

from functools import partial

from plx_py import ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.lowering.control import branches
from plx_py.lowering.state.blocks import Block, RubyBlock
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import converts, unless_nil
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import calls, inline
from plx_py.lowering.walk.dispatch import not_nil, settled
from plx_py.types import Kind
from plx_py.types.details import Detail

PROC = table("Proc")


@frozen
class _OneOf(Detail):
    """A Proc with a slot holds one of a set of lambdas, and names it by where it is written."""

    closures: frozenset[inline.Closure]


def _choices(type: types.Type) -> list[inline.Closure]:
    known = type.detail.closures if isinstance(type.detail, _OneOf) else (type.detail,)
    closures = [closure for closure in known if isinstance(closure, inline.Closure)]
    return sorted(closures, key=lambda closure: closure.node.start)


def _either(a: types.Type, b: types.Type) -> types.Type | None:
    both = frozenset((*_choices(a), *_choices(b)))
    if not (_choices(a) and _choices(b)) or len({one.node.start for one in both}) < len(both):
        return None
    return types.make(Kind.PROC, ir.INTEGER, detail=_OneOf(both))


types.JOINS[frozenset({Kind.PROC})] = _either


@converts("Proc", "Proc")
def _to_choice(c: Context, value: Value, to: types.Type) -> tuple[ir.Expr, ...] | None:
    if not to.sql or value.type.sql:
        return value.slots if to.sql else None
    return unless_nil(c.settle(value), (build.integer(_choices(value.type)[0].node.start),))


@PROC.intercepts
def _call(c: Context, call: Send) -> Value | None:
    if call.receiver.kind != Kind.PROC or call.name not in ("call", "[]", "yield", "==="):
        return None
    if call.receiver.type.sql:
        call = settled(c, call)
    receiver = c.settle(not_nil(c, call.receiver, "NoMethodError", call.name))
    if receiver.type.sql:
        return _call_chosen(c, call, receiver.expr, _choices(receiver.type))
    block = calls.block_of(c, receiver)
    assert block is not None
    return _call_one(c, call, block)


def _call_one(c: Context, call: Send, block: Block) -> Value:
    if isinstance(block, RubyBlock) or call.splat:
        return calls.yield_to(c, block, call)
    return block.call(c, *call.args, void=call.void)


def _call_chosen(c: Context, call: Send, which: ir.Expr, choices: list[inline.Closure]) -> Value:
    first, *rest = choices
    if not rest:
        return _call_one(c, call, first)
    return branches.choose(
        c,
        branches.cond(c, ir.Op("=", which, build.integer(first.node.start))),
        partial(_call_one, c, call, first),
        partial(_call_chosen, c, call, which, rest),
        void=call.void,
    )


@frozen
class _Composed(Block):
    first: Block
    second: Block

    @property
    def arity(self) -> int:
        return self.first.arity

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        between = _call_one(c, Send("call", NIL, list(args)), self.first)
        return _call_one(c, Send("call", NIL, [between], void=void), self.second)


@PROC.python(">> <<", "(Proc other)")
def _compose(c: Context, call: Send) -> Value:
    first, second = (calls.block_of(c, value) for value in (call.receiver, call.args[0]))
    assert first is not None and second is not None
    return inline.proc_value(
        _Composed(first, second) if call.name == ">>" else _Composed(second, first)
    )


PROC.ruby("to_proc", "()", "self")
PROC.refuse("curry", "Write a lambda that makes the calls.")

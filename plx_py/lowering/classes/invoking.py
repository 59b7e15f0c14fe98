"""Running a method's or a lambda's Ruby: inlined, or as a routine if it recurses or is large."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from plx_py import diagnostics, limits
from plx_py.lowering.classes import fields
from plx_py.lowering.classes.model import Building, Home, Method, world
from plx_py.lowering.control import jumps, variables
from plx_py.lowering.routines import machines
from plx_py.lowering.state.blocks import Arguments, Block, RubyBlock
from plx_py.lowering.state.context import Context, Frame
from plx_py.lowering.state.facts import Fact, Note
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.targets import Target
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import calls, dispatch, exceptions, inline, parameters
from plx_py.syntax import ast, mentions
from plx_py.types import Kind, Type, unions

_OUTLINED: Fact[Hashable] = Fact()
"""Inlining this code at each of its calls would make the body too large."""
_KEEPS_BLOCK: Fact[Hashable] = Fact()
"""This recursive code gives itself other blocks than its own, so each is passed as a Proc."""
_STEPS: Note[Hashable, int] = Note()
_MOST_STEPS = 600
"""That are spent on copies of one method."""
_ONLY_INLINED = (
    Kind.PROC,
    Kind.YIELDER,
    Kind.UNTYPED,
    Kind.OPEN_ROW,
    Kind.QUERY,
    Kind.RECORDS,
    Kind.CURSOR,
)
SELF = "%self"
Run = Callable[[Context, Send], Value]


class ProcBlock(RubyBlock):
    """`&value`, for an object that has `call`."""

    def __init__(self, variable: Variable, arity: int) -> None:
        self.variable = variable
        self._arity = arity

    @property
    def arity(self) -> int:
        return self._arity

    def given(self, c: Context, arguments: Arguments, *, void: bool) -> Value:
        name = "call" if arguments.direct else "__yield"
        call = Send(name, variables.read(c, self.variable), list(arguments.values), None, void)
        value = dispatch.dispatch(c, call.but(keywords=arguments.keywords, splat=arguments.splat))
        return c.settle(value) if void else value


class Code(NamedTuple):
    """`run` inlines it. `title` names it in messages."""

    node: ast.Block
    title: str
    run: Run
    strict: bool = True


def call_method(c: Context, method: Method, call: Send) -> Value:
    if not isinstance(method.body, ast.Block):
        assert method.body is not None
        return method.body(c, call)
    return invoke(c, Code(method.body, method.title, partial(_inline, method)), call)


def _inline(method: Method, c: Context, call: Send) -> Value:
    body, this, outer = method.body, call.receiver, c.frame
    assert isinstance(body, ast.Block)
    where = Home(method.nesting, method.owner, this, method)

    def bind() -> None:
        if not is_static(this.type):
            where.this = c.frame.scope.variables[SELF]
            variables.pass_to(c, where.this, this)
        parameters.bind(c, body.params, calls.arguments_of(call), strict=True)

    def run(end: Target) -> Value:
        frame = Frame(outer.scope, outer.scope, True, call.block, end, home=where)
        frame = frame._replace(rescued=outer.rescued, callers=outer.callers, method=method.title)
        return inline.enter(c, body, frame, None, bind, call.void, also=(SELF,))

    return jumps.with_target(
        c, method.name.rstrip("?!=") if method.name[0].isalpha() else "call", run, void=call.void
    )


def is_static(type: Type) -> bool:
    return type.kind == Kind.CLASS or isinstance(type.detail, Building)


def invoke(c: Context, code: Code, call: Send) -> Value:
    call = call.but(block=_without_relay(call.block))
    # `__missing` is another method for each name.
    name = call.args[0].literal if call.name in ("__missing", "__assign") else None
    key = (code.node, _family(call.receiver.type), name)
    trail, outer, steps = c.point.trail, c.frame, c.steps
    if len(outer.callers) > limits.CALL_CHAIN:
        raise c.refuse(
            f"methods call each other more than {limits.CALL_CHAIN} deep here",
            sqlstate=diagnostics.TOO_COMPLEX,
            hint="Split the function.",
        )
    c.point.trail = (*trail, (code.title, c.point.at))
    try:
        if c.facts.knows(machines.RECURSIVE, key):
            return _as_routine(c, code, key, call, ())
        machines.check_not_recursive(c, key)
        if c.facts.knows(_OUTLINED, key) and _may_outline(call) and not name:
            return _as_routine(c, code, key, call, tuple(_family(arg.type) for arg in call.args))
        return _marked(c, code, key, call)
    finally:
        c.point.trail = trail
        _note_cost(c, key, c.steps - steps)


def _marked(c: Context, code: Code, key: Hashable, call: Send) -> Value:
    outer = c.frame
    c.point.frame = outer._replace(callers=(*outer.callers, key))
    try:
        return code.run(c, call)
    finally:
        c.point.frame = outer


def _family(type: Type) -> Hashable:
    """What stays the same of a type from round to round."""
    if type.kind == Kind.REGEXP:
        return type.detail
    return "*" if type.kind in (Kind.UNION, Kind.NIL) else unions.family(type)


def _note_cost(c: Context, key: Hashable, steps: int) -> None:
    spent = c.notes(_STEPS)
    spent[key] = spent[key] + steps if key in spent else 0
    if spent[key] > _MOST_STEPS:
        c.facts.learn(_OUTLINED, key)


def _may_outline(call: Send) -> bool:
    operands = (call.receiver, *call.args)
    if call.block or isinstance(call.receiver.type.detail, Building):
        return False
    return not any(value.type.holds(kind) for value in operands for kind in _ONLY_INLINED)


def _without_relay(block: Block | None) -> Block | None:
    """`{ |x| yield x }` is the block that it yields to, which recursion must know."""
    while isinstance(block, inline.Closure) and not block.scope.library and block.frame.block:
        params, body = block.node.params, block.node.body
        body = (
            body.statements[0] if isinstance(body, ast.Seq) and len(body.statements) == 1 else body
        )
        names = [
            arg.name if isinstance(arg, ast.Local) else None for arg in getattr(body, "args", ())
        ]
        if not isinstance(body, ast.Yield) or any(param.kind != "required" for param in params):
            break
        if names != [param.name for param in params] or not _yields_exactly(
            block.frame, len(params)
        ):
            break
        block = block.frame.block
    return block


def _yields_exactly(frame: Frame, count: int) -> bool:
    """Whether every `yield` of the frame's method gives this many values."""
    method = frame.home.method if isinstance(frame.home, Home) else None
    nodes = ast.descendants(method.body) if method and isinstance(method.body, ast.Block) else []
    every = [node for node in nodes if isinstance(node, ast.Yield)]
    plain = not any(isinstance(arg, ast.Splat) for node in every for arg in node.args)
    recursive = any(
        isinstance(node, ast.Call) and method and node.name == method.name for node in nodes
    )
    return recursive and plain and all(len(node.args) == count for node in every)


def _as_routine(
    c: Context, code: Code, key: Hashable, call: Send, variant: tuple[Hashable, ...]
) -> Value:
    this, block = fields.whole(c, call.receiver), call.block
    if code.strict and not (call.splat or call.keywords):
        parameters.check_count(c, code.node.params, len(call.args))
    if block and any(other is not block for other in machines.blocks_in_use(c, key)):
        c.facts.learn(_KEEPS_BLOCK, key)
    operands = [*([] if is_static(this.type) else [this]), *call.args]
    assert c.general is not None
    arity = None
    if block and (isinstance(block, ProcBlock) or c.facts.knows(_KEEPS_BLOCK, key)):
        operands = [*map(c.settle, operands), c.general.kept(c, block)]
        arity, block = block.arity, None
    sees_error = c.derived(mentions.current_error)
    if sees_error:
        operands.append(exceptions.detached(c, c.frame.rescued or NIL))
    named = call.args[-1].type.keys if call.keywords else None
    shape = (len(call.args), named, call.splat, arity, call.name == "__yield")

    def run(given: Sequence[Value], void: bool) -> Value:
        values = list(given)
        c.point.frame = c.frame._replace(rescued=values.pop() if sees_error else None)
        own = block if arity is None else ProcBlock(variables.hold(c, values.pop(), "block"), arity)
        receiver = this if is_static(this.type) else values.pop(0)
        return _marked(c, code, key, call.but(receiver=receiver, args=values, block=own, void=void))

    whole = (key, shape, variant, world(c).generation)
    return machines.call(c, whole, operands, run, void=call.void, block=block)

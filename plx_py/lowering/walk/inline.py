"""Blocks, lambdas, local methods and the library's Ruby: all are inlined where they are called."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import field
from functools import partial

from plx_py import diagnostics, ir, limits, types
from plx_py.frozen import frozen
from plx_py.ir import functions, traverse
from plx_py.ir.places import Place
from plx_py.lowering.control import jumps, variables
from plx_py.lowering.state.blocks import Arguments, Block, RubyBlock
from plx_py.lowering.state.context import Context, Frame, Outgrown
from plx_py.lowering.state.flow import Scope, Variable
from plx_py.lowering.state.ruby_code import Code, block_for
from plx_py.lowering.state.targets import Target
from plx_py.lowering.state.values import Value, compound, literal
from plx_py.lowering.walk import parameters
from plx_py.syntax import ast
from plx_py.types import Kind

_DEEPEST_CALL = 64
LAST_MATCH = "$~"


@frozen
class Closure(RubyBlock):
    """A Ruby block. A `strict` one is a lambda: it counts its arguments and `return` leaves it.

    `block` is what its own `&name` parameter is given.
    """

    node: ast.Block
    scope: Scope
    frame: Frame = field(compare=False)
    strict: bool = False
    block: Block | None = None

    @property
    def arity(self) -> int:
        return arity_of(self.node)

    def given(self, c: Context, arguments: Arguments, *, void: bool) -> Value:
        frame = self.frame
        if frame.pinned and not (self.scope.library or frame.on_return or c.general):
            frame = frame._replace(callers=_deeper(c, self.node))

        def run(end: Target) -> Value:
            inner = frame._replace(on_next=end)
            if self.strict:
                inner = inner._replace(on_return=end, on_break=end)
            bind = partial(
                parameters.bind,
                c,
                self.node.params,
                arguments,
                strict=self.strict,
                block=self.block,
            )
            return enter(c, self.node, inner, self.scope, bind, void)

        return jumps.with_target(c, "block", run, void=void)


def arity_of(node: ast.Block) -> int:
    return sum(p.kind in ("required", "optional", "nested") for p in node.params)


def closure(c: Context, node: ast.Block, on_break: Target | None) -> Closure:
    return Closure(node, c.frame.scope, c.frame._replace(on_break=on_break, on_retry=None))


def detached(block: Closure, *, strict: bool) -> Closure:
    """A block that is kept and called later, when nothing around it can be jumped to."""
    own = block.frame
    frame = Frame(block.scope, own.method_scope, pinned=True, block=own.block, home=own.home)
    frame = frame._replace(method=own.method or "a block")
    return Closure(block.node, block.scope, frame, strict)


def proc_value(block: Block) -> Value:
    value = compound(types.make(Kind.PROC, detail=block), ())
    value.stable = True
    return value


def _deeper(c: Context, node: ast.Block) -> tuple[object, ...]:
    if node in c.frame.callers or len(c.frame.callers) > _DEEPEST_CALL:
        raise Outgrown
    c.inlined_calls += 1
    return (*c.frame.callers, node)


def open_scope(
    c: Context,
    key: Hashable,
    names: Sequence[str],
    parent: Scope | None,
    library: bool,
    *,
    captured: bool = False,
) -> Scope:
    """The scope of this site, the same in every round, with its locals set to nil.

    `captured` locals stand for those of the scope that a lambda was made in.
    """
    scope = c.facts.scopes.get(key)
    if scope is None:
        scope = c.facts.scopes[key] = Scope(parent, library)
        for name in names:
            scope.variables[name] = Variable(
                name, authored=not (library or captured) and name[0] not in "%$"
            )
    scope.parent = parent
    for variable in scope.variables.values() if captured else ():
        variable.box = None
    variables.declare(c, list(scope.variables.values()))
    return scope


def enter(
    c: Context,
    node: ast.Block,
    frame: Frame,
    parent: Scope | None,
    bind: Callable[[], None],
    void: bool,
    *,
    library: bool = False,
    also: Sequence[str] = (),
) -> Value:
    """Inline a body in a new scope, which has its own locals and `also` these."""
    site = (c.site(), node)
    outer, line, path, mark = c.frame, c.line, c.enter(site), len(c.live)
    try:
        names = node.locals if parent else (*node.locals, *also, LAST_MATCH)
        scope = open_scope(c, site, names, parent, parent.library if parent else library)
        scope.node = node
        c.point.frame = frame._replace(
            scope=scope, method_scope=frame.method_scope if parent else scope
        )
        bind()
        if frame.method and not scope.library:
            c.point.line = c.line_at(node.body.start)
        value = c.lower(node.body, void)
        if void or (c.line != line and _may_raise_later(c, value)):
            value = c.settle(value)
    finally:
        c.bury(mark)
        c.point.frame, c.point.line = outer, line
        c.leave(path)
    return value


def _may_raise_later(c: Context, value: Value) -> bool:
    """Whether a method's result must be evaluated on its own line, for its error to name that.

    The plain model saves the statement where only an overflow could come.
    """
    if not isinstance(c.line, Place) or value.type.holds(Kind.UNTYPED) or value.kind == Kind.QUERY:
        return False
    for node in traverse.nodes(*value.slots):
        if isinstance(node, ir.Op) and node.op in ("/", "%", *("+", "-", "*") * bool(c.general)):
            return True
        known = functions.of(node) if isinstance(node, ir.Call) else None
        if isinstance(node, ir.Guard) or (
            isinstance(node, ir.Call) and (not known or known.raises)
        ):
            return True
    return False


def call_method(
    c: Context, method: ast.Def, arguments: Arguments, block: Block | None, *, void: bool
) -> Value:
    """Inline a local `def`."""
    callers = _deeper(c, method.block)
    bind = partial(parameters.bind, c, method.block.params, arguments, strict=True)

    def run(end: Target) -> Value:
        frame = Frame(c.frame.scope, c.frame.scope, True, block, end, callers=callers)
        frame = frame._replace(method=method.name)
        return enter(c, method.block, frame, None, bind, void)

    return jumps.with_target(c, method.name.rstrip("?!="), run, void=void)


def ruby(
    c: Context,
    source: Code | str,
    values: Mapping[str, Value],
    block: Block | None = None,
    *,
    void: bool = False,
) -> Value:
    """Inline Ruby of the compiler's own, with these locals; one may be `self`."""
    if isinstance(source, Code):
        values = {**values, **{name: literal(value) for name, value in source.constants}}
    node = block_for(source, tuple(values))
    if len(c.frame.callers) > (limits.CALL_CHAIN if c.general else _DEEPEST_CALL):
        raise c.refuse("methods are inlined too deeply here", sqlstate=diagnostics.TOO_COMPLEX)
    callers = (*c.frame.callers, node)

    def bind() -> None:
        for name, value in values.items():
            variables.pass_to(c, c.frame.scope.variables[name], value)

    def run(end: Target) -> Value:
        frame = Frame(c.frame.scope, c.frame.scope, True, block, end, callers=callers)
        return enter(c, node, frame, None, bind, void, library=True)

    return jumps.with_target(c, "call", run, void=void)

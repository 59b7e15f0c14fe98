"""Blocks, lambdas, local methods and the library's Ruby: all are inlined where they are called."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import field

from plx_py import diagnostics, types
from plx_py.frozen import frozen
from plx_py.lowering.control import jumps, variables
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context, Frame
from plx_py.lowering.state.flow import Scope, Variable
from plx_py.lowering.state.ruby_code import Code, block_for
from plx_py.lowering.state.targets import Target
from plx_py.lowering.state.values import Value, compound, literal, members
from plx_py.lowering.walk import assignment
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.details import Detail

_DEEPEST_CALL = 64
LAST_MATCH = "$~"


@frozen
class OwnBlock(Detail):
    """What the type of a `&block` parameter holds: the call of the method that was given it."""

    method_scope: Scope


@frozen
class Closure(Block):
    """A Ruby block. A `strict` one is a lambda: it counts its arguments and `return` leaves it."""

    node: ast.Block
    scope: Scope
    frame: Frame = field(compare=False)
    strict: bool = False

    @property
    def arity(self) -> int:
        return sum(p.kind in ("required", "optional", "nested") for p in self.node.params)

    def call(
        self,
        c: Context,
        *args: Value,
        void: bool = False,
        keywords: bool = False,
        direct: bool = False,
    ) -> Value:
        """A `direct` call is the author's. The library yields one pair for two values."""
        frame = self.frame
        if frame.pinned and not self.scope.library and frame.on_return is None:
            frame = frame._replace(callers=_deeper(c, self.node, "lambda"))

        def run(end: Target) -> Value:
            inner = frame._replace(on_next=end)
            if self.strict:
                inner = inner._replace(on_return=end, on_break=end)
            return _enter(
                c,
                self.node,
                inner,
                self.scope,
                lambda: _bind(c, self, args, keywords, direct),
                void,
            )

        return jumps.with_target(c, "block", run, void=void)


def closure(c: Context, node: ast.Block, on_break: Target | None) -> Closure:
    return Closure(node, c.frame.scope, c.frame._replace(on_break=on_break, on_retry=None))


def detached(block: Closure, *, strict: bool) -> Closure:
    """A block that is kept and called later, when nothing around it can be jumped to."""
    frame = Frame(block.scope, block.frame.method_scope, pinned=True, block=block.frame.block)
    return Closure(block.node, block.scope, frame, strict)


def proc_value(block: Block) -> Value:
    value = compound(types.make(Kind.PROC, detail=block), ())
    value.stable = True
    return value


def _deeper(c: Context, node: ast.Block, name: str) -> tuple[ast.Block, ...]:
    if node in c.frame.callers or len(c.frame.callers) > _DEEPEST_CALL:
        raise c.refuse(
            f"a recursive {name} cannot be inlined",
            hint="Make it a function of its own with CREATE FUNCTION; a function may call itself.",
        )
    c.inlined_calls += 1
    return (*c.frame.callers, node)


def open_scope(
    c: Context, key: Hashable, names: Sequence[str], parent: Scope | None, library: bool
) -> Scope:
    """The scope of this site, the same in every round, with its locals set to nil."""
    scope = c.facts.scopes.get(key)
    if scope is None:
        scope = c.facts.scopes[key] = Scope(parent, library)
        for name in names:
            scope.variables[name] = Variable(name, authored=not library and name[0] not in "%$")
    scope.parent = parent
    variables.declare(c, list(scope.variables.values()))
    return scope


def _enter(
    c: Context,
    node: ast.Block,
    frame: Frame,
    parent: Scope | None,
    bind: Callable[[], None],
    void: bool,
    *,
    library: bool = False,
) -> Value:
    site = (c.site(), node)
    outer, line, path, mark = c.frame, c.line, c.enter(site), len(c.live)
    try:
        names = node.locals if parent else (*node.locals, LAST_MATCH)
        scope = open_scope(c, site, names, parent, parent.library if parent else library)
        c.point.frame = frame._replace(
            scope=scope, method_scope=frame.method_scope if parent else scope
        )
        bind()
        value = c.lower(node.body, void)
        if void:
            c.discard(value)
    finally:
        c.bury(mark)
        c.point.frame, c.point.line = outer, line
        c.leave(path)
    return value


def call_method(
    c: Context,
    method: ast.Def,
    args: Sequence[Value],
    block: Block | None,
    *,
    keywords: bool,
    void: bool,
    direct: bool = True,
) -> Value:
    """Inline a local `def`."""
    callers = _deeper(c, method.block, "method")
    like_lambda = Closure(method.block, c.frame.scope, c.frame, strict=True)

    def run(end: Target) -> Value:
        frame = Frame(c.frame.scope, c.frame.scope, True, block, end, callers=callers)
        return _enter(
            c,
            method.block,
            frame,
            None,
            lambda: _bind(c, like_lambda, args, keywords, direct),
            void,
        )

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
    if len(c.frame.callers) > _DEEPEST_CALL:
        raise c.refuse("methods are inlined too deeply here", sqlstate=diagnostics.TOO_COMPLEX)
    callers = (*c.frame.callers, node)

    def bind() -> None:
        for name, value in values.items():
            variables.pass_to(c, c.frame.scope.variables[name], value)

    def run(end: Target) -> Value:
        frame = Frame(c.frame.scope, c.frame.scope, True, block, end, callers=callers)
        return _enter(c, node, frame, None, bind, void, library=True)

    return jumps.with_target(c, "call", run, void=void)


def _bind(c: Context, block: Closure, given: Sequence[Value], keywords: bool, direct: bool) -> None:
    """Give a block's or method's parameters their arguments."""
    params, args = block.node.params, list(given)
    named: dict[object, Value] = {}
    if keywords and any(p.kind in ("keyword", "keyrest") for p in params):
        options = c.settle(args.pop())
        keys = [key for key in options.type.keys if isinstance(key, tuple)]
        if any(kind != "Symbol" for kind, _ in keys):
            raise c.refuse("a keyword must be a Symbol", hint="Write name: value.")
        named = dict(zip((name for _, name in keys), members(c, options), strict=True))
    elif keywords and not args[-1].type.keys:
        c.discard(args.pop())
    positional = [p for p in params if p.kind in ("required", "optional", "nested", "rest")]
    rest = next((n for n, p in enumerate(positional) if p.kind == "rest"), None)
    least = sum(p.kind in ("required", "nested") for p in positional)
    if len(args) > 1:
        args = [c.settle(arg) for arg in args]
    has_keywords = any(p.kind == "keyword" for p in params)
    spread = len(args) == 1 and (len(positional) > 1 or (least == 1 and has_keywords))
    if spread and block.strict:
        spread = not direct and args[0].kind == Kind.TUPLE and least > 1
    if spread and any(p.kind == "optional" for p in positional):
        args, spread = _known_items(c, args[0]), False
    if spread:
        args = assignment.destructure(c, args[0], len(positional), rest)
        for param, arg in zip(positional, args, strict=True):
            _bind_one(c, param, arg)
    else:
        if block.strict and (len(args) < least or (rest is None and len(args) > len(positional))):
            raise wrong_count(c, len(args), least, None if rest is not None else len(positional))
        _bind_positional(c, positional, args, len(args) - least)
    _bind_named(c, params, named)


def _known_items(c: Context, value: Value) -> list[Value]:
    """What a block's parameters take from one value, where their number decides on defaults."""
    if value.kind in (Kind.TUPLE, Kind.ROW) and not value.type.nil:
        return members(c, c.settle(value))
    if value.kind in (Kind.ARRAY, Kind.TUPLE, Kind.JSON, Kind.UNTYPED, *types.ROWS):
        raise c.refuse(
            "a block parameter with a default cannot take apart an Array of unknown length",
            hint="Leave out the default, and assign it in the block: name ||= value.",
        )
    return [value]


def wrong_count(c: Context, given: int, least: int, most: int | None) -> diagnostics.Diagnostic:
    expected = f"{least}+" if most is None else f"{least}..{most}" if most > least else least
    return c.refuse(
        f"wrong number of arguments (given {given}, expected {expected})",
        sqlstate=diagnostics.UNDEFINED_METHOD,
    )


def _bind_positional(c: Context, params: list[ast.Param], args: list[Value], spare: int) -> None:
    for param in params:
        if param.kind == "rest":
            taken = max(spare, 0)
            _bind_one(c, param, assignment.array_literal(c, args[:taken]))
            del args[:taken]
        elif param.default is not None and spare <= 0:
            _bind_one(c, param, c.lower(param.default))
        elif args:
            spare -= param.kind == "optional"
            _bind_one(c, param, args.pop(0))
    for extra in args:
        c.discard(extra)


def _bind_named(c: Context, params: Sequence[ast.Param], named: dict[object, Value]) -> None:
    for param in params:
        if param.kind == "block":
            type = types.make(Kind.PROC, detail=OwnBlock(c.frame.method_scope))
            own = compound(type, ()) if c.frame.block else Value(types.NIL, ())
            _bind_one(c, param, own)
        elif param.kind == "keyword" and param.name in named:
            _bind_one(c, param, named.pop(param.name))
        elif param.kind == "keyword" and param.default is not None:
            _bind_one(c, param, c.lower(param.default))
        elif param.kind == "keyword":
            raise c.refuse(f"missing keyword: :{param.name}", sqlstate=diagnostics.UNDEFINED_METHOD)
        elif param.kind == "keyrest":
            keys = tuple(("Symbol", str(name)) for name in named)
            rest = types.shape(keys, tuple(value.type for value in named.values()))
            _bind_one(c, param, compound(rest, list(named.values())))
            named.clear()
    for name in named:
        raise c.refuse(f"unknown keyword: :{name}", sqlstate=diagnostics.UNDEFINED_METHOD)


def _bind_one(c: Context, param: ast.Param, value: Value) -> None:
    if param.targets is not None:
        assignment.assign(c, param.targets, value)
    elif param.name in c.frame.scope.variables:
        variable = c.frame.scope.variables[param.name]
        if variable in c.env and param.name.startswith("_"):
            c.discard(value)
        elif variable.authored and value.variable is None and not value.stable:
            variables.bind(c, variable, value)
        else:
            variables.pass_to(c, variable, value)
    else:
        c.discard(value)

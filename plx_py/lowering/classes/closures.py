"""Lambdas, procs and kept blocks, as objects whose fields are the locals that they use.

A local that may be assigned after it is captured lives in a *box*, which all who use it share.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from plx_py import ir, types
from plx_py.lowering.classes import fields, instances, invoking, lookup
from plx_py.lowering.classes.invoking import SELF, ProcBlock
from plx_py.lowering.classes.model import Class, Home, Method, World, classes_of, world
from plx_py.lowering.control import variables
from plx_py.lowering.heap import events
from plx_py.lowering.heap.cells import Cell
from plx_py.lowering.heap.shared import counter, next_number
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context, Frame, lowers
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.flow import Scope, Variable
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import calls, inline
from plx_py.lowering.walk.parameters import OwnBlock
from plx_py.syntax import ast, captures, rewrites
from plx_py.types import Kind

_CELLS: Memo[Hashable, Cell] = Memo()
_USES: Memo[ast.Block, captures.Uses] = Memo()
_STEADY: Memo[Hashable, bool] = Memo()
_SENDERS: Memo[Hashable, ast.Block] = Memo()
_BLOCK = "%given"


class _Box:
    """A cell with an element for each run of the local's scope. The body's own scope runs once."""

    def __init__(self, cell: Cell, handle: Variable | None) -> None:
        self.cell = cell
        self.handle = handle

    def declare(self, c: Context) -> None:
        if self.handle is not None:
            c.revive((self.handle,))
            number = next_number(c, counter(c, "boxes"))
            variables.bind(c, self.handle, Value(types.INT4, (number,)))
        self.cell.write(c, NIL, self._index(c))

    def _index(self, c: Context) -> ir.Expr | None:
        return c.settle(variables.read(c, self.handle)).expr if self.handle else None

    def read(self, c: Context) -> Value:
        events.note(c, "read", self.cell)
        return self.cell.read(c, self._index(c))

    def write(self, c: Context, value: Value) -> None:
        events.note_change(c, self.cell)
        self.cell.write(c, value, self._index(c))


class _Capture(NamedTuple):
    """A local is a field of its name. For a boxed one that is its handle, if it has one."""

    name: str
    cell: Cell | None
    has_field: bool


class ProcClass(Class):
    """The class of the Procs that one block makes. A Hash's default block has one of its own.

    It has the parameters of what it `stands_for`, if those are known.
    """

    def __init__(self, world: World, block: inline.Closure, *, default: bool) -> None:
        super().__init__(world, "Proc")
        self.parent = self.seen_as = world.core("Proc")
        self.stands_for = None if block.scope.library else block.node
        self.node, self.strict, self.library = block.node, block.strict, block.scope.library
        self.default = default
        self.captures: list[_Capture] = []
        self.home: Home | None = None
        self.block_arity = 1

    def forget(self) -> None:
        super().forget()
        self.declared = True
        for name in ("call", "()", "[]", "yield", "===", "__yield"):
            self.methods[name] = Method(name, self, self._call)

    def _call(self, c: Context, call: Send) -> Value:
        return invoking.invoke(
            c, invoking.Code(self.node, "a block", self._run, strict=False), call
        )

    def _run(self, c: Context, call: Send) -> Value:
        this, outer, mark = c.settle(call.receiver), c.frame, len(c.live)
        names = [*(each.name for each in self.captures), inline.LAST_MATCH]
        scope = inline.open_scope(c, (c.site(), self), names, None, self.library, captured=True)
        try:
            for each in self.captures:
                self._receive(c, this, each, scope.variables[each.name])
            where, own = self.home, scope.variables
            where = replace(where, this=own[SELF]) if where and SELF in own else where
            block = ProcBlock(own[_BLOCK], self.block_arity) if _BLOCK in own else None
            frame = Frame(
                scope, scope, True, block, rescued=outer.rescued, callers=outer.callers, home=where
            )
            frame = frame._replace(
                method=where.method.title if where and where.method else "a block"
            )
            arguments = calls.arguments_of(call)._replace(direct=call.name != "__yield")
            closure = inline.Closure(self.node, scope, frame, self.strict, call.block)
            return closure.given(c, arguments, void=call.void)
        finally:
            c.bury(mark)

    def _receive(self, c: Context, this: Value, capture: _Capture, variable: Variable) -> None:
        if capture.cell is None:
            variables.pass_to(c, variable, fields.read(c, this, f"%{capture.name}"))
            return
        handle = None
        if capture.has_field:
            handle = variables.hold(c, fields.read(c, this, f"%{capture.name}"), "box")
        variable.box = _Box(capture.cell, handle)


def _scope_of(scope: Scope, name: str) -> Scope:
    while name not in scope.variables and scope.parent:
        scope = scope.parent
    return scope


def _box_if_changed(c: Context, block: inline.Closure, name: str, variable: Variable) -> None:
    scope = _scope_of(block.scope, name)
    key, known = (scope.node, name, block.node), c.memo(_STEADY)
    if variable.box or scope.node is None:
        return
    if key not in known:
        known[key] = captures.is_steady(scope.node, name, block.node)
    if known[key]:
        return
    if variable.declared or variable.output:
        raise c.refuse(
            f'a lambda cannot share "{name}", which has a declared type and is assigned again',
            hint="Use another variable in the lambda.",
        )
    cell = c.memo(_CELLS).setdefault((scope.node, name), Cell(name, scope.node))
    once = isinstance(scope.node, ast.Program)
    box = _Box(cell, None if once else Variable(f"{name}_box", hidden=True))
    c.facts.changed = True
    earlier = variables.read(c, variable)
    variable.box = box
    box.declare(c)  # This round's code is dropped.
    box.write(c, earlier)


def _uses_self(c: Context, block: inline.Closure, uses: captures.Uses) -> bool:
    assert c.general is not None
    outer, c.point.frame = c.frame, block.frame
    try:
        return uses.names_self or any(c.general.defines(c, name) for name in uses.calls)
    finally:
        c.point.frame = outer


def _captured(
    c: Context, block: inline.Closure, name: str, variable: Variable
) -> tuple[_Capture, Value | None]:
    _box_if_changed(c, block, name, variable)
    if isinstance(box := variable.box, _Box):
        handle = variables.read(c, box.handle) if box.handle else None
        return _Capture(name, box.cell, handle is not None), handle
    value = variables.read(c, variable)
    if isinstance(value.type.detail, OwnBlock) and block.frame.block:
        value = kept(c, block.frame.block)
    return _Capture(name, None, True), value


def _of_closure(c: Context, block: inline.Closure, *, default: bool) -> Value:
    known = c.memo(_USES)
    uses = known.get(block.node) or known.setdefault(block.node, captures.uses(block.node))
    where = block.frame.home if isinstance(block.frame.home, Home) else None
    this = where.this if where else None
    pairs = [
        _captured(c, block, name, variable)
        for name in (*uses.locals, "self")
        if (variable := block.scope.find(name))
    ]
    static = this.type if isinstance(this, Value) and this.kind == Kind.CLASS else None
    if this and not static and _uses_self(c, block, uses):
        own = variables.read(c, this) if isinstance(this, Variable) else this
        pairs.append((_Capture(SELF, None, True), fields.whole(c, own)))
    if uses.yields and block.frame.block:
        pairs.append((_Capture(_BLOCK, None, True), kept(c, block.frame.block)))
    captured = [capture for capture, _ in pairs]
    key = (block.node, block.strict, default, static, tuple(captured))
    klass = world(c).own(key, partial(ProcClass, world(c), block, default=default))
    assert isinstance(klass, ProcClass)
    klass.captures = captured
    klass.home = where and (where if static else replace(where, this=world(c).main.value))
    klass.block_arity = block.frame.block.arity if block.frame.block else 1
    return instances.of_parts(
        c, klass, {f"%{each.name}": c.snapshot(value) for each, value in pairs if value}
    )


def kept(c: Context, block: Block, *, default: bool = False) -> Value:
    if isinstance(block, inline.Closure):
        return _of_closure(c, block, default=default)
    if isinstance(block, ProcBlock) and not default:
        return variables.read(c, block.variable)
    if isinstance(block, calls.SymbolBlock) and not default:
        return _of_closure(
            c, _detached(_sending(c, block.name, bound=False), Scope(None, False)), default=False
        )
    raise c.refuse("this block cannot be kept for later", hint="Write the block out.")


def _sending(c: Context, name: str, method: ast.Block | None = None, *, bound: bool) -> ast.Block:
    """A lambda that calls a method of `%self`, or else of its first argument."""
    kept, key, at = c.memo(_SENDERS), (name, method, bound), c.point.at
    if key not in kept:
        block = rewrites.forwarding(ast.Local(at, at, "%it"), "__send__" if bound else name)
        assert isinstance(block.body, ast.Call)
        if bound:
            args = (ast.Sym(at, at, (ast.Text(at, at, name),)), *block.body.args)
            kept[key] = replace(block, body=replace(block.body, args=args))
        else:
            params = (ast.Param(at, at, "required", "%it"), *block.params)
            kept[key] = replace(block, params=params, locals=("%it", *block.locals))
    return kept[key]


def _detached(node: ast.Block, scope: Scope) -> inline.Closure:
    return inline.Closure(node, scope, Frame(scope, scope), strict=True)


def of_method(c: Context, receiver: Value, name: str) -> Value:
    """`receiver.method(name)`, for a receiver of one class."""
    scope = inline.open_scope(c, (c.site(), name), ["%it"], None, False)
    variables.pass_to(c, scope.variables["%it"], receiver)
    method = lookup.own_methods(classes_of(c, receiver.type)[0]).get(name)
    body = method.body if method and isinstance(method.body, ast.Block) else None
    made = kept(c, _detached(_sending(c, name, body, bound=True), scope))
    proc_classes(c, made.type)[0].stands_for = body
    return made


@lowers(ast.Lambda, general=True)
def _lambda(c: Context, node: ast.Lambda, void: bool) -> Value:
    return kept(c, replace(inline.closure(c, node.block, None), strict=True))


def own_block(c: Context, name: str) -> Value | None:
    """The value of a `&name` parameter, if it is more than called or passed on."""
    node, block = c.frame.scope.node, c.frame.block
    if block is None or node is None:
        return None
    key, known = (node, name), c.memo(_STEADY)
    if key not in known:
        known[key] = captures.is_only_called(node, name)
    return None if known[key] else kept(c, block)


def proc_classes(c: Context, type: types.Type) -> list[ProcClass]:
    every = (each for member in types.members(type) for each in classes_of(c, member))
    return [each for each in every if isinstance(each, ProcClass)]


def as_block(c: Context, value: Value) -> Block:
    """Of a Proc that is not nil."""
    arities = (
        inline.arity_of(each.stands_for or each.node) for each in proc_classes(c, value.type)
    )
    return ProcBlock(variables.hold(c, value, "block"), max(arities, default=1))

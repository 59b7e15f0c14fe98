"""Calls as they are written: finding what a name means, and lowering operands and blocks."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py import diagnostics, types
from plx_py.lowering.control import bitwise, branches, jumps, operands, variables
from plx_py.lowering.objects.mutation import PARTLY_STALE
from plx_py.lowering.state.blocks import Arguments, Block, RubyBlock
from plx_py.lowering.state.context import Context, Outgrown, lowers
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.tables import GENERAL_MACROS, MACROS, Send, responds, table
from plx_py.lowering.state.values import NIL, Value, class_value, is_nil, literal, members, symbol
from plx_py.lowering.walk import (
    element_aliases,
    in_place,
    inline,
    partly_stale,
    splats,
)
from plx_py.lowering.walk.dispatch import dispatch, no_entry, send, settled
from plx_py.lowering.walk.expressions import lower_spreading
from plx_py.lowering.walk.parameters import OwnBlock
from plx_py.syntax import ast, mentions
from plx_py.types import Kind

KERNEL = class_value("Kernel")
Performer = Callable[[Context, Send], Value]


class SymbolBlock(Block):
    """`&:name`."""

    def __init__(self, name: str, at: int) -> None:
        self.name = name
        self.node = ast.Call(at, at, None, name, (), at)

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        value = dispatch(c, Send(self.name, args[0], list(args[1:]), None, void, self.node))
        return c.settle(value) if void else value


class MethodBlock(Block):
    """`&method(:name)`, for a local method."""

    def __init__(self, method: ast.Def) -> None:
        self.method = method

    @property
    def arity(self) -> int:
        return len(self.method.block.params)

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        return inline.call_method(c, self.method, Arguments(args), None, void=void)


def block_of(c: Context, value: Value) -> Block | None:
    """What `&value` passes."""
    if value.kind == Kind.NIL:
        return None
    if value.kind == Kind.SYMBOL and isinstance(value.literal, str):
        return SymbolBlock(value.literal, c.point.at)
    if isinstance(value.type.detail, OwnBlock):
        if value.type.detail.method_scope is not c.frame.method_scope:
            raise c.refuse(
                "a method's block cannot be used outside that method",
                hint="Pass it on as a block, with &, or use a lambda.",
            )
        return c.frame.block
    if value.kind == Kind.PROC and isinstance(value.type.detail, Block) and not value.type.nil:
        return value.type.detail
    if c.general and (block := c.general.block_of(c, value)):
        return block
    raise c.refuse(
        f"cannot pass {value.type.class_name} as a block",
        hint="Pass a Symbol literal or a lambda, or write the block out.",
    )


def lower_call(c: Context, node: ast.Call, receiver: Value, void: bool) -> Send:
    """Lower a call's arguments, after its receiver."""
    parts = (partial(lower_spreading, c, arg) for arg in node.args)
    receiver, *values = operands.in_order(c, parts, [receiver])
    call = Send(node.name, receiver, [], None, void, node, own=c.frame.scope.library)
    for arg, value in zip(node.args, values, strict=True):
        if isinstance(arg, ast.Splat) and _is_always_empty(value):
            continue
        if isinstance(arg, ast.Splat) and value.kind == Kind.TUPLE and not call.splat:
            call.args += members(c, value)
            continue
        braceless = isinstance(arg, ast.Hash) and not arg.braces
        if braceless and value.kind == Kind.SHAPE and not value.type.keys:
            c.discard(value)
        elif call.splat and not braceless:
            call, value = settled(c, call), c.settle(value)
            array, more = call.args.pop(), isinstance(arg, ast.Splat)
            whole = send(c, array, "+", value) if more else splats.joined(c, (), array, [value])
            call.args.append(c.settle(whole))
        else:
            call.args.append(value)
            call.splat |= isinstance(arg, ast.Splat)
            call.keywords = braceless
    return call


def _is_always_empty(value: Value) -> bool:
    return value.kind == Kind.ARRAY and value.type.element is types.NEVER


def arguments_of(call: Send) -> Arguments:
    return Arguments(call.args, call.keywords, call.splat, direct=True)


def with_block(c: Context, node: ast.Call, call: Send, perform: Performer | None = None) -> Value:
    """Give a call its block, and `perform` it or else dispatch it."""

    def given(block: Block | None) -> Value:
        whole = call.but(block=block)
        if perform:
            return perform(c, whole)
        result = dispatch(c, whole)
        if call.name in ("<<", "push") and result.kind == Kind.ARRAY and len(call.args) == 1:
            element_aliases.after_store(c, result, literal(-1), call.args[0])
        return result

    if isinstance(written := node.block, ast.Block):
        return jumps.with_target(
            c, "done", lambda done: given(inline.closure(c, written, done)), void=call.void
        )
    if written is None:
        return given(call.block)
    if c.general:
        held = [call.receiver, *call.args]
        *held, passed = operands.lower_all(c, [written.value], held)
        call = call.on(held[0], held[1:])
    else:
        passed = c.lower(written.value)
    if not (c.general and passed.type.nil and passed.slots):
        return given(block_of(c, passed))
    call, passed = settled(c, call), c.settle(passed)
    return branches.choose(
        c,
        branches.nil_cond(c, passed),
        lambda: given(None),
        lambda: given(block_of(c, passed.but(passed.type.not_nil))),
        void=call.void,
    )


def _local_method(c: Context, call: Send) -> Value:
    method = c.methods[call.name]
    return inline.call_method(c, method, arguments_of(call), call.block, void=call.void)


@lowers(ast.Call)
def _call(c: Context, node: ast.Call, void: bool) -> Value:
    value = call_keeping_query(c, node, void)
    if value.kind == Kind.QUERY:
        return send(c, value, "to_a", void=void)
    return value


def call_keeping_query(c: Context, node: ast.Call, void: bool) -> Value:
    """Lower a call. A query that it gives has not run yet, and runs where it is first used."""
    if c.general and not c.frame.scope.library:
        value = c.general.call_self(c, node, void)
        value = value or (_with_receiver if node.receiver else _without_receiver)(c, node, void)
        return value if void else c.general.exposed(c, value)
    if node.receiver is None:
        return _without_receiver(c, node, void)
    if c.frame.scope.library:
        return _with_receiver(c, node, void)
    plainly = partial(_with_receiver, c, node, void)
    if node.block is not None:
        return in_place.with_block(c, node, void, plainly)
    if isinstance(node.receiver, ast.Seq):
        split = c.rewritten(node, in_place.either_receiver)
        return plainly() if split is node else c.lower(split, void)
    return partly_stale.read(c, node, plainly) if c.facts.knows(PARTLY_STALE) else plainly()


def _with_receiver(c: Context, node: ast.Call, void: bool) -> Value:
    assert node.receiver is not None
    if not c.facts.knows(PARTLY_STALE) and (inner := bitwise.operation(c, node)):
        return _after_bitwise(c, node, inner, void)
    if not c.general and c.facts.knows(PARTLY_STALE) and (whole := partly_stale.receiver(c, node)):
        receiver = whole
    elif isinstance(node.receiver, ast.Call):
        if _is_schema(c, node.receiver):
            return c.unit.database.call_function(c, node, node.receiver.name, void)
        at, c.point.at = c.point.at, c.point.at if c.frame.scope.library else node.receiver.start
        outer = c.point.node
        c.point.node = node.receiver if c.general else outer
        receiver = call_keeping_query(c, node.receiver, False)
        c.point.at, c.point.node = at, outer
    else:
        receiver = c.lower(node.receiver)
    if not c.frame.scope.library:
        c.point.at = node.at
    if not node.safe or not receiver.type.nil:
        return with_block(c, node, lower_call(c, node, receiver, void))
    receiver = c.settle(receiver)
    present = receiver.but(receiver.type.not_nil)
    return branches.choose(
        c,
        branches.nil_cond(c, receiver),
        lambda: NIL,
        lambda: with_block(c, node, lower_call(c, node, present, void)),
        void=void,
    )


def _after_bitwise(c: Context, node: ast.Call, inner: ast.Call, void: bool) -> Value:
    assert inner.receiver is not None
    left = c.lower(inner.receiver)
    c.point.at = c.point.at if c.frame.scope.library else inner.at
    first = lower_call(c, inner, left, False)

    def rest(receiver: Value) -> Value:
        outer, c.point.node = c.point.node, inner if c.general else c.point.node
        result = dispatch(c, first.but(receiver=receiver))
        result = c.general.exposed(c, result) if c.general and not c.frame.scope.library else result
        c.point.node, c.point.at = outer, c.point.at if c.frame.scope.library else node.at
        return with_block(c, node, lower_call(c, node, result, void))

    if not bitwise.splits(first.receiver):
        return rest(first.receiver)
    first = settled(c, first)
    left = first.receiver.but(first.receiver.type.not_nil)
    if bitwise.booleans_have(node.name):
        absent = branches.nil_cond(c, first.receiver)
        return branches.choose(c, absent, lambda: rest(NIL), lambda: rest(left), void=void)
    answer = "false:FalseClass" if inner.name == "&" else "true:TrueClass"
    message = f"undefined method `{node.name}' for {answer}"
    c.fail_if(is_nil(first.receiver), "NoMethodError", message)
    return rest(left)


def _is_ruby(c: Context, name: str) -> bool:
    kernel = table("Kernel")
    return c.defines(name) or name in MACROS or name in kernel.entries or name in kernel.refusals


def _is_schema(c: Context, node: ast.Call) -> bool:
    bare = node.receiver is None and not node.args and not node.parens and node.block is None
    if not bare or c.frame.scope.library or _is_ruby(c, node.name):
        return False
    return c.catalog.has_schema(node.name)


def _without_receiver(c: Context, node: ast.Call, void: bool) -> Value:
    name, library = node.name, c.frame.scope.library
    if not library and name in c.methods:
        return with_block(c, node, lower_call(c, node, KERNEL, void), _local_method)
    own = c.frame.scope.find("self") if library else None
    kernel = table("Kernel")
    private = not library and name.startswith("__") and (name, node.at) in c.derived(mentions.calls)
    if (
        name in MACROS
        and not private
        and (own is None or name.startswith("__") or name in _LIBRARY_MACROS)
    ):
        return (GENERAL_MACROS if c.general and name in GENERAL_MACROS else MACROS)[name](
            c, node, void
        )
    if own is not None and (name not in kernel.entries or _responds(c, own, name)):
        return with_block(c, node, lower_call(c, node, variables.read(c, own), void))
    if name in kernel.entries:
        return with_block(c, node, lower_call(c, node, KERNEL, void))
    if name in kernel.refusals and not _is_users_function(c, name):
        raise no_entry(c, Send(name, KERNEL, [], node=node), [kernel])
    return c.unit.database.call_function(c, node, None, void)


def _is_users_function(c: Context, name: str) -> bool:
    """The server's own `system` is a method of sampling, which nothing can call."""
    return any(each.returns.builtin != "tsm_handler" for each in c.catalog.routines(None, name))


_LIBRARY_MACROS = ("raise", "loop", "block_given?", "lambda", "catch", "throw")


def _responds(c: Context, own: Variable, name: str) -> bool:
    return responds(variables.read(c, own).type, name)


@lowers(ast.Yield)
def _yield(c: Context, node: ast.Yield, void: bool) -> Value:
    if c.frame.block is None:
        raise c.refuse(
            "no block given (yield)",
            sqlstate=diagnostics.SYNTAX_ERROR,
            hint="To add a row to a set-returning function's result, use emit.",
            raises=("LocalJumpError", "no block given (yield)"),
        )
    written = ast.Call(node.start, node.end, None, "yield", node.args, node.start)
    call = lower_call(c, written, KERNEL, void)
    return yield_to(c, c.frame.block, call)


def yield_to(c: Context, block: Block, call: Send) -> Value:
    if isinstance(block, RubyBlock):
        direct = call.name != "yield" or call.node is None or not c.frame.scope.library
        return block.given(c, arguments_of(call)._replace(direct=direct), void=call.void)
    if call.splat:
        raise c.refuse("this block cannot take a splat of unknown length", hint="Pass the Array.")
    return block.call(c, *call.args, void=call.void)


@lowers(ast.Def)
def _def(c: Context, node: ast.Def, void: bool) -> Value:
    plain = node.owner is None and node.name.rstrip("?!").isidentifier()
    if not plain or c.frame.pinned or c.point.loops or node not in c.derived(_unconditional):
        raise Outgrown
    c.methods[node.name] = node
    return symbol(node.name)


def _unconditional(program: ast.Program) -> set[ast.Node]:
    """The statements that run before any that follows them."""
    found = [program.body]
    for node in found:
        if isinstance(node, ast.Seq):
            found += node.statements
        elif isinstance(node, (ast.Begin, ast.Block)):
            found.append(node.body)
        elif isinstance(node, ast.Required):
            found.append(node.block)
        elif isinstance(node, ast.Call) and node.receiver:
            found.append(node.receiver)
    return set(found)

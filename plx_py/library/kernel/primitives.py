"""Calls without a receiver that shape control flow, and what the library's Ruby is built on."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from plx_py import diagnostics, types
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.linking import standard
from plx_py.lowering.control import jumps, loops, operands, variables
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.tables import Send, macro, named_type, table
from plx_py.lowering.state.targets import Target
from plx_py.lowering.state.values import NIL, Value, compound, literal
from plx_py.lowering.walk import assignment, calls, inline
from plx_py.lowering.walk.dispatch import as_text, fill, send
from plx_py.syntax import ast, mentions
from plx_py.types import Kind

KERNEL = table("Kernel")

KERNEL.refuse("load autoload", "Use require, or in a file require_relative.")


@KERNEL.python("require require_relative", "(String name)")
def _require(c: Context, call: Send) -> Value:
    """`linking` has loaded the user's libraries already."""
    name, linked = call.args[0].literal, c.unit.linked
    if call.node and call.node.at in linked:
        return literal(linked[call.node.at])
    if not isinstance(name, str):
        raise c.refuse(f"{call.name} takes a String literal", hint="Write the name out.")
    if call.name == "require_relative":
        hint = "It works in the files that plruby check, compile and push read. Here, use require."
        raise c.refuse(f'cannot load "{name}"', hint=hint)
    if name in standard.DECLARED:
        raise Outgrown
    if not standard.is_standard(name):
        known = ", ".join(sorted([*standard.LOADED, *standard.DECLARED]))
        raise c.refuse(
            f'cannot load "{name}"',
            hint=f"There are no gems. It takes a function that RETURNS plruby.library, {known}.",
        )
    return literal(True)


KERNEL.refuse(
    "eval binding instance_eval define_method caller",
    "A body is compiled at CREATE; to run computed SQL, use execute.",
)
KERNEL.refuse(
    "gets open system exec spawn fork exit abort at_exit printf putc",
    "There is no IO or process here; puts sends a notice, and raise an error.",
)
KERNEL.ruby("String", "(Any value)", "value.to_s")
KERNEL.ruby("Array", "(Array|Hash|Set|Range|Enumerator|MatchData? value)", "value.to_a")
KERNEL.ruby(
    "Array",
    "(Json? value)",
    "value.nil? ? [] : value.is_a?(Array) || value.is_a?(Hash) ? value.to_a : [value]",
)
KERNEL.ruby(
    "Array",
    "(Untyped|Other|Column? value)",
    "value.nil? ? [] : value.is_a?(Enumerable) ? value.to_a : [value]",
)
KERNEL.ruby(
    "Array",
    "(Time|ZonedTime value)",
    '__refuse("Array() would take a Time apart", "Write Array.wrap(time), or [time].")',
)
KERNEL.ruby("Array", "(Any value)", "items = []; items << value unless value.nil?; items")


def refuse_stop_iteration(c: Context, call: Send) -> None:
    """Rescuing it would undo the loop's changes to the database."""
    if "StopIteration" in c.derived(mentions.raised):
        raise c.refuse(
            f"{call.name} cannot be ended by raising StopIteration", hint="Use break or take_while."
        )


@KERNEL.python("loop", "() {}")
def _loop(c: Context, call: Send) -> Value:
    if not c.frame.scope.library:
        refuse_stop_iteration(c, call)
    loops.forever(c, lambda: call.yields.call(c, void=True))
    return NIL


@macro("__arity")
def _arity(c: Context, node: ast.Call, void: bool) -> Value:
    """Of the method's block. Where a Hash yields two values, one parameter takes the key."""
    return literal(c.frame.block.arity if c.frame.block else 0)


@macro("lambda proc")
def _lambda(c: Context, node: ast.Call, void: bool) -> Value:
    if isinstance(node.block, ast.BlockPass) and c.general:
        return c.general.kept(c, calls.block_of(c, c.lower(node.block.value)) or Block())
    if not isinstance(node.block, ast.Block):
        raise c.refuse(f"{node.name} needs a block", sqlstate=diagnostics.SYNTAX_ERROR)
    block = inline.closure(c, node.block, None)
    if c.general:
        return c.general.kept(c, replace(block, strict=node.name == "lambda"))
    return inline.proc_value(inline.detached(block, strict=node.name == "lambda"))


@KERNEL.python("method", "(Symbol name)")
def _method(c: Context, call: Send) -> Value:
    method = c.methods.get(str(call.args[0].literal))
    if method is None:
        raise c.refuse("method takes the name of a local method", hint="Write the block out.")
    value = compound(types.make(Kind.PROC, detail=calls.MethodBlock(method)), ())
    value.stable = True
    return value


@KERNEL.python("__modern?", "()")
def _modern(c: Context, call: Send) -> Value:
    return literal(c.is_modern)


@macro("block_given?")
def _block_given(c: Context, node: ast.Call, void: bool) -> Value:
    return literal(c.frame.block is not None)


@macro("args")
def _args(c: Context, node: ast.Call, void: bool) -> Value:
    pairs = zip(c.unit.signature.parameters, c.unit.variables, strict=True)
    inputs = [variable for parameter, variable in pairs if parameter.mode not in ("out", "table")]
    return assignment.array_literal(c, [variables.read(c, variable) for variable in inputs])


def _tag(c: Context, value: Value) -> object:
    if value.kind != Kind.SYMBOL or value.literal is None:
        raise c.refuse("catch and throw take a Symbol literal", hint="Write catch(:done) { ... }.")
    return value.literal


@KERNEL.python("catch", "(Any tag) {}")
def _catch(c: Context, call: Send) -> Value:
    def run(tag: object, end: Target) -> Value:
        c.point.catches = (*c.point.catches, (tag, end))
        return call.yields.call(c, *call.args, void=call.void)

    return jumps.with_target(c, "caught", partial(run, _tag(c, call.args[0])), void=call.void)


@KERNEL.python("throw", "(Any tag, Any value = nil)", keeps="value")
def _throw(c: Context, call: Send) -> Value:
    tag = _tag(c, call.args[0])
    target = next((end for name, end in reversed(c.point.catches) if name == tag), None)
    if target is None:
        raise c.refuse(f"uncaught throw :{tag}", hint=f"Put it inside catch(:{tag}) {{ ... }}.")
    jumps.jump(c, target, call.args[1])


@macro("__assigned")
def _assigned(c: Context, node: ast.Call, void: bool) -> Value:
    """The value of `a[i] = b`. A collection is read back, so that a change to it lands in `a`."""
    target, value = node.args[0], c.lower(node.args[1])
    assert isinstance(target, ast.Call) and target.receiver is not None
    if (
        (c.general and not c.frame.scope.library)
        or value.kind not in (Kind.ARRAY, Kind.TUPLE, Kind.HASH, Kind.SHAPE, Kind.SET)
        or len(target.args) > 1
    ):
        return value
    receiver, *keys = operands.lower_all(c, (target.receiver, *target.args))
    sliced = any(key.kind == Kind.RANGE for key in keys)
    return value if sliced or receiver.kind in types.ROWS else c.lower(target)


@macro("__no_match")
def _no_match(c: Context, node: ast.Call, void: bool) -> Value:
    value = c.lower(node.args[0])
    shown = literal("no pattern matches") if value.kind in types.ROWS else send(c, value, "inspect")
    if len(node.args) == 1:
        c.fail("NoMatchingPatternError", shown.expr)
    missing = build.text(f": key not found: :{c.lower(node.args[1]).literal}")
    c.fail("NoMatchingPatternKeyError", concatenation([shown.expr, missing]))


@macro("__refuse")
def _refuse(c: Context, node: ast.Call, void: bool) -> Value:
    message, *hint = (str(value.literal) for value in operands.lower_all(c, node.args))
    raise c.refuse(message, hint=hint[0] if hint else None)


@macro("__sql")
def _sql(c: Context, node: ast.Call, void: bool) -> Value:
    result, source, *values = operands.lower_all(c, node.args)
    values = [as_text(c, v) if v.kind == Kind.SHARED_STRING else v for v in values]
    return fill(c, str(source.literal), named_type(str(result.literal)), *values)

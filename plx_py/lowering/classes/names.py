"""`self`, the variables with a sigil, `defined?`, and the literals that make a new object."""

from __future__ import annotations

from plx_py import diagnostics
from plx_py.ir import build
from plx_py.lowering.classes import constants, fields, sends
from plx_py.lowering.heap import origins
from plx_py.lowering.state.context import Context, lowers, plainly
from plx_py.lowering.state.tables import CONSTANTS, MACROS, table
from plx_py.lowering.state.values import NIL, Value, literal
from plx_py.lowering.walk import ruby_errors
from plx_py.lowering.walk.defined import subject_of
from plx_py.syntax import ast, mentions


@lowers(ast.Self, general=True)
def _self(c: Context, node: ast.Self, void: bool) -> Value:
    if c.frame.scope.library:
        return plainly(c, node, void)
    return NIL if void else fields.whole(c, fields.current(c))


def _is_own(c: Context, name: str) -> bool:
    return name[0] == "@" or name in c.derived(mentions.assigned_globals)


def _is_instance(name: str) -> bool:
    return name[0] == "@" and name[1] != "@"


@lowers(ast.Global, general=True)
def _read(c: Context, node: ast.Global, void: bool) -> Value:
    name = node.name
    if name == "$!":
        return c.frame.rescued or NIL
    if not _is_own(c, name):
        return plainly(c, node, void)
    if _is_instance(name):
        return fields.read(c, fields.current(c), name)
    holder = fields.holder_of(c, name)
    if name[0] == "@" and name not in c.derived(mentions.assigned_globals):
        message = f"uninitialized class variable {name} in {holder.name}"
        raise c.refuse(
            message, sqlstate=diagnostics.UNDEFINED_NAME, hint="Set it in the class's body."
        )
    return fields.read_static(c, holder, name)


def assign(c: Context, target: ast.Global, value: Value) -> None:
    name = target.name
    if name[0] == "$" and (not name[1].isalpha() or name in mentions.RUBYS_GLOBALS):
        raise c.refuse(f"cannot assign {name}", target, hint="Use a local variable.")
    value = (
        origins.exposed(c, value, name) if value.variable is None and not value.shares else value
    )
    if _is_instance(name):
        value = c.settle(value)
        fields.write(c, fields.current(c), name, value)
    else:
        fields.write_static(c, fields.holder_of(c, name), name, value)


def _described(test: Value, text: str) -> Value:
    return Value(literal(text).type.or_nil, (build.case(test.expr, build.text(text)),))


@lowers(ast.Defined, general=True)
def _defined(c: Context, node: ast.Defined, void: bool) -> Value:
    match subject := subject_of(node):
        case ast.Global(name=name) if _is_instance(name):
            return _described(fields.has(c, fields.current(c), name), "instance-variable")
        case ast.Global(name=name) if name in mentions.RUBYS_GLOBALS:
            return literal("global-variable")
        case ast.Global(name=name) if name[0] == "@" or name[1].isalpha():
            text = "class variable" if name[0] == "@" else "global-variable"
            return _described(fields.has(c, fields.holder_of(c, name).value, name), text)
        case ast.Const() if constants.find(c, subject) or subject.name in CONSTANTS:
            return literal("constant")
        case ast.Const() if subject.name.rpartition("::")[2] in c.derived(
            mentions.defined_constants
        ):
            return NIL
        case ast.Super():
            return literal("super" if sends.has_super(c) else None)
        case ast.Self():
            return literal("self")
        case ast.Call(receiver=None, args=(), name=name):
            kernel = table("Kernel")
            known = sends.defines(c, name) or name in (*MACROS, *kernel.entries, *kernel.refusals)
            known = known or bool(ruby_errors.ruby_has("Object", name))
            return literal("method" if known else None)
    return plainly(c, node, void)


@lowers(ast.Array, ast.Hash, ast.Str, ast.Yield, general=True)
def _made(c: Context, node: ast.Node, void: bool) -> Value:
    value = plainly(c, node, void)
    if void or c.frame.scope.library or (isinstance(node, ast.Hash) and not node.braces):
        return value
    return origins.exposed(c, value)

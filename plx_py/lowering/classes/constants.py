"""Constants, found through the classes around the code and then through their ancestors."""

from __future__ import annotations

from plx_py import diagnostics
from plx_py.lowering.classes.model import MODULES, TABLED, Class, home, named_by, world
from plx_py.lowering.control import variables
from plx_py.lowering.state.context import Context, lowers, plainly
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.tables import CONSTANTS
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import assignment, by_class, expressions
from plx_py.syntax import ast
from plx_py.types import Kind

Entry = Value | Variable
"""A class, or the variable that holds any other value."""


def _in(c: Context, klass: Class, name: str) -> Entry | None:
    found = klass.constants.get(name)
    if found is None and klass is world(c).top.definee:
        found = c.unit.constants.get(name)
    return None if isinstance(found, Variable) and found not in c.env else found


def _lexical(c: Context, name: str, *, top: bool) -> Entry | None:
    nesting = () if top else home(c).nesting
    inner = (nesting[0].attached or nesting[0]).ancestors if nesting else []
    every = (*nesting, *inner, *world(c).top.definee.ancestors)
    return next(filter(None, (_in(c, each, name) for each in every)), None)


def _inside(c: Context, klass: Class, name: str) -> Entry | None:
    for each in klass.ancestors:
        if (each is klass or each.name != "Object") and (found := _in(c, each, name)):
            if name in each.private_constants:
                message = f"private constant {each.name}::{name} referenced"
                raise c.refuse(
                    message, sqlstate=diagnostics.UNDEFINED_CLASS, raises=("NameError", message)
                )
            return found
    return None


def is_core(name: str) -> bool:
    return name in MODULES or name in TABLED or expressions.is_class(name)


def find(c: Context, node: ast.Const) -> Entry | None:
    """None for one of the library's that is no class, and for one that does not exist."""
    first, *rest = node.name.split("::")
    found = None if c.frame.scope.library else _lexical(c, first, top=node.top)
    if found is None and is_core(node.name):
        return world(c).core(node.name).value
    if found is None and is_core(first):
        found = world(c).core(first).value
    for name in rest:
        found = _inside(c, named_by(c, found.type), name) if isinstance(found, Value) else None
    return found


def _value(c: Context, entry: Entry) -> Value:
    return entry if isinstance(entry, Value) else variables.read(c, entry)


def _missing(c: Context, name: str, near: list[Class]) -> diagnostics.Diagnostic:
    message = f"uninitialized constant {name}"
    known = (each for klass in near for each in klass.constants)
    hint = diagnostics.did_you_mean(name.rpartition("::")[2], known)
    return c.refuse(
        message, sqlstate=diagnostics.UNDEFINED_CLASS, hint=hint, raises=("NameError", message)
    )


@lowers(ast.Const, general=True)
def _const(c: Context, node: ast.Const, void: bool) -> Value:
    if found := find(c, node):
        return _value(c, found)
    own = _missing(c, node.name, world(c).classes) if node.name not in CONSTANTS else None
    if own and (own.hint or _lexical(c, node.name.partition("::")[0], top=node.top)):
        raise own
    return plainly(c, node, void)


def inside(c: Context, owner: Value, name: str) -> Value:
    """`owner::name`."""
    if owner.kind != Kind.CLASS:
        raise c.refuse(
            f"{owner.type.class_name} is not a class or module", sqlstate=diagnostics.TYPE_MISMATCH
        )
    klass = named_by(c, owner.type)
    if found := _inside(c, klass, name):
        return _value(c, found)
    if (whole := f"{klass.name}::{name}") in CONSTANTS:
        return CONSTANTS[whole](c)
    raise _missing(c, whole, klass.ancestors)


@lowers(ast.ConstOf, general=True)
def _const_of(c: Context, node: ast.ConstOf, void: bool) -> Value:
    return by_class.split(
        c, c.lower(node.owner), lambda owner: inside(c, owner, node.name), void=void
    )


def place_of(c: Context, node: ast.Const) -> tuple[Class, str]:
    """The class that an assignment or a `class` puts this constant in, and its last name."""
    path, _, name = node.name.rpartition("::")
    if path:
        return named_by(c, c.lower(ast.Const(node.start, node.end, path, node.top)).type), name
    nesting = () if node.top else home(c).nesting
    return nesting[0] if nesting else world(c).top.definee, name


def full_name(owner: Class, name: str) -> str:
    return name if owner.name == "Object" else f"{owner.name}::{name}"


def variable(c: Context, path: str) -> Variable:
    owner, name = place_of(c, ast.Const(c.point.at, c.point.at, path))
    kept = c.unit.constants if owner is world(c).top.definee else owner.variables
    if name not in kept:
        kept[name] = Variable(name, authored=True)
        kept[name].constant = True
    kept[name].alive = True
    return kept[name]


def assign(c: Context, target: ast.Const, value: Value) -> None:
    owner, name = place_of(c, target)
    if home(c).method is not None:
        hint = "Set it outside the method, or use an instance variable."
        raise c.refuse(
            "dynamic constant assignment", target, sqlstate=diagnostics.SYNTAX_ERROR, hint=hint
        )
    if value.kind != Kind.CLASS or value.type.nil or c.point.conditional:
        assignment.assign_variable(c, target, value)
        owner.constants[name] = variable(c, target.name)
        return
    klass = named_by(c, value.type)
    klass.name = klass.name or full_name(owner, name)
    owner.constants[name] = klass.value

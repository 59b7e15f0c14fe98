"""`class`, `module` and `def`."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from plx_py import diagnostics
from plx_py.ir import errors
from plx_py.lowering.classes import constants, lookup
from plx_py.lowering.classes.model import Class, Home, Method, Visibility, home, named_by, world
from plx_py.lowering.state.context import Context, Frame, lowers
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value, symbol
from plx_py.lowering.walk import dispatch, inline, ruby_errors
from plx_py.syntax import ast
from plx_py.types import Kind

_ALWAYS_PRIVATE = (
    "initialize",
    "initialize_copy",
    "initialize_dup",
    "initialize_clone",
    "respond_to_missing?",
)
_PARENTS = ("Object", "Struct", "Data")
_REOPENED = (
    "Object Kernel Comparable Enumerable Numeric Integer Float BigDecimal String Symbol Array Hash "
    "Set Range Date Time NilClass Proc Math"
).split()
_RELIED_ON = "to_s inspect each hash eql? coerce initialize to_a size nil?".split()
_BY_NAME = {
    "method_missing": "Define each method, or take the name as an argument and use case.",
    "const_missing": "Define each constant.",
    **dict.fromkeys(("!", "is_a?", "kind_of?"), "Give the method another name."),
}
_VISIBILITIES: dict[str, Visibility] = {"public": "public", "protected": "protected"}


def check_certain(c: Context, what: str) -> None:
    if c.point.conditional or c.point.loops:
        raise c.refuse(
            f"cannot {what} in code that may not run, or may run again",
            hint="Methods are resolved at CREATE. Move it out of the branch, loop or method.",
        )


def changed(c: Context, klass: Class, *names: str) -> None:
    """A class's methods are changing: those of these names, or with none its ancestors."""
    check_certain(c, "change a class")
    everything = world(c)
    if klass.asked.intersection(names) if names else klass.asked:
        everything.generation += 1
    if not names:
        everything.ancestries.clear()
    if (klass.attached or klass).core:
        everything.reopened.update(names)


def add_method(c: Context, method: Method) -> None:
    owner, name = method.owner, method.name
    check_name(c, owner, name, private=method.visibility == "private")
    install(
        c, owner, name, replace(method, visibility="private") if name in _ALWAYS_PRIVATE else method
    )


def install(c: Context, owner: Class, name: str, method: Method) -> None:
    changed(c, owner, name)
    owner.methods[name] = method


def check_name(c: Context, klass: Class, name: str, *, private: bool = False) -> None:
    owner = klass.name
    if name in _BY_NAME:
        raise c.refuse(f"cannot define {name}", hint=_BY_NAME[name])
    if not klass.core:
        return
    if owner not in _REOPENED:
        raise c.refuse(f"cannot add a method to {owner}", hint="Put it in a module of your own.")
    implicit = name in _RELIED_ON or (not name[0].isalpha() and name[0] != "_")
    if owner == "Object" and (private or name in lookup.BORROWED):
        return
    overrides = ruby_errors.ruby_has(
        {"Numeric": "Integer", "Comparable": "Symbol"}.get(owner, owner), name
    )
    if overrides and (
        implicit or owner in ("Object", "Kernel", "Enumerable", "Comparable", "Numeric")
    ):
        raise c.refuse(f"cannot replace {owner}#{name}", hint="Give the method another name.")


def visibility_here(c: Context) -> Visibility:
    where = home(c)
    return "public" if where.method else _VISIBILITIES.get(where.section[0], "private")


@lowers(ast.Def, general=True)
def _def(c: Context, node: ast.Def, void: bool) -> Value:
    where = home(c)
    if node.owner is not None:
        add_method(
            c, Method(node.name, _singleton(c, node.owner), node.block, "public", where.nesting)
        )
        return symbol(node.name)
    definee = where.nesting[0] if where.method and where.nesting else where.definee
    add_method(c, Method(node.name, definee, node.block, visibility_here(c), where.nesting))
    if where.section[0] == "module_function":
        add_method(c, Method(node.name, definee.meta, node.block, "public", where.nesting))
    return symbol(node.name)


def _singleton(c: Context, node: ast.Node) -> Class:
    value = c.lower(node)
    if value.kind != Kind.CLASS:
        raise c.refuse(
            "cannot define a method on a single object",
            node,
            hint="Define it in the object's class.",
        )
    return named_by(c, value.type).meta


def new_class(c: Context, key: Hashable, name: str, parent: Class | None) -> Class:
    """With no parent, a module."""
    check_certain(c, "define a class")
    if parent and parent.core and parent.name not in _PARENTS and parent.name not in errors.CLASSES:
        raise c.refuse(
            f"a class cannot inherit from {parent.name}",
            hint="Keep one in an instance variable, and pass calls on to it.",
        )
    everything = world(c)
    klass = everything.own((key, parent), lambda: Class(everything, name, module=parent is None))
    klass.parent, klass.declared = parent, True
    if parent is not None:
        klass.members, klass.by_keywords = parent.members, parent.by_keywords
        klass.on_heap |= parent.is_a("Exception")
    return klass


def notify(c: Context, hook: str, owner: Class, subject: Class) -> None:
    """Call `inherited` or its like, if the program defines it."""
    if isinstance(lookup.for_object(owner.meta, hook), Method):
        c.discard(dispatch.send(c, owner.value, hook, subject.value, void=True))


def _class_value(c: Context, node: ast.Node, what: str) -> Class:
    value = c.lower(node)
    if value.kind != Kind.CLASS or named_by(c, value.type).module:
        raise c.refuse(f"{what} must be a class", node, sqlstate=diagnostics.TYPE_MISMATCH)
    return named_by(c, value.type)


def _opened(c: Context, node: ast.Class) -> Class:
    assert isinstance(node.name, ast.Const)
    owner, name = constants.place_of(c, node.name)
    parent = _class_value(c, node.parent, "a superclass") if node.parent else None
    known = owner.constants.get(name)
    if known is None and owner.name == "Object" and _is_reopened(name):
        known = world(c).core(name).value
    if known is None:
        parent = None if node.kind == "module" else parent or world(c).core("Object")
        klass = new_class(c, (node, owner), constants.full_name(owner, name), parent)
        owner.constants[name] = klass.value
        if parent:
            notify(c, "inherited", parent, klass)
        return klass
    found = named_by(c, known.type) if isinstance(known, Value) else None
    if found is None or found.module != (node.kind == "module"):
        raise c.refuse(
            f"{name} is not a {node.kind}",
            node.name,
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Give it another name.",
        )
    if parent not in (None, found.parent):
        raise c.refuse(
            f"superclass mismatch for class {name}",
            node.name,
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Give it another name.",
        )
    return found


def _is_reopened(name: str) -> bool:
    """Some of the library's names, such as Digest, are free until something requires them."""
    return name in (
        *_REOPENED,
        *errors.CLASSES,
        "TrueClass",
        "FalseClass",
        "Class",
        "Module",
        "Struct",
        "Regexp",
    )


@lowers(ast.Class, general=True)
def _class(c: Context, node: ast.Class, void: bool) -> Value:
    klass = _singleton(c, node.name) if node.kind == "singleton" else _opened(c, node)
    where = Home((klass, *home(c).nesting), klass, klass.value)
    frame = Frame(c.frame.scope, c.frame.scope, c.frame.pinned, callers=c.frame.callers, home=where)
    return inline.enter(c, node.block, frame, None, lambda: None, void)


def run_as_body(c: Context, klass: Class, call: Send) -> None:
    """The block of `Class.new` or `Struct.new`."""
    block = call.block
    if block is None:
        return
    if not isinstance(block, inline.Closure):
        raise c.refuse("this block must be written out", hint="Write do ... end.")
    frame = block.frame._replace(home=Home(home(c).nesting, klass, klass.value))
    replace(block, frame=frame).call(c, klass.value, void=True)

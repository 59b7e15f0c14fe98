"""Asking a value for its class, and a class about itself."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering import general
from plx_py.lowering.classes import constants, instances, lookup, raising
from plx_py.lowering.classes.lookup import ANY, first
from plx_py.lowering.classes.model import Class, classes_of, is_own, named_by, world
from plx_py.lowering.control import branches
from plx_py.lowering.state import alternatives
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, boolean, class_value, is_nil, literal, symbol
from plx_py.lowering.walk import assignment, by_class, dispatch, inline, narrowing, ruby_errors
from plx_py.syntax import mentions
from plx_py.types import Kind

OBJECT, MODULE, CLASS = table("#Object"), table("#Module"), table("#Class")


def _class_tests(c: Context, value: Value, test_of: Callable[[Value], ir.Expr]) -> Value:
    """Whether a test holds of whichever member a value is."""
    value = c.settle(value)
    tests = [build.both(is_nil(value), test_of(NIL))] if value.type.nil else []
    for member in alternatives.alternatives(value):
        present = alternatives.is_present(member) if member.type.nil else build.TRUE
        tests.append(build.both(present, test_of(member.but(member.type.not_nil))))
    return boolean(build.either(*tests))


@first("nil?")
def _nil(c: Context, call: Send) -> Value | None:
    defined = "nil?" in c.derived(mentions.defined_methods) and not c.frame.scope.library
    if defined or call.args or not (call.receiver.type.indirect or is_own(call.receiver.type)):
        return None
    return branches.as_value(c, branches.nil_cond(c, call.receiver))


@first("__kind?")
def _kind(c: Context, call: Send) -> Value:
    value, kinds = call.args[0], str(call.args[1].literal)
    if value.kind != Kind.UNION:
        return literal(narrowing.has_kind(value.type, kinds))
    return _class_tests(c, value, lambda one: literal(narrowing.has_kind(one.type, kinds)).expr)


def _with_class(c: Context, call: Send) -> Value | None:
    """The call again, once its argument is one class."""
    if call.args[0].kind != Kind.UNION and not (call.args[0].type.nil and call.args[0].slots):
        return None
    call = dispatch.settled(c, call)
    return by_class.split(
        c, call.args[0], lambda one: dispatch.dispatch(c, call.but(args=[one])), void=call.void
    )


@first("is_a? kind_of?")
def _is_a(c: Context, call: Send) -> Value | None:
    if len(call.args) != 1:
        return None
    if (value := _with_class(c, call)) or call.args[0].kind != Kind.CLASS:
        return value
    klass = call.args[0]
    wanted = named_by(c, klass.type)

    def test(one: Value) -> ir.Expr:
        if (known := general.is_a(c, one.type, klass.type)) is not None:
            return literal(known).expr
        if one.kind == Kind.ERROR and not wanted.core:
            return raising.is_from_elsewhere(c, one, wanted)
        if one.kind == Kind.SHARED:
            return instances.test_for(
                c, one, [k for k in classes_of(c, one.type) if wanted in k.ancestors]
            )
        return dispatch.by_tables(c, call.but(receiver=one, void=False)).expr

    type = call.receiver.type
    plain = not type.indirect and wanted.core and type.kind != Kind.NIL
    return (
        None
        if plain and general.is_a(c, type.not_nil, klass.type) is None
        else _class_tests(c, call.receiver, test)
    )


@ANY.python("instance_of?", "(Any klass)", nil=True)
def _instance_of(c: Context, call: Send) -> Value:
    value, klass = call.receiver, call.args[0]
    if (
        is_own(value.type)
        or value.type.indirect
        or value.kind == Kind.ERROR
        or klass.kind != Kind.CLASS
    ):
        return dispatch.send(c, dispatch.send(c, value, "class"), "==", klass)
    return literal(False) if is_own(klass.type) else dispatch.by_tables(c, call)


@OBJECT.python("class", "()")
def _class(c: Context, call: Send) -> Value:
    value = call.receiver
    if value.kind == Kind.CLASS:
        return class_value("Module" if named_by(c, value.type).module else "Class")
    return instances.by_each_class(c, value, lambda _, klass: klass.seen_as.value)


for _kind_of_handle in types.CONTENTS:
    table(_kind_of_handle).python("class", "()")(
        lambda c, call: class_value(call.receiver.type.class_name)
    )


def _own(c: Context, call: Send) -> Class:
    return named_by(c, call.receiver.type)


@MODULE.python("name to_s inspect", "()")
def _name(c: Context, call: Send) -> Value:
    name = _own(c, call).name
    if not name and call.name != "name":
        raise c.refuse("cannot print a class that has no name", hint="Assign it to a constant.")
    return literal(name or None)


MODULE.ruby("===", "(Any value)", "value.is_a?(self)")


@MODULE.python("== eql? equal?", "(Any other)")
def _same(c: Context, call: Send) -> Value:
    def same(other: Value) -> ir.Expr:
        if other.kind == Kind.ERROR_CLASS:
            return dispatch.send(c, other, "==", call.receiver).expr
        return literal(other.kind == Kind.CLASS and named_by(c, other.type) is _own(c, call)).expr

    return _class_tests(c, call.args[0], same)


@MODULE.python("< <= > >= include?", "(Class other)")
def _order(c: Context, call: Send) -> Value:
    low, high = _own(c, call), named_by(c, call.args[0].type)
    low, high = (high, low) if call.name[0] == ">" else (low, high)
    if low is high:
        return literal(call.name.endswith("="))
    if call.name == "include?":
        return literal(high in low.ancestors)
    return literal(True if high in low.ancestors else False if low in high.ancestors else None)


@CLASS.python("superclass", "()")
def _superclass(c: Context, call: Send) -> Value:
    parent = _own(c, call).parent
    return parent.value if parent else class_value("BasicObject")


@MODULE.python("ancestors", "()")
def _ancestors(c: Context, call: Send) -> Value:
    every = [each.value for each in _own(c, call).ancestors]
    return assignment.array_literal(
        c, [*every, *[class_value("BasicObject")] * (not _own(c, call).module)]
    )


def _constant_names(klass: Class) -> list[str]:
    own = (each for each in klass.ancestors if each is klass or not each.core)
    return [name for each in own for name in each.constants if name not in each.private_constants]


def _inherits(c: Context, call: Send) -> bool:
    if not isinstance(inherit := call.args[-1].literal, bool):
        raise c.refuse(f"{call.name} needs a literal true or false")
    return inherit


@MODULE.python("constants", "(Boolean inherit = true)")
def _constants(c: Context, call: Send) -> Value:
    klass = _own(c, call)
    names = [
        name for name in _constant_names(klass) if _inherits(c, call) or name in klass.constants
    ]
    if klass.core or call.node not in c.derived(mentions.taken_in_any_order):
        raise c.refuse("Ruby gives constants in no fixed order", hint="Write constants.sort.")
    return assignment.array_literal(c, [*map(symbol, names)])


@MODULE.python("const_get const_defined?", "(Symbol|String name, Boolean inherit = true)")
def _const_get(c: Context, call: Send) -> Value:
    klass, name = _own(c, call), call.args[0]
    top = world(c).top.definee
    known = [*_constant_names(klass), *top.constants] if _inherits(c, call) else [*klass.constants]
    names = {"name": name, "known": assignment.array_literal(c, [*map(literal, known)])}
    if call.name == "const_defined?":
        return inline.ruby(c, "known.include?(name.to_s)", names)

    def read(text: str) -> Value:
        return constants.inside(c, (klass if text in _constant_names(klass) else top).value, text)

    def missing() -> Value:
        c.fail("NameError", build.concatenation([build.text("uninitialized constant "), name.expr]))

    if isinstance(name.literal, str):
        return read(name.literal)
    return by_class.by_name(c, name, known, read, missing, void=call.void)


@MODULE.python("method_defined? public_method_defined?", "(Symbol|String name)")
def _method_defined(c: Context, call: Send) -> Value:
    klass, name = _own(c, call), call.args[0].literal
    if not isinstance(name, str):
        raise c.refuse(f"{call.name} needs a literal name", hint="Use respond_to? on an object.")
    if method := lookup.own_methods(klass).get(name):
        return literal(
            method.visibility == "public"
            or (method.visibility, call.name) == ("protected", "method_defined?")
        )
    return literal(
        any(ruby_errors.ruby_has(each.name, name) for each in klass.ancestors if each.core)
    )


MODULE.refuse(
    "define_method class_eval module_eval class_exec instance_method const_set instance_methods "
    "class_variable_get class_variable_set",
    "Methods and constants are resolved at CREATE: write each one out.",
)

"""What every value can do, and the methods of nil and classes."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build, errors
from plx_py.lowering.control import branches, variables
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import converts, unless_nil
from plx_py.lowering.state.tables import Send, responds, table
from plx_py.lowering.state.values import Value, boolean, class_value, literal
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import dispatch
from plx_py.types import Kind
from plx_py.types.kinds import CLASSES
from plx_py.types.sql_mapping import view_of

OBJECT, NOTHING, CLASS = map(table, ("Object", "Nil", "Class"))

_SOME_CLASS = types.make(Kind.SOME_CLASS, ir.TEXT)
"""A class that is chosen at run time, by its name."""
SOME_ERROR_CLASS = types.make(Kind.ERROR_CLASS, ir.TEXT)
"""An error class that is chosen at run time, by its SQLSTATE."""


def _check_class_known(c: Context, value: Value, asked: object = None) -> None:
    hidden = ("String", "Symbol") if value.kind == Kind.STRING else types.NUMBERS
    if value.type.mixed and value.kind != Kind.INTEGER and asked in (None, *hidden):
        raise c.refuse(
            "the class of this value is not known, as its variable holds values of several",
            hint="Keep one class in the variable.",
        )


@OBJECT.python("nil?", "()", nil=True, lazy=True)
def _nil(c: Context, call: Send) -> Value:
    return branches.as_value(c, branches.nil_cond(c, call.receiver))


@OBJECT.python("__is_a?", "(Class type)")
def _is_a(c: Context, call: Send) -> Value:
    value, name = call.receiver, call.args[0].type.name
    _check_class_known(c, value, name)
    if value.kind == Kind.BOOLEAN and name in ("TrueClass", "FalseClass"):
        return boolean(value.expr if name == "TrueClass" else build.negate(value.expr))
    return literal(name in ("Object", *CLASSES.get(value.type.mapped or value.kind, (value.kind,))))


@OBJECT.python("is_a? kind_of?", "(Class type)", nil=True)
def _kind_of(c: Context, call: Send) -> Value:
    value, name = call.receiver, call.args[0].type.name
    if value.type.mapped and name not in ("Object", "NilClass", *CLASSES[value.type.mapped]):
        return literal(False)
    fixed = value.kind in CLASSES and "__is_a?" not in table(value.kind).entries
    if fixed and not value.type.mixed and name not in ("Object", "NilClass", *CLASSES[value.kind]):
        return literal(False)  # Whether it is nil or not, so CREATE can drop the branch.
    value, type = call.receiver, call.args[0]
    collection = type.type.name in ("Array", "Hash", "Set", "Range")
    own = CLASSES.get(value.kind, ())
    unknown = value.kind in (Kind.JSON, Kind.UNTYPED, Kind.COLUMN) or value.type.mapped
    if collection and not unknown and type.type.name not in own:
        return literal(False)  # Also if it may be nil, so that the other branch is dropped.
    return inline.ruby(c, "value.__is_a?(type)", {"value": value, "type": type})


OBJECT.ruby(
    "instance_of?",
    "(Class type)",
    "type != Numeric && type != Object && type != Comparable && type != Enumerable && is_a?(type)",
    nil=True,
)
OBJECT.ruby("__has_keys?", "()", "is_a?(Hash)", nil=True)
table("AnyRow").ruby("__has_keys?", "()", "true")
CLASS.ruby("===", "(Any value)", "value.is_a?(self)")


@OBJECT.python("class", "()")
def _class(c: Context, call: Send) -> Value:
    value = call.receiver
    _check_class_known(c, value)
    if value.kind not in CLASSES:
        raise c.refuse(f"{value.type.class_name} has no class that CREATE knows", hint="Use is_a?.")
    return class_value(CLASSES[value.kind][0])


def _either_class(a: types.Type, b: types.Type) -> types.Type:
    if all(type.kind == Kind.ERROR_CLASS or type.name in errors.CLASSES for type in (a, b)):
        return a if a is b else SOME_ERROR_CLASS
    return a if a is b else _SOME_CLASS


@converts("Class", "SomeClass ErrorClass")
def _by_name(c: Context, value: Value, to: types.Type) -> tuple[ir.Expr, ...]:
    name = value.type.name
    text = errors.code_of(name) if to.kind == Kind.ERROR_CLASS else name
    return unless_nil(c.settle(value), (build.text(text),))


for _other in (Kind.CLASS, Kind.SOME_CLASS, Kind.ERROR_CLASS):
    types.JOINS[frozenset({Kind.CLASS, _other})] = _either_class
table("SomeClass").sql("name to_s inspect", "() -> String", "$0")
table("SomeClass").ruby("==", "(Class|SomeClass other)", "name == other.name")
table("Boolean").ruby("class", "()", "self ? TrueClass : FalseClass")


@OBJECT.python("respond_to?", "(Symbol|String name)")
def _respond_to(c: Context, call: Send) -> Value:
    name, type = call.args[0].literal, call.receiver.type
    if (
        not isinstance(name, str)
        or type.kind in (Kind.JSON, Kind.UNTYPED, *types.ROWS)
        or type.mixed
    ):
        raise c.refuse("respond_to? needs a literal name and a value of a known class")
    type = view_of(type) or (types.STRING if type.mapped or type.kind == Kind.ENUM else type)
    viewed = {Kind.TUPLE: types.as_array, Kind.SHAPE: types.as_hash}.get(
        type.kind, lambda same: same
    )
    return literal(responds(viewed(type), name) or name in OBJECT.entries)


@OBJECT.python("dup clone deep_dup", "()", nil=True, lazy=True)
def _dup(c: Context, call: Send) -> Value:
    value = call.receiver
    if value.kind == Kind.CLASS and call.name != "deep_dup" and not c.frame.scope.library:
        raise c.refuse("cannot copy a class", hint="Use the class itself.")
    if call.name == "deep_dup":
        return Value(value.type, value.slots)
    frozen = value.shares & sharing.FROZEN
    shares = frozenset(share for share in value.shares if share[0])
    if value.kind != Kind.STRING:
        whole = [(theirs, other) for mine, other, theirs in value.shares if other and not mine]
        keys = value.type.keys or (sharing.ANY,)
        shares |= {((key,), other, (*theirs, key)) for theirs, other in whole for key in keys}
    return Value(value.type, value.slots, shares | frozen if call.name == "clone" else shares)


@table("String").python("+@", "()")
def _unfrozen(c: Context, call: Send) -> Value:
    value = call.receiver
    return Value(value.type, value.slots) if value.shares >= sharing.FROZEN else value


@OBJECT.python("freeze", "()", nil=True, lazy=True)
def _freeze(c: Context, call: Send) -> Value:
    frozen = call.receiver.but()
    if frozen.type.mutable:
        frozen.shares |= sharing.FROZEN
        for path, holder, theirs in frozen.shares:
            if holder is not None and holder.alive and holder in c.env and not path:
                variables.link(c, holder, sharing.under(sharing.FROZEN, *theirs))
    return frozen


OBJECT.ruby("itself", "()", "self", nil=True)
OBJECT.ruby("tap", "() {}", "yield self; self", nil=True)
OBJECT.ruby("then yield_self", "() {}", "yield self", nil=True)
OBJECT.ruby("!", "()", "self ? false : true", nil=True)
OBJECT.ruby("!~", "(Any pattern)", "!(self =~ pattern)", nil=True)
OBJECT.ruby("blank?", "()", "!self")
OBJECT.ruby("present?", "()", "!blank?", nil=True)
OBJECT.ruby("presence", "()", "blank? ? nil : self", nil=True)
OBJECT.ruby("in?", "(Any collection)", "collection.include?(self)", nil=True)
OBJECT.ruby("presence_in", "(Any collection)", "collection.include?(self) ? self : nil", nil=True)
OBJECT.refuse(
    "send public_send __send__ method instance_eval instance_exec instance_variable_get "
    "instance_variable_set define_singleton_method extend",
    "Methods are resolved at CREATE: call it by its name, choosing with case.",
)
OBJECT.refuse("object_id hash frozen?", "SQL values have no identity; compare them with ==.")


@OBJECT.python("try try!", "(Symbol name, *Any args)", keeps="args")
def _try(c: Context, call: Send) -> Value:
    name = call.args[0].literal
    if not isinstance(name, str):
        raise c.refuse("try needs a literal method name", hint="Use &. and the method's name.")
    if call.receiver.kind == Kind.NIL:
        return call.receiver
    return dispatch(c, Send(name, call.receiver, call.args[1:], node=call.node))


NOTHING.ruby("to_a", "()", "[]")
NOTHING.ruby("to_h", "()", "{}")
NOTHING.ruby("to_i", "()", "0")
NOTHING.ruby("to_f", "()", "0.0")
NOTHING.ruby("=~", "(Any pattern)", "nil")

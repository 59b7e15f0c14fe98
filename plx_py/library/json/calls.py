"""Calling the methods of String, Integer, Float, Array and Hash on JSON, by its class."""

from __future__ import annotations

from functools import partial

from plx_py import ir, types
from plx_py.diagnostics import Diagnostic
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.json.access import items_of
from plx_py.library.json.conversions import ITEMS, PAIRS
from plx_py.library.json.methods import CLASS_TESTS
from plx_py.library.json.operators import operate
from plx_py.lowering.control import variables
from plx_py.lowering.objects import mutation
from plx_py.lowering.state import sharing
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, responds, table
from plx_py.lowering.state.values import NIL, Value, boolean
from plx_py.lowering.walk import by_class, dispatch
from plx_py.types import Kind, Type

JSON = table("Json")
_CLASSES = {
    "String": types.STRING,
    "Integer": types.INTEGER,
    "Float": types.FLOAT,
    "Boolean": types.BOOLEAN,
    "Array": ITEMS,
    "Hash": PAIRS,
    "NilClass": types.NIL,
}
_READERS = {
    "String": "$0 ->> 0",
    "Integer": "$0::int8",
    "Float": "$0::float8",
    "Boolean": "$0::boolean",
}
_CHANGERS = frozenset(
    [
        "clear",
        "concat",
        "delete_at",
        "fill",
        "insert",
        "pop",
        "prepend",
        "replace",
        "shift",
        "unshift",
        "update",
        "[]=",
    ]
)


@JSON.intercepts
def _intercept(c: Context, call: Send) -> Value | None:
    if (result := operate(c, call)) is not None:
        return result
    if call.receiver.kind != Kind.JSON or call.name.startswith("__"):
        return None
    if dispatch.find(c, [JSON], call) or dispatch.find(c, [table("Object")], call):
        return None
    if call.block is None and dispatch.find(c, [JSON], call.but(block=Block())):
        return None
    call = dispatch.settled(c, call)
    if call.block and (match := dispatch.find(c, [table("Enumerable")], call)) and match.entry.ruby:
        # Through `each`, a change that the block makes to an item reaches the receiver.
        return dispatch.apply(c, call.but(receiver=_present(c, call)), match)
    classes = by_class.answering(c, call, {name: (type,) for name, type in _CLASSES.items()})
    if not classes or classes == ["NilClass"]:
        return None
    if "Array" in classes and call.name in table("Enumerable").entries:
        classes = ["Enumerable", *(name for name in classes if name not in ("Array", "Hash"))]
    return _by_class(c, call, classes)


@JSON.python("respond_to?", "(Symbol|String name)", nil=True)
def _respond_to(c: Context, call: Send) -> Value:
    method = call.args[0].literal
    if not isinstance(method, str):
        raise c.refuse("respond_to? needs a literal name")
    if method in table("Object").entries or method in ("to_s", "inspect"):
        return boolean(build.TRUE)
    classes = (name for name, type in _CLASSES.items() if responds(type, method))
    test = build.either(*(sql(CLASS_TESTS[name], call.receiver.expr) for name in classes))
    return boolean(test if isinstance(test, ir.Lit) else ir.Unary("IS TRUE", test))


def _present(c: Context, call: Send) -> Value:
    return c.settle(dispatch.not_nil(c, call.receiver, "NoMethodError", call.name))


def _viewed(c: Context, call: Send, name: str) -> Value:
    """The receiver as a value of the class that it was found to have."""
    receiver = call.receiver
    if name == "NilClass":
        return NIL
    if name in _READERS:
        return c.settle(Value(_CLASSES[name], (sql(_READERS[name], receiver.expr),)))
    if name != "Hash":
        return c.settle(items_of(c, receiver, call.name))
    pairs = convert(c, Value(receiver.type.not_nil, receiver.slots), PAIRS)
    return Value(pairs.type, pairs.slots, sharing.copied(receiver.shares))


def _call_as(c: Context, call: Send, name: str) -> Value:
    receiver, view = call.receiver, _viewed(c, call, name)
    if name == "Hash":
        keys = [convert(c, a, types.STRING) if a.kind == Kind.SYMBOL else a for a in call.args]
        call = call.but(args=keys)
    if not (view.type.mutable and (call.name.endswith("!") or call.name in _CHANGERS)):
        view.shares |= receiver.shares if view.type.mutable else sharing.NOTHING
        return dispatch.dispatch(c, call.but(receiver=view))
    copy = c.hidden("copy")
    variables.bind(c, copy, view)
    result = c.snapshot(dispatch.dispatch(c, call.but(receiver=variables.read(c, copy))))
    changed = mutation.replace(c, receiver, convert(c, variables.read(c, copy), types.JSON))
    itself = ((), copy, ()) in result.shares
    return Value(result.type, result.slots, changed.shares if itself else sharing.NOTHING)


def _common_type(found: list[Type]) -> Type:
    """JSON keeps an Integer and a Float apart, where a variable would widen the Integer."""
    united = types.unite_all(tuple(found))
    return types.JSON.but(nil=united.nil) if _hides_integer(united) else united


def _hides_integer(type: Type) -> bool:
    return (type.kind == Kind.FLOAT and bool(type.mixed)) or any(map(_hides_integer, type.args))


def _by_class(c: Context, call: Send, classes: list[str]) -> Value:
    receiver, line = call.receiver, c.line
    tests = [sql(CLASS_TESTS[name], receiver.expr) for name in classes]
    undefined = build.typed(build.helper("json_undefined", receiver.expr, build.text(call.name)))
    failure = c.statements(lambda: c.cheap(undefined, ir.JSONB))
    if len(classes) == 1:
        c.emit(ir.If(line, ir.Unary("IS NOT TRUE", tests[0]), failure))
        return _call_as(c, call, classes[0])
    refusals: list[Diagnostic] = []
    arms = [by_class.tolerant(c, partial(_call_as, c, call, name), refusals) for name in classes]
    if len(refusals) >= len(set(classes) - {"NilClass"}):
        raise refusals[0]
    type = None if call.void else _common_type([a.value.type for a in arms if a.env is not None])
    return by_class.switch(c, list(map(by_class.Branch, tests, arms)), failure, type)

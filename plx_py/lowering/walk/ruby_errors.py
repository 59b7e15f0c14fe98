"""What Ruby raises for a call that no entry takes, where it is sure to raise at all."""

from __future__ import annotations

from functools import cache

from plx_py import types
from plx_py.ir import errors
from plx_py.lowering.state.tables import Send
from plx_py.types import Kind, Type
from plx_py.types.kinds import CLASSES

_ORDER = ("<", "<=", ">", ">=")
_ARITHMETIC = ("+", "-", "*", "/", "%", "**")
_SIMPLE = ("Integer", "Float", "String", "Symbol", "Array", "Hash", "TrueClass", "Set", "Range")


@cache
def _methods() -> dict[str, frozenset[str]]:
    path = f"{__file__.removesuffix('_errors.py')}_methods.txt"
    with open(path, encoding="utf-8") as file:  # noqa: PTH123 (pathlib is slow to import)
        lines = [line.split() for line in file if not line.startswith("#")]
    return {owner: frozenset(names) for owner, *names in lines}


def class_name(type: Type) -> str:
    if type.kind in types.OBJECTS or type.kind == Kind.UNION:
        return type.class_name
    return "TrueClass" if type.kind == Kind.BOOLEAN else CLASSES.get(type.kind, ("",))[0]


def methods_of(owner: str) -> frozenset[str]:
    """Those beyond Object's."""
    return _methods().get(owner, frozenset())


def ruby_has(owner: str, name: str) -> bool | None:
    """Whether Ruby with ActiveSupport has this public method. None for an unlisted class."""
    known = _methods()
    return (name in known[owner] or name in known["Object"]) if owner in known else None


def has_constant(path: str) -> bool:
    """Whether Ruby with ActiveSupport has the first name of a constant's path."""
    return path.partition("::")[0] in _methods()["::"]


def of_missing(type: Type, name: str) -> tuple[str, str] | None:
    owner = class_name(type)
    if type.kind == Kind.NIL:
        return "NoMethodError", errors.no_method_on_nil(name)
    if ruby_has(owner, name) is not False:
        return None
    return "NoMethodError", f"undefined method `{name}' for an instance of {owner}"


def of_operands(call: Send) -> tuple[str, str] | None:
    """For an operator whose right side has a class that it does not take."""
    if len(call.args) != 1 or call.block:
        return None
    own, other, name = class_name(call.receiver.type), class_name(call.args[0].type), call.name
    numbers = ("Integer", "Float")
    unlike = other in _SIMPLE or call.args[0].kind in types.OBJECTS
    if not unlike or own == other or (own in numbers and other in numbers):
        return None
    if name in _ORDER and own in (*numbers, "String", "Symbol"):
        return "ArgumentError", f"comparison of {own} with {other} failed"
    if name in _ARITHMETIC and own in numbers:
        return "TypeError", f"{other} can't be coerced into {own}"
    if (own, name) in (("String", "+"), ("Array", "+"), ("Array", "-")):
        return "TypeError", f"no implicit conversion of {other} into {own}"
    if (own, name) in (("String", "*"), ("Array", "[]")) and other not in (*numbers, "Range"):
        return "TypeError", f"no implicit conversion of {other} into Integer"
    return None

"""Unions, handles and objects on their way out to SQL, or into JSON."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import diagnostics, types
from plx_py.lowering.classes import core_calls, instances, lending, lookup
from plx_py.lowering.classes.model import Class
from plx_py.lowering.heap import contents
from plx_py.lowering.state.blocks import Native
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value, compound, members
from plx_py.lowering.walk import by_class, dispatch, inline
from plx_py.types import Kind, Type

_TABULAR = (Kind.JSON, Kind.COMPOSITE, Kind.HASH)
_DEEPEST = 4


def _each_member(c: Context, value: Value, to: Type, run: Callable[[Value], Value]) -> Value:
    def one(member: Value) -> Value:
        return convert(c, run(member) if member.slots else member, to)

    result = convert(c, by_class.split(c, value, one, void=False), to)
    return Value(to, result.slots, result.shares)


@converts("Union", "*")
def _from_union(c: Context, value: Value, to: Type) -> Value | None:
    whole = to.kind == Kind.UNION and not any(arg.kind == Kind.JSON for arg in value.type.args)
    return None if whole else _each_member(c, value, to, lambda member: member)


def as_data(c: Context, value: Value, *names: str) -> Value:
    """What the first of these methods that an object has gives."""

    def one(this: Value, klass: Class) -> Value:
        name = next((name for name in names if name in lookup.own_methods(klass)), None)
        if name is None and not klass.members:
            raise c.refuse(
                f"cannot give {klass.name} to SQL",
                sqlstate=diagnostics.TYPE_MISMATCH,
                hint="Define to_h or as_json in its class, or call a method such as to_s.",
            )
        return dispatch.send(c, this, name or "to_h")

    return instances.by_each_class(c, value, one)


def _jsonb(c: Context, call: Send) -> Value:
    value = call.receiver
    own = (
        as_data(c, value, "as_json", "to_h", "to_hash")
        if value.kind in types.OBJECTS
        else contents.load(c, value)
    )
    result = convert(c, own, types.JSON)
    return Value(types.JSON, result.slots)


@converts("Instance SharedInstance SharedArray SharedHash SharedSet SharedString", "Json")
def _to_json(c: Context, value: Value, to: Type) -> Value:
    def one(present: Value) -> Value:
        call = Send("__jsonb", present, [])
        return (
            _jsonb(c, call)
            if present.kind == Kind.INSTANCE
            else core_calls.guarded(c, call, _jsonb)
        )

    copy = _each_member(c, value, to, lambda present: one(present).but(to))
    return Value(to, copy.slots, copy.shares | lending.marks(c, value.type))


@converts("Instance SharedInstance", "*")
def _from_object(c: Context, value: Value, to: Type) -> Value | None:
    if to.kind not in _TABULAR:
        return None
    return _each_member(
        c, value, to, lambda present: as_data(c, present, "to_h", "to_hash", "as_json")
    )


def plain(c: Context, value: Value, depth: int = 0) -> Value:
    """A copy for SQL, with no handle, object or Union in it."""
    if not value.type.holds_indirect:
        return value
    if depth > _DEEPEST:
        return convert(c, value, types.JSON)
    if value.kind in types.CONTENTS:
        return plain(c, contents.load(c, value), depth + 1)
    if value.kind in types.OBJECTS:
        data = by_class.split(
            c,
            value,
            lambda one: as_data(c, one, "to_h", "to_hash", "as_json") if one.slots else one,
            void=False,
        )
        return plain(c, data, depth + 1)
    if value.kind == Kind.UNION:
        return convert(c, value, _common(value.type))
    if value.kind in (Kind.TUPLE, Kind.SHAPE):
        value = c.settle(value)
        parts = [c.settle(plain(c, part, depth + 1)) for part in members(c, value)]
        made = compound(value.type.but(args=tuple(part.type for part in parts)), parts)
        return Value(made.type, (*made.slots[:-1], value.slots[-1]))
    if value.kind in (Kind.ARRAY, Kind.SET):
        element = value.type.element
        if element.kind in (Kind.SHARED_STRING, Kind.UNION):
            own = types.STRING if element.kind == Kind.SHARED_STRING else _common(element)
            return convert(c, value, types.array(own.but(nil=element.nil)))
        each = Native(lambda item: plain(c, item, depth + 1))
        return inline.ruby(c, "items&.map { |item| yield item }", {"items": value}, each)
    return convert(c, value, types.JSON)


def _common(union: Type) -> Type:
    """The SQL type for the members of a Union, as a literal of them would have had."""
    kinds = {types.CONTENTS.get(member.kind, member.kind) for member in types.members(union)}
    if kinds <= {Kind.STRING, Kind.SYMBOL}:
        return types.STRING
    if kinds <= {*types.NUMBERS, Kind.BIG}:
        return types.DECIMAL if kinds & {Kind.DECIMAL, Kind.BIG} else types.FLOAT
    return types.TIME if kinds == {Kind.DATE, Kind.TIME} else types.JSON

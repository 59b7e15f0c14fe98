"""The members of a Union: telling which one a value is, and putting a value in one."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.sharing import NOTHING
from plx_py.lowering.state.values import Value, is_nil
from plx_py.types import Kind, Type, unions


def alternatives(value: Value) -> list[Value]:
    """Each member of a settled value, which is nil unless the value is that member."""
    if value.kind != Kind.UNION:
        return [value] if value.slots else []
    found, first = [], 0
    for type in value.type.args:
        slots = value.slots[first : first + len(type.slots)]
        first += len(slots)
        found.append(Value(type, slots, value.shares if type.mutable else NOTHING))
    return found


def is_present(member: Value) -> ir.Expr:
    slot = member.slots[member.type.presence]
    if isinstance(slot, ir.Lit):
        return build.FALSE if slot.value is None else build.TRUE
    return build.negate(is_nil(member))


def among(value: Value, members: Iterable[Value]) -> Value:
    """A settled value that is known to be nil or one of these of its `alternatives`."""
    by_type = {member.type.not_nil: member for member in members}
    type = unions.union(by_type)
    slots = tuple(slot for each in unions.members(type) for slot in by_type[each].slots)
    type = type.or_nil if value.type.nil else type
    whole = (*slots, value.slots[-1]) if type.kind == Kind.UNION else slots
    return Value(type, whole, value.shares if type.mutable else NOTHING)


def classes_in(type: Type) -> dict[object, Type]:
    """Each class that a value may have, by a key that lasts, with the type that says so."""
    found: dict[object, Type] = {}
    for member in unions.members(type):
        if member.kind == Kind.SHARED:
            found |= {each: types.handle(Kind.SHARED, each) for each in member.targets}
        else:
            found[_key(member)] = member
    return found


def _key(type: Type) -> object:
    return type.detail if type.kind == Kind.INSTANCE else unions.family(type)


def restrict(value: Value, excluded: Collection[object]) -> Value:
    """A settled value, which has none of these keys of `classes_in`."""
    left = []
    for member in alternatives(value):
        if member.kind != Kind.SHARED:
            left += [member] * (_key(member.type) not in excluded)
        elif classes := [each for each in member.type.targets if each not in excluded]:
            left.append(member.but(types.handle(Kind.SHARED, *classes)))
    return among(value, left)


def _position(type: Type, union: Type) -> int | None:
    joined = (unions.of_one_class(arg.not_nil, type.not_nil) for arg in union.args)
    pairs = enumerate(zip(joined, union.args, strict=True))
    found = [(met.layout is not arg.layout, n) for n, (met, arg) in pairs if met]
    if not found and type.kind in unions.IN_JSON:
        return next((n for n, arg in enumerate(union.args) if arg.kind == Kind.JSON), None)
    return min(found)[1] if found else None


@converts("* Union", "Union")
def _to_union(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    positions = [_position(type, to) for type in unions.members(value.type)]
    if None in positions:
        return None
    if value.type.nil or value.kind == Kind.UNION:
        value = c.settle(value)
    parts: dict[int | None, tuple[ir.Expr, ...]] = {}
    for member, n in zip(alternatives(value), positions, strict=True):
        slots = convert(c, member, to.args[n or 0]).slots
        parts[n] = tuple(map(build.coalesce, parts[n], slots)) if n in parts else slots
    absent = (tuple(map(build.null, arg.slots)) for arg in to.args)
    every = (slot for n, nulls in enumerate(absent) for slot in parts.get(n, nulls))
    presence = value.slots[-1:] if value.kind == Kind.UNION else unless_nil(value, (build.TRUE,))
    return (*every, *presence)


def tested(value: Value) -> Value:
    """Some members of a Union as a value that is nil if the Union is none of them."""
    if value.kind != Kind.UNION:
        return value
    present = build.either(*map(is_present, alternatives(value)))
    return value.but(slots=(*value.slots[:-1], build.case(present, build.TRUE)))

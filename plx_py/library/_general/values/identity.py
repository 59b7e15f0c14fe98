"""Which object a value is, whether it is frozen, and telling keys apart."""

from __future__ import annotations

from functools import partial

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.classes import core_calls, fields, instances, lookup
from plx_py.lowering.classes.lookup import ANY, first
from plx_py.lowering.classes.model import Building, Class, classes_of, world
from plx_py.lowering.control import branches
from plx_py.lowering.heap import contents, origins
from plx_py.lowering.heap.cells import region_of
from plx_py.lowering.heap.shared import opened
from plx_py.lowering.objects import hash_keys
from plx_py.lowering.state import alternatives
from plx_py.lowering.state.blocks import Native
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.flow import State
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value, boolean, is_nil, literal
from plx_py.lowering.walk import by_class, dispatch, inline
from plx_py.syntax import ast, mentions
from plx_py.types import Kind, Type, unions

RUBY = RubyFile(__file__)
_SPACES: Memo[object, int] = Memo()
_IMMEDIATE = (Kind.NIL, Kind.BOOLEAN, Kind.INTEGER, Kind.FLOAT, Kind.SYMBOL, Kind.CLASS)
_ALWAYS_FROZEN = (*_IMMEDIATE[:-1], Kind.BIG, Kind.DECIMAL, Kind.RATIONAL, Kind.RANGE)
_NUMBERS = (*types.NUMBERS, Kind.BIG, Kind.RATIONAL, Kind.DURATION)
_ALIKE = (
    _NUMBERS,
    (Kind.DATE, Kind.TIME, Kind.ZONED_TIME),
    (Kind.STRING, Kind.SHARED_STRING, Kind.SYMBOL, Kind.ENUM, Kind.OTHER),
)
_FREEZING = ("keys", "each_key", "string")
_OPEN = (Kind.JSON, Kind.UNTYPED, Kind.CLASS, Kind.ERROR_CLASS, *types.ROWS)


def _handle(c: Context, value: Value) -> Value | None:
    """A value that is not nil as a handle. None until it has been put on the heap."""
    if value.kind in types.OBJECTS:
        return fields.on_heap(c, value)
    if value.kind in types.HANDLES:
        return value
    if origins.can_share(value.type) and (origins.demand(c, value) or c.facts.changed):
        return None
    raise c.refuse(
        f"cannot tell which object this {value.type.class_name} is",
        detail="SQL copies rows, JSON, times and declared variables.",
        hint="Compare values, with ==.",
    )


def _check_not_interned(
    c: Context, value: Value, names: tuple[str, ...], *, literals: bool
) -> None:
    """Ruby freezes and reuses some Strings of its own accord, which are copies here."""
    if value.type.class_name != "String" or c.frame.scope.library:
        return
    nodes = ast.descendants(c.unit.program)
    made = any(
        isinstance(node, ast.Defined)
        or (
            isinstance(node, ast.Call)
            and node.name == "name"
            and isinstance(node.receiver, ast.Sym)
        )
        for node in nodes
    )
    if made or c.mentions(*names) or (literals and c.derived(mentions.frozen_twice)):
        raise c.refuse(
            "cannot tell whether this String is one that Ruby has frozen and reused",
            hint="Compare values, with ==, and .dup a String before you change it.",
        )


@ANY.python("equal? __identical?", "(Any other)", nil=True)
def _identical(c: Context, call: Send) -> Value:
    def same(other: Value) -> Value:
        ours = call.receiver
        if ours.kind in _IMMEDIATE or other.kind in _IMMEDIATE:
            dynamic = {ours.kind, other.kind} & {Kind.JSON, Kind.UNTYPED}
            if ours.kind == other.kind == Kind.FLOAT:
                return inline.ruby(c, RUBY("same_float"), {"a": ours, "b": other})
            return (
                dispatch.send(c, ours, "eql?", other)
                if ours.kind == other.kind or dynamic
                else literal(False)
            )
        objects = [value.kind in types.OBJECTS for value in (ours, other)]
        if all(objects) and set(classes_of(c, ours.type)).isdisjoint(classes_of(c, other.type)):
            return literal(False)
        if any(objects) != all(objects) or (
            not any(objects)
            and ours.type.class_name != other.type.class_name
            and Kind.JSON not in (ours.kind, other.kind)
        ):
            return literal(False)
        _check_not_interned(c, ours, (*_FREEZING, "-@", "dedup"), literals=True)
        a, b = _handle(c, ours), _handle(c, other)
        if a is None or b is None:
            return boolean(c.temp(ir.BOOLEAN))
        if a.kind != Kind.SHARED and region_of(c, a.type) is not region_of(c, b.type):
            return literal(False)
        return boolean(ir.Op("=", a.slots[0], b.slots[0]))

    return by_class.split(c, call.args[0], same, void=False)


@ANY.python("object_id __id__", "()", nil=True)
def _object_id(c: Context, call: Send) -> Value:
    if call.receiver.kind == Kind.INTEGER:
        return inline.ruby(c, "2 * self + 1", {"self": call.receiver})
    handle = _handle(c, call.receiver)
    if handle is None:
        return Value(types.INTEGER, (c.temp(ir.BIGINT),))
    regions = c.memo(_SPACES)
    space = regions.setdefault(
        handle.kind == Kind.SHARED or region_of(c, handle.type), len(regions)
    )
    return Value(
        types.INTEGER, (sql("$0 * 8::bigint + $1", handle.slots[0], build.integer(space << 36)),)
    )


@ANY.python("freeze", "()", nil=True, lazy=True)
def _freeze(c: Context, call: Send) -> Value:
    value = c.settle(call.receiver) if call.receiver.type.indirect else call.receiver
    building = value.type.detail_as(Building)
    if building and not building.handle:
        c.set_state(building.variables[fields.FROZEN], State(frozenset(), nil=False))
        return value if call.void else fields.whole(c, value)
    if value.kind == Kind.SHARED or building:
        fields.write(c, value, fields.FROZEN, literal(True))
        return value if call.void else fields.whole(c, value)
    if value.kind in types.CONTENTS:
        shared = opened(c, value)
        shared.region.flag(c, "frozen")
        c.assign(shared.frozen, build.TRUE)
        return value
    return value if value.kind == Kind.INSTANCE else dispatch.by_tables(c, call)


@ANY.python("frozen?", "()", nil=True)
def _frozen(c: Context, call: Send) -> Value:
    value = call.receiver
    if value.kind == Kind.RANGE and c.mentions("dup"):
        raise c.refuse("cannot tell whether this Range is a copy", hint="A Range never changes.")
    if value.kind in _ALWAYS_FROZEN:
        return literal(True)
    _check_not_interned(c, value, _FREEZING, literals=False)
    if value.kind in types.OBJECTS:
        return fields.flag(c, value, fields.FROZEN)
    handle = _handle(c, value)
    return boolean(ir.Unary("IS TRUE", opened(c, handle).frozen) if handle else c.temp(ir.BOOLEAN))


def _may_equal(c: Context, ours: Type, theirs: Type) -> bool:
    if theirs.kind in types.OBJECTS:
        return ours.kind in _NUMBERS and any(
            "==" in lookup.own_methods(k) or k.is_a("Comparable") for k in classes_of(c, theirs)
        )
    alike = any(ours.kind in kinds and theirs.kind in kinds for kinds in _ALIKE)
    return (
        alike
        or ours.kind in _OPEN
        or theirs.kind in _OPEN
        or unions.family(ours) == unions.family(theirs)
    )


@first("==")
def _equal(c: Context, call: Send) -> Value | None:
    """Of the other side's classes, only those that could be equal need code."""
    ours = call.receiver
    if (
        len(call.args) != 1
        or not call.args[0].type.indirect
        or ours.type.nil
        or ours.kind in (*types.OBJECTS, Kind.UNION)
    ):
        return None
    call = dispatch.settled(c, call)
    ours, other = call.receiver, call.args[0]
    every = alternatives.alternatives(other)
    left = [member for member in every if _may_equal(c, ours.type, member.type)]
    if not left:
        return literal(False)
    if len(left) < len(every):
        fewer = alternatives.among(other.but(other.type.or_nil), left)
        return by_class.split(
            c, alternatives.tested(fewer), lambda one: dispatch.send(c, ours, "==", one), void=False
        )
    if other.kind in types.OBJECTS:
        # A number leaves the answer to the object.
        return dispatch.send(c, other, "==", ours)
    return None


@first("+ - * / % ** < <= > >= <=>")
def _coerce(c: Context, call: Send) -> Value | None:
    ours = call.receiver
    if len(call.args) != 1 or ours.kind not in _NUMBERS or call.args[0].kind not in types.OBJECTS:
        return None
    if not all("coerce" in lookup.own_methods(each) for each in classes_of(c, call.args[0].type)):
        return None
    check = (
        'raise TypeError, "coerce must return [x, y]" unless pair.is_a?(Array) && pair.size == 2'
    )
    source = f"pair = other.coerce(number); {check}; a, b = pair; a {call.name} b"
    return inline.ruby(c, source, {"number": ours, "other": call.args[0]})


@first("deep_dup")
def _deep_dup(c: Context, call: Send) -> Value | None:
    value = call.receiver
    if (
        not value.type.holds_indirect
        or value.kind in (*types.OBJECTS, Kind.UNION)
        or value.type.nil
    ):
        return None

    def copy(c: Context, call: Send) -> Value:
        return inline.ruby(c, RUBY("deep_dup"), {"self": call.receiver})

    return core_calls.guarded(c, call, copy) if value.type.indirect else copy(c, call)


@ANY.python("hash", "()", nil=True)
def _hash(c: Context, call: Send) -> Value:
    """Ruby's is different in each process, so only its equalities count."""
    value = call.receiver
    if value.kind == Kind.ENUMERATOR:
        raise c.refuse("an Enumerator has no hash", hint="Call to_a first.")
    if value.kind in types.OBJECTS:
        text = instances.by_each_class(c, value, partial(_own_key, c)).expr
    else:
        text = hash_keys.canonical(c, value)
    return Value(types.INTEGER, (sql('hashtext($0 COLLATE "C")::bigint', text),))


@ANY.python("__key", "()", nil=True)
def _key(c: Context, call: Send) -> Value:
    """As `hash_keys.canonical`."""
    value = call.receiver

    def spell(c: Context, call: Send) -> Value:
        if value.kind in types.OBJECTS:
            return instances.by_each_class(c, call.receiver, partial(_key_of_object, c))
        content = contents.load(c, call.receiver) if value.type.indirect else call.receiver
        return Value(types.STRING, (hash_keys.canonical(c, content),))

    return core_calls.guarded(c, call, spell) if value.kind in types.HANDLES else spell(c, call)


def _own_key(c: Context, value: Value, klass: Class) -> Value:
    """That of an object whose class defines neither `hash` nor `eql?`."""
    if klass.members:
        text = hash_keys.canonical(c, c.settle(dispatch.send(c, value, "__pairs")))
    else:
        text = ir.Cast(fields.on_heap(c, value).slots[0], ir.TEXT)
    return Value(types.STRING, (build.concatenation([build.text(f"#{klass.number}:"), text]),))


def _key_of_object(c: Context, value: Value, klass: Class) -> Value:
    own = lookup.own_methods(klass)
    if "eql?" not in own:
        return _own_key(c, value, klass)
    if "hash" not in own and not klass.members:
        raise c.refuse(
            f"{klass.name} defines eql? without hash",
            detail="Whether Ruby then asks eql? depends on the size of the collection.",
            hint="Define hash as well, as in: def hash = [x, y].hash",
        )
    main = world(c).main

    def start() -> None:
        fields.write_static(c, main, "%keys", inline.ruby(c, "Hash.new", {}))

    branches.when(c, is_nil(fields.read_static(c, main, "%keys")), start)
    names = {"seen": fields.read_static(c, main, "%keys"), "key": value}
    return dispatch.as_text(
        c, inline.ruby(c, RUBY("interned"), names, Native(partial(instances.copy_of, c)))
    )

"""How types meet: the one type that holds the values of two."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import reduce

from plx_py import ir
from plx_py.types.kinds import Kind
from plx_py.types.model import (
    DECIMAL,
    ERASED_MIX,
    FLOAT,
    INT4,
    INTEGER,
    JSON,
    NEVER,
    NIL,
    NUMBERS,
    STRING,
    SYMBOL,
    TIME,
    WHOLE_ROW,
    ZERO,
    Mixed,
    Type,
    array,
    hash_of,
    is_erased_scalar,
    make,
)


def as_array(type: Type) -> Type:
    """The Array that holds the items of a Tuple."""
    return array(unite_all(type.args)).but(nil=type.nil)


def as_hash(type: Type) -> Type:
    """The Hash that holds the pairs of a Shape."""
    kinds = {"Symbol": SYMBOL, "String": STRING, "Integer": INTEGER}
    keys = tuple(kinds[key[0]] for key in type.keys if isinstance(key, tuple))
    items = (INT4.but(nil=t.nil) if t.not_nil is ZERO else t for t in type.args)
    values = unite_all(type.args)
    if values.kind == Kind.FLOAT and not GENERAL.get():
        values = reduce(_unite_values, items, NEVER)
    return hash_of(unite_all(keys), values).but(nil=type.nil)


def listed(row: Type) -> Type:
    """A Row with only the columns that CREATE saw."""
    count = len(row.keys) - len(WHOLE_ROW) * (row.keys[-len(WHOLE_ROW) :] == WHOLE_ROW)
    return make(Kind.ROW, args=row.args[:count], keys=row.keys[:count], nil=row.nil)


def _unite_values(a: Type, b: Type) -> Type:
    """The values of a Hash are often a record's fields, so an Integer stays one beside a Float."""
    united = unite(a, b)
    exact = _as_json(a, b, Mixed.YES).but(nil=united.nil)
    widened = united.kind == Kind.FLOAT and united.mixed is Mixed.YES
    return exact if widened and exact.mixed is Mixed.YES else united


JOINS: dict[frozenset[Kind], Callable[[Type, Type], Type | None]] = {}
"""How the library's own kinds meet, by the set of the two kinds. Neither type is nil."""


GENERAL: ContextVar[Callable[[Type, Type], Type | None] | None] = ContextVar("join", default=None)
"""While a body is lowered in the general model, `unions.join`."""


def join(a: Type, b: Type) -> Type | None:
    """The type that holds the values of both, or None if there is none."""
    if a is b or b is NEVER:
        return a
    if a is NEVER:
        return b
    if a is NIL or b is NIL:
        return (b if a is NIL else a).or_nil
    met = a if a.not_nil is b.not_nil else (GENERAL.get() or join_alike)(a.not_nil, b.not_nil)
    return met and (met.or_nil if a.nil or b.nil else met.not_nil)


def unite(a: Type, b: Type) -> Type:
    """As `join`, but falling back on JSON, as the elements of a collection do."""
    return join(a, b) or _as_json(a, b, Mixed.YES).but(nil=a.nil or b.nil)


def unite_all(types: tuple[Type, ...]) -> Type:
    united = NEVER
    for type in types:
        united = unite(united, type)
    return united


def _survives_json(type: Type, keyed: bool) -> bool:
    """Whether a value reads back the same. With `keyed`, a Hash may take jsonb's String keys."""
    if type.kind in (Kind.ARRAY, Kind.TUPLE):
        return all(_survives_json(arg, keyed) for arg in type.args)
    if keyed and type.kind in (Kind.HASH, Kind.SHAPE):
        key, value, default = (as_hash(type) if type.kind == Kind.SHAPE else type).args
        values = type.args if type.kind == Kind.SHAPE else (value,)
        named = key.kind in (Kind.STRING, Kind.SYMBOL, Kind.NEVER, Kind.JSON) and default in (
            NIL,
            NEVER,
        )
        return named and all(_survives_json(value, keyed) for value in values)
    if type.kind == Kind.JSON:
        return type.mixed < Mixed.OPAQUE
    plain = type.kind in (Kind.NEVER, Kind.NIL, Kind.BOOLEAN, Kind.INTEGER, Kind.FLOAT, Kind.STRING)
    return plain and (type.mixed <= Mixed.ZERO or type.kind == Kind.INTEGER)


def _as_json(a: Type, b: Type, mixed: Mixed) -> Type:
    known = [t for t in (a, b) if not is_erased_scalar(t) and t.kind != Kind.UNTYPED]
    erased = any(map(is_erased_scalar, (a, b))) or {a.kind, b.kind} == {Kind.JSON, Kind.UNTYPED}
    if erased and all(_survives_json(t, False) for t in known):
        return ERASED_MIX
    survives = all(_survives_json(t, mixed is Mixed.NO) for t in (a, b))
    return JSON.but(mixed=mixed if survives else Mixed.OPAQUE)


def join_alike(a: Type, b: Type) -> Type | None:
    """The one layout that holds two types that are not nil, widening a number if need be."""
    kinds = frozenset((a.kind, b.kind))
    if kinds in JOINS:
        return JOINS[kinds](a, b)
    if Kind.JSON in kinds:
        return _as_json(a, b, max(t.mixed for t in (a, b) if t.kind == Kind.JSON))
    if Kind.UNTYPED in kinds:
        return _join_untyped(a, b) if a.kind == Kind.UNTYPED else _join_untyped(b, a)
    if a.kind in NUMBERS and b.kind in NUMBERS:
        return widest(a, b)
    if kinds <= {Kind.ARRAY, Kind.TUPLE} or kinds <= {Kind.HASH, Kind.SHAPE}:
        return _join_collections(a, b)
    if kinds <= {Kind.STRING, Kind.SYMBOL}:
        return STRING.but(mixed=Mixed.YES if len(kinds) == 2 else max(a.mixed, b.mixed))
    if len(kinds) == 2:
        return _join_kinds(a, b) or _join_kinds(b, a)
    if a.kind == Kind.TIME:
        return TIME
    if a.kind == Kind.ROW and a.keys != b.keys:
        a, b = listed(a), listed(b)
    if a.sql != b.sql or a.keys != b.keys or len(a.args) != len(b.args):
        return None
    if a.detail != b.detail and a.kind != Kind.ERROR:
        return None
    args = tuple(map(unite, a.args, b.args))
    return make(a.kind, a.sql, args, a.keys, a.detail if a.detail == b.detail else None)


def _join_kinds(a: Type, b: Type) -> Type | None:
    if b.kind in (Kind.STRING, Kind.SYMBOL) and (a.kind == Kind.ENUM or a.sql == "pg_catalog.uuid"):
        return b
    if a.kind == Kind.COMPOSITE and b.kind in (Kind.ROW, Kind.OPEN_ROW):
        return a
    if a.mapped == Kind.HASH and b.kind in (Kind.HASH, Kind.SHAPE):
        return join(hash_of(STRING, STRING.or_nil), b)
    return b if a.mapped == b.kind and b.kind in (Kind.BYTES, Kind.IP) else None


def _join_untyped(untyped: Type, other: Type) -> Type | None:
    """An untyped value takes the type that it meets, and is checked at the call."""
    if other.kind == Kind.UNTYPED:
        return untyped if untyped.detail else other
    if other.kind == Kind.INTEGER:
        return DECIMAL.but(mixed=Mixed.OPAQUE)
    if other.kind in (Kind.FLOAT, Kind.DECIMAL):
        return other.but(mixed=max(other.mixed, Mixed.YES))
    if other.kind == Kind.ARRAY and other.element.sql:
        return other
    if other.kind in (Kind.ARRAY, Kind.TUPLE, Kind.HASH, Kind.SHAPE) and _survives_json(
        other, True
    ):
        return JSON.but(mixed=Mixed.YES)
    return other if other.sql else None


def widest(a: Type, b: Type) -> Type:
    """The type in which two numbers are compared or added."""
    if a.kind == b.kind == Kind.INTEGER:
        wide = INTEGER if ir.BIGINT in (a.sql, b.sql) else INT4
        return wide.but(natural=a.natural and b.natural, mixed=min(a.mixed, b.mixed))
    hidden = (t.mixed or (Mixed.YES if t.kind == Kind.INTEGER else Mixed.NO) for t in (a, b))
    return (DECIMAL if Kind.DECIMAL in (a.kind, b.kind) else FLOAT).but(mixed=max(hidden))


def _join_collections(a: Type, b: Type) -> Type | None:
    if a.kind == b.kind != Kind.HASH and a.keys == b.keys and len(a.args) == len(b.args):
        return a.but(args=tuple(map(unite, a.args, b.args)))
    widen = {"Tuple": as_array, "Shape": as_hash}
    a, b = (widen[t.kind](t) if t.kind in widen else t for t in (a, b))
    joins = (unite, _unite_values, unite)
    return make(a.kind, args=tuple(f(x, y) for f, x, y in zip(joins, a.args, b.args, strict=False)))

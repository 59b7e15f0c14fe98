"""Ruby types, how they meet, and the SQL values that hold one.

A Ruby value lives in *slots*, one SQL value each, and nil is NULL in all of them.

- A scalar has one slot, of type `sql`.
- A compound (Tuple, Struct, Row, Range...) has the slots of its `args`, then a boolean that is
  true unless the value is nil.
- An Array has one SQL array for each slot of its element. An array inside an array is wrapped in
  a one-field composite, since SQL has no ragged arrays.
- A Hash has the slots of an Array of its keys, an Array of its values and its default, then an
  index. A Set is a Hash without values.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import IntEnum
from functools import cached_property, reduce
from typing import NamedTuple
from weakref import WeakValueDictionary

from plx_py import ir

UNTYPED_SQL = "unknown"
"""The slot of a value whose SQL type is known only at the first call."""


class Mixed(IntEnum):
    """What a type hides, having been widened to hold values of several Ruby classes."""

    NO = 0
    ZERO = 1
    """The Integer literal 0, or a Float or BigDecimal that may be it."""
    YES = 2
    """A Float or BigDecimal that may be an Integer, a String that may be a Symbol, or JSON that
    stands for local values of several classes."""
    OPAQUE = 3
    """JSON that no longer tells its Ruby class, or a number read from an untyped column."""


class Type:
    """An interned type: compare with `is`. `kind` is the name of its method table.

    `keys` names the `args` of a Struct or Row. `static` is whatever else CREATE knows of every
    value of this type. `natural` marks an Integer that is never negative.
    """

    def __init__(
        self,
        kind: str,
        sql: str,
        args: tuple[Type, ...],
        keys: tuple[Hashable, ...],
        static: Hashable,
        nil: bool,
        mixed: Mixed,
        natural: bool,
    ) -> None:
        self.kind = kind
        self.sql = sql
        self.args = args
        self.keys = keys
        self.static = static
        self.nil = nil
        self.mixed = mixed
        self.natural = natural

    def but(
        self,
        *,
        args: tuple[Type, ...] | None = None,
        nil: bool | None = None,
        mixed: Mixed | None = None,
        natural: bool | None = None,
    ) -> Type:
        return make(
            self.kind,
            self.sql,
            self.args if args is None else args,
            self.keys,
            self.static,
            self.nil if nil is None else nil,
            self.mixed if mixed is None else mixed,
            self.natural if natural is None else natural,
        )

    @cached_property
    def or_nil(self) -> Type:
        return NIL if self.kind == "Never" else self.but(nil=True)

    @cached_property
    def not_nil(self) -> Type:
        return NEVER if self.kind == "Nil" else self.but(nil=False)

    @cached_property
    def layout(self) -> Type:
        """This type without the facts that do not change how it is stored."""
        if self.kind == "Nil":
            return self
        return make(self.kind, self.sql, tuple(a.layout for a in self.args), self.keys, self.static)

    @property
    def element(self) -> Type:
        """Of an Array or Set."""
        return self.args[0]

    @cached_property
    def slots(self) -> tuple[str, ...]:
        """The SQL type of each slot."""
        if self.sql:
            return (self.sql,)
        if self.kind in ("Nil", "Never"):
            return ()
        if self.kind == "Array":
            return tuple(array_slot(s) for s in self.element.slots) or ("boolean[]",)
        if self.kind in ("Hash", "Set"):
            key = self.args[0]
            rest = array(self.args[1]).slots + self.args[2].slots if self.kind == "Hash" else ()
            probe = () if key.kind in SELF_PROBING else (f"{ir.TEXT}[]",)
            return array(key).slots + rest + probe + ("integer[]",)
        return (*(s for arg in self.args for s in arg.slots), ir.BOOLEAN)

    @cached_property
    def presence(self) -> int:
        """The slot that is NULL exactly when the value is nil."""
        return 0 if self.sql or self.kind in ("Array", "Hash", "Set") else -1

    @cached_property
    def mutable(self) -> bool:
        """Whether a value, or something inside it, can be changed in place."""
        return self.kind in _MUTABLE or any(arg.mutable for arg in self.args)

    @cached_property
    def depth(self) -> int:
        return 1 + max((arg.depth for arg in self.args), default=0)

    @cached_property
    def class_name(self) -> str:
        """The name that messages use."""
        if self.kind in ("Enum", "Other", "Composite"):
            return self.sql.removeprefix("pg_catalog.").removeprefix("public.")
        return _CLASS_NAMES.get(self.kind, self.kind)

    def __repr__(self) -> str:
        inside = f"[{', '.join(map(repr, self.args))}]" if self.args else ""
        return f"{self.kind}{inside}{'?' if self.nil else ''}"


_INTERNED: WeakValueDictionary[Hashable, Type] = WeakValueDictionary()
_MUTABLE = {"String", "Array", "Tuple", "Hash", "Struct", "Set", "Json", "Row", "Composite"}
_MUTABLE |= {"OpenRow", "Untyped"}
_CLASS_NAMES = {
    "Nil": "nil",
    "Never": "nothing",
    "Boolean": "true or false",
    "Tuple": "Array",
    "ZonedTime": "Time",
    "Struct": "Hash",
    "Json": "JSON",
    "Row": "a row",
    "OpenRow": "a row",
    "Untyped": "a value of unknown type",
}
SELF_PROBING = ("Integer", "String", "Symbol", "Never")
"""Hash keys that the index looks up as they are. Others get a slot of canonical text."""


def make(
    kind: str,
    sql: str = "",
    args: tuple[Type, ...] = (),
    keys: tuple[Hashable, ...] = (),
    static: Hashable = None,
    nil: bool = False,
    mixed: Mixed = Mixed.NO,
    natural: bool = False,
) -> Type:
    key = (kind, sql, args, keys, static, nil, mixed, natural)
    found = _INTERNED.get(key)
    if found is None:
        found = _INTERNED[key] = Type(*key)
    return found


NEVER = make("Never")
"""The element of a collection that is always empty."""
NIL = make("Nil", nil=True)
BOOLEAN = make("Boolean", ir.BOOLEAN)
INTEGER = make("Integer", ir.BIGINT)
INT4 = make("Integer", ir.INTEGER)
NATURAL = INTEGER.but(natural=True)
SIZE = INT4.but(natural=True)
ZERO = SIZE.but(mixed=Mixed.ZERO)
FLOAT = make("Float", ir.FLOAT)
DECIMAL = make("BigDecimal", ir.NUMERIC)
STRING = make("String", ir.TEXT)
SYMBOL = make("Symbol", ir.TEXT)
DATE = make("Date", ir.DATE)
TIME = make("Time", ir.TIMESTAMPTZ)
LOCAL_TIME = make("Time", ir.TIMESTAMP)
DURATION = make("Duration", ir.INTERVAL)
JSON = make("Json", ir.JSONB, nil=True)
OPAQUE = JSON.but(mixed=Mixed.OPAQUE)
ERASED_MIX = make("Json", ir.JSONB, static="untyped", nil=True, mixed=Mixed.OPAQUE)
"""Untyped values of several origins in a collection. If the body computes with one, storing it
checks that JSON has its class."""
UNTYPED = make("Untyped", UNTYPED_SQL, nil=True)
"""Its `static` may be an expression of the same SQL type that is valid anywhere, as `NEW.id`."""
RECORD = make("Record", ir.RECORD)
"""The plpgsql record inside an OpenRow."""

NUMBERS = ("Integer", "Float", "BigDecimal")
ROWS = ("Row", "Composite", "OpenRow")


class Erased(NamedTuple):
    """The `static` of an untyped value or row in a collection: an expression of its SQL type."""

    model: ir.Expr
    is_row: bool = False
    fields: Hashable = None

    @property
    def type(self) -> Type:
        return make("Json", ir.JSONB, static=self, nil=True, mixed=Mixed.OPAQUE)


TRIGGER_ROWS = {name: ir.Ref(ir.Var(name, ir.RECORD, "special")) for name in ("NEW", "OLD")}


def is_erased_scalar(type: Type) -> bool:
    static = type.static
    return static == ERASED_MIX.static or (isinstance(static, Erased) and not static.is_row)


def _storable(element: Type) -> Type:
    """An element's type, with JSON for what no SQL array can be declared to hold."""
    if element.kind == "OpenRow" and element.sql:
        return Erased(TRIGGER_ROWS["NEW"], True, element.static).type.but(nil=element.nil)
    if element.kind in ("Untyped", "OpenRow"):
        return (ERASED_MIX if element.kind == "Untyped" else OPAQUE).but(nil=element.nil)
    if element.args and not element.sql:
        args = tuple(map(_storable, element.args))
        return element if args == element.args else element.but(args=args)
    return element


def array(element: Type) -> Type:
    return make("Array", args=(_storable(element),))


def tuple_of(*items: Type) -> Type:
    """An Array whose length and each item's type are known."""
    return make("Tuple", args=items)


def hash_of(key: Type, value: Type, default: Type = NIL) -> Type:
    """The default is a Proc if the Hash was made with a block."""
    return make("Hash", args=(_storable(key), _storable(value), default))


def set_of(element: Type) -> Type:
    return make("Set", args=(_storable(element),))


def struct(keys: tuple[tuple[str, str | int], ...], items: tuple[Type, ...]) -> Type:
    """A Hash whose keys are known, each as its kind and its value: ("Symbol", "name")."""
    return make("Struct", args=items, keys=keys)


def row(names: tuple[str, ...], items: tuple[Type, ...]) -> Type:
    return make("Row", args=items, keys=names)


def range_of(low: Type, high: Type) -> Type:
    """Its `args` are the two ends, nil where open, and whether the last is excluded."""
    return make("Range", args=(low, high, BOOLEAN))


def class_of(name: str) -> Type:
    return make("Class", static=name)


_BOXES = {
    ir.BOOLEAN: "bool",
    ir.INTEGER: "int4",
    ir.BIGINT: "int8",
    ir.FLOAT: "float8",
    ir.NUMERIC: "numeric",
    ir.TEXT: "text",
    ir.JSONB: "jsonb",
    ir.DATE: "date",
    ir.TIMESTAMPTZ: "timestamptz",
}


def box_of(slot: str) -> tuple[str, str]:
    """The composite that wraps this SQL array type, and the type of its field `v`.

    Arrays of any other type travel as arrays of text.
    """
    base = slot.removesuffix("[]")
    if base.startswith("plruby."):
        return f"{base[:-1]}{int(base[-1]) + 1}", slot
    if base in _BOXES:
        return f"plruby.{_BOXES[base]}_list1", slot
    return "plruby.text_list1", f"{ir.TEXT}[]"


def array_slot(slot: str) -> str:
    """The SQL array that holds many values of this slot."""
    return f"{box_of(slot)[0] if slot.endswith('[]') else slot}[]"


def as_array(type: Type) -> Type:
    """The Array that holds the items of a Tuple."""
    return array(unite_all(type.args)).but(nil=type.nil)


def as_hash(type: Type) -> Type:
    """The Hash that holds the pairs of a Struct."""
    kinds = {"Symbol": SYMBOL, "String": STRING, "Integer": INTEGER}
    keys = tuple(kinds[key[0]] for key in type.keys if isinstance(key, tuple))
    items = (INT4.but(nil=t.nil) if t.not_nil is ZERO else t for t in type.args)
    values = unite_all(type.args)
    if values.kind == "Float":
        values = reduce(_unite_values, items, NEVER)
    return hash_of(unite_all(keys), values).but(nil=type.nil)


def _unite_values(a: Type, b: Type) -> Type:
    """The values of a Hash are often a record's fields, so an Integer stays one beside a Float."""
    united = unite(a, b)
    exact = _as_json(a, b, Mixed.YES).but(nil=united.nil)
    widened = united.kind == "Float" and united.mixed is Mixed.YES
    return exact if widened and exact.mixed is Mixed.YES else united


JOINS: dict[frozenset[str], Callable[[Type, Type], Type | None]] = {}
"""How the library's own kinds meet, by the set of the two kinds. Neither type is nil."""


def join(a: Type, b: Type) -> Type | None:
    """The type that holds the values of both, or None if there is none."""
    if a is b or b is NEVER:
        return a
    if a is NEVER:
        return b
    if a is NIL or b is NIL:
        return (b if a is NIL else a).or_nil
    met = a if a.not_nil is b.not_nil else _join(a.not_nil, b.not_nil)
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
    if type.kind in ("Array", "Tuple"):
        return all(_survives_json(arg, keyed) for arg in type.args)
    if keyed and type.kind in ("Hash", "Struct"):
        key, value, default = (as_hash(type) if type.kind == "Struct" else type).args
        values = type.args if type.kind == "Struct" else (value,)
        named = key.kind in ("String", "Symbol", "Never", "Json") and default in (NIL, NEVER)
        return named and all(_survives_json(value, keyed) for value in values)
    if type.kind == "Json":
        return type.mixed < Mixed.OPAQUE
    plain = type.kind in ("Never", "Nil", "Boolean", "Integer", "Float", "String")
    return plain and (type.mixed <= Mixed.ZERO or type.kind == "Integer")


def _as_json(a: Type, b: Type, mixed: Mixed) -> Type:
    known = [t for t in (a, b) if not is_erased_scalar(t) and t.kind != "Untyped"]
    if any(map(is_erased_scalar, (a, b))) and all(_survives_json(t, False) for t in known):
        return ERASED_MIX
    survives = all(_survives_json(t, mixed is Mixed.NO) for t in (a, b))
    return JSON.but(mixed=mixed if survives else Mixed.OPAQUE)


def _join(a: Type, b: Type) -> Type | None:
    kinds = frozenset((a.kind, b.kind))
    if kinds in JOINS:
        return JOINS[kinds](a, b)
    if "Json" in kinds:
        return _as_json(a, b, max(t.mixed for t in (a, b) if t.kind == "Json"))
    if "Untyped" in kinds:
        return _join_untyped(a, b) if a.kind == "Untyped" else _join_untyped(b, a)
    if a.kind in NUMBERS and b.kind in NUMBERS:
        return _join_numbers(a, b)
    if kinds <= {"Array", "Tuple"} or kinds <= {"Hash", "Struct"}:
        return _join_collections(a, b)
    if kinds <= {"String", "Symbol"}:
        return STRING.but(mixed=Mixed.YES if len(kinds) == 2 else max(a.mixed, b.mixed))
    if len(kinds) == 2:
        return _join_kinds(a, b) or _join_kinds(b, a)
    if a.kind == "Time":
        return TIME
    if a.sql != b.sql or a.keys != b.keys or len(a.args) != len(b.args):
        return None
    if a.static != b.static and a.kind != "Error":
        return None
    args = tuple(map(unite, a.args, b.args))
    return make(a.kind, a.sql, args, a.keys, a.static if a.static == b.static else None)


def _join_kinds(a: Type, b: Type) -> Type | None:
    if b.kind in ("String", "Symbol") and (a.kind == "Enum" or a.sql == "pg_catalog.uuid"):
        return b
    if a.kind == "Composite" and b.kind in ("Row", "OpenRow"):
        return a
    return None


def _join_untyped(untyped: Type, other: Type) -> Type | None:
    """An untyped value takes the type that it meets, and is checked at the call."""
    if other.kind == "Untyped":
        return untyped if untyped.static else other
    if other.kind == "Integer":
        return DECIMAL.but(mixed=Mixed.OPAQUE)
    if other.kind in ("Float", "BigDecimal"):
        return other.but(mixed=max(other.mixed, Mixed.YES))
    if other.kind == "Array" and other.element.sql:
        return other
    if other.kind in ("Array", "Tuple", "Hash", "Struct") and _survives_json(other, True):
        return JSON.but(mixed=Mixed.YES)
    return other if other.sql else None


def _join_numbers(a: Type, b: Type) -> Type:
    if a.kind == b.kind == "Integer":
        wide = INTEGER if ir.BIGINT in (a.sql, b.sql) else INT4
        return wide.but(natural=a.natural and b.natural, mixed=min(a.mixed, b.mixed))
    hidden = (t.mixed or (Mixed.YES if t.kind == "Integer" else Mixed.NO) for t in (a, b))
    return (DECIMAL if "BigDecimal" in (a.kind, b.kind) else FLOAT).but(mixed=max(hidden))


def _join_collections(a: Type, b: Type) -> Type | None:
    if a.kind == b.kind != "Hash" and a.keys == b.keys and len(a.args) == len(b.args):
        return a.but(args=tuple(map(unite, a.args, b.args)))
    widen = {"Tuple": as_array, "Struct": as_hash}
    a, b = (widen[t.kind](t) if t.kind in widen else t for t in (a, b))
    joins = (unite, _unite_values, unite)
    return make(a.kind, args=tuple(f(x, y) for f, x, y in zip(joins, a.args, b.args, strict=False)))

"""Ruby types, and the SQL values that hold one.

A Ruby value lives in *slots*, one SQL value each, and nil is NULL in all of them.

- A scalar has one slot, of type `sql`.
- A compound (Tuple, Shape, Row, Range...) has the slots of its `args`, then a boolean that is
  true unless the value is nil.
- An Array has one SQL array for each slot of its element. An array inside an array is wrapped in
  a one-field composite, since SQL has no ragged arrays.
- A Hash has the slots of an Array of its keys, an Array of its values and its default, then an
  index. A Set is a Hash without values.
- A Union is a compound of its members, of which at most one is not nil.
- An object on the heap is an integer handle.
"""

from __future__ import annotations

from collections.abc import Hashable
from enum import IntEnum
from functools import cached_property
from itertools import count
from typing import TypeVar
from weakref import WeakValueDictionary

from plx_py import ir
from plx_py.catalog import SqlType
from plx_py.types.details import (
    Declared,
    Detail,
    Erased,
    ErasedMix,
    Handles,
    KnownFields,
    Model,
    Named,
    Nominal,
)
from plx_py.types.kinds import Kind

_D = TypeVar("_D", bound=Detail)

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

    `keys` names the `args` of a Shape or Row. `detail` is whatever else CREATE knows of every
    value of this type. `natural` marks an Integer that is never negative. `origin` says where a
    String came from, if SQL would take it otherwise for that.
    """

    def __init__(
        self,
        kind: Kind,
        sql: str,
        args: tuple[Type, ...],
        keys: tuple[Hashable, ...],
        detail: Detail | None,
        nil: bool,
        mixed: Mixed,
        natural: bool,
        origin: Detail | None,
    ) -> None:
        self.kind = kind
        self.sql = sql
        self.args = args
        self.keys = keys
        self.detail = detail
        self.nil = nil
        self.mixed = mixed
        self.natural = natural
        self.origin = origin
        self.indirect = kind in HANDLES or kind in (Kind.UNION, Kind.INSTANCE)
        self.serial = next(_SERIALS)

    def but(
        self,
        *,
        args: tuple[Type, ...] | None = None,
        nil: bool | None = None,
        mixed: Mixed | None = None,
        natural: bool | None = None,
        origin: Detail | None = None,
    ) -> Type:
        return make(
            self.kind,
            self.sql,
            self.args if args is None else args,
            self.keys,
            self.detail,
            self.nil if nil is None else nil,
            self.mixed if mixed is None else mixed,
            self.natural if natural is None else natural,
            origin or self.origin,
        )

    @cached_property
    def or_nil(self) -> Type:
        return NIL if self.kind == Kind.NEVER else self.but(nil=True)

    @cached_property
    def not_nil(self) -> Type:
        return NEVER if self.kind == Kind.NIL else self.but(nil=False)

    @cached_property
    def layout(self) -> Type:
        """This type without the facts that do not change how it is stored."""
        if self.kind == Kind.NIL:
            return self
        if self.kind in HANDLES:
            return make(self.kind, self.sql)
        return make(self.kind, self.sql, tuple(a.layout for a in self.args), self.keys, self.detail)

    def detail_as(self, wanted: type[_D]) -> _D | None:
        return self.detail if isinstance(self.detail, wanted) else None

    @property
    def name(self) -> str:
        """Of a class, or of an Enumerator's method; else ""."""
        return self.detail.name if isinstance(self.detail, (Named, Nominal)) else ""

    @property
    def targets(self) -> frozenset[Detail]:
        """Of a handle."""
        return self.detail.targets if isinstance(self.detail, Handles) else frozenset()

    @property
    def declared(self) -> SqlType | None:
        return self.detail.type if isinstance(self.detail, Declared) else None

    @property
    def labels(self) -> tuple[str, ...]:
        """Of an enum."""
        return self.declared.labels if self.declared else ()

    @property
    def model(self) -> ir.Expr | None:
        return self.detail.expr if isinstance(self.detail, Model) else None

    @property
    def element(self) -> Type:
        """Of an Array or Set."""
        return self.args[0]

    @cached_property
    def slots(self) -> tuple[str, ...]:
        """The SQL type of each slot."""
        if self.sql:
            return (self.sql,)
        if self.kind in (Kind.NIL, Kind.NEVER):
            return ()
        if self.kind == Kind.ARRAY:
            return tuple(array_slot(s) for s in self.element.slots) or ("boolean[]",)
        if self.kind in (Kind.HASH, Kind.SET):
            key = self.args[0]
            rest = array(self.args[1]).slots + self.args[2].slots if self.kind == Kind.HASH else ()
            probe = () if key.kind in SELF_PROBING else (f"{ir.TEXT}[]",)
            return array(key).slots + rest + probe + ("integer[]",)
        return (*(s for arg in self.args for s in arg.slots), ir.BOOLEAN)

    @cached_property
    def presence(self) -> int:
        """The slot that is NULL exactly when the value is nil."""
        return 0 if self.sql or self.kind in (Kind.ARRAY, Kind.HASH, Kind.SET) else -1

    @cached_property
    def mutable(self) -> bool:
        """Whether a value, or something inside it, can be changed in place."""
        own = self.kind in _MUTABLE or self.mapped == Kind.HASH
        return own or any(arg.mutable for arg in self.args)

    @cached_property
    def mapped(self) -> Kind | None:
        """The kind that Ruby sees a value of another SQL type as, if any."""
        if self.kind != Kind.OTHER or self.declared is None:
            return None
        ranges = {"range": Kind.RANGE, "multirange": Kind.ARRAY}
        return ranges.get(self.declared.kind) or _MAPPED.get(self.sql.rpartition(".")[2])

    def holds(self, kind: Kind) -> bool:
        """Whether this type, or one inside it, is of a kind."""
        return self.kind == kind or any(arg.holds(kind) for arg in self.args)

    @cached_property
    def holds_indirect(self) -> bool:
        return self.indirect or any(arg.holds_indirect for arg in self.args)

    @cached_property
    def depth(self) -> int:
        return 1 + max((arg.depth for arg in self.args), default=0)

    @cached_property
    def class_name(self) -> str:
        """The name that messages use."""
        if self.kind in (Kind.ENUM, Kind.OTHER, Kind.COMPOSITE):
            return self.sql.removeprefix("pg_catalog.").removeprefix("public.")
        if self.kind == Kind.INSTANCE:
            return self.name
        if self.kind == Kind.UNION:
            return " or ".join(dict.fromkeys(arg.class_name for arg in self.args))
        if self.kind == Kind.SHARED:
            return " or ".join(sorted({t.name for t in self.targets if isinstance(t, Nominal)}))
        return _CLASS_NAMES.get(self.kind) or CONTENTS.get(self.kind, self.kind)

    def __repr__(self) -> str:
        inside = f"[{', '.join(map(repr, self.args))}]" if self.args else ""
        return f"{self.kind}{inside}{'?' if self.nil else ''}"


_SERIALS = count()
_INTERNED: WeakValueDictionary[Hashable, Type] = WeakValueDictionary()
_MAPPED = {"hstore": Kind.HASH, "inet": Kind.IP, "cidr": Kind.IP, "bytea": Kind.BYTES}
_MAPPED |= {"uuid": Kind.STRING}
_MUTABLE = {
    Kind.STRING,
    Kind.ARRAY,
    Kind.TUPLE,
    Kind.HASH,
    Kind.SHAPE,
    Kind.SET,
    Kind.JSON,
    Kind.ROW,
    Kind.COMPOSITE,
}
_MUTABLE |= {Kind.OPEN_ROW, Kind.UNTYPED}
CONTENTS = {
    Kind.SHARED_ARRAY: Kind.ARRAY,
    Kind.SHARED_HASH: Kind.HASH,
    Kind.SHARED_SET: Kind.SET,
    Kind.SHARED_STRING: Kind.STRING,
}
"""The kind of value that each kind of handle leads to."""
SHARED_AS = {content: shared for shared, content in CONTENTS.items()}
SHARED_AS |= {Kind.TUPLE: Kind.SHARED_ARRAY, Kind.SHAPE: Kind.SHARED_HASH}
HANDLES = frozenset((*CONTENTS, Kind.SHARED))
OBJECTS = (Kind.INSTANCE, Kind.SHARED)
_CLASS_NAMES = {
    Kind.BIG: "Integer",
    Kind.NIL: "nil",
    Kind.NEVER: "nothing",
    Kind.BOOLEAN: "true or false",
    Kind.TUPLE: "Array",
    Kind.ZONED_TIME: "Time",
    Kind.SHAPE: "Hash",
    Kind.JSON: "JSON",
    Kind.ROW: "a row",
    Kind.OPEN_ROW: "a row",
    Kind.UNTYPED: "a value of unknown type",
}
SELF_PROBING = (Kind.INTEGER, Kind.STRING, Kind.SYMBOL, Kind.NEVER)
"""Hash keys that the index looks up as they are. Others get a slot of canonical text."""


def make(
    kind: Kind,
    sql: str = "",
    args: tuple[Type, ...] = (),
    keys: tuple[Hashable, ...] = (),
    detail: Detail | None = None,
    nil: bool = False,
    mixed: Mixed = Mixed.NO,
    natural: bool = False,
    origin: Detail | None = None,
) -> Type:
    key = (kind, sql, args, keys, detail, nil, mixed, natural, origin)
    found = _INTERNED.get(key)
    if found is None:
        found = _INTERNED[key] = Type(*key)
    return found


NEVER = make(Kind.NEVER)
"""The element of a collection that is always empty."""
NIL = make(Kind.NIL, nil=True)
BOOLEAN = make(Kind.BOOLEAN, ir.BOOLEAN)
INTEGER = make(Kind.INTEGER, ir.BIGINT)
INT4 = make(Kind.INTEGER, ir.INTEGER)
NATURAL = INTEGER.but(natural=True)
SIZE = INT4.but(natural=True)
ZERO = SIZE.but(mixed=Mixed.ZERO)
BIG = make(Kind.BIG, ir.NUMERIC)
FLOAT = make(Kind.FLOAT, ir.FLOAT)
DECIMAL = make(Kind.DECIMAL, ir.NUMERIC)
STRING = make(Kind.STRING, ir.TEXT)
SYMBOL = make(Kind.SYMBOL, ir.TEXT)
DATE = make(Kind.DATE, ir.DATE)
TIME = make(Kind.TIME, ir.TIMESTAMPTZ)
LOCAL_TIME = make(Kind.TIME, ir.TIMESTAMP)
DURATION = make(Kind.DURATION, ir.INTERVAL)
JSON = make(Kind.JSON, ir.JSONB, nil=True)
OPAQUE = JSON.but(mixed=Mixed.OPAQUE)
ERASED_MIX = make(Kind.JSON, ir.JSONB, detail=ErasedMix(), nil=True, mixed=Mixed.OPAQUE)
"""Untyped values of several origins in a collection. If the body computes with one, storing it
checks that JSON has its class."""
BYTES = make(Kind.BYTES, ir.BYTEA)
IP = make(Kind.IP, "pg_catalog.inet")
JSON_TEXT = STRING.but(origin=Named("JSON"))
"""What `to_json` gives."""
WHOLE_ROW = ("\0json", "\0text")
"""The last keys of a Row that a `*` gave. They hold all of it, whatever columns it has by now."""
UNTYPED = make(Kind.UNTYPED, UNTYPED_SQL, nil=True)
RECORD = make(Kind.RECORD, ir.RECORD)
"""The plpgsql record inside an OpenRow."""

NUMBERS = (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL)
ROWS = (Kind.ROW, Kind.COMPOSITE, Kind.OPEN_ROW)


TRIGGER_ROWS = {name: ir.Ref(ir.Var(name, ir.RECORD, "special")) for name in ("NEW", "OLD")}


def erased(detail: Erased) -> Type:
    return make(Kind.JSON, ir.JSONB, detail=detail, nil=True, mixed=Mixed.OPAQUE)


def is_erased_scalar(type: Type) -> bool:
    detail = type.detail
    return isinstance(detail, ErasedMix) or (isinstance(detail, Erased) and not detail.is_row)


def _storable(element: Type) -> Type:
    """An element's type, with JSON for what no SQL array can be declared to hold."""
    if element.kind == Kind.OPEN_ROW and element.sql:
        return erased(Erased(TRIGGER_ROWS["NEW"], True, element.detail_as(KnownFields))).but(
            nil=element.nil
        )
    if element.kind in (Kind.UNTYPED, Kind.OPEN_ROW):
        return (ERASED_MIX if element.kind == Kind.UNTYPED else OPAQUE).but(nil=element.nil)
    if element.args and not element.sql:
        args = tuple(map(_storable, element.args))
        return element if args == element.args else element.but(args=args)
    return element


def array(element: Type) -> Type:
    return make(Kind.ARRAY, args=(_storable(element),))


def tuple_of(*items: Type) -> Type:
    """An Array whose length and each item's type are known."""
    return make(Kind.TUPLE, args=items)


def hash_of(key: Type, value: Type, default: Type = NIL) -> Type:
    """The default is a Proc if the Hash was made with a block."""
    return make(Kind.HASH, args=(_storable(key), _storable(value), default))


def set_of(element: Type) -> Type:
    return make(Kind.SET, args=(_storable(element),))


def shape(keys: tuple[tuple[str, str | int], ...], items: tuple[Type, ...]) -> Type:
    """A Hash whose keys are known, each as its kind and its value: ("Symbol", "name")."""
    return make(Kind.SHAPE, args=items, keys=keys)


def row(names: tuple[str, ...], items: tuple[Type, ...]) -> Type:
    return make(Kind.ROW, args=items, keys=names)


def range_of(low: Type, high: Type) -> Type:
    """Its `args` are the two ends, nil where open, and whether the last is excluded."""
    return make(Kind.RANGE, args=(low, high, BOOLEAN))


def handle(kind: Kind, *targets: Detail) -> Type:
    return make(kind, ir.INTEGER, detail=Handles(frozenset(targets)))


def class_of(name: str) -> Type:
    return make(Kind.CLASS, detail=Named(name))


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

"""The Ruby type of each SQL type."""

from __future__ import annotations

from plx_py import types
from plx_py.catalog import SqlType
from plx_py.types import Kind, Type
from plx_py.types.details import Declared

_BUILTIN = {
    "bool": types.BOOLEAN,
    "int2": types.INT4,
    "int4": types.INT4,
    "int8": types.INTEGER,
    "float4": types.FLOAT,
    "float8": types.FLOAT,
    "numeric": types.DECIMAL,
    "text": types.STRING,
    "varchar": types.STRING,
    "bpchar": types.STRING,
    "name": types.STRING,
    "char": types.STRING,
    "unknown": types.STRING,
    "date": types.DATE,
    "timestamptz": types.TIME,
    "timestamp": types.LOCAL_TIME,
    "interval": types.DURATION,
    "json": types.JSON,
    "jsonb": types.JSON,
    "void": types.NIL,
    "oid": types.INTEGER,
}
_VIEWS: dict[Kind | None, Type] = {
    Kind.HASH: types.hash_of(types.STRING, types.STRING.or_nil),
    Kind.BYTES: types.BYTES,
    Kind.IP: types.IP,
}


def base_of(type: SqlType) -> SqlType:
    """A domain's base type, or the type itself."""
    while type.kind == "domain" and type.inner is not None:
        type = type.inner
    return type


def ruby_type(type: SqlType) -> Type:
    """The type of a value read from SQL, which may always be nil."""
    type = base_of(type)
    if type.builtin in _BUILTIN:
        return _BUILTIN[type.builtin].or_nil
    if type.kind == "array" and type.inner is not None:
        element = ruby_type(type.inner)
        if element.sql and element.kind != Kind.UNTYPED:
            element = types.STRING.or_nil if element.origin else element
            return types.array(element).or_nil
    if type.kind == "pseudo":
        return types.UNTYPED
    if type.sql.endswith(".citext"):
        return types.STRING.but(nil=True, origin=Declared(type))
    kind = {"enum": Kind.ENUM, "composite": Kind.COMPOSITE}.get(type.kind, Kind.OTHER)
    return types.make(kind, type.sql, detail=Declared(type), nil=True)


def view_of(type: Type) -> Type | None:
    """The type that has the methods of a range, a multirange, an hstore, an inet or a bytea."""
    inner = type.declared.inner if type.mapped and type.declared else None
    if inner and type.mapped == Kind.RANGE:
        return types.range_of(ruby_type(inner), ruby_type(inner))
    if inner:
        return types.array(ruby_type(inner).not_nil)
    return _VIEWS.get(type.mapped)

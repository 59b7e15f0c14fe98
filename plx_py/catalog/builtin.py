"""The built-in types whose OIDs never change, known without asking a server."""

from __future__ import annotations

from plx_py.catalog import SqlType

# OID, its array's OID, typname, `SqlType.sql` where that is SQL's own spelling, other spellings.
_BASE = (
    (16, 1000, "bool", "boolean", ()),
    (17, 1001, "bytea", None, ()),
    (19, 1003, "name", None, ()),
    (20, 1016, "int8", "bigint", ()),
    (21, 1005, "int2", "smallint", ()),
    (23, 1007, "int4", "integer", ("int",)),
    (25, 1009, "text", None, ()),
    (26, 1028, "oid", None, ()),
    (114, 199, "json", None, ()),
    (700, 1021, "float4", "real", ()),
    (701, 1022, "float8", "double precision", ("float",)),
    (1042, 1014, "bpchar", None, ()),
    (1043, 1015, "varchar", "character varying", ()),
    (1082, 1182, "date", None, ()),
    (1083, 1183, "time", "time without time zone", ()),
    (1114, 1115, "timestamp", "timestamp without time zone", ()),
    (1184, 1185, "timestamptz", "timestamp with time zone", ()),
    (1186, 1187, "interval", "interval", ()),
    (1266, 1270, "timetz", "time with time zone", ()),
    (1700, 1231, "numeric", "numeric", ("decimal",)),
    (2950, 2951, "uuid", None, ()),
    (3802, 3807, "jsonb", None, ()),
)
_PSEUDO = (
    (2249, "record", "record"),
    (2278, "void", None),
    (2279, "trigger", None),
    (3838, "event_trigger", None),
)

BY_OID: dict[int, SqlType] = {}
BY_SPELLING: dict[str, SqlType] = {}


def _add(type: SqlType, *spellings: str) -> SqlType:
    BY_OID[type.oid] = type
    BY_SPELLING.update(dict.fromkeys((type.sql, *spellings), type))
    return type


for _oid, _array_oid, _name, _sql, _others in _BASE:
    _names = (_name, f"pg_catalog.{_name}", *_others)
    _type = _add(SqlType(_oid, _sql or f"pg_catalog.{_name}", _name, "base"), *_names)
    _add(
        SqlType(_array_oid, f"{_type.sql}[]", f"_{_name}", "array", _type),
        *(f"{spelling}[]" for spelling in _names),
    )
for _oid, _name, _sql in _PSEUDO:
    _add(SqlType(_oid, _sql or f"pg_catalog.{_name}", _name, "pseudo"), _name)

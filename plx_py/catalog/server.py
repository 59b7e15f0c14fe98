"""The `Catalog` protocol, over three primitives that a backend or a connection provides."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Protocol

from plx_py.catalog import (
    Column,
    Description,
    Parameter,
    ServerError,
    Signature,
    SqlType,
    StoredLibrary,
    TypeKind,
    builtin,
    queries,
)

RawColumn = tuple[str, int, int]
"""A name, a type's OID and its modifier."""
Shape = tuple[Sequence[RawColumn] | None, Sequence[int]]
"""A statement's columns, if it returns rows, and the OIDs of its parameters' types."""

BLOCK = Signature("", "inline_code_block", "block", (), builtin.BY_SPELLING["void"])
"""The signature of every DO block."""

_TYPE_KINDS: dict[str, TypeKind] = {
    "r": "range",
    "m": "multirange",
    "d": "domain",
    "e": "enum",
    "c": "composite",
    "p": "pseudo",
}
_ROUTINE_KINDS: dict[str, Literal["function", "procedure", "aggregate", "window"]] = {
    "f": "function",
    "p": "procedure",
    "a": "aggregate",
    "w": "window",
}
_MODES: dict[str, Literal["in", "out", "inout", "variadic", "table"]] = {
    "i": "in",
    "o": "out",
    "b": "inout",
    "v": "variadic",
    "t": "table",
}
_VOLATILITIES: dict[str, Literal["immutable", "stable", "volatile"]] = {
    "i": "immutable",
    "s": "stable",
    "v": "volatile",
}
_IDENTIFIER = r'(?:[^\W\d][\w$]*|"(?:[^"]|"")+")'
_REFERENCE = rf"(?i)((?:{_IDENTIFIER}\s*\.\s*)*)({_IDENTIFIER})\s*%\s*(ROW)?TYPE\s*(\[\s*\])?"
_CALLEE = r":(?:funcid|aggfnoid|winfnoid)\s+(\d+)"
_BUILTIN_DECLARATIONS: dict[tuple[int, int], str] = {}


class Source(Protocol):
    """The primitives raise ServerError, and leave the transaction usable."""

    def select(self, query: str, *arguments: str) -> Any:
        """Run one of `queries`, and give its decoded value, or None."""

    def describe(self, statement: str, types: Sequence[int]) -> Shape:
        """Analyse a statement without running it. A type of 0 is for the server to infer."""

    def analysed(self, statement: str, types: Sequence[int]) -> str:
        """The tree that analysis makes of a statement, as the server prints its nodes."""

    def poll(self) -> None:
        """As `Catalog.poll`."""


class ServerCatalog:
    """A `Catalog` for one compilation: it asks no question twice."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._types = dict(builtin.BY_OID)
        self._spellings = dict(builtin.BY_SPELLING)
        self._selected: dict[tuple[str, ...], Any] = {}
        self._described: dict[tuple[str | None, ...], Description] = {}
        self._callees: dict[tuple[str, ...], tuple[int, ...]] = {}
        self._routines: dict[tuple[str | None, str], tuple[Signature, ...]] = {}

    def poll(self) -> None:
        self._source.poll()

    def type_named(self, spelling: str) -> Column:
        spelling = spelling.strip()
        if known := self._spellings.get(spelling):
            return Column("", known, known.sql)
        try:
            if "%" in spelling and (reference := re.fullmatch(_REFERENCE, spelling)):
                return self._referenced_type(*reference.groups())
            oid = self._select(queries.TYPE_OID, spelling)
            # regtype also reads a bare OID, and "-" as no type.
            if spelling == "-" or spelling.isdigit():
                raise ServerError("42601", f'invalid type name "{spelling}"')
            return self._column(("", oid, self._modifier(spelling, self.type(oid))))
        except ServerError as error:
            error.position = None
            raise

    def describe(self, statement: str, parameters: Sequence[str | None]) -> Description:
        key = (statement, *parameters)
        if key not in self._described:
            oids = [self.type_named(sql).type.oid if sql else 0 for sql in parameters]
            columns, inferred = self._source.describe(statement, oids)
            self._described[key] = Description(
                None if columns is None else tuple(map(self._column, columns)),
                tuple(map(self.type, inferred)),
            )
        return self._described[key]

    def callees(self, statement: str, parameters: Sequence[str]) -> tuple[int, ...]:
        key = (statement, *parameters)
        if key not in self._callees:
            oids = [self.type_named(sql).type.oid for sql in parameters]
            tree = self._source.analysed(statement, oids)
            self._callees[key] = tuple(map(int, re.findall(_CALLEE, tree)))
        return self._callees[key]

    def search_path(self) -> tuple[str, ...]:
        return tuple(self._select(queries.SEARCH_PATH))

    def routines(self, schema: str | None, name: str) -> tuple[Signature, ...]:
        if (schema, name) not in self._routines:
            if schema is None:
                rows = self._select(queries.VISIBLE_ROUTINES, name)
            else:
                rows = self._select(queries.SCHEMA_ROUTINES, self._real_schema(schema), name)
            self._routines[schema, name] = tuple(map(self._signature, rows or ()))
        return self._routines[schema, name]

    def missing_helpers(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(self._select(queries.MISSING_HELPERS, " ".join(sorted(names))) or ())

    def routine_names(self, schema: str | None) -> tuple[str, ...]:
        if schema is None:
            return tuple(self._select(queries.VISIBLE_ROUTINE_NAMES) or ())
        return tuple(self._select(queries.SCHEMA_ROUTINE_NAMES, self._real_schema(schema)) or ())

    def library(self, schema: str | None, name: str) -> StoredLibrary | None:
        row = self._select(queries.LIBRARY, schema or "", name)
        return StoredLibrary(*row) if row else None

    def has_schema(self, name: str) -> bool:
        return self._select(queries.SCHEMA, self._real_schema(name)) is not None

    def is_table(self, name: str) -> bool:
        return self._select(queries.TABLE, name) is not None

    def signature(self, oid: int) -> Signature:
        """The signature of the function or procedure with this OID."""
        row = self._select(queries.ROUTINE, str(oid))
        if row is None:
            raise ServerError("42883", f"function with OID {oid} does not exist")
        return self._signature(row)

    def type(self, oid: int) -> SqlType:
        """The type with this OID."""
        if oid not in self._types:
            found = self._types[oid] = self._read_type(oid)
            self._spellings[found.sql] = found
        return self._types[oid]

    def _select(self, query: str, *arguments: str) -> Any:
        key = (query, *arguments)
        if key not in self._selected:
            self._selected[key] = self._source.select(query, *arguments)
        return self._selected[key]

    def _real_schema(self, name: str) -> str:
        return self._select(queries.TEMPORARY_SCHEMA) if name == "pg_temp" else name

    def _read_type(self, oid: int) -> SqlType:
        row = self._select(queries.TYPE, str(oid))
        if row is None:
            raise ServerError("42704", f"type with OID {oid} does not exist")
        name, quoted, schema, kind, base, element, fields, labels = row
        builtin_name = name if schema == "pg_catalog" else ""
        if element:
            inner = self.type(element)
            return SqlType(oid, f"{inner.sql}[]", builtin_name, "array", inner)
        return SqlType(
            oid,
            f"{schema}.{quoted}",
            builtin_name,
            _TYPE_KINDS.get(kind, "base"),
            self.type(base) if base else None,
            tuple(map(self._column, fields)),
            tuple(labels),
        )

    def _referenced_type(self, prefix: str, last: str, row: str | None, array: str) -> Column:
        if row:
            oid = self._select(queries.ROW_TYPE_OID, prefix + last)
            if not oid:
                raise ServerError("42809", f'relation "{last}" does not have a composite type')
            found = self._column(("", oid, -1))
        elif prefix:
            table = prefix.rstrip().removesuffix(".")
            columns, _ = self._source.describe(f"SELECT {table}.{last} FROM {table}", ())
            assert columns
            found = self._column(("", *columns[0][1:]))
        else:
            raise ServerError("42601", "%TYPE needs a table", f"Write table.{last}%TYPE.")
        return self.type_named(f"{found.declared}[]") if array else found

    def _modifier(self, spelling: str, type: SqlType) -> int:
        """`char`, `bit` and `interval day` have one without parentheses."""
        element = type.inner if type.kind == "array" and type.inner else type
        if "(" not in spelling and element.builtin not in ("bpchar", "bit", "interval"):
            return -1
        columns, _ = self._source.describe(f"SELECT CAST(NULL AS {spelling}\n)", ())
        assert columns
        return columns[0][2]

    def _column(self, raw: RawColumn) -> Column:
        name, oid, modifier = raw
        type = self.type(oid)
        return Column(name, type, type.sql if modifier < 0 else self._declared(type, modifier))

    def _declared(self, type: SqlType, modifier: int) -> str:
        if (type.oid, modifier) in _BUILTIN_DECLARATIONS:
            return _BUILTIN_DECLARATIONS[type.oid, modifier]
        formatted: str = self._select(queries.FORMAT_TYPE, str(type.oid), str(modifier))
        if type.builtin:
            _BUILTIN_DECLARATIONS[type.oid, modifier] = formatted
            return formatted
        # The server leaves out a schema that is on the search_path.
        return type.sql.removesuffix("[]") + formatted[formatted.rindex("(") :]

    def _signature(self, row: list[Any]) -> Signature:
        schema, name, kind, returns, returns_set, volatility, defaults, *rest = row
        types, modes, names, sets_zone = rest
        parameters = tuple(
            Parameter(
                names[index] if names else "",
                self.type(int(oid)),
                _MODES[modes[index]] if modes else "in",
            )
            for index, oid in enumerate(types)
        )
        return Signature(
            "pg_temp" if schema.startswith("pg_temp_") else schema,
            name,
            _ROUTINE_KINDS[kind],
            parameters,
            self.type(returns),
            returns_set,
            _VOLATILITIES[volatility],
            defaults,
            sets_zone,
        )

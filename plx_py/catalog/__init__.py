"""The questions that the compiler asks a server, and the shapes of the answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from plx_py.frozen import frozen

TypeKind = Literal["base", "array", "domain", "enum", "composite", "pseudo", "range", "multirange"]


@frozen
class SqlType:
    """A type without its modifier.

    `sql` spells it under any search_path: `bigint`, `pg_catalog.text`, `public.users[]`.
    `builtin` is its typname if it lives in pg_catalog (`int8`, `_text`, `trigger`), else "".
    `inner` is an array's element, a domain's base, a range's subtype or a multirange's range.
    """

    oid: int
    sql: str
    builtin: str
    kind: TypeKind
    inner: SqlType | None = None
    fields: tuple[Column, ...] = ()
    labels: tuple[str, ...] = ()


@frozen
class Column:
    """`declared` spells the type with its modifier, as `numeric(10,2)`."""

    name: str
    type: SqlType
    declared: str


@frozen
class Description:
    """`columns` is None for a statement that returns no rows."""

    columns: tuple[Column, ...] | None
    parameters: tuple[SqlType, ...]


@frozen
class Parameter:
    """An unnamed parameter's name is ""."""

    name: str
    type: SqlType
    mode: Literal["in", "out", "inout", "variadic", "table"] = "in"


@frozen
class Signature:
    """A function, a procedure or a DO block. The last `defaults` inputs are optional."""

    schema: str
    name: str
    kind: Literal["function", "procedure", "aggregate", "window", "block"]
    parameters: tuple[Parameter, ...]
    returns: SqlType
    returns_set: bool = False
    volatility: Literal["immutable", "stable", "volatile"] = "volatile"
    defaults: int = 0
    sets_zone: bool = False

    @property
    def is_library(self) -> bool:
        return self.returns.sql == "plruby.library"


@frozen
class StoredLibrary:
    """A function that is a library. The user is `allowed` to require it with EXECUTE."""

    schema: str
    signature: str
    body: str
    allowed: bool


class ServerError(Exception):
    """The server's refusal of a question. `position` counts characters from 0 in its SQL."""

    def __init__(
        self, sqlstate: str, message: str, hint: str | None = None, position: int | None = None
    ) -> None:
        super().__init__(message)
        self.sqlstate = sqlstate
        self.message = message
        self.hint = hint
        self.position = position


class Catalog(Protocol):
    """Answers are cached for one compilation. Nothing that the author wrote is ever run."""

    def type_named(self, spelling: str) -> Column:
        """Resolve `numeric(10,2)`, `users.id%TYPE` or `users%ROWTYPE`, or raise ServerError."""

    def describe(self, statement: str, parameters: Sequence[str | None]) -> Description:
        """Analyse one statement, or raise ServerError.

        A parameter is given as a type's `sql`, or as None for the server to infer.
        """

    def callees(self, statement: str, parameters: Sequence[str]) -> tuple[int, ...]:
        """The OID for each function call in a statement, in order, or raise ServerError."""

    def search_path(self) -> tuple[str, ...]:
        """The schemas that the search_path names and that exist."""

    def routines(self, schema: str | None, name: str) -> tuple[Signature, ...]:
        """The functions and procedures of this exact name, in `schema` or on the search_path."""

    def missing_helpers(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those that no function of schema plruby has."""

    def routine_names(self, schema: str | None) -> tuple[str, ...]:
        """The names in `schema` or on the search_path, for "did you mean"."""

    def library(self, schema: str | None, name: str) -> StoredLibrary | None:
        """The library of this exact name, in `schema` or on the search_path."""

    def has_schema(self, name: str) -> bool:
        """Whether a schema has this exact name."""

    def is_table(self, name: str) -> bool:
        """Whether a relation, named as in SQL, stores its rows, unlike a view."""

    def poll(self) -> None:
        """Raise a BaseException that is no Exception if the statement was cancelled."""

"""What CREATE knows of every value of a type, besides how it is stored."""

from __future__ import annotations

from plx_py import ir
from plx_py.catalog import SqlType
from plx_py.frozen import frozen

Fields = tuple[tuple[str, SqlType | None], ...]
"""A row's columns in order. A type of None is known only at the first call."""


class Detail:
    """Part of a type's identity, so it is hashable. A kind of the library's may define its own."""

    __slots__ = ()


@frozen
class Named(Detail):
    """The name of a class, or of the method that an Enumerator has yet to call."""

    name: str


@frozen
class Declared(Detail):
    """The server's description of an enum, a composite or another SQL type."""

    type: SqlType


@frozen
class Model(Detail):
    """An expression that is valid anywhere and has an untyped value's SQL type, as `NEW.id`."""

    expr: ir.Expr


@frozen
class KnownFields(Detail):
    """The columns of an OpenRow."""

    fields: Fields


@frozen
class Erased(Detail):
    """An untyped value or row, stored in a collection as JSON. `model` has its SQL type."""

    model: ir.Expr
    is_row: bool = False
    fields: KnownFields | None = None


@frozen
class ErasedMix(Detail):
    """Untyped values of several origins in one collection, so that no one model serves."""

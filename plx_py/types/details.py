"""What CREATE knows of every value of a type, besides how it is stored."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plx_py import ir
from plx_py.catalog import SqlType
from plx_py.frozen import frozen

if TYPE_CHECKING:
    from plx_py.types.model import Type

Fields = tuple[tuple[str, SqlType | None], ...]
"""A row's columns in order. A type of None is known only at the first call."""


class Detail:
    """Part of a type's identity, so it is hashable. A kind of the library's may define its own."""

    __slots__ = ()


@frozen
class Named(Detail):
    """The name of a class, or of the method that an Enumerator has yet to call."""

    name: str


class Nominal(Detail):
    """One of the program's classes. `number` is its place among them."""

    name: str
    number: int
    on_heap: bool


class Collections(Detail):
    """Some shared Arrays, Hashes, Sets or Strings. If JSON has become them, `json` is the Union
    that any JSON which meets them becomes."""

    json: Type | None = None


@frozen
class Handles(Detail):
    """What a handle may lead to: the classes of an object, or the regions of a collection."""

    targets: frozenset[Detail]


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


@frozen
class Decoded(Detail):
    """The call that decoded a String from Base64."""

    call: object

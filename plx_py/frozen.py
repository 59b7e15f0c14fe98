"""Dataclasses that only the type checker holds frozen."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[_T]) -> type[_T]:
    """`dataclass(frozen=True)` takes three times as long to define, which the first CREATE on a
    connection waits for, and twice as long to build an instance."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # Else dataclass makes one up, slowly.
    setattr(cls, "__repr__", _repr)  # noqa: B010
    return dataclass(repr=False, unsafe_hash=True)(cls)


def _repr(self: Any) -> str:
    values = (repr(getattr(self, each.name)) for each in fields(self))
    return f"{type(self).__name__}({', '.join(values)})"

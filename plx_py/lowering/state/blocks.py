"""What a method can yield to."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from plx_py.lowering.state.values import Value
from plx_py.types.details import Detail

if TYPE_CHECKING:
    from plx_py.lowering.state.context import Context


class Block(Detail):
    """Something to yield to. `arity` counts its positional parameters."""

    @property
    def arity(self) -> int:
        return 1

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        """Inline one call. The result is yet to be evaluated, unless the call is `void`."""
        raise NotImplementedError


class Native(Block):
    """A block written in Python, as `function(*args)`."""

    def __init__(self, function: Callable[..., Value]) -> None:
        self.function = function

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        value = self.function(*args)
        return c.settle(value) if void else value

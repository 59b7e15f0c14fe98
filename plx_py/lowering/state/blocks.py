"""What a method can yield to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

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


class Arguments(NamedTuple):
    """`keywords` and `splat` are as in a Send. A `direct` call is the author's, where the library
    yields one pair for two values."""

    values: Sequence[Value]
    keywords: bool = False
    splat: bool = False
    direct: bool = False


class RubyBlock(Block):
    """One with parameters, which may take keywords or a splat."""

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        return self.given(c, Arguments(args), void=void)

    def given(self, c: Context, arguments: Arguments, *, void: bool) -> Value:
        raise NotImplementedError


class Native(Block):
    """A block written in Python, as `function(*args)`."""

    def __init__(self, function: Callable[..., Value]) -> None:
        self.function = function

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        value = self.function(*args)
        return c.settle(value) if void else value

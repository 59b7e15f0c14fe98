"""What the walk hands over to the general model, which stands above it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Protocol

from plx_py import ir
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.values import Value
from plx_py.syntax import ast
from plx_py.types import Type

if TYPE_CHECKING:
    from plx_py.lowering.state.context import Context
    from plx_py.lowering.state.tables import Send


class General(Protocol):
    def call(self, c: Context, call: Send) -> Value | None:
        """A call on any receiver, or None to leave it to the library."""

    def call_self(self, c: Context, node: ast.Call, void: bool) -> Value | None:
        """A call without a receiver or on `self`, or None if it is not the program's."""

    def defines(self, c: Context, name: str) -> bool:
        """Whether `self` has this method."""

    def assign(self, c: Context, target: ast.Node, value: Value) -> None:
        """To a constant, or a variable with a sigil."""

    def constant(self, c: Context, name: str) -> Variable:
        """The variable that assigning to a constant here would set."""

    def constant_named(self, c: Context, name: str) -> Variable | None:
        """The variable that a constant here reads."""

    def block_of(self, c: Context, value: Value) -> Block | None:
        """What `&value` passes."""

    def own_block(self, c: Context, name: str) -> Value | None:
        """The value of a `&name` parameter, if it is more than called or passed on."""

    def kept(self, c: Context, block: Block) -> Value:
        """A block as a Proc, which may be called when its scope has ended."""

    def rescued(self, c: Context, error: Value) -> Value:
        """The object that was raised, given the server's fields."""

    def raise_again(self, c: Context, error: Value) -> None:
        """Prepare to raise what `rescued` gave."""

    def is_a(self, c: Context, type: Type, klass: Type) -> bool | None:
        """For a type of one class. None if only the call can tell."""

    def key_text(self, c: Context, value: Value) -> ir.Expr:
        """As `hash_keys.canonical`, of a Union, an object or a handle."""

    def plain(self, c: Context, value: Value) -> Value:
        """A copy for SQL, with no handle, object or Union in it."""

    def lent(self, c: Context, value: Value) -> Value:
        """A value that is about to be copied into JSON or a row."""

    def exposed(self, c: Context, value: Value, tag: Hashable = None) -> Value:
        """A value that the author's code gets to see, which may be a new object."""

    def claim(self, c: Context, receiver: Value, *, dear: bool = False) -> Value:
        """A value that is about to be changed where it is, which is `dear` if it copies it all."""

    def bounded(self, c: Context, type: Type) -> Type:
        """A type that holds this one's values, and that cannot grow without end."""

    def sealed(self, c: Context, code: Callable[[], object]) -> None:
        """Lower code that plpgsql cannot leave and enter again, as a loop over a query."""

    def round_of(self, c: Context, site: Hashable, body: Callable[[], object]) -> None:
        """Lower the body of the loop at a site."""

    def cursor(self, c: Context) -> Value:
        """A new one, for an Enumerator."""

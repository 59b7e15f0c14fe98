"""What an expression lowers to: a type, an IR expression for each slot, and where it lives."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from plx_py import ir, types
from plx_py.diagnostics import TYPE_MISMATCH, Diagnostic
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.lowering.state import sharing
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.sharing import NOTHING, Shares
from plx_py.types import Kind, Type

if TYPE_CHECKING:
    from plx_py.lowering.state.context import Context


@frozen
class Step:
    """The way from a collection to one of its parts: by a literal `key`, or by an `index`."""

    key: Hashable = sharing.ANY
    index: ir.Expr | None = None
    index_type: ClassVar[str] = ir.BIGINT

    def view(self, parent: Type) -> Type:
        """The type that the collection must be converted to for this step to apply."""
        return parent

    def widen(self, parent: Type, child: Type) -> Type:
        """A type that the collection must be able to hold, for the part to hold `child`."""
        return parent

    def read(self, c: Context, parent: Value) -> Value:
        """The part's type and slots. Slots that are assignable are changed where they are."""
        raise NotImplementedError

    def write(self, c: Context, parent: Value, child: Value) -> None:
        """Store the part in a collection whose slots are assignable."""
        raise NotImplementedError


class Place(NamedTuple):
    """Where an object lives. A value with an `optional` place is that object, or else nil."""

    root: Variable
    steps: tuple[Step, ...] = ()
    optional: bool = False

    @property
    def path(self) -> sharing.Path:
        return tuple(step.key for step in self.steps)

    @property
    def first_index(self) -> ir.Expr | None:
        """The first index on the way, if there is one."""
        return next((step.index for step in self.steps if step.index is not None), None)


class Value:
    """A lowered expression, which is yet to be evaluated: use each slot once, or `settle` it.

    `place` is where a change to the object must be made, and `variable` the local that it was just
    read from. `parts` keeps the items of a new compound as they were given. `known` is the literal
    that a variable holds. The slots of a `stable` value never change while a variable names it.
    """

    __slots__ = ("known", "parts", "place", "shares", "slots", "stable", "type", "variable")

    def __init__(
        self,
        type: Type,
        slots: tuple[ir.Expr, ...],
        shares: Shares = NOTHING,
        place: Place | None = None,
    ) -> None:
        self.type = type
        self.slots = slots
        self.shares = shares
        self.place = place
        self.variable: Variable | None = None
        self.parts: tuple[Value, ...] | None = None
        self.known: Value | None = None
        self.stable = False

    @property
    def kind(self) -> Kind:
        return self.type.kind

    @property
    def expr(self) -> ir.Expr:
        """A scalar's only slot. A handle or a Union is no scalar, and must not pass for one."""
        if self.type.indirect:
            raise Diagnostic(
                f"cannot use {self.type.class_name} here",
                sqlstate=TYPE_MISMATCH,
                hint="Convert it first, as with .to_s, .to_i or .dup.",
            )
        return self.slots[0] if self.slots else ir.Lit(None, None)

    @property
    def literal(self) -> object:
        """The Python value of a scalar that CREATE knows, else None."""
        known = self.known or self
        if not self.type.sql or self.type.indirect or known.type.indirect:
            return None
        return known.expr.value if isinstance(known.expr, ir.Lit) else None

    def but(self, type: Type | None = None, slots: tuple[ir.Expr, ...] | None = None) -> Value:
        """The same object, seen with another type or through other expressions."""
        other = Value(type or self.type, self.slots if slots is None else slots, self.shares)
        other.place, other.variable = self.place, self.variable
        if slots is None:
            other.parts, other.known, other.stable = self.parts, self.known, self.stable
        return other


NIL = Value(types.NIL, ())


def scalar(type: Type, expr: ir.Expr) -> Value:
    return Value(type, (expr,))


def boolean(test: ir.Expr) -> Value:
    """`test` is never NULL."""
    return Value(types.BOOLEAN, (test,))


def literal(value: bool | int | float | str | None) -> Value:
    if value is None:
        return NIL
    if isinstance(value, bool):
        return boolean(build.TRUE if value else build.FALSE)
    if isinstance(value, int):
        expr = build.integer(value)
        type = types.INT4 if expr.type == ir.INTEGER else types.INTEGER
        return scalar(type.but(natural=value > 0) if value else types.ZERO, expr)
    if isinstance(value, float):
        return scalar(types.FLOAT, ir.Lit(value, ir.FLOAT))
    return scalar(types.STRING, build.text(value))


def symbol(name: str) -> Value:
    return scalar(types.SYMBOL, build.text(name))


def nil_of(type: Type) -> Value:
    return Value(type.or_nil, tuple(map(build.null, type.slots)))


def compound(type: Type, parts: Sequence[Value]) -> Value:
    """A new Tuple, Shape, Row or the like, of parts that have the types in `type.args`."""
    shares = NOTHING
    for key, part in zip(type.keys or range(len(parts)), parts, strict=True):
        if part.shares:
            held = sharing.under(part.shares, key)
            shares |= held | sharing.overlap(held, shares) | sharing.overlap(shares, held)
    value = Value(type, (*(slot for part in parts for slot in part.slots), build.TRUE), shares)
    value.parts = tuple(parts)
    return value


def tuple_of(*items: Value) -> Value:
    return compound(types.tuple_of(*(item.type for item in items)), items)


def class_value(name: str) -> Value:
    return compound(types.class_of(name), ())


class Member(Step):
    """A part of a compound; `key` is one of its keys, or a position where it has none."""

    def position(self, parent: Type) -> int | None:
        keys = parent.keys or range(len(parent.args))
        compound = not parent.sql and parent.kind not in (Kind.ARRAY, Kind.HASH)
        return next((n for n, key in enumerate(keys) if key == self.key and compound), None)

    def widen(self, parent: Type, child: Type) -> Type:
        n = self.position(parent)
        if n is None:
            return parent
        return parent.but(
            args=tuple(child if i == n else types.NEVER for i in range(len(parent.args)))
        )

    def read(self, c: Context, parent: Value) -> Value:
        n = self.position(parent.type)
        if n is None:
            raise c.refuse("cannot follow this object once its collection has changed shape")
        args = parent.type.args
        first = sum(len(arg.slots) for arg in args[:n])
        type = args[n].or_nil if parent.type.nil else args[n]
        return Value(type, parent.slots[first : first + len(type.slots)])

    def write(self, c: Context, parent: Value, child: Value) -> None:
        c.assign_all(self.read(c, parent).slots, child.slots)


def descend(c: Context, parent: Value, step: Step) -> Value:
    """A part of a value, with its place and its shares."""
    child = step.read(c, parent)
    if child.type.mutable:
        child.shares |= sharing.inside(parent.shares, step.key)
        if parent.place is not None:
            child.place = parent.place._replace(steps=(*parent.place.steps, step))
    return child


def member(c: Context, parent: Value, position: int) -> Value:
    """A part of a settled compound. It is nil if the compound is."""
    if parent.parts is not None:
        return parent.parts[position]
    keys = parent.type.keys
    return descend(c, parent, Member(keys[position] if keys else position))


def members(c: Context, parent: Value) -> list[Value]:
    return [member(c, parent, n) for n in range(len(parent.type.args))]


def is_nil(value: Value) -> ir.Expr:
    """The test for nil. It evaluates the one slot that tells, or none if the type does."""
    if not value.type.nil or not value.slots:
        return build.TRUE if value.type.nil else build.FALSE
    slot = value.slots[value.type.presence]
    if value.kind == Kind.UNTYPED:
        slot = build.classed(slot)
    if value.type.mapped == Kind.RANGE:  # Active Record reads an empty range as nil.
        return ir.Unary("IS NOT FALSE", build.builtin("isempty", slot))
    if value.kind == Kind.COMPOSITE or value.type.sql in (ir.RECORD, types.UNTYPED_SQL):
        # IS NULL is also true of a row whose fields are all NULL.
        return ir.Op("IS NOT DISTINCT FROM", slot, ir.Lit(None, None))
    return ir.Unary("IS NULL", slot)


def literal_key(key: Value) -> tuple[str, str | int] | None:
    """A key as a Shape names it, if CREATE knows it."""
    value = key.literal
    if key.kind in (Kind.SYMBOL, Kind.STRING, Kind.INTEGER) and isinstance(value, (str, int)):
        return None if key.type.mixed is types.Mixed.YES else (key.kind, value)
    return None


def affects(holders: Shares, value: Value) -> bool:
    """Whether a change to the object that `holders` hold may show in a value."""
    return any(
        variable is not None
        and other is variable
        and not variable.origin
        and sharing.covers(theirs, path)
        for _, other, theirs in value.shares
        for _, variable, path in holders
    )

"""Converting a value to another Ruby type. Nothing here loses data silently."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.state import sharing
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.values import Value, is_nil, members, nil_of
from plx_py.types import Kind, Mixed, Type
from plx_py.types.details import Decoded

if TYPE_CHECKING:
    from plx_py.lowering.state.context import Context

Conversion = Callable[["Context", Value, Type], "tuple[ir.Expr, ...] | Value | None"]
"""Gives the slots of the value in the new type, nil staying nil, or None to refuse. It evaluates
each of the value's slots once, or settles the value first. A Value also says what it shares."""
_C = TypeVar("_C", bound=Conversion)

BINARY: Fact[Decoded] = Fact()
"""What this call decodes is used as bytes, and so need not be text."""
_CONVERSIONS: dict[tuple[str, str], Conversion] = {}
_KEYED = (Kind.TUPLE, Kind.SHAPE, Kind.ROW)
_NOT_BY_POSITION = (Kind.ARRAY, Kind.HASH, Kind.SET, Kind.UNION, Kind.INSTANCE)
_FIXES = {
    Kind.STRING: "Convert it with .to_s.",
    Kind.INTEGER: "Convert it with .to_i or .round.",
    Kind.FLOAT: "Convert it with .to_f.",
    Kind.DECIMAL: "Convert it with .to_d.",
    Kind.DATE: "Convert it with .to_date.",
    Kind.DURATION: "For a number of seconds, such as one Time minus another, add .seconds.",
    Kind.BOOLEAN: "Test it, as with !value.nil?.",
}


def converts(sources: str, targets: str) -> Callable[[_C], _C]:
    """Register a conversion between each of these kinds; `*` is any kind."""

    def register(function: _C) -> _C:
        pairs = ((a, b) for a in sources.split() for b in targets.split())
        _CONVERSIONS.update(dict.fromkeys(pairs, function))
        return function

    return register


def convert(c: Context, value: Value, to: Type) -> Value:
    """The same Ruby object in the slots of `to`, or a refusal."""
    if value.type is to:
        return value
    if value.kind == Kind.NIL and to.sql != types.UNTYPED_SQL:
        return nil_of(to)
    to = to.or_nil if value.type.nil else to.not_nil
    if value.type.layout is to.layout:
        return value.but(to)
    if c.general and value.type.holds_indirect and _is_sqls_own(to):
        value = c.general.lent(c, value)
    keys = ((value.kind, to.kind), (value.kind, "*"), ("*", to.kind), ("*", "*"))
    found = (_CONVERSIONS[key](c, value, to) for key in keys if key in _CONVERSIONS)
    slots = next((slots for slots in found if slots is not None), None)
    if slots is None:
        raise cannot_convert(c, value.type, to)
    if isinstance(slots, Value):
        return slots
    if not (value.type.mutable and to.mutable):
        return Value(to, slots)
    alike = value.kind == to.kind or (to.kind == Kind.UNION and value.kind not in _KEYED)
    shares = value.shares if alike else sharing.rearranged(value.shares)
    if to.kind == Kind.UNION:
        return Value(to, slots, shares)
    converted = Value(to, slots, shares, value.place)
    converted.known = value.known or (value if value.parts else None)
    return converted


def _is_sqls_own(type: Type) -> bool:
    return not type.holds_indirect and any(map(type.holds, (Kind.JSON, *types.ROWS)))


def cannot_convert(c: Context, source: Type, to: Type) -> diagnostics.Diagnostic:
    return c.refuse(
        f"cannot use {source.class_name} as {to.class_name}",
        sqlstate=diagnostics.TYPE_MISMATCH,
        hint=_FIXES.get(to.kind),
    )


def unless_nil(value: Value, slots: tuple[ir.Expr, ...]) -> tuple[ir.Expr, ...]:
    """These slots, or NULLs if the settled `value` is nil."""
    if not value.type.nil:
        return slots
    present = build.negate(is_nil(value))
    return tuple(build.case(present, slot) for slot in slots)


@converts("Integer", "Integer Float BigDecimal")
@converts("Date Time", "Time")
@converts("String Symbol", "Enum Other")
@converts("Enum", "String Symbol")
def _cast(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    label, labels = value.literal, to.labels
    if to.kind == Kind.ENUM and isinstance(label, str) and label not in labels:
        raise c.refuse(
            f'"{label}" is not a value of {to.class_name}',
            sqlstate="22P02",
            hint=diagnostics.did_you_mean(label, labels),
        )
    return (bytes_of(c, value) if to.sql == ir.BYTEA else build.cast(value.expr, to.sql),)


def utf8(text: ir.Expr) -> ir.Expr:
    """A cast to bytea would read backslashes as escapes."""
    return build.builtin("convert_to", text, build.text("UTF8"), type=ir.BYTEA)


def bytes_of(c: Context, text: Value) -> ir.Expr:
    if isinstance(text.type.origin, Decoded):
        c.facts.learn(BINARY, text.type.origin)
    return utf8(text.expr)


@converts("Symbol", "String")
def _same(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return value.slots


@converts("Other", "String Symbol")
def _uuid_to_text(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    return _cast(c, value, to) if value.type.mapped == Kind.STRING else None


@converts("String", "Date Time Duration")
def _literal_to_time(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    return None if value.literal is None else _cast(c, value, to)


@converts("Float", "BigDecimal")
def _float_to_decimal(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    if isinstance(value.expr, ir.Lit) and isinstance(value.expr.value, float):
        exact = Decimal(repr(value.expr.value))
        if exact.is_finite():
            return (ir.Lit(exact, ir.NUMERIC),)
    return (build.helper("flo_to_dec", value.expr),)


@converts("BigDecimal", "Integer")
def _untyped_to_integer(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if value.type.mixed is not Mixed.OPAQUE:
        return None
    return (build.cast(build.helper("whole", value.expr), to.sql),)


@converts("Nil", "Untyped")
def _nil_to_untyped(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    if to.model is None:
        raise c.refuse(
            "a variable that may be nil needs a type, and this value has none until the call",
            sqlstate=diagnostics.UNKNOWN_TYPE,
            hint="State it where the variable is first set, as in: total = nil #:: numeric",
        )
    return (build.case(build.FALSE, to.model),)


@converts("Untyped", "Untyped")
def _untyped(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return value.slots


@converts("*", "*")
def convert_members(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    """Between two compounds of one kind and shape."""
    source = value.type
    if source.sql or source.kind != to.kind or source.kind in _NOT_BY_POSITION:
        return None
    if source.keys != to.keys or len(source.args) != len(to.args):
        return None
    value = c.settle(value)
    parts = (convert(c, part, arg) for part, arg in zip(members(c, value), to.args, strict=True))
    return (*(slot for part in parts for slot in part.slots), value.slots[-1])

"""ActiveSupport's durations, as intervals.

An interval does not record how it was written, which decides whether a Date plus it is a Date or a
Time. So the type's detail has the units that CREATE saw: "months", "days" and "seconds", with
"fraction" if a count was not an Integer. It has no unit where they are not known.
"""

from __future__ import annotations

from plx_py import ir, types
from plx_py.frozen import frozen
from plx_py.library.number.rational import COMPARISONS
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, scalar
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import dispatch, fill, send
from plx_py.types import Kind, Type
from plx_py.types.details import Detail

DURATION = table("Duration")

_FIELDS = ("months", "days", "seconds")
_UNITS = {
    "second": ("seconds", 1),
    "minute": ("seconds", 60),
    "hour": ("seconds", 3600),
    "day": ("days", 1),
    "week": ("days", 7),
    "fortnight": ("days", 14),
    "month": ("months", 1),
    "year": ("months", 12),
}
_FIELD_SECONDS = {"months": 2629746, "days": 86400, "seconds": 1}
_FRACTION = frozenset(("fraction",))
_COUNTS = (*types.NUMBERS, Kind.RATIONAL)


@frozen
class _Units(Detail):
    names: frozenset[str]


def _units(type: Type) -> frozenset[str]:
    return type.detail.names if isinstance(type.detail, _Units) else frozenset()


def units_of(span: Value) -> frozenset[str]:
    return _units(span.type)


def _made_of(units: frozenset[str]) -> Type:
    return types.make(Kind.DURATION, ir.INTERVAL, detail=_Units(units) if units else None)


def _meet(a: Type, b: Type) -> Type:
    units = _units(a) | _units(b)
    known = all(_units(type) - _FRACTION for type in (a, b))
    alike = ("seconds" in _units(a)) == ("seconds" in _units(b))
    return _made_of(units if known and alike else units & _FRACTION)


types.JOINS[frozenset((Kind.DURATION,))] = _meet
types.JOINS[frozenset((Kind.DURATION, Kind.INTEGER))] = lambda a, b: (
    types.DURATION if types.Mixed.ZERO in (a.mixed, b.mixed) else None
)


@converts("Duration", "Duration")
def _same(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return value.slots


@converts("Integer", "Duration")
def _zero(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    """A total of durations may start as 0."""
    if value.type.mixed is not types.Mixed.ZERO:
        return None
    return fill(c, "$0 * '1 second'::interval", to, value).slots


def _exact(c: Context, number: Value) -> Value:
    return convert(c, number, types.DECIMAL)


def _counted(c: Context, count: Value, unit: str) -> Value:
    field, size = _UNITS[unit]
    if count.kind != Kind.INTEGER:
        amounts = ", ".join(f"$0 * {size}" if name == field else "0" for name in _FIELDS)
        type = _made_of(frozenset((field, "fraction")))
        return fill(c, f"plruby.time_duration({amounts})", type, _exact(c, count))
    type, one = _made_of(frozenset((field,))), "14 days" if unit == "fortnight" else f"1 {unit}"
    if isinstance(count.literal, int) and abs(count.literal) < 10**6 and unit != "fortnight":
        return scalar(type, ir.Lit(f"{count.literal} {unit}s", ir.INTERVAL))
    return fill(c, f"$0 * '{one}'::interval", type, count)


@table("Numeric").python(" ".join(f"{unit} {unit}s" for unit in _UNITS), "()", lazy=True)
def _of_number(c: Context, call: Send) -> Value:
    return _counted(c, call.receiver, call.name.removesuffix("s"))


def _seconds(c: Context, span: Value) -> Value:
    type = types.DECIMAL.but(nil=span.type.nil)
    return fill(c, "plruby.time_duration_seconds($0)", type, span)


@DURATION.python("value", "()", lazy=True)
def _value(c: Context, call: Send) -> Value:
    seconds = _seconds(c, call.receiver)
    if "fraction" in units_of(call.receiver):
        return fill(c, "$0::float8", types.FLOAT, seconds)
    return fill(c, "plruby.time_whole_seconds($0)", types.INTEGER, seconds)


def _sum(c: Context, call: Send) -> Value:
    left, right = call.receiver, call.args[0]
    first, second = units_of(left), units_of(right)
    if "months" in second and first & {"days", "seconds"} and "months" not in first:
        raise c.refuse(
            "an interval applies its months first, where this sum would apply them last",
            hint="Write the months first, or add each duration to the date in turn.",
        )
    known = first - _FRACTION and second - _FRACTION
    type = _made_of(first | second if known else (first | second) & _FRACTION)
    return fill(c, f"$0 {call.name} $1", type, left, right)


DURATION.python("+ -", "(Duration other)", lazy=True)(_sum)
DURATION.ruby("+", "(Number|Rational seconds)", "self + seconds.seconds")
DURATION.ruby("-", "(Number|Rational seconds)", "self - seconds.seconds")
DURATION.sql("-@", "() -> Self", "-$0")
DURATION.ruby("+@", "()", "self")


@DURATION.python("*", "(Number|Rational factor)")
def _times(c: Context, call: Send) -> Value:
    span, factor = call.receiver, call.args[0]
    if factor.kind == Kind.INTEGER:
        return fill(c, "$0 * $1", span.type, span, factor)
    type = _made_of(units_of(span) | _FRACTION)
    return fill(c, "plruby.time_duration_times($0, $1)", type, span, _exact(c, factor))


@DURATION.python("/", "(Number divisor)")
def _over(c: Context, call: Send) -> Value:
    span, divisor = call.receiver, call.args[0]
    floored = divisor.kind == Kind.INTEGER and "fraction" not in units_of(span)
    units = units_of(span) & {"seconds"} if units_of(span) <= {"seconds", "fraction"} else set()
    type = _made_of(frozenset(units) | (frozenset() if floored else _FRACTION))
    template = f"plruby.time_duration_over($0, $1, {floored})"
    return fill(c, template, type, span, _exact(c, divisor))


DURATION.ruby("/", "(Duration other)", "self.value / other.value")
DURATION.ruby("%", "(Duration other)", "(self.value % other.value).seconds")
DURATION.ruby("%", "(Number other)", "(self.value % other).seconds")

_ON_THE_RIGHT = {
    "+": "number.seconds + span",
    "-": "number.seconds - span",
    "*": "span * number",
    "/": "number / (number.is_a?(Float) ? span.to_f : span.value)",
    "%": "(number % span.value).seconds",
}


@DURATION.intercepts
def _with_number(c: Context, call: Send) -> Value | None:
    """A duration compares by its seconds, where the server takes a month for 30 days."""
    if len(call.args) != 1:
        return None
    left, right = call.receiver, call.args[0]
    if call.name in _ON_THE_RIGHT and left.kind in _COUNTS:
        values = {"number": c.settle(left), "span": c.settle(right)}
        return inline.ruby(c, _ON_THE_RIGHT[call.name], values)
    if call.name not in COMPARISONS or not {left.kind, right.kind} <= {
        Kind.DURATION,
        Kind.NIL,
        *_COUNTS,
    }:
        return None
    left, right = (
        c.settle(_seconds(c, v) if v.kind == Kind.DURATION else v) for v in (left, right)
    )
    return dispatch(c, call.but(receiver=left, args=[right]))


DURATION.sql("to_i in_seconds", "() -> Integer", "trunc(plruby.time_duration_seconds($0))::bigint")
DURATION.sql("to_f", "() -> Float", "plruby.time_duration_seconds($0)::float8")
DURATION.sql("to_d", "() -> BigDecimal", "plruby.time_duration_seconds($0)")
for _unit, (_field, _size) in _UNITS.items():
    if _unit not in ("second", "fortnight"):
        DURATION.ruby(f"in_{_unit}s", "()", f"self.to_i / {_size * _FIELD_SECONDS[_field]}.0")
for _name in ("zero?", "positive?", "negative?", "round", "floor", "ceil"):
    DURATION.ruby(_name, "()", f"self.to_d.{_name}")
DURATION.ruby("abs", "()", "self.value.abs")
DURATION.ruby("in_milliseconds", "()", "self.value * 1000")
DURATION.ruby("since from_now after", "()", "Time.now + self")
DURATION.ruby("ago until before", "()", "Time.now - self")
DURATION.refuse(
    "parts iso8601", "An interval does not keep the units that it was written in; use to_i."
)
table("ActiveSupport::Duration.").refuse(
    "build parse", "Write n.seconds, or cast the text to interval in SQL."
)


@DURATION.python("since from_now after ago until before", "(Date|Time|ZonedTime origin)")
def _from(c: Context, call: Send) -> Value:
    operator = "-" if call.name in ("ago", "until", "before") else "+"
    return send(c, call.args[0], operator, call.receiver)

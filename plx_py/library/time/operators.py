"""Arithmetic on dates and times, and comparing them across their classes."""

from __future__ import annotations

from plx_py import types
from plx_py.library.number.rational import COMPARISONS, WHOLE
from plx_py.library.time.duration import units_of
from plx_py.library.time.views import CALENDAR, CLOCK, DATE, TIMES, in_zone, instant, zone_of
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk.dispatch import dispatch, fill, send
from plx_py.types import Kind

_NOT_NUMERIC = ("TypeError", "expected numeric")
_NOT_COMPARABLE = ("ArgumentError", "comparison with nil failed")
_ORDER = "other && (self < other ? -1 : self > other ? 1 : 0)"
_NOT_EXACT = ("TypeError", "can't convert nil into an exact number")

DATE.sql("+", "(Integer days) -> Date", "$0 + $1::int", on_nil=_NOT_NUMERIC)
DATE.sql("-", "(Integer days) -> Date", "$0 - $1::int", on_nil=_NOT_NUMERIC)
DATE.sql(">>", "(Integer months) -> Date", "plruby.date_add_months($0, $1)")
DATE.sql("<<", "(Integer months) -> Date", "plruby.date_add_months($0, -$1)")
DATE.refuse("+ -", "A Date moves by whole days or a duration; or convert it with .to_time.")


@DATE.python("-", "(Date other)", lazy=True, on_nil=_NOT_NUMERIC)
def _days_between(c: Context, call: Send) -> Value:
    return fill(c, "($0 - $1)::bigint", WHOLE, call.receiver, call.args[0])


@DATE.python("+ -", "(Rational days)")
def _add_days(c: Context, call: Send) -> Value:
    return send(c, call.receiver, call.name, convert(c, call.args[0], types.INTEGER))


@DATE.python("+ -", "(Duration span)", lazy=True, on_nil=_NOT_NUMERIC)
def _move_date(c: Context, call: Send) -> Value:
    date, span = call.receiver, call.args[0]
    units = units_of(span)
    if "seconds" in units:
        return send(c, send(c, date, "beginning_of_day"), call.name, span)
    if units and "fraction" not in units:
        return fill(c, f"($0 {call.name} $1)::date", types.DATE, date, span)
    return fill(c, f"plruby.date_add($0, {call.name.strip('+')}$1)", types.DATE, date, span)


def _moved(c: Context, call: Send, template: str) -> Value:
    """`$0` is the instant, `$1` the argument and `$2` the zone."""
    zone = zone_of(c, call.receiver)
    moved = fill(c, template, types.TIME, instant(c, call.receiver), call.args[0], zone)
    return in_zone(c, moved, zone)


@CLOCK.python("+ -", "(Number|Rational seconds)", on_nil=_NOT_EXACT)
def _add_seconds(c: Context, call: Send) -> Value:
    seconds, sign = call.args[0], call.name.strip("+")
    if seconds.kind == Kind.INTEGER:
        return _moved(c, call, f"$0 {call.name} $1 * '1 second'::interval")
    if seconds.kind == Kind.FLOAT:
        return _moved(c, call, f"$0 + plruby.time_span(plruby.flo_exact({sign}$1))")
    exact = call.but(args=[convert(c, seconds, types.DECIMAL)])
    return _moved(c, exact, f"$0 + plruby.time_span({sign}$1)")


@CLOCK.python("+ -", "(Duration span)", on_nil=_NOT_EXACT)
def _move_time(c: Context, call: Send) -> Value:
    if units_of(call.args[0]) - {"fraction"} == {"seconds"}:
        return _moved(c, call, f"$0 {call.name} $1")
    return _moved(c, call, f"plruby.time_add($0, $2, {call.name.strip('+')}$1)")


@CLOCK.python("-", f"({TIMES} other)", on_nil=_NOT_EXACT)
def _seconds_between(c: Context, call: Send) -> Value:
    times = (instant(c, call.receiver), instant(c, call.args[0]))
    return fill(c, "plruby.time_between($0, $1)", types.FLOAT, *times)


CLOCK.refuse("-", "To subtract a Date, convert one side with .to_date or .to_time.")
for _kind in (Kind.DATE, Kind.TIME):
    for _operator in ("<", "<=", ">", ">="):
        table(_kind).sql(
            _operator, f"({_kind} other) -> Boolean", f"$0 {_operator} $1", on_nil=_NOT_COMPARABLE
        )
    table(_kind).ruby("<=>", f"({_kind}? other)", _ORDER)
CALENDAR.ruby("before?", "(Any other)", "self < other")
CALENDAR.ruby("after?", "(Any other)", "self > other")


@table("Date").intercepts
@table("ZonedTime").intercepts
def _compare(c: Context, call: Send) -> Value | None:
    """Times compare as instants, and beside a Time a Date is its midnight in UTC."""
    if call.name not in (*COMPARISONS, "===", "eql?") or len(call.args) != 1:
        return None
    operands = (call.receiver, call.args[0])
    kinds = {value.kind for value in operands}
    if Kind.ZONED_TIME not in kinds and (
        kinds != {Kind.DATE, Kind.TIME} or call.name in ("===", "eql?")
    ):
        return None
    left, right = (
        c.settle(instant(c, value) if value.kind in (Kind.DATE, Kind.ZONED_TIME) else value)
        for value in operands
    )
    return dispatch(c, call.but(receiver=left, args=[right]))


for _kind in (Kind.DATE, Kind.TIME, Kind.ZONED_TIME):
    table(_kind).ruby("===", "(Nil? other)", "nil" if _kind == Kind.DATE else "false")
    table(_kind).ruby(
        "<=> ===",
        "(Number other)",
        '__refuse("a date or a time is not a number", "Convert it with .to_i or .jd.")',
    )
DATE.ruby("===", "(String|Symbol|Boolean|Array|Tuple|Hash|Shape other)", "nil")

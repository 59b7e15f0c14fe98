"""How a Time is held, and the views of one that its methods are written in.

A Time in the connection's zone is one slot. One that remembers another zone, after `utc` or
`in_time_zone`, is a ZonedTime: the instant, and a zone as sql/helpers/40_time.sql spells it.
"""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.objects.boundary import PLAIN
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, compound, member, scalar, symbol
from plx_py.lowering.walk.dispatch import fill
from plx_py.types import Kind, Type
from plx_py.types.kinds import CLASSES

ZONE = types.SYMBOL.or_nil
ZONED = types.make(Kind.ZONED_TIME, args=(types.TIME, ZONE))
UTC = symbol("UTC")
TIMES = "Time|ZonedTime"

CALENDAR = table("Calendar")
"""What Date and Time have in common."""
CLOCK = table("Clock")
"""What both kinds of Time have in common."""
DATE = table("Date", "Calendar")
table("Time", "Clock", "Calendar")
table("ZonedTime", "Clock", "Calendar", "Comparable")


def zone_of(c: Context, time: Value) -> Value:
    """The zone of a settled Time or TimeZone, or nil if CREATE knows it to be the connection's."""
    if time.kind in (Kind.ZONED_TIME, Kind.TIME_ZONE):
        return member(c, time, len(time.type.args) - 1)
    return NIL


def instant(c: Context, time: Value) -> Value:
    """A Time as a timestamptz, or a Date as its midnight in UTC."""
    if time.kind == Kind.DATE:
        return fill(c, "$0::timestamp AT TIME ZONE 'UTC'", types.TIME.but(nil=time.type.nil), time)
    return convert(c, time, types.TIME)


def wall(c: Context, time: Value) -> Value:
    """What the calendar and the clock show, as a timestamp."""
    if time.kind == Kind.ZONED_TIME:
        parts = (instant(c, time), zone_of(c, time))
        return fill(c, "plruby.time_wall($0, $1)", types.LOCAL_TIME, *parts)
    if time.type.sql == ir.TIMESTAMP:
        return time
    return scalar(types.LOCAL_TIME, build.cast(time.expr, ir.TIMESTAMP))


def in_zone(c: Context, time: Value, zone: Value) -> Value:
    if zone.kind == Kind.NIL:
        return instant(c, time)
    parts = (c.settle(instant(c, time)), c.settle(scalar(ZONE, zone.expr)))
    return compound(ZONED, parts)


def at_wall(c: Context, shown: Value, zone: Value, origin: Value = NIL) -> Value:
    """The Time that shows this wall time in a zone, as near to `origin` as that allows."""
    if zone.literal == UTC.literal:
        return in_zone(c, fill(c, "$0 AT TIME ZONE 'UTC'", types.TIME, shown), zone)
    found = fill(c, "plruby.time_from_wall($0, $1, $2)", types.TIME, shown, zone, origin)
    return in_zone(c, found, zone)


def now(c: Context) -> Value:
    return fill(c, "clock_timestamp()", types.TIME)


@CALENDAR.python("__wall", "()")
def _wall(c: Context, call: Send) -> Value:
    return wall(c, call.receiver)


@CALENDAR.python("__instant", "()")
def _instant(c: Context, call: Send) -> Value:
    return instant(c, call.receiver)


@CALENDAR.python("__zone", "()")
def _zone(c: Context, call: Send) -> Value:
    return zone_of(c, call.receiver)


@CLOCK.python("__in_zone", "(Any zone)")
def _in_zone(c: Context, call: Send) -> Value:
    return in_zone(c, call.receiver, call.args[0])


CLASSES[Kind.ZONED_TIME] = CLASSES[Kind.TIME]
PLAIN[Kind.ZONED_TIME] = instant
types.JOINS[frozenset((Kind.TIME, Kind.ZONED_TIME))] = lambda a, b: ZONED


@converts("Time", "ZonedTime")
def _add_zone(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    value = c.settle(instant(c, value))
    return (value.expr, build.null(ir.TEXT), *unless_nil(value, (build.TRUE,)))


@converts("ZonedTime", "Time")
def _drop_zone(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return convert(c, member(c, c.settle(value), 0), to).slots


@converts("ZonedTime", "Json")
def _to_json(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    value = c.settle(value)
    return fill(c, "plruby.time_to_json($0, $1)", to, instant(c, value), zone_of(c, value)).slots

"""Making a Time, reading one from text, and moving it between zones."""

from __future__ import annotations

from plx_py import types
from plx_py.library.time.views import CLOCK, TIMES, UTC, ZONE, at_wall, in_zone, now, zone_of
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, compound
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import fill, send
from plx_py.types import Kind

RUBY = RubyFile(__file__)
CLASS = table("Time.")
DATE_CLASS = table("Date.")
TIME_ZONE = table("TimeZone")
STRING = table("String")


def _zone(c: Context, given: Value, reader: str) -> Value:
    """The zone that an argument names; `reader` is the helper that reads a String."""
    if given.kind in (Kind.TIME_ZONE, Kind.NIL):
        return zone_of(c, given)
    if given.literal == UTC.literal:
        return UTC
    reader = "time_fixed_zone" if given.kind == Kind.INTEGER else reader
    return c.settle(fill(c, f"plruby.{reader}($0)", ZONE, given))


def _time_zone(zone: Value) -> Value:
    return compound(types.make(Kind.TIME_ZONE, args=(zone.type,)), (zone,))


@CLASS.python("zone", "()")
def _connection_zone(c: Context, call: Send) -> Value:
    return _time_zone(NIL)


@CLASS.python("find_zone find_zone!", "(String name)")
@CLASS.python("__zone", "(String|TimeZone? name)")
@table("ActiveSupport::TimeZone.").python("[] new", "(String name)")
def _named_zone(c: Context, call: Send) -> Value:
    return _time_zone(_zone(c, call.args[0], "time_named_zone"))


@CLOCK.python("in_time_zone", "(String|TimeZone zone = nil)")
def _in_time_zone(c: Context, call: Send) -> Value:
    return in_zone(c, call.receiver, _zone(c, call.args[0], "time_named_zone"))


@CLOCK.python("utc gmtime getutc getgm", "()")
@CLOCK.python("localtime getlocal", "(String|Integer offset = nil)")
def _convert(c: Context, call: Send) -> Value:
    if call.void and not call.name.startswith("get"):
        raise c.refuse(
            f'"{call.name}" gives a new Time and leaves its receiver as it is',
            hint=f"Keep the result, as in: time = time.{call.name}",
        )
    zone = _zone(c, call.args[0], "time_offset_zone") if call.args else UTC
    return in_zone(c, call.receiver, zone)


_WITH_ZONE = '__sql("{}", "plruby.{}($0, $1)", self.__instant, self.__zone)'
CLOCK.ruby("utc? gmt?", "()", "self.__zone == :UTC")
CLOCK.ruby("utc_offset gmt_offset gmtoff", "()", _WITH_ZONE.format("Integer", "time_offset"))
CLOCK.ruby("zone", "()", _WITH_ZONE.format("String?", "time_abbreviation"))
CLOCK.ruby(
    "formatted_offset",
    "(Boolean colon = true)",
    '__sql("String", "plruby.time_format_offset($0, $1::int)", self.utc_offset, colon ? 1 : 0)',
)
CLOCK.refuse("time_zone", "Use zone for its abbreviation, or utc_offset.")

_OFFSET = "String|Integer|TimeZone"
_CIVIL = (
    "Integer year, Integer month = 1, Integer day = 1, Integer hour = 0, Integer minute = 0, "
    "Number|Rational second = 0"
)


CLASS.ruby("current", "()", "Time.now")


@CLASS.python("now new", f"({_OFFSET} in: nil)")
def _now(c: Context, call: Send) -> Value:
    return in_zone(c, now(c), _zone(c, call.args[0], "time_offset_zone"))


@CLASS.python("__civil", f"({_CIVIL})")
def _civil(c: Context, call: Send) -> Value:
    *whole, second = call.args[:6]
    if second.kind == Kind.FLOAT:
        second = fill(c, "plruby.flo_exact($0)", types.DECIMAL, second)
    elif second.kind == Kind.RATIONAL:
        second = c.settle(inline.ruby(c, RUBY("whole_microseconds"), {"seconds": second}))
    template = "plruby.time_civil($0, $1, $2, $3, $4, $5)"
    return fill(c, template, types.LOCAL_TIME, *whole, convert(c, second, types.DECIMAL))


def _made(c: Context, call: Send, zone: Value) -> Value:
    made = fill(c, "plruby.time_instant($0, $1)", types.TIME, _civil(c, call), zone)
    return in_zone(c, made, zone)


@CLASS.python("new", f"({_CIVIL}, {_OFFSET} in: nil)")
@CLASS.python("new", f"({_CIVIL}, {_OFFSET} offset = nil)")
def _new(c: Context, call: Send) -> Value:
    return _made(c, call, _zone(c, call.args[6], "time_offset_zone"))


@CLASS.python("local mktime utc gm", f"({_CIVIL}, Number|Rational usec = nil)")
def _local(c: Context, call: Send) -> Value:
    usec = call.args[6]
    if usec.kind != Kind.NIL:
        names = {"second": call.args[5], "usec": usec}
        call = call.but(args=[*call.args[:5], c.settle(inline.ruby(c, RUBY("second"), names))])
    return _made(c, call, UTC if call.name in ("utc", "gm") else NIL)


def _from_texts(c: Context, call: Send) -> Value:
    """Ruby also takes each part as a String, and a month by its name."""
    names = {f"part{n}": part for n, part in enumerate(call.args)}
    parts = (f"Time.__part({name}, {n})" for n, name in enumerate(names))
    return inline.ruby(c, f"Time.{call.name}({', '.join(parts)})", names)


for _count in range(2, 7):
    _parts = ", ".join(["Integer|String"] * _count)
    CLASS.ranked(1).python("new local mktime utc gm", f"({_parts})")(_from_texts)
CLASS.ruby("__microseconds", "(Rational seconds)", RUBY("whole_microseconds"))
CLASS.ruby("__part", "(Integer part, Integer position)", "part")
CLASS.ruby("__part", "(String part, Integer position)", RUBY("part"))


@CLASS.python("at", f"(Number|Rational seconds, {_OFFSET} in: nil)")
def _at(c: Context, call: Send) -> Value:
    time = send(c, fill(c, "'epoch'::timestamptz", types.TIME), "+", call.args[0])
    return in_zone(c, time, _zone(c, call.args[1], "time_offset_zone"))


CLASS.ruby("at", "(Time time)", "time.__instant")
CLASS.ruby("at", "(ZonedTime time)", RUBY("at_zoned"))
CLASS.python("at", f"({TIMES} time, {_OFFSET} in: nil)")(
    lambda c, call: in_zone(c, call.args[0], _zone(c, call.args[1], "time_offset_zone"))
)
CLASS.ruby("at", "(Integer seconds, Number|Rational part, Symbol unit = :usec)", RUBY("at"))
CLASS.ruby(
    "days_in_month",
    "(Integer month, Integer year = Date.today.year)",
    "Date.new(year, month, -1).day",
)
CLASS.ruby("days_in_year", "(Integer year = Date.today.year)", "Date.leap?(year) ? 366 : 365")
CLASS.refuse(
    "zone= use_zone",
    'Call in_time_zone("Europe/Paris"), or give the function a clause: SET timezone = ...',
)


@TIME_ZONE.python("__zone", "()")
def _own_zone(c: Context, call: Send) -> Value:
    return zone_of(c, call.receiver)


@TIME_ZONE.python("__at_wall", "(Time shown)")
def _at_wall(c: Context, call: Send) -> Value:
    return at_wall(c, call.args[0], zone_of(c, call.receiver))


TIME_ZONE.ruby("now", "()", "Time.now.in_time_zone(self)")
TIME_ZONE.ruby("today", "()", "self.now.to_date")
TIME_ZONE.ruby("tomorrow", "()", "self.today + 1")
TIME_ZONE.ruby("yesterday", "()", "self.today - 1")
TIME_ZONE.ruby("at", f"(Number|Rational|{TIMES} seconds)", "Time.at(seconds).in_time_zone(self)")
TIME_ZONE.ruby(
    "local", f"({_CIVIL})", "self.__at_wall(Time.__civil(year, month, day, hour, minute, second))"
)
TIME_ZONE.refuse("name to_s inspect tzinfo", "Use now.zone, or current_setting('TimeZone') in SQL.")
TIME_ZONE.refuse("utc_offset formatted_offset", "Ask a Time, as in now.utc_offset.")

# The readers of sql/helpers/44_time_parse.sql, with their signatures.
_FIELDS = '__sql("Array[BigDecimal?]?", "plruby.time_{}", {})'
_TEXT = "(String text)"
_PARSE = _FIELDS.format("parse_fields($0)", "text")
_ISO_DATE = _FIELDS.format("iso8601_fields($0, false)", "text")
_STRPTIME = _FIELDS.format("strptime_fields($0, $1)", "text, pattern")
_DATE = '__sql("Date", "plruby.date_from_fields($0)", {})'
_IN_ZONE = (
    '__sql("Time", "plruby.time_from_fields($0, $1, true)", {}, self.__zone).in_time_zone(self)'
)

DATE_CLASS.ruby("parse", _TEXT, _DATE.format(_PARSE))
DATE_CLASS.ruby("iso8601 xmlschema", _TEXT, _DATE.format(_ISO_DATE))
DATE_CLASS.ruby("strptime", '(String text, String pattern = "%F")', _DATE.format(_STRPTIME))
CLASS.ruby("parse", _TEXT, RUBY("parse_fields", "time_of_fields"))
CLASS.ruby("iso8601 xmlschema", _TEXT, RUBY("iso8601_fields", "time_of_fields"))
CLASS.ruby("strptime", "(String text, String pattern)", RUBY("strptime_fields", "time_of_fields"))
TIME_ZONE.ruby("parse", _TEXT, f"fields = {_PARSE}; fields && ({_IN_ZONE.format('fields')})")
TIME_ZONE.ruby("iso8601", _TEXT, _IN_ZONE.format(_ISO_DATE))
TIME_ZONE.ruby("strptime", "(String text, String pattern)", _IN_ZONE.format(_STRPTIME))
for _class in (CLASS, DATE_CLASS, TIME_ZONE):
    _class.refuse("rfc2822 rfc822 rfc3339 httpdate", "Use parse, iso8601 or strptime.")

STRING.ruby("to_date", "()", "Date.parse(self) unless self.blank?")
STRING.ruby("to_time", "()", "Time.zone.parse(self)")
STRING.ruby("in_time_zone", "(String|TimeZone zone = nil)", "Time.__zone(zone).parse(self)")
STRING.refuse("to_datetime", "There is no DateTime; use to_time or in_time_zone.")

"""Time's own methods. Those that it shares with Date are in `calendar`."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.time.calendar import define_change, on_wall
from plx_py.library.time.views import CLOCK, at_wall, instant, wall, zone_of
from plx_py.lowering.state.context import Context, lasting
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, constant, table
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import fill, send

RUBY = RubyFile(__file__)
_UNITS = {"second": 1, "millisecond": 10**3, "microsecond": 10**6, "nanosecond": 10**9}
_LATEST: Memo[None, ir.Expr] = Memo()
for _name, _field in (("hour", "hour"), ("min", "minute"), ("sec", "second")):
    on_wall(CLOCK, _name, "Natural", f"plruby.time_part('{_field}', $0)")
on_wall(CLOCK, "usec tv_usec", "Natural", "plruby.time_part('microseconds', $0) % 1000000")
CLOCK.ruby("nsec tv_nsec", "()", "self.usec * 1000")
CLOCK.ruby("to_r", "()", "Rational(self.to_i * 1000000 + self.usec, 1000000)")
CLOCK.ruby("to_i tv_sec", "()", '__sql("Integer", "plruby.time_to_i($0)", self.__instant)')
CLOCK.ruby("to_f", "()", """__sql("Float", "plruby.time_between($0, 'epoch')", self.__instant)""")
CLOCK.ruby("to_time", "()", "self.__instant")
CLOCK.ruby("past?", "()", "self < Time.now")
CLOCK.ruby("future?", "()", "self > Time.now")
CLOCK.ruby("since in", "(Number|Duration span)", "self + span")
CLOCK.ruby("ago", "(Number|Duration span)", "self - span")
CLOCK.ruby("seconds_since_midnight", "()", "self.to_i - self.midnight.to_i + self.usec / 1e6")
# ActiveSupport reads a TimeWithZone's off the clock, and counts a Time's as they elapse.
table("ZonedTime").ruby(
    "seconds_since_midnight", "()", "self.hour * 3600 + self.min * 60 + self.sec + self.usec / 1e6"
)
CLOCK.ruby("seconds_until_end_of_day", "()", "self.end_of_day.to_i - self.to_i")
for _name in ("round", "floor", "ceil"):
    CLOCK.ruby(_name, "(Integer digits = 0)", RUBY("round", mode=_name))


def _to_wall(names: str, signature: str, template: str) -> None:
    """An entry whose template gives the new wall time, from the old one and the arguments."""

    @CLOCK.python(names, signature)
    def lower(c: Context, call: Send) -> Value:
        time = call.receiver
        shown = fill(c, template, types.LOCAL_TIME, wall(c, time), *call.args)
        return at_wall(c, shown, zone_of(c, time), instant(c, time))


_LAST = "'1 {}'::interval - '1 microsecond'::interval"
_to_wall("__on", "(Date date)", "$1 + ($0 - date_trunc('day', $0))")
_to_wall("__first", "(Date date)", "$1::timestamp")
_to_wall("__last", "(Date date)", f"$1 + {_LAST.format('day')}")
_to_wall("__at_wall", "(Time shown)", "$1")
for _unit in ("day", "hour", "minute"):
    _start = f"date_trunc('{_unit}', $0)"
    _to_wall(f"beginning_of_{_unit} at_beginning_of_{_unit}", "()", _start)
    _to_wall(f"end_of_{_unit} at_end_of_{_unit}", "()", f"{_start} + {_LAST.format(_unit)}")
CLOCK.ruby("midnight at_midnight", "()", "self.beginning_of_day")
_to_wall(
    "middle_of_day midday noon at_midday at_noon at_middle_of_day",
    "()",
    "date_trunc('day', $0) + '12 hours'::interval",
)

define_change(CLOCK, ("year", "month", "day", "hour", "min", "sec", "usec"), RUBY("change"))


@CLOCK.python(
    "advance",
    "(Integer years: 0, Integer months: 0, Integer weeks: 0, Integer days: 0, "
    "Number hours: 0, Number minutes: 0, Number seconds: 0)",
)
def _advance(c: Context, call: Send) -> Value:
    names = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
    time = "self"
    if any(amount.literal != 0 for amount in call.args[:4]):
        date = "self.to_date.advance(years: years, months: months, weeks: weeks, days: days)"
        time = f"self.__on({date})"
    values = {"self": call.receiver, **dict(zip(names, call.args, strict=True))}
    return inline.ruby(c, f"{time} + (seconds + minutes * 60 + hours * 3600)", values)


CLOCK.refuse("to_datetime", "There is no DateTime; a Time does all that one does.")
CLOCK.ruby("subsec sec_fraction", "()", "usec == 0 ? 0 : Rational(usec, 1000000)")
CLOCK.refuse("to_a", "Ask for the parts by name: year, month, day, hour, min and sec.")
CLOCK.refuse("dst? isdst", "Compare utc_offset with that of another time of year.")
CLOCK.refuse("cweek cwday cwyear leap? jd", "Call it on the date, as in to_date.cweek.")


@table("Kernel").python("sleep", "(Number|Duration seconds)")
def _sleep(c: Context, call: Send) -> Value:
    seconds = c.settle(send(c, call.args[0], "to_f"))
    c.fail_if(sql("$0 < 0", seconds.expr), "ArgumentError", "time interval must not be negative")
    c.emit(ir.Perform(c.line, build.builtin("pg_sleep", seconds.expr)))
    return send(c, seconds, "round")


@table("Process.").python("clock_gettime", "(Integer clock, Symbol unit = :float_second)")
def _clock(c: Context, call: Send) -> Value:
    """The server has one clock. Read as a monotonic one, it is kept from going back."""
    clock, unit = (arg.literal for arg in call.args)
    scale = _UNITS.get(str(unit).removeprefix("float_"))
    if clock not in (0, 1) or scale is None:
        hint = "Name Process::CLOCK_MONOTONIC, and a unit such as :millisecond."
        raise c.refuse("this clock or unit is not supported", hint=hint)
    micros = c.snapshot(inline.ruby(c, "now = Time.now; now.to_i * 1000000 + now.usec", {}))
    if clock:
        latest = c.memo(_LATEST).setdefault(None, lasting("clock", ir.BIGINT))
        c.assign(latest, sql("GREATEST($0, $1)", latest, micros.expr))
        micros = c.snapshot(Value(types.INTEGER, (latest,)))
    source = (
        "micros / 1e6 * scale"
        if str(unit).startswith("float_")
        else "micros * 1000 / (1000000000 / scale)"
    )
    return inline.ruby(c, source, {"micros": micros, "scale": literal(scale)})


constant("Process::CLOCK_REALTIME")(lambda _: literal(0))
constant("Process::CLOCK_MONOTONIC")(lambda _: literal(1))
for _owner in (CLOCK, table("Date")):
    _owner.ruby("finite?", "()", '__sql("Boolean", "isfinite($0)", self.__instant)')
    _owner.ruby("infinite?", "()", "finite? ? false : self.__instant > Time.at(0) ? 1 : -1")

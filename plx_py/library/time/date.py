"""Date's own methods and constants. Those that it shares with Time are in `calendar`."""

from __future__ import annotations

from collections.abc import Sequence

from plx_py import ir, types
from plx_py.ir import build
from plx_py.library.time.calendar import WEEKDAYS, define_change, on_wall
from plx_py.library.time.views import DATE
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.sharing import ANY, FROZEN, under
from plx_py.lowering.state.tables import constant, table
from plx_py.lowering.state.values import Value

RUBY = RubyFile(__file__)
CLASS = table("Date.")

DATE.ruby("__on __first __last", "(Date date)", "date")
DATE.sql("succ next", "() -> Date", "$0 + 1")
for _name, _field in (("cwday", "isodow"), ("cweek", "week"), ("cwyear", "isoyear")):
    on_wall(DATE, _name, "Integer", f"plruby.time_part('{_field}', $0)")
DATE.sql("leap?", "() -> Boolean", "plruby.date_leap(plruby.time_year($0))")
for _name, _epoch in (("jd", 2440588), ("mjd", 40587), ("ld", 141428)):
    DATE.sql(_name, "() -> Integer", f"($0 - 'epoch'::date)::bigint + {_epoch}")
DATE.ruby("past?", "()", "self < Date.today")
DATE.ruby("future?", "()", "self > Date.today")

define_change(
    DATE,
    ("year", "month", "day"),
    "Date.new(year || self.year, month || self.month, day || self.day)",
)
DATE.ruby(
    "advance",
    "(Integer years: 0, Integer months: 0, Integer weeks: 0, Integer days: 0)",
    RUBY("advance"),
)

_MIDNIGHT = "beginning_of_day midnight at_midnight at_beginning_of_day in_time_zone"
DATE.sql(_MIDNIGHT, "() -> Time", "plruby.time_from_wall($0, NULL, NULL)")
DATE.ruby("in_time_zone", "(String|TimeZone? zone)", "Time.__zone(zone).__at_wall(self.__wall)")
DATE.sql("to_time", "() -> Time", "$0::timestamptz")
DATE.ruby("to_time", "(Symbol form)", RUBY("to_time"))
DATE.ruby("middle_of_day midday noon at_midday at_noon at_middle_of_day", "()", "self.to_time.noon")
DATE.ruby("end_of_day at_end_of_day", "()", "self.to_time.end_of_day")
DATE.ruby("since in", "(Number|Duration span)", "self.midnight + span")
DATE.ruby("ago", "(Number|Duration span)", "self.midnight - span")

DATE.ruby("upto", "(Date last) {}", "0.upto((last - self).to_i) { |n| yield self + n }; self")
DATE.ruby("downto", "(Date last) {}", "0.upto((self - last).to_i) { |n| yield self - n }; self")
DATE.ruby(
    "step",
    "(Date last, Integer stride = 1) {}",
    "0.step((last - self).to_i, stride) { |n| yield self + n }; self",
)

DATE.refuse("to_datetime", "There is no DateTime; use to_time or in_time_zone.")
DATE.refuse("ajd amjd day_fraction", "Use jd or mjd.")
DATE.refuse(
    "england italy julian gregorian julian? gregorian? new_start start jisx0301",
    "Dates follow the Gregorian calendar throughout.",
)
DATE.refuse("to_i to_f", "Use to_time.to_i for seconds, or jd for days.")

_CIVIL = "(Integer year, Integer month = 1, Integer day = 1)"
CLASS.sql("new civil", f"{_CIVIL} -> Date", "plruby.date_new($0, $1, $2)")
CLASS.sql("today current", "() -> Date", "clock_timestamp()::date")
CLASS.ruby("tomorrow", "()", "Date.today + 1")
CLASS.ruby("yesterday", "()", "Date.today - 1")
CLASS.ruby(
    "valid_date? valid_civil?",
    "(Integer? year, Integer? month, Integer? day)",
    '!__sql("Date?", "plruby.date_civil($0, $1, $2)", year, month, day).nil?',
)
CLASS.sql("leap? gregorian_leap?", "(Integer year) -> Boolean", "plruby.date_leap($0)")
CLASS.ruby("jd", "(Integer day)", RUBY("jd", "gregorian"))
CLASS.ruby("ordinal", "(Integer year, Integer day = 1)", RUBY("ordinal", "gregorian"))
CLASS.ruby(
    "commercial",
    "(Integer year, Integer week = 1, Integer day = 1)",
    RUBY("commercial", "gregorian"),
)
CLASS.refuse("valid_ordinal? valid_commercial? valid_jd?", "Build the date and rescue Date::Error.")
CLASS.refuse("beginning_of_week beginning_of_week=", "Name the day: beginning_of_week(:sunday).")
table("DateTime.").refuse(
    "now current new civil parse iso8601 strptime", "There is no DateTime; use Time."
)


def _define_names(name: str, names: Sequence[str | None]) -> None:
    element = types.STRING.but(nil=None in names)
    items = tuple(build.null(ir.TEXT) if item is None else build.text(item) for item in names)
    slots, shares = (ir.ArrayOf(items, f"{ir.TEXT}[]"),), FROZEN | under(FROZEN, ANY)
    constant(name)(lambda _: Value(types.array(element), slots, shares))


_DAYS = [name.capitalize() for name in WEEKDAYS]
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_define_names("Date::DAYNAMES", _DAYS)
_define_names("Date::ABBR_DAYNAMES", [name[:3] for name in _DAYS])
_define_names("Date::MONTHNAMES", (None, *_MONTHS))
_define_names("Date::ABBR_MONTHNAMES", (None, *(name[:3] for name in _MONTHS)))

"""What a Date and a Time both answer: their parts, and ActiveSupport's moves about the calendar.

Each move is worked out on the Date. `__on` carries a Time to that date at the same time of day, and
`__first` and `__last` to its start and end.
"""

from __future__ import annotations

from plx_py import diagnostics
from plx_py.library.time.views import CALENDAR, DATE, wall
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import Code, RubyFile
from plx_py.lowering.state.tables import Send, Table, named_type
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import fill, not_nil
from plx_py.types import Kind

RUBY = RubyFile(__file__)
WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")


def on_wall(owner: Table, names: str, result: str, template: str) -> None:
    """An entry without arguments, whose template takes the receiver's wall time."""

    @owner.python(names, "()")
    def lower(c: Context, call: Send) -> Value:
        return fill(c, template, named_type(result), wall(c, call.receiver))


def define_change(owner: Table, fields: tuple[str, ...], body: Code | str) -> None:
    """`change`, whose body sees nil for a field that is left out. One given as nil raises."""

    owner.ruby(
        "change advance", "()", '__refuse("a keyword is missing", "Name one, as in day: 1.")'
    )

    @owner.python("change", f"({', '.join(f'Integer {name}: nil' for name in fields)})")
    def lower(c: Context, call: Send) -> Value:
        values = {"self": call.receiver}
        for name, value in zip(fields, call.args, strict=True):
            if value.kind != Kind.NIL:
                value = c.settle(not_nil(c, value, "TypeError", f"invalid {name} (not numeric)"))
            values[name] = value
        return inline.ruby(c, body, values)


on_wall(CALENDAR, "year", "Integer", "plruby.time_year($0)")
on_wall(CALENDAR, "to_date", "Date", "$0::date")
DATE.ruby("to_date", "()", "self")
_PARTS = {"month mon": "month", "day mday": "day", "wday": "dow", "yday": "doy"}
for _names, _field in (_PARTS | {"quarter": "quarter"}).items():
    on_wall(CALENDAR, _names, "Natural", f"plruby.time_part('{_field}', $0)")
for _number, _name in enumerate(WEEKDAYS):
    CALENDAR.ruby(f"{_name}?", "()", f"self.wday == {_number}")
CALENDAR.ruby("on_weekend?", "()", "self.wday % 6 == 0")
CALENDAR.ruby("on_weekday?", "()", "self.wday % 6 != 0")
CALENDAR.ruby("today?", "()", "self.to_date == Date.today")
CALENDAR.ruby("tomorrow? next_day?", "()", "self.to_date == Date.today + 1")
CALENDAR.ruby("yesterday? prev_day?", "()", "self.to_date == Date.today - 1")

for _unit, _move in {
    "day": "+ {}",
    "week": "+ {} * 7",
    "month": ">> {}",
    "year": ">> {} * 12",
}.items():
    for _before, _after, _sign in (("next", "since", ""), ("prev", "ago", "-")):
        _body = f"self.__on(self.to_date {_move.format(f'{_sign}count')})"
        CALENDAR.ruby(f"{_unit}s_{_after}", "(Integer count)", _body)
        if _unit != "week":
            CALENDAR.ruby(f"{_before}_{_unit}", "(Integer count = 1)", _body)
CALENDAR.ruby("tomorrow", "()", "self.next_day")
CALENDAR.ruby("yesterday", "()", "self.prev_day")
CALENDAR.ruby("last_month", "()", "self.prev_month")
CALENDAR.ruby("last_year", "()", "self.prev_year")
CALENDAR.ruby("next_quarter", "()", "self.next_month(3)")
CALENDAR.ruby("prev_quarter last_quarter", "()", "self.prev_month(3)")
CALENDAR.ruby("next_weekday", "()", "self.next_day(self.friday? ? 3 : self.saturday? ? 2 : 1)")
CALENDAR.ruby(
    "prev_weekday last_weekday", "()", "self.prev_day(self.monday? ? 3 : self.sunday? ? 2 : 1)"
)

for _unit, _months in (("month", 1), ("quarter", 3), ("year", 12)):
    _first = f"""__sql("Date", "plruby.date_first('{_unit}', $0)", self.to_date)"""
    CALENDAR.ruby(f"beginning_of_{_unit} at_beginning_of_{_unit}", "()", f"self.__first({_first})")
    CALENDAR.ruby(
        f"end_of_{_unit} at_end_of_{_unit}", "()", f"self.__last(({_first} >> {_months}) - 1)"
    )
for _unit in ("day", "month", "quarter", "year"):
    CALENDAR.ruby(f"all_{_unit}", "()", f"self.beginning_of_{_unit}..self.end_of_{_unit}")


@CALENDAR.python("__weekday", "(Symbol name)")
def _weekday(c: Context, call: Send) -> Value:
    """The number of a weekday, where Sunday is 0."""
    name = call.args[0]
    if not isinstance(name.literal, str):
        return fill(c, "plruby.date_weekday($0)", named_type("Natural"), name)
    if name.literal not in WEEKDAYS:
        raise c.refuse(
            f":{name.literal} is not a day of the week",
            sqlstate=diagnostics.INVALID_VALUE,
            hint=diagnostics.did_you_mean(name.literal, WEEKDAYS),
        )
    return literal(WEEKDAYS.index(name.literal))


_START = "(Symbol start = :monday)"
_OPENING = "self.to_date - self.days_to_week_start(start)"
CALENDAR.ruby(
    "days_to_week_start",
    _START,
    '__sql("Size", "plruby.date_days_since($0, $1)", self.__weekday(start), self.to_date)',
)
CALENDAR.ruby("beginning_of_week at_beginning_of_week", _START, f"self.__first({_OPENING})")
CALENDAR.ruby("end_of_week at_end_of_week", _START, f"self.__last({_OPENING} + 6)")
CALENDAR.ruby("all_week", _START, "self.beginning_of_week(start)..self.end_of_week(start)")
CALENDAR.ruby("monday", "()", "self.beginning_of_week")
CALENDAR.ruby("sunday", "()", "self.end_of_week")
for _aliases, _later in (("next_week", True), ("prev_week last_week", False)):
    CALENDAR.ruby(
        _aliases,
        "(Symbol name = :monday, Boolean same_time: false)",
        RUBY("other_week", later=_later),
    )
CALENDAR.ruby("next_occurring", "(Symbol name)", "self.next_day(7 - self.days_to_week_start(name))")
CALENDAR.ruby(
    "prev_occurring", "(Symbol name)", "self.prev_day((self.days_to_week_start(name) + 6) % 7 + 1)"
)

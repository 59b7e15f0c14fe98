"""Printing dates and times: strftime, iso8601 and ActiveSupport's named styles."""

from __future__ import annotations

import re

from plx_py import ir, types
from plx_py.ir import build
from plx_py.library.time.views import (
    CALENDAR,
    CLOCK,
    DATE,
    UTC,
    ZONE,
    in_zone,
    instant,
    wall,
    zone_of,
)
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, scalar
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import fill
from plx_py.types import Kind

RUBY = RubyFile(__file__)
_PADDED = {"m": "MM", "d": "DD", "j": "DDD", "H": "HH24", "I": "HH12", "M": "MI", "S": "SS"}
_TO_CHAR = {f"%{letter}": code for letter, code in _PADDED.items()}
_TO_CHAR |= {f"%-{letter}": f"FM{code}" for letter, code in _PADDED.items()}
_TO_CHAR |= {"%Y": "YYYY", "%y": "YY", "%B": "FMMonth", "%b": "Mon", "%A": "FMDay", "%a": "Dy"}
_TO_CHAR |= {"%p": "AM", "%P": "am", "%L": "MS", "%6N": "US", "%G": "IYYY", "%V": "IW"}
_TO_CHAR |= {"%F": "YYYY-MM-DD", "%T": "HH24:MI:SS", "%R": "HH24:MI", "%-l": "FMHH12"}
_BLANK_PADDED = {"%e": "FMDD", "%k": "FMHH24", "%l": "FMHH12"}

_DATE_STYLES = {
    "db": "%F",
    "inspect": "%F",
    "iso8601": "%F",
    "number": "%Y%m%d",
    "short": "%d %b",
    "long": "%B %d, %Y",
    "long_ordinal": "%B #{self.day.ordinalize}, %Y",
    "rfc822": "%d %b %Y",
}
_TIME_STYLES = {
    "db": "%F %T",
    "inspect": "%F %T.%9N %z",
    "iso8601": "%FT%T#{self.utc? ? 'Z' : '%:z'}",
    "number": "%Y%m%d%H%M%S",
    "usec": "%Y%m%d%H%M%S%6N",
    "nsec": "%Y%m%d%H%M%S%9N",
    "time": "%R",
    "short": "%d %b %R",
    "long": "%B %d, %Y %R",
    "long_ordinal": "%B #{self.day.ordinalize}, %Y %R",
    "rfc822": "%a, %d %b %Y %T %z",
}


def _to_char_pattern(pattern: str) -> str | None:
    """The same pattern for the server's to_char, which is far quicker, if there is one."""
    codes, after_code = "", False
    for piece in re.findall(r"%[-6]?.?|[^%]+", pattern):
        if piece in _TO_CHAR:
            # An empty string keeps two codes from being read as a third.
            codes += '""' * after_code + _TO_CHAR[piece]
        elif re.search(r'[%"\\]', piece):
            return None
        else:
            codes += piece if re.fullmatch("[-:/ ]+", piece) else f'"{piece}"'
        after_code = piece in _TO_CHAR
    return codes


def _by_to_char(c: Context, time: Value, pattern: str) -> Value | None:
    pieces = [piece for piece in re.split(f"({'|'.join(_BLANK_PADDED)})", pattern) if piece]
    patterns = [_BLANK_PADDED.get(piece) or _to_char_pattern(piece) for piece in pieces]
    if not patterns or None in patterns:
        return None
    calls = (f"plruby.time_to_char($0, ${n})" for n in range(1, len(pieces) + 1))
    template = " || ".join(
        f"lpad({call}, 2)" if piece in _BLANK_PADDED else call
        for piece, call in zip(pieces, calls, strict=True)
    )
    return fill(c, template, types.STRING, wall(c, time), *map(literal, patterns))


def _by_literal(c: Context, time: Value, pattern: ir.Expr) -> ir.Expr | None:
    """For a literal pattern, or a choice among some."""
    if isinstance(pattern, ir.Lit) and isinstance(pattern.value, str):
        printed = _by_to_char(c, time, pattern.value)
        return printed.expr if printed else None
    if not isinstance(pattern, ir.Case) or pattern.otherwise is None:
        return None
    result = _by_literal(c, time, pattern.otherwise)
    for test, each in reversed(pattern.whens):
        arm = result and _by_literal(c, time, each)
        result = arm and build.case(test, arm, result)
    return result


@CALENDAR.python("strftime", "(String pattern)", lazy=True)
def _strftime(c: Context, call: Send) -> Value:
    time, pattern = c.settle(call.receiver), call.args[0]
    known = build.text(pattern.literal) if isinstance(pattern.literal, str) else pattern.expr
    if (quick := _by_literal(c, time, known)) is not None:
        return scalar(types.STRING, quick)
    pattern = c.settle(pattern)
    dated = time.kind == Kind.DATE
    operands = (instant(c, time), UTC if dated else zone_of(c, time), pattern, literal(dated))
    return fill(c, "plruby.time_strftime($0, $1, $2, $3)", types.STRING, *operands)


@CALENDAR.python("to_s to_fs to_formatted_s", "(Symbol style)")
def _to_style(c: Context, call: Send) -> Value:
    styles = _DATE_STYLES if call.receiver.kind == Kind.DATE else _TIME_STYLES
    style = call.args[0].literal
    if not isinstance(style, str) or style not in styles:
        raise c.refuse(
            "this style of date or time is not supported",
            hint=f"Write one of {', '.join(f':{name}' for name in styles)}, or use strftime.",
        )
    time = call.receiver
    if style == "db" and time.kind == Kind.ZONED_TIME:
        # ActiveSupport gives a database the UTC of a Time in a named zone.
        template = "CASE WHEN left($0, 1) <> '<' THEN 'UTC' ELSE $0 END"
        time = in_zone(c, time, fill(c, template, ZONE, zone_of(c, time)))
    return inline.ruby(c, f'self.strftime("{styles[style]}")', {"self": time})


CALENDAR.ruby("ctime asctime", "()", 'self.strftime("%c")')
DATE.sql("iso8601 xmlschema", "() -> String", "plruby.date_iso8601($0)")
DATE.ruby("rfc3339", "()", 'self.strftime("%FT00:00:00+00:00")')
DATE.ruby("rfc2822 rfc822", "()", 'self.strftime("%a, %-d %b %Y 00:00:00 +0000")')
DATE.ruby("httpdate", "()", 'self.strftime("%a, %d %b %Y 00:00:00 GMT")')
CLOCK.ruby("iso8601 xmlschema rfc3339", "(Integer digits = 0)", RUBY("iso8601"))
CLOCK.ruby(
    "rfc2822 rfc822",
    "()",
    'self.strftime("%a, %d %b %Y %T ") + (self.utc? ? "-0000" : self.formatted_offset(false))',
)
CLOCK.ruby("httpdate", "()", 'self.getutc.strftime("%a, %d %b %Y %T GMT")')
table("ZonedTime").ruby(
    "to_s inspect", "()", '__sql("String", "plruby.time_to_s($0, $1)", self.__instant, self.__zone)'
)
for _kind in (Kind.DATE, Kind.TIME, Kind.DURATION):
    table(_kind).sql("to_s", "() -> String", "plruby.printed($0)", nil=True)
    table(_kind).sql("inspect", "() -> String", "plruby.printed($0)")

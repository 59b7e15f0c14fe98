"""What all numbers share: division, Kernel's conversions, and random numbers."""

from __future__ import annotations

import re
from decimal import Decimal

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, members, scalar
from plx_py.lowering.walk import inline
from plx_py.types import Kind

RUBY = RubyFile(__file__)
NUMERIC = table("Numeric")
KERNEL = table("Kernel")
RANDOM = table("Random.")

NUMERIC.ruby("nonzero?", "()", "self.zero? ? nil : self")
NUMERIC.ruby("abs2", "()", "self * self")
NUMERIC.ruby("real conj conjugate", "()", "self")
NUMERIC.ruby("real?", "()", "true")
NUMERIC.ruby("imag imaginary", "()", "0")
NUMERIC.refuse("i to_c arg angle phase polar rect rectangular", "There are no complex numbers.")
NUMERIC.ruby("coerce", "(Any other)", RUBY("coerce"))


@NUMERIC.python("integer?", "()")
def _is_integer(c: Context, call: Send) -> Value:
    if call.receiver.type.mixed:
        raise c.refuse(
            "cannot tell whether this number is an Integer, as it shares a variable with others",
            sqlstate=diagnostics.UNKNOWN_TYPE,
            hint="Test its value instead, as in x == x.floor.",
        )
    return literal(False)


NUMERIC.ruby("modulo", "(Number other)", "self % other")
NUMERIC.ruby("fdiv", "(Number other)", "self.to_f / other")
NUMERIC.ruby("quo", "(Number other)", "self / other")


_OF_INTEGERS = {
    "div": "self / other",
    "divmod": "[self / other, self % other]",
    "remainder": "self.remainder(other)",
}


@NUMERIC.python("div divmod remainder", "(Number other)")
def _divide(c: Context, call: Send) -> Value:
    """The Ruby depends on the wider of the two classes."""
    kinds = (call.receiver.kind, call.args[0].kind)
    wider = "decimal" if Kind.DECIMAL in kinds else "float" if Kind.FLOAT in kinds else None
    source = RUBY(f"{wider}s", f"{wider}_{call.name}") if wider else _OF_INTEGERS[call.name]
    return inline.ruby(c, source, {"self": call.receiver, "other": call.args[0]})


for _power, _unit in enumerate(("", "kilo", "mega", "giga", "tera", "peta", "exa")):
    NUMERIC.ruby(f"{_unit}byte {_unit}bytes", "()", f"self * {1024**_power}")
NUMERIC.ruby("in_milliseconds", "()", "self * 1000")


@table("Object").python("__numeric?", "()")
def _is_numeric(c: Context, call: Send) -> Value:
    if call.receiver.kind == Kind.JSON:
        kind = build.builtin("jsonb_typeof", call.receiver.expr)
        return scalar(types.BOOLEAN, ir.Op("=", kind, build.text("number")))
    return literal(call.receiver.kind in (*types.NUMBERS, Kind.RATIONAL, Kind.DURATION, Kind.TIME))


@table("Object").python("__textual?", "()")
def _is_textual(c: Context, call: Send) -> Value:
    """A value without a type counts: a number's text reads back as that number."""
    if call.receiver.kind == Kind.JSON:
        kind = build.builtin("jsonb_typeof", call.receiver.expr)
        return scalar(types.BOOLEAN, ir.Op("=", kind, build.text("string")))
    return literal(call.receiver.kind in (Kind.STRING, Kind.ENUM, Kind.UNTYPED))


@KERNEL.python("BigDecimal", "(String value)")
def _decimal_literal(c: Context, call: Send) -> Value:
    """So that BigDecimal("0.1") is a constant in the generated code."""
    text = call.args[0].literal
    if isinstance(text, str) and re.fullmatch(r"-?[0-9]{1,50}(\.[0-9]{1,50})?", text):
        return scalar(types.DECIMAL, ir.Lit(Decimal(text), ir.NUMERIC))
    return inline.ruby(c, "BigDecimal(value, 0)", {"value": call.args[0]})


for _name, _more in (
    ("Integer", "Integer base = 0, "),
    ("Float", ""),
    ("BigDecimal", "Integer digits = nil, "),
):
    _body = RUBY(f"strict_{_name.lower()}")
    KERNEL.ruby(_name, f"(Any value, {_more}Boolean exception: true)", _body)
table("String").sql("to_d", "() -> BigDecimal", "plruby.dec_parse($0, false)")
table("Nil").sql("to_d", "() -> BigDecimal", "0.0")

_BETWEEN = '__sql("Integer?", "plruby.int_random($0, $1)", {}, {})'
_BAD_LIMIT = 'raise ArgumentError, "invalid argument - #{limit}" if limit <= 0'
KERNEL.sql("rand", "() -> Float", "random()")
RANDOM.sql("rand random_number", "() -> Float", "random()")
KERNEL.ruby("rand", "(Integer limit)", "Random.rand(limit.abs)")
RANDOM.ruby(
    "rand",
    "(Integer limit)",
    f'{_BAD_LIMIT}; __sql("Natural", "plruby.int_random(0, $0)", limit - 1)',
)
RANDOM.ruby("rand", "(Float limit)", f"{_BAD_LIMIT}; rand * limit")
RANDOM.ruby("rand", "(Range range)", 'rand(range) || raise(ArgumentError, "invalid argument")')
RANDOM.refuse("new srand seed", "Seed the connection's generator with the SQL setseed(0.5).")
KERNEL.refuse("srand", RANDOM.refusals["srand"])


@KERNEL.python("rand", "(Range range)")
def _rand_in_range(c: Context, call: Send) -> Value:
    low, high, excluded = members(c, call.args[0])
    source = {
        Kind.INTEGER: _BETWEEN.format("low + 0", "excluded ? high - 1 : high + 0"),
        Kind.FLOAT: "low + rand * (high - low) if low < high || low == high && !excluded",
        Kind.DATE: "days = rand(0..(high - low).to_i - (excluded ? 1 : 0)); days && low + days",
        Kind.TIME: "low + rand * (high - low) if low <= high",
    }.get(low.kind)
    if source is None:
        raise c.refuse(
            f"rand does not take a Range of {low.type.class_name}",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Give it Integers, Floats, Dates or Times.",
        )
    return inline.ruby(c, source, {"low": low, "high": high, "excluded": excluded})

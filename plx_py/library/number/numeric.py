"""What all numbers share: division, Kernel's conversions, and random numbers."""

from __future__ import annotations

import re
from decimal import Decimal

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, members, scalar
from plx_py.lowering.walk import inline
from plx_py.types import Kind

NUMERIC = table("Numeric")
KERNEL = table("Kernel")
RANDOM = table("Random.")

NUMERIC.ruby("nonzero?", "()", "self.zero? ? nil : self")
NUMERIC.ruby("abs2", "()", "self * self")
NUMERIC.ruby("real conj conjugate", "()", "self")
NUMERIC.ruby("real?", "()", "true")
NUMERIC.ruby("imag imaginary", "()", "0")
NUMERIC.refuse("i to_c arg angle phase polar rect rectangular", "There are no complex numbers.")
NUMERIC.refuse("coerce", "Convert with to_i, to_f or to_d.")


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


def _by_kind(name: str, integer: str, floating: str, decimal: str) -> None:
    """A method on two numbers, whose Ruby depends on the wider of their classes."""

    @NUMERIC.python(name, "(Number other)")
    def lower(c: Context, call: Send) -> Value:
        kinds = (call.receiver.kind, call.args[0].kind)
        source = integer
        if Kind.DECIMAL in kinds:
            source = f"a = self.to_d; b = other.to_d; {decimal}"
        elif Kind.FLOAT in kinds:
            source = f"a = self.to_f; b = other.to_f; {floating}"
        return inline.ruby(c, source, {"self": call.receiver, "other": call.args[0]})


_DECIMAL_QUOTIENT = '__sql("BigDecimal", "plruby.dec_div($0, $1)", a, b)'
_by_kind(
    "div",
    "self / other",
    'raise ZeroDivisionError, "divided by 0" if b == 0; (a / b).floor',
    f"{_DECIMAL_QUOTIENT}.to_i",
)
_by_kind(
    "divmod",
    "[self / other, self % other]",
    '[__sql("Integer", "plruby.flo_quotient($0, $1)", a, b), a % b]',
    f"[{_DECIMAL_QUOTIENT}, a % b]",
)
_by_kind(
    "remainder",
    "self.remainder(other)",
    """
    rest = a % b
    crossed = rest != 0 && (a < 0 && b > 0 || a > 0 && b < 0)
    crossed ? (b.finite? ? rest - b : a) : rest
    """,
    """__sql("BigDecimal", "$0 % $1", a, b)""",
)

for _power, _unit in enumerate(("", "kilo", "mega", "giga", "tera", "peta", "exa")):
    NUMERIC.ruby(f"{_unit}byte {_unit}bytes", "()", f"self * {1024**_power}")
NUMERIC.ruby("in_milliseconds", "()", "self * 1000")


_NO_NIL_DIGITS = 'raise TypeError, "precision is nil" if digits.nil? && !__kind?(digits, "Nil")'


def _strict(name: str, parse: str, number: str, extra: str = "") -> None:
    """Integer(), Float() or BigDecimal(). Text goes through `parse`, which may give nil."""
    KERNEL.ruby(
        name,
        f"(Any value{extra}, Boolean exception: true)",
        f"""
        {_NO_NIL_DIGITS if "digits" in extra else ""}
        if value.nil?
          raise TypeError, "can't convert nil into {name}" if exception
        elsif value.__numeric?
          {number}
        elsif value.__textual?
          parsed = __sql("{name}?", "{parse}", value.to_s{", base" if "$1" in parse else ""})
          if exception && parsed.nil?
            raise ArgumentError, "invalid value for {name}(): #{{value.to_s.inspect}}"
          end
          parsed
        elsif exception
          raise TypeError, "can't convert #{{value.inspect}} into {name}"
        end
        """,
    )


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


_strict(
    "Integer",
    "plruby.int_parse($0, $1)",
    """
    raise ArgumentError, "base specified for non string value" if base != 0
    value.to_i
    """,
    ", Integer base = 0",
)
_strict("Float", "plruby.flo_parse($0)", "value.to_f")
_strict(
    "BigDecimal",
    "plruby.dec_parse($0, true)",
    """
    raise ArgumentError, "negative precision" if digits && digits < 0
    if value.is_a?(Float)
      raise ArgumentError, "can't omit precision for a Float." if digits.nil?
      raise ArgumentError, "precision too large." if digits > 16
      if digits == 0
        value.to_d
      else
        __sql("BigDecimal", "plruby.flo_to_digits($0, $1)", value.to_f, digits)
      end
    else
      value.to_d
    end
    """,
    ", Integer digits = nil",
)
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
    f'{_BAD_LIMIT}\n__sql("Natural", "plruby.int_random(0, $0)", limit - 1)',
)
RANDOM.ruby("rand", "(Float limit)", f"{_BAD_LIMIT}\nrand * limit")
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

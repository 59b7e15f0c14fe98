"""Rational, which is what one Date minus another gives.

A Rational that CREATE knows to be whole is one bigint. Any other is a numerator and a positive
denominator in lowest terms.
"""

from __future__ import annotations

from fractions import Fraction

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.objects.boundary import PLAIN
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, compound, literal, member, scalar
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import by_json_number, dispatch, fill
from plx_py.types import Kind, Type
from plx_py.types.kinds import CLASSES

RUBY = RubyFile(__file__)
RATIONAL = table("Rational", "Numeric", "Comparable")
WHOLE = types.make(Kind.RATIONAL, ir.BIGINT)
FRACTION = types.make(Kind.RATIONAL, args=(types.INTEGER, types.INTEGER))
COMPARISONS = ("<", "<=", ">", ">=", "<=>", "==", "!=")

_EXACT = {
    "+": "Rational(a * d + c * b, b * d)",
    "-": "Rational(a * d - c * b, b * d)",
    "*": "Rational(a * c, b * d)",
    "/": "Rational(a * d, b * c)",
    "%": "Rational(a * d % (c * b), b * d)",
    "**": "c < 0 ? Rational(b**-c, a**-c) : Rational(a**c, b**c)",
}


def _is_whole(value: Value) -> bool:
    return value.kind == Kind.INTEGER or value.type.layout is WHOLE


def _terms(c: Context, value: Value) -> tuple[Value, Value]:
    """The numerator and denominator of a settled Rational or Integer."""
    if value.kind == Kind.INTEGER:
        return value, literal(1)
    if _is_whole(value):
        return scalar(types.INTEGER.but(nil=value.type.nil), value.expr), literal(1)
    return member(c, value, 0), member(c, value, 1)


def _as_number(c: Context, value: Value, type: Type) -> Value:
    if value.kind != Kind.RATIONAL:
        return value
    return convert(
        c, value, types.INTEGER if _is_whole(value) and type.kind != Kind.FLOAT else type
    )


@RATIONAL.intercepts
def _operator(c: Context, call: Send) -> Value | None:
    if call.name not in (*_EXACT, *COMPARISONS) or len(call.args) != 1:
        return None
    left, right = c.settle(call.receiver), c.settle(call.args[0])
    call.receiver, call.args[0] = left, right
    kinds = {left.kind, right.kind}
    if not kinds <= {Kind.RATIONAL, Kind.NIL, Kind.JSON, Kind.UNTYPED, *types.NUMBERS}:
        return None
    if Kind.JSON in kinds and call.name in _EXACT:
        return by_json_number(c, call, right.kind == Kind.JSON)
    if call.name == "%" and (left.kind, right.kind) == (Kind.RATIONAL, Kind.FLOAT):
        return inline.ruby(c, "a - b * (a / b).floor", {"a": left, "b": right})
    whole = _is_whole(left) and _is_whole(right) and call.name not in ("/", "**")
    if whole or not kinds <= {Kind.RATIONAL, Kind.INTEGER}:
        wider = types.FLOAT if Kind.FLOAT in kinds else types.DECIMAL
        plain = [_as_number(c, value, wider) for value in (left, right)]
        result = dispatch(c, call.but(receiver=plain[0], args=plain[1:]))
        if whole and call.name in _EXACT:
            return scalar(WHOLE, convert(c, result, types.INTEGER).expr)
        return result
    if call.name == "**" and right.kind == Kind.RATIONAL:
        raise c.refuse("a Rational exponent is not supported", hint="Convert it with .to_f.")
    terms = dict(zip("abcd", (*_terms(c, left), *_terms(c, right)), strict=True))
    compare = f"(a && a * (d || 1)) {call.name} (c && c * (b || 1))"
    return inline.ruby(c, _EXACT.get(call.name, compare), terms)


@table("Kernel").python("Rational", "(Integer numerator, Integer denominator = 1)")
def _rational(c: Context, call: Send) -> Value:
    top, bottom = (convert(c, arg, types.INTEGER) for arg in call.args)
    if call.args[1].literal == 1:
        return scalar(WHOLE, top.expr)
    n, d = (arg.literal for arg in call.args)
    if isinstance(n, int) and isinstance(d, int) and d > 0:
        return compound(FRACTION, [literal(term) for term in Fraction(n, d).as_integer_ratio()])
    common = c.settle(fill(c, "gcd($0, $1) * btint8cmp($1, 0)", types.INTEGER, top, bottom))
    terms = [c.settle(fill(c, "$0 / $1", types.INTEGER, term, common)) for term in (top, bottom)]
    return compound(FRACTION, terms)


@RATIONAL.python("numerator denominator", "()")
def _term(c: Context, call: Send) -> Value:
    return _terms(c, call.receiver)[call.name == "denominator"]


def _by_terms(names: str, signature: str, whole: str, fraction: str) -> None:
    """A method in Ruby, with `n` and `d` for the terms."""

    @RATIONAL.python(names, signature)
    def lower(c: Context, call: Send) -> Value:
        n, d = _terms(c, call.receiver)
        return inline.ruby(c, whole if _is_whole(call.receiver) else fraction, {"n": n, "d": d})


_by_terms("to_i to_int truncate", "()", "n", '__sql("Integer", "$0 / $1", n, d)')
_by_terms("floor", "()", "n", "n / d")
_by_terms("ceil", "()", "n", "-(-n / d)")
_by_terms("round", "()", "n", "(n.abs * 2 + d) / (d * 2) * (n < 0 ? -1 : 1)")
_by_terms("to_f", "()", "n.to_f", "n.fdiv(d)")
_by_terms("to_s", "()", '"#{n}/1"', '"#{n}/#{d}"')
_by_terms("-@", "()", "Rational(-n)", "Rational(-n, d)")
_by_terms("abs magnitude", "()", "Rational(n.abs)", "Rational(n.abs, d)")
for _name in ("zero?", "positive?", "negative?"):
    RATIONAL.ruby(_name, "()", f"self.numerator.{_name}")


@RATIONAL.python("round floor ceil truncate", "(Integer digits)")
def _to_digits(c: Context, call: Send) -> Value:
    digits = call.args[0].literal
    if not isinstance(digits, int):
        raise c.refuse(
            f'the digits of a Rational\'s "{call.name}" must be a literal',
            hint="Convert it with .to_f first.",
        )
    source = f"Rational((self * 10**n).{call.name}, 10**n)"
    if digits <= 0:
        source = f"(self / 10**n).{call.name} * 10**n"
    return inline.ruby(c, source, {"self": call.receiver, "n": literal(abs(digits))})


RATIONAL.refuse("round", "Convert it with .to_f first.")
RATIONAL.ruby("inspect", "()", '"(#{self.to_s})"')
RATIONAL.ruby("to_r rationalize +@", "()", "self")
RATIONAL.ruby("finite?", "()", "true")
RATIONAL.ruby("infinite?", "()", "nil")
RATIONAL.ruby("to_d", "(Integer digits)", "self.numerator.to_d.div(self.denominator, digits)")
RATIONAL.ruby("div", "(Number|Rational other)", "(self / other).floor")
RATIONAL.ruby("divmod", "(Number|Rational other)", "[(self / other).floor, self % other]")
RATIONAL.ruby("remainder", "(Integer|Rational other)", "self - other * (self / other).truncate")
RATIONAL.ruby("fdiv", "(Number|Rational other)", "(self / other).to_f")
RATIONAL.ruby("quo", "(Number|Rational other)", "self / other")
RATIONAL.ruby("modulo", "(Number|Rational other)", "self % other")
RATIONAL.refuse("even? odd? times to_d", "The difference of two dates is a Rational; add .to_i.")
table("Integer").ruby("to_r rationalize", "()", "Rational(self)")
table("String").ruby("to_r", "()", RUBY("parse"))
table("Float").ruby("to_r", "()", RUBY("of_float"))
table("Float").ruby("numerator", "()", "to_r.numerator")
table("Float").ruby("denominator", "()", "to_r.denominator")
table("BigDecimal").ruby("to_r", "()", RUBY("of_decimal"))
table("Kernel").ruby("Rational", "(String text)", RUBY("strictly"))
table("Kernel").ruby("Rational", "(Rational|Float|BigDecimal number)", "number.to_r")
table("Kernel").ruby(
    "Rational", "(Integer|Rational top, Integer|Rational bottom)", "top.to_r / bottom"
)
table("Integer").ruby("quo", "(Integer other)", "Rational(self, other)")


CLASSES[Kind.RATIONAL] = ("Rational", "Numeric", "Comparable")
PLAIN[Kind.RATIONAL] = lambda c, value: _as_number(c, value, types.DECIMAL)


def _meet(a: Type, b: Type) -> Type:
    """As an Integer widens to a Float, so it does to a Rational, and a Rational to a Float."""
    other = next((t for t in (a, b) if t.kind in (Kind.FLOAT, Kind.DECIMAL)), None)
    if other is not None:
        return other.but(mixed=types.Mixed.YES)
    mixed = types.Mixed.YES if Kind.INTEGER in (a.kind, b.kind) else max(a.mixed, b.mixed)
    return (FRACTION if a.args or b.args else WHOLE).but(mixed=mixed)


for _kind in (Kind.RATIONAL, *types.NUMBERS):
    types.JOINS[frozenset((Kind.RATIONAL, _kind))] = _meet


@converts("Rational Integer", "Rational")
def _widen(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if not _is_whole(value):
        return None
    value = c.settle(value)
    top = build.cast(value.expr, ir.BIGINT)
    return (top,) if to.sql else (top, *unless_nil(value, (ir.Lit(1, ir.BIGINT), build.TRUE)))


@converts("Rational", "Integer Float BigDecimal")
def _to_number(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if _is_whole(value):
        return (value.expr if to.sql == ir.BIGINT else build.cast(value.expr, to.sql),)
    if to.kind == Kind.INTEGER:
        return None
    quotient = (
        "plruby.int_fdiv($0, $1)" if to.kind == Kind.FLOAT else "trim_scale($0::numeric / $1)"
    )
    return fill(c, quotient, to, *_terms(c, c.settle(value))).slots


@converts("Rational", "Json")
def _to_json(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    """Ruby's JSON has it as a String, "3/1"."""
    return convert(c, inline.ruby(c, "value&.to_s", {"value": value}), to).slots

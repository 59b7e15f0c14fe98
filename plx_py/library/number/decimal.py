"""BigDecimal's own methods. Those that it has in common with Float are in `float`."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, constant, table
from plx_py.lowering.state.values import Value, literal, scalar
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import send
from plx_py.syntax import ast

RUBY = RubyFile(__file__)
DECIMAL = table("BigDecimal")

DECIMAL.sql("to_i to_int", "() -> Integer", "plruby.dec_to_i($0)")
DECIMAL.sql("to_f", "() -> Float", "$0::float8")
DECIMAL.sql("to_d", "() -> BigDecimal", "$0")
DECIMAL.sql("to_digits", "() -> String", "plruby.dec_to_plain($0)")


@DECIMAL.python("to_s", "(String style)", lazy=True)
def _to_plain(c: Context, call: Send) -> Value:
    if call.args[0].literal not in ("F", "f"):
        raise c.refuse('the only style of BigDecimal#to_s is "F"', hint="Use format for others.")
    return send(c, call.receiver, "to_digits")


DECIMAL.sql("fix", "() -> BigDecimal", "trunc($0)")
DECIMAL.sql(
    "frac", "() -> BigDecimal", "CASE WHEN abs($0) = 'Infinity' THEN $0 ELSE $0 - trunc($0) END"
)
DECIMAL.sql("scale", "() -> Size", "COALESCE(min_scale($0), 0)")
DECIMAL.ruby("exponent", "()", RUBY("exponent"))
DECIMAL.ruby("n_significant_digits", "()", RUBY("significant_digits"))
_SIGNS = {"NaN": 0, "ZERO": 1, "FINITE": 2, "INFINITE": 3}


@DECIMAL.python("sign", "()")
def _sign(c: Context, call: Send) -> Value:
    """numeric has no negative zero, so only the text that one is just read from can tell."""
    read = call.node.receiver if call.node else None
    match read:
        case (
            ast.Call(name="BigDecimal", args=(source, *_)) | ast.Call(name="to_d", receiver=source)
        ):
            repeatable = not any(isinstance(each, ast.Call) for each in ast.descendants(source))
            text = c.lower(source) if source and repeatable else literal("")
        case _:
            text = literal("")
    return inline.ruby(c, RUBY("sign"), {"self": call.receiver, "text": text})


def _define_sign(name: str, number: int) -> None:
    constant(f"BigDecimal::SIGN_{name}")(lambda _: literal(number))


for _name, _number in _SIGNS.items():
    for _prefix, _factor in (("POSITIVE_", 1), ("NEGATIVE_", -1)):
        _define_sign(_prefix * bool(_number) + _name, _number * _factor)
DECIMAL.ruby("power", "(Number exponent)", "self ** exponent")
DECIMAL.ruby("__significant", "(Integer digits)", RUBY("significant"))
for _name, _operator in (("add", "+"), ("sub", "-"), ("mult", "*")):
    DECIMAL.ruby(
        _name,
        "(Integer|BigDecimal other, Integer digits)",
        f"(self {_operator} other).__significant(digits)",
    )
# Zeros after the point make the server work to that many places.
_SPARE = '__sql("BigDecimal", "round($0, scale($0) + $1::int)", self, {})'
DECIMAL.ruby(
    "div",
    "(Integer|BigDecimal other, Integer digits)",
    "return self / other unless finite? && other.finite?; "
    f"({_SPARE.format('digits + 20 + other.to_d.exponent.abs')} / other).__significant(digits)",
)
DECIMAL.ruby("sqrt", "(Integer digits)", RUBY("sqrt"))
DECIMAL.refuse(
    "split precs precision precision_scale", "Use exponent, scale or n_significant_digits."
)
table("BigDecimal.").refuse(
    "mode limit save_rounding_mode save_limit",
    "Give the mode to round, as in round(2, :half_even).",
)

constant("BigDecimal::INFINITY")(lambda _: scalar(types.DECIMAL, ir.Lit("Infinity", ir.NUMERIC)))
constant("BigDecimal::NAN")(lambda _: scalar(types.DECIMAL, ir.Lit("NaN", ir.NUMERIC)))

"""BigDecimal's own methods. Those that it has in common with Float are in `float`."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, constant, table
from plx_py.lowering.state.values import Value, scalar
from plx_py.lowering.walk.dispatch import send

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
DECIMAL.sql("frac", "() -> BigDecimal", "$0 - trunc($0)")
DECIMAL.sql("scale", "() -> Size", "COALESCE(min_scale($0), 0)")
DECIMAL.ruby("exponent", "()", RUBY("exponent"))
DECIMAL.ruby("n_significant_digits", "()", RUBY("significant_digits"))
DECIMAL.ruby(
    "sign",
    "()",
    "self.nan? ? 0 : self.zero? ? 1 : (self.finite? ? 2 : 3) * (self.negative? ? -1 : 1)",
)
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

"""Integer's methods, but for its operators and loops."""

from __future__ import annotations

from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import inline
from plx_py.types import Kind

RUBY = RubyFile(__file__)
INTEGER = table("Integer")
_NIL_OPERAND = ("TypeError", "nil can't be coerced into Integer")

INTEGER.ruby("to_i to_int ord numerator", "()", "self")
INTEGER.ruby("denominator", "()", "1")
INTEGER.ruby("finite? integer?", "()", "true")
INTEGER.ruby("infinite?", "()", "nil")
INTEGER.ruby("size", "()", "8")
INTEGER.sql("to_f", "() -> Float", "$0::float8")
INTEGER.sql("to_d", "() -> BigDecimal", "$0::numeric")
INTEGER.sql("to_s", "(Integer base) -> String", "plruby.int_to_s($0, $1)")
INTEGER.sql("digits", "(Integer base = 10) -> Array[Integer]", "plruby.int_digits($0, $1)")
INTEGER.ruby("chr", "()", RUBY("chr"))


@INTEGER.python("chr", "(String|Encoding encoding)")
def _character(c: Context, call: Send) -> Value:
    if call.args[0].kind == Kind.STRING and str(call.args[0].literal).upper() != "UTF-8":
        raise c.refuse("chr takes no encoding but UTF-8", hint="Write chr(Encoding::UTF_8).")
    return inline.ruby(c, RUBY("character"), {"self": call.receiver})


INTEGER.sql("abs magnitude", "() -> Natural", "abs($0::bigint)")
INTEGER.sql("succ next", "() -> Integer", "$0::bigint + 1")
INTEGER.sql("pred", "() -> Integer", "$0::bigint - 1")
INTEGER.sql("zero?", "() -> Boolean", "$0 = 0")
INTEGER.sql("positive?", "() -> Boolean", "$0 > 0")
INTEGER.sql("negative?", "() -> Boolean", "$0 < 0")
INTEGER.sql("even?", "() -> Boolean", "$0 % 2 = 0")
INTEGER.sql("odd?", "() -> Boolean", "$0 % 2 <> 0")

INTEGER.ruby("div", "(Integer other)", "self / other", on_nil=_NIL_OPERAND)
INTEGER.sql("remainder", "(Integer other) -> Integer", "$0::bigint % $1", on_nil=_NIL_OPERAND)
INTEGER.sql("fdiv", "(Integer other) -> Float", "plruby.int_fdiv($0, $1)", on_nil=_NIL_OPERAND)
INTEGER.ruby("ceildiv", "(Integer other)", "-(-self / other)")
INTEGER.ruby("pow", "(Number exponent)", "self ** exponent")
INTEGER.sql(
    "pow", "(Integer exponent, Integer modulus) -> Integer", "plruby.int_pow_mod($0, $1, $2)"
)
INTEGER.sql("gcd", "(Integer other) -> Natural", "gcd($0::bigint, $1::bigint)")
INTEGER.sql("lcm", "(Integer other) -> Natural", "lcm($0::bigint, $1::bigint)")
INTEGER.ruby("gcdlcm", "(Integer other)", "[self.gcd(other), self.lcm(other)]")
table("Integer.").sql("sqrt", "(Integer n) -> Natural", "plruby.int_sqrt($0)")

INTEGER.sql("bit_length", "() -> Natural", "plruby.int_bit_length($0)")
INTEGER.ruby("[]", "(Integer bit)", "bit < 0 ? 0 : (self >> bit) & 1")
INTEGER.ruby(
    "[]", "(Integer bit, Integer count)", "(self >> bit) & (count < 0 ? -1 : 2**count - 1)"
)
INTEGER.ruby("allbits?", "(Integer mask)", "self & mask == mask")
INTEGER.ruby("anybits?", "(Integer mask)", "self & mask != 0")
INTEGER.ruby("nobits?", "(Integer mask)", "self & mask == 0")

INTEGER.ruby("multiple_of?", "(Number other)", "other == 0 ? self == 0 : self % other == 0")
INTEGER.sql("ordinal", "() -> String", "plruby.int_ordinal($0)")
INTEGER.sql("ordinalize", "() -> String", "$0::text || plruby.int_ordinal($0)")

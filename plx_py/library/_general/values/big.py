"""Integers that may pass 64 bits, in numeric. Any other method of Integer takes one that fits."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.library.object import comparable
from plx_py.lowering.classes.lookup import OPERATORS, first
from plx_py.lowering.objects.boundary import PLAIN
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind, Type

RUBY = RubyFile(__file__)
BIG = table(Kind.BIG)
_WHOLE = (Kind.INTEGER, Kind.BIG)
_COMPARISONS = ("<", "<=", ">", ">=", "<=>", "==")
_ARITHMETIC = {
    "+": "$0 + $1",
    "-": "$0 - $1",
    "*": "$0 * $1",
    "/": "div($0 - plruby.dec_mod($0, $1), $1)",
    "%": "plruby.dec_mod($0, $1)",
    "**": "plruby.big_pow($0, $1)",
}
_EXACT = "CASE WHEN abs($0) < 'Infinity' THEN plruby.flo_exact($0) ELSE $0::numeric END"
_BITS = ("&", "|", "^")


@converts("Integer", "BigInteger")
@converts("BigInteger", "Float BigDecimal")
def _cast(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return (build.cast(value.expr, to.sql),)


@converts("BigInteger", "Integer")
def _narrowed(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return (ir.Cast(value.expr, to.sql),)


@converts("Json", "BigInteger")
def _from_json(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return convert(c, convert(c, value, types.INTEGER), to).slots


PLAIN[Kind.BIG] = lambda c, value: convert(c, value, types.INTEGER)
BIG.views(lambda c, call: convert(c, call.receiver, types.INTEGER))


def _as_decimal(value: Value) -> Value:
    """For a comparison, which is the same whatever the class."""
    return value.but(types.DECIMAL.but(nil=value.type.nil)) if value.kind == Kind.BIG else value


def _whole(c: Context, op: str, a: Value, b: Value) -> Value:
    if op in _BITS:
        names = {"a": convert(c, a, types.BIG), "b": convert(c, b, types.BIG), "op": literal(op)}
        value = inline.ruby(c, RUBY("bits"), names)
        small = op == "&" and any(v.kind == Kind.INTEGER and v.type.natural for v in (a, b))
        return convert(c, value, types.NATURAL) if small else value
    value = dispatch.fill(
        c, _ARITHMETIC[op], types.BIG, convert(c, a, types.BIG), convert(c, b, types.BIG)
    )
    small = {"%": b, "/": a}.get(op, value).kind == Kind.INTEGER
    return convert(c, value, types.INTEGER) if small else value


def _operator(c: Context, call: Send) -> Value | None:
    op, kinds = call.name, {call.receiver.kind, call.args[0].kind}
    if Kind.BIG not in kinds or call.receiver.type.indirect or call.args[0].type.indirect:
        return None
    call = dispatch.settled(c, call)
    a, b = call.receiver, call.args[0]
    if op in _COMPARISONS and Kind.FLOAT not in kinds:
        return dispatch.by_tables(c, call.on(_as_decimal(a), [_as_decimal(b)]))
    if op in _COMPARISONS:
        return _beside_float(c, call)
    if kinds.issubset(_WHOLE):
        a = c.settle(dispatch.not_nil(c, a, "NoMethodError", op))
        return _whole(
            c,
            op,
            a,
            c.settle(dispatch.not_nil(c, b, "TypeError", "nil can't be coerced into Integer")),
        )
    other = {Kind.FLOAT: types.FLOAT, Kind.DECIMAL: types.DECIMAL}.get(
        next(iter(kinds - {Kind.BIG})), types.INTEGER
    )
    if Kind.JSON in kinds:
        other = types.JSON
    a, b = (convert(c, value, other) if value.kind == Kind.BIG else value for value in (a, b))
    return dispatch.dispatch(c, call.on(a, [b]))


def _beside_float(c: Context, call: Send) -> Value:
    """Ruby compares them exactly."""
    a, b = (
        dispatch.fill(c, _EXACT, types.DECIMAL.but(nil=v.type.nil), v)
        if v.kind == Kind.FLOAT
        else _as_decimal(v)
        for v in (call.receiver, call.args[0])
    )
    return dispatch.by_tables(c, call.on(a, [b]))


OPERATORS.append((frozenset((*_ARITHMETIC, *_COMPARISONS, *_BITS)), _operator))

BIG.sql("to_s inspect", "() -> String", "$0::text")
BIG.sql("to_f", "() -> Float", "$0::float8")
BIG.sql("to_d", "() -> BigDecimal", "$0")
BIG.sql("-@", "() -> Self", "- $0")
BIG.sql("abs magnitude", "() -> Self", "abs($0)")
BIG.sql("gcd", "(BigInteger other) -> Self", "gcd($0, $1)")
BIG.sql("lcm", "(BigInteger other) -> Self", "lcm($0, $1)")
for _names, _body in {
    "to_i to_int ord numerator round floor ceil truncate +@": "self",
    "succ next": "self + 1",
    "pred": "self - 1",
    "~": "-self - 1",
    "zero?": "self == 0",
    "positive?": "self > 0",
    "negative?": "self < 0",
    "nonzero?": "self unless self == 0",
    "even?": "self % 2 == 0",
    "odd?": "self % 2 == 1",
    "integer? finite? __numeric?": "true",
    "bit_length": "n = self < 0 ? ~self : self; n == 0 ? 0 : n.digits(2).size",
}.items():
    BIG.ruby(_names, "()", _body)
for _names, _body in {
    "div": "(self / other).floor",
    "modulo": "self % other",
    "pow": "self ** other",
    "divmod": "[(self / other).floor, self % other]",
    "remainder": "self < 0 ? -(-self % other.abs) : self % other.abs",
    "fdiv": "return to_f / other if __kind?(other, 'Float'); "
    "__sql('Float', 'plruby.big_fdiv($0, $1::numeric)', self, other)",
    "eql?": "other.is_a?(Integer) && self == other",
    "<<": "other < 0 ? self / 2.__big**-other : self * 2.__big**other",
    ">>": "self << -other",
    "[]": "other < 0 ? 0 : (self >> other.to_i) % 2",
}.items():
    BIG.ruby(_names, "(Any other)", _body)
BIG.ruby("between?", "(Any low, Any high)", "self >= low && self <= high")
BIG.ruby("clamp", "(Any low, Any high)", comparable.RUBY("clamp"))
BIG.ruby("pow", "(Any exponent, Any modulus)", RUBY("pow_mod"))
BIG.ruby("digits", "(Integer base = 10)", RUBY("digits"))
BIG.ruby("to_s", "(Integer base)", RUBY("to_s"))
BIG.ruby("to_fs to_formatted_s", "(*Any style)", "to_d.to_fs(*style)")
BIG.ruby("__big", "()", "self")

INTEGER = table("Integer")
INTEGER.python("__big", "()")(lambda c, call: convert(c, call.receiver, types.BIG))
table("String").ruby("__to_big", "(Integer base = 10)", RUBY("parse"))
table("Integer.").ruby("__sqrt", "(Any n)", RUBY("sqrt"))


@first("gcd lcm pow divmod div modulo remainder fdiv sqrt")
def _with_big_argument(c: Context, call: Send) -> Value | None:
    if not any(arg.kind == Kind.BIG for arg in call.args):
        return None
    if call.receiver.kind == Kind.INTEGER:
        return dispatch.dispatch(c, call.but(receiver=convert(c, call.receiver, types.BIG)))
    return (
        dispatch.dispatch(c, call.but(name="__sqrt"))
        if (call.name, call.receiver.type.name) == ("sqrt", "Integer")
        else None
    )

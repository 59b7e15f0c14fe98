"""Arithmetic on numbers, and joining Strings."""

from __future__ import annotations

import operator
from collections.abc import Callable

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.lowering.objects.mutation import current, mutating
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, scalar
from plx_py.lowering.walk.dispatch import fill
from plx_py.types import Kind, Mixed, Type

INTEGER, STRING = table("Integer"), table("String")
_FOLDS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
_TEMPLATES = {
    Kind.INTEGER: {
        "/": "plruby.int_div($0, $1)",
        "%": "plruby.int_mod($0, $1)",
        "**": "plruby.int_pow($0, $1)",
    },
    Kind.FLOAT: {
        "/": "plruby.flo_div($0, $1)",
        "%": "plruby.flo_mod($0, $1)",
        "**": "plruby.flo_pow($0, $1)",
    },
    Kind.DECIMAL: {"%": "plruby.dec_mod($0, $1)", "**": "plruby.dec_pow($0, $1)"},
}


def _written(value: Value) -> int | float | None:
    """A number that stands as a literal here. A variable's is left to the variable."""
    number = value.expr.value if isinstance(value.expr, ir.Lit) else None
    return number if isinstance(number, (int, float)) else None


def _wide(a: Value, b: Value) -> tuple[Value, Value]:
    """Two Integers, one of them a bigint, so that the server computes in 64 bits."""
    if ir.BIGINT in (a.type.sql, b.type.sql):
        return a, b
    if _written(b) is not None:
        return a, scalar(types.INTEGER, build.cast(b.expr, ir.BIGINT))
    return scalar(types.INTEGER, build.cast(a.expr, ir.BIGINT)), b


def _integers(c: Context, op: str, a: Value, b: Value) -> Value:
    x, y = _written(a), _written(b)
    if isinstance(x, int) and isinstance(y, int):
        defined = 0 <= y <= 64 if op == "**" else y != 0 or op not in ("/", "%")
        if defined and -(2**63) <= (folded := _FOLDS[op](x, y)) < 2**63:
            return literal(folded)
    both = a.type.natural and b.type.natural
    natural = {"-": False, "%": b.type.natural, "**": a.type.natural}.get(op, both)
    source = _TEMPLATES[Kind.INTEGER].get(op, f"$0 {op} $1")
    if op in ("/", "%") and both:
        source = f"$0 {op} $1"
    elif op in ("/", "%") and isinstance(y, int) and 0 < y < 2**31:
        if y & (y - 1) == 0:
            source = f"$0 >> {y.bit_length() - 1}" if op == "/" else f"$0 & {y - 1}"
            return fill(c, source, a.type.not_nil.but(natural=natural, mixed=Mixed.NO), a)
        source = "($0 % $1 + $1) % $1" if op == "%" else source
    return fill(c, source, types.INTEGER.but(natural=natural), *_wide(a, b))


def _may_be_integer(value: Value) -> Mixed:
    if value.kind == Kind.INTEGER:
        return value.type.mixed or Mixed.YES
    return value.type.mixed


def _result_type(c: Context, op: str, a: Value, b: Value) -> Type:
    type = types.DECIMAL if Kind.DECIMAL in (a.kind, b.kind) else types.FLOAT
    left, right = _may_be_integer(a), _may_be_integer(b)
    if not (left and right):
        return type
    if op == "/" and left is not Mixed.ZERO and right is not Mixed.ZERO:
        raise c.refuse(
            "cannot divide a number that may be an Integer or a " + type.kind,
            sqlstate=diagnostics.TYPE_MISMATCH,
            detail="Ruby would floor the quotient for the one and not for the other.",
            hint="Say which is meant, with .to_f, .to_d or .to_i, or start the variable at 0.0.",
        )
    if op in ("/", "%") or (op == "*" and Mixed.ZERO in (left, right)):
        return type.but(mixed=Mixed.ZERO if op != "%" else left)
    return type.but(mixed=Mixed.YES if op == "**" else max(left, right))


def _widened(c: Context, value: Value, type: Type) -> Value:
    if value.kind == Kind.FLOAT and type.kind == Kind.DECIMAL and _written(value) is None:
        return scalar(type, build.helper("flo_to_d", value.expr))
    return convert(c, value, type)


def arithmetic(c: Context, call: Send) -> Value:
    op, a, b = call.name, call.receiver, call.args[0]
    if a.kind == b.kind == Kind.INTEGER:
        return _integers(c, op, a, b)
    type = _result_type(c, op, a, b)
    if op == "**" and (a.kind, b.kind) == (Kind.FLOAT, Kind.INTEGER):
        return fill(c, "plruby.flo_pow_int($0, $1)", type, a, b)
    source = _TEMPLATES[type.kind].get(op, f"$0 {op} $1")
    if op == "/" and (_written(b) or type.mixed):
        source = "$0 / $1"
    return fill(c, source, type, _widened(c, a, type), _widened(c, b, type))


for _kind in types.NUMBERS:
    _on_nil = ("TypeError", f"nil can't be coerced into {_kind}")
    table(_kind).python("+ - * / % **", "(Number other)", lazy=True, on_nil=_on_nil)(arithmetic)
    table(_kind).ruby("+@", "()", "self")
table("Float").sql("-@", "() -> Self", "- $0")
table("BigDecimal").sql("-@", "() -> Self", "- $0")
INTEGER.sql("-@", "() -> Integer", "- $0::bigint")
INTEGER.sql("~", "() -> Integer", "~ $0::bigint")
INTEGER.sql("<<", "(Integer count) -> Integer", "plruby.int_shl($0, $1)")
INTEGER.sql(">>", "(Integer count) -> Integer", "plruby.int_shr($0, $1)")


@INTEGER.python(
    "& | ^", "(Integer other)", lazy=True, on_nil=("TypeError", "nil can't be coerced into Integer")
)
def _bits(c: Context, call: Send) -> Value:
    a, b = call.receiver, call.args[0]
    signs = (a.type.natural, b.type.natural)
    type = types.INTEGER.but(natural=any(signs) if call.name == "&" else all(signs))
    return fill(c, f"$0 {'#' if call.name == '^' else call.name} $1", type, *_wide(a, b))


@STRING.python("+", "(String other)", lazy=True)
def _plus(c: Context, call: Send) -> Value:
    return scalar(types.STRING, concatenation([call.receiver.expr, call.args[0].expr]))


@STRING.python("<<", "(String other)")
def _append(c: Context, call: Send) -> Value:
    with mutating(c, call.receiver) as target:
        c.assign(target.expr, ir.Op("||", target.expr, call.args[0].expr))
    return current(c, target)


STRING.ruby("<<", "(Integer code)", 'self << code.chr("UTF-8")')

BOOLEAN = table("Boolean")
BOOLEAN.ruby("&", "(Any other)", "other ? self : false")
BOOLEAN.ruby("|", "(Any other)", "other ? true : self")
BOOLEAN.ruby("^", "(Any other)", "other ? !self : self")
table("Nil").ruby("&", "(Any other)", "false")
table("Nil").ruby("| ^", "(Any other)", "!!other")

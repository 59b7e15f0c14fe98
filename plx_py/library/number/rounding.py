"""round, floor, ceil and truncate, whose result's class depends on the number of digits."""

from __future__ import annotations

from functools import partial

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.control import branches
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, constant, table
from plx_py.lowering.state.values import Value, literal, symbol
from plx_py.lowering.walk.dispatch import fill
from plx_py.types import Kind, Mixed

NUMERIC = table("Numeric")

_METHOD_MODES = {"round": "half_up", "floor": "floor", "ceil": "ceil", "truncate": "down"}
_HALVES = {half: f"half_{half}" for half in ("up", "even", "down")}
_DECIMAL_MODES = {mode: mode for mode in (*_HALVES.values(), "floor", "ceil", "up", "down")}
_DECIMAL_MODES |= {"default": "half_up", "banker": "half_even", "ceiling": "ceil"}
_DECIMAL_MODES["truncate"] = "down"

_FLOAT_TO_INTEGER = {
    "half_up": "plruby.flo_nearest($0)",
    "half_even": "round($0)",
    "floor": "floor($0)",
    "ceil": "ceil($0)",
    "down": "$0",
}
_DECIMAL_TO_DIGITS = {"half_up": "round($0, $1::int)", "down": "trunc($0, $1::int)"}


def _decimal_template(mode: str) -> str:
    return _DECIMAL_TO_DIGITS.get(mode, f"plruby.dec_round($0, $1, '{mode}')")


def _round_integer(c: Context, number: Value, digits: Value, mode: str) -> Value:
    if isinstance(digits.literal, int) and digits.literal >= 0:
        return number
    exact = _decimal_template(mode).replace("$0", "$0::numeric")
    return fill(c, f"{exact}::bigint", types.INTEGER, number, digits)


def _round_float(c: Context, number: Value, digits: Value, mode: str) -> Value:
    places, general = digits.literal, f"plruby.flo_round($0, $1, '{mode}')"
    if not isinstance(places, int) and c.general:
        number, digits = c.settle(number), c.settle(digits)
        integer = partial(fill, c, f"plruby.flo_to_i({general})", types.INTEGER, number, digits)
        fractional = branches.cond(c, ir.Op(">", digits.expr, build.integer(0)))
        return branches.choose(
            c, fractional, partial(fill, c, general, types.FLOAT, number, digits), integer
        )
    if not isinstance(places, int):
        return fill(c, general, types.FLOAT.but(mixed=Mixed.YES), number, digits)
    if places > 0:
        return fill(c, general, number.type, number, digits)
    # Ruby takes the Integer first, and rounds that to tens or hundreds.
    first = "down" if places < 0 and mode not in ("floor", "ceil") else mode
    whole = _FLOAT_TO_INTEGER.get(first, f"plruby.flo_round($0, 0, '{first}')")
    return _round_integer(
        c, fill(c, f"plruby.flo_to_i({whole})", types.INTEGER, number), digits, mode
    )


def _round(c: Context, call: Send, digits: Value | None, mode: str, *, whole: bool) -> Value:
    """`whole` is whether a BigDecimal gives an Integer."""
    number, digits = call.receiver, digits or literal(0)
    if number.kind == Kind.INTEGER:
        return _round_integer(c, number, digits, mode)
    if number.kind == Kind.FLOAT:
        return _round_float(c, number, digits, mode)
    to_unit = mode in ("floor", "ceil") and digits.literal == 0
    rounded = f"{mode}($0)" if to_unit else _decimal_template(mode)
    if whole:
        return fill(c, f"plruby.dec_to_i({rounded})", types.INTEGER, number, digits)
    return fill(c, rounded, number.type, number, digits)


def _mode(c: Context, given: Value, modes: dict[str, str]) -> str:
    name = given.literal
    if not isinstance(name, str) or name not in modes:
        raise c.refuse(
            "invalid rounding mode" if name else "the rounding mode must be a literal",
            sqlstate=diagnostics.INVALID_VALUE,
            hint=f"Use one of {', '.join(f':{mode}' for mode in modes)}.",
        )
    return modes[name]


@NUMERIC.python("round floor ceil truncate", "()", lazy=True)
def _to_integer(c: Context, call: Send) -> Value:
    return _round(c, call, None, _METHOD_MODES[call.name], whole=True)


@NUMERIC.python("round floor ceil truncate", "(Integer digits)", lazy=True)
def _to_digits(c: Context, call: Send) -> Value:
    places = call.args[0].literal
    whole = call.name == "round" and isinstance(places, int) and places < 1
    return _round(c, call, call.args[0], _METHOD_MODES[call.name], whole=whole)


@NUMERIC.python("round", "(Integer digits = 0, Symbol|String half: :up)")
def _with_half(c: Context, call: Send) -> Value:
    return _round(c, call, call.args[0], _mode(c, call.args[1], _HALVES), whole=False)


@table("BigDecimal").python("round", "(Integer digits, Symbol mode)")
def _with_mode(c: Context, call: Send) -> Value:
    return _round(c, call, call.args[0], _mode(c, call.args[1], _DECIMAL_MODES), whole=False)


def _define_mode(mode: str) -> None:
    constant(f"BigDecimal::ROUND_{mode.upper()}")(lambda _: symbol(mode))


for _name in (*_HALVES.values(), "up", "down", "floor", "ceiling"):
    _define_mode(_name)

"""Ruby's floored division as the server's own, where the signs make them the same."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir
from plx_py.ir import build
from plx_py.ir.expr_types import INTEGERS, type_of
from plx_py.optimize.cleanup.fold import integer, is_widening

Bounds = Callable[[ir.Var], int | None]
"""Gives 1 for a variable known to be positive or NULL, 0 if it may also be zero, else None."""

_SIZES = ("cardinality", "length", "octet_length", "abs")
_FLOORED = {"int_div": "/", "int_mod": "%"}
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


def lower_bound(expr: ir.Expr, bounds: Bounds) -> int | None:
    """As `Bounds`, for an integer expression."""
    if type(expr) is ir.Ref:
        return bounds(expr.var)
    if (value := integer(expr)) is not None:
        return min(value, 1) if value >= 0 else None
    match expr:
        case ir.Guard(operand):
            return lower_bound(operand, bounds)
        case ir.Cast(operand) if is_widening(expr):
            return lower_bound(operand, bounds)
        case ir.Call("pg_catalog", name) if name in _SIZES:
            return 0 if type_of(expr) in INTEGERS else None
        case ir.Op("+" | "*" | "/" | "%" as op, left, right, None):
            second = lower_bound(right, bounds)
            first = None if second is None else lower_bound(left, bounds)
            if first is not None and second is not None:
                return {"+": max(first, second), "*": min(first, second)}.get(op, 0)
    return None


def bound_from(test: ir.Op, truth: bool, bounds: Bounds) -> tuple[ir.Var, int] | None:
    """What a comparison, true or not, says of an integer variable."""
    op = test.op if truth else _OPPOSITE.get(test.op, "")
    left, right = test.left, test.right
    if op in ("<", "<="):
        op, left, right = _MIRRORED[op], right, left
    left = build.unguarded(left)
    if op not in (">", ">=") or not isinstance(left, ir.Ref) or left.var.type not in INTEGERS:
        return None
    # A test that is not true may have had a NULL on its other side.
    least = lower_bound(right, bounds) if truth or type(right) is ir.Lit else None
    return None if least is None else (left.var, 1 if op == ">" else least)


def without_sign_fix(expr: ir.Expr, bounds: Bounds) -> ir.Expr:
    match expr:
        case ir.Op("=" | "<>" as op, left, right, None) if integer(right) == 0:
            truncated = _truncated(left)
            return ir.Op(op, truncated, right) if truncated and truncated.op == "%" else expr
        case ir.Call("plruby", "flo_div", (left, ir.Cast(divisor, ir.FLOAT) as right)):
            plain = lower_bound(divisor, bounds) == 1 and type_of(left) == ir.FLOAT
            return ir.Op("/", left, right) if plain else expr
    truncated = _truncated(expr)
    if truncated and None not in (
        lower_bound(e, bounds) for e in (truncated.left, truncated.right)
    ):
        return truncated if type_of(truncated) == type_of(expr) else expr
    return expr


def _truncated(expr: ir.Expr) -> ir.Op | None:
    """The server's `/` or `%` for a floored one."""
    match expr:
        case ir.Call("plruby", "int_div" | "int_mod" as name, (left, right)):
            if ir.BIGINT not in (type_of(left), type_of(right)):
                left = ir.Cast(left, ir.BIGINT)
            return ir.Op(_FLOORED[name], left, right)
        case ir.Op("%", ir.Op("+", ir.Op("%", _, first) as inner, second), third):
            modulus = integer(first)
            if modulus and modulus > 0 and modulus == integer(second) == integer(third):
                return inner if type_of(inner.left) in INTEGERS else None
    return None

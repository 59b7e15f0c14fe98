"""Keeping the error of the left side of AND and OR.

Where plpgsql plans an expression with its variables as constants, as it does once that expression
has failed in the transaction, `left AND false` is false without `left` being evaluated.
"""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import traverse
from plx_py.optimize.analysis.failures import raises_in_ruby
from plx_py.optimize.cleanup.fold import FALSE, TRUE


def keep_left_errors(stmt: ir.Stmt) -> ir.Stmt:
    if any(map(_drops_error, traverse.nodes(*traverse.expressions(stmt)))):
        stmt = traverse.map_expressions(stmt, _ordered)
    return traverse.map_bodies(stmt, lambda body: tuple(map(keep_left_errors, body)))


def _drops_error(expr: ir.Expr) -> bool:
    return type(expr) is ir.Op and expr.op in ("AND", "OR") and raises_in_ruby(expr.left)


def _ordered(expr: ir.Expr) -> ir.Expr:
    drops, expr = _drops_error(expr), traverse.rebuild(expr, _ordered)
    if not drops or not isinstance(expr, ir.Op):
        return expr
    then, otherwise = (expr.right, FALSE) if expr.op == "AND" else (TRUE, expr.right)
    return ir.Case(((expr.left, then),), otherwise)

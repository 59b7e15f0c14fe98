"""A condition in the forms that an index can serve.

Ruby's `==` is never NULL and compares bytes, and no index serves `IS NOT DISTINCT FROM`, `IS TRUE`
or another collation than its own.
"""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import COMPARISONS, is_scalar, type_of
from plx_py.optimize.analysis.effects import may_raise, raises_itself
from plx_py.optimize.cleanup.fold import FALSE, TRUE, never_null


def for_indexes(expr: ir.Expr) -> ir.Expr:
    match expr:
        case ir.Op("AND" | "OR"):
            return traverse.rebuild(expr, for_indexes)
        case ir.Case(((test, then),), ir.Lit(bool()) as otherwise) if _only_settings_raise(expr):
            either = build.either(_holds(test, truth=False), for_indexes(then))
            return either if otherwise == TRUE else build.both(_holds(test), for_indexes(then))
        case ir.Case(((test, ir.Lit(bool()) as then), *more), last) if _only_settings_raise(expr):
            rest = for_indexes(
                ir.Case(tuple(more), last) if more else last or build.null(ir.BOOLEAN)
            )
            both = build.both(_holds(test, truth=False), rest)
            return both if then == FALSE else build.either(_holds(test), rest)
        case ir.Unary("IS TRUE", test):
            return _holds(test)
        case ir.Op("IS NOT DISTINCT FROM", left, right) if _is_served(left, right):
            neither = build.both(_is_null(left), _is_null(right))
            return build.either(_holds(ir.Op("=", left, right)), neither)
        case ir.Op("=", left, right, None) if _is_served(left, right):
            return _in_any_collation(expr)
    return expr


def _only_settings_raise(expr: ir.Expr) -> bool:
    """Then an error does not depend on the row, nor on the order in which tests are made."""
    return all(not traverse.variables(node) for node in traverse.nodes(expr) if raises_itself(node))


def _is_served(left: ir.Expr, right: ir.Expr) -> bool:
    """An argument, and something that is the same for every row or is an argument too."""
    sides = [build.uncollated(left), build.uncollated(right)]
    steady = all(type(side) is ir.Ref or not traverse.variables(side) for side in sides)
    arguments = [side for side in sides if type(side) is ir.Ref]
    return steady and any(is_scalar(type_of(side)) for side in arguments)


def _is_null(expr: ir.Expr) -> ir.Expr:
    return (
        FALSE
        if never_null(expr) and not may_raise(expr)
        else ir.Unary("IS NULL", build.uncollated(expr))
    )


def _holds(test: ir.Expr, *, truth: bool = True) -> ir.Expr:
    """Whether the test is true, or else whether it is not. The answer is never NULL."""
    match test:
        case ir.Op("IS DISTINCT FROM", left, right) if not truth:
            return for_indexes(ir.Op("IS NOT DISTINCT FROM", left, right))
        case ir.Op("AND" | "OR" as op, left, right) if truth:
            return ir.Op(op, _holds(left), _holds(right))
        case ir.Op(op, left, right, None) if (
            truth and op in COMPARISONS and _is_served(left, right)
        ):
            present = (build.negate(_is_null(side)) for side in (left, right))
            return build.both(_in_any_collation(test), *present)
        case ir.Op("= ANY", left, ir.ArrayOf() as items) if truth and _is_served(left, items):
            if all(map(never_null, items.items)):
                return build.both(_in_any_collation(test), build.negate(_is_null(left)))
        case ir.Unary("IS TRUE", inner) if truth:
            return _holds(inner)
    if never_null(test):
        return for_indexes(test) if truth else build.negate(test)
    return ir.Unary("IS TRUE" if truth else "IS NOT TRUE", test)


def _in_any_collation(test: ir.Op) -> ir.Expr:
    """Texts with the same bytes are equal in the column's collation too."""
    left, right = build.uncollated(test.left), build.uncollated(test.right)
    collated = (left, right) != (test.left, test.right)
    if test.op not in ("=", "= ANY") or not collated or len(traverse.variables(left, right)) != 1:
        return test
    return ir.Op("AND", ir.Op(test.op, left, right), test)

"""Whether one expression is quicker than the statements that it stands for.

The unit is about one operator on integers.
"""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import type_of
from plx_py.optimize.analysis.repeats import is_repeatable, repeats_arguments

_ANCHOR = 1
_CALL = 4
_STATEMENT = 2
_FUNCTION = 12
_INDEX = 40
"""What it is worth that a condition may use one."""


def is_worth_it(whole: ir.Expr, function: ir.Function, *, is_condition: bool) -> bool:
    before = _FUNCTION + _INDEX * is_condition + _of_body(function.body)
    return _of(whole) <= before


def spoils_a_helper(var: ir.Var, value: ir.Expr, after: ir.Expr, *, native: bool) -> bool:
    """The planner leaves a helper in SQL as a slow call, if its argument is costly."""
    return not is_repeatable(value) and any(
        repeats_arguments(node, native=native) and var in traverse.variables(node)
        for node in traverse.nodes(after)
    )


def _of_body(body: ir.Body) -> int:
    return sum(
        _STATEMENT
        + sum(map(_of, traverse.expressions(stmt)))
        + max(map(_of_body, traverse.bodies(stmt)), default=0)
        for stmt in body
        if not isinstance(stmt, ir.Raise)
    )


def _of(expr: ir.Expr) -> int:
    """Along the longest way that raises nothing."""
    match expr:
        case ir.Call("plruby", "fail" | "nil_error") | ir.Sql():
            return 0
        case ir.Case(arms, otherwise):
            results = (*(result for _, result in arms), *filter(None, [otherwise]))
            return sum(_of(test) for test, _ in arms) + max(map(_of, results))
    if type(expr) is ir.Call:
        own = _ANCHOR if expr.name == "num_nulls" else _CALL
    else:
        own = (type(expr) is ir.Op) * (_CALL if type_of(expr) == ir.NUMERIC else 1)
    return own + sum(map(_of, traverse.children(expr)))

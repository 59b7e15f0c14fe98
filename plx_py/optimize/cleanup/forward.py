"""Moving a temporary's value into the statement that follows and alone reads it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import type_of
from plx_py.optimize.analysis.effects import eager_operands, is_volatile, may_raise, raises_itself
from plx_py.optimize.analysis.repeats import is_repeatable, repeats_arguments
from plx_py.optimize.cleanup.fold import converted

_LARGEST = 60
"""Nodes in a statement that may still grow: more is hard to read, and slow to search."""


def forward(source: ir.Assign, var: ir.Var, user: ir.Stmt, *, native: bool) -> ir.Stmt | None:
    """`user` with the value of `source` in the place of `var`, if that means the same.

    With `native`, the code is for a database whose helpers have their C bodies.
    """
    if var.type.endswith("[]") and var in traverse.variables(source.value):
        return None  # On its own, it changes the array in place.
    if var.kind != "temp" or isinstance(user, ir.Loop | ir.Command):
        return None
    roots = traverse.expressions(user)
    around = traverse.nodes(*roots)
    if len(around) > _LARGEST or sum(type(e) is ir.Ref and e.var is var for e in around) != 1:
        return None
    inside = traverse.nodes(source.value)
    raises = any(map(raises_itself, inside))
    line = user.line
    if roots == (ir.Ref(var),) and isinstance(user, ir.Assign | ir.Return | ir.ReturnNext | ir.If):
        value = _whole_value(source.value, var, user)
        line = source.line if raises else line
    else:
        value = converted(source.value, var.type)
        if raises and (source.line != line or not comes_first(roots, lambda e: e == ir.Ref(var))):
            return None
        # With a subquery in it, an expression is planned with its variables as constants.
        planned = any(type(node) is ir.Sql for node in (*inside, *around))
        if planned and (may_raise(*roots) or any(map(eager_operands, around))):
            return None
        if any(map(is_volatile, inside)) or not _fits(around, var, source.value, native=native):
            return None
    if value is None:
        return None
    values = {var: value}
    merged = traverse.map_expressions(user, lambda expr: traverse.substitute(expr, values))
    return merged if line == user.line else replace(merged, line=line)


def _whole_value(value: ir.Expr, var: ir.Var, user: ir.Stmt) -> ir.Expr | None:
    if isinstance(user, ir.Assign) and type_of(user.target) == var.type:
        return value
    if type_of(value) is None and isinstance(value, ir.Call) and not isinstance(user, ir.Assign):
        return value if var.type != ir.RECORD else None
    return converted(value, var.type)


def _fits(around: Sequence[ir.Expr], var: ir.Var, value: ir.Expr, *, native: bool) -> bool:
    """Whether the variable's place can take any expression."""
    if not traverse.variables(value) and any(map(raises_itself, around)):
        # The planner evaluates what is all constant early, even in a branch that is not taken.
        for node in filter(raises_itself, around):
            if traverse.variables(node) == [var]:
                return False
    if type(value) is ir.Lit and value.value is None:
        return False
    small = is_repeatable(value)
    for node in around:
        repeats = type(node) is ir.Guard or repeats_arguments(node, native=native)
        if repeats and not small and var in traverse.variables(node):
            return False
        if type(node) is ir.Field and node.base == ir.Ref(var) and var.type == ir.RECORD:
            return False
    return True


def comes_first(roots: Sequence[ir.Expr], wanted: Callable[[ir.Expr], bool]) -> bool:
    """Whether a wanted node is always evaluated, and before anything else that can raise."""
    for root in roots:
        if wanted(root):
            return True
        if any(map(wanted, traverse.nodes(root))):
            return comes_first(traverse.children(root)[: eager_operands(root)], wanted)
        if may_raise(root):
            return False
    return False

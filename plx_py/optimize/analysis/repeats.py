"""Helpers that repeat their arguments, and the arguments that can bear it.

The planner inlines a helper that is written in SQL, with a copy of an argument for each use. If
that argument is costly, it makes a slow call instead.
"""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import functions, traverse

_CHECKS = ("json_container", "json_diggable", "json_receiver")
_FEW_NODES = 4
INSTANT = ("cardinality", "octet_length", "array_lower", "array_length", "jsonb_typeof")


def is_check(expr: ir.Expr) -> bool:
    """Whether it gives a variable's JSON back once its class is checked, which costs little."""
    return type(expr) is ir.Call and expr.name in _CHECKS and type(expr.args[0]) is ir.Ref


def _takes_time(node: ir.Expr) -> bool:
    return type(node) is ir.Sql or (type(node) is ir.Call and node.name not in INSTANT)


def is_repeatable(expr: ir.Expr) -> bool:
    nodes = traverse.nodes(expr)
    small = len(nodes) <= _FEW_NODES and not any(map(_takes_time, nodes))
    return small or is_check(expr) or not any(type(n) in (ir.Ref, ir.Column, ir.Sql) for n in nodes)


def repeats_arguments(node: ir.Expr, *, native: bool) -> bool:
    """With `native`, the code is for a database whose helpers have their C bodies."""
    if type(node) is not ir.Call or node.schema != "plruby":
        return False
    return not (native and node.name in functions.NATIVE)

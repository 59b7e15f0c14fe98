"""Giving a costly argument a statement of its own, where a helper would repeat it."""

from __future__ import annotations

from dataclasses import replace

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import is_scalar, results, type_of
from plx_py.optimize.analysis.effects import eager_operands, may_raise
from plx_py.optimize.analysis.repeats import is_repeatable, repeats_arguments
from plx_py.optimize.analysis.survey import assign, is_pure, rewrite_statements


class _Untyped(Exception):
    """No variable can hold what would have to come first."""


def name_operands(body: ir.Body, *, native: bool) -> ir.Body:
    def rewrite(stmt: ir.Stmt) -> ir.Body:
        roots = traverse.expressions(stmt)
        if not isinstance(stmt, ir.Assign | ir.If | ir.Return | ir.ReturnNext) or len(roots) != 1:
            return (stmt,)
        naming = _Naming(stmt.line, native=native)
        if any(map(naming.is_needed, _arms(roots[0]))) and (branch := _as_branch(stmt)):
            return rewrite_statements((branch,), rewrite)
        if not naming.is_needed(roots[0]) or not is_pure(*roots):
            return (stmt,)
        try:
            last = traverse.map_expressions(stmt, naming.within)
        except _Untyped:
            return (stmt,)
        return (*naming.before, last)

    return rewrite_statements(body, rewrite)


def _arms(expr: ir.Expr) -> list[ir.Expr]:
    return results(expr) if isinstance(expr, ir.Case) and len(expr.whens) == 1 else []


def _as_branch(stmt: ir.Stmt) -> ir.If | None:
    """An arm of an IF can have statements of its own, as one of a CASE cannot."""
    if not isinstance(stmt, ir.Assign | ir.Return) or not isinstance(stmt.value, ir.Case):
        return None
    ((test, then),), kind = stmt.value.whens, type_of(stmt.value)
    if kind is None or not is_scalar(kind):
        return None
    arms = (
        build.cast(arm, kind) if type_of(arm) is None else arm
        for arm in (then, stmt.value.otherwise or build.null(kind))
    )
    return ir.If(stmt.line, test, *((replace(stmt, value=arm),) for arm in arms))


class _Naming:
    def __init__(self, line: int, *, native: bool) -> None:
        self.line = line
        self.native = native
        self.before: list[ir.Stmt] = []

    def _is_costly(self, call: ir.Expr, operand: ir.Expr) -> bool:
        inner = build.uncollated(operand)
        return (
            repeats_arguments(call, native=self.native)
            and is_scalar(type_of(inner))
            and not is_repeatable(inner)
        )

    def _needy(self, expr: ir.Expr) -> list[bool]:
        """Of each operand that is always evaluated, whether it or a part of it needs a name."""
        eager = traverse.children(expr)[: eager_operands(expr)]
        return [self._is_costly(expr, each) or self.is_needed(each) for each in eager]

    def is_needed(self, expr: ir.Expr) -> bool:
        return type(expr) not in (ir.Ref, ir.Lit) and any(self._needy(expr))

    def within(self, expr: ir.Expr) -> ir.Expr:
        """An operand that may raise keeps its turn before those that get a name."""
        operands, needy = list(traverse.children(expr)), self._needy(expr)
        for n, needs in enumerate(needy):
            operand = self.within(operands[n]) if needs else operands[n]
            if self._is_costly(expr, operand) or (any(needy[n + 1 :]) and may_raise(operand)):
                operand = self._named(operand)
            operands[n] = operand
        return traverse.with_children(expr, operands)

    def _named(self, expr: ir.Expr) -> ir.Expr:
        if build.uncollated(expr) is not expr:
            return traverse.rebuild(expr, self._named)
        if (kind := type_of(expr)) is None or not is_scalar(kind):
            raise _Untyped
        var = ir.Var("tmp", kind)
        self.before.append(assign(self.line, var, expr))
        return ir.Ref(var)

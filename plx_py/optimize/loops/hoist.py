"""Computing before a loop what the loop does not change."""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import is_scalar, type_of
from plx_py.optimize.analysis.effects import eager_operands, may_raise
from plx_py.optimize.analysis.repeats import INSTANT
from plx_py.optimize.analysis.survey import Survey, assign, is_pure


def hoist_invariants(body: ir.Body, survey: Survey) -> ir.Body:
    survey.poll()
    out: list[ir.Stmt] = []
    for stmt in body:
        if isinstance(stmt, traverse.LOOPS):
            hoisted = _Hoisted(stmt)
            stmt = hoisted.body((stmt,))[0] if isinstance(stmt, ir.Loop) else stmt
            stmt = traverse.map_bodies(stmt, hoisted.body)
            out += [assign(stmt.line, ref.var, value) for value, ref in hoisted.values]
        out.append(traverse.map_bodies(stmt, lambda inner: hoist_invariants(inner, survey)))
    return tuple(out)


class _Hoisted:
    """Takes calls that cannot raise out of the statements that every iteration starts."""

    def __init__(self, loop: traverse.AnyLoop) -> None:
        self._assigned = traverse.all_written((loop,))
        self.values: list[tuple[ir.Expr, ir.Ref]] = []

    def body(self, body: ir.Body) -> ir.Body:
        return tuple([traverse.map_expressions(stmt, self._expr) for stmt in body])

    def _expr(self, expr: ir.Expr) -> ir.Expr:
        if (eager := eager_operands(expr)) is not None:  # The others may never be needed.
            operands = traverse.children(expr)
            return traverse.with_children(
                expr, (*map(self._expr, operands[:eager]), *operands[eager:])
            )
        if type(expr) is ir.Call and expr.name not in INSTANT and (kind := type_of(expr)):
            read = traverse.variables(expr)
            # A record may have no row yet, and then even naming its field is an error.
            steady = all(var not in self._assigned and is_scalar(var.type) for var in read)
            if read and steady and is_scalar(kind) and is_pure(expr) and not may_raise(expr):
                self.values.append((expr, ir.Ref(ir.Var(f"{read[0].name}_{expr.name}", kind))))
                return self.values[-1][1]
        return traverse.rebuild(expr, self._expr)

"""Keeping a part of a JSON value, or an inner array, that a loop would copy out at each step.

Reading it can raise, so it is read where it was, but only the first time.
"""

from __future__ import annotations

from collections import Counter
from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import is_scalar
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import Survey, assign, is_pure
from plx_py.optimize.cleanup.json_reads import is_read
from plx_py.optimize.loops.rows import inner_array

_MARK = "was_read"


def keep_parts(body: ir.Body, survey: Survey) -> ir.Body:
    survey.poll()
    out: list[ir.Stmt] = []
    for stmt in body:
        if isinstance(stmt, traverse.LOOPS):
            kept = _Kept(stmt)
            stmt = traverse.with_bodies(stmt, [kept.body(stmt.body, frozenset())])
            out += [assign(stmt.line, var, build.null(var.type)) for var in kept.marks]
        out.append(traverse.map_bodies(stmt, lambda inner: keep_parts(inner, survey)))
    return tuple(out)


class _Kept:
    """`marks` are NULL before the loop, and not once their part has been read."""

    def __init__(self, loop: traverse.AnyLoop) -> None:
        every = traverse.statements((loop,))
        self._writes = Counter(var for stmt in every for var in traverse.written(stmt))
        self.marks: list[ir.Var] = []

    def _is_steady(self, expr: ir.Expr, settled: frozenset[ir.Var]) -> bool:
        used = traverse.variables(expr)
        return is_pure(expr) and all(
            var.kind != "special"
            and is_scalar(var.type)
            and (var in settled or not self._writes[var])
            for var in used
        )

    def body(self, body: ir.Body, settled: frozenset[ir.Var]) -> ir.Body:
        """The `settled` variables have been given the one value that the loop gives them."""
        out: list[ir.Stmt] = []
        for stmt in body:
            if not isinstance(stmt, ir.Loop | ir.Command):
                stmt = self._with_rows(stmt, settled, out)
            match stmt:
                case ir.Assign(_, ir.Ref(var), value) if self._writes[var] == 1:
                    if self._is_steady(value, settled):
                        settled |= {var}
                        stmt = self._once(stmt) if is_read(value) else stmt
                case ir.If(_, ir.Unary("IS NULL", ir.Ref(var))) if var.name == _MARK:
                    pass
                case _:
                    stmt = traverse.map_bodies(stmt, partial(self.body, settled=settled))
            out.append(stmt)
        return tuple(out)

    def _once(self, stmt: ir.Assign) -> ir.Stmt:
        mark = ir.Var(_MARK, ir.BOOLEAN)
        self.marks.append(mark)
        done = assign(stmt.line, mark, build.TRUE)
        return ir.If(stmt.line, ir.Unary("IS NULL", ir.Ref(mark)), (stmt, done))

    def _with_rows(self, stmt: ir.Stmt, settled: frozenset[ir.Var], out: list[ir.Stmt]) -> ir.Stmt:
        for node in traverse.nodes(*traverse.expressions(stmt)):
            row = inner_array(node)
            if row and row.type and self._is_steady(row, settled) and not may_raise(row):
                own = ir.Var("row", row.type)
                out.append(self._once(assign(stmt.line, own, row)))
                changed = traverse.map_expressions(stmt, partial(_replaced, row, ir.Ref(own)))
                return self._with_rows(changed, settled, out)
        return stmt


def _replaced(old: ir.Expr, new: ir.Expr, expr: ir.Expr) -> ir.Expr:
    return new if expr == old else traverse.rebuild(expr, partial(_replaced, old, new))

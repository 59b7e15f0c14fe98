"""Leaving what is constant to the planner, which works it out once for each connection.

It folds an expression that has no variable. So a constant Array, however it is built, is passed on
from one assignment to the next until it is one such expression.
"""

from __future__ import annotations

from collections import Counter

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import element_of, type_of
from plx_py.optimize.analysis.effects import folds_and_raises, may_raise
from plx_py.optimize.analysis.survey import is_empty_array, reads_in

_LARGEST = 300
"""Nodes in an expression that is passed on."""
_FEW_ITEMS = 64
"""Reaching an element of a constant means walking past the others."""
_FOLDED = (ir.Lit, ir.ArrayOf, ir.Call, ir.Op, ir.Unary, ir.Cast, ir.Index, ir.Slice, ir.Form)
Constants = dict[ir.Var, ir.Expr]


def fold_constants(body: ir.Body) -> ir.Body:
    folding = _Folding(reads_in(body))
    new = folding.body(body, {})
    return _without_sources(new, reads_in(new)) if folding.passed_on else body


def _is_constant(expr: ir.Expr) -> bool:
    nodes = traverse.nodes(expr)
    return len(nodes) <= _LARGEST and all(
        isinstance(node, _FOLDED)
        and (not isinstance(node, ir.Call) or (node.volatility == "immutable" and node.schema))
        for node in nodes
    )


def _reads_better_by_name(var: ir.Var, value: ir.Expr) -> bool:
    return var.kind == "local" and type(value) is ir.Lit and not element_of(var.type)


def _is_short(expr: ir.Expr) -> bool:
    return is_empty_array(expr) or (isinstance(expr, ir.ArrayOf) and len(expr.items) <= _FEW_ITEMS)


class _Folding:
    def __init__(self, reads: Counter[ir.Var]) -> None:
        self.reads = reads
        self.passed_on = False

    def body(self, body: ir.Body, outer: Constants) -> ir.Body:
        known, out = dict(outer), []
        for stmt in body:
            if isinstance(stmt, (*traverse.LOOPS, ir.Block)):
                self._forget(known, stmt)
            if known and not isinstance(stmt, ir.Command):
                stmt = self._with_constants(stmt, known)
            stmt = traverse.map_bodies(stmt, lambda inner: self.body(inner, known))
            self._forget(known, stmt)
            out.append(stmt)
            match stmt:
                case ir.Assign(_, ir.Ref(var), value) if var.kind in ("local", "temp"):
                    if type_of(value) == var.type and _is_constant(value):
                        known[var] = value
        return tuple(out)

    def _forget(self, known: Constants, stmt: ir.Stmt) -> None:
        for var in traverse.all_written((stmt,)) if known else ():
            known.pop(var, None)

    def _with_constants(self, stmt: ir.Stmt, known: Constants) -> ir.Stmt:
        roots = traverse.expressions(stmt)
        used = {var: known[var] for var in traverse.variables(*roots) if var in known}
        if not (isinstance(stmt, ir.Assign) and type(stmt.value) is ir.ArrayOf):
            used = {
                var: value for var, value in used.items() if not _reads_better_by_name(var, value)
            }
        if not used:
            return stmt
        if isinstance(stmt, ir.Assign) and type(stmt.target) is ir.Ref:
            whole = traverse.substitute(stmt.value, used)
            if type(stmt.value) is not ir.Ref and _is_constant(whole):
                self.passed_on = True
                return ir.Assign(stmt.line, stmt.target, whole)
        once = {var: e for var, e in used.items() if self.reads[var] == 1 and _is_short(e)}
        closed = (node for node in traverse.nodes(*roots) if type(node) in (ir.Sql, ir.Guard))
        if not once or not once.keys().isdisjoint(traverse.variables(*closed)):
            return stmt
        new = traverse.map_expressions(stmt, lambda expr: traverse.substitute(expr, once))
        if folds_and_raises(*traverse.expressions(new)):
            return stmt
        self.passed_on = True
        return new


def _without_sources(body: ir.Body, reads: Counter[ir.Var]) -> ir.Body:
    """An assignment that nothing reads stays if it can raise, unless the next ones would too."""
    out: list[ir.Stmt] = []
    coming: list[ir.Expr] = []
    for stmt in reversed(body):
        if isinstance(stmt, ir.Assign) and _is_constant(stmt.value):
            var = traverse.root(stmt.target)
            unread = var.kind in ("local", "temp") and not reads[var]
            if unread and (stmt.value in coming or not may_raise(stmt.value)):
                continue
            coming += traverse.nodes(stmt.value)[:_LARGEST] if may_raise(stmt.value) else ()
        else:
            coming = []
        out.append(traverse.map_bodies(stmt, lambda inner: _without_sources(inner, reads)))
    return tuple(reversed(out))

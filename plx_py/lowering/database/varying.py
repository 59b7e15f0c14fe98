"""Reading the rows of dynamic SQL, whose columns may have other types at each run.

plpgsql fixes a field's type when it first plans an expression, and raises if it changes. So the
statement is wrapped to give each field that is read in the type of its Ruby class, or, where the
body only prints or tests it, to give that answer itself.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.quoting import quote_ident
from plx_py.lowering.database.runnable import Runnable

_ANSWERS: dict[str, tuple[str, ir.Expr | None]] = {
    "any_to_s": (ir.TEXT, build.text("")),
    "any_inspect": (ir.TEXT, build.text("nil")),
    "any_holds": (ir.BOOLEAN, build.FALSE),
    "any_nil": (ir.BOOLEAN, build.TRUE),
    "any_family": (ir.TEXT, build.text("String")),
    "any_lacks": (ir.BOOLEAN, build.TRUE),
    "any_class": (ir.TEXT, build.text("Object")),
    "any_kind": (ir.TEXT, build.text("String")),
    "any_json": (ir.JSONB, None),
}
"""Helpers that take any value without raising: their type, and their answer if no row came."""
_NIL_TESTS = {"IS NOT DISTINCT FROM": "IS NOT TRUE", "IS DISTINCT FROM": "IS TRUE"}


class _Reader:
    def __init__(self, sources: Collection[ir.Var]) -> None:
        self.sources = sources
        self.targets: dict[ir.Var, dict[str, str]] = {record: {} for record in sources}
        self.gains: set[ir.Var] = set()

    def rewrite(self, body: ir.Body) -> ir.Body:
        return tuple(
            traverse.map_bodies(traverse.map_expressions(s, self._expr), self.rewrite) for s in body
        )

    def _column(self, record: ir.Var, target: str, name: str, type: str | None = None) -> ir.Expr:
        targets = self.targets[record]
        if target not in targets:
            targets[target] = f"{name[:12]}_{len(targets) + 1}"
        return ir.Field(ir.Ref(record), targets[target], type)

    def _field(self, expr: ir.Expr) -> tuple[ir.Var, str] | None:
        """The record and the name of a field, also one inside any_value."""
        if isinstance(expr, ir.Call) and (expr.schema, expr.name) == ("plruby", "any_value"):
            expr = expr.args[0]
        if isinstance(expr, ir.Field) and isinstance(expr.base, ir.Ref):
            return (expr.base.var, expr.name) if expr.base.var in self.sources else None
        return None

    def _classed(self, field: tuple[ir.Var, str], form: str, type: str | None = None) -> ir.Expr:
        record, name = field
        self.gains.add(record)
        value = f"plruby.any_value(_q.{quote_ident(name)})"
        return self._column(record, form.format(value), name, type)

    def _expr(self, expr: ir.Expr) -> ir.Expr:
        if isinstance(expr, ir.Ref):
            return self._column(expr.var, "_q", "row") if expr.var in self.sources else expr
        if field := self._field(expr):
            if isinstance(expr, ir.Call):
                return self._classed(field, "{}")
            return self._column(field[0], f"_q.{quote_ident(field[1])}", field[1])
        match expr:
            case ir.Call("plruby", "any_widened", (arg,)) if field := self._field(arg):
                self.gains.add(field[0])
                widened = f"plruby.any_widened(_q.{quote_ident(field[1])})"
                return self._column(field[0], widened, field[1])
            case ir.Op(op, left, ir.Lit(None)) if op in _NIL_TESTS and (field := self._field(left)):
                present = self._classed(field, "{} IS DISTINCT FROM NULL", ir.BOOLEAN)
                return ir.Unary(_NIL_TESTS[op], present)
            case ir.Call("plruby", name, (arg,)) if name in _ANSWERS and (
                field := self._field(arg)
            ):
                type, absent = _ANSWERS[name]
                answer = self._classed(field, f"plruby.{name}({{}})", type)
                return build.coalesce(answer, absent) if absent else answer
        return traverse.rebuild(expr, self._expr)


def steadied(body: ir.Body, sources: dict[ir.Var, tuple[Runnable, str]]) -> ir.Body:
    """`sources` has the records that dynamic SQL fills, each with its statement and its alias."""
    survey = _Reader(sources)
    survey.rewrite(body)
    assigned = {
        traverse.root(s.target) for s in traverse.statements(body) if isinstance(s, ir.Assign)
    }
    reader = _Reader(survey.gains - assigned)

    def wrap(stmt: ir.Stmt) -> ir.Stmt:
        for record in sources.keys() & traverse.written(stmt):
            runnable, alias = sources[record]
            targets = reader.targets.get(record, {})
            if isinstance(stmt, (ir.Run, ir.ForQuery)) and (targets or runnable.before_renaming):
                listed = ", ".join(f"{t} AS {quote_ident(name)}" for t, name in targets.items())
                source = replace(runnable, query=stmt.query, before_renaming=None)
                stmt = replace(stmt, query=source.nested(listed or "*", alias).query)
        return traverse.map_bodies(stmt, lambda inner: tuple(map(wrap, inner)))

    return tuple(map(wrap, reader.rewrite(body)))

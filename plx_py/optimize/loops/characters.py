"""Reaching into a long string from a loop.

The server finds a character only by counting from the start. So a long string that a loop only
reads by position, or changes a character at a time, is taken apart once. For a short one the
array stays NULL.
"""

from __future__ import annotations

from functools import partial

from plx_py import ir
from plx_py.ir import build, functions, traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import (
    Survey,
    assign,
    int4,
    on_leaving,
    rewrite_expressions,
    rewrite_statements,
)

_LONG_BYTES = 100
READERS = ("str_at", "str_slice", "str_range", "str_index", "str_rindex_from")


def index_strings(body: ir.Body, survey: Survey, busy: frozenset[ir.Var] = frozenset()) -> ir.Body:
    """The `busy` strings are taken apart already, or cut from themselves by a loop around."""
    survey.poll()
    out: list[ir.Stmt] = []
    for stmt in body:
        inner, after = busy, list[ir.Stmt]()
        if isinstance(stmt, traverse.LOOPS):
            for var in _indexed(stmt):
                string = _String(var, stmt)
                if var not in busy and string.fits(stmt, protected=survey.protected):
                    out.append(string.take_apart(stmt.line))
                    stmt, *more = string.rewrite(stmt)
                    after += more
                    inner |= {var}
                assert isinstance(stmt, traverse.LOOPS)
            inner |= _cut_from_themselves(stmt)
        out += (survey.inside(stmt, partial(index_strings, survey=survey, busy=inner)), *after)
    return tuple(out)


def _subject(node: ir.Expr, *names: str) -> ir.Var | None:
    if type(node) is not ir.Call or node.name not in names or node.schema not in functions.SCHEMAS:
        return None
    first = build.unguarded(node.args[0])
    return first.var if isinstance(first, ir.Ref) and first.var.type == ir.TEXT else None


def _indexed(loop: ir.Stmt) -> list[ir.Var]:
    """The strings that it reaches into at a position that is no constant."""
    found = (
        _subject(node, *READERS, "str_splice")
        for node in traverse.all_nodes((loop,))
        if type(node) is ir.Call and traverse.variables(*node.args[1:])
    )
    return [var for var in dict.fromkeys(found) if var and var.kind not in ("output", "special")]


def _cut_from_themselves(loop: ir.Stmt) -> set[ir.Var]:
    stores = (stmt for stmt in traverse.statements((loop,)) if isinstance(stmt, ir.Assign))
    return {var for s in stores if (var := traverse.root(s.target)) in traverse.variables(s.value)}


class _String:
    def __init__(self, var: ir.Var, loop: ir.Stmt) -> None:
        self.own = ir.Ref(var)
        self.chars = ir.Ref(ir.Var(f"{var.name}_chars", ir.TEXTS))
        self._writes = [s for s in traverse.statements((loop,)) if var in traverse.written(s)]

    def _store(self, stmt: ir.Stmt) -> tuple[ir.Expr, ir.Expr] | None:
        """The index and the character of `s[i] = character`."""
        match stmt:
            case ir.Assign(_, self.own, ir.Call("plruby", "str_splice", (old, at, ir.Lit(1), new))):
                plain = old == self.own and self.own.var not in traverse.variables(at, new)
                return (at, new) if plain and not may_raise(new) else None
        return None

    def fits(self, loop: ir.Stmt, *, protected: bool) -> bool:
        """While a loop changes the array, nothing may look at the string."""
        if not self._writes:
            return True
        if protected or not all(map(self._store, self._writes)):
            return False

        def looks(expr: ir.Expr) -> bool:
            if type(expr) is not ir.Sql and _subject(expr, *READERS, "length") is self.own.var:
                return any(map(looks, traverse.children(expr)[1:]))
            if type(expr) is ir.Sql:
                return self.own.var in traverse.variables(expr)
            return expr == self.own or any(map(looks, traverse.children(expr)))

        others = (stmt for stmt in traverse.statements((loop,)) if not self._store(stmt))
        return not any(looks(expr) for stmt in others for expr in traverse.expressions(stmt))

    def take_apart(self, line: int) -> ir.Stmt:
        source = f"CASE WHEN octet_length($0) > {_LONG_BYTES} THEN plruby.str_chars($0) END"
        return ir.Assign(line, self.chars, sql(source, self.own))

    def _read(self, expr: ir.Expr) -> ir.Expr:
        if type(expr) is ir.Sql:
            return expr
        expr = traverse.rebuild(expr, self._read)
        if not isinstance(expr, ir.Call) or _subject(expr, *READERS, "length") is not self.own.var:
            return expr
        rest = expr.args[1:]
        if expr.name == "length":
            return build.coalesce(sql("cardinality($0)", self.chars), expr)
        if expr.name == "str_at":
            quick = sql("$0[plruby.ary_position(cardinality($0), $1)]", self.chars, *rest)
        else:
            apart = (self.chars, int4(0), build.text(""))
            quick = build.typed(build.helper(f"str_chars_{expr.name[4:]}", *apart, *rest))
        return build.case(sql("$0 IS NULL", self.chars), expr, quick)

    def _join(self, line: int) -> ir.Stmt:
        whole = assign(line, self.own.var, sql("plruby.str_join($0, '')", self.chars))
        dropped = ir.Assign(line, self.chars, build.null(ir.TEXTS))
        return ir.If(line, sql("$0 IS NOT NULL", self.chars), (whole, dropped))

    def _stored(self, stmt: ir.Stmt) -> ir.Body:
        if (found := self._store(stmt)) is None:
            return (stmt,)
        quick = sql("$1 >= 0 AND $1 < cardinality($0) AND length($2) = 1", self.chars, *found)
        store = ir.Assign(stmt.line, sql("$0[$1 + 1]", self.chars, found[0]), found[1])
        return (ir.If(stmt.line, quick, (store,), (self._join(stmt.line), stmt)),)

    def rewrite(self, loop: traverse.AnyLoop) -> ir.Body:
        new = rewrite_statements(rewrite_expressions((loop,), self._read), self._stored)[0]
        assert isinstance(new, traverse.LOOPS)
        return on_leaving(new, self._join) if self._writes else (new,)

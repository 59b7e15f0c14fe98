"""Building a long string in linear time.

`s := s || piece` copies all of `s`. So a loop moves `s` to a list of chunks whenever it has grown
long, and the chunks are joined once. A short string never meets the list.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.survey import (
    Survey,
    assign,
    int4,
    labels_in,
    leaves,
    rewrite_expressions,
    rewrite_statements,
)
from plx_py.optimize.loops import ends

_EMPTY = ir.Lit("", ir.TEXT)


def chunk_strings(body: ir.Body, survey: Survey) -> ir.Body:
    return _chunk(body, survey, frozenset(), [])


def _chunk(body: ir.Body, survey: Survey, done: frozenset[ir.Var], made: list[_Builder]) -> ir.Body:
    """`done` has the strings of the enclosing loops, and `made` collects the builders."""
    survey.poll()
    out: list[ir.Stmt] = []
    for stmt in body:
        builders = (
            _builders(stmt, done)
            if isinstance(stmt, traverse.LOOPS) and ends.may_run_long(stmt)
            else []
        )
        taken = done | {builder.var for builder in builders}
        mark = len(made)
        stmt = traverse.map_bodies(stmt, partial(_chunk, survey=survey, done=taken, made=made))
        if isinstance(stmt, ir.Block):
            # An error skips the join that follows a loop, so each handler around it has one.
            handlers = [
                (*[builder.join(handler.line) for builder in made[mark:]], *handler.body)
                for handler in stmt.handlers
            ]
            stmt = traverse.with_bodies(stmt, (stmt.body, *handlers))
        for builder in builders:
            stmt = builder.rewrite(stmt)
        out.append(stmt)
        if builders:
            last = max(inner.line for inner in traverse.statements((stmt,)))
            out += [builder.join(last) for builder in builders]
            made += builders
    return tuple(out)


def _edit(stmt: ir.Stmt) -> tuple[ir.Var, ends.Edit] | None:
    found = ends.edit(stmt)
    return (found.place.var, found) if found and isinstance(found.place, ir.Ref) else None


def _end_read(node: ir.Expr) -> ir.Var | None:
    place = ends.end_read(node)
    return place.var if isinstance(place, ir.Ref) else None


def _builders(loop: traverse.AnyLoop, done: frozenset[ir.Var]) -> list[_Builder]:
    """The strings that the loop only extends, cuts or reads the end of, measures, or returns."""
    extended: dict[ir.Var, None] = {}
    kept: dict[ir.Var, int] = {}
    others: set[ir.Var] = set(traverse.written(loop))
    emits = False

    def read(expr: ir.Expr) -> None:
        if type(expr) is ir.Sql:
            others.update(traverse.variables(expr))
        elif var := _end_read(expr):
            kept.setdefault(var, ends.TAIL)
        elif isinstance(expr, ir.Ref):
            others.add(expr.var)
        else:
            for operand in traverse.children(expr):
                read(operand)

    for stmt in traverse.statements((loop,)):
        exprs: Sequence[ir.Expr] = () if isinstance(stmt, ir.Return) else traverse.expressions(stmt)
        if found := _edit(stmt):
            var, (_, cut, exprs) = found
            extended |= {var: None} if exprs else {}
            kept |= {var: ends.SPARE} if cut else {}
        else:
            others.update(traverse.written(stmt))
        emits = emits or isinstance(stmt, ir.ReturnNext)
        for expr in exprs:
            read(expr)
    return [
        _Builder(var, loop, kept.get(var, 0))
        for var in extended
        if var not in others and var not in done and var.kind != "special"
        if not (emits and var.kind == "output")
    ]


class _Builder:
    """`kept` characters stay in the variable. Where its end is cut, `count` chunks are in use."""

    def __init__(self, var: ir.Var, loop: traverse.AnyLoop, kept: int) -> None:
        self.var = var
        self.chunks = ir.Var(f"{var.name}_chunks", ir.TEXTS)
        self._loop = loop
        self._inner = labels_in(loop)
        self._kept = kept
        self._count = ir.Ref(ir.Var(f"{var.name}_count", ir.INTEGER))
        self._moved: dict[str, ir.Ref] = {}
        """The size of the chunks, for each function by which the loop measures its string."""

    def _flush(self, line: int) -> ir.Stmt:
        own, chunks = ir.Ref(self.var), ir.Ref(self.chunks)
        moved: ir.Expr = own
        kept: ir.Expr = _EMPTY
        if self._kept:
            moved = build.builtin("left", own, int4(-self._kept), type=ir.TEXT)
            kept = build.builtin("right", own, int4(self._kept), type=ir.TEXT)
        long = ends.is_long(own, self._moved)
        added = build.builtin("array_append", chunks, moved, type=ir.TEXTS)
        move = [assign(line, self.chunks, added)]
        if self._kept == ends.SPARE:
            more = ir.Assign(line, self._count, sql("COALESCE($0, 0) + 1", self._count))
            move = [more, ir.Assign(line, ir.Index(chunks, self._count), moved)]
        counts = self._counts(line, "+", moved)
        return ir.If(line, long, (*move, *counts, assign(line, self.var, kept)))

    def _counts(self, line: int, sign: str, chunk: ir.Expr) -> ir.Body:
        sizes = ((ends.SIZES[name], size) for name, size in self._moved.items())
        return tuple(
            ir.Assign(line, size, sql(f"COALESCE($0, 0) {sign} {name}($1)", size, chunk))
            for name, size in sizes
        )

    def _fetch_back(self, line: int, edit: ends.Edit) -> ir.Stmt:
        last = ir.Index(ir.Ref(self.chunks), self._count)
        steps = (
            ir.Assign(line, edit.place, ir.Op("||", last, edit.place)),
            *self._counts(line, "-", last),
            ir.Assign(line, last, _EMPTY),
            ir.Assign(line, self._count, sql("$0 - 1", self._count)),
        )
        test = build.case(sql("$0 > 0", self._count), edit.needs_more)
        return ir.Loop(line, ir.Label("chunks"), test, steps)

    def _measured(self, expr: ir.Expr) -> ir.Expr:
        if isinstance(expr, ir.Call) and expr.name in ends.SIZES and _end_read(expr) is self.var:
            size = ir.Ref(ir.Var(f"{self.var.name}_moved", ir.INTEGER))
            return sql("COALESCE($0, 0) + $1", self._moved.setdefault(expr.name, size), expr)
        return traverse.rebuild(expr, self._measured)

    def join(self, line: int) -> ir.Stmt:
        chunks = ir.Ref(self.chunks)
        whole = ir.Op(
            "||", build.builtin("array_to_string", chunks, _EMPTY, type=ir.TEXT), ir.Ref(self.var)
        )
        cleared = (self.chunks, *(ref.var for ref in (self._count, *self._moved.values())))
        resets = (assign(line, var, ir.Lit(None, var.type)) for var in cleared)
        body = (assign(line, self.var, whole), *resets)
        return ir.If(line, ir.Unary("IS NOT NULL", chunks), body)

    def _extends(self, body: ir.Body) -> bool:
        """Whether the body extends the string, other than in a loop of its own."""
        return any(
            (found[0] is self.var)
            if (found := _edit(stmt))
            else not ends.may_run_long(stmt) and any(map(self._extends, traverse.bodies(stmt)))
            for stmt in body
        )

    def rewrite(self, loop: ir.Stmt) -> ir.Stmt:
        def visit(stmt: ir.Stmt) -> ir.Body:
            if leaves(self._loop, stmt, self._inner):
                return self.join(stmt.line), stmt
            if (found := _edit(stmt)) and found[0] is self.var and found[1].cut:
                return self._fetch_back(stmt.line, found[1]), stmt
            if isinstance(stmt, traverse.LOOPS) and (
                ends.may_run_long(stmt) and self._extends(stmt.body)
            ):
                return (traverse.with_bodies(stmt, [(self._flush(stmt.line), *stmt.body)]),)
            return (stmt,)

        return rewrite_statements(rewrite_expressions((loop,), self._measured), visit)[0]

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
    pieces_after,
    rewrite_expressions,
    rewrite_statements,
)
from plx_py.optimize.cleanup.fold import integer

_CHUNK_BYTES = 1000
_FEW_TURNS = 100
_TAIL = 16
"""The characters that stay in the variable, for a loop that looks at the end of its string."""
_SIZES = {"length": "length", "str_bytesize": "plruby.str_bytesize"}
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
            if isinstance(stmt, traverse.LOOPS) and _may_run_long(stmt)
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


def _may_run_long(stmt: ir.Stmt) -> bool:
    if isinstance(stmt, ir.ForRange):
        first, last = integer(stmt.first), integer(stmt.last)
        return first is None or last is None or abs(last - first) > _FEW_TURNS
    return isinstance(stmt, traverse.LOOPS)


def _extended(stmt: ir.Stmt) -> tuple[ir.Var, Sequence[ir.Expr]] | None:
    """The variable and the pieces of `s := s || a || b`, where `s` may be guarded."""
    if not isinstance(stmt, ir.Assign) or not isinstance(stmt.target, ir.Ref):
        return None
    target = stmt.target

    def unguarded(expr: ir.Expr) -> ir.Expr:
        if isinstance(expr, ir.Op):
            return traverse.with_children(expr, (unguarded(expr.left), expr.right))
        return target if isinstance(expr, ir.Guard) and expr.operand == target else expr

    pieces = target.var.type == ir.TEXT and pieces_after(unguarded(stmt.value), target.var)
    return (target.var, pieces) if pieces else None


def _emptiness_tested(node: ir.Expr) -> ir.Var | None:
    match node:
        case ir.Op("=" | "<>", left, ir.Lit("")):
            left = build.uncollated(left)
            return left.var if isinstance(left, ir.Ref) else None
        case ir.Op("=" | "<>" | ">", ir.Call("pg_catalog", "octet_length", (ir.Ref(var),)), zero):
            return var if integer(zero) == 0 else None
    return None


def _end_read(node: ir.Expr) -> ir.Var | None:
    """The string whose size or last few characters this reads."""
    if not isinstance(node, ir.Call) or not node.schema or not node.args:
        return None
    first = node.args[0].operand if isinstance(node.args[0], ir.Guard) else node.args[0]
    match node.name, node.args[1:]:
        case "length" | "str_bytesize", ():
            near = True
        case "str_ends_with", (ir.Lit(str(suffix)),):
            near = len(suffix) <= _TAIL
        case "str_at", (ir.Lit(int(at)),):
            near = -_TAIL <= at < 0
        case "str_last", (ir.Lit(int(count)),):
            near = count <= _TAIL
        case _:
            near = False
    return first.var if near and isinstance(first, ir.Ref) else None


def _builders(loop: traverse.AnyLoop, done: frozenset[ir.Var]) -> list[_Builder]:
    """The strings that the loop only extends, measures, reads the end of, or returns."""
    extended: dict[ir.Var, None] = {}
    tested: set[ir.Var] = set()
    others: set[ir.Var] = set(traverse.written(loop))
    emits = False

    def read(expr: ir.Expr) -> None:
        if type(expr) is ir.Sql:
            others.update(traverse.variables(expr))
        elif var := _emptiness_tested(expr) or _end_read(expr):
            tested.add(var)
        elif isinstance(expr, ir.Ref):
            others.add(expr.var)
        else:
            for operand in traverse.children(expr):
                read(operand)

    for stmt in traverse.statements((loop,)):
        exprs: Sequence[ir.Expr] = () if isinstance(stmt, ir.Return) else traverse.expressions(stmt)
        if found := _extended(stmt):
            extended[found[0]] = None
            exprs = found[1]
        else:
            others.update(traverse.written(stmt))
        emits = emits or isinstance(stmt, ir.ReturnNext)
        for expr in exprs:
            read(expr)
    return [
        _Builder(var, loop, var in tested)
        for var in extended
        if var not in others and var not in done and var.kind != "special"
        if not (emits and var.kind == "output")
    ]


class _Builder:
    def __init__(self, var: ir.Var, loop: traverse.AnyLoop, tested: bool) -> None:
        self.var = var
        self.chunks = ir.Var(f"{var.name}_chunks", ir.TEXTS)
        self._loop = loop
        self._inner = labels_in(loop)
        self._tested = tested
        self._moved: dict[str, ir.Ref] = {}
        """The size of the chunks, for each function by which the loop measures its string."""

    def _flush(self, line: int) -> ir.Stmt:
        own, chunks = ir.Ref(self.var), ir.Ref(self.chunks)
        moved: ir.Expr = own
        kept: ir.Expr = _EMPTY
        if self._tested:
            moved = build.builtin("left", own, int4(-_TAIL), type=ir.TEXT)
            kept = build.builtin("right", own, int4(_TAIL), type=ir.TEXT)
        long = ir.Op(">", build.builtin("octet_length", own, type=ir.INTEGER), int4(_CHUNK_BYTES))
        move = assign(
            line, self.chunks, build.builtin("array_append", chunks, moved, type=ir.TEXTS)
        )
        counts = (
            ir.Assign(line, size, sql(f"COALESCE($0, 0) + {_SIZES[name]}($1)", size, moved))
            for name, size in self._moved.items()
        )
        return ir.If(line, long, (move, *counts, assign(line, self.var, kept)))

    def _measured(self, expr: ir.Expr) -> ir.Expr:
        if isinstance(expr, ir.Call) and expr.name in _SIZES and _end_read(expr) is self.var:
            size = ir.Ref(ir.Var(f"{self.var.name}_moved", ir.INTEGER))
            return sql("COALESCE($0, 0) + $1", self._moved.setdefault(expr.name, size), expr)
        return traverse.rebuild(expr, self._measured)

    def join(self, line: int) -> ir.Stmt:
        chunks = ir.Ref(self.chunks)
        whole = ir.Op(
            "||", build.builtin("array_to_string", chunks, _EMPTY, type=ir.TEXT), ir.Ref(self.var)
        )
        cleared = (self.chunks, *(size.var for size in self._moved.values()))
        resets = (assign(line, var, ir.Lit(None, var.type)) for var in cleared)
        body = (assign(line, self.var, whole), *resets)
        return ir.If(line, ir.Unary("IS NOT NULL", chunks), body)

    def _extends(self, body: ir.Body) -> bool:
        """Whether the body extends the string, other than in a loop of its own."""
        return any(
            (found[0] is self.var)
            if (found := _extended(stmt))
            else not _may_run_long(stmt) and any(map(self._extends, traverse.bodies(stmt)))
            for stmt in body
        )

    def rewrite(self, loop: ir.Stmt) -> ir.Stmt:
        def visit(stmt: ir.Stmt) -> ir.Body:
            if leaves(self._loop, stmt, self._inner):
                return self.join(stmt.line), stmt
            if isinstance(stmt, traverse.LOOPS) and (
                _may_run_long(stmt) and self._extends(stmt.body)
            ):
                return (traverse.with_bodies(stmt, [(self._flush(stmt.line), *stmt.body)]),)
            return (stmt,)

        return rewrite_statements(rewrite_expressions((loop,), self._measured), visit)[0]

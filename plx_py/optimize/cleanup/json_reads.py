"""Reading each part of a JSON value once.

A part is named by its path, so that a change reaches the whole, and each use of it follows that
path again. Following it copies every container on the way.
"""

from __future__ import annotations

from functools import partial
from operator import eq

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.repeats import is_check
from plx_py.optimize.analysis.survey import assign, is_pure, rewrite_expressions, rewrite_statements
from plx_py.optimize.cleanup.fold import negated
from plx_py.optimize.cleanup.forward import comes_first

_READERS = frozenset(
    """json_get json_at json_item json_index json_list json_container json_diggable
    json_receiver""".split()
)
_NULL = ir.Lit("null", None)


def is_read(expr: ir.Expr) -> bool:
    """Whether it gives a part of a JSON value, or the value itself once its class is checked."""
    if type(expr) is ir.Form and expr.keyword == "NULLIF":
        expr = expr.args[0]
    return type(expr) is ir.Call and expr.name in _READERS and expr.schema == "plruby"


def read_once(body: ir.Body) -> ir.Body:
    every = (expr for stmt in traverse.statements(body) for expr in traverse.expressions(stmt))
    return _Reads().body(body) if any(map(is_read, traverse.nodes(*every))) else body


def without_spreads(body: ir.Body) -> ir.Body:
    """`|key, value|` takes its two parts from an item, with no array between."""
    spread = {
        traverse.root(stmt.target)
        for stmt in traverse.statements(body)
        if type(stmt) is ir.Assign
        and type(stmt.value) is ir.Call
        and stmt.value.name == "json_spread"
    }
    items = {var: ir.Ref(ir.Var("item", ir.JSONB)) for var in spread if var.kind == "temp"}

    def read(expr: ir.Expr) -> ir.Expr:
        match expr:
            case ir.Index(ir.Ref(var), ir.Lit(int(at))) if var in items and at > 0:
                return build.typed(build.helper("json_part", items[var], build.integer(at - 1)))
        return traverse.rebuild(expr, read)

    def write(stmt: ir.Stmt) -> ir.Body:
        match stmt:
            case ir.Assign(line, ir.Ref(var), ir.Call(_, "json_spread", (item,))) if var in items:
                return (ir.Assign(line, items[var], item),)
        return (stmt,)

    def rewritten() -> ir.Body:
        return rewrite_statements(rewrite_expressions(body, read), write) if items else body

    if items:
        for var in items.keys() & {
            *traverse.all_read(new := rewritten()),
            *traverse.all_written(new),
        }:
            del items[var]
    return rewritten()


def _is_plain(expr: ir.Expr) -> bool:
    """Two Vars may stand for NEW, so a change to it could go unseen."""
    return is_pure(expr) and all(var.kind != "special" for var in traverse.variables(expr))


class _Reads:
    """`known` has the variable that holds each expression, and since when."""

    def __init__(self) -> None:
        self.clock = 0
        self.changed: dict[ir.Var, int] = {}
        self.known: dict[ir.Expr, tuple[ir.Ref, int]] = {}

    def _change(self, variables: set[ir.Var]) -> None:
        self.clock += 1
        self.changed |= dict.fromkeys(variables, self.clock)

    def _holder(self, expr: ir.Expr) -> ir.Expr:
        holder, since = self.known.get(expr, (expr, -1))
        used = traverse.variables(expr, holder) if since >= 0 else ()
        return expr if any(self.changed.get(var, 0) > since for var in used) else holder

    def _reused(self, expr: ir.Expr) -> ir.Expr:
        if type(expr) is ir.Sql:
            return expr
        expr = traverse.rebuild(expr, self._reused)
        single = type(expr) is ir.Case and len(expr.whens) == 1 and type(expr.whens[0][1]) is ir.Ref
        return self._holder(expr) if type(expr) is ir.Ref or single or is_read(expr) else expr

    def _learn(self, stmt: ir.Stmt) -> None:
        self._change(set(traverse.written(stmt)))
        if type(stmt) is not ir.Assign or type(own := stmt.target) is not ir.Ref:
            return
        value = stmt.value
        if own.var.type != ir.JSONB or own.var in traverse.variables(value):
            return
        if not _is_plain(value) or own.var.kind == "special":
            return
        match value:
            case ir.Ref(var) if var.type == ir.JSONB:
                self.known[own] = (value, self.clock)
            case ir.Call("plruby", "json_item_key", (whole, _, ir.Ref() as item)):
                # The item that `each` has come to, as its key would find it again.
                found = ir.Call("plruby", "json_item", (whole, own), (), "stable", type=ir.JSONB)
                for null in (_NULL, ir.Lit("null", ir.JSONB)):
                    part = ir.Form("NULLIF", (found, null))
                    self.known[part] = (item, self.clock)
                self.known[sql("CASE WHEN $0 IS NOT NULL THEN $1 END", own, item)] = (
                    item,
                    self.clock,
                )
            case _ if is_read(value) and not is_check(value):
                self.known[value] = (own, self.clock)

    def body(self, body: ir.Body) -> ir.Body:
        outer, self.known = self.known, dict(self.known)
        out: list[ir.Stmt] = []
        for stmt in body:
            if isinstance(stmt, traverse.LOOPS):
                stmt = _tested_inside(stmt)
                self._change(traverse.all_written((stmt,)))
            if not isinstance(stmt, ir.Command):
                stmt = traverse.map_expressions(stmt, self._reused_whole)
            while not isinstance(stmt, ir.Command | ir.Loop) and (read := _first_read(stmt)):
                out.append(assign(stmt.line, ir.Var("tmp", ir.JSONB), read))
                self._learn(out[-1])
                stmt = traverse.map_expressions(stmt, self._reused_whole)
            out.append(traverse.map_bodies(stmt, self.body))
            self._learn(stmt)
        self.known = outer
        return tuple(out)

    def _reused_whole(self, expr: ir.Expr) -> ir.Expr:
        return self._reused(expr) if self.known else expr


def _first_read(stmt: ir.Stmt) -> ir.Expr | None:
    """A read that the statement always starts with, and that is not all that it does."""
    roots = traverse.expressions(stmt)
    nodes = traverse.nodes(*roots)
    inside = {id(each.args[0]) for each in nodes if isinstance(each, ir.Form) and is_read(each)}
    for node in reversed(nodes):
        if not is_read(node) or is_check(node) or id(node) in inside or not _is_plain(node):
            continue
        whole = type(stmt) is ir.Assign and node is stmt.value
        if not whole and traverse.variables(node) and comes_first(roots, partial(eq, node)):
            return node
    return None


def _tested_inside(loop: traverse.AnyLoop) -> ir.Stmt:
    """A read in the test of a WHILE can have no statement of its own."""
    if (
        type(loop) is not ir.Loop
        or not loop.test
        or not any(map(is_read, traverse.nodes(loop.test)))
    ):
        return loop
    done = ir.If(loop.line, negated(loop.test), (ir.Exit(loop.line, loop.label),))
    return ir.Loop(loop.line, loop.label, None, (done, *loop.body))

"""Arrays of a few items that CREATE can count: a variable for each item, and no loop.

A constant goes by way of a variable, since only `propagate` knows where the planner may see it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import partial

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import BUILT_IN, element_of
from plx_py.optimize.analysis.survey import (
    appended,
    assign,
    int4,
    is_empty_array,
    reads_in,
    rewrite_expressions,
    rewrite_statements,
)
from plx_py.optimize.cleanup.control_flow import simplify_flow
from plx_py.optimize.cleanup.fold import integer

_MOST_ITEMS = 6
_MOST_STATEMENTS = 48
"""In all the rounds of a loop together."""
_MOST_PASSES = 3
Listed = dict[ir.Var, int]
"""The arrays that have this many items wherever they are read."""


def unroll(
    body: ir.Body, poll: Callable[[], None], clean_up: Callable[[ir.Body], ir.Body]
) -> ir.Body:
    if ir.ArrayOf not in map(type, traverse.all_nodes(body)):
        return body
    for _ in range(_MOST_PASSES):
        new = rewrite_statements(body, partial(_unrolled, _listed(body), partial(_is_own, body)))
        if new != body:
            new = simplify_flow(new, poll)
            new = _Gathering(new).body(new)
        if (new := _without_arrays(new)) == body:
            break
        body = clean_up(new)
    return body


def _writes(body: ir.Body) -> Counter[ir.Var]:
    return Counter(var for stmt in traverse.statements(body) for var in traverse.written(stmt))


def _is_own(whole: ir.Body, var: ir.Var, loop: ir.Body) -> bool:
    """Whether the loop's one assignment is all that the variable ever holds, and only there."""
    return _writes(whole)[var] == 1 and reads_in(whole)[var] == reads_in(loop)[var]


def _is_plain(var: ir.Var) -> bool:
    return var.kind in ("local", "temp") and element_of(var.type) in BUILT_IN


def _listed(whole: ir.Body) -> Listed:
    reads, writes = reads_in(whole), _writes(whole)
    inner = (body for stmt in traverse.statements(whole) for body in traverse.bodies(stmt))
    found: Listed = {}
    for body in (whole, *inner):
        for n, stmt in enumerate(body):
            match stmt:
                case ir.Assign(_, ir.Ref(var), ir.ArrayOf(items, kind)) if kind == var.type:
                    once = _is_plain(var) and writes[var] == 1 and 0 < len(items) <= _MOST_ITEMS
                    if once and reads_in(body[n + 1 :])[var] == reads[var]:
                        found[var] = len(items)
    return found


def _count(array: ir.Expr, listed: Listed) -> int | None:
    if isinstance(array, ir.ArrayOf) and element_of(array.type) in BUILT_IN:
        constant = all(type(item) is ir.Lit for item in array.items)
        return len(array.items) if constant and 0 < len(array.items) <= _MOST_ITEMS else None
    return listed.get(array.var) if isinstance(array, ir.Ref) else None


def _unrolled(listed: Listed, is_own: Callable[[ir.Var, ir.Body], bool], loop: ir.Stmt) -> ir.Body:
    counter = ir.Var("n", ir.INTEGER, "counter")
    match loop:
        case ir.ForEach(line, label, var, array, body):
            body = (assign(line, var, ir.Index(array, ir.Ref(counter))), *body)
        case ir.ForRange(line, label, counter, first, ir.Call(_, "cardinality", (array,)), body):
            if integer(first) != 1 or loop.step or loop.reverse:
                return (loop,)
        case _:
            return (loop,)
    count, inner = _count(array, listed) or 0, list(traverse.statements(body))
    plain = (ir.Assign, ir.If, ir.Exit, ir.Continue, ir.Return, ir.Raise)
    if not 0 < count * len(inner) <= _MOST_STATEMENTS or not all(type(s) in plain for s in inner):
        return (loop,)
    for stmt in body:  # A block's own parameters need no statements.
        if not isinstance(stmt, ir.Assign) or not isinstance(stmt.value, ir.Index):
            break
        own = traverse.root(stmt.target)
        if own.kind == "local" and stmt.target == ir.Ref(own) and is_own(own, body):
            own.kind = "temp"
    rounds = (_round(line, label, counter, n, body, listed) for n in range(1, count + 1))
    return (ir.Block(line, label, tuple(rounds)),)


def _round(
    line: int, loop: ir.Label, counter: ir.Var, n: int, body: ir.Body, listed: Listed
) -> ir.Stmt:
    label, before = ir.Label("round"), list[ir.Stmt]()

    def held(value: ir.Expr, kind: str) -> ir.Expr:
        before.append(assign(line, var := ir.Var("tmp", kind), value))
        return ir.Ref(var)

    def visit(expr: ir.Expr) -> ir.Expr:
        match expr:
            case ir.Index(base, ir.Ref(var)) if var is counter and n <= (_count(base, listed) or 0):
                if isinstance(base, ir.ArrayOf):
                    return held(base.items[n - 1], base.type.removesuffix("[]"))
                return ir.Index(base, int4(n))
            case ir.Ref(var) if var is counter:
                return held(int4(n), ir.INTEGER)
        return traverse.rebuild(expr, visit)

    def jump(stmt: ir.Stmt) -> ir.Body:
        continues = isinstance(stmt, ir.Continue) and stmt.label is loop
        return (ir.Exit(stmt.line, label) if continues else stmt,)

    body = rewrite_statements(rewrite_expressions(body, visit), jump)
    return ir.Block(line, label, (*before, *body))


class _Gathering:
    """Makes one literal of an empty array and the appends that always follow it."""

    def __init__(self, whole: ir.Body) -> None:
        self.reads, self.writes = reads_in(whole), _writes(whole)

    def body(self, body: ir.Body) -> ir.Body:
        out = [traverse.map_bodies(stmt, self.body) for stmt in body]
        for n in reversed(range(len(out))):
            match out[n]:
                case ir.Assign(_, ir.Ref(var), value) if is_empty_array(value) and _is_plain(var):
                    out[n:] = self._gathered(var, out[n + 1 :]) or out[n:]
        return tuple(out)

    def _gathered(self, var: ir.Var, rest: list[ir.Stmt]) -> list[ir.Stmt]:
        found = {n: pair[1] for n, s in enumerate(rest) if (pair := appended(s)) and pair[0] is var}
        if not 0 < len(found) <= _MOST_ITEMS or self.writes[var] != len(found) + 1:
            return []
        end = max(found) + 1
        if reads_in(rest[end:])[var] != self.reads[var] - len(found):
            return []
        items = {n: ir.Var("tmp", var.type.removesuffix("[]")) for n in found}
        filling = [
            assign(s.line, items[n], found[n]) if n in found else s
            for n, s in enumerate(rest[:end])
        ]
        whole = ir.ArrayOf(tuple(map(ir.Ref, items.values())), var.type)
        return [*filling, assign(rest[end - 1].line, var, whole), *rest[end:]]


def _without_arrays(body: ir.Body) -> ir.Body:
    """Those that are only counted, or read at constant positions."""
    if not (listed := _listed(body)):
        return body
    items = {
        var: [ir.Var("tmp", var.type.removesuffix("[]")) for _ in range(count)]
        for var, count in listed.items()
    }

    def read(expr: ir.Expr) -> ir.Expr:
        match expr:
            case ir.Index(ir.Ref(var), ir.Lit(int(at))) if 0 < at <= len(items.get(var, ())):
                return ir.Ref(items[var][at - 1])
            case ir.Call("pg_catalog", "cardinality", (ir.Ref(var),)) if var in items:
                return ir.Ref(sizes.setdefault(var, ir.Var("tmp", ir.INTEGER)))
        return traverse.rebuild(expr, read)

    def write(stmt: ir.Stmt) -> ir.Body:
        match stmt:
            case ir.Assign(line, ir.Ref(var), ir.ArrayOf(values)) if var in items:
                size = (assign(line, sizes[var], int4(len(values))),) if var in sizes else ()
                return (*map(partial(assign, line), items[var], values), *size)
        return (stmt,)

    sizes: dict[ir.Var, ir.Var] = {}
    for var in items.keys() & reads_in(rewrite_expressions(body, read)).keys():
        del items[var]
    return rewrite_statements(rewrite_expressions(body, read), write) if items else body

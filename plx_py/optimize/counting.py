"""The cheapest plpgsql loop for counting, and for walking an array."""

from __future__ import annotations

from dataclasses import replace

from plx_py import ir, walk
from plx_py.optimize.effects import may_raise
from plx_py.optimize.fold import integer
from plx_py.optimize.survey import Survey, assign, int4, rewrite_expressions, rewrite_statements
from plx_py.sqltypes import BUILT_IN, element_of, type_of

_STRIDE = 2_000_000_000
_LAST_START = ir.Lit(2**63 - 1 - _STRIDE, ir.BIGINT)


def walk_arrays(body: ir.Body) -> ir.Body:
    """Write a FOR that uses its counter only to read one array as FOREACH."""
    return rewrite_statements(body, lambda s: _walk(s) if type(s) is ir.ForRange else (s,))


def _walk(loop: ir.ForRange) -> ir.Body:
    match loop.last:
        case ir.Call("pg_catalog", "cardinality", (array,)) if integer(loop.first) == 1:
            element = element_of(type_of(array)) or ""
        case _:
            return (loop,)
    # A variable of the author's own type could be a domain that refuses to start as NULL.
    declarable = element in BUILT_IN or element.startswith(("plruby.", "pg_catalog."))
    if loop.step or loop.reverse or not declarable or may_raise(array):
        return (loop,)
    current, item = ir.Index(array, ir.Ref(loop.var)), ir.Var("item", element)

    def visit(expr: ir.Expr) -> ir.Expr:
        if type(expr) is ir.Index and expr == current:
            return ir.Ref(item)
        return walk.rebuild(expr, visit)

    body = rewrite_expressions(loop.body, visit)
    read = walk.all_read(body)
    if loop.var in read or item not in read or walk.all_written(body) & set(walk.variables(array)):
        return (loop,)
    return (ir.ForEach(loop.line, loop.label, item, array, body),)


def count_in_strides(body: ir.Body, survey: Survey) -> ir.Body:
    """Run a count in 64 bits as integer FORs, which take less than half the time of a WHILE."""
    return rewrite_statements(body, lambda s: (_strides(s, survey) if type(s) is ir.Loop else s,))


def _strides(loop: ir.Loop, survey: Survey) -> ir.Stmt:
    match loop.test, loop.body[-1:]:
        case (
            ir.Op("<" | "<=" as op, ir.Ref(var) as counter, ir.Ref() | ir.Lit() as last),
            (ir.Assign(line, target, ir.Op("+", left, step)),),
        ) if target == left == counter and integer(step) == 1:
            body = loop.body[:-1]
        case _:
            return loop
    if var.kind != "temp" or var.type != ir.BIGINT or type_of(last) not in (ir.INTEGER, ir.BIGINT):
        return loop
    if var not in survey.private((loop,)) or walk.all_written(body) & {var, *walk.variables(last)}:
        return loop
    inner = list(walk.statements(body))
    if any(isinstance(stmt, ir.Continue) and stmt.label is loop.label for stmt in inner):
        return loop
    offset, stop = ir.Var("offset_in_stride", ir.INTEGER, "counter"), ir.Var("stop", ir.BIGINT)
    value: ir.Expr = ir.Op("+", counter, ir.Ref(offset))
    evaluated = walk.nodes(*[expr for stmt in inner for expr in walk.expressions(stmt)])
    first: ir.Body = ()
    if evaluated.count(counter) > 4 or ir.Sql in map(type, evaluated):
        current = ir.Var(var.name, ir.BIGINT)
        first, value = (assign(loop.line, current, value),), ir.Ref(current)
    body = rewrite_expressions(body, lambda expr: walk.substitute(expr, {var: value}))
    far = ir.Op("+", ir.Form("LEAST", (counter, _LAST_START)), int4(_STRIDE))
    span = ir.Op("-", ir.Ref(stop), counter)
    stride = ir.ForRange(
        loop.line,
        ir.Label("stride"),
        offset,
        int4(0),
        span if op == "<=" else ir.Op("-", span, int4(1)),
        (*first, *body),
    )
    following = ir.Op("+", ir.Ref(stop), int4(1)) if op == "<=" else ir.Ref(stop)
    plan = assign(loop.line, stop, ir.Form("LEAST", (last, far)))
    return replace(loop, body=(plan, stride, assign(line, var, following)))

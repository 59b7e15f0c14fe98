"""The cheapest plpgsql loop for counting, and for walking an array."""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import INTEGERS, element_of, is_declarable, type_of
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import (
    Survey,
    appended,
    assign,
    counted_array,
    int4,
    replacing,
    rewrite_expressions,
    rewrite_statements,
)
from plx_py.optimize.cleanup.fold import TRUE, fold, integer
from plx_py.optimize.loops.bounds import walks_a_grid

_LIMIT = 2**31 - 1
_LARGEST = 20
"""Statements in a loop that is written twice. A longer one hardly notices how it counts."""
_COMPARED = (ir.TEXT, ir.INTEGER, ir.BIGINT, ir.NUMERIC, ir.FLOAT, ir.DATE, ir.JSONB)
"""Types that have the `=` which array_remove looks for."""


def walk_arrays(body: ir.Body) -> ir.Body:
    """Write a FOR that uses its counter only to read one array as FOREACH."""
    return rewrite_statements(body, lambda s: _walk(s) if type(s) is ir.ForRange else (s,))


def _walk(loop: ir.ForRange) -> ir.Body:
    match loop.last:
        case ir.Call("pg_catalog", "cardinality", (array,)) if integer(loop.first) == 1:
            element = element_of(type_of(array)) or ""
        case _:
            return (loop,)
    assigned = traverse.all_written((loop,))

    def is_steady(expr: ir.Expr) -> bool:
        return not may_raise(expr) and assigned.isdisjoint(traverse.variables(expr))

    counter = ir.Ref(loop.var)
    if is_declarable(element) and loop.step is None and not loop.reverse and is_steady(array):
        item = ir.Var("item", element)
        body = replacing(loop.body, ir.Index(array, counter), ir.Ref(item))
        read = traverse.all_read(body)
        if item in read and loop.var not in read:
            return (_at_once(ir.ForEach(loop.line, loop.label, item, array, body)),)
    # Only an array in a variable of its own is indexed in constant time.
    out: ir.Body = (loop,)
    records = {var for var in traverse.variables(array) if var.type == ir.RECORD}
    for node in traverse.nodes(
        *[e for s in traverse.statements(loop.body) for e in traverse.expressions(s)]
    ):
        if type(node) is ir.Index and node.index == counter and type(node.base) is not ir.Ref:
            base, kind = node.base, type_of(node.base)
            # A record that the loop's head does not read may have no row yet.
            ready = all(var.type != ir.RECORD or var in records for var in traverse.variables(base))
            if kind and ready and is_steady(base):
                items = ir.Var("items", kind)
                out = (assign(loop.line, items, base), *replacing(out, base, ir.Ref(items)))
    return out


def _at_once(loop: ir.ForEach) -> ir.Stmt:
    """A loop that only appends each item, its `to_i`, or each but nil, as one concatenation."""
    item, added, body = ir.Ref(loop.var), loop.array, loop.body
    match body:
        case (ir.If(_, ir.Unary("IS NOT NULL", tested), then, ()),) if tested == item:
            if loop.var.type in _COMPARED:
                nothing = build.null(loop.var.type)
                added = build.builtin("array_remove", added, nothing, type=type_of(added))
                body = then
    found = appended(body[0]) if len(body) == 1 else None
    if found and body is loop.body and found[1] == build.typed(build.helper("str_to_i", item)):
        added = build.typed(build.helper("ary_to_i", added))
    elif not found or found[1] != item:
        return loop
    if found[0].type != type_of(added):
        return loop
    return assign(loop.body[0].line, found[0], build.builtin("array_cat", ir.Ref(found[0]), added))


def count_in_32_bits(body: ir.Body, survey: Survey) -> ir.Body:
    """Give a count in 64 bits an integer FOR, twice as fast, for when its bounds are small."""
    writes = [(var, stmt) for stmt in traverse.statements(body) for var in traverse.written(stmt)]
    sizes = {var for var, _ in writes if var.kind == "temp"}
    sizes -= {var for var, stmt in writes if not (type(stmt) is ir.Assign and _is_size(stmt.value))}
    return rewrite_statements(
        body, lambda s: (_narrow(s, survey, sizes) if type(s) is ir.Loop else s,)
    )


def _is_size(expr: ir.Expr) -> bool:
    """Whether it is an array's size, or next to that, and so far inside 32 bits."""
    if isinstance(expr, ir.Op) and expr.op in ("+", "-") and integer(expr.right) == 1:
        expr = expr.left
    return counted_array(expr.operand if isinstance(expr, ir.Cast) else expr) is not None


def _narrow(loop: ir.Loop, survey: Survey, sizes: set[ir.Var]) -> ir.Stmt:
    match loop.test, loop.body[-1:]:
        case (
            ir.Op("<" | "<=" | ">" | ">=" as op, ir.Ref(var) as own, last),
            (ir.Assign(_, target, ir.Op(sign, left, by)),),
        ) if target == left == own and sign == ("+" if op[0] == "<" else "-"):
            body, step = loop.body[:-1], integer(by) or 0
        case _:
            return loop
    inner = list(traverse.statements(body))
    if var.kind != "temp" or var.type != ir.BIGINT or type_of(last) not in INTEGERS:
        return loop
    if not isinstance(last, ir.Ref | ir.Lit) and not counted_array(last):
        return loop
    if len(inner) > _LARGEST and not walks_a_grid(body):
        return loop
    if not 0 < step < _LIMIT or abs(integer(last) or 0) >= _LIMIT:
        return loop
    if var not in survey.private((loop,)) or traverse.all_written(body) & {
        var,
        *traverse.variables(last),
    }:
        return loop
    if any(isinstance(stmt, ir.Continue) and stmt.label is loop.label for stmt in inner):
        return loop
    counter = ir.Var(var.name, ir.INTEGER, "counter")
    value: dict[ir.Var, ir.Expr] = {var: ir.Cast(ir.Ref(counter), ir.BIGINT)}
    narrow = ir.ForRange(
        loop.line,
        loop.label,
        counter,
        own,
        last if op.endswith("=") else ir.Op("-" if sign == "+" else "+", last, int4(1)),
        rewrite_expressions(body, lambda expr: traverse.substitute(expr, value)),
        int4(step) if step > 1 else None,
        reverse=sign == "-",
    )
    fits: ir.Expr = TRUE
    small = counted_array(last) or (isinstance(last, ir.Ref) and last.var in sizes)
    for bound in (own,) if small else (own, last):
        for test in (ir.Op(">", bound, int4(-_LIMIT)), ir.Op("<", bound, int4(_LIMIT))):
            fits = fold(ir.Op("AND", fits, fold(test)))
    return ir.If(loop.line, fits, (narrow,), (loop,))

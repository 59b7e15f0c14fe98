"""Adding to a long array in a loop, or reading a part of it, without a copy of all of it."""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import element_of, is_declarable, type_of
from plx_py.ir.template import sql
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import (
    Survey,
    assign,
    is_empty_array,
    rewrite_expressions,
    rewrite_statements,
)

_LONG = 64
_FEW = 4


def without_copies(body: ir.Body, survey: Survey) -> ir.Body:
    survey.poll()

    def in_loop(inner: ir.Body) -> ir.Body:
        return rewrite_expressions(rewrite_statements(inner, _in_place), _parts)

    def outside(inner: ir.Body) -> ir.Body:
        return without_copies(inner, survey)

    return tuple(
        traverse.map_bodies(stmt, in_loop if isinstance(stmt, traverse.LOOPS) else outside)
        for stmt in body
    )


def _in_place(stmt: ir.Stmt) -> ir.Body:
    match stmt:
        case ir.Assign(line, ir.Ref(var) as own, ir.Call("pg_catalog", "array_cat", (old, more))):
            element = element_of(var.type)
            if old != own or type_of(more) != var.type or not element or not is_declarable(element):
                return (stmt,)
            if isinstance(more, ir.ArrayOf) and var.type in map(type_of, more.items):
                return (stmt,)  # It adds a row to two dimensions.
        case ir.Assign(line, ir.Ref() as own, ir.Case(((test, ir.Slice() as part),), None)):
            # Of these, `shorten_in_place` may make a change of two counters.
            nothing = ir.Assign(line, own, build.null(own.var.type))
            whole = ir.If(line, test, (ir.Assign(line, own, part),), (nothing,))
            return (whole if part.base == own else stmt,)
        case _:
            return (stmt,)

    def add(item: ir.Expr) -> ir.Stmt:
        return ir.Assign(line, own, build.builtin("array_append", own, item, type=var.type))

    listed = more.items if isinstance(more, ir.ArrayOf) else ()
    if (
        0 < len(listed) <= _FEW
        and var not in traverse.variables(more)
        and not may_raise(*listed[1:])
    ):
        return tuple(add(build.cast(item, element)) for item in listed)
    named: ir.Body = ()
    if isinstance(more, ir.Call) and more.name == "array_cat" and is_empty_array(more.args[0]):
        more = more.args[1]
    if len(traverse.nodes(more)) > _FEW:
        named = (assign(line, ir.Var("more", var.type), more),)
        more = ir.Ref(traverse.written(named[0])[0])
    item = ir.Var("item", element)
    items = build.coalesce(more, ir.Lit("{}", var.type))
    each = ir.ForEach(line, ir.Label("adding"), item, items, (add(ir.Ref(item)),))
    joined = ir.Assign(line, own, build.builtin("array_cat", own, more, type=var.type))
    return (*named, ir.If(line, sql(f"cardinality($0) > {_LONG}", own), (each,), (joined,)))


def _parts(expr: ir.Expr) -> ir.Expr:
    if type(expr) is ir.Sql:
        return expr
    match expr := traverse.rebuild(expr, _parts):
        case ir.Call("plruby", "ary_slice", (ir.Ref(), *_) as args):
            return build.helper("ary_part", *args, type=expr.type)
        case ir.Slice(ir.Ref(var) as whole, ir.Expr() as low, ir.Expr() as high):
            start = sql("GREATEST($0, 1)::int8 - 1", low)
            if not any(type(node) is ir.Guard for node in traverse.nodes(low)):
                count = sql("$0 - $1", high, start)
                return build.helper("ary_part", whole, start, count, type=var.type)
    return expr

"""JSON that is changed through more than one name, which becomes shared Arrays and Hashes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.heap import contents, lists, origins, tables
from plx_py.lowering.heap.cells import region_of
from plx_py.lowering.heap.shared import count_to
from plx_py.lowering.objects import arrays
from plx_py.lowering.routines import machines
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.values import NIL, Value, compound
from plx_py.lowering.walk import by_class
from plx_py.types import Kind, Type


def _array(c: Context, json: ir.Expr, type: Type) -> Value:
    array = contents.new(c, region_of(c, type), arrays.empty(types.array(types.NEVER)))
    items = c.freeze(build.typed(build.helper("json_elements", json)), f"{ir.JSONB}[]", "items")
    count_to(
        c,
        sql("cardinality($0)", items),
        lambda n: lists.push(c, array, _inflated(c, ir.Index(items, n))),
    )
    return array.value


def _hash(c: Context, json: ir.Expr, type: Type) -> Value:
    table = contents.new(c, region_of(c, type), compound(types.shape((), ()), ()))
    tables.make_indifferent(c, table)
    keys = c.freeze(sql("plruby.json_keys($0)", json), f"{ir.TEXT}[]", "keys")

    def add(n: ir.Expr) -> None:
        value = _inflated(c, sql("NULLIF($0 -> $1, 'null')", json, ir.Index(keys, n)))
        tables.put(c, table, Value(types.STRING, (ir.Index(keys, n),)), value)

    count_to(c, sql("cardinality($0)", keys), add)
    return table.value


def _inflated(c: Context, json: ir.Expr) -> Value:
    def run(values: Sequence[Value], void: bool) -> Value:
        own, by_kind = (
            c.snapshot(values[0]).expr,
            {each.kind: each for each in types.members(origins.inflated(c))},
        )
        cases = by_class.json_cases(own, lambda scalar: scalar)
        for name, make, kind in (
            ("array", _array, Kind.SHARED_ARRAY),
            ("object", _hash, Kind.SHARED_HASH),
        ):
            cases.append(
                by_class.Case(
                    name,
                    sql(f"jsonb_typeof($0) = '{name}'", own),
                    partial(make, c, own, by_kind[kind]),
                )
            )
        return by_class.first_of(
            c, [*cases, by_class.Case(None, build.TRUE, lambda: NIL)], void=False
        )

    return machines.call(c, ("inflate",), [Value(types.JSON, (json,))], run, void=False)


@converts("Json", "Union")
def _inflate(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if any(arg.kind == Kind.JSON for arg in to.args):
        return None
    origins.is_final(c, value)
    whole = _inflated(c, value.expr)
    return convert(c, whole.but(whole.type.but(nil=to.nil)), to).slots

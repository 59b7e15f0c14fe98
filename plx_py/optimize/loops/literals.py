"""A search through a few literals, as `any?` and `include?` make, as one expression."""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.optimize.analysis.effects import folds_and_raises
from plx_py.optimize.analysis.survey import is_pure, reads_in, rewrite_statements

_MOST_ITEMS = 8
_MOST_NODES = 120


def unroll_searches(body: ir.Body) -> ir.Body:
    reads = reads_in(body)

    def unrolled(stmt: ir.Stmt) -> ir.Body:
        match stmt:
            case ir.Block(
                _,
                label,
                (
                    ir.ForEach(
                        _,
                        _,
                        item,
                        ir.ArrayOf(items),
                        (ir.If(line, test, (ir.Assign(_, result, found), ir.Exit() as done), ()),),
                    ),
                    ir.Assign(_, same, ir.Lit() as otherwise),
                ),
                (),
            ) if done.label is label and same == result and isinstance(found, ir.Lit):
                pass
            case _:
                return (stmt,)
        size, private = len(traverse.nodes(test)), traverse.variables(test).count(item)
        if not 0 < len(items) <= min(_MOST_ITEMS, _MOST_NODES // size) or private != reads[item]:
            return (stmt,)
        if not is_pure(test) or not all(
            isinstance(e, ir.Lit) and e.value is not None for e in items
        ):
            return (stmt,)
        tests = [traverse.substitute(test, {item: build.cast(each, item.type)}) for each in items]
        if folds_and_raises(*tests):
            return (stmt,)
        return (ir.Assign(line, result, ir.Case(tuple((t, found) for t in tests), otherwise)),)

    return rewrite_statements(body, unrolled)

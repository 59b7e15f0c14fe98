"""A search through a few literals, as `any?` and `include?` make, as one expression."""

from __future__ import annotations

from collections import Counter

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
                _, label, (ir.ForEach() as loop, ir.Assign(_, result, ir.Lit() as no)), ()
            ):
                match loop.body:
                    case (ir.If(line, _, (ir.Assign(_, same, ir.Lit() as yes), ir.Exit() as end)),):
                        if end.label is label and same == result and (tests := _tests(loop, reads)):
                            arms = tuple((test, yes) for test in tests)
                            return (ir.Assign(line, result, ir.Case(arms, no)),)
            case ir.ForEach(body=(ir.If(line, _, (ir.Return(_, ir.Lit()),) as then),)):
                if tests := _tests(stmt, reads):
                    arms = tuple((test, build.TRUE) for test in tests)
                    return (ir.If(line, ir.Case(arms, None), then, ()),)
        return (stmt,)

    return rewrite_statements(body, unrolled)


def _tests(loop: ir.ForEach, reads: Counter[ir.Var]) -> list[ir.Expr]:
    """The test of the loop's one IF for each item, or none if that would not be the same."""
    item, (search,) = loop.var, loop.body
    if not isinstance(loop.array, ir.ArrayOf) or not isinstance(search, ir.If) or search.otherwise:
        return []
    items, test = loop.array.items, search.test
    size, private = len(traverse.nodes(test)), traverse.variables(test).count(item)
    if len(items) > min(_MOST_ITEMS, _MOST_NODES // size) or private != reads[item]:
        return []
    if not is_pure(test) or not all(isinstance(e, ir.Lit) and e.value is not None for e in items):
        return []
    tests = [traverse.substitute(test, {item: build.cast(each, item.type)}) for each in items]
    return [] if folds_and_raises(*tests) else tests

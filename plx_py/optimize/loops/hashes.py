"""`totals[key] += amount`: searching for the key once, and recognising the whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from plx_py import ir
from plx_py.ir import traverse
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import Survey, appended, replacing
from plx_py.optimize.cleanup.searches import search


class Adding(NamedTuple):
    """What adds `amount` to the item of `totals` at `key`, which starts as `default`."""

    key: ir.Expr
    amount: ir.Expr
    totals: ir.Var
    default: ir.Expr


def search_once(body: ir.Body, survey: Survey) -> ir.Body:
    """Move the search that stores a value before the statement that makes the same search."""
    out: list[ir.Stmt] = []
    for stmt in body:
        found, earlier = search(stmt), out[-1] if out else None
        if found and isinstance(earlier, ir.Assign) and found[0].var.kind == "temp":
            at, call = found
            inside = traverse.nodes(*traverse.expressions(earlier))
            apart = (
                traverse.root(earlier.target) not in traverse.variables(call, at)
                and at not in inside
            )
            if apart and call in inside and not may_raise(call):
                new = (ir.Assign(earlier.line, at, call), *replacing((earlier,), call, at))
                survey.replaced((earlier, stmt), new)
                out[-1:] = new
                continue
        out.append(traverse.map_bodies(stmt, lambda inner: search_once(inner, survey)))
    return tuple(out)


def adding(body: Sequence[ir.Stmt]) -> Adding | None:
    """What the statements add, if they are exactly those of one `+=` on a Hash."""
    found = search(body[0]) if len(body) == 3 else None
    if found is None:
        return None
    at, call = found
    match body[1:]:
        case (
            ir.Assign(_, new, ir.Op("+", ir.Form("COALESCE", (old, default)), amount)),
            ir.If(
                _,
                ir.Op("<=", position),
                added,
                (ir.Assign(_, ir.Index(ir.Ref(totals)) as item, value),),
            ),
        ) if old == item and item.index == position == at and value == new:
            if (totals, new) in map(appended, added):
                return Adding(call.args[2], amount, totals, default)
    return None

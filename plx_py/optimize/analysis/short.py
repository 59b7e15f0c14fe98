"""Arrays that stay short, for which the machinery of long ones is only more to read."""

from __future__ import annotations

from collections import Counter

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import type_of

_MOST = 31


def short_arrays(body: ir.Body) -> set[ir.Var]:
    """Those that start as a literal and grow by single items, outside every loop.

    It is a guess, which may decide only between code that gives the same results.
    """
    sizes: Counter[ir.Var] = Counter()

    def visit(inner: ir.Body, *, repeated: bool) -> None:
        for stmt in inner:
            for var in traverse.written(stmt):
                sizes[var] += _MOST + 1 if repeated else _growth(stmt)
            for part in traverse.bodies(stmt):
                visit(part, repeated=repeated or isinstance(stmt, traverse.LOOPS))

    visit(body, repeated=False)
    return {var for var, size in sizes.items() if size <= _MOST and var.kind in ("local", "temp")}


def _growth(stmt: ir.Stmt) -> int:
    match stmt:
        case ir.Assign(_, ir.Index(ir.Ref())) | ir.Assign(_, ir.Ref(), ir.Lit("{}" | None)):
            return 0
        case ir.Assign(_, ir.Ref(), ir.ArrayOf(items)):
            return len(items)
        case ir.Assign(_, target, ir.Call("pg_catalog", "array_append", (old, _))):
            return 1 if old == target or old == ir.Lit("{}", type_of(target)) else _MOST + 1
    return _MOST + 1

"""Statements of a loop rewritten as the accumulation that they amount to."""

from __future__ import annotations

from collections.abc import Sequence

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import type_of
from plx_py.optimize.analysis.survey import assign, initial_value, reads_in, rewrite_statements
from plx_py.optimize.cleanup.fold import integer, never_null

_EXTREMES = {">": "GREATEST", ">=": "GREATEST", "<": "LEAST", "<=": "LEAST"}


def with_extremes(body: ir.Body, before: Sequence[ir.Stmt]) -> ir.Body:
    """Write `best = x if x > best` with GREATEST. `before` are the statements before the loop."""

    def rewrite(stmt: ir.Stmt) -> ir.Body:
        match stmt:
            case ir.If(line, test, (ir.Assign(_, ir.Ref(var) as best, value),), ()):
                start = initial_value(before, var)
            case _:
                return (stmt,)
        match test:
            case ir.Op("OR", ir.Unary("IS NULL", unset), ir.Op(op, left, right)) if unset == best:
                same = left == value and not isinstance(value, ir.Guard)
            case ir.Op(op, left, right) if start and never_null(start):
                same = build.unguarded(left) == value
            case _:
                return (stmt,)
        if (
            not same
            or op not in _EXTREMES
            or build.unguarded(right) != best
            or type_of(left) != var.type
        ):
            return (stmt,)
        return (assign(line, var, ir.Form(_EXTREMES[op], (best, left))),)

    return rewrite_statements(body, rewrite)


def without_row_count(body: ir.Body, before: Sequence[ir.Stmt]) -> tuple[ir.Body, ir.Body]:
    """The body without the copy that `row_count` keeps of its count; and that copy."""
    match body[:2]:
        case (ir.Assign(_, count, ir.Op("+", left)), ir.Assign(_, ir.Ref(kept), source) as copy):
            if isinstance(count, ir.Ref) and count == left == source:
                rest = (body[0], *body[2:])
                unseen = kept not in reads_in(rest) and kept not in traverse.all_written(rest)
                starts = [integer(initial_value(before, var)) for var in (count.var, kept)]
                if unseen and starts == [0, 0] and count.var not in traverse.all_written(body[2:]):
                    return rest, (copy,)
    return body, ()

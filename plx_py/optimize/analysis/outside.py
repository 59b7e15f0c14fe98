"""What a function reads besides its arguments, for the warnings about an IMMUTABLE one."""

from __future__ import annotations

from collections.abc import Iterator

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import type_of, vocabulary

CLOCK, CHANCE, ZONE = "the clock", "random numbers", "the TimeZone setting"
_OF_CALLS = dict.fromkeys(("clock_timestamp", "now"), CLOCK) | dict.fromkeys(
    vocabulary(
        "random gen_random_uuid int_random str_random_below str_random_bytes str_random_token"
    ),
    CHANCE,
)
_WITH_ZONE = vocabulary(
    """time_wall time_offset time_instant time_from_wall time_abbreviation time_add time_strftime
    time_iso8601 time_to_s time_to_json time_from_fields"""
)
"""Their second argument is a zone, which is NULL for the connection's."""
_PRINTERS = vocabulary("printed printed_json as_jsonb to_json to_jsonb")
_WALLS = (ir.TIMESTAMP, ir.DATE)


def _is_instant(expr: ir.Expr) -> bool:
    return (type_of(expr) or "").startswith((ir.TIMESTAMPTZ, "pg_catalog.tstz"))


def _is_null(expr: ir.Expr) -> bool:
    return (
        _is_null(expr.operand) if isinstance(expr, ir.Cast) else expr == ir.Lit(None, type_of(expr))
    )


def _read_by(node: ir.Expr) -> str | None:
    match node:
        case ir.Call(name=name) if name in _OF_CALLS:
            return _OF_CALLS[name]
        case ir.Call("plruby" | "pg_catalog", name, (first, *others)):
            local = name in _WITH_ZONE and _is_null(others[0])
            return ZONE if local or (name in _PRINTERS and _is_instant(first)) else None
        case ir.Cast(operand, ir.TIMESTAMPTZ) if type_of(operand) in _WALLS:
            return ZONE
        case ir.Cast(operand, type) if type in (*_WALLS, ir.TEXT) and _is_instant(operand):
            return ZONE
        case ir.Op(op, left, right) if op != "AT TIME ZONE":
            mixed = any(
                _is_instant(a) and type_of(b) in _WALLS for a, b in ((left, right), (right, left))
            )
            return ZONE if mixed else None
    return None


def dependencies(function: ir.Function) -> Iterator[tuple[str, int]]:
    """The clock, chance and the time zone, each with a line that needs it."""
    for stmt in traverse.statements(function.body):
        for node in traverse.nodes(*traverse.expressions(stmt)):
            if found := _read_by(node):
                yield found, stmt.line

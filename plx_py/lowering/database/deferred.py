"""Calls of functions that do not exist yet, which `check_function_bodies = off` allows.

The parameters' types are unknown, and a bigint would not fit an `int`. So the call is dynamic SQL
with constants for arguments, which the server reads as the types that it then finds.
"""

from __future__ import annotations

from collections.abc import Iterable

from plx_py import ir
from plx_py.ir import build
from plx_py.lowering.database import records
from plx_py.lowering.database.arguments import Operand, as_constant, operand_of
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import NIL, Value
from plx_py.types import Kind

Arguments = Iterable[tuple[str, Value]]
"""Each with what is written before it, such as `, rate => `."""

# COALESCE makes the server refuse a set, whose first row would pass for the value.
_BEFORE_VALUE = (
    "SELECT value, pg_catalog.pg_typeof(value) = 'pg_catalog.void'::pg_catalog.regtype AS is_void "
    "FROM (SELECT COALESCE("
)
_AFTER_VALUE = ") AS value OFFSET 0) AS result"
# Void is nil, but no helper can take it: the server drops such an argument from a call.
_NIL = ir.Dynamic(build.text("SELECT NULL::pg_catalog.text AS value"))


def run(c: Context, keyword: str, name: str, arguments: Arguments) -> Value:
    """`SELECT name(...)` or `CALL name(...)`, for its effect."""
    c.emit(ir.Run(c.line, _statement(c, f"{keyword} ", name, arguments, "")))
    return NIL


def value(c: Context, name: str, arguments: Arguments) -> Value:
    """The function's result, as a value without a type."""
    record = ir.Var("row", ir.RECORD)
    query = _statement(c, _BEFORE_VALUE, name, arguments, _AFTER_VALUE)
    c.emit(ir.Run(c.line, query, (record,)))
    is_void = ir.Field(ir.Ref(record), "is_void", ir.BOOLEAN)
    c.emit(ir.If(c.line, is_void, (ir.Run(c.line, _NIL, (record,)),)))
    result = records.column_in(record, "value", None)
    result.stable = True
    return result


def _statement(c: Context, before: str, name: str, arguments: Arguments, after: str) -> ir.Dynamic:
    pieces: list[ir.Expr] = [build.text(f"{before}{name}(")]
    using: list[ir.Expr] = []
    for prefix, argument in arguments:
        operand = operand_of(c, argument)
        pieces.append(build.text(prefix))
        if _is_constant(operand) and "VARIADIC" not in prefix:
            pieces.append(as_constant(operand, bare=True))
        else:
            using.append(operand.expr)
            pieces.append(build.text(f"${len(using)}"))
    return ir.Dynamic(build.concatenation([*pieces, build.text(f"){after}")]), tuple(using))


def _is_constant(operand: Operand) -> bool:
    """As a constant, the JSON string "1" would become a number."""
    kinds = (Kind.NIL, Kind.STRING, Kind.INTEGER, Kind.FLOAT, Kind.ARRAY)
    return operand.kind in kinds and operand.type != ir.JSONB

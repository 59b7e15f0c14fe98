"""What lowered code does beyond its own variables."""

from __future__ import annotations

from collections.abc import Iterator

from plx_py import ir
from plx_py.ir import traverse

PLACEHOLDER = "routine "
"""Starts the text of the command that stands for a routine's call."""


def _query(stmt: ir.Stmt) -> object:
    return stmt.query if isinstance(stmt, (ir.Run, ir.ForQuery, ir.ReturnQuery)) else None


def _volatile_calls(stmt: ir.Stmt) -> Iterator[ir.Call]:
    nodes = traverse.nodes(*traverse.expressions(stmt))
    return (node for node in nodes if isinstance(node, ir.Call) and node.volatility == "volatile")


def change_database(body: ir.Body) -> bool:
    for stmt in traverse.statements(body):
        query = _query(stmt)
        if isinstance(query, ir.Dynamic) or (isinstance(query, ir.Sql) and not query.plain):
            return True
        if isinstance(stmt, ir.Command) and not str(stmt.sql.parts[0]).startswith(PLACEHOLDER):
            return True
        if any(call.schema != "plruby" and call.name != "random" for call in _volatile_calls(stmt)):
            return True
    return False


def reach_out(body: ir.Body) -> bool:
    """Whether running the code twice could show, or give another result."""
    return any(
        _query(stmt)
        or isinstance(stmt, (ir.Command, ir.ReturnNext))
        or (isinstance(stmt, ir.Raise) and stmt.level != "EXCEPTION")
        or any(_volatile_calls(stmt))
        for stmt in traverse.statements(body)
    )

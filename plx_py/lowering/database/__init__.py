"""Queries, SQL functions and triggers: what the core asks of them."""

from __future__ import annotations

from plx_py import ir
from plx_py.catalog import SqlType
from plx_py.lowering.context import Context
from plx_py.lowering.values import Value
from plx_py.syntax import ast


def begin(c: Context) -> None:
    """Called at the start of each round. NEW and OLD may go into `c.unit.constants`."""


def call_function(c: Context, node: ast.Call, schema: str | None, void: bool) -> Value:
    """A call or a bare name that is not Ruby's. The arguments are not lowered yet."""
    raise c.refuse(f'undefined local variable or method "{node.name}"', sqlstate="42883")


def assigned_value(c: Context, node: ast.Assign) -> Value | None:
    """The value of an assignment, if it is a SQL literal that must be kept as one."""
    return None


def annotate(c: Context, subject: ast.Const, type: SqlType) -> bool:
    """Take `NEW #:: orders`, or say that the subject is an ordinary constant."""
    return False


def trigger_result(c: Context, value: Value) -> ir.Expr:
    """What a trigger function returns."""
    raise c.refuse("triggers are not supported")


def whole_row(c: Context, value: Value, type: SqlType) -> ir.Expr | None:
    """A row's own record, if it can be returned or emitted as this type just as it is."""
    return None


def hint_for(name: str) -> str | None:
    """The hint for an unknown constant or global, such as the older PL/Ruby's `$_TD`."""
    return None

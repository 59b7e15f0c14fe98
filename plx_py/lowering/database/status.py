"""`found?` and `row_count`. plpgsql's own are changed by loops and calls, so we keep ours."""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.state.context import Context, lasting
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.values import NIL, Value, boolean, scalar
from plx_py.syntax import ast

_COUNT: Memo[None, ir.Expr | None] = Memo()


def _variable(c: Context) -> ir.Expr | None:
    """Where the count is kept, if the body may ask for it."""
    asked = c.mentions("found?", "row_count")
    return c.memo(_COUNT).setdefault(None, lasting("row_count", ir.BIGINT) if asked else None)


def is_counted(c: Context) -> bool:
    return _variable(c) is not None


def note_count(c: Context, count: ir.Expr) -> None:
    if variable := _variable(c):
        c.assign(variable, count)


def count_rows(c: Context, *, wanted: bool) -> Value:
    """Note how many rows the statement just emitted took, and give the number if it is wanted."""
    if not wanted and not is_counted(c):
        return NIL
    count = ir.Var("count", ir.BIGINT) if wanted else _variable(c)
    var = count.var if isinstance(count, ir.Ref) else count
    assert isinstance(var, ir.Var)
    c.emit(ir.Diagnostics(c.line, ((var, "ROW_COUNT"),)))
    c.written.append(var)
    note_count(c, ir.Ref(var))
    return scalar(types.NATURAL, ir.Ref(var))


def status(c: Context, call: ast.Call, void: bool) -> Value:
    variable = _variable(c)
    if call.args or variable is None:
        raise c.refuse(f"{call.name} takes no arguments", sqlstate=diagnostics.UNDEFINED_METHOD)
    if call.name == "found?":
        return boolean(ir.Unary("IS TRUE", ir.Op(">", variable, build.integer(0))))
    return scalar(types.NATURAL, build.coalesce(variable, build.integer(0)))

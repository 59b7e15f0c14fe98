"""Rows whose columns a migration may change after CREATE.

A Row that a `*` gave also holds the whole of its record, as JSON and as text. The optimiser drops
whichever of its slots nothing reads.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, convert_members, converts
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.values import Value, members
from plx_py.types import Kind, Type

CHANGED: Fact[Hashable] = Fact()
"""The body changes a column of this name in such a Row, so that its whole is out of date."""
_OUTDATED = "this row has other columns than when the function was compiled; run plruby.recompile"


def has_whole(type: Type) -> bool:
    return type.kind == Kind.ROW and type.keys[-1:] == types.WHOLE_ROW[-1:]


def with_whole(type: Type, record: ir.Expr) -> tuple[Type, tuple[ir.Expr, ...]]:
    """The type of such a Row, and the slots that follow its columns'."""
    slots = (build.typed(build.helper(name, record)) for name in ("as_jsonb", "printed"))
    args = (*type.args, types.JSON, types.SYMBOL.or_nil)
    return types.make(Kind.ROW, args=args, keys=(*type.keys, *types.WHOLE_ROW)), tuple(slots)


def json_of(row: Value) -> ir.Expr:
    return row.slots[-3]


def text_of(row: Value) -> ir.Expr:
    return row.slots[-2]


def changed(c: Context, row: Type) -> list[Hashable]:
    columns = zip(types.listed(row).keys, row.args, strict=False)
    return [key for key, type in columns if type.holds_indirect or c.facts.knows(CHANGED, key)]


def check_columns(c: Context, json: ir.Expr, names: Sequence[Hashable]) -> None:
    """Raise unless a row has just these columns."""
    keys = ir.ArrayOf(tuple(build.text(str(name)) for name in names), f"{ir.TEXT}[]")
    differs = sql("NOT $0 ?& $1 OR $0 - $1 <> '{}'", c.cheap(json, ir.JSONB), keys)
    c.fail_if(differs, "PG::DatatypeMismatch", _OUTDATED)


def listed(c: Context, row: Value, *, checked: bool = True) -> Value:
    """A Row with only the columns that CREATE saw; anything else as it is."""
    if not has_whole(row.type):
        return row
    type = types.listed(row.type)
    if checked:
        check_columns(c, json_of(row), type.keys)
    return row.but(type, (*row.slots[:-3], row.slots[-1]))


def as_json(c: Context, row: Value) -> ir.Expr:
    """The record's own JSON, but for what was changed, and for what Ruby spells otherwise."""
    whole, stale = json_of(row), changed(c, row.type)
    for key, part in zip(types.listed(row.type).keys, members(c, row), strict=False):
        if key in stale or part.type.holds(Kind.FLOAT):
            item = convert(c, part, types.JSON).expr
            pair = build.builtin("jsonb_build_object", build.text(str(key)), item)
            whole = ir.Op("||", whole, pair, type=ir.JSONB)
    return whole


@converts("Row", "Row")
def _between_rows(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    return convert_members(c, value if has_whole(to) else listed(c, value), to)

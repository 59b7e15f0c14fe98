"""Untyped values and rows inside a collection.

No SQL array can be declared to hold them, so their type is *erased*: they are stored as JSON. The
place that stores them also leaves the last one in a *model* variable, whose SQL type turns the JSON
back into the value.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context, new_slot
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.facts import Fact, Memo, Note
from plx_py.lowering.state.values import Value, compound, is_nil, members
from plx_py.types import Kind, Type
from plx_py.types.details import Erased, ErasedMix, KnownFields

_RESTORED: Fact[Erased] = Fact()
"""Values that are erased so are restored somewhere, and need their model."""
COMPUTES_WITH_MIX: Fact[()] = Fact()
"""The body computes with a value of type `ERASED_MIX`."""
_MODELS: Memo[Hashable, ir.Expr] = Memo()
FILLED: Note[ir.Var, bool] = Note()
"""The record variables that surely have their structure."""


def is_erased(value: Value) -> bool:
    return isinstance(value.type.detail, Erased)


def _holds_untyped(type: Type) -> bool:
    if type.kind in (Kind.TUPLE, Kind.SHAPE):
        return not type.nil and any(map(_holds_untyped, type.args))
    return type.kind in (Kind.UNTYPED, Kind.OPEN_ROW)


def erase(c: Context, item: Value) -> Value:
    """A settled item, in the form in which a collection takes it."""
    if not _holds_untyped(item.type):
        return item
    if item.kind in (Kind.TUPLE, Kind.SHAPE):
        parts = [erase(c, part) for part in members(c, item)]
        whole = compound(item.type.but(args=tuple(part.type for part in parts)), parts)
        whole.shares |= item.shares
        return whole
    is_row = item.kind == Kind.OPEN_ROW
    fresh = new_slot("model", ir.RECORD if is_row else types.UNTYPED_SQL, "temp")
    model = c.memo(_MODELS).setdefault(c.site(), fresh)
    erased = Erased(model, is_row, item.type.detail_as(KnownFields))
    if c.facts.knows(_RESTORED, erased):
        copy = c.statements(lambda: c.assign(model, item.expr))
        c.point.body += (
            (ir.If(c.line, build.negate(is_nil(item)), copy),) if item.type.nil else copy
        )
    json = convert(c, item, types.OPAQUE)
    return c.settle(Value(types.erased(erased).but(nil=item.type.nil), json.slots, item.shares))


def restore(c: Context, value: Value) -> Value:
    """An erased value that is not nil, as it was before it was stored."""
    erased = value.type.detail
    assert isinstance(erased, Erased)
    c.facts.learn(_RESTORED, erased)
    if erased.is_row:
        record = ir.Ref(ir.Var("row", ir.RECORD))
        c.assign(record, build.helper("row_like", erased.model, value.expr))
        c.notes(FILLED)[record.var] = True
        type = types.make(Kind.OPEN_ROW, args=(types.RECORD,), detail=erased.fields)
        restored = Value(type, (record, build.TRUE))
    else:
        restored = c.temps(types.UNTYPED.not_nil, "item")
        args = (value.expr, erased.model)
        c.assign(restored.expr, build.helper("any_from_json", *args))
    restored.shares = value.shares | sharing.DETACHED
    return restored


def as_json(c: Context, value: Value) -> Value:
    """An erased scalar as the JSON that it is stored as, which raises if that has another class."""
    c.facts.learn(COMPUTES_WITH_MIX)
    return convert(c, value, types.ERASED_MIX) if is_erased(value) else value


def restored_or_null(
    c: Context, value: Value, type: str, make: Callable[[Value], ir.Expr]
) -> ir.Expr:
    """`make(restored)`, in a statement that is not planned for nil, when there may be no model."""
    value, result = c.settle(value), c.temp(type)
    body = c.statements(lambda: c.assign(result, make(restore(c, value))))
    c.emit(
        ir.If(c.line, is_nil(value), c.statements(lambda: c.assign(result, build.null(type))), body)
    )
    return result


@converts("Json", "Json")
def _losing_model(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    erased = value.type.detail
    computed_with = isinstance(to.detail, ErasedMix) and c.facts.knows(COMPUTES_WITH_MIX)
    if not isinstance(erased, Erased) or erased.is_row or not computed_with:
        return value.slots
    return (restored_or_null(c, value, ir.JSONB, lambda item: convert(c, item, to).expr),)

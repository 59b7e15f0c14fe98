"""Untyped values and rows inside a collection.

No SQL array can be declared to hold them, so their type is *erased*: they are stored as JSON. The
place that stores them also leaves the last one in a *model* variable, whose SQL type turns the JSON
back into the value.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context, new_slot
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.values import Value, compound, is_nil, members
from plx_py.types import Erased, Type


def is_erased(value: Value) -> bool:
    return isinstance(value.type.static, Erased)


def _holds_untyped(type: Type) -> bool:
    if type.kind in ("Tuple", "Struct"):
        return not type.nil and any(map(_holds_untyped, type.args))
    return type.kind in ("Untyped", "OpenRow")


def erase(c: Context, item: Value) -> Value:
    """A settled item, in the form in which a collection takes it."""
    if not _holds_untyped(item.type):
        return item
    if item.kind in ("Tuple", "Struct"):
        parts = [erase(c, part) for part in members(c, item)]
        whole = compound(item.type.but(args=tuple(part.type for part in parts)), parts)
        whole.shares |= item.shares
        return whole
    is_row = item.kind == "OpenRow"
    fresh = new_slot("model", ir.RECORD if is_row else types.UNTYPED_SQL, "temp")
    model = cast(ir.Expr, c.facts.cache.setdefault(("model", c.site()), fresh))
    erased = Erased(model, is_row, item.type.static if is_row else None)
    if erased in c.facts.flags:
        copy = c.statements(lambda: c.assign(model, item.expr))
        c.body += (ir.If(c.line, build.negate(is_nil(item)), copy),) if item.type.nil else copy
    json = convert(c, item, types.OPAQUE)
    return c.settle(Value(erased.type.but(nil=item.type.nil), json.slots, item.shares))


def restore(c: Context, value: Value) -> Value:
    """An erased value that is not nil, as it was before it was stored."""
    erased = value.type.static
    assert isinstance(erased, Erased)
    c.facts.learn(erased)
    if erased.is_row:
        record = ir.Ref(ir.Var("row", ir.RECORD))
        c.assign(record, ir.Call("plruby", "row_like", (erased.model, value.expr), (), "stable"))
        c.facts.cache["filled", record.var] = True
        type = types.make("OpenRow", args=(types.RECORD,), static=erased.fields)
        restored = Value(type, (record, build.TRUE))
    else:
        restored = c.temps(types.UNTYPED.not_nil, "item")
        args = (value.expr, erased.model)
        c.assign(restored.expr, ir.Call("plruby", "any_from_json", args, (), "stable"))
    restored.shares = value.shares | sharing.DETACHED
    return restored


def as_json(c: Context, value: Value) -> Value:
    """An erased scalar as the JSON that it is stored as, which raises if that has another class."""
    c.facts.learn(types.ERASED_MIX)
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
    erased = value.type.static
    computed_with = to.static == types.ERASED_MIX.static and types.ERASED_MIX in c.facts.flags
    if not isinstance(erased, Erased) or erased.is_row or not computed_with:
        return value.slots
    return (restored_or_null(c, value, ir.JSONB, lambda item: convert(c, item, to).expr),)

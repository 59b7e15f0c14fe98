"""Ruby's Ranges on their way out to SQL, as the text of a range of any type."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.objects import arrays
from plx_py.lowering.state.alternatives import alternatives
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import converts, unless_nil
from plx_py.lowering.state.values import Value, is_nil, members
from plx_py.types import Kind, Type

_OWN_TYPES = {
    Kind.INTEGER: "int8range",
    Kind.FLOAT: "numrange",
    Kind.DECIMAL: "numrange",
    Kind.DATE: "daterange",
    Kind.TIME: "tstzrange",
    Kind.ZONED_TIME: "tstzrange",
}


def own_type(type: Type) -> str:
    """The SQL type that suits a Range."""
    kinds = [end.kind for end in type.args[:2] if end.kind in _OWN_TYPES]
    kinds.sort(key=lambda kind: kind == Kind.FLOAT)  # It may only stand for an open end.
    return f"pg_catalog.{_OWN_TYPES[kinds[0]]}" if kinds else ir.TEXT


def _end(c: Context, end: Value) -> ir.Expr:
    if c.general and end.type.indirect:
        end = c.general.plain(c, end)
    if not end.slots:
        return build.text("")
    if end.kind == Kind.FLOAT:  # It may be an Integer that met an infinite end.
        whole = build.helper("flo_to_s", end.expr)
        trimmed = build.builtin("regexp_replace", whole, build.text("[.]0$"), build.text(""))
        return build.coalesce(trimmed, build.text(""))
    return build.helper("printed", end.slots[0])


def is_range(type: Type) -> bool:
    return {Kind.RANGE in (each.kind, each.mapped) for each in types.members(type)} == {True}


def spelled(c: Context, value: Value) -> ir.Expr | None:
    """None unless it is a Range, or an Array of them."""
    if value.kind == Kind.UNION and is_range(value.type):
        texts = (_unless_absent(c, each) for each in alternatives(c.settle(value)))
        return build.coalesce(*texts)
    if value.type.mapped == Kind.RANGE:
        return build.helper("printed", value.expr)
    if value.kind == Kind.RANGE:
        value = c.settle(value)
        low, high, exclusive = members(c, value)
        text: ir.Expr = build.helper(
            "range_text", _end(c, low), _end(c, high), exclusive.expr, type=ir.TEXT
        )
        return unless_nil(value, (text,))[0]
    if value.kind not in (Kind.ARRAY, Kind.TUPLE) or not value.type.args:
        return None
    if not all(map(is_range, value.type.args)):
        return None
    value, text = c.settle(value), c.temp(ir.TEXT, "ranges")
    c.assign(text, build.text(""))

    def add(item: Value) -> None:
        piece = build.coalesce(spelled(c, item) or build.text(""), build.text("empty"))
        c.assign(text, build.concatenation([text, build.text(","), piece]))

    if value.kind == Kind.ARRAY:
        arrays.walk(c, value, add)
    for item in members(c, value) if value.kind == Kind.TUPLE else ():
        add(item)
    inside = build.builtin("substr", text, build.integer(2))
    return unless_nil(value, (build.concatenation([build.text("{"), inside, build.text("}")]),))[0]


def _unless_absent(c: Context, value: Value) -> ir.Expr:
    return build.case(build.negate(is_nil(value)), spelled(c, value) or build.text(""))


@converts("Range Array Tuple", "Other")
def _to_range(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if to.mapped != (Kind.RANGE if value.kind == Kind.RANGE else Kind.ARRAY):
        return None
    if value.kind == Kind.ARRAY and value.type.element is types.NEVER:
        return unless_nil(value, (ir.Lit("{}", to.sql),))
    text = spelled(c, value)
    return None if text is None else (build.cast(text, to.sql),)

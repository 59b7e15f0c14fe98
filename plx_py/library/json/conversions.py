"""Converting Ruby values to JSON, and JSON to Ruby values with a check at run time."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from functools import reduce

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.control import branches
from plx_py.lowering.objects import arrays, rows
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil, utf8
from plx_py.lowering.state.values import NIL, Value, members
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind, Type

JSON_NULL = ir.Lit("null", ir.JSONB)
ITEMS = types.array(types.JSON)
PAIRS = types.hash_of(types.STRING, types.JSON)
_SPELLED_BY_SQL = (
    Kind.INTEGER,
    Kind.BIG,
    Kind.DECIMAL,
    Kind.STRING,
    Kind.SYMBOL,
    Kind.BOOLEAN,
    Kind.DATE,
    Kind.TIME,
    Kind.ENUM,
)
_MOST_ARGUMENTS = 100
_CHECKED = {
    Kind.STRING: ("json_as_text", ir.TEXT),
    Kind.SYMBOL: ("json_as_text", ir.TEXT),
    Kind.INTEGER: ("json_as_int", ir.BIGINT),
    Kind.FLOAT: ("json_as_float", ir.FLOAT),
    Kind.DECIMAL: ("json_as_decimal", ir.NUMERIC),
    Kind.BOOLEAN: ("json_as_bool", ir.BOOLEAN),
}


def nil_for_null(expr: ir.Expr) -> ir.Expr:
    return ir.Form("NULLIF", (expr, JSON_NULL))


def jsonb(c: Context, value: Value) -> ir.Expr:
    """Any value as a JSON slot."""
    return value.expr if value.kind == Kind.JSON else convert(c, value, types.JSON).expr


def key_names(type: Type) -> list[str]:
    """The keys of a Shape or a Row, as JSON spells them."""
    return [str(key[1] if isinstance(key, tuple) else key) for key in type.keys]


def _constant(value: Value) -> str | None:
    """The JSON text of a literal."""
    if value.kind in (Kind.TUPLE, Kind.SHAPE) and value.parts is not None:
        items = ["null" if part is NIL else _constant(part) for part in value.parts]
        if None in items:
            return None
        if value.kind == Kind.TUPLE:
            return f"[{', '.join(map(str, items))}]"
        keys = (json.dumps(key, ensure_ascii=False) for key in key_names(value.type))
        return f"{{{', '.join(f'{key}: {item}' for key, item in zip(keys, items, strict=True))}}}"
    known = value.expr.value if not value.type.indirect and isinstance(value.expr, ir.Lit) else None
    if value.kind == Kind.FLOAT and isinstance(known, float):
        return repr(known) if math.isfinite(known) and "e" not in repr(known) else None
    if value.kind in (Kind.INTEGER, Kind.STRING, Kind.SYMBOL, Kind.BOOLEAN) and known is not None:
        return json.dumps(known, ensure_ascii=False)
    return None


def _is_spelled_by_sql(type: Type) -> bool:
    if type.kind == Kind.ARRAY:
        return bool(type.element.sql) and _is_spelled_by_sql(type.element)
    return type.kind == Kind.JSON or type.kind in _SPELLED_BY_SQL


def argument(c: Context, value: Value) -> ir.Expr:
    """A value as jsonb_build_object and jsonb_build_array take it."""
    return value.expr if _is_spelled_by_sql(value.type) else jsonb(c, value)


def _built(c: Context, value: Value) -> ir.Expr:
    if any(not arg.sql for arg in value.type.args) or value.parts is None:
        value = c.settle(value)
    args = [argument(c, part) for part in members(c, value.but(value.type.not_nil))]
    if value.kind != Kind.TUPLE:
        keys = map(build.text, key_names(value.type))
        args = [expr for pair in zip(keys, args, strict=True) for expr in pair]
    name = "jsonb_build_array" if value.kind == Kind.TUPLE else "jsonb_build_object"
    starts = range(0, len(args) or 1, _MOST_ARGUMENTS)
    chunks: Iterator[ir.Expr] = (
        build.builtin(name, *args[start : start + _MOST_ARGUMENTS]) for start in starts
    )
    whole = reduce(lambda left, right: ir.Op("||", left, right, type=ir.JSONB), chunks)
    return unless_nil(value, (whole,))[0]


def _unless_nil(c: Context, value: Value, make: Callable[[Value], Value]) -> Value:
    """For a conversion that runs Ruby code, which must not see the value's place."""
    value = c.settle(Value(value.type, value.slots))
    present = value.but(value.type.not_nil)
    return branches.choose(c, branches.nil_cond(c, value), lambda: NIL, lambda: make(present))


def _object(c: Context, value: Value) -> Value:
    keys = c.settle(dispatch.send(c, value, "keys"))
    if keys.type.element.kind not in (Kind.STRING, Kind.SYMBOL, Kind.NEVER):
        keys = inline.ruby(c, "keys.map { |key| key.to_s }", {"keys": keys})
    keys = c.settle(convert(c, keys, types.array(types.STRING)))
    items = convert(c, dispatch.send(c, value, "values"), ITEMS)
    return Value(types.JSON, (build.typed(build.helper("json_hash", keys.expr, items.expr)),))


@converts("*", "Json")
def _to_json(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if (text := _constant(value)) is not None:
        return (ir.Lit(text, ir.JSONB),)
    if _is_spelled_by_sql(value.type):
        return (build.builtin("to_jsonb", value.expr),)
    match value.kind:
        case Kind.COMPOSITE | Kind.OTHER | Kind.DURATION:
            return (build.typed(build.helper("as_jsonb", value.expr)),)
        case Kind.IP:
            return (build.builtin("to_jsonb", value.expr),)
        case Kind.ROW if rows.has_whole(value.type):
            return unless_nil(value, (rows.as_json(c, value),))
        case Kind.FLOAT:
            dispatch.check_class_kept(c, value)
            return (build.typed(build.helper("json_of_float", value.expr)),)
        case Kind.TUPLE | Kind.SHAPE | Kind.ROW:
            return (_built(c, value),)
        case Kind.ARRAY:
            return (build.builtin("to_jsonb", convert(c, value, ITEMS).expr),)
        case Kind.HASH:
            return (_unless_nil(c, value, lambda present: _object(c, present)).expr,)
        case Kind.SET:
            return (jsonb(c, _unless_nil(c, value, lambda items: dispatch.send(c, items, "to_a"))),)
    return None


@converts("Json", " ".join(_CHECKED))
def _to_scalar(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    name, type = _CHECKED[to.kind]
    checked = build.typed(build.helper(name, value.expr))
    return (checked if type == to.sql else build.cast(checked, to.sql),)


@converts("Json", "Date Time Duration Enum Other")
def _from_string(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    if to.sql == "pg_catalog.json":
        return (build.cast(value.expr, to.sql),)
    if to.mapped == Kind.HASH:
        return (build.cast(build.helper("hstore_text", value.expr), to.sql),)
    text = build.typed(build.helper("json_as_text", value.expr))
    return (utf8(text) if to.sql == ir.BYTEA else build.cast(text, to.sql),)


@converts("Json", "Array")
def _to_array(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    items = Value(ITEMS.but(nil=to.nil), (build.typed(build.helper("json_elements", value.expr)),))
    return convert(c, items, to).slots


@converts("Json", "Tuple")
def _to_tuple(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    items = c.settle(convert(c, value, ITEMS))
    unequal = ir.Op("<>", arrays.length(items).expr, build.integer(len(to.args)))
    c.fail_if(unequal, "ArgumentError", f"expected an Array of {len(to.args)} elements")
    parts = [
        convert(c, arrays.element(c, items, build.integer(n)), arg)
        for n, arg in enumerate(to.args, 1)
    ]
    return (*(slot for part in parts for slot in part.slots), *unless_nil(items, (build.TRUE,)))


@converts("Json", "Hash")
def _to_hash(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    def pairs(present: Value) -> Value:
        return convert(c, inline.ruby(c, "__hash(keys, values)", {"self": present}), to)

    type = types.JSON.but(nil=value.type.nil)
    checked = Value(type, (build.typed(build.helper("json_as_hash", value.expr)),))
    return convert(c, _unless_nil(c, checked, pairs), to).slots

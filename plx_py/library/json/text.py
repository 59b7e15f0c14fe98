"""`JSON.parse`, `JSON.generate` and `to_json`."""

from __future__ import annotations

import json
from functools import reduce

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.json.conversions import jsonb, key_names
from plx_py.lowering.control import branches
from plx_py.lowering.objects import rows
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, members, scalar
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind, Type

MODULE = table("JSON.")
_SCALARS = {
    Kind.STRING: "to_json($0)::text",
    Kind.SYMBOL: "to_json($0)::text",
    Kind.INTEGER: "$0::text",
    Kind.BIG: "$0::text",
    Kind.BOOLEAN: "$0::text",
    Kind.FLOAT: "plruby.json_float_text($0)",
    Kind.COMPOSITE: "plruby.json_compact(plruby.printed_json($0))",
    Kind.OPEN_ROW: "plruby.json_compact(plruby.printed_json($0))",
}
_COLLECTIONS = {
    Kind.ARRAY: '"[#{map { |item| item.to_json }.join(",")}]"',
    Kind.SET: "to_a.to_json",
    Kind.QUERY: "to_a.to_json",
    Kind.HASH: '"{#{map { |key, value| "#{key.to_s.to_json}:#{value.to_json}" }.join(",")}}"',
}


@MODULE.python("parse parse!", "(String source, Boolean? symbolize_names: false)")
def _parse(c: Context, call: Send) -> Value:
    """A Symbol reads the String key, so `symbolize_names` changes nothing."""
    source = call.args[0].expr
    # Checking first is slow, and matters only to code that tells the error's class.
    if c.point.protected:
        source = build.typed(build.helper("json_checked", source))
    return scalar(types.JSON, build.typed(build.helper("json_parse", source)))


MODULE.ruby("parse parse!", "(Bytes source)", 'JSON.parse(source.force_encoding("UTF-8"))')
MODULE.ruby("load", "(String? source)", 'JSON.parse(source) unless source.nil? || source == ""')
MODULE.ruby("generate dump fast_generate", "(Any value)", "value.to_json")


@MODULE.python("pretty_generate", "(Any value)", keeps="value")
def _pretty(c: Context, call: Send) -> Value:
    compact = dispatch.send(c, call.args[0], "to_json")
    template = "plruby.json_indented($0, FALSE)" if c.is_modern else "plruby.json_pretty($0)"
    return dispatch.fill(c, template, types.JSON_TEXT, compact)


def _concatenated(parts: list[str | ir.Expr]) -> ir.Expr:
    exprs: list[ir.Expr] = []
    for part in parts:
        expr = build.text(part) if isinstance(part, str) else part
        if exprs and isinstance(expr, ir.Lit) and isinstance(last := exprs[-1], ir.Lit):
            exprs[-1] = build.text(f"{last.value}{expr.value}")
        else:
            exprs.append(expr)
    return reduce(lambda left, right: ir.Op("||", left, right), exprs)


def _compound(c: Context, value: Value) -> Value:
    items = [_generated(c, part).expr for part in members(c, value)]
    labels = [f"{json.dumps(key, ensure_ascii=False)}:" for key in key_names(value.type)]
    opening, closing = "[]" if value.kind == Kind.TUPLE else "{}"
    parts: list[str | ir.Expr] = [opening]
    for n, item in enumerate(items):
        parts += ["," * bool(n) + (labels[n] if labels else ""), item]
    return scalar(types.STRING, _concatenated([*parts, closing]))


def _with_floats(c: Context, text: ir.Expr) -> Value:
    modern = build.typed(build.helper("json_short_floats", text))
    return scalar(types.STRING, modern if c.is_modern else text)


def _generated(c: Context, value: Value) -> Value:
    """The JSON text of a settled value, with a local Hash in its own order."""
    if value.kind == Kind.NIL:
        return literal("null")
    if value.kind in (Kind.JSON, Kind.UNTYPED):
        return _with_floats(
            c, build.typed(build.helper("json_print", jsonb(c, value), build.FALSE))
        )
    if value.type.nil:
        present = value.but(value.type.not_nil)
        absent = branches.nil_cond(c, value)
        return branches.choose(c, absent, lambda: literal("null"), lambda: _generated(c, present))
    if value.type.indirect:
        return c.snapshot(dispatch.send(c, value, "to_json"))
    if value.kind in _SCALARS:
        dispatch.check_class_kept(c, value)
        text = sql(_SCALARS[value.kind], value.expr)
        return _with_floats(c, text) if value.kind == Kind.FLOAT else scalar(types.STRING, text)
    if value.kind in (Kind.TUPLE, Kind.SHAPE, Kind.ROW):
        return _compound(c, rows.listed(c, value))
    if value.kind in _COLLECTIONS:
        return c.snapshot(inline.ruby(c, _COLLECTIONS[value.kind], {"self": value}))
    return _generated(c, c.settle(dispatch.send(c, value, "to_s")))


def _to_json(c: Context, call: Send) -> Value:
    text = _generated(c, call.receiver)
    return text.but(types.JSON_TEXT) if text.kind == Kind.STRING else text


def _is_plain(type: Type) -> bool:
    spelled_otherwise = type.kind in (Kind.DECIMAL, Kind.TIME, Kind.ZONED_TIME, Kind.DURATION)
    return not spelled_otherwise and all(map(_is_plain, type.args))


def _as_json(c: Context, call: Send) -> Value:
    if not _is_plain(call.receiver.type):
        raise c.refuse(
            "as_json is not supported on a BigDecimal, a Time or a duration",
            hint="Spell it yourself, as with .to_s, .to_f or .iso8601.",
        )
    copy = convert(c, call.receiver, types.JSON)
    return Value(copy.type, copy.slots)


# A Tuple or a Shape would otherwise be viewed as a collection, whose mixed items lose their order.
for _kind in ("Object", Kind.TUPLE, Kind.SHAPE):
    table(_kind).python("to_json", "()", nil=True)(_to_json)
    table(_kind).python("as_json", "()", nil=True)(_as_json)

"""Operators with JSON on either side."""

from __future__ import annotations

import math

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.json.conversions import jsonb
from plx_py.library.json.methods import CLASS_TESTS
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value, boolean, is_nil, scalar
from plx_py.lowering.walk import dispatch
from plx_py.types import Kind

_ARITHMETIC = ("+", "-", "*", "/", "%", "**", "&", "|")
_ORDER = ("<", "<=", ">", ">=")
_EQUALITY = ("==", "!=", "===", "eql?")
_LIKE_JSON = (
    Kind.JSON,
    Kind.NIL,
    Kind.BOOLEAN,
    Kind.INTEGER,
    Kind.FLOAT,
    Kind.STRING,
    Kind.ARRAY,
    Kind.TUPLE,
)
_EQUATED = (*_LIKE_JSON, Kind.DECIMAL, Kind.HASH, Kind.SHAPE, Kind.ENUM, Kind.OTHER)


def operate(c: Context, call: Send) -> Value | None:
    """The value of a binary operator, or None to leave it to the class of its left side."""
    name = call.name
    if len(call.args) != 1 or call.block or name not in (*_ARITHMETIC, *_ORDER, *_EQUALITY, "<=>"):
        return None
    on_left = call.receiver.kind == Kind.JSON
    other = call.args[0] if on_left else call.receiver
    if other.kind == Kind.UNTYPED or (name == "===" and other.kind not in (*_EQUATED, Kind.SYMBOL)):
        return None
    if name in _EQUALITY:
        return _equality(c, dispatch.settled(c, call), other)
    if (name, other.kind) == ("<=>", Kind.SYMBOL):
        call = dispatch.settled(c, call)
        neither = build.both(is_nil(call.receiver), is_nil(call.args[0]))
        return scalar(types.INT4.or_nil, build.case(neither, build.integer(0)))
    if other.kind not in (*_LIKE_JSON, Kind.DECIMAL):
        return None
    if name == "*" and not on_left and other.kind in (Kind.ARRAY, Kind.TUPLE):
        call = dispatch.settled(c, call)
        return dispatch.dispatch(c, call.but(args=[convert(c, call.args[0], types.INTEGER)]))
    if name in _ARITHMETIC:
        if not on_left and other.kind not in (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL):
            return None
        return _arithmetic(c, dispatch.settled(c, call))
    call = dispatch.settled(c, call)
    if name == "<=>":
        sides = (_compared(c, call.receiver), _compared(c, call.args[0]))
        return scalar(types.INT4.or_nil, build.typed(build.helper("json_cmp", *sides)))
    return _order(c, call)


def _compared(c: Context, value: Value) -> ir.Expr:
    """JSON has no Infinity, so a number that is larger than any Float stands for it."""
    if value.kind != Kind.FLOAT or (
        isinstance(value.literal, float) and math.isfinite(value.literal)
    ):
        return jsonb(c, value)
    source = (
        "CASE WHEN abs($0) = 'Infinity' THEN to_jsonb(sign($0)::numeric * '1e999'::numeric) "
        "ELSE plruby.json_of_float(NULLIF(NULLIF($0, 'Infinity'), '-Infinity')) END"
    )
    return sql(source, value.expr)


def _equality(c: Context, call: Send, other: Value) -> Value:
    left, right = call.receiver, call.args[0]
    if other.kind not in _EQUATED:
        raise c.refuse(
            f"cannot compare JSON with {other.type.class_name}",
            sqlstate=diagnostics.TYPE_MISMATCH,
            detail=f"A {other.type.class_name} that is stored in JSON becomes a String.",
            hint="Compare it with a String, or convert it first, as with .to_sym or .to_date.",
        )
    if other.kind == Kind.NIL:
        test = is_nil(right if left.kind == Kind.NIL else left)
    else:
        sides = [_compared(c, left), _compared(c, right)]
        if call.name == "eql?":
            sides = [build.typed(build.helper("json_canonical", side)) for side in sides]
        op = "IS NOT DISTINCT FROM" if left.type.nil or right.type.nil else "="
        test = ir.Op(op, sides[0], sides[1])
    return boolean(build.negate(test) if call.name == "!=" else test)


def _order(c: Context, call: Send) -> Value:
    left, right = call.receiver, call.args[0]
    json, other = (left, right) if left.kind == Kind.JSON else (right, left)
    operands = (_compared(c, left), build.text(call.name), _compared(c, right))
    general = build.typed(build.helper("json_compare", *operands))
    if other.kind in types.NUMBERS:
        own = build.cast(json.expr, ir.FLOAT if other.kind == Kind.FLOAT else ir.NUMERIC)
    elif other.kind == Kind.STRING and not other.type.mixed:
        own = sql('($0 ->> 0) COLLATE "C"', json.expr)
    else:
        return boolean(general)
    quick: ir.Expr = ir.Op(call.name, *((own, other.expr) if json is left else (other.expr, own)))
    if other.kind in (Kind.FLOAT, Kind.DECIMAL) and other.literal is None:
        quick = build.both(quick, sql("$0 <> 'NaN'", other.expr))
    alike = sql(CLASS_TESTS["String" if other.kind == Kind.STRING else "Numeric"], json.expr)
    return boolean(build.case(build.both(alike, build.negate(is_nil(other))), quick, general))


def _arithmetic(c: Context, call: Send) -> Value:
    left, right, name = call.receiver, call.args[0], call.name
    json, other = (left, right) if left.kind == Kind.JSON else (right, left)
    if other.kind in (Kind.FLOAT, Kind.DECIMAL) or (other.kind, name) == (Kind.STRING, "+"):
        return _in_class_of(c, call, other)
    operands = (jsonb(c, left), build.text(name), jsonb(c, right))
    result: ir.Expr = build.typed(build.helper("json_compute", *operands))
    if name in ("+", "-", "*") and other.kind == Kind.JSON:
        result = build.typed(build.helper("json_arithmetic", *operands))
    elif name in ("+", "-", "*") and other.kind == Kind.INTEGER:
        sides = (build.cast(left.expr, ir.NUMERIC), build.cast(right.expr, ir.NUMERIC))
        exact = build.builtin("to_jsonb", ir.Op(name, *sides), type=ir.JSONB)
        whole = build.both(sql(CLASS_TESTS["Integer"], json.expr), build.negate(is_nil(other)))
        result = build.case(whole, exact, result)
    shares = sharing.joined(left.shares, right.shares)
    if other.kind == Kind.INTEGER:  # Of these, only `array * count` gives an object with parts.
        repeated = sharing.under(sharing.REPEATED, sharing.ANY) | sharing.copied(json.shares)
        shares = repeated if name == "*" else sharing.NOTHING
    return Value(json.type.not_nil, (result,), shares)


def _in_class_of(c: Context, call: Send, other: Value) -> Value:
    """A Float, a BigDecimal or a String on one side decides the class of the result."""
    type = {"Float": types.FLOAT, "BigDecimal": types.DECIMAL, "String": types.STRING}[other.kind]
    if call.receiver.kind != Kind.JSON:
        return dispatch.dispatch(c, call.but(args=[convert(c, call.args[0], type)]))
    checked = build.typed(build.helper("json_operand", call.receiver.expr, build.text(call.name)))
    receiver = c.settle(Value(types.JSON.not_nil, (checked,)))
    return dispatch.dispatch(c, call.but(receiver=convert(c, receiver, type)))

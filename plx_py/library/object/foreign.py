"""Other SQL types, seen as Active Record sees them. `Type.mapped` says as what.

A value stays in its SQL type until a method needs the view, so it goes back to SQL unchanged.
"""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql, subquery
from plx_py.lowering.objects import boundary
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.tables import Send, responds, table
from plx_py.lowering.state.values import Value, scalar
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind, Type
from plx_py.types.sql_mapping import view_of

OTHER = table("Other", "Comparable")
_CLOCK_PARTS = ("hour", "min", "sec", "usec", "strftime", "seconds_since_midnight")
_ON_THE_VALUE = frozenset(
    "to_s inspect nil? ! != dup clone deep_dup freeze itself tap then yield_self present? presence "
    "in? presence_in is_a? kind_of? __is_a? instance_of? respond_to? try try! to_json as_json "
    "to_param".split()
)
_ORDER = ("<", "<=", ">", ">=", "<=>")
_ENDS = {"begin": 0, "first": 0, "end": 1, "last": 1}


def _as_ruby(c: Context, call: Send) -> Value | None:
    """An enum or a uuid is a String, and a time one on 2000-01-01."""
    value = call.receiver
    if value.kind == Kind.ENUM or value.type.mapped == Kind.STRING:
        return convert(c, value, types.STRING) if responds(types.STRING, call.name) else None
    if value.type.sql == "time without time zone" and call.name in _CLOCK_PARTS:
        return Value(types.LOCAL_TIME, (ir.Op("+", ir.Lit("2000-01-01", ir.DATE), value.expr),))
    return None


table("Enum").views(_as_ruby)
OTHER.views(_as_ruby)


def _is_sqls(c: Context, call: Send) -> bool:
    """Whether the server's own operator serves: on two of one type, or with a literal of it."""
    own = call.receiver.type
    if own.mapped == Kind.IP or call.name not in ("==", *_ORDER) or len(call.args) != 1:
        return False
    other = call.args[0]
    spelled = other.kind == Kind.STRING and other.literal is not None and own.mapped != Kind.BYTES
    return spelled or other.kind in (Kind.NIL, Kind.UNTYPED) or other.type.sql == own.sql


@OTHER.intercepts
def _intercept(c: Context, call: Send) -> Value | None:
    value, name = call.receiver, call.name
    if value.kind != Kind.OTHER:
        if value.kind == Kind.UNTYPED or not (view := view_of(call.args[0].type)):
            return None
        if name == "==" and value.kind == Kind.RANGE:
            return dispatch.send(c, call.args[0], name, value)
        same = value.type.class_name == view.class_name
        return (
            dispatch.dispatch(c, call.but(args=[convert(c, call.args[0], view)])) if same else None
        )
    mapped, view = value.type.mapped, view_of(value.type)
    if mapped == Kind.STRING and name == "class":
        view = types.STRING
    if view is None or name in _ON_THE_VALUE or _is_sqls(c, call):
        return None
    if value.type.nil:
        return dispatch.split_on_nil(c, call)
    call = dispatch.settled(c, call)
    if mapped == Kind.RANGE and (result := _of_range(c, call, view)) is not None:
        return result
    if mapped == Kind.HASH and name == "[]" and [arg.kind for arg in call.args] == [Kind.STRING]:
        return dispatch.fill(
            c, "to_jsonb($0) ->> $1", types.STRING.or_nil, call.receiver, *call.args
        )
    return dispatch.dispatch(c, call.but(receiver=convert(c, call.receiver, view)))


def _of_range(c: Context, call: Send, view: Type) -> Value | None:
    """The view has nil for an open end, where Active Record has an infinite one."""
    names = {"self": call.receiver, **dict(zip(("other",), call.args, strict=False))}
    if call.name in ("==", "eql?"):
        same = "self.begin == other.begin && self.end == other.end"
        return inline.ruby(
            c, f"other.is_a?(Range) && {same} && exclude_end? == other.exclude_end?", names
        )
    if call.name not in _ENDS or call.args or call.block:
        return None
    last = _ENDS[call.name]
    end = dispatch.send(c, convert(c, call.receiver, view), ("begin", "end")[last])
    if end.kind == Kind.INTEGER:
        return inline.ruby(c, f"value || {'' if last else '-'}Float::INFINITY", {"value": end})
    if end.kind not in (Kind.DATE, Kind.TIME, Kind.DECIMAL, Kind.FLOAT) or (
        end.kind == Kind.TIME and c.is_modern
    ):
        return end
    infinite = ir.Lit("infinity" if last else "-infinity", end.type.sql)
    return scalar(end.type.not_nil, build.coalesce(end.expr, infinite))


@converts("Other", "Range Array Hash Bytes IPAddr")
def _to_view(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    view, declared = view_of(value.type), value.type.declared
    if view is None or view.kind != to.kind or declared is None:
        return None
    value = c.settle(value)
    slots: tuple[ir.Expr, ...] = value.slots
    if to.kind == Kind.RANGE and declared.inner:
        ends = (build.helper("range_low", value.expr), build.helper("range_high", value.expr))
        exclusive = sql("NOT upper_inc($0)", value.expr)
        slots = (
            *(boundary.from_sql(end, declared.inner).expr for end in ends),
            *unless_nil(value, (exclusive, build.TRUE)),
        )
    elif to.kind == Kind.ARRAY:
        slots = unless_nil(
            value, (ir.Form("ARRAY", (subquery("SELECT pg_catalog.unnest($0)", value.expr),)),)
        )
    elif to.kind == Kind.HASH:
        json = Value(types.JSON.but(nil=value.type.nil), (build.builtin("to_jsonb", value.expr),))
        slots = convert(c, json, view).slots
    elif to.kind == Kind.IP:
        slots = (sql("network($0)::inet", value.expr),)
    return convert(c, Value(view.but(nil=value.type.nil), slots), to).slots


def _with_range(a: Type, b: Type) -> Type | None:
    column, own = (a, b) if a.kind == Kind.OTHER else (b, a)
    view = view_of(column) if column.mapped == Kind.RANGE else None
    return view and types.join(view, own)


types.JOINS[frozenset((Kind.OTHER, Kind.RANGE))] = _with_range


@converts("Hash Shape", "Other")
def _to_hstore(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    return convert(c, convert(c, value, types.JSON), to).slots if to.mapped == Kind.HASH else None


@converts("Bytes IPAddr", "Other")
def _from_view(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if to.mapped != value.kind:
        return None
    return value.slots if to.sql == value.type.sql else (build.cast(value.expr, to.sql),)

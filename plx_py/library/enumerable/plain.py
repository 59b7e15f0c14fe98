"""Arrays of plain values, which a helper or the server can take whole."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.state import sharing
from plx_py.lowering.state.blocks import Native
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, boolean, scalar, tuple_of
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind, Type

_PLAIN = (Kind.INTEGER, Kind.STRING, Kind.SYMBOL, Kind.DATE)
"""The kinds that are truthy, and equal in SQL exactly where they are in Ruby."""
_SIFTS = {"&": "common", "intersection": "common", "-": "except", "difference": "except"}


def _element(value: Value) -> Type | None:
    """Of an Array, or a literal one, that is not nil and holds one plain kind."""
    type = types.as_array(value.type) if value.kind == Kind.TUPLE else value.type
    if type.kind != Kind.ARRAY or type.nil or type.element.kind not in _PLAIN:
        return None
    alike = all(arg.kind in (type.element.kind, Kind.NIL) for arg in value.type.args)
    return type.element if alike and not (type.element.mixed or type.element.indirect) else None


def bytewise(array: ir.Expr, element: Type) -> ir.Expr:
    return ir.Unary('COLLATE "C"', array) if element.sql == ir.TEXT else array


def _alike(c: Context, call: Send) -> tuple[Type, ir.Expr, ir.Expr] | None:
    """The receiver and the one argument as Arrays of one type."""
    if len(call.args) != 1 or call.splat or call.args[0].type.nil:
        return None
    own, other = _element(call.receiver), _element(call.args[0])
    if own is None or other is None or own.kind != other.kind:
        return None
    call, type = dispatch.settled(c, call), types.array(types.unite(own, other))
    left, right = (c.settle(convert(c, each, type)).expr for each in (call.receiver, *call.args))
    return type, bytewise(left, type.element), right


def _made_by(value: Value, helper: str) -> tuple[ir.Expr, ...] | None:
    made = value.slots[0] if len(value.slots) == 1 else None
    is_it = isinstance(made, ir.Call) and (made.schema, made.name) == ("plruby", helper)
    return made.args if is_it and isinstance(made, ir.Call) else None


@table("Array").intercepts
def _whole(c: Context, call: Send) -> Value | None:
    name, array = call.name, call.receiver
    if array.kind != Kind.ARRAY:
        return None
    if call.block:
        return _in_twos(c, call) if name == "each_cons" else None
    if array.type.nil and name in ("-", "difference", "intersection"):
        call = dispatch.settled(c, call)
        array = c.settle(dispatch.not_nil(c, call.receiver, "NoMethodError", name))
        return dispatch.dispatch(c, call.but(receiver=array))
    if (element := _element(array)) is None:
        return None
    if call.args:
        return _with_other(c, call, element)
    if name == "any?" and (operands := _made_by(array, "ary_common")):
        return boolean(build.typed(build.helper("ary_meets", *operands)))
    if name == "any?" and not element.nil:
        return boolean(sql("cardinality($0) > 0", array.expr))
    if name == "sum" and (operands := _made_by(array, "int_digits")):
        number = c.cheap(operands[0], ir.BIGINT)
        total = build.typed(build.helper("int_digit_sum", number, operands[1]))
        return scalar(types.NATURAL, total)
    if name == "uniq":
        kept = build.helper("ary_uniq", bytewise(array.expr, element), type=array.type.slots[0])
        return Value(array.type, (kept,), sharing.copied(array.shares))
    return None


def _in_twos(c: Context, call: Send) -> Value | None:
    """`each_cons(2)` of values that cannot change needs no window."""
    array = call.receiver.type
    if [arg.literal for arg in call.args] != [2] or call.splat or array.nil:
        return None
    if array.element.mutable or array.element is types.NEVER:
        return None

    def give(*items: Value) -> Value:
        return call.yields.call(c, convert(c, tuple_of(*items), array), void=True)

    source = (
        "before = __at(0); each_with_index { |x, i| yield before, x if i > 0; before = x }; self"
    )
    return inline.ruby(c, source, {"self": c.settle(call.receiver)}, Native(give), void=call.void)


def _with_other(c: Context, call: Send, element: Type) -> Value | None:
    name = call.name
    item = call.args[0]
    if name == "count" and len(call.args) == 1 and not call.splat and item.literal is not None:
        if item.kind != element.kind or item.type.slots != element.slots:
            return None
        places = build.builtin("array_positions", bytewise(call.receiver.expr, element), item.expr)
        return scalar(types.SIZE, build.builtin("cardinality", places, type=ir.INTEGER))
    if name not in (*_SIFTS, "intersect?", "<=>"):
        return None
    if call.args[0].kind == Kind.ARRAY and call.args[0].type.nil and name != "<=>":
        call, message = dispatch.settled(c, call), "no implicit conversion of nil into Array"
        other = c.settle(dispatch.not_nil(c, call.args[0], "TypeError", message))
        return dispatch.dispatch(c, call.but(args=[other, *call.args[1:]]))
    if name == "<=>" and (element.nil or (_element(call.args[0]) or types.NIL).nil):
        return None
    if (found := _alike(c, call)) is None:
        return None
    type, left, right = found
    if name == "<=>":
        return scalar(types.INT4, sql("sign(btarraycmp($0, $1))::int", left, right))
    kept = build.helper(f"ary_{_SIFTS.get(name, 'common')}", left, right, type=type.slots[0])
    if name == "intersect?":
        return boolean(sql("cardinality($0) <> 0", kept))
    result = types.array(type.element.but(nil=element.nil))
    return Value(result, (kept,), sharing.copied(call.receiver.shares))

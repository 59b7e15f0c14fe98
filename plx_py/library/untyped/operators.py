"""Operators on values whose SQL type is known only at the first call, and their conversions.

Overloaded helpers do the work, and the server picks one when it plans.
"""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.ir import build, errors
from plx_py.lowering.control import branches
from plx_py.lowering.objects import boundary, erasure
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, named_type, table
from plx_py.lowering.state.values import Value, boolean, scalar
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind, Mixed, Type

RUBY = RubyFile(__file__)
UNTYPED = table("Untyped")
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "**": "pow"}
_ORDER = ("<", "<=", ">", ">=")
_CHECKED = {
    Kind.INTEGER: ("any_int", ir.BIGINT),
    Kind.FLOAT: ("any_float", ir.FLOAT),
    Kind.DECIMAL: ("any_decimal", ir.NUMERIC),
    Kind.STRING: ("any_text", ir.TEXT),
    Kind.SYMBOL: ("any_text", ir.TEXT),
    Kind.BOOLEAN: ("any_bool", ir.BOOLEAN),
    Kind.JSON: ("any_json", ir.JSONB),
}
_QUANTITIES = (*types.NUMBERS, Kind.DATE, Kind.TIME, Kind.DURATION, Kind.UNTYPED, Kind.NIL)


def classed(value: Value) -> ir.Expr:
    """An untyped value in the one SQL type that stands for its Ruby class."""
    return build.classed(value.expr)


def class_of(value: Value) -> ir.Expr:
    return build.typed(build.helper("any_class", classed(value)))


def _operand(c: Context, value: Value) -> ir.Expr:
    if value.kind == Kind.UNTYPED:
        return classed(value)
    if value.kind == Kind.INTEGER:
        return convert(c, value, types.INTEGER).expr
    return boundary.natural_sql(c, value)[0]


def _checked(c: Context, value: Value, error: str, message: str) -> ir.Expr:
    """An operand that raises if it is nil."""
    if value.kind == Kind.NIL:
        c.fail(error, errors.no_method_on_nil(message) if error == "NoMethodError" else message)
    expr = _operand(c, value)
    return ir.Guard(expr, error, message) if value.type.nil else expr


def _operands(c: Context, call: Send, error: str, message: str) -> tuple[ir.Expr, ir.Expr]:
    a, b = call.receiver, boundary.plain(c, call.args[0])
    if not b.type.sql or any(v.type.nil and not _is_small(v.expr) for v in (a, b)):
        a, b = c.settle(a), c.settle(b)
    return _checked(c, a, "NoMethodError", call.name), _checked(c, b, error, message)


def _is_small(expr: ir.Expr) -> bool:
    """Whether it is cheaper to print twice in a nil check than to keep in a record."""
    if isinstance(expr, (ir.Case, ir.Form)) or (
        isinstance(expr, ir.Call) and expr.name in ("any_holds", "any_value")
    ):
        return all(map(_is_small, build.operands(expr)))
    return build.is_cheap(expr)


def _holds_any_number(value: Value) -> bool:
    """A variable that an Integer and an untyped value share, which is declared numeric."""
    return value.kind == Kind.DECIMAL and value.type.mixed is Mixed.OPAQUE


def _compute(c: Context, call: Send) -> Value | None:
    a, b = call.receiver, call.args[0]
    if b.kind == Kind.JSON and b.type.mixed is not Mixed.OPAQUE and a.kind == Kind.UNTYPED:
        return dispatch.send(c, convert(c, a, types.JSON), call.name, b)
    if a.kind not in _QUANTITIES or a.kind == Kind.NIL:
        return None
    if b.kind not in (*_QUANTITIES, *boundary.PLAIN):
        return None
    if call.name == "/" and any(
        v.kind != Kind.INTEGER and v.type.mixed >= Mixed.YES for v in (a, b)
    ):
        raise c.refuse(
            "cannot divide, as an operand may be an Integer or a wider number",
            sqlstate=diagnostics.UNKNOWN_TYPE,
            hint="Convert it with .to_i, .to_f or .to_d, or state the row's type: NEW #:: orders",
        )
    if call.name == "/" and {a.kind, b.kind} <= {Kind.UNTYPED, Kind.INTEGER}:
        c.facts.learn(branches.DIVIDES_UNTYPED)
    left, right = _operands(c, call, "TypeError", "nil can't be coerced into a number")
    if _holds_any_number(a) and b.kind == Kind.UNTYPED:
        left = build.helper("any_narrowed", left, classed(b))
    elif _holds_any_number(b) and a.kind == Kind.UNTYPED:
        right = build.helper("any_narrowed", right, classed(a))
    return scalar(types.UNTYPED.not_nil, build.helper(f"any_{_ARITHMETIC[call.name]}", left, right))


def _compare(c: Context, call: Send) -> Value | None:
    if call.receiver.kind == Kind.NIL:
        return None
    left, right = _operands(c, call, "ArgumentError", "comparison with nil failed")
    order = build.typed(build.helper("any_cmp", left, right))
    return boolean(ir.Unary("IS TRUE", ir.Op(call.name, order, build.integer(0))))


def _order(c: Context, call: Send) -> Value:
    a, b = call.receiver, call.args[0]
    if b.kind == Kind.NIL or a.type.nil or b.type.nil:
        source = "a.nil? || b.nil? ? (a.nil? && b.nil? ? 0 : nil) : a <=> b"
        return inline.ruby(c, source, {"a": a, "b": b})
    order = c.cheap(
        build.typed(build.helper("any_cmp", _operand(c, a), _operand(c, b))), ir.INTEGER
    )
    return scalar(types.INT4.or_nil, ir.Cast(build.builtin("sign", order), ir.INTEGER))


def _equal(c: Context, a: Value, b: Value) -> Value:
    if a.kind != Kind.UNTYPED:
        a, b = c.settle(b), c.settle(a)
    if b.kind == Kind.NIL:
        return is_nil(c, a)
    if b.kind == Kind.IP:
        return dispatch.send(c, b, "==", a)
    if b.kind == Kind.RANGE:
        same = "a.begin == b.begin && a.end == b.end && a.exclude_end? == b.exclude_end?"
        return inline.ruby(c, f"a.is_a?(Range) && {same}", {"a": a, "b": b})
    if not b.type.sql or b.kind == Kind.SYMBOL:
        a = c.settle(a)
    test: ir.Expr = build.typed(build.helper("any_eq", classed(a), _operand(c, b)))
    if b.kind == Kind.SYMBOL:
        # An enum equals a Symbol, and a String never does.
        test = build.both(test, ir.Op("<>", class_of(a), build.text("String")))
    return boolean(test)


def is_nil(c: Context, value: Value) -> Value:
    return branches.as_value(c, branches.nil_cond(c, value))


def _operate(c: Context, call: Send) -> Value | None:
    name, receiver = call.name, call.receiver
    if len(call.args) != 1 or call.block:
        return None
    if name in _ARITHMETIC:
        return _compute(c, call)
    if name in _ORDER:
        return _compare(c, call)
    if name == "<=>":
        return _order(c, call)
    if name == "==" and receiver.kind not in types.ROWS:
        return _equal(c, receiver, call.args[0])
    return None


@UNTYPED.intercepts
def _intercept(c: Context, call: Send) -> Value | None:
    if (result := _operate(c, call)) is not None or call.receiver.kind != Kind.UNTYPED:
        return result
    if dispatch.find(c, [UNTYPED], call):
        return None
    from plx_py.library.untyped._mapped import call_on as call_on_mapped

    if (result := call_on_mapped(c, call)) is not None:
        return result
    from plx_py.library.untyped._calls import call_on

    return call_on(c, call)


@UNTYPED.python("-@", "()", nil=True, lazy=True)
def _negative(c: Context, call: Send) -> Value:
    operand = _checked(
        c,
        c.settle(call.receiver) if call.receiver.type.nil else call.receiver,
        "NoMethodError",
        "-@",
    )
    return scalar(types.UNTYPED.not_nil, build.helper("any_neg", operand))


@UNTYPED.python("to_s inspect __to_s __inspect", "()", nil=True, lazy=True)
def _to_s(c: Context, call: Send) -> Value:
    name = f"any_{call.name.lstrip('_')}"
    return scalar(types.STRING, build.helper(name, classed(call.receiver), type=ir.TEXT))


@UNTYPED.python("blank?", "()", nil=True, lazy=True)
def _blank(c: Context, call: Send) -> Value:
    return boolean(build.typed(build.helper("any_lacks", classed(call.receiver))))


@UNTYPED.python("__class", "()", nil=True, lazy=True)
def _class(c: Context, call: Send) -> Value:
    return scalar(types.STRING, build.typed(build.helper("any_family", classed(call.receiver))))


@UNTYPED.python("__as", "(String kind)", nil=True)
def _as(c: Context, call: Send) -> Value:
    return convert(c, call.receiver, named_type(str(call.args[0].literal)))


UNTYPED.ruby("__is_a?", "(Class type)", RUBY("is_a?"))
UNTYPED.ruby("clamp", "(Any low, Any high)", "self < low ? low : self > high ? high : self")
UNTYPED.ruby("between?", "(Any low, Any high)", "self >= low && self <= high")
UNTYPED.ruby(
    "__spread",
    "()",
    '__class == "Array" || __class == "JSON" ? __as("Json").__spread : [__as("Json")]',
)


@converts("Untyped", " ".join(_CHECKED))
def _to_scalar(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    name, type = _CHECKED[to.kind]
    computed_with = to.detail is not None and c.facts.knows(erasure.COMPUTES_WITH_MIX)
    if to.kind == Kind.JSON and (computed_with or to.mixed is Mixed.YES):
        name = "any_exact_json"
    if to.kind == Kind.DECIMAL and to.mixed is Mixed.OPAQUE:
        name = "any_number"
    checked = build.typed(build.helper(name, classed(value)))
    return (checked if type == to.sql else build.cast(checked, to.sql),)


@converts("Untyped", "*")
def _to_other(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if to.kind == Kind.HASH or (to.kind == Kind.ARRAY and to.element.kind == Kind.JSON):
        items = build.typed(build.helper("any_collection", classed(value)))
        return convert(c, Value(types.JSON, (items,)), to).slots
    if len(to.slots) != 1 or not (to.sql or (to.kind == Kind.ARRAY and to.element.sql)):
        return None
    expr = build.helper("any_as", classed(value), build.null(to.slots[0]), type=to.slots[0])
    return (build.helper("list", expr) if to.kind == Kind.ARRAY else expr,)


@converts("*", "Untyped")
def _from_typed(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    """A changed String or collection, on its way back to where it was read from."""
    if value.kind == Kind.STRING or to.model is None:
        return (boundary.natural_sql(c, value)[0],)
    return (build.helper("any_from_json", convert(c, value, types.JSON).expr, to.model),)

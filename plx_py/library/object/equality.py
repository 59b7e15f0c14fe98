"""Equality and order of scalars. A collection or a class of the library's defines its own."""

from __future__ import annotations

import operator

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.control import branches
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, boolean, is_nil, literal
from plx_py.lowering.walk.dispatch import fill, send, settled
from plx_py.types import Kind

OBJECT, COMPARABLE = table("Object"), table("Comparable")
_TEXTS = (Kind.STRING, Kind.SYMBOL)
_SCALARS = (
    *types.NUMBERS,
    *_TEXTS,
    Kind.BOOLEAN,
    Kind.DATE,
    Kind.TIME,
    Kind.DURATION,
    Kind.ENUM,
    Kind.OTHER,
)
_PLAIN = (*_SCALARS, Kind.NIL, Kind.CLASS, Kind.PROC, Kind.ERROR)
_FOLDS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _is_label(value: Value) -> bool:
    return value.kind == Kind.ENUM or value.type.mapped == Kind.STRING


def _alike(c: Context, a: Value, b: Value, *, ordered: bool) -> tuple[Value, Value] | None:
    """Two scalars in one SQL type, or None if Ruby never finds them equal."""
    if any(v.kind == Kind.STRING and v.type.mixed for v in (a, b)):
        raise c.refuse(
            "cannot compare a value that may be a String or a Symbol",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Use Strings throughout, or compare its .to_s.",
        )
    if a.kind in types.NUMBERS and b.kind in types.NUMBERS:
        type = types.widest(a.type, b.type)
        return (a, b) if a.kind == b.kind else (convert(c, a, type), convert(c, b, type))
    if {a.kind, b.kind} <= {Kind.DATE, Kind.TIME} or (a.kind, a.type.sql) == (b.kind, b.type.sql):
        return a, b
    for label, text in ((a, b), (b, a)):
        if _is_label(label) and text.kind in _TEXTS:
            known = label.kind == Kind.ENUM and text.literal in label.type.labels
            type = label.type if known or (ordered and label.kind == Kind.ENUM) else text.type
            return convert(c, a, type), convert(c, b, type)
        if label.kind == Kind.OTHER and text.kind == Kind.STRING and text.literal is not None:
            return convert(c, a, label.type), convert(c, b, label.type)
    return None


def _is_exact_float(value: Value) -> bool:
    number = value.literal
    return value.type.sql == ir.INTEGER or (isinstance(number, int) and abs(number) <= 2**53)


def _needs_exact_order(a: Value, b: Value) -> bool:
    """Whether an Integer meets a Float, and may be too large to be one."""
    whole, other = (a, b) if a.kind == Kind.INTEGER else (b, a)
    small = isinstance(other.literal, float) and abs(other.literal) < 2**53
    return (whole.kind, other.kind) == (Kind.INTEGER, Kind.FLOAT) and not (
        small or _is_exact_float(whole)
    )


def _exact_order(c: Context, a: Value, b: Value) -> Value:
    source = (
        "plruby.int_flo_cmp($0, $1)" if a.kind == Kind.INTEGER else "- plruby.int_flo_cmp($1, $0)"
    )
    return fill(c, source, types.INTEGER.or_nil, a, b)


def _may_be_nan(value: Value) -> bool:
    expr = value.expr
    written = isinstance(expr, ir.Lit) and expr.value == expr.value
    return value.kind in (Kind.FLOAT, Kind.DECIMAL) and not written


def _operator(c: Context, op: str, a: Value, b: Value) -> ir.Expr:
    """`a op b` on alike scalars: NULL for nil, and otherwise never."""
    left, right = a.expr, b.expr
    known = ((v.known or v).expr if v.kind in _TEXTS else v.expr for v in (a, b))
    written = [e.value for e in known if isinstance(e, ir.Lit) and e.value is not None]
    if len(written) == 2 and a.kind in (*_TEXTS, Kind.INTEGER, Kind.BOOLEAN):
        return literal(bool(_FOLDS[op](*written))).expr
    if a.kind in _TEXTS:
        right = ir.Unary('COLLATE "C"', right)
    if a.kind == Kind.OTHER and not a.type.sql.startswith("pg_catalog.") and "." in a.type.sql:
        schema = a.type.sql.rpartition(".")[0].strip('"').replace('""', '"')
        return ir.Op(op, left, right, schema)
    # The server takes NaN for the greatest number, where Ruby finds every comparison false.
    risky = {"<": [b], "<=": [b], ">": [a], ">=": [a], "=": [a, b]}[op]
    if not all(map(_may_be_nan, risky)):
        return ir.Op(op, left, right)
    nan = ir.Lit("NaN", a.type.sql)
    if risky[-1] is b:
        return ir.Unary("IS TRUE", ir.Op(op, left, ir.Form("NULLIF", (right, nan))))
    return ir.Unary("IS TRUE", ir.Op(op, ir.Form("NULLIF", (left, nan)), right))


def _both_nil(a: Value, b: Value) -> ir.Expr:
    return build.both(is_nil(a), is_nil(b))


@OBJECT.python("==", "(Any other)", nil=True, lazy=True)
def _equal(c: Context, call: Send) -> Value:
    a, b = call.receiver, call.args[0]
    if Kind.NIL in (a.kind, b.kind):
        return branches.as_value(c, branches.nil_cond(c, b if a.kind == Kind.NIL else a))
    if a.kind in _PLAIN and b.kind not in _PLAIN and "==" in table(b.kind).entries:
        call = settled(c, call)
        return send(c, call.args[0], "==", call.receiver)
    if a.kind == b.kind == Kind.CLASS:
        return literal(a.type.name == b.type.name)
    if a.kind == b.kind and a.kind not in _SCALARS:
        raise c.refuse(f"cannot compare {a.type.class_name} with ==")
    if (a.type.nil and b.type.nil) or not (a.kind in _SCALARS and b.kind in _SCALARS):
        a, b = c.settle(a), c.settle(b)
    if _needs_exact_order(a, b):
        test: ir.Expr = ir.Op("=", _exact_order(c, a, b).expr, build.integer(0))
        return boolean(build.either(ir.Unary("IS TRUE", test), _both_nil(a, b)))
    pair = _alike(c, a, b, ordered=False) if a.kind in _SCALARS and b.kind in _SCALARS else None
    if pair is None:
        _warn_if_text(c, a, b)
        return boolean(_both_nil(c.settle(a), c.settle(b)))
    test = _operator(c, "=", *pair)
    if not (a.type.nil or b.type.nil):
        return boolean(test)
    if isinstance(test, ir.Op) and test.schema is None and a.type.nil and b.type.nil:
        return boolean(ir.Op("IS NOT DISTINCT FROM", test.left, test.right))
    test = test if isinstance(test, ir.Unary) else ir.Unary("IS TRUE", test)
    return boolean(build.either(test, _both_nil(a, b)))


def _warn_if_text(c: Context, a: Value, b: Value) -> None:
    if {a.kind, b.kind} == set(_TEXTS) and not c.frame.scope.library:
        c.warn("a String never equals a Symbol", None, "Compare two Strings, or use .to_sym.")


@OBJECT.python("!=", "(Any other)", nil=True, lazy=True, keeps="other")
def _unequal(c: Context, call: Send) -> Value:
    return boolean(build.negate(send(c, call.receiver, "==", *call.args).expr))


@OBJECT.python("===", "(Any other)", nil=True, lazy=True, keeps="other")
def _case_equal(c: Context, call: Send) -> Value:
    return send(c, call.receiver, "==", *call.args)


OBJECT.ruby(
    "eql?", "(Any other)", "self == other && is_a?(Integer) == other.is_a?(Integer)", nil=True
)
for _kind in (Kind.INTEGER, Kind.SYMBOL, Kind.BOOLEAN, Kind.NIL):
    table(_kind).ruby("equal?", "(Integer|Symbol|Boolean? other)", "self == other")
OBJECT.refuse("equal?", "SQL values have no identity; use ==.")


def _compare(c: Context, call: Send) -> Value:
    op, a, b = call.name, call.receiver, call.args[0]
    if _needs_exact_order(a, b):
        return boolean(ir.Unary("IS TRUE", ir.Op(op, _exact_order(c, a, b).expr, build.integer(0))))
    pair = _alike(c, a, b, ordered=True)
    if pair is None:
        raise c.refuse(
            f"comparison of {a.type.class_name} with {b.type.class_name} failed",
            sqlstate=diagnostics.TYPE_MISMATCH,
        )
    return boolean(_operator(c, op, *pair))


def _order(c: Context, call: Send) -> Value:
    a, b = call.receiver, call.args[0]
    if _needs_exact_order(a, b):
        return _exact_order(c, a, b)
    pair = _alike(c, a, b, ordered=True) if b.kind in _SCALARS else None
    if pair is None:
        return NIL
    a, b = (c.settle(value) for value in pair)
    signs = (("<", -1), (">", 1), ("=", 0))
    whens = tuple((_operator(c, op, a, b), build.integer(sign)) for op, sign in signs)
    if b.type.nil or _may_be_nan(a) or _may_be_nan(b):
        return Value(types.INT4.or_nil, (ir.Case(whens, None),))
    return Value(types.INT4, (ir.Case(whens[:2], build.integer(0)),))


for _kinds, _others in (
    (types.NUMBERS, "Number"),
    ((Kind.STRING,), "String|Enum|Other"),
    ((Kind.SYMBOL,), "Symbol|Enum"),
    ((Kind.ENUM,), "Enum|String|Symbol"),
    ((Kind.OTHER,), "Other|String"),
):
    for _kind in _kinds:
        _own = table(_kind)
        _on_nil = ("ArgumentError", f"comparison of {_kind} with nil failed")
        _own.python("< <= > >=", f"({_others} other)", lazy=True, on_nil=_on_nil)(_compare)
        _own.python("<=>", f"({_others}? other)")(_order)

OBJECT.ruby("<=>", "(Any other)", "self == other ? 0 : nil", nil=True)

"""Small constructors for IR expressions, and what can be told of one by looking."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from plx_py import ir
from plx_py.ir import functions

TRUE = ir.Lit(True, ir.BOOLEAN)
FALSE = ir.Lit(False, ir.BOOLEAN)
_AS_GIVEN = ("any_from_json", "any_unrounded", "any_widened")
_OPPOSITES = {
    "=": "<>",
    "<": ">=",
    ">": "<=",
    "IS DISTINCT FROM": "IS NOT DISTINCT FROM",
    "IS NULL": "IS NOT NULL",
    "IS TRUE": "IS NOT TRUE",
    "IS FALSE": "IS NOT FALSE",
}
_OPPOSITES |= {b: a for a, b in _OPPOSITES.items()}


def integer(value: int) -> ir.Lit:
    return ir.Lit(value, ir.INTEGER if -(2**31) < value < 2**31 else ir.BIGINT)


def text(value: str) -> ir.Lit:
    return ir.Lit(value, ir.TEXT)


def null(type: str) -> ir.Lit:
    return ir.Lit(None, type)


def call(schema: str, name: str, args: tuple[ir.Expr, ...], type: str | None = None) -> ir.Call:
    """A call of a registered function. `type` is its result's, where the registry cannot tell."""
    return ir.Call(schema, name, args, (), functions.registered(schema)[name].volatility, type=type)


def builtin(name: str, *args: ir.Expr, type: str | None = None) -> ir.Call:
    return call("pg_catalog", name, args, type)


def helper(name: str, *args: ir.Expr, type: str | None = None) -> ir.Call:
    return call("plruby", name, args, type)


def typed(call: ir.Call) -> ir.Call:
    return replace(call, type=functions.registered(call.schema)[call.name].result)


def classed(expr: ir.Expr) -> ir.Expr:
    """An untyped value in the one SQL type that stands for its Ruby class."""
    inner = unguarded(expr)
    done = isinstance(inner, ir.Call) and inner.schema == "plruby" and inner.name not in _AS_GIVEN
    return expr if done else helper("any_value", expr)


def cast(expr: ir.Expr, type: str) -> ir.Expr:
    if isinstance(expr, ir.Lit):
        widens = expr.type == ir.INTEGER and type in (ir.BIGINT, ir.NUMERIC)
        if expr.value is None or expr.type == type or widens:
            return ir.Lit(expr.value, type)
        if expr.type == ir.INTEGER and type == ir.FLOAT:
            return ir.Lit(float(expr.value), type)
    return ir.Cast(expr, type)


def coalesce(*args: ir.Expr) -> ir.Expr:
    flat: list[ir.Expr] = []
    for arg in args:
        flat += arg.args if isinstance(arg, ir.Form) and arg.keyword == "COALESCE" else (arg,)
    return ir.Form("COALESCE", tuple(flat))


def case(test: ir.Expr, then: ir.Expr, otherwise: ir.Expr | None = None) -> ir.Expr:
    if isinstance(otherwise, ir.Case):
        return ir.Case(((test, then), *otherwise.whens), otherwise.otherwise)
    if isinstance(otherwise, ir.Lit) and otherwise.value is None and not isinstance(then, ir.Lit):
        otherwise = None
    return ir.Case(((test, then),), otherwise)


def negate(test: ir.Expr) -> ir.Expr:
    """The opposite of a boolean that is never NULL."""
    if isinstance(test, ir.Lit):
        return FALSE if test.value else TRUE
    if isinstance(test, ir.Op) and test.op in _OPPOSITES and test.schema is None:
        return ir.Op(_OPPOSITES[test.op], test.left, test.right)
    if isinstance(test, ir.Unary) and test.op in _OPPOSITES:
        return ir.Unary(_OPPOSITES[test.op], test.operand)
    if isinstance(test, ir.Unary) and test.op == "NOT":
        return test.operand
    return ir.Unary("NOT", test)


def both(*tests: ir.Expr) -> ir.Expr:
    """AND. The planner drops every operand beside a constant false, evaluated or not."""
    return _connect("AND", TRUE, tests)


def either(*tests: ir.Expr) -> ir.Expr:
    return _connect("OR", FALSE, tests)


def _connect(op: str, neutral: ir.Lit, tests: tuple[ir.Expr, ...]) -> ir.Expr:
    result: ir.Expr = neutral
    for test in tests:
        if isinstance(test, ir.Lit) and test.value is (not neutral.value):
            return test
        if not (isinstance(test, ir.Lit) and test.value is neutral.value):
            result = test if result is neutral else ir.Op(op, result, test)
    return result


def operands(expr: ir.Expr) -> tuple[ir.Expr, ...]:
    match expr:
        case ir.Op():
            return (expr.left, expr.right)
        case ir.Call() | ir.Form():
            return expr.args
        case ir.Unary() | ir.Cast() | ir.Guard() | ir.Read():
            return (expr.operand,)
        case ir.Field():
            return (expr.base,)
        case ir.Index():
            return (expr.base, expr.index)
        case ir.Slice():
            return tuple(e for e in (expr.base, expr.low, expr.high) if e is not None)
        case ir.Case():
            flat = tuple(e for when in expr.whens for e in when)
            return flat if expr.otherwise is None else (*flat, expr.otherwise)
        case ir.ArrayOf():
            return expr.items
        case ir.Sql():
            return tuple(part for part in expr.parts if not isinstance(part, str))
    return ()


def variables_in(expr: ir.Expr) -> Iterator[ir.Var]:
    pending = [expr]
    while pending:
        expr = pending.pop()
        if isinstance(expr, ir.Ref):
            yield expr.var
        else:
            pending += operands(expr)


def is_cheap(expr: ir.Expr) -> bool:
    """Whether an expression may be repeated or skipped: it costs little and cannot raise."""
    if isinstance(expr, (ir.Ref, ir.Lit)):
        return True
    if isinstance(expr, (ir.Field, ir.Read, ir.Index)):
        return all(map(is_cheap, operands(expr)))
    if isinstance(expr, ir.Cast) and expr.type == ir.BIGINT:
        return isinstance(expr.operand, ir.Ref) and expr.operand.var.type == ir.INTEGER
    return False


def may_raise_early(expr: ir.Expr) -> bool:
    """Whether the planner could fold part of this and raise, even in a branch not taken."""
    return _folds(expr)[1]


def _folds(expr: ir.Expr) -> tuple[bool, bool]:
    if isinstance(expr, (ir.Ref, ir.Lit)):
        return isinstance(expr, ir.Lit), False
    inner = [_folds(operand) for operand in operands(expr)]
    constant = all(folded for folded, _ in inner)
    harmless = isinstance(expr, (ir.ArrayOf, ir.Unary, ir.Form, ir.Case))
    return constant, (constant and not harmless) or any(raises for _, raises in inner)


def concatenation(pieces: Sequence[ir.Expr]) -> ir.Expr:
    """Texts that are never NULL, joined."""
    merged: list[ir.Expr] = []
    for piece in pieces:
        last = merged[-1] if merged else None
        if isinstance(piece, ir.Lit) and isinstance(last, ir.Lit):
            merged[-1] = text(f"{last.value}{piece.value}")
        elif piece != text(""):
            merged.append(piece)
    if len(merged) > 32:
        half = len(merged) // 2
        return ir.Op("||", concatenation(merged[:half]), concatenation(merged[half:]))
    result = merged[0] if merged else text("")
    for piece in merged[1:]:
        result = ir.Op("||", result, piece)
    return result


def unguarded(expr: ir.Expr) -> ir.Expr:
    return expr.operand if isinstance(expr, ir.Guard) else expr


def uncollated(expr: ir.Expr) -> ir.Expr:
    return expr.operand if isinstance(expr, ir.Unary) and "COLLATE" in expr.op else expr

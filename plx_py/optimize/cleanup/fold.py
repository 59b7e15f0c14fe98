"""Simplification of one expression node whose operands are simplified already."""

from __future__ import annotations

import operator
from collections.abc import Callable

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import (
    ARITHMETIC,
    COMPARISONS,
    DISTINCTIONS,
    INTEGERS,
    NUMBERS,
    is_scalar,
    results,
    type_of,
    vocabulary,
)
from plx_py.optimize.analysis.effects import converts_safely, may_raise

TRUE = ir.Lit(True, ir.BOOLEAN)
FALSE = ir.Lit(False, ir.BOOLEAN)

Known = Callable[[ir.Expr], bool]
"""Tells whether a variable or a field is known not to be NULL."""

_ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BITS = {ir.SMALLINT: 15, ir.INTEGER: 31, ir.BIGINT: 63}
_OPPOSITES = {
    first: second
    for pair in (
        ("=", "<>"),
        ("<", ">="),
        (">", "<="),
        ("IS DISTINCT FROM", "IS NOT DISTINCT FROM"),
        ("IS NULL", "IS NOT NULL"),
        ("IS TRUE", "IS NOT TRUE"),
        ("IS FALSE", "IS NOT FALSE"),
    )
    for first, second in (pair, pair[::-1])
}
_NULL_ONLY_FOR_NULL = vocabulary(
    """abs btrim cardinality char_length length lower octet_length replace strpos substr upper"""
)


def nothing_known(_: ir.Expr) -> bool:
    return False


def integer(expr: ir.Expr | None) -> int | None:
    """The value of an integer literal."""
    if type(expr) is ir.Lit and type(expr.value) is int and expr.type in INTEGERS:
        return expr.value
    return None


def is_null(expr: ir.Expr) -> bool:
    return type(expr) is ir.Lit and expr.value is None


def is_widening(expr: ir.Expr) -> bool:
    return type(expr) is ir.Cast and expr.type == ir.BIGINT and type_of(expr.operand) == ir.INTEGER


def never_null(expr: ir.Expr, known: Known = nothing_known) -> bool:
    match expr:
        case ir.Ref() | ir.Field():
            return known(expr)
        case ir.Lit():
            return expr.value is not None
        case ir.Guard() | ir.ArrayOf() | ir.Form(keyword="ARRAY" | "EXISTS"):
            return True
        case ir.Unary():
            return expr.op.startswith("IS") or never_null(expr.operand, known)
        case ir.Read():
            return never_null(expr.operand, known)
        case ir.Cast():
            return type_of(expr.operand) in NUMBERS and never_null(expr.operand, known)
        case ir.Form(keyword="COALESCE" | "GREATEST" | "LEAST"):
            return any(never_null(arg, known) for arg in expr.args)
        case ir.Case():
            return expr.otherwise is not None and all(never_null(e, known) for e in results(expr))
        case ir.Op(schema=None):
            if expr.op in DISTINCTIONS:
                return True
            plain = (
                expr.op in ARITHMETIC or expr.op in COMPARISONS or expr.op in ("AND", "OR", "||")
            )
            return plain and never_null(expr.right, known) and never_null(expr.left, known)
        case ir.Call(schema="pg_catalog"):
            if expr.name in _NULL_ONLY_FOR_NULL:
                return all(never_null(arg, known) for arg in expr.args)
            return expr.name == "array_append"
    return False


def converted(expr: ir.Expr, type: str) -> ir.Expr | None:
    """What a variable of this type holds after being assigned `expr`, if a cast can say it."""
    source = type_of(expr)
    if source == type:
        return expr
    if is_null(expr):
        return ir.Lit(None, type) if is_scalar(type) else None
    return _cast(ir.Cast(expr, type)) if converts_safely(source, type) else None


def negated(test: ir.Expr, known: Known = nothing_known) -> ir.Expr:
    """A test that is true where `test` is false or NULL."""
    if never_null(test, known):
        return _not(ir.Unary("NOT", test))
    if isinstance(test, ir.Unary) and test.op == "NOT":
        return ir.Unary("IS NOT FALSE", test.operand)
    match test:
        case ir.Op("=", left, right, None) if is_scalar(type_of(left)) and never_null(right, known):
            return ir.Op("IS DISTINCT FROM", left, right)
    return ir.Unary("IS NOT TRUE", test)


def as_test(test: ir.Expr) -> ir.Expr:
    """The same condition for a place where NULL counts as false."""
    match test:
        case (
            ir.Unary(op="IS TRUE", operand=inner)
            | ir.Form(keyword="COALESCE", args=(inner, ir.Lit(value=False)))
        ) if type_of(inner) == ir.BOOLEAN:
            return as_test(inner)
        case ir.Op(op="IS NOT DISTINCT FROM", right=ir.Lit() as right) if not is_null(right):
            return ir.Op("=", test.left, right) if is_scalar(right.type) else test
        case ir.Op(op="OR"):
            return traverse.rebuild(test, as_test)
        case ir.Op(op="AND"):  # After NULL, unlike false, AND goes on to its right operand.
            left = test.left if may_raise(test.right) else as_test(test.left)
            return traverse.with_children(test, (left, as_test(test.right)))
    return test


def fold(expr: ir.Expr, known: Known = nothing_known) -> ir.Expr:
    match expr:
        case ir.Op(schema=None):
            return _binary(expr, known)
        case ir.Guard():
            return expr.operand if never_null(expr.operand, known) else expr
        case ir.Unary(op="NOT"):
            return _not(expr)
        case ir.Unary():
            return _is(expr, known)
        case ir.Cast():
            return _cast(expr)
        case ir.Index(base, ir.Cast(operand) as index) if is_widening(index):
            return ir.Index(base, operand)
        case ir.Call("pg_catalog", "cardinality", (ir.Lit("{}"),)):
            return ir.Lit(0, ir.INTEGER)
        case ir.Call(
            "plruby", "hash_find_int" | "hash_find_text", (ir.Lit("{}"), ir.Lit("{}"), key)
        ):
            return expr if may_raise(key) else ir.Lit(0, ir.INTEGER)
        case ir.Form(keyword="COALESCE"):
            return _same_type(expr, _coalesce(expr, known))
        case ir.Case():
            return _same_type(expr, _case(expr))
    return expr


def _same_type(old: ir.Expr, new: ir.Expr) -> ir.Expr:
    if new is old:
        return old
    if type(old) is type(new) is ir.Case and len(results(old)) == len(results(new)):
        return new
    wanted = type_of(old)
    return (wanted and converted(new, wanted)) or old


def _integer_of(value: int, type: str | None) -> ir.Lit | None:
    bits = _BITS.get(type or "")
    return ir.Lit(value, type) if bits and -(2**bits) <= value < 2**bits else None


def _binary(op: ir.Op, known: Known) -> ir.Expr:
    left, right = op.left, op.right
    if op.op in ("AND", "OR"):
        neutral, decisive = (TRUE, FALSE) if op.op == "AND" else (FALSE, TRUE)
        if left == decisive or (right == decisive and not may_raise(left)):
            return decisive
        if right == decisive:
            # The planner would drop `left` unevaluated, and its error with it.
            return ir.Case(((left, decisive),), decisive)
        kept = right if left == neutral else left if right == neutral else op
        return kept if type_of(kept) == ir.BOOLEAN else op
    if op.op in DISTINCTIONS and never_null(left, known) and never_null(right, known):
        if not is_scalar(type_of(left)):
            return op
        return _binary(ir.Op("=" if "NOT" in op.op else "<>", left, right), known)
    if op.op in COMPARISONS and is_null(left) and type(right) is ir.Lit:
        return ir.Lit(None, ir.BOOLEAN)
    if op.op == "||":
        return _concatenation(op)
    if op.op in ARITHMETIC or op.op in COMPARISONS:
        op = _without_widening(op)
        left, right = op.left, op.right
    second = integer(right)
    if second is None:
        return op
    first = integer(left)
    if first is not None and op.op in _ON_INTEGERS:
        value = _ON_INTEGERS[op.op](first, second)
        if op.op in COMPARISONS:
            return ir.Lit(value, ir.BOOLEAN)
        return _integer_of(value, type_of(op)) or op
    if op.op in ("+", "-") and second == 0 and type_of(left) in INTEGERS:
        return _same_type(op, left)
    return op


def _without_widening(op: ir.Op) -> ir.Op:
    """Beside a bigint, or in a comparison, an integer needs no cast."""

    def narrow(expr: ir.Expr, other: ir.Expr) -> ir.Expr:
        if type(expr) is not ir.Cast or not is_widening(expr) or type_of(other) not in INTEGERS:
            return expr
        wide = type_of(other) == ir.BIGINT and type(other) is not ir.Lit
        return expr.operand if wide or op.op in COMPARISONS else expr

    right = narrow(op.right, op.left)
    left = narrow(op.left, right)
    return op if left is op.left and right is op.right else ir.Op(op.op, left, right, type=op.type)


def _concatenation(op: ir.Op) -> ir.Expr:
    match op.left, op.right:
        case ir.Lit(str(first), ir.TEXT), ir.Lit(str(second), ir.TEXT):
            return ir.Lit(first + second, ir.TEXT)
        case (ir.Lit("", ir.TEXT), other) | (other, ir.Lit("", ir.TEXT)):
            return other if type_of(other) == ir.TEXT else op
    return op


def _not(expr: ir.Unary) -> ir.Expr:
    match expr.operand:
        case ir.Lit(value=bool(value)):
            return FALSE if value else TRUE
        case ir.Unary(op="NOT", operand=inner) if type_of(inner) == ir.BOOLEAN:
            return inner
        case ir.Unary(op=op, operand=inner) if op in _OPPOSITES:
            if "NULL" not in op or is_scalar(type_of(inner)):
                return ir.Unary(_OPPOSITES[op], inner)
        case ir.Op("AND" | "OR" as op, left, right):
            sides = [_not(ir.Unary("NOT", side)) for side in (left, right)]
            if not any(isinstance(side, ir.Unary) and side.op == "NOT" for side in sides):
                return ir.Op("OR" if op == "AND" else "AND", sides[0], sides[1])
        case ir.Op(op=op, left=left, right=right, schema=None) if op in _OPPOSITES:
            if op in DISTINCTIONS or is_scalar(type_of(left)):
                return ir.Op(_OPPOSITES[op], left, right)
    return expr


def _is(expr: ir.Unary, known: Known) -> ir.Expr:
    op, operand = expr.op, expr.operand
    if not op.startswith("IS"):
        return expr
    positive = "NOT" not in op
    if type(operand) is ir.Lit and (operand.value is None or is_scalar(operand.type)):
        wanted = {"NULL": None, "TRUE": True, "FALSE": False}[op.split()[-1]]
        return ir.Lit((operand.value is wanted) == positive, ir.BOOLEAN)
    if not never_null(operand, known) or not is_scalar(type_of(operand)):
        return expr
    if op.endswith("NULL"):
        return expr if may_raise(operand) else ir.Lit(not positive, ir.BOOLEAN)
    return operand if op.endswith("TRUE") == positive else _not(ir.Unary("NOT", operand))


def _cast(cast: ir.Cast) -> ir.Expr:
    operand = cast.operand
    if type_of(operand) == cast.type:
        return operand
    if (value := integer(operand)) is not None:
        return _integer_of(value, cast.type) or cast
    if type(operand) is ir.Cast and cast.type in INTEGERS and operand.type in INTEGERS:
        source = type_of(operand.operand)
        if converts_safely(source, operand.type):
            return _cast(ir.Cast(operand.operand, cast.type))
    return cast


def _coalesce(form: ir.Form, known: Known) -> ir.Expr:
    args = []
    for arg in form.args:
        if not is_null(arg):
            args.append(arg)
            if never_null(arg, known):
                break
    if len(args) == len(form.args) or not args:
        return form
    return args[0] if len(args) == 1 else ir.Form("COALESCE", tuple(args))


def _case(case: ir.Case) -> ir.Expr:
    whens, otherwise = [], case.otherwise
    for test, value in case.whens:
        if type(test) is not ir.Lit:
            whens.append((as_test(test), value))
        elif test.value:
            otherwise = value
            break
    if len(whens) == len(case.whens) and all(
        new[0] is old[0] for new, old in zip(whens, case.whens, strict=True)
    ):
        return case
    return ir.Case(tuple(whens), otherwise) if whens else otherwise or ir.Lit(None, None)

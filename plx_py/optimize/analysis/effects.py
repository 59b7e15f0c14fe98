"""What evaluating an expression or running a statement can do, besides giving a value."""

from __future__ import annotations

from collections.abc import Sequence

from plx_py import ir
from plx_py.ir import build, functions, traverse
from plx_py.ir.expr_types import COMPARISONS, DISTINCTIONS, INTEGERS, NUMBERS, type_of

_TOTAL_OPERATORS = frozenset(
    ("AND", "OR", "||", "= ANY", "&", "|", "#", "->", "->>", "?", "#>>", "~", "!~")
)


def converts_safely(source: str | None, target: str | None) -> bool:
    """Whether every value of one type is a value of the other."""
    if source is None or target is None:
        return False
    if source in INTEGERS and target in NUMBERS:
        return NUMBERS.index(source) <= NUMBERS.index(target)
    return source == target


def _stays_in_range(op: ir.Op) -> bool:
    """A subscript counted from 1, a few 32-bit numbers added in 64 bits, or a safe division."""
    match op:
        case ir.Op("/" | "%", left, ir.Lit(int(divisor), kind)) if kind in INTEGERS:
            return divisor > 0 and type_of(left) in INTEGERS
    if op.op == "+" and _is_clamped(op.left):
        return op.right == build.integer(1)
    return op.op in ("+", "-") and type_of(op) == ir.BIGINT and _is_narrow(op, 4)


def _is_clamped(expr: ir.Expr) -> bool:
    """An index that is not negative, and is kept within the size of the longest array."""
    match expr.operand if isinstance(expr, ir.Cast) else expr:
        case ir.Form("LEAST", (_, ir.Lit(ir.PAST_ANY_ARRAY))):
            return True
    return False


def _is_narrow(expr: ir.Expr, depth: int) -> bool:
    match expr:
        case ir.Lit(int(value)):
            return abs(value) < 2**31
        case ir.Op("+" | "-", left, right, None) if depth:
            return _is_narrow(left, depth - 1) and _is_narrow(right, depth - 1)
        case ir.Cast(operand, ir.BIGINT):
            return type_of(operand) == ir.INTEGER
    return type_of(expr) == ir.INTEGER


def raises_itself(expr: ir.Expr) -> bool:
    """Whether this node can raise or have an effect, whatever its operands do."""
    match expr:
        case ir.Ref() | ir.Lit():
            return False
        case ir.Op():
            if expr.schema is not None:
                return True
            if expr.op in COMPARISONS or expr.op in DISTINCTIONS:
                return False
            return expr.op not in _TOTAL_OPERATORS and not _stays_in_range(expr)
        case ir.Call("plruby", "str_pluralize" | "str_singularize", (ir.Lit(str(word)),)):
            return not (word.isascii() and word.isprintable())
        case ir.Call():
            function = functions.of(expr)
            return function is None or function.raises
        case ir.Cast(ir.Form("ROW")) if expr.type.startswith("plruby."):
            return False
        case ir.Cast(_, ir.INTEGER) if _is_clamped(expr):
            return False
        case ir.Cast():
            return expr.type != ir.TEXT and not converts_safely(type_of(expr.operand), expr.type)
        case ir.Unary():
            return expr.op == "-"
        case ir.Field():  # A trigger's row may lack the field.
            return (
                expr.type is None and type(expr.base) is ir.Ref and expr.base.var.kind == "special"
            )
    return isinstance(expr, ir.Guard | ir.Sql)


def may_raise(*exprs: ir.Expr) -> bool:
    return any(map(raises_itself, traverse.nodes(*exprs)))


def folds_and_raises(*exprs: ir.Expr) -> bool:
    """Whether the planner could raise as it works out a constant part, taken or not."""
    nodes = traverse.nodes(*exprs)
    return any(raises_itself(node) and not traverse.variables(node) for node in nodes)


def is_volatile(node: ir.Expr) -> bool:
    return type(node) is ir.Call and node.volatility == "volatile"


def eager_operands(expr: ir.Expr) -> int | None:
    """How many of the operands are always evaluated, or None for all."""
    match expr:
        case ir.Case() | ir.Form(keyword="COALESCE") | ir.Op(op="AND" | "OR"):
            return 1
        case ir.Sql():
            return 0
    return None


def stops(stmt: ir.Stmt) -> bool:
    """Whether this is a jump, a return or an error."""
    if isinstance(stmt, ir.Raise):
        return not stmt.options or stmt.level.upper() == "EXCEPTION"
    return isinstance(stmt, ir.Exit | ir.Continue | ir.Return)


def falls_through(body: Sequence[ir.Stmt]) -> bool:
    """False only if the end of a body without unreachable code is surely not reached."""
    if not body:
        return True
    last = body[-1]
    if isinstance(last, ir.If):
        return falls_through(last.then) or falls_through(last.otherwise)
    return not stops(last)

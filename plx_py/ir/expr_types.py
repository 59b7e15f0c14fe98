"""The SQL type of an IR expression, where the tree alone tells it."""

from __future__ import annotations

from collections.abc import Sequence

from plx_py import ir
from plx_py.ir import functions

INTEGERS = (ir.SMALLINT, ir.INTEGER, ir.BIGINT)
NUMBERS = (*INTEGERS, ir.NUMERIC, ir.FLOAT)
"""Each converts implicitly to those after it."""
BUILT_IN = frozenset(
    (*NUMBERS, ir.BOOLEAN, ir.TEXT, ir.JSONB, ir.DATE, ir.TIMESTAMP, ir.TIMESTAMPTZ, ir.INTERVAL)
)

COMPARISONS = frozenset(("=", "<>", "<", "<=", ">", ">="))
DISTINCTIONS = frozenset(("IS DISTINCT FROM", "IS NOT DISTINCT FROM"))
ARITHMETIC = frozenset("+-*/%")
PREDICATES = COMPARISONS | DISTINCTIONS | {"AND", "OR", "= ANY", "?", "@>", "<@", "~", "!~", "~*"}

_ROUNDINGS = ("ceil", "floor", "round", "trunc")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def is_scalar(type: str | None) -> bool:
    """Whether the type is surely no row, for which IS NULL means something else."""
    return type is not None and (type in BUILT_IN or type.endswith("[]"))


def is_declarable(type: str) -> bool:
    """A variable of the author's own type could be a domain that refuses to start as NULL."""
    return type in BUILT_IN or type.startswith(("plruby.", "pg_catalog."))


def element_of(type: str | None) -> str | None:
    return type[:-2] if type and type.endswith("[]") else None


def type_of(expr: ir.Expr) -> str | None:
    match expr:
        case ir.Ref():
            return expr.var.type
        case ir.Lit() | ir.Cast() | ir.Read() | ir.ArrayOf() | ir.Field() | ir.Column():
            return expr.type
        case ir.Op():
            return expr.type or _operator_type(expr)
        case ir.Call():
            return expr.type or (_result_type(expr) if expr.schema == "pg_catalog" else None)
        case ir.Guard():
            return type_of(expr.operand)
        case ir.Unary():
            return ir.BOOLEAN if expr.op.startswith(("NOT", "IS")) else type_of(expr.operand)
        case ir.Index():
            return element_of(type_of(expr.base))
        case ir.Slice():
            return type_of(expr.base)
        case ir.Case():
            return _common(results(expr))
        case ir.Form(keyword="EXISTS"):
            return ir.BOOLEAN
        case ir.Form(keyword="ARRAY"):
            element = type_of(expr.args[0])
            return element and f"{element}[]"
        case ir.Form() if expr.keyword != "ROW":
            return _common(expr.args)
        case ir.Sql(columns=((_, only),)):
            return only
    return None


def results(case: ir.Case) -> list[ir.Expr]:
    values = [value for _, value in case.whens]
    return values if case.otherwise is None else [*values, case.otherwise]


def _is_unknown(expr: ir.Expr) -> bool:
    return type(expr) is ir.Lit and expr.type is None


def _result_type(call: ir.Call) -> str | None:
    if call.name in _ROUNDINGS and (rounded := type_of(call.args[0])) in (ir.FLOAT, ir.NUMERIC):
        return rounded
    function = functions.of(call)
    if function is None or function.result != functions.FIRST:
        return function.result if function else None
    first = type_of(call.args[0])
    return first if first in (ir.TEXT, *NUMBERS) or element_of(first) else None


def _common(exprs: Sequence[ir.Expr]) -> str | None:
    types = {type_of(expr) for expr in exprs if not _is_unknown(expr)}
    return types.pop() if len(types) == 1 else None


def _operator_type(op: ir.Op) -> str | None:
    if op.schema is not None:
        return None
    if op.op in PREDICATES:
        return ir.BOOLEAN
    left, right = type_of(op.left), type_of(op.right)
    if op.op in ARITHMETIC and left in NUMBERS and right in NUMBERS:
        return max(left, right, key=NUMBERS.index)
    if op.op == "||" and ir.TEXT in (left, right) and _is_unknown(op.right if left else op.left):
        return ir.TEXT
    if op.op in ("||", "&", "|", "#") and left == right:
        return left if left in (ir.TEXT, ir.JSONB, *INTEGERS) or element_of(left) else None
    if left == ir.JSONB:
        return {"->": ir.JSONB, "#>": ir.JSONB, "->>": ir.TEXT, "#>>": ir.TEXT}.get(op.op)
    return None

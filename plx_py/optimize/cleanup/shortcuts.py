"""The last step: a quicker helper or operator for a common expression.

The steps before it know only the server's own functions, which say more.
"""

from __future__ import annotations

import json

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import type_of
from plx_py.ir.template import sql
from plx_py.optimize.analysis.survey import is_empty_array, rewrite_expressions
from plx_py.optimize.cleanup.forward import is_check

_TEXTS = f"{ir.TEXT}[]"
_BOTH_HOLD_NULL = "array_position($1, NULL) IS NOT NULL AND array_position($0, NULL) IS NOT NULL"


def take_shortcuts(body: ir.Body) -> ir.Body:
    return rewrite_expressions(body, _shortened)


def _helper(name: str, *args: ir.Expr) -> ir.Expr:
    return build.typed(build.helper(name, *args))


def _repeatable(*exprs: ir.Expr) -> bool:
    """Whether the planner will still inline a SQL body that uses them several times."""
    nodes = traverse.nodes(*(expr for expr in exprs if not is_check(expr)))
    return not any(isinstance(node, ir.Call | ir.Sql | ir.Guard) for node in nodes)


def _shortened(expr: ir.Expr) -> ir.Expr:
    if type(expr) in (ir.Sql, ir.Ref, ir.Lit):
        return expr
    match expr := traverse.rebuild(expr, _shortened):
        case ir.Form("NULLIF", (part, ir.Lit("null"))):
            return _without_null(part) or expr
        case ir.Call("pg_catalog", "regexp_replace", (ir.Unary() as text, pattern, new, *flags)):
            return _helper(
                "re_sub", build.uncollated(text), pattern, new, *(flags or [build.text("")])
            )
        case ir.Call("pg_catalog", "regexp_match", (ir.Unary() as text, pattern)):
            return _helper("re_captures", build.uncollated(text), pattern)
        case ir.Call("pg_catalog", "array_to_string", (items, between, ir.Lit(""))):
            return _helper("str_join", items, between) if type_of(items) == _TEXTS else expr
        case ir.Call("pg_catalog", "array_to_string", (items, between)):
            # Only an Array without nil is joined so, or one whose separator is empty.
            return _helper("str_join", items, between) if type_of(items) == _TEXTS else expr
        case ir.Call("pg_catalog", "to_jsonb", (ir.Lit(str(word), ir.TEXT),)):
            return ir.Lit(json.dumps(word, ensure_ascii=False), ir.JSONB)
        case ir.Field(ir.Cast(ir.Form("ROW", (inner,)), box), "v") if box.startswith("plruby."):
            return inner if type_of(inner) == expr.type else expr
        case ir.Call("pg_catalog", "array_cat", (empty, items)) if is_empty_array(empty):
            return build.coalesce(items, empty) if type_of(items) == type_of(empty) else expr
        case ir.Op("=" | "<>" | ">", ir.Call(_, "cardinality", (ir.Call() as made,)), ir.Lit(0)):
            if (some := _has_any(made)) is not None:
                return build.negate(some) if expr.op == "=" else some
    return expr


def _without_null(part: ir.Expr) -> ir.Expr | None:
    match part:
        case ir.Call("plruby", "json_get", args) if _repeatable(*args):
            return _helper("json_read", *args)
        case ir.Op("->", whole, at) if (type_of(whole), type_of(at)) == (ir.JSONB, ir.INTEGER):
            return _helper("json_nth", whole, at)
        case ir.Op("#>", whole, ir.Lit("{}")) if type_of(whole) == ir.JSONB:
            return _helper("json_whole", whole)
    return None


def _has_any(made: ir.Call) -> ir.Expr | None:
    if made.schema != "plruby" or not _repeatable(*made.args):
        return None
    if made.name == "ary_except":
        return build.negate(_helper("ary_within", *made.args))
    if made.name == "ary_common":
        return build.either(_helper("ary_meets", *made.args), sql(_BOTH_HOLD_NULL, *made.args))
    return None

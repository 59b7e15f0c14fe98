"""The last step: a quicker helper or operator for a common expression.

The steps before it know only the server's own functions, which say more.
"""

from __future__ import annotations

import json
from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import BUILT_IN, element_of, type_of
from plx_py.ir.template import sql
from plx_py.optimize.analysis.repeats import is_repeatable
from plx_py.optimize.analysis.survey import is_empty_array, rewrite_expressions
from plx_py.optimize.cleanup.fold import fold

_FIRST_PART = """COALESCE(NULLIF(split_part($0 COLLATE "C", $1, 1), ''), $2)"""
_BOTH_HOLD_NULL = "array_position($1, NULL) IS NOT NULL AND array_position($0, NULL) IS NOT NULL"


def take_shortcuts(body: ir.Body, *, native: bool) -> ir.Body:
    return rewrite_expressions(body, partial(_shortened, native=native))


def _helper(name: str, *args: ir.Expr) -> ir.Expr:
    return build.typed(build.helper(name, *args))


def _shortened(expr: ir.Expr, *, native: bool) -> ir.Expr:
    if type(expr) in (ir.Sql, ir.Ref, ir.Lit):
        return expr
    expr = traverse.rebuild(expr, partial(_shortened, native=native))
    if native and (quicker := _in_c(expr)):
        return quicker
    match expr:
        case ir.Form("NULLIF", (part, ir.Lit("null"))):
            return _without_null(part) or expr
        case ir.Call("pg_catalog", "regexp_replace", (ir.Unary() as text, pattern, new, *flags)):
            return _helper(
                "re_sub", build.uncollated(text), pattern, new, *(flags or [build.text("")])
            )
        case ir.Call("pg_catalog", "regexp_match", (ir.Unary() as text, pattern)):
            return _helper("re_captures", build.uncollated(text), pattern)
        case ir.Call("pg_catalog", "regexp_split_to_array", (ir.Unary() as text, pattern)):
            return _helper("re_fields", build.uncollated(text), pattern)
        case ir.Call("pg_catalog", "array_to_string", (items, between, ir.Lit(""))):
            return _helper("str_join", items, between) if type_of(items) == ir.TEXTS else expr
        case ir.Call("pg_catalog", "array_to_string", (items, between)):
            # Only an Array without nil is joined so, or one whose separator is empty.
            return _helper("str_join", items, between) if type_of(items) == ir.TEXTS else expr
        case ir.Call("pg_catalog", "array_append", (ir.Lit("{}", str(kind)), item)):
            return (
                ir.ArrayOf((item,), kind) if type_of(item) == element_of(kind) in BUILT_IN else expr
            )
        case ir.Index(
            ir.Call("plruby", "str_split", (text, ir.Lit(str(glue)) as between)), ir.Lit(1)
        ):
            if glue not in ("", " ") and is_repeatable(text):
                return sql(_FIRST_PART, text, between, expr)
        case ir.Index(ir.Call("plruby", "json_spread", (item,)), ir.Lit(int(at))) if at > 0:
            return _helper("json_part", item, build.integer(at - 1))
        case ir.Call("plruby", "ary_except", (items, ir.ArrayOf((item,)))) if not native:
            return build.builtin("array_remove", items, item, type=expr.type)
        case ir.Call("pg_catalog", "to_jsonb", (ir.Lit(str(word), ir.TEXT),)):
            return ir.Lit(json.dumps(word, ensure_ascii=False), ir.JSONB)
        case ir.Field(ir.Cast(ir.Form("ROW", (inner,)), box), "v") if box.startswith("plruby."):
            return inner if type_of(inner) == expr.type else expr
        case ir.Call("pg_catalog", "array_cat", (empty, items)) if is_empty_array(empty):
            return fold(build.coalesce(items, empty)) if type_of(items) == type_of(empty) else expr
        case ir.Op("=" | "<>" | ">", ir.Call(_, "cardinality", (ir.Call() as made,)), ir.Lit(0)):
            if (some := _has_any(made)) is not None:
                return build.negate(some) if expr.op == "=" else some
    return expr


def _in_c(expr: ir.Expr) -> ir.Expr | None:
    """Where only a C body beats the server's own."""
    match expr:
        case ir.Op("=" | "<>" as op, own, ir.Lit(str(word)), None) if type_of(own) == ir.JSONB:
            equal = _helper("json_equal", own, ir.Lit(word, ir.JSONB))
            return equal if op == "=" else ir.Unary("NOT", equal)
        case ir.Op("=" | "<>" as op, ir.Lit() as word, own, None) if type(own) is not ir.Lit:
            return _in_c(ir.Op(op, own, word))
        case ir.Call("plruby", "ary_order_pairs", (firsts, seconds)) if all(
            map(is_repeatable, expr.args)
        ):
            inner = _helper("ary_order", seconds)  # A sort keeps the order of equal keys.
            picked = build.helper("ary_pick", firsts, inner, type=type_of(firsts))
            return build.helper("ary_pick", inner, _helper("ary_order", picked), type=expr.type)
        case ir.Call("pg_catalog", "to_jsonb", (scalar,)) if type(scalar) is not ir.Lit:
            return (
                _helper("json_of", scalar)
                if type_of(scalar) in (ir.TEXT, ir.INTEGER, ir.BIGINT)
                else None
            )
    return None


def _without_null(part: ir.Expr) -> ir.Expr | None:
    match part:
        case ir.Call("plruby", "json_get", args) if all(map(is_repeatable, args)):
            return _helper("json_read", *args)
        case ir.Op("->", whole, at) if (type_of(whole), type_of(at)) == (ir.JSONB, ir.INTEGER):
            return _helper("json_nth", whole, at)
        case ir.Op("#>", whole, ir.Lit("{}")) if type_of(whole) == ir.JSONB:
            return _helper("json_whole", whole)
    return None


def _has_any(made: ir.Call) -> ir.Expr | None:
    if made.schema != "plruby" or not all(map(is_repeatable, made.args)):
        return None
    if made.name == "ary_except":
        return build.negate(_helper("ary_within", *made.args))
    if made.name == "ary_common":
        return build.either(_helper("ary_meets", *made.args), sql(_BOTH_HOLD_NULL, *made.args))
    return None

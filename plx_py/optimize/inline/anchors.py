"""Keeping the planner's habits from changing what an inlined expression gives.

It skips what it does not need, and works out early whatever an argument has made constant. An
anchor is a value that an expression is made to mention, so that it is constant no sooner.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.optimize.analysis.effects import eager_operands, may_raise, raises_itself
from plx_py.optimize.cleanup.fold import never_null
from plx_py.optimize.inline.predicates import for_indexes

_AT_RUN_TIME = build.builtin("now")
"""A value that the planner never takes for a constant."""
_BY_CLASS = ("any_", "json_")
"""The helpers that have an arm for each class of value."""


def for_the_planner(whole: ir.Expr, inputs: Sequence[ir.Var], *, immutable: bool) -> ir.Expr:
    varies = (_AT_RUN_TIME,) * _varies(whole)
    early = (*map(ir.Ref, inputs), *varies) if immutable else (_AT_RUN_TIME,)
    return _failing_late(for_indexes(anchored(whole, (), early)), early)


def evaluates(*exprs: ir.Expr) -> ir.Expr:
    """True, as the planner cannot tell until they are all constant."""
    return ir.Op(">=", build.builtin("num_nulls", *exprs, type=ir.INTEGER), build.integer(0))


def _outside_queries(expr: ir.Expr) -> list[ir.Expr]:
    inner = () if type(expr) is ir.Sql else traverse.children(expr)
    return [expr, *(node for each in inner for node in _outside_queries(each))]


def _held(expr: ir.Expr, missing: Sequence[ir.Expr]) -> ir.Expr:
    return ir.Case(((evaluates(*missing), expr),), None) if missing else expr


def _in_query(expr: ir.Expr, anchors: tuple[ir.Expr, ...]) -> ir.Expr:
    """The author's SQL may compute with any argument that it is given."""
    if type(expr) is ir.Ref:
        return _held(expr, [each for each in anchors if each != expr])
    return traverse.rebuild(expr, partial(_in_query, anchors=anchors))


def _anchors(test: ir.Expr) -> list[ir.Expr]:
    """What keeps a test from being constant."""
    named = (node for node in _outside_queries(test) if type(node) in (ir.Ref, ir.Column))
    return [*named, *[_AT_RUN_TIME] * _varies(test)]


def _varies(expr: ir.Expr) -> bool:
    """The `length` of text is immutable, though another of that name is not."""
    return any(
        type(n) is ir.Sql
        or (type(n) is ir.Call and n.volatility == "stable" and n.name != "length")
        for n in traverse.nodes(expr)
    )


def anchored(
    expr: ir.Expr, anchors: tuple[ir.Expr, ...], of_checks: tuple[ir.Expr, ...] = ()
) -> ir.Expr:
    """Keep what may raise from becoming constant before the tests that lead to it do.

    A test that checks an argument will have the anchors `of_checks` too.
    """
    if type(expr) is ir.Sql:
        return _in_query(expr, anchors)
    if isinstance(expr, ir.Op) and expr.op in ("AND", "OR") and may_raise(expr):
        expr = _in_order(expr)  # The planner is free to take either side first, or only one.
    operands, new = traverse.children(expr), list[ir.Expr]()
    eager, seen = eager_operands(expr), anchors
    for n, operand in enumerate(operands):
        new.append(anchored(operand, seen, of_checks))
        if eager is not None and not (isinstance(expr, ir.Case) and n % 2):
            later = of_checks * _checks_argument(operand)
            seen = tuple(dict.fromkeys((*seen, *_anchors(operand), *later)))
    if raises_itself(expr) and new and type(expr) is not ir.Guard:
        new[0] = _unless_in(new, anchors, new[0])
    return traverse.with_children(expr, new)


def _failing_late(expr: ir.Expr, anchors: tuple[ir.Expr, ...]) -> ir.Expr:
    """A check on a constant argument fails no sooner than the call would have been made.

    Nor is it lost: the planner takes an operator with a constant NULL for NULL, and drops the
    other operand.
    """
    given = traverse.children(expr)
    operands = [_failing_late(each, anchors) for each in given]
    if type(expr) in (ir.Op, ir.Call) and eager_operands(expr) is None:
        checked = {n for n, each in enumerate(given) if _checks_argument(each)}
        for n, each in enumerate(given):
            if checked - {n} and not never_null(each):
                operands[n] = _held(operands[n], [anchor for anchor in anchors if anchor != each])
    if (
        isinstance(expr, ir.Call)
        and expr.volatility == "stable"
        and expr.name.startswith(_BY_CLASS)
    ):
        # The planner inlines the helper too, and would work out arms whose tests it cannot.
        operands = [
            _held(each, (_AT_RUN_TIME,) * bool(traverse.variables(each))) for each in operands
        ]
    if isinstance(expr, ir.Guard):
        name, *given_texts = expr.failure
        *texts, message = map(build.text, given_texts)
        failure = build.helper(name, *operands, *texts, _unless_in(operands, anchors, message))
        return ir.Form("COALESCE", (*operands, failure))
    if isinstance(expr, ir.Call) and (expr.schema, expr.name) == ("plruby", "fail"):
        operands[-1] = _unless_in(operands, anchors, operands[-1])
    return traverse.with_children(expr, operands)


def _checks_argument(expr: ir.Expr) -> bool:
    return any(raises_itself(node) and traverse.variables(node) for node in _outside_queries(expr))


def _unless_in(operands: Sequence[ir.Expr], anchors: Sequence[ir.Expr], expr: ir.Expr) -> ir.Expr:
    """`expr`, held by the anchors that no operand has."""
    present = [node for each in operands for node in _outside_queries(each)]
    return _held(expr, [each for each in anchors if each not in present])


def _in_order(both: ir.Op) -> ir.Expr:
    decisive = ir.Lit(both.op == "OR", ir.BOOLEAN)
    if never_null(both.left):
        then, otherwise = (decisive, both.right) if decisive.value else (both.right, decisive)
        return ir.Case(((both.left, then),), otherwise)
    ends = ir.Unary("IS TRUE" if decisive.value else "IS FALSE", both.left)
    undecided = ir.Unary("IS FALSE" if decisive.value else "IS TRUE", both.left)
    unknown = ir.Form("NULLIF", (both.right, build.negate(decisive)))
    return ir.Case(((ends, decisive), (undecided, both.right)), unknown)

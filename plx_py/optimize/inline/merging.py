"""A whole body as one expression or one query, which the planner can put in a call's place.

A variable becomes its value, and an IF a CASE.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import is_

from plx_py import ir
from plx_py.catalog import Signature
from plx_py.ir import build, functions, traverse
from plx_py.ir.expr_types import is_declarable
from plx_py.optimize.analysis.effects import is_volatile, may_raise
from plx_py.optimize.cleanup.fold import converted
from plx_py.optimize.cleanup.forward import comes_first
from plx_py.optimize.inline.anchors import anchored, evaluates, for_the_planner
from plx_py.optimize.inline.costs import is_worth_it, spoils_a_helper

_MOST_STATEMENTS = 60
_MOST_STEPS = 600
_MOST_NODES = 600
_PLAIN = (ir.Assign, ir.If, ir.Return, ir.Raise, ir.Run, ir.ReturnQuery, ir.ForQuery)
_SLOWER = "as one expression it would be slower"
NOT_ONE = "it is more than one expression or one query"


class NotInlined(Exception):
    """Its argument says why."""


def as_expression(function: ir.Function, signature: Signature, *, native: bool) -> ir.Expr:
    """For a function that returns a set, it is the query."""
    _check(function, signature)
    whole = _Merging(signature, native).value(function.body)
    if signature.returns_set:
        return whole
    whole = for_the_planner(
        whole, function.parameters, immutable=signature.volatility == "immutable"
    )
    if not is_worth_it(whole, function, is_condition=signature.returns.sql == ir.BOOLEAN):
        raise NotInlined(_SLOWER)
    return whole


def _check(function: ir.Function, signature: Signature) -> None:
    returns = signature.returns
    types = (returns, *(each.type for each in signature.parameters))
    columns = signature.returns_set and returns.builtin == "record"
    if signature.kind != "function" or any(t.kind == "pseudo" for t in types[columns:]):
        raise NotInlined("it is no function of plain types")
    if not signature.returns_set and any(var.kind == "output" for var in function.parameters):
        raise NotInlined("it has an OUT parameter")
    every = list(traverse.statements(function.body))
    if any(isinstance(stmt, ir.Loop | ir.ForRange | ir.ForEach) for stmt in every):
        raise NotInlined("it has a loop")
    if len(every) > _MOST_STATEMENTS or not all(isinstance(stmt, _PLAIN) for stmt in every):
        raise NotInlined(NOT_ONE)
    nodes = traverse.nodes(*(expr for stmt in every for expr in traverse.expressions(stmt)))
    if any(map(is_volatile, nodes)):
        raise NotInlined("it calls a volatile function")
    if signature.volatility == "volatile" and (signature.returns_set or any(map(_reads, nodes))):
        raise NotInlined("it reads the database, and is not declared STABLE")


def _is_foreign(node: ir.Expr) -> bool:
    """The author's own SQL."""
    return type(node) is ir.Sql or (type(node) is ir.Call and node.schema not in functions.SCHEMAS)


def _reads(node: ir.Expr) -> bool:
    stable = isinstance(node, ir.Call) and node.volatility == "stable"
    return type(node) is ir.Sql or (stable and _is_foreign(node) and not _is_setting(node))


def _is_setting(node: ir.Expr) -> bool:
    return isinstance(node, ir.Call) and node.name in ("current_setting", "current_user")


class _Merging:
    def __init__(self, signature: Signature, native: bool) -> None:
        self._native = native
        self._type = signature.returns.sql
        self._is_set = signature.returns_set
        self._steps = 0

    def value(self, body: Sequence[ir.Stmt]) -> ir.Expr:
        """What the function gives when it runs these statements, which are all that is left."""
        self._steps += 1
        if not body or self._steps > _MOST_STEPS:
            raise NotInlined(NOT_ONE)
        first, *rest = body
        match first:
            case ir.Assign(_, ir.Ref(var), value):
                return self._with(var, _as(value, var.type), self.value(rest))
            case ir.If(_, _, (ir.Assign(_, _, ir.Call("plruby", "list")) as listed,), ()):
                return self.value((listed, *rest))
            case ir.ReturnQuery(_, ir.Sql(plain=True) as query) if _ends(rest):
                return query
            case _ if self._is_set:
                raise NotInlined(NOT_ONE)
            case ir.If(_, test, then, otherwise):
                return build.case(test, self.value((*then, *rest)), self.value((*otherwise, *rest)))
            case ir.Return(_, ir.Expr() as value):
                return _as(value, self._type)
            case ir.Raise():
                return self._raising(first)
            case ir.Run(_, ir.Sql(plain=True) as query, (ir.Var(type=ir.RECORD) as row,), False):
                return self._of_row(row, query, rest)
            case ir.Run(_, ir.Sql(plain=True) as query, (var,), False):
                only = ir.Sql(("SELECT * FROM (", *query.parts, ") AS _all LIMIT 1"))
                return self._with(var, _as(only, var.type), self.value(rest))
            case ir.ForQuery(
                _, _, _, ir.Sql(plain=True) as query, (ir.Return(_, ir.Lit()) as end,)
            ):
                found = ir.Form("EXISTS", (query,))
                return build.case(found, self.value((end,)), self.value(rest))
        raise NotInlined(NOT_ONE)

    def _raising(self, stmt: ir.Raise) -> ir.Expr:
        options = {name.upper(): value for name, value in stmt.options}
        message, code = options.pop("MESSAGE", None), options.pop("ERRCODE", build.text("P0001"))
        if options or message is None or stmt.level.upper() != "EXCEPTION":
            raise NotInlined("it prints, or raises an error with more than a message")
        if not is_declarable(self._type):
            raise NotInlined("it raises an error, and returns a type of your own")
        return build.helper("fail", build.null(self._type), code, message, type=self._type)

    def _of_row(self, row: ir.Var, query: ir.Sql, rest: Sequence[ir.Stmt]) -> ir.Expr:
        """The least part of what follows that has every use of the row becomes a subquery."""
        after = self.value(rest)
        part = _around_all(after, lambda node: _is_found(node) or node == ir.Ref(row))
        if not comes_first((after,), partial(is_, part)):
            raise NotInlined("it does not always use what it has queried")
        value = _in_columns(part, row)
        source = ("(SELECT true AS _found, * FROM (", *query.parts, ") AS _all LIMIT 1) AS _first")
        start = ("SELECT ", anchored(value, ()), " FROM (SELECT) AS _one LEFT JOIN ")
        return _replaced(after, part, ir.Sql((*start, *source, " ON true")))

    def _with(self, var: ir.Var, value: ir.Expr, after: ir.Expr) -> ir.Expr:
        own, inside, around = ir.Ref(var), traverse.nodes(value), traverse.nodes(after)
        uses = around.count(own)
        if len(around) + uses * len(inside) > _MOST_NODES:
            raise NotInlined("as one expression it would be too long")
        if uses > 1 and any(map(_reads, inside)):
            raise NotInlined("as one expression it would run a query several times")
        if spoils_a_helper(var, value, after, native=self._native):
            raise NotInlined(_SLOWER)
        collated = any(build.uncollated(node) is not node for node in inside)
        if collated and var in traverse.variables(*filter(_is_foreign, around)):
            raise NotInlined("it passes SQL a text that it has searched or sorted")
        result = traverse.substitute(after, {var: value})
        is_list = isinstance(value, ir.Call) and value.name == "list"
        if not may_raise(value) or is_list or comes_first((after,), lambda node: node == own):
            return result
        if self._is_set:
            raise NotInlined("it computes something that can raise before its query")
        return build.case(evaluates(value), result)


def _is_found(node: ir.Expr) -> bool:
    return type(node) is ir.Ref and (node.var.kind, node.var.name) == ("special", "FOUND")


def _around_all(expr: ir.Expr, wanted: Callable[[ir.Expr], bool]) -> ir.Expr:
    having = [each for each in traverse.children(expr) if any(map(wanted, traverse.nodes(each)))]
    is_last = len(having) != 1 or type(expr) in (ir.Field, ir.Sql)
    return expr if is_last else _around_all(having[0], wanted)


def _in_columns(expr: ir.Expr, row: ir.Var) -> ir.Expr:
    if type(expr) is ir.Sql:
        raise NotInlined(NOT_ONE)
    if _is_found(expr):
        return ir.Unary("IS NOT NULL", ir.Column("_first", "_found", ir.BOOLEAN))
    if type(expr) is ir.Field and expr.base == ir.Ref(row):
        return ir.Column("_first", expr.name, expr.type)
    return traverse.rebuild(expr, partial(_in_columns, row=row))


def _ends(rest: Sequence[ir.Stmt]) -> bool:
    return not rest or isinstance(rest[0], ir.Return)


def _as(value: ir.Expr, type: str) -> ir.Expr:
    """plpgsql converts what it assigns. A cast does the same, unless the type has a length."""
    if "(" in type or type == ir.RECORD:
        raise NotInlined(NOT_ONE)
    return converted(value, type) or ir.Cast(value, type)


def _replaced(expr: ir.Expr, old: ir.Expr, new: ir.Expr) -> ir.Expr:
    return new if expr is old else traverse.rebuild(expr, partial(_replaced, old=old, new=new))

"""Checking before a count that it stays inside the arrays that it walks.

`grid[i][j]` fetches the row, checks it for nil, and checks `j` against the row's size. If those
checks pass for the first `j` and the last, a second version of the loop runs without them.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import INTEGERS, element_of, is_scalar, type_of
from plx_py.ir.template import sql
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import (
    Survey,
    assign,
    int4,
    is_pure,
    reads_in,
    rewrite_statements,
)
from plx_py.optimize.cleanup.fold import fold, integer

_LARGEST = 150
"""Statements in a loop that is written twice."""
_ORDERS = ("<", "<=", ">", ">=")


def check_bounds_once(body: ir.Body, survey: Survey) -> ir.Body:
    def rewrite(stmt: ir.Stmt) -> ir.Body:
        if type(stmt) is not ir.ForRange or (new := _in_two_versions(stmt, survey)) is None:
            return (stmt,)
        survey.replaced((stmt,), new)
        return new

    return rewrite_statements(body, rewrite)


def _is_range_check(test: ir.Expr) -> bool:
    """As in `j >= 0 AND j < sizes[row]`."""
    match test:
        case ir.Op(
            "AND", ir.Op(">=", low, ir.Lit()), ir.Op("<" | "<=", high, ir.Index() | ir.Ref())
        ):
            return low == high
    return False


def _has_range_check(body: ir.Body) -> bool:
    roots = (expr for stmt in traverse.statements(body) for expr in traverse.expressions(stmt))
    return any(map(_is_range_check, traverse.nodes(*roots)))


def walks_a_grid(body: ir.Body) -> bool:
    """Whether a loop with this body is the innermost that checks ranges, and not too long."""
    inner = list(traverse.statements(body))
    nested = (stmt.body for stmt in inner if isinstance(stmt, traverse.LOOPS))
    return (
        len(inner) <= _LARGEST and _has_range_check(body) and not any(map(_has_range_check, nested))
    )


def _in_two_versions(loop: ir.ForRange, survey: Survey) -> ir.Body | None:
    if not walks_a_grid(loop.body):
        return None
    survey.poll()
    ends = [ir.Ref(ir.Var(name, ir.INTEGER)) for name in ("first", "last")]
    # What only a failed check leads to change is steady. A first try shows which that is.
    changing = {var for var in traverse.all_written(loop.body) if not element_of(var.type)}
    for _ in range(3):
        quick = _Quick(loop.var, ends, changing)
        body = quick.body(loop.body, {})
        written = traverse.all_written(body)
        if written.isdisjoint(quick.relied_on):
            break
        changing = changing | written
    else:
        return None
    if not quick.checks_range or any(
        isinstance(s, traverse.LOOPS) for s in traverse.statements(body)
    ):
        return None
    unread = (quick.replaced & survey.private((loop,))) - set(reads_in(body))

    def is_idle(stmt: ir.Stmt) -> bool:
        match stmt:
            case ir.Assign(_, ir.Ref(var), value):
                return var in unread and not may_raise(_widened(value))
        return False

    body = rewrite_statements(body, lambda stmt: () if is_idle(stmt) else (stmt,))
    usual = replace(loop, first=ends[0], last=ends[1])
    return (
        *(
            assign(loop.line, end.var, value)
            for end, value in zip(ends, (loop.first, loop.last), strict=True)
        ),
        *(assign(loop.line, ref.var, value) for value, ref in quick.before.items()),
        ir.If(loop.line, build.both(*quick.assumed), (replace(usual, body=body),), (usual,)),
    )


class _Quick:
    """The loop's body where all that is `assumed` holds, given what is computed `before` it."""

    def __init__(self, counter: ir.Var, ends: list[ir.Ref], changing: set[ir.Var]) -> None:
        self.counter, self.ends, self.changing = counter, ends, changing | {counter}
        self.before: dict[ir.Expr, ir.Ref] = {}
        self.assumed: dict[ir.Expr, None] = {}
        self.relied_on: set[ir.Var] = set()
        self.replaced: set[ir.Var] = set()
        self.checks_range = False
        self.at_an_edge = False
        """Under a test of the counter, as `j > 0`, a neighbour may be outside for some `j`."""

    def _is_steady(self, expr: ir.Expr) -> bool:
        used = traverse.variables(expr)
        plain = all(
            v not in self.changing and is_scalar(v.type) and v.kind != "special" for v in used
        )
        return plain and is_pure(expr) and not may_raise(expr)

    def _follows_counter(self, expr: ir.Expr) -> bool:
        """Whether it is the counter plus something steady, or just the latter."""
        match expr:
            case ir.Ref(self.counter):
                return True
            case ir.Cast(operand, ir.BIGINT):
                return self._follows_counter(operand)
            case ir.Op("+" | "-", left, right, None) if not may_raise(expr) and self._is_steady(
                right
            ):
                return self._follows_counter(left)
        return type_of(expr) in INTEGERS and self._is_steady(expr)

    def _assume(self, *tests: ir.Expr) -> bool:
        """Each must be steady, or compare what follows the counter with something steady."""
        for test in tests:
            steps = [
                node.op for node in traverse.nodes(test) if type(node) is ir.Op and node.op in "+-"
            ]
            if self.at_an_edge and steps not in ([], ["+"]):
                return False
            orders = isinstance(test, ir.Op) and test.op in _ORDERS and self._is_steady(test.right)
            if not (
                self._is_steady(test)
                or (orders and self._follows_counter(traverse.children(test)[0]))
            ):
                return False
        for test in tests:
            self.relied_on |= set(traverse.variables(test))
            self.assumed |= {
                traverse.substitute(test, {self.counter: end}): None for end in self.ends
            }
        return True

    def _tests_counter(self, test: ir.Expr) -> bool:
        orders = (n for n in traverse.nodes(test) if type(n) is ir.Op and n.op in _ORDERS)
        return any(self._follows_counter(n.left) and not self._is_steady(n.left) for n in orders)

    def _in_range(self, test: ir.Expr) -> bool:
        holds = _is_range_check(test) and self._assume(*traverse.children(test))
        self.checks_range |= holds
        return holds

    def _narrowed(self, number: ir.Ref) -> ir.Expr:
        """A row's number as one of 32 bits, whose neighbours are then seen not to overflow."""
        small = sql("CASE WHEN $0 > -2147483647 AND $0 < 2147483647 THEN $0::int END", number)
        own = self.before.setdefault(small, ir.Ref(ir.Var("tmp", ir.INTEGER)))
        self.relied_on.add(number.var)
        self.assumed[ir.Unary("IS NOT NULL", own)] = None
        return ir.Cast(own, ir.BIGINT)

    def _expr(self, expr: ir.Expr, known: dict[ir.Var, ir.Expr]) -> ir.Expr:
        if type(expr) is ir.Ref:
            return known.get(expr.var, expr)
        if type(expr) is ir.Sql:
            return expr
        match expr := fold(traverse.rebuild(expr, partial(self._expr, known=known))):
            case ir.Case(((test, then),), None) if self._in_range(test):
                return _widened(then)
            case ir.Case(((ir.Op("<", index, ir.Lit(0)), _),), ir.Expr() as otherwise):
                same = type_of(otherwise) == type_of(expr)
                if same and otherwise == index and self._assume(ir.Op(">=", index, int4(0))):
                    return otherwise
            case ir.Op("+" | "-" as op, ir.Ref(var) as number, ir.Lit(1 | 2) as step, None):
                if var.type == ir.BIGINT and type_of(step) in INTEGERS and self._is_steady(number):
                    return ir.Op(op, self._narrowed(number), step)
            case ir.Index() | ir.Call("plruby", "str_at") if self._is_steady(expr):
                if (kind := type_of(expr)) and is_scalar(kind) and traverse.variables(expr):
                    self.relied_on |= set(traverse.variables(expr))
                    return self.before.setdefault(expr, ir.Ref(ir.Var("tmp", kind)))
        return expr

    def body(self, body: ir.Body, outer: dict[ir.Var, ir.Expr]) -> ir.Body:
        known, out, pending = dict(outer), list[ir.Stmt](), list(reversed(body))
        while pending:
            stmt = pending.pop()
            if isinstance(stmt, (*traverse.LOOPS, ir.Block, ir.Command)):
                known = {}
                out.append(stmt)
                continue
            match stmt := traverse.map_expressions(stmt, partial(self._expr, known=known)):
                case ir.If(_, ir.Unary("IS NULL", value), (ir.Raise(),), ()):
                    if self._assume(ir.Unary("IS NOT NULL", value)):
                        continue
                case ir.If(_, test, then) if self._in_range(test):
                    pending += reversed(then)
                    continue
            was = self.at_an_edge
            self.at_an_edge |= isinstance(stmt, ir.If) and self._tests_counter(stmt.test)
            stmt = traverse.map_bodies(stmt, partial(self.body, outer=known))
            self.at_an_edge = was
            for var in traverse.all_written((stmt,)):
                known.pop(var, None)
            match stmt:
                case ir.Assign(_, ir.Ref(var), value) if (
                    var.kind == "temp" and var.type in INTEGERS
                ):
                    if self._follows_counter(value := _widened(value)):
                        known[var] = value
                        self.relied_on |= set(traverse.variables(value))
                        self.replaced.add(var)
            out.append(stmt)
        return tuple(out)


def _widened(position: ir.Expr) -> ir.Expr:
    """A sum of positions, which is far inside 32 bits, in a form that is seen not to raise."""
    match position:
        case ir.Op("+", ir.Ref() as start, ir.Cast(number, ir.INTEGER), None):
            return ir.Op("+", number, start)
        case ir.Op("+", ir.Ref(var) as number, one, None) if (
            integer(one) == 1 and var.type == ir.INTEGER
        ):
            return ir.Op("+", ir.Cast(number, ir.BIGINT), one)
    return position

"""A loop's body as a pipeline: tests that drop a row, values made from it, and what is kept."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from plx_py import ir
from plx_py.frozen import frozen
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import INTEGERS, is_scalar, type_of
from plx_py.optimize.analysis.effects import may_raise, stops
from plx_py.optimize.analysis.failures import constant_option
from plx_py.optimize.analysis.survey import appended, is_pure, pieces_after, reads_in
from plx_py.optimize.cleanup.fold import FALSE, TRUE, as_test, converted, fold, negated
from plx_py.optimize.cleanup.forward import comes_first

ROW = "_row"
WHOLE_ROW = ir.Column(ROW, "*", ir.RECORD)
_SMALL = 8
"""Nodes in a value that is cheaper to compute twice than to give a column."""
_LARGEST = 300
"""Nodes in one expression, once the values of variables stand in their places."""

Path = tuple[tuple[ir.Expr, bool], ...]
"""The tests on the way to a statement, each with whether it was true."""
Kind = Literal["add", "concat", "append", "greatest", "least", "first", "set", "emit", "raise"]


class Unfit(Exception):
    """The loop cannot be a query."""


@dataclass
class Layer:
    """One SELECT. Its `tests` come before its `columns`."""

    tests: list[ir.Expr] = field(default_factory=list)
    columns: list[tuple[ir.Column, ir.Expr]] = field(default_factory=list)


@frozen
class Sink:
    kind: Kind
    var: ir.Var | None
    path: Path
    values: tuple[ir.Expr, ...]


def condition(path: Path) -> ir.Expr:
    """Whether a row takes the path. A test is evaluated only where the loop evaluates it."""
    result: ir.Expr = TRUE
    for test, truth in reversed(path):
        result = choose(test, result, FALSE) if truth else choose(test, FALSE, result)
    return result


def choose(test: ir.Expr, then: ir.Expr, otherwise: ir.Expr) -> ir.Expr:
    """A condition, of which only being true or not matters."""
    if test == FALSE or (then == otherwise and not may_raise(test)):
        return otherwise
    if otherwise == FALSE and then != FALSE:
        if then == TRUE:
            return test
        return ir.Case(((test, then),), None) if may_raise(test, then) else ir.Op("AND", test, then)
    if then == FALSE and otherwise != FALSE:
        return choose(as_test(negated(test)), otherwise, FALSE)
    return ir.Case(((test, then),), otherwise)


def concatenation(pieces: Sequence[ir.Expr]) -> ir.Expr:
    first = pieces[0]
    result = first if type_of(first) == ir.TEXT else ir.Cast(first, ir.TEXT)
    for piece in pieces[1:]:
        result = ir.Op("||", result, piece, type=ir.TEXT)
    return result


def _accumulation(stmt: ir.Assign, var: ir.Var) -> tuple[Kind, ir.Expr]:
    own, value = ir.Ref(var), stmt.value
    if found := appended(stmt):
        return "append", found[1]
    if pieces := pieces_after(value, var):
        return "concat", concatenation(pieces)
    match value:
        case ir.Op("+", left, right, None) if left == own:
            return "add", right
        case ir.Op("-", left, right, None) if left == own and var.type in (ir.BIGINT, ir.NUMERIC):
            return "add", ir.Unary("-", converted(right, var.type) or right)
        case ir.Form("GREATEST", (left, right)) if left == own:
            return "greatest", right
        case ir.Form("LEAST", (left, right)) if left == own:
            return "least", right
        case ir.Form("COALESCE", (left, ir.Lit() as right)) if left == own:
            return "first", right
        case ir.Lit(bool() | int()):
            return "set", value
    raise Unfit


def _as_choice(stmt: ir.Stmt) -> ir.Assign | None:
    """An IF whose branches each assign the same variable, as one assignment."""
    if isinstance(stmt, ir.Assign):
        return stmt
    if not isinstance(stmt, ir.If) or len(stmt.then) != 1 or len(stmt.otherwise) > 1:
        return None
    then = _as_choice(stmt.then[0])
    if then is None or not isinstance(then.target, ir.Ref):
        return None
    target = then.target
    otherwise = _as_choice(stmt.otherwise[0]) if stmt.otherwise else ir.Assign(0, target, target)
    if otherwise is None or otherwise.target != target:
        return None
    first, second = (converted(each.value, target.var.type) for each in (then, otherwise))
    if first is None or second is None:
        return None
    return ir.Assign(stmt.line, target, ir.Case(((stmt.test, first),), second))


class Pipeline:
    """Runs a body on columns instead of values, or raises Unfit.

    `column` translates what reads the loop's row. The `local` variables carry nothing out of an
    iteration; the others that the loop assigns accumulate. `rest` is the end of the body, after
    the layers, if `is_final` accepted it as it stands.
    """

    def __init__(
        self,
        loop: traverse.AnyLoop,
        column: Callable[[ir.Expr], ir.Expr | None],
        local: set[ir.Var],
        outputs: Sequence[ir.Var],
        is_final: Callable[[Sequence[ir.Stmt]], bool],
    ) -> None:
        self._label = loop.label
        self._column = column
        self._locals = local
        self._outputs = outputs
        self._assigned = traverse.all_written((loop,))
        self._repeated = _repeated(loop.body)
        self._values: dict[ir.Var, ir.Expr] = {}
        self._owed: ir.Expr | None = None
        """A value that can raise, and so must be the next thing that is evaluated."""
        self._layered = True
        """Whether every row that is left gets here, and nothing has been kept of it yet."""
        self.layers = [Layer()]
        self.sinks: list[Sink] = []
        self.rest: Sequence[ir.Stmt] = ()
        self.line = 0
        """That of the first statement that can raise."""
        rest = self._prefix(list(loop.body), is_final)
        if is_final(rest):
            self.rest = rest
            self._settle()
        else:
            self._body(rest, ())

    def value(self, expr: ir.Expr) -> ir.Expr:
        result = self._translate(expr)
        if not is_pure(expr) or len(traverse.nodes(result)) > _LARGEST:
            raise Unfit
        return result

    def _translate(self, expr: ir.Expr) -> ir.Expr:
        if type(expr) is ir.Ref and expr.var in self._values:
            return self._values[expr.var]
        if column := self._column(expr):
            return column
        if type(expr) is ir.Ref and expr.var in self._assigned:
            raise Unfit
        return traverse.rebuild(expr, self._translate)

    def _evaluate(self, line: int, *exprs: ir.Expr) -> list[ir.Expr]:
        """Translate what a statement evaluates, after what an earlier one left owed."""
        values = [self.value(expr) for expr in exprs]
        owed = self._owed
        if owed is not None and not comes_first(values, lambda node: node is owed):
            self._settle()
            values = [self.value(expr) for expr in exprs]
        self._owed = None
        if not self.line and may_raise(*exprs):
            self.line = line
        return values

    def _settle(self) -> None:
        if self._owed is not None:
            self._materialize(self._owed)
            self._owed = None

    def _materialize(self, value: ir.Expr) -> None:
        """Give a value a column of its own, so that it is evaluated once, and now."""
        if not self._layered:
            raise Unfit
        column = ir.Column(ROW, f"_{len(self.layers)}", type_of(value))
        self.layers[-1].columns.append((column, value))
        self.layers.append(Layer())

        def shared(expr: ir.Expr) -> ir.Expr:
            return column if expr is value else traverse.rebuild(expr, shared)

        self._values = {var: shared(held) for var, held in self._values.items()}

    def _let(self, stmt: ir.Assign, var: ir.Var) -> None:
        expr = as_type(stmt.value, var.type)
        nodes = traverse.nodes(self.value(expr))
        costly = var in self._repeated and (ir.Call in map(type, nodes) or len(nodes) > _SMALL)
        if may_raise(expr) or (costly and self._layered):
            (self._owed,) = self._evaluate(stmt.line, expr)
            self._values[var] = self._owed
            if costly and self._layered:
                self._settle()
        else:
            self._values[var] = self.value(expr)

    def _local(self, stmt: ir.Stmt) -> tuple[ir.Assign, ir.Var] | None:
        choice = _as_choice(stmt)
        if choice and isinstance(choice.target, ir.Ref) and choice.target.var in self._locals:
            return choice, choice.target.var
        return None

    def _skips(self, body: ir.Body) -> bool:
        return len(body) == 1 and isinstance(body[0], ir.Continue) and body[0].label is self._label

    def _prefix(
        self, body: list[ir.Stmt], is_final: Callable[[Sequence[ir.Stmt]], bool]
    ) -> list[ir.Stmt]:
        """Turn the statements that every kept row passes into layers, and return the others."""
        while body and not is_final(body):
            stmt = body[0]
            if local := self._local(stmt):
                self._let(*local)
                del body[0]
                continue
            if not isinstance(stmt, ir.If):
                break
            if self._skips(stmt.then):
                test, body = negated(stmt.test), [*stmt.otherwise, *body[1:]]
            elif _is_raise(stmt.then) and len(body) + len(stmt.otherwise) > 1:
                test = ir.Case(((stmt.test, _failing(stmt.then[0], stmt.test)),), TRUE)
                body = [*stmt.otherwise, *body[1:]]
            elif self._skips(stmt.otherwise) or (len(body) == 1 and not stmt.otherwise):
                test, body = stmt.test, [*stmt.then, *body[1:]]
            else:
                break
            (test,) = self._evaluate(stmt.line, as_test(test))
            self.layers[-1].tests.append(test)
        return body

    def _body(self, body: Sequence[ir.Stmt], path: Path) -> ir.Expr:
        """Note the sinks, and return whether a row that starts the body reaches its end."""
        reach: Path = ()
        tested = True  # Whether a sink evaluates every test so far that can raise.
        for stmt in body:
            here, sinks = (*path, *reach), len(self.sinks)
            if local := self._local(stmt):
                self._let(*local)
            elif isinstance(stmt, ir.Assign) and isinstance(stmt.target, ir.Ref):
                kind, value = _accumulation(stmt, stmt.target.var)
                self._sink(stmt.line, kind, stmt.target.var, here, value)
            elif isinstance(stmt, ir.ReturnNext):
                values = [stmt.value] if stmt.value else map(ir.Ref, self._outputs)
                self._sink(stmt.line, "emit", None, here, *values)
            elif isinstance(stmt, ir.If):
                further = self._branch(stmt, here)
                if len(self.sinks) == sinks and may_raise(stmt.test):
                    tested = False
                    if not further:
                        raise Unfit
                reach += further
            elif self._skips((stmt,)):
                reach = ((FALSE, True),)
            elif _is_raise((stmt,)) and here:
                (call,) = self._evaluate(stmt.line, _failing(stmt, TRUE))
                call = traverse.with_children(call, (here[-1][0], *traverse.children(call)[1:]))
                self.sinks.append(Sink("raise", None, here, (call,)))
            else:
                raise Unfit
            tested = tested or len(self.sinks) > sinks
        if self._owed is not None or not tested:
            raise Unfit
        return condition(reach)

    def _sink(self, line: int, kind: Kind, var: ir.Var | None, path: Path, *exprs: ir.Expr) -> None:
        self.sinks.append(Sink(kind, var, path, tuple(self._evaluate(line, *exprs))))
        self._layered = False

    def _branch(self, stmt: ir.If, path: Path) -> Path:
        """Follow both branches, and return what a row must have passed to go on."""
        (test,) = self._evaluate(stmt.line, stmt.test)
        self._layered = False
        before = self._values
        self._values = dict(before)
        then = self._body(stmt.then, (*path, (test, True)))
        first, self._values = self._values, dict(before)
        otherwise = self._body(stmt.otherwise, (*path, (test, False)))
        second = self._values
        if otherwise == FALSE:
            self._values = first
        elif then != FALSE:
            self._values = {
                var: held if held is second[var] else ir.Case(((test, held),), second[var])
                for var, held in first.items()
                if var in second
            }
        if then == otherwise == TRUE:
            return ()
        if (then, otherwise) in ((TRUE, FALSE), (FALSE, TRUE)):
            return ((test, then == TRUE),)
        return ((choose(test, then, otherwise), True),)


def _repeated(body: ir.Body) -> set[ir.Var]:
    """The variables that are read twice, or by a helper that may evaluate its argument twice."""
    nodes = traverse.nodes(
        *[expr for stmt in traverse.statements(body) for expr in traverse.expressions(stmt)]
    )
    helpers = [node for node in nodes if type(node) is ir.Call and node.schema == "plruby"]
    return {var for var, count in reads_in(body).items() if count > 1} | set(
        traverse.variables(*helpers)
    )


def as_type(expr: ir.Expr, wanted: str) -> ir.Expr:
    """The value that a variable of this type gets from the expression."""
    if exact := converted(expr, wanted):
        return exact
    source = type_of(expr)
    computed = source is None and isinstance(expr, ir.Call | ir.Op | ir.Case | ir.Form | ir.Lit)
    if (computed and is_scalar(wanted)) or (source in INTEGERS and wanted in INTEGERS):
        return fold(ir.Cast(expr, wanted))
    raise Unfit


def _is_raise(body: ir.Body) -> bool:
    return len(body) == 1 and isinstance(body[0], ir.Raise) and stops(body[0])


def _failing(stmt: ir.Stmt, witness: ir.Expr) -> ir.Expr:
    """A boolean that raises as the statement does. The witness keeps the planner off it."""
    assert isinstance(stmt, ir.Raise)
    options = {name.upper(): value for name, value in stmt.options}
    code = constant_option(stmt, "ERRCODE") if "ERRCODE" in options else "P0001"
    if code is None or set(options) - {"ERRCODE"} != {"MESSAGE"}:
        raise Unfit
    args = (witness, ir.Lit(code, ir.TEXT), options["MESSAGE"])
    return build.helper("fail", *args, type=ir.BOOLEAN)

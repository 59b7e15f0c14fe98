"""Forward propagation of copies, constants and the knowledge that a value is not NULL."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import COMPARISONS, INTEGERS, element_of, is_scalar, type_of
from plx_py.optimize.analysis.effects import eager_operands, falls_through, may_raise, raises_itself
from plx_py.optimize.cleanup.fold import (
    as_test,
    converted,
    fold,
    integer,
    is_null,
    is_widening,
    negated,
    never_null,
)
from plx_py.optimize.cleanup.signs import bound_from, lower_bound, without_sign_fix

_Place = ir.Var | tuple[ir.Var, str]
"""A variable, or a field of one."""
_Fact = tuple[ir.Expr | None, int]
"""A place's value, or None for just "not NULL"; and the time at which that was true."""
_Assignments = list[tuple[ir.Var, ir.Expr | None]]
_ROUNDS = 4


def propagate(body: ir.Body, poll: Callable[[], None]) -> ir.Body:
    """Rewrite the body of a function, whose variables start as NULL."""
    return _Propagation(poll, fresh=True).body(body)


def propagate_within(body: ir.Body, poll: Callable[[], None]) -> ir.Body:
    """Rewrite statements without knowing what comes before them."""
    return _Propagation(poll, fresh=False).body(body)


def _place(expr: ir.Expr) -> _Place | None:
    if type(expr) is ir.Read or is_widening(expr):
        expr = traverse.children(expr)[0]
    if type(expr) is ir.Ref:
        return None if expr.var.kind == "special" else expr.var
    if type(expr) is ir.Field and type(expr.base) is ir.Ref:
        return expr.base.var, expr.name
    return None


def _takes_null(expr: ir.Expr) -> bool:
    """Whether a NULL constant as an operand makes the planner drop nothing that could raise."""
    if type(expr) is ir.Op:
        return expr.op in COMPARISONS and type(expr.right) is ir.Lit
    if type(expr) is ir.Unary:
        return expr.op.startswith("IS")
    return type(expr) is ir.Form and expr.keyword == "COALESCE"


def _assignments(loop: traverse.AnyLoop) -> _Assignments:
    """Each variable that the loop assigns, with the value or None. A counter gets its least."""
    found: _Assignments = []
    for stmt in traverse.statements((loop,)):
        if type(stmt) is ir.Assign and type(stmt.target) is ir.Ref:
            found.append((stmt.target.var, stmt.value))
        elif type(stmt) is ir.ForRange:
            found.append((stmt.var, stmt.last if stmt.reverse else stmt.first))
        else:
            found += [(var, None) for var in traverse.written(stmt)]
    return found


def _updates_by_way_of(before: ir.Stmt, value: ir.Expr, var: ir.Var) -> bool:
    """`tmp := f(a); a := tmp` is to become one statement, which may change an array in place."""
    if type(before) is not ir.Assign or before.target != value:
        return False
    if not element_of(var.type) and var.type != ir.JSONB:
        return False
    return traverse.root(value).kind == "temp" and var in traverse.variables(before.value)


def _owner(place: _Place) -> ir.Var:
    return place[0] if isinstance(place, tuple) else place


class _Propagation:
    """A fact holds until the body that learnt it ends, or one of its variables is assigned."""

    def __init__(self, poll: Callable[[], None], *, fresh: bool) -> None:
        self.poll = poll
        self.fresh = fresh
        self.clock = 0
        self.changed: dict[ir.Var, int] = {}
        self.values: dict[_Place, _Fact] = {}
        self.present: dict[_Place, _Fact] = {}
        self.positive: dict[_Place, _Fact] = {}
        """Lower bounds, as literals."""
        self.undo: list[tuple[dict[_Place, _Fact], _Place, _Fact | None]] = []
        self.steady: set[ir.Var] = set()
        self.latest_if: tuple[ir.Stmt | None, bool] = None, True
        """The variables that are never NULL in the enclosing loops."""
        self.floors: dict[ir.Var, int] = {}
        """The lower bounds that hold all through the enclosing loops."""
        self.renamed: set[ir.Var] = set()

    def _learn(self, facts: dict[_Place, _Fact], place: _Place, value: ir.Expr | None) -> None:
        self.undo.append((facts, place, facts.get(place)))
        facts[place] = (value, self.clock)

    def _forget_since(self, mark: int) -> None:
        while len(self.undo) > mark:
            facts, place, old = self.undo.pop()
            if old is None:
                del facts[place]
            else:
                facts[place] = old

    def _change(self, var: ir.Var) -> None:
        self.clock += 1
        self.changed[var] = self.clock

    def _value(self, var: ir.Var) -> ir.Expr | None:
        fact = self.values.get(var)
        if fact is None:
            unset = self.fresh and var not in self.changed and var.kind in ("local", "temp")
            return ir.Lit(None, var.type) if unset and is_scalar(var.type) else None
        value, time = fact
        source = value and _place(value)
        if self.changed[var] > time or (source and self.changed.get(_owner(source), 0) > time):
            return None
        return value

    def _known(self, expr: ir.Expr) -> bool:
        place = _place(expr)
        if place is None:
            return False
        if place in self.steady:
            return True
        fact = self.present.get(place)
        return fact is not None and self.changed.get(_owner(place), 0) <= fact[1]

    def _bound(self, var: ir.Var) -> int | None:
        value, time = self.positive.get(var, (None, 0))
        return integer(value) if self.changed.get(var, 0) <= time else self.floors.get(var)

    def _note_bound(self, var: ir.Var, bound: int | None) -> None:
        if bound is not None and var.kind != "special":
            self._learn(self.positive, var, ir.Lit(bound, ir.INTEGER))

    def _note_present(self, expr: ir.Expr) -> None:
        if place := _place(expr):
            self._learn(self.present, place, None)

    def _assume(self, test: ir.Expr, truth: bool) -> None:
        """Learn from a test that was true, or else false or NULL."""
        match test:
            case ir.Unary(op="IS NOT NULL") if truth:
                self._note_present(test.operand)
            case ir.Unary(op="IS NULL") if not truth:
                self._note_present(test.operand)
            case ir.Op(op="AND" | "OR") if truth == (test.op == "AND"):
                self._assume(test.left, truth)
                self._assume(test.right, truth)
            case ir.Op(schema=None) if test.op in COMPARISONS:
                if found := bound_from(test, truth, self._bound):
                    self._note_bound(*found)
                if truth:
                    self._note_present(test.left)
                    self._note_present(test.right)

    def _expr(self, expr: ir.Expr, constants: bool = True, nulls: bool = False) -> ir.Expr:
        """`nulls` allows a NULL constant, for which the planner drops a whole strict call."""
        if type(expr) is ir.Ref:
            value = self._value(expr.var)
            if type(value) is ir.Lit:
                named = expr.var.kind != "temp" and value.type != ir.BOOLEAN
                if not constants or (not nulls if value.value is None else named):
                    return expr
            return value or expr
        if type(expr) is ir.Lit:
            return expr
        if type(expr) is ir.Sql:
            return self._sql(expr)
        mark = len(self.undo)
        new = self._operands(expr, constants)
        if constants and new is not expr and raises_itself(new) and not traverse.variables(new):
            # The planner would evaluate it early, even in a branch that is not taken.
            self._forget_since(mark)
            new = self._operands(expr, False) if traverse.variables(expr) else new
            if traverse.variables(expr) and not traverse.variables(new):
                new = expr
        if type(new) is ir.Guard:
            self._note_present(new.operand)
        return new

    def _operands(self, expr: ir.Expr, constants: bool) -> ir.Expr:
        nulls = _takes_null(expr)
        if type(expr) is ir.Field:
            constants = False
        operands = traverse.children(expr)
        if eager_operands(expr) is None:
            # An operand's guard says nothing here: `fold` must see each as it was evaluated.
            mark = len(self.undo)
            new = [self._expr(operand, constants, nulls) for operand in operands]
            learnt = [place for _, place, _ in self.undo[mark:]]
            self._forget_since(mark)
            folded = fold(traverse.with_children(expr, new), self._known)
            for place in learnt:
                self._learn(self.present, place, None)
            divides = type(folded) is ir.Call or (
                type(folded) is ir.Op and folded.op in ("%", "=", "<>")
            )
            return without_sign_fix(folded, self._bound) if divides else folded
        start = len(self.undo)
        new = [self._expr(operands[0], constants, nulls)]
        learnt = [place for _, place, _ in self.undo[start:]]
        for at, operand in enumerate(operands[1:], 1):
            mark = len(self.undo)
            if isinstance(expr, ir.Case) and at % 2:
                self._assume(new[-1], True)
            elif isinstance(expr, ir.Case):
                self._assume(new[-2], False)
                mark = len(self.undo)
            elif isinstance(expr, ir.Op) and never_null(new[0], self._known):
                self._assume(new[0], expr.op == "AND")
            new.append(self._expr(operand, constants, nulls))
            self._forget_since(mark)
        self._forget_since(start)
        folded = fold(traverse.with_children(expr, new), self._known)
        for place in learnt:
            self._learn(self.present, place, None)
        return folded

    def _sql(self, sql: ir.Expr) -> ir.Expr:
        """Inside a statement, only one variable takes the place of another."""
        if type(sql) is ir.Ref:
            value = self._value(sql.var)
            return value if type(value) is ir.Ref else sql
        return traverse.rebuild(sql, self._sql)

    def _whole(self, expr: ir.Expr) -> ir.Expr:
        return self._expr(expr, nulls=True)

    def _scoped(self, body: ir.Body, test: ir.Expr | None = None, truth: bool = True) -> ir.Body:
        mark = len(self.undo)
        if test is not None:
            self._assume(test, truth)
        body = self.body(body)
        self._forget_since(mark)
        return body

    def body(self, body: ir.Body) -> ir.Body:
        self.poll()
        out: list[ir.Stmt] = []
        for stmt in body:
            if type(stmt) is ir.Assign and type(stmt.target) is ir.Ref:
                self._assign(stmt, stmt.target.var, out)
            elif type(stmt) is ir.If:
                self._if(stmt, out)
            elif isinstance(stmt, traverse.LOOPS):
                out.append(self._loop(stmt))
            elif type(stmt) is ir.Block:
                out.append(traverse.map_bodies(stmt, self._scoped))
            else:
                # A command's variables may be its targets.
                if type(stmt) is not ir.Command:
                    stmt = traverse.map_expressions(stmt, self._whole)
                out.append(stmt)
                for var in traverse.written(stmt):
                    self._change(var)
        return tuple(out)

    def _assign(self, stmt: ir.Assign, var: ir.Var, out: list[ir.Stmt]) -> None:
        value = self._whole(stmt.value)
        source = _place(value)
        held = converted(value, var.type) if source or type(value) is ir.Lit else None
        if source is var and type(value) is ir.Ref:
            return
        if held and is_null(held) and held == self._value(var):
            return
        present = never_null(value, self._known) and type_of(value) != ir.JSONB
        bound = lower_bound(value, self._bound) if var.type in INTEGERS else None
        if out and _updates_by_way_of(out[-1], value, var):
            held = None
        out.append(stmt if value is stmt.value else ir.Assign(stmt.line, stmt.target, value))
        self._change(var)
        self._note_bound(var, bound)
        if var.kind == "special":
            return
        if present:
            self._learn(self.present, var, None)
        if type(held) is ir.Lit:
            self._learn(self.values, var, held)
        elif held and source and _owner(source) is not var and var.type != ir.RECORD:
            if type(held) is ir.Ref:
                self._learn(self.values, var, held)
                self._pass_name(var, held.var)
            elif var.kind == "temp" and _place(held) and not element_of(var.type):
                # Only an array in a variable of its own is indexed in constant time.
                self._learn(self.values, var, held)

    def _pass_name(self, var: ir.Var, source: ir.Var) -> None:
        """A temporary that stands in for the author's variable takes its name."""
        if (
            var.kind == "local"
            and source.kind in ("temp", "counter")
            and source not in self.renamed
        ):
            self.renamed.add(source)
            source.name = var.name

    def _if(self, stmt: ir.If, out: list[ir.Stmt]) -> None:
        test = as_test(self._whole(stmt.test))
        if type(test) is ir.Lit:
            out += self.body(stmt.then if test.value else stmt.otherwise)
            return
        then, otherwise = stmt.then, stmt.otherwise
        if otherwise and not then:
            test, then, otherwise = as_test(negated(test, self._known)), otherwise, ()
        before = self.clock
        then = self._scoped(then, test, True)
        then_ends = self._falls_through(then)
        otherwise = self._scoped(otherwise, test, False)
        otherwise_ends = self._falls_through(otherwise)
        out.append(ir.If(stmt.line, test, then, otherwise))
        self.latest_if = out[-1], then_ends or otherwise_ends
        if then_ends != otherwise_ends:
            now, self.clock = self.clock, before
            self._assume(test, then_ends)
            self.clock = now

    def _falls_through(self, body: ir.Body) -> bool:
        """Each arm of a long `case` would otherwise look at all the later ones."""
        latest, answer = self.latest_if
        return answer if body and body[-1] is latest else falls_through(body)

    def _loop(self, loop: traverse.AnyLoop) -> ir.Stmt:
        stmt: ir.Stmt = loop
        if not isinstance(loop, ir.Loop):
            stmt = traverse.map_expressions(loop, self._expr)
        values = _assignments(loop)
        assigned = {var for var, _ in values}
        present = self._stay_present(values, assigned)
        floors = self.floors
        self.floors = floors | self._stay_bounded(values, assigned)
        for var in assigned:
            self._change(var)
        outer, self.steady = self.steady, self.steady | present
        mark = len(self.undo)
        if isinstance(loop, ir.Loop) and loop.test is not None:
            test = as_test(self._whole(loop.test))
            stmt = ir.Loop(loop.line, loop.label, test, loop.body)
            self._assume(test, True)
        elif isinstance(loop, ir.ForRange):
            self._learn(self.present, loop.var, None)
        body = self.body(loop.body)
        self._forget_since(mark)
        stmt = traverse.with_bodies(stmt, (body,))
        if isinstance(stmt, ir.Loop) and stmt.test is None:
            stmt = self._as_while(stmt)
        self.steady, self.floors = outer, floors
        for var in present:
            self._learn(self.present, var, None)
        return stmt

    def _as_while(self, loop: ir.Loop) -> ir.Loop:
        match loop.body[:1]:
            case (ir.If(line, done, (ir.Exit(label=loop.label),), ()),):
                test = as_test(negated(done, self._known))
                awkward = isinstance(test, ir.Unary) and test.op == "IS NOT TRUE"
                if not awkward and (line == loop.line or not may_raise(test)):
                    return ir.Loop(loop.line, loop.label, test, loop.body[1:])
        return loop

    def _stay_present(self, values: _Assignments, assigned: set[ir.Var]) -> set[ir.Var]:
        """The variables that are not NULL now, and that the loop never makes NULL."""
        present = {var for var in assigned if var.kind != "counter" and self._known(ir.Ref(var))}

        def known(expr: ir.Expr) -> bool:
            place = _place(expr)
            if place is None or _owner(place) not in assigned:
                return self._known(expr)
            return place in present or _owner(place).kind == "counter"

        for _ in range(_ROUNDS):
            lost = {v for v, new in values if v in present and not (new and never_null(new, known))}
            if not lost:
                return present
            present -= lost
        return set()

    def _stay_bounded(self, values: _Assignments, assigned: set[ir.Var]) -> dict[ir.Var, int]:
        """The lower bounds that hold now, as far as the loop keeps them."""
        floors = {var: 1 if var.kind == "counter" else self._bound(var) for var in assigned}

        def bound(var: ir.Var) -> int | None:
            return floors[var] if var in floors else self._bound(var)

        for _ in range(_ROUNDS):
            before = dict(floors)
            for var, value in values:
                if (old := floors[var]) is not None:
                    new = None if value is None else lower_bound(value, bound)
                    floors[var] = None if new is None else min(old, new)
            if floors == before:
                return {var: floor for var, floor in floors.items() if floor is not None}
        return {}

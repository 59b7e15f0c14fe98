"""Putting a machine's code together: its loop, and the stack that its calls use."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

from plx_py import diagnostics, ir, limits, types
from plx_py.ir import build, traverse
from plx_py.ir.template import sql
from plx_py.lowering.objects import arrays
from plx_py.lowering.routines import effects, liveness, resuming
from plx_py.lowering.state.context import Context, Lasting, lasting
from plx_py.lowering.state.facts import Fact

READS_QUERIES_WHOLE: Fact[()] = Fact()
"""A loop over a query has a recursive call, which plpgsql could not come back to."""
_SERIALS = count()
_ZERO = build.integer(0)


@dataclass(eq=False)
class Routine:
    body: ir.Body = ()
    entry: int = 0


class Site(NamedTuple):
    """A call, and the machine whose depth is the stack's there."""

    callee: Routine
    inside: Machine | None


class Machine:
    """`around` is the machine of the routine that this one is in. No call restores the `kept`."""

    def __init__(self, around: Machine | None) -> None:
        self.around = around
        self.routines: list[Routine] = []
        self.sites: dict[ir.Sql, Site] = {}
        self.kept: set[ir.Var] = set()
        self.depth = ir.Ref(ir.Var("depth", ir.INTEGER))

    def new_routine(self) -> Routine:
        self.routines.append(Routine())
        return self.routines[-1]

    def placeholder(self, line: int, site: Site) -> ir.Stmt:
        """What stands for a call until the machine is assembled."""
        mark = ir.Sql((f"{effects.PLACEHOLDER}{next(_SERIALS)}",))
        self.sites[mark] = site
        return ir.Command(line, mark)


def assemble(c: Context, machine: Machine, main: ir.Body) -> ir.Body:
    dropped = c.facts.changed  # The round will be repeated.
    return _Assembly(c, machine).code(main) if machine.routines and not dropped else main


class _Assembly:
    def __init__(self, c: Context, machine: Machine) -> None:
        self.c, self.machine, self.line = c, machine, c.line
        self.label = ir.Label("calls")
        self.resume = ir.Ref(ir.Var("resume", ir.INTEGER))
        self.failed = ir.Ref(ir.Var("failed", ir.BOOLEAN))
        self.returns = ir.Index(lasting("returns", f"{ir.INTEGER}[]"), machine.depth)
        self.error = resuming.KeptError()
        self.unwinds = False
        self._stacks: dict[ir.Var, ir.Expr] = {}
        self._calls: dict[int, tuple[ir.Stmt, int]] = {}

    def calls_in(self, stmt: ir.Stmt) -> int:
        if type(stmt) is ir.Assign:
            return 0
        if id(stmt) not in self._calls:
            own = isinstance(stmt, ir.Command) and stmt.sql in self.machine.sites
            inner = (self.calls_in(each) for body in traverse.bodies(stmt) for each in body)
            self._calls[id(stmt)] = stmt, own + sum(inner)
        return self._calls[id(stmt)][1]

    def has_call(self, stmt: ir.Stmt) -> bool:
        return self.calls_in(stmt) > 0

    def code(self, main: ir.Body) -> ir.Body:
        machine, line = self.machine, self.line
        main = resuming.simplified(main, self.has_call)
        number = sum(map(self.calls_in, main))
        for routine in machine.routines:
            self._check(routine.body)
            routine.body = resuming.simplified(routine.body, self.has_call)
            routine.entry = number + 1
            number = routine.entry + sum(map(self.calls_in, routine.body))
        self.callees = {each: self._callees(each.body) for each in machine.routines}
        self.bodies = {None: main} | {each: each.body for each in machine.routines}
        choice: ir.Body = (*self._resumable(None, main), ir.Exit(line, self.label))
        for routine in machine.routines:
            entry = build.integer(routine.entry)
            start = ir.If(line, ir.Op("=", self.resume, entry), (self._set(self.resume, _ZERO),))
            body = (
                start,
                *self._resumable(routine, routine.body),
                self._set(self.resume, self.returns),
            )
            choice = (ir.If(line, ir.Op(">=", self.resume, entry), body, choice),)
        base = machine.around.depth if machine.around else _ZERO
        first = [self._set(self.resume, _ZERO), self._set(machine.depth, base)]
        if not self.unwinds:
            return (*first, ir.Loop(line, self.label, None, choice))
        return (*first, *self._unwinding(choice))

    def _set(self, target: ir.Expr, value: ir.Expr, line: int = 0) -> ir.Stmt:
        return ir.Assign(line or self.line, target, value)

    def _check(self, body: ir.Body) -> None:
        for stmt in traverse.statements(body):
            if isinstance(stmt, (ir.ForQuery, ir.ForEach)) and self.has_call(stmt):
                self.c.facts.learn(READS_QUERIES_WHOLE)
                raise self.c.refuse(
                    "cannot call a recursive method in this loop over rows",
                    hint="Gather the values that it needs in an Array first, as with map.",
                )
            if isinstance(stmt, ir.Block) and stmt.handlers:
                self.unwinds |= any(map(self.has_call, stmt.body))

    def _callees(self, body: ir.Body) -> set[Routine]:
        marks = (stmt.sql for stmt in traverse.statements(body) if isinstance(stmt, ir.Command))
        return {self.machine.sites[mark].callee for mark in marks if mark in self.machine.sites}

    def _reaches(self, start: Routine, goal: Routine) -> bool:
        seen = [start]
        for routine in seen:
            seen += self.callees[routine].difference(seen)
        return goal in seen

    def _resumable(self, routine: Routine | None, body: ir.Body) -> ir.Body:
        saved: dict[int, list[ir.Var]] = {}
        if routine and any(self._reaches(callee, routine) for callee in self.callees[routine]):
            written = (var for stmt in traverse.statements(body) for var in traverse.written(stmt))
            own = [
                var
                for var in dict.fromkeys(written)
                if var.kind in ("local", "temp")
                and not isinstance(var, Lasting)
                and var not in self.machine.kept
            ]
            after = liveness.after_calls(body, self.has_call)
            saved = {key: [var for var in own if var in live] for key, live in after.items()}
            cells = {var: self._cell(var) for var in self._walked(routine, saved)}
            body = tuple(self._in_cells(stmt, cells) for stmt in body)
            saved = {key: [var for var in vars if var not in cells] for key, vars in saved.items()}
        code = resuming.Resumable(self.resume, self.has_call, partial(self._expand, routine, saved))
        code.number = routine.entry if routine else 0
        return code.body(body)

    def _walked(self, routine: Routine, saved: dict[int, list[ir.Var]]) -> list[ir.Var]:
        """The JSON that a loop would copy to the stack and back at each call."""
        every = list(traverse.statements(routine.body))
        loops = [stmt for stmt in every if isinstance(stmt, traverse.LOOPS)]
        looped = (var for stmt in traverse.statements(loops) for var in saved.get(id(stmt), ()))
        others = [
            stmt for each, body in self.bodies.items() if each is not routine for stmt in body
        ]
        roots = (expr for stmt in every for expr in traverse.expressions(stmt))
        barred = {
            *traverse.all_read(others),
            *traverse.all_written(others),
            *traverse.variables(*(node for node in traverse.nodes(*roots) if type(node) is ir.Sql)),
            *(
                var
                for stmt in every
                if type(stmt) is not ir.Assign
                for var in traverse.written(stmt)
            ),
        }
        return [var for var in dict.fromkeys(looped) if var.type == ir.JSONB and var not in barred]

    def _cell(self, var: ir.Var) -> ir.Expr:
        return ir.Index(lasting(f"{var.name}_at", f"{ir.JSONB}[]"), self.machine.depth)

    def _in_cells(self, stmt: ir.Stmt, cells: dict[ir.Var, ir.Expr]) -> ir.Stmt:
        if not cells:
            return stmt
        stmt = traverse.map_expressions(stmt, lambda expr: traverse.substitute(expr, cells))
        if isinstance(stmt, ir.Assign):
            return ir.Assign(stmt.line, traverse.substitute(stmt.target, cells), stmt.value)
        return traverse.map_bodies(
            stmt, lambda body: tuple(self._in_cells(each, cells) for each in body)
        )

    def _stack(self, var: ir.Var) -> ir.Expr:
        if var.type == ir.RECORD or "list3" in var.type:
            raise self.c.refuse(
                "cannot keep a row of unknown type, or a part of one, across a recursive call",
                sqlstate=diagnostics.UNKNOWN_TYPE,
                hint="Convert what is needed first, as with .to_i, or state the row's type.",
            )
        if var not in self._stacks:
            self._stacks[var] = lasting(f"{var.name}_stack", types.array_slot(var.type))
        return ir.Index(self._stacks[var], self.machine.depth)

    def _expand(
        self, caller: Routine | None, saved: dict[int, list[ir.Var]], stmt: ir.Stmt, number: int
    ) -> tuple[ir.Body, ir.Body]:
        assert isinstance(stmt, ir.Command)
        site, depth, line = self.machine.sites[stmt.sql], self.machine.depth, stmt.line
        put = partial(self._set, line=line)
        leaving = [put(depth, sql("$0 + 1", depth))]
        back = put(depth, sql("$0 - 1", depth))
        if site.inside and site.inside is not self.machine and caller:
            was = ir.Ref(ir.Var("depth_was", ir.INTEGER))
            leaving = [put(was, depth), put(depth, sql("$0 + 1", site.inside.depth))]
            leaving.append(put(self._stack(was.var), was))
            back = put(depth, self._stack(was.var))
        returning: list[ir.Stmt] = []
        if caller and self._reaches(site.callee, caller):
            deep = ir.Op(">", depth, build.integer(limits.CALL_DEPTH))
            leaving.insert(
                0, ir.If(line, deep, (self.c.raising("SystemStackError", "stack level too deep"),))
            )
            for var in saved[id(stmt)]:
                leaving.append(put(self._stack(var), arrays.box(ir.Ref(var), var.type)))
                returning.append(put(ir.Ref(var), arrays.unbox(self._stack(var), var.type)))
        leaving.append(put(self.returns, build.integer(number)))
        leaving += [
            put(self.resume, build.integer(site.callee.entry)),
            ir.Continue(line, self.label),
        ]
        returning += [back, put(self.resume, _ZERO)]
        if self.unwinds:
            again = (put(self.failed, build.FALSE), self.error.again(line))
            returning.append(ir.If(line, self.failed, again))
        return tuple(leaving), tuple(returning)

    def _unwinding(self, choice: ir.Body) -> ir.Body:
        """A caller's handlers are not around its callee. So an error is caught here, and raised
        again just after the call."""
        line, depth, whole = self.line, self.machine.depth, ir.Label("unwinding")
        if effects.change_database(choice):  # Catching the error would undo that.
            raise self.c.refuse(
                "cannot rescue around a recursive call in code that changes the database",
                hint="Rescue around the first call only, or make the method a function.",
            )
        base = ir.Ref(ir.Var("base", ir.INTEGER))
        handler = (
            ir.If(line, ir.Op("=", depth, base), (ir.Raise(line, "EXCEPTION", ()),)),
            self.error.keep(line),
            self._set(self.failed, build.TRUE),
            self._set(self.resume, self.returns),
        )
        inner = (ir.Loop(line, self.label, None, choice), ir.Exit(line, whole))
        caught = ir.Block(line, ir.Label("protected"), inner, (ir.Handler(line, (), handler),))
        return (
            self._set(base, depth),
            self._set(self.failed, build.FALSE),
            ir.Loop(line, whole, None, (caught,)),
        )

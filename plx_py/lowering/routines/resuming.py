"""Making code resumable: it can be left at a call, and entered again just after it.

`resume` is 0 while code runs. Otherwise it is the number of a call, and each statement is skipped
or entered until that call is reached. Calls are numbered in the order of the text.
"""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.template import sql

FIELDS = {
    "ERRCODE": "RETURNED_SQLSTATE",
    "MESSAGE": "MESSAGE_TEXT",
    "DETAIL": "PG_EXCEPTION_DETAIL",
    "HINT": "PG_EXCEPTION_HINT",
    "CONSTRAINT": "CONSTRAINT_NAME",
    "COLUMN": "COLUMN_NAME",
    "TABLE": "TABLE_NAME",
    "SCHEMA": "SCHEMA_NAME",
    "DATATYPE": "PG_DATATYPE_NAME",
}
HasCall = Callable[[ir.Stmt], bool]


class KeptError:
    """An error in variables, to be raised again outside its handler."""

    def __init__(self) -> None:
        self.variables = {item: ir.Var("error", ir.TEXT) for item in FIELDS.values()}

    def keep(self, line: int) -> ir.Stmt:
        return ir.Diagnostics(
            line, tuple((var, item) for item, var in self.variables.items()), True
        )

    def again(self, line: int) -> ir.Stmt:
        options = tuple((option, ir.Ref(self.variables[item])) for option, item in FIELDS.items())
        return ir.Raise(line, "EXCEPTION", options)


def simplified(body: ir.Body, has_call: HasCall) -> ir.Body:
    """The same code, with each call inside nothing but IFs, blocks, and LOOPs without a test."""
    out: list[ir.Stmt] = []
    for stmt in body:
        if not has_call(stmt):
            out.append(stmt)
            continue
        moved = isinstance(stmt, ir.Block) and any(
            has_call(s) for h in stmt.handlers for s in h.body
        )
        stmt = traverse.map_bodies(stmt, lambda inner: simplified(inner, has_call))
        if isinstance(stmt, ir.ForRange):
            out += _counting(stmt)
        elif isinstance(stmt, ir.Loop) and stmt.test is not None:
            done = ir.If(
                stmt.line, ir.Unary("IS NOT TRUE", stmt.test), (ir.Exit(stmt.line, stmt.label),)
            )
            out.append(ir.Loop(stmt.line, stmt.label, None, (done, *stmt.body)))
        elif isinstance(stmt, ir.Block) and moved:
            out.append(_handled_outside(stmt))
        else:
            out.append(stmt)
    return tuple(out)


def _counting(loop: ir.ForRange) -> list[ir.Stmt]:
    line, counter = loop.line, ir.Ref(loop.var)
    loop.var.kind = "temp"
    last = ir.Ref(ir.Var("last", ir.INTEGER))
    done = ir.If(
        line, ir.Op("<" if loop.reverse else ">", counter, last), (ir.Exit(line, loop.label),)
    )
    step = ir.Assign(
        line, counter, ir.Op("-" if loop.reverse else "+", counter, loop.step or build.integer(1))
    )
    return [
        ir.Assign(line, counter, loop.first),
        ir.Assign(line, last, loop.last),
        ir.Loop(line, loop.label, None, (done, *loop.body, step)),
    ]


def _handled_outside(block: ir.Block) -> ir.Stmt:
    """No handler can be entered again, so it only notes the error for code after the block."""
    line, error, which = block.line, KeptError(), ir.Ref(ir.Var("handler", ir.INTEGER))

    def moved(body: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for stmt in body:
            if isinstance(stmt, ir.Diagnostics) and stmt.stacked:
                out += [
                    ir.Assign(line, ir.Ref(var), ir.Ref(error.variables[item]))
                    for var, item in stmt.items
                ]
            elif isinstance(stmt, ir.Raise) and not stmt.options:
                out.append(error.again(stmt.line))
            elif isinstance(stmt, ir.Block):
                out.append(ir.Block(stmt.line, stmt.label, moved(stmt.body), stmt.handlers))
            else:
                out.append(traverse.map_bodies(stmt, moved))
        return tuple(out)

    noting: list[ir.Handler] = []
    after: list[ir.Stmt] = []
    for n, handler in enumerate(block.handlers):
        note = (error.keep(handler.line), ir.Assign(handler.line, which, build.integer(n)))
        noting.append(ir.Handler(handler.line, handler.conditions, note))
        after.append(ir.If(handler.line, ir.Op("=", which, build.integer(n)), moved(handler.body)))
    inner = ir.Block(
        line, ir.Label("protected"), (*block.body, ir.Exit(line, block.label)), tuple(noting)
    )
    return ir.Block(line, block.label, (inner, *after))


class Resumable:
    """`expand(stmt, number)` gives a call's code for leaving, and for coming back."""

    def __init__(
        self,
        resume: ir.Expr,
        has_call: HasCall,
        expand: Callable[[ir.Stmt, int], tuple[ir.Body, ir.Body]],
    ) -> None:
        self.resume = resume
        self.running = ir.Op("=", resume, build.integer(0))
        self.has_call = has_call
        self.expand = expand
        self.number = 0

    def body(self, body: ir.Body) -> ir.Body:
        """Of `simplified` code."""
        starts = [n for n, stmt in enumerate(body) if self.has_call(stmt)]
        if not starts:
            return body
        out: list[ir.Stmt] = []
        for start, end in zip(starts, (*starts[1:], len(body)), strict=True):
            before = body[:start] if start == starts[0] else ()
            part = (*self._entered(before, body[start]), *body[start + 1 : end])
            if end < len(body):
                part = (ir.If(body[start].line, self._up_to_here(), part),)
            out += part
        return tuple(out)

    def _up_to_here(self) -> ir.Expr:
        return ir.Op("<=", self.resume, build.integer(self.number))

    def _entered(self, before: ir.Body, stmt: ir.Stmt) -> ir.Body:
        line = before[0].line if before else stmt.line
        if isinstance(stmt, ir.Command):
            self.number += 1
            leaving, returning = self.expand(stmt, self.number)
            return (ir.If(line, self.running, (*before, *leaving)), *returning)
        first = (ir.If(line, self.running, before),) if before else ()
        if not isinstance(stmt, ir.If):
            return (*first, traverse.map_bodies(stmt, self.body))
        then, here = self.body(stmt.then), self._up_to_here()
        test = sql("CASE WHEN $0 THEN $1 ELSE $2 END", self.running, stmt.test, here)
        return (*first, ir.If(stmt.line, test, then, self.body(stmt.otherwise)))

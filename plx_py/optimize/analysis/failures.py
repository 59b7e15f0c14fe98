"""Which errors code can raise, and putting them off until a loop has ended."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.errors import code_of, no_method_on_nil
from plx_py.ir.expr_types import NUMBERS, type_of
from plx_py.optimize.analysis.effects import eager_operands, may_raise, raises_itself, stops
from plx_py.optimize.analysis.survey import assign, int4

OVERFLOW = "overflow"
"""Not an error of Ruby's, which would go on to meet any other."""
UNKNOWN = "unknown"
_DIVISIONS = ("/", "%", "int_div", "int_mod", "dec_mod")

Options = tuple[tuple[str, ir.Expr], ...]


def _failure(node: ir.Expr) -> str:
    match node:
        case ir.Guard():
            return code_of(node.error)
        case ir.Op("+" | "-" | "*", schema=None) | ir.Unary("-") if type_of(node) in NUMBERS:
            return OVERFLOW
        case ir.Cast() if node.type in NUMBERS and type_of(node.operand) in NUMBERS[:3]:
            return OVERFLOW
        case ir.Op(name, _, divisor, None) | ir.Call("plruby", name, (_, divisor)):
            if name in _DIVISIONS and type_of(divisor) in NUMBERS:
                return OVERFLOW if isinstance(divisor, ir.Lit) and divisor.value else "22012"
    return UNKNOWN


def raises_in_ruby(expr: ir.Expr) -> bool:
    """Whether an expression can raise, other than by an overflow."""
    return any(raises_itself(node) and _failure(node) != OVERFLOW for node in traverse.nodes(expr))


def constant_option(stmt: ir.Raise, name: str) -> str | None:
    for key, value in stmt.options:
        if key.upper() == name and isinstance(value, ir.Lit):
            return str(value.value)
    return None


def failures(body: Sequence[ir.Stmt]) -> set[str]:
    """The SQLSTATEs that a body can raise, or OVERFLOW or UNKNOWN."""
    found = set()
    for stmt in traverse.statements(body):
        if isinstance(stmt, ir.Raise) and stops(stmt):
            # The author's own errors are told apart by their messages.
            code = constant_option(stmt, "ERRCODE")
            found.add(code if code and code != "P0001" else UNKNOWN)
        elif isinstance(stmt, ir.Assign) and type_of(stmt.target) != type_of(stmt.value):
            found.add(OVERFLOW)
        found.update(
            map(_failure, filter(raises_itself, traverse.nodes(*traverse.expressions(stmt))))
        )
    return found


def guard_options(guard: ir.Guard) -> Options:
    """The RAISE that does what a failing guard does."""
    message = no_method_on_nil(guard.message) if guard.error == "NoMethodError" else guard.message
    return (
        ("ERRCODE", ir.Lit(code_of(guard.error), ir.TEXT)),
        ("MESSAGE", ir.Lit(message, ir.TEXT)),
    )


class Deferral:
    """Makes a block note its first error and skip the element, for `raises` to raise later."""

    def __init__(self, block: ir.Block) -> None:
        self._first = ir.Var("failure", ir.INTEGER)
        self._label = block.label
        self._errors: list[ir.Raise] = []
        self.block = traverse.map_bodies(block, self._body)

    def reset(self, line: int) -> ir.Stmt:
        return assign(line, self._first, ir.Lit(None, ir.INTEGER))

    def raises(self) -> list[ir.Stmt]:
        return [
            ir.If(error.line, ir.Op("=", ir.Ref(self._first), int4(number)), (error,))
            for number, error in enumerate(self._errors, 1)
        ]

    def _note(self, error: ir.Raise) -> ir.Body:
        self._errors.append(error)
        first = ir.Form("COALESCE", (ir.Ref(self._first), int4(len(self._errors))))
        return assign(error.line, self._first, first), ir.Exit(error.line, self._label)

    def _body(self, body: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for stmt in body:
            if isinstance(stmt, ir.Raise) and not traverse.variables(*traverse.expressions(stmt)):
                out += self._note(stmt)
                continue
            guards: list[ir.Guard] = []
            if not isinstance(stmt, ir.Loop):
                stmt = traverse.map_expressions(stmt, partial(_unguard, found=guards))
            for guard in guards:
                error = ir.Raise(stmt.line, "EXCEPTION", guard_options(guard))
                out.append(ir.If(stmt.line, ir.Unary("IS NULL", guard.operand), self._note(error)))
            out.append(traverse.map_bodies(stmt, self._body))
        return tuple(out)


def _unguard(expr: ir.Expr, found: list[ir.Guard]) -> ir.Expr:
    """The expression without the guards that it always evaluates, which go to `found`."""
    if isinstance(expr, ir.Guard) and not may_raise(expr.operand):
        if type_of(expr.operand) not in (*NUMBERS, ir.TEXT):
            return expr
        found.append(expr)
        return expr.operand
    operands = traverse.children(expr)
    eager = operands[: eager_operands(expr)]
    return traverse.with_children(
        expr, [*[_unguard(e, found) for e in eager], *operands[len(eager) :]]
    )

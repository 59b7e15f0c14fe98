"""A function's one expression or query as SQL, with `$1` and so on for its arguments."""

from __future__ import annotations

from plx_py import ir
from plx_py.emit.expressions import PATH, Expressions, Printed
from plx_py.emit.names import Names
from plx_py.ir.quoting import quote_member

NOTE = "-- Inline: "
"""Starts the line of a stored form that `ext/inline.c` reads."""
REFUSAL = "-- Not inlined: "


def print_inline(inputs: tuple[ir.Var, ...], whole: ir.Expr, *, is_set: bool) -> str:
    printer = _Numbered(inputs)
    return (
        printer.statement(whole)
        if is_set and isinstance(whole, ir.Sql)
        else f"SELECT {printer.text(whole)}"
    )


class _Numbered(Expressions):
    def __init__(self, inputs: tuple[ir.Var, ...]) -> None:
        super().__init__(Names(ir.Function(inputs, ())))
        self._inputs = inputs

    def variable(self, ref: ir.Ref) -> Printed:
        return f"${self._inputs.index(ref.var) + 1}", PATH

    def member(self, field: ir.Field) -> Printed:
        return f"({self.text(field.base)}).{quote_member(field.name)}", PATH

"""Array arguments, of which nearly all are already as compiled code wants them."""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import build
from plx_py.optimize.analysis.survey import int4


def normalize_if_needed(stmt: ir.Stmt) -> ir.Stmt:
    """`a := plruby.list(a)` copies the array even if it changes nothing, so test first."""
    match stmt:
        case ir.Assign(line, array, ir.Call("plruby", "list", (source,))) if source == array:
            shifted = ir.Op(
                "<>", build.builtin("array_lower", array, int4(1), type=ir.INTEGER), int4(1)
            )
            nested = ir.Op(">", build.builtin("array_ndims", array, type=ir.INTEGER), int4(1))
            return ir.If(line, ir.Op("OR", shifted, nested), (stmt,))
    return stmt

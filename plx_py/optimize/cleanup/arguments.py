"""Array arguments, of which nearly all are already as compiled code wants them."""

from __future__ import annotations

from plx_py import ir
from plx_py.optimize.analysis.survey import builtin, int4


def normalize_if_needed(stmt: ir.Stmt) -> ir.Stmt:
    """`a := plruby.list(a)` copies the array even if it changes nothing, so test first."""
    match stmt:
        case ir.Assign(line, array, ir.Call("plruby", "list", (source,))) if source == array:
            shifted = ir.Op("<>", builtin("array_lower", ir.INTEGER, array, int4(1)), int4(1))
            nested = ir.Op(">", builtin("array_ndims", ir.INTEGER, array), int4(1))
            return ir.If(line, ir.Op("OR", shifted, nested), (stmt,))
    return stmt

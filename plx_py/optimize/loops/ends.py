"""What a loop may do with a String of which only the end is at hand.

A *place* is the expression that holds the String: a variable, or an element of an array.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import type_of
from plx_py.ir.template import sql
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import concatenated, is_pure
from plx_py.optimize.cleanup.fold import integer, is_null

TAIL = 16
"""The characters that a read or a cut of the end may need."""
SPARE = 200
"""The characters that are kept where the end is cut, so that the rest is seldom fetched back."""
COUNTS = ir.Lit("{0}", f"{ir.INTEGER}[]")
"""What an array of counts starts as. The server adds a cell in front only by moving all others."""
SIZES = {"length": "length", "str_bytesize": "plruby.str_bytesize"}
_CHUNK_BYTES = 1000
_FEW_TURNS = 100


class Edit(NamedTuple):
    """`place := cut || pieces`, where `cut` is None if it is the place itself."""

    place: ir.Expr
    cut: ir.Expr | None
    pieces: tuple[ir.Expr, ...]

    @property
    def needs_more(self) -> ir.Expr:
        """Whether the cut could reach past the end that is at hand."""
        return sql(f"length($0) < {TAIL}", self.cut) if self.cut else build.FALSE


def may_run_long(stmt: ir.Stmt) -> bool:
    if isinstance(stmt, ir.ForRange):
        first, last = integer(stmt.first), integer(stmt.last)
        nested = any(isinstance(inner, traverse.LOOPS) for inner in traverse.statements(stmt.body))
        return first is None or last is None or abs(last - first) > _FEW_TURNS or nested
    return isinstance(stmt, traverse.LOOPS)


def is_long(place: ir.Expr, sizes: Collection[str]) -> ir.Expr:
    """Whether it is time to cut. SQL_ASCII may cut inside a character, which has no `bytesize`."""
    long = sql(f"octet_length($0) > {_CHUNK_BYTES}", place)
    return build.both(long, sql("plruby.str_is_unicode()")) if "str_bytesize" in sizes else long


def is_plain(subscript: ir.Expr) -> bool:
    """Whether it can be evaluated ahead of its statement, and again."""
    records = any(var.type == ir.RECORD for var in traverse.variables(subscript))
    return is_pure(subscript) and not may_raise(subscript) and not records


def edit(stmt: ir.Stmt) -> Edit | None:
    if not isinstance(stmt, ir.Assign) or type_of(stmt.target) != ir.TEXT:
        return None
    head, pieces = concatenated(stmt.value)
    whole = build.unguarded(head)
    while isinstance(whole, ir.Call) and _cuts_the_end(whole):
        whole = build.unguarded(whole.args[0])
    cut = None if whole is build.unguarded(head) else head
    return Edit(whole, cut, tuple(pieces)) if whole == stmt.target and (cut or pieces) else None


def _cuts_the_end(call: ir.Call) -> bool:
    match call.schema, call.name, call.args[1:]:
        case "plruby", "str_chop" | "str_rstrip", ():
            return True
        case "plruby", "str_chomp" | "str_delete_suffix", (ir.Lit(str(suffix)),):
            return len(suffix) <= TAIL
        case "plruby", "str_range", (low, ir.Lit(int(high)), ir.Lit()):
            return (integer(low) == 0 or is_null(low)) and -TAIL <= high < 0
    return False


def end_read(node: ir.Expr) -> ir.Expr | None:
    """The place whose emptiness, size or last few characters this reads."""
    match node:
        case ir.Op("=" | "<>", left, ir.Lit("")):
            return build.uncollated(left)
        case ir.Op("=" | "<>" | ">", ir.Call("pg_catalog", "octet_length", (place,)), zero):
            return place if integer(zero) == 0 else None
        case ir.Call(str(), name, (first, *rest)) if _is_near_the_end(name, rest):
            return build.unguarded(first)
    return None


def _is_near_the_end(name: str, args: list[ir.Expr]) -> bool:
    match name, args:
        case "str_ends_with", [ir.Lit(str(suffix))]:
            return len(suffix) <= TAIL
        case "str_at", [ir.Lit(int(at))]:
            return -TAIL <= at < 0
        case "str_last", [ir.Lit(int(count))]:
            return count <= TAIL
    return name in SIZES and not args

"""The values after the SQL, which stand for `$1`, `$2` and so on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from plx_py import diagnostics, ir
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.control import operands
from plx_py.lowering.objects import arrays
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import Value, members
from plx_py.lowering.walk import dispatch
from plx_py.lowering.walk.expressions import lower_spreading
from plx_py.syntax import ast
from plx_py.types import Kind

_MOST_SPLATTED = 24
"""USING takes a fixed list, so SQL that is computed at run time is always given this many."""
_MISSING = "the SQL has a $n for which there is no value"


class Binds(NamedTuple):
    """Each value with its position in the source, and then an Array that was splatted."""

    fixed: list[tuple[Value, int]]
    rest: tuple[Value, int] | None

    def spread(
        self, c: Context, texts: Sequence[str], *, open_ended: bool
    ) -> list[tuple[Value, int]]:
        """With `open_ended`, the SQL has more than these texts, and `check_named` is due."""
        if self.rest is None:
            return self.fixed
        if open_ended:
            return self._with(c, _MOST_SPLATTED)
        numbers = (int(digits) for text in texts for digits in re.findall(r"\$(\d{1,3})\b", text))
        wanted = max(max(numbers, default=0) - len(self.fixed), 0)
        unequal = ir.Op("<>", arrays.length(self.rest[0]).expr, build.integer(wanted))
        c.fail_if(unequal, "ArgumentError", f"the SQL takes {wanted + len(self.fixed)} values")
        return self._with(c, wanted)

    def check_named(self, c: Context, text: ir.Expr) -> None:
        """Raise if SQL that is computed at run time asks for more values than were splatted."""
        if self.rest is None:
            return
        size = arrays.length(self.rest[0]).expr
        many = ir.Op(">", size, build.integer(_MOST_SPLATTED))
        c.fail_if(many, "ArgumentError", f"at most {_MOST_SPLATTED} values can be splatted")
        beyond = ir.Op("+", size, build.integer(len(self.fixed) + 1))
        asks = sql("""$0 COLLATE "C" ~ ('[$]' || $1::text || '(?![0-9])')""", text, beyond)
        c.fail_if(asks, "ArgumentError", _MISSING)

    def _with(self, c: Context, count: int) -> list[tuple[Value, int]]:
        assert self.rest is not None
        array, position = self.rest
        items = (arrays.element(c, array, build.integer(n + 1)) for n in range(count))
        return [*self.fixed, *((item, position) for item in items)]


def lower_binds(
    c: Context, nodes: Sequence[ast.Node], first: Sequence[Value]
) -> tuple[list[Value], Binds]:
    """The values in `first`, as they were before the binds were evaluated, and the binds."""
    lowered = operands.in_order(c, (partial(lower_spreading, c, node) for node in nodes), first)
    values = [c.settle(value) for value in lowered]
    fixed: list[tuple[Value, int]] = []
    rest = None
    for node, value in zip(nodes, values[len(first) :], strict=True):
        if rest is not None:
            raise c.refuse(
                "a splat of unknown length must be the last argument",
                node,
                sqlstate=diagnostics.SYNTAX_ERROR,
            )
        if not isinstance(node, ast.Splat):
            fixed.append((value, node.start))
        elif value.kind == Kind.TUPLE:
            fixed += [(part, node.start) for part in members(c, value)]
        else:
            rest = (c.settle(dispatch.send(c, value, "to_a")), node.start)
    return values[: len(first)], Binds(fixed, rest)

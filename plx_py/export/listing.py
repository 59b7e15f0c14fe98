"""The plpgsql that an export has for a body."""

from __future__ import annotations

from dataclasses import replace

from plx_py import ir
from plx_py.compiler import Compiled
from plx_py.emit.layout import Margin
from plx_py.emit.printer import print_listing
from plx_py.ir import build, traverse
from plx_py.ir.places import Place

FROM_FILE = "-- Compiled by plruby from "
"""Starts the code of a Ruby file's routine."""


def of_script(compiled: Compiled, name: str, line: int) -> str:
    """Of a body that starts on this line of a SQL script."""
    return _listing(compiled, Margin(compiled.sources, (name, line), whole=True))


def of_file(compiled: Compiled, line: int, head: str, in_sql: str | None) -> str:
    """Of the method on this line of a Ruby file. It has the head, so that any change shows."""
    name = next(iter(compiled.sources.titles.values()))  # The body requires its own file first.
    code = in_sql or _listing(compiled, Margin(compiled.sources, (name, line), stands_in=True))
    return f"{FROM_FILE}{' '.join(f'{name}: {head}'.split())}\n{code}"


def _listing(compiled: Compiled, margin: Margin) -> str:
    function = compiled.function
    asked = (s.items for s in traverse.statements(function.body) if isinstance(s, ir.Diagnostics))
    if not any(item.upper() == "PG_EXCEPTION_DETAIL" for items in asked for _, item in items):
        function = replace(function, body=_with_places(function.body, margin))
    return "\n".join((print_listing(function, margin), *compiled.notes))


def _with_places(body: ir.Body, margin: Margin) -> ir.Body:
    """Without the extension, CONTEXT cannot name a file. So a RAISE in one does, as its DETAIL."""

    def placed(stmt: ir.Stmt) -> ir.Stmt:
        if not isinstance(stmt, ir.Raise):
            return traverse.map_bodies(stmt, lambda inner: _with_places(inner, margin))
        in_file = isinstance(stmt.line, Place) and stmt.line.source is not margin.sources.body
        names = {name.upper() for name, _ in stmt.options}
        if not (in_file and names and stmt.level.upper() == "EXCEPTION") or "DETAIL" in names:
            return stmt
        detail = ("DETAIL", build.text(f"Raised at {margin.place(stmt.line)}."))
        return replace(stmt, options=(*stmt.options, detail))

    return tuple(map(placed, body))

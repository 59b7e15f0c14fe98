"""A statement that plpgsql can run, and the ways to wrap it in another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from plx_py import ir
from plx_py.catalog import Column
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.ir.quoting import quote_ident
from plx_py.lowering.database import records
from plx_py.lowering.state.context import Context
from plx_py.queries import Statement


@frozen
class Runnable:
    """`columns` has each result column's name and type, as far as CREATE knows them."""

    query: ir.Query
    statement: Statement | None = None
    columns: tuple[tuple[str | None, Column | None], ...] | None = None
    before_renaming: tuple[ir.Query, str] | None = None

    @property
    def returns_rows(self) -> bool:
        return self.statement is None or self.statement.returns_rows

    @property
    def starred(self) -> bool:
        return self.statement is None or self.statement.outputs is None

    @property
    def changes_data(self) -> bool:
        return self.statement is None or not self.statement.plain

    def with_names(self, *, every: bool = False) -> Runnable:
        """With a name of its own for each column. A `*` may change, so it is renamed only if
        `every` column is needed."""
        names = [name for name, _ in self.columns or ()]
        if None in names and not every:
            return replace(self, columns=None)
        listed = every or (self.statement is not None and self.statement.outputs is not None)
        if not listed or (all(names) and len(set(names)) == len(names)):
            return self
        unique = [
            name if name and names.count(name) == 1 else f"{name or 'column'}_{number}"
            for number, name in enumerate(names, 1)
        ]
        columns = (column for _, column in self.columns or ())
        return replace(self.renamed(unique), columns=tuple(zip(unique, columns, strict=True)))

    @property
    def can_nest(self) -> bool:
        """Whether it can stand inside another statement, as far as CREATE can tell."""
        return self.statement is None or self.statement.can_nest

    def record(self, c: Context, name: str = "row") -> tuple[ir.Var, ir.Query]:
        """A variable for its rows, and the query to fill it from, which `varying` may wrap."""
        record = ir.Var(name, ir.RECORD)
        wraps = self.before_renaming or (self.statement and self.statement.can_nest)
        if isinstance(self.query, ir.Sql) or not wraps:
            return record, self.query
        query, alias = self.before_renaming or (self.query, "_q")
        c.notes(records.VARYING)[record] = (self, alias)
        return record, query

    def renamed(self, names: Sequence[str]) -> Runnable:
        """The same statement, its first columns under these names."""
        alias = f"_q({', '.join(map(quote_ident, names))})"
        return replace(self.nested("*", alias), before_renaming=(self.query, alias))

    def nested(self, targets: str, alias: str = "_q") -> Runnable:
        """A SELECT from this statement's rows."""
        query, alias = self.before_renaming or (self.query, alias)
        before, after = f"SELECT {targets} FROM (", f") AS {alias}"
        if self.changes_data:
            before, after = f"WITH {alias} AS (", f") SELECT {targets} FROM _q"
        if isinstance(query, ir.Sql):
            return replace(self, query=ir.Sql((before, *query.parts, after)))
        text = query.text
        if self.statement is None or any(s.role == "raw" for s in self.statement.slots):
            text = build.builtin("rtrim", text, build.text("; \t\r\n"))
            after = f"\n{after}"
        wrapped = concatenation([build.text(before), text, build.text(after)])
        return replace(self, query=replace(query, text=wrapped))

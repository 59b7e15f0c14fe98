"""Unique, legal names for a function's variables and labels."""

from __future__ import annotations

import re
from collections import Counter

from plx_py import ir
from plx_py.emit.temporaries import descriptions
from plx_py.ir import traverse
from plx_py.ir.expr_types import vocabulary
from plx_py.ir.quoting import RESERVED, is_plain
from plx_py.ir.sql_words import free_names, words

# Legal in SQL, but plpgsql or the generated code gives them a meaning.
_TAKEN = RESERVED | vocabulary(
    """alias assert call close commit constant continue diagnostics elseif elsif exception excluded
    exit found get import insert merge move new next old open perform pg_catalog plruby query raise
    return reverse rollback slice sqlerrm sqlstate stacked tg_argv tg_event tg_level tg_name
    tg_nargs tg_op tg_relid tg_relname tg_table_name tg_table_schema tg_tag tg_when"""
)
_DIRECTIONS = vocabulary("""absolute backward first forward last prior relative""")
_STEM_BYTES = 54
"""Leaves room for a suffix within the server's 63."""


class Names:
    """The author's names come first, and a local never has a name that some SQL text uses."""

    def __init__(self, function: ir.Function) -> None:
        self.used: dict[ir.Var, None] = {}
        self.words: set[str] = set()
        self._free: set[str] = set()
        self.has_sql = False
        self._survey(function.body)
        self._names: dict[ir.Var | ir.Label, str] = {}
        self._taken = {parameter.name.lower() for parameter in function.parameters}
        self._suffixes: dict[str, int] = {}
        self.aliased: dict[ir.Var, None] = {}
        """The parameters and special variables that need an ALIAS in the outermost block."""

        self.hidden = sorted(({p.name for p in function.parameters} - {""}) & self._free - _TAKEN)
        """Parameters that would stand in for a column of their name, once that was dropped."""

        uses = Counter(parameter.name for parameter in function.parameters)
        for var in self.used:
            if var.kind in ("parameter", "output"):
                free = var.name not in _TAKEN and var.name not in self._free
                if is_plain(var.name) and free and uses[var.name] == 1:
                    self._names[var] = var.name
                else:
                    self._names[var] = self._fresh(var.name or f"arg{var.number}")
                    self.aliased[var] = None
            elif var.kind == "special":
                self._names[var] = var.name
        described = descriptions(function.body)
        for kind in ("local", "temp"):
            for var in self.used:
                if var.kind == kind and var not in described:
                    misread = var.name in _DIRECTIONS and var.type.endswith("refcursor")
                    self._names[var] = self._fresh(var.name + "_" * misread)
        self._names.update((var, self._fresh(name)) for var, name in described.items())

    def _survey(self, body: ir.Body) -> None:
        for stmt in traverse.statements(body):
            for var in traverse.written(stmt):
                self.used[var] = None
            for node in traverse.nodes(*traverse.expressions(stmt)):
                if type(node) is ir.Ref:
                    self.used[node.var] = None
                elif type(node) is ir.Sql:
                    self.has_sql = True
                    self.words |= words(node)
                    self._free |= free_names(node)

    def _fresh(self, wanted: str) -> str:
        stem = re.sub(r"\W", "", wanted).encode()[:_STEM_BYTES].decode(errors="ignore")
        if not stem or stem[0].isdigit():
            stem = f"v{stem}"
        key = stem.lower()
        name = f"{stem}_" if key in _TAKEN or key in self.words else stem
        while name.lower() in self._taken or name.lower() in self.words:
            self._suffixes[key] = self._suffixes.get(key, 1) + 1
            name = f"{stem}_{self._suffixes[key]}"
        self._taken.add(name.lower())
        # How a server folds the case of other letters depends on its encoding.
        return name if name.isascii() else f'"{name}"'

    def __getitem__(self, named: ir.Var | ir.Label) -> str:
        name = self._names.get(named)
        if name is None:
            name = self._names[named] = self._fresh(named.name)
        return name

    def release(self, counter: ir.Var) -> None:
        """Let a later loop use the name of a counter whose loop has ended."""
        self._taken.discard(self._names.pop(counter).strip('"').lower())

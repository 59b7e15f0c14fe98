"""Exporting a function as `LANGUAGE sql`, where the server will inline it.

Where it will not, such a function is slower than plpgsql.
"""

from __future__ import annotations

from collections.abc import Collection

from plx_py import ir
from plx_py.catalog import Signature
from plx_py.compiler import Compiled, Inline
from plx_py.emit.names import Names
from plx_py.export.project.script import Project
from plx_py.export.routines import IN_SQL, Routine
from plx_py.ir import traverse
from plx_py.ir.expr_types import NUMBERS, type_of
from plx_py.ir.sql_words import words

_TIMELESS = (*NUMBERS, ir.BOOLEAN, ir.TEXT, ir.JSONB)


def as_sql(
    compiled: Compiled, routine: Routine, signature: Signature, later: Collection[str]
) -> str | None:
    """The body, if it is worth it. It must not name a function of those that are made `later`."""
    inline = compiled.inline
    if not isinstance(inline, Inline) or _has_obstacle(routine) or Names(compiled.function).hidden:
        return None
    raises = any(type(stmt) is ir.Raise for stmt in traverse.statements(compiled.function.body))
    if raises and isinstance(routine.statement.file, Project):
        return None  # Only plpgsql can name the file and line of a `raise`.
    nodes = traverse.nodes(inline.tree)
    queries = [node for node in nodes if isinstance(node, ir.Sql)]
    named = {node.name for node in nodes if isinstance(node, ir.Call)}.union(*map(words, queries))
    if (
        not named.isdisjoint(later)
        or signature.name in named
        or (queries and not signature.returns_set)
    ):
        return None
    if (
        signature.volatility == "immutable"
        and not signature.returns_set
        and not all(map(_is_immutable, nodes))
    ):
        return None
    return "\n".join((IN_SQL, inline.sql, *compiled.notes))


def _has_obstacle(routine: Routine) -> bool:
    return any(
        option.defname == "set" or (option.defname in ("security", "strict") and _is_on(option.arg))
        for option in routine.tree.options
    )


def _is_on(flag: object) -> bool:
    return bool(getattr(flag, "boolval", True))


def _is_immutable(node: ir.Expr) -> bool:
    """The server inlines an IMMUTABLE function only if all that it calls is so too."""
    if isinstance(node, ir.Call):
        return node.volatility == "immutable" or node.name == "length"
    if isinstance(node, ir.Cast) and node.type == ir.TEXT:
        return type_of(node.operand) in _TIMELESS
    return not (type_of(node) == ir.TIMESTAMPTZ and isinstance(node, ir.Op | ir.Cast))

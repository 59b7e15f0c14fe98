"""Names for the temporaries that lowering gave none: where the value is from, and what it is."""

from __future__ import annotations

import re

from plx_py import ir
from plx_py.ir import traverse

_NAMELESS = re.compile(r"tmp(_\w+)?")
_SLOT = re.compile(r"_(keys|values|index|default|probes)(_\d+)?$|_+$")
_WORDS = {
    "bigint": "number",
    "boolean": "flag",
    "double precision": "float",
    "integer": "number",
    "jsonb": "json",
    "numeric": "number",
    "record": "row",
    "smallint": "number",
    "timestamp with time zone": "time",
    "timestamptz": "time",
}


def descriptions(body: ir.Body) -> dict[ir.Var, str]:
    """As `old_status_json`, from the first statement that assigns each."""
    origins: dict[ir.Var, str] = {}
    for stmt in traverse.statements(body):
        for var in traverse.written(stmt):
            if var.kind == "temp" and var not in origins and _NAMELESS.fullmatch(var.name):
                found = (_origin(expr, origins) for expr in traverse.expressions(stmt))
                origins[var] = next(filter(None, found), "")
    return {var: _joined(origin, _word(var.type)) for var, origin in origins.items()}


def _origin(expr: ir.Expr, origins: dict[ir.Var, str]) -> str:
    match expr:
        case ir.Field(ir.Ref(var), name) if name.isidentifier() and len(name) > 1:
            return f"{var.name.lower()}_{name}" if var.kind == "special" else name
        case ir.Ref(var):
            unnamed = "" if _NAMELESS.fullmatch(var.name) else _SLOT.sub("", var.name.lower())
            return origins.get(var, unnamed)
        case ir.Case(((_, first), *_)):
            return _origin(first, origins)
        case ir.Call(schema, name) if schema not in ("pg_catalog", "plruby"):
            return name
    return next(filter(None, (_origin(each, origins) for each in traverse.children(expr))), "")


def _word(type: str) -> str:
    name = type.rpartition(".")[2]
    if name.endswith("[]") or "_list" in name:
        return "list"
    return _WORDS.get(name) or (name if name.isidentifier() else "value")


def _joined(origin: str, word: str) -> str:
    if not origin:
        return f"the_{word}"
    return origin if origin.endswith(f"_{word}") else f"{origin}_{word}"

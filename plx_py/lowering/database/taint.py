"""Whether text from a parameter or a row can reach SQL that is computed at run time.

It follows variables and methods by name, whatever the order of their assignments.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from plx_py.lowering.state.context import Context
from plx_py.syntax import ast
from plx_py.types import Kind, Type

_CHANGES = ("<<", "concat", "insert", "prepend", "replace", "clear", "[]=", "push", "append")
_SAFE_FUNCTIONS = (
    "raw",
    "ident",
    "quote_ident",
    "quote_literal",
    "quote_nullable",
    "Integer",
    "Float",
)
_SAFE_METHODS = ("to_i", "to_f", "to_d", "size", "length", "count", "index", "round", "strftime")
_SOURCES = ("query", "fetch_one", "fetch_one!", "fetch_value", "fetch_from", "args")
_RUNNERS = (*_SOURCES[:4], "perform", "execute", "return_query", "open_cursor")
_LOOKUPS = ("[]", "fetch", "dig", "first", "last", "find", "select", "reject", "&")
_HARMLESS = (
    Kind.INTEGER,
    Kind.FLOAT,
    Kind.DECIMAL,
    Kind.BOOLEAN,
    Kind.DATE,
    Kind.TIME,
    Kind.NIL,
    Kind.RANGE,
    Kind.ENUM,
)


class _Flows:
    """What each local is given, and which locals are changed in place."""

    def __init__(self, program: ast.Program) -> None:
        self.sources: dict[str, list[ast.Node]] = defaultdict(list)
        self.changed: set[str] = set()
        nodes = ast.descendants(program)
        self.reads = Counter(n.name for n in nodes if isinstance(n, (ast.Local, ast.Const)))
        targets = (node.target for node in nodes if isinstance(node, ast.Assign))
        self.assigned = Counter(t.name for t in targets if isinstance(t, (ast.Local, ast.Const)))
        self.runs: Counter[str] = Counter()
        self.methods: dict[str, list[ast.Block]] = {}
        for node in nodes:
            if isinstance(node, ast.Def):
                name = "new" if node.name == "initialize" else node.name
                self.methods.setdefault(name, []).append(node.block)
        for node in nodes:
            if isinstance(node, (ast.Assign, ast.OpAssign, ast.For)):
                self._give(node.target, node.source if isinstance(node, ast.For) else node.value)
            elif isinstance(node, ast.Call):
                self._call(node)

    def _give(self, target: ast.Node, value: ast.Node) -> None:
        if isinstance(target, ast.Call) and target.receiver:
            target = target.receiver
            self.changed.update(_names(target))
        for name in _names(target):
            self.sources[name].append(value)

    def _call(self, call: ast.Call) -> None:
        if call.receiver is None and call.name in _RUNNERS and call.args:
            self.runs.update(n.name for n in call.args[:1] if isinstance(n, (ast.Local, ast.Const)))
        root = call.receiver
        while isinstance(root, ast.Call) and root.name in _CHANGES:
            root = root.receiver
        if isinstance(root, ast.Local) and (call.name in _CHANGES or call.name.endswith("!")):
            self.changed.add(root.name)
            self.sources[root.name] += call.args
        if isinstance(call.block, ast.Block) and call.receiver:
            counted = call.name in ("each_with_index", "with_index")
            for param in call.block.params[: -1 if counted else None]:
                self._give(param, call.receiver)
        for method in self.methods.get(call.name, ()):
            for param, arg in zip(method.params, call.args, strict=False):
                self._give(param, arg)


def _names(target: ast.Node) -> list[str]:
    named = (ast.Local, ast.Param, ast.Const, ast.Global)
    return [node.name for node in ast.descendants(target) if isinstance(node, named)]


def is_changed(c: Context, name: str) -> bool:
    """Whether any local of this name is changed in place."""
    return name in c.derived(_Flows).changed


def only_run(c: Context, name: str) -> list[ast.Node]:
    """What a local is assigned, if it is read only as a statement to run."""
    flows = c.derived(_Flows)
    sources = flows.sources[name]
    plain = flows.assigned[name] == len(sources) and name not in flows.changed
    return sources if plain and flows.reads[name] == flows.runs[name] + len(sources) else []


def _type_of(c: Context, name: str) -> Type | None:
    variable = c.frame.scope.find(name)
    state = c.env.get(variable) if variable else None
    if variable is None or state is None:
        return None
    return variable.declared or next(iter(state.defs)).root().type


def _is_harmless(c: Context, node: ast.Node) -> bool:
    """Whether its type, where that is at hand, can hold no SQL."""
    if isinstance(node, ast.Local):
        type = _type_of(c, node.name)
    elif isinstance(node, ast.Call) and isinstance(node.receiver, ast.Local):
        row = _type_of(c, node.receiver.name)
        type = row.args[row.keys.index(node.name)] if row and node.name in row.keys else None
    else:
        return False
    while type and type.kind in (Kind.ARRAY, Kind.SET):
        type = type.element
    return type is not None and type.kind in _HARMLESS


def _feeds(node: ast.Node, flows: _Flows) -> list[ast.Node]:
    """The nodes whose text may be part of this one's value."""
    match node:
        case ast.Local() | ast.Const() | ast.Global():
            return flows.sources.get(node.name, [])
        case ast.Seq():
            return list(node.statements[-1:])
        case ast.If():
            return [branch for branch in (node.then, node.otherwise) if branch]
        case ast.Case():
            return [*(w.body for w in node.whens), *([node.otherwise] if node.otherwise else [])]
        case ast.Call():
            return _feeds_call(node, flows)
    return list(ast.children(node))


def _feeds_call(call: ast.Call, flows: _Flows) -> list[ast.Node]:
    if call.receiver is None and call.name in flows.methods:
        return [method.body for method in flows.methods[call.name]]
    if call.receiver is None and f"@{call.name}" in flows.sources:  # An attr_reader.
        return flows.sources[f"@{call.name}"]
    if call.name in (_SAFE_METHODS if call.receiver else _SAFE_FUNCTIONS) or call.name[-1] == "?":
        return []
    if call.name == "format" and call.receiver and call.args and _only_quotes(call.args[0]):
        return []
    if call.receiver and call.name in _LOOKUPS:
        return [call.receiver, *call.args[1:]] if call.name == "fetch" else [call.receiver]
    if isinstance(call.block, ast.Block) and call.name in ("map", "flat_map", "filter_map"):
        return [call.block.body]
    return list(ast.children(call))


def _only_quotes(pattern: ast.Node) -> bool:
    """Whether a pattern of the server's `format` has only %I and %L."""
    parts = pattern.parts if isinstance(pattern, ast.Str) else (pattern,)
    return all(isinstance(p, ast.Text) and not re.search(r"%[\d$*-]*s", p.value) for p in parts)


def _is_reassigned(c: Context, read: ast.Local) -> bool:
    """Whether a parameter has been given another value on every path to this read."""
    variable = c.frame.scope.find(read.name)
    state = c.env.get(variable) if variable else None
    nodes = [each.site[1] if each.site else None for each in state.defs] if state else [None]
    return all(isinstance(node, ast.Assign) and node.end <= read.start for node in nodes)


def unquoted_source(c: Context, text: ast.Node) -> ast.Node | None:
    """A parameter or a query whose text may stand unquoted in this SQL."""
    flows = c.derived(_Flows)
    parameters = {
        parameter.name
        for parameter in c.unit.signature.parameters
        if parameter.mode not in ("out", "table")
    }
    seen: set[ast.Node] = set()
    pending = [text]
    while pending:
        node = pending.pop()
        if node in seen or _is_harmless(c, node):
            continue
        seen.add(node)
        if isinstance(node, ast.Local) and node.name in parameters and not _is_reassigned(c, node):
            return node
        if isinstance(node, ast.Const) and node.name in ("NEW", "OLD"):
            return node
        if isinstance(node, ast.Call) and node.receiver is None and node.name in _SOURCES:
            return node
        pending += _feeds(node, flows)
    return None

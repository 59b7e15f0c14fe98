"""Finding the SQL literal behind an argument, and evaluating its interpolations."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from plx_py import ir, types
from plx_py.ir import build, traverse
from plx_py.ir.build import concatenation
from plx_py.lowering.control import operands
from plx_py.lowering.database import records, taint
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import unless_nil
from plx_py.lowering.state.facts import Fact, Note
from plx_py.lowering.state.values import Value, literal, scalar
from plx_py.lowering.walk.dispatch import send
from plx_py.queries import Hole, Wrapper
from plx_py.syntax import ast
from plx_py.syntax.checks import unwrap
from plx_py.types import Kind

_LITERALS: Note[object, Literal] = Note()
"""By the site of an assignment, the SQL literal that it gave."""
_SPELLED_OUT: Fact[str] = Fact()
"""Several SQL literals reach a local of this name, so each has its values quoted in it."""
_KEEP_MEANING = ("strip", "lstrip", "rstrip", "chomp", "freeze", "dup", "to_s", "+@")
_WRAPPERS: dict[str, Wrapper] = {
    "ident": "ident",
    "quote_ident": "ident",
    "raw": "raw",
    "quote_literal": "literal",
    "quote_nullable": "literal",
}
_LISTS = (Kind.ARRAY, Kind.TUPLE, Kind.SET, Kind.RANGE, Kind.QUERY, Kind.JSON, Kind.UNTYPED)


class Literal(NamedTuple):
    """Its text and holes in order, and the settled value of each hole."""

    parts: tuple[ast.Text | Hole, ...]
    operands: tuple[Value, ...]


def hole_for(operand: int, position: int, value: Value) -> Hole:
    is_string = value.kind in (Kind.STRING, Kind.SYMBOL)
    return Hole(operand, position, is_string=is_string, is_array=value.kind in _LISTS)


def pieces_of(node: ast.Node) -> list[ast.Node] | None:
    """The texts and interpolations of a literal, also one that is joined up or tidied."""
    node = unwrap(node)
    if isinstance(node, ast.Str):
        return list(node.parts)
    if not isinstance(node, ast.Call) or node.receiver is None or node.block:
        return None
    pieces = pieces_of(node.receiver)
    if pieces is not None and node.name == "+" and len(node.args) == 1:
        more = pieces_of(node.args[0])
        return None if more is None else pieces + more
    if pieces is None or node.args:
        return None
    if node.name == "squish":
        return [_squished(p) if isinstance(p, ast.Text) else p for p in pieces]
    return pieces if node.name in _KEEP_MEANING else None


def _squished(text: ast.Text) -> ast.Text:
    def position(index: int) -> int:
        start, at = max((a for a in text.anchors if a[0] <= index), default=(0, text.start))
        return at + index - start

    anchors = []
    length = 0
    runs = []
    for run in re.finditer(r"(\s+)|\S+", text.value):
        anchors.append((length, position(run.start())))
        runs.append(" " if run[1] else run[0])
        length += len(runs[-1])
    return ast.Text(text.start, text.end, "".join(runs), tuple(anchors))


def _unwrapped(c: Context, node: ast.Node) -> tuple[ast.Node, Wrapper | None]:
    call = unwrap(node)
    if not isinstance(call, ast.Call) or call.receiver or len(call.args) != 1:
        return node, None
    if call.name in _WRAPPERS and not c.defines(call.name):
        return call.args[0], _WRAPPERS[call.name]
    return node, None


def evaluate(c: Context, pieces: Sequence[ast.Node]) -> Literal:
    codes = [p for p in pieces if not isinstance(p, ast.Text) and not _is_empty(p)]
    inner = [_unwrapped(c, code) for code in codes]
    values = _settled_once(c, operands.lower_all(c, [node for node, _ in inner]))
    holes = {}
    for number, (code, (_, wrapper)) in enumerate(zip(codes, inner, strict=True)):
        hole = hole_for(number, code.start, values[number])
        holes[code] = replace(hole, wrapper=wrapper, is_joined=_is_joined_list(unwrap(code)))
    parts = (p if isinstance(p, ast.Text) else holes.get(p) for p in pieces)
    return Literal(tuple(part for part in parts if part is not None), values)


def _settled_once(c: Context, values: list[Value]) -> tuple[Value, ...]:
    """An expression that is written twice gives one value, which GROUP BY needs to match it."""
    settled: dict[Hashable, Value] = {}
    keys = [(value.type.layout, *map(_unguarded, value.slots)) for value in values]
    for key, value in zip(keys, values, strict=True):
        if key not in settled:
            settled[key] = c.settle(value)
        elif any(isinstance(node, ir.Guard) for node in traverse.nodes(*value.slots)):
            c.discard(value)
    return tuple(settled[key] for key in keys)


def _unguarded(expr: ir.Expr) -> ir.Expr:
    return traverse.rebuild(build.unguarded(expr), _unguarded)


def _is_empty(node: ast.Node) -> bool:
    return isinstance(node, ast.Seq) and not node.statements


def _is_joined_list(node: ast.Node) -> bool:
    """Whether it is `items.join(", ")`, which is written to stand for several things."""
    if not isinstance(node, ast.Call) or node.name != "join" or len(node.args) != 1:
        return False
    glue = pieces_of(node.args[0]) or ()
    return any(
        isinstance(p, ast.Text) and re.search(r",|\b(AND|OR)\b", p.value, re.I) for p in glue
    )


def assign(c: Context, node: ast.Assign, spell_out: Callable[[Literal], ir.Expr]) -> Value:
    """The value of `sql = "..."`, its interpolations kept apart for where it is run.

    Where several such assignments reach that place, each is spelled out with its values quoted.
    """
    target = node.target
    assert isinstance(target, (ast.Local, ast.Const))
    parts, values = evaluate(c, pieces_of(node.value) or ())
    held = Literal(parts, tuple(map(c.snapshot, values)))
    c.notes(_LITERALS)[c.here] = held
    if is_spelled_out(c, target):
        return scalar(types.STRING, spell_out(held))
    if held.operands and len(taint.only_run(c, target.name)) == 1:
        return literal("")
    holes = (part for part in parts if isinstance(part, Hole))
    return _text(c, node.value, (_printed(c, held.operands[h.operand], h) for h in holes))


def is_spelled_out(c: Context, node: ast.Node) -> bool:
    return isinstance(node, ast.Local) and c.facts.knows(_SPELLED_OUT, node.name)


def _spell_out(c: Context, name: str, assignments: list[object]) -> None:
    """Have a local's literals spelled out, if it has nothing else, and none has a bind."""
    literals = [pieces_of(source) for source in taint.only_run(c, name)]
    texts = (p.value for pieces in literals for p in pieces or () if isinstance(p, ast.Text))
    given = any(var.name == name for var in c.unit.parameters)
    if literals and all(literals) and not given and not re.search(r"\$\d", " ".join(texts)):
        c.facts.learn(_SPELLED_OUT, name)
        for assignment in filter(None, assignments):
            c.facts.learn(records.RUN_AS_SQL, assignment)


def _printed(c: Context, value: Value, hole: Hole) -> ir.Expr:
    text = send(c, value, "to_s").expr
    if hole.wrapper == "literal":
        return build.builtin("quote_nullable", *unless_nil(value, (text,)))
    return build.builtin("quote_ident", text) if hole.wrapper == "ident" else text


def _text(c: Context, node: ast.Node, holes: Iterator[ir.Expr]) -> Value:
    node = unwrap(node)
    if isinstance(node, ast.Call) and node.receiver:
        receiver = _text(c, node.receiver, holes)
        return send(c, receiver, node.name, *(_text(c, arg, holes) for arg in node.args))
    parts = (part for part in pieces_of(node) or () if not _is_empty(part))
    texts = [build.text(p.value) if isinstance(p, ast.Text) else next(holes) for p in parts]
    return scalar(types.STRING, concatenation(texts))


def find(c: Context, node: ast.Node) -> Literal | None:
    """Evaluate the literal that an argument is, or find the one that its variable holds."""
    if (pieces := pieces_of(node)) is not None:
        return evaluate(c, pieces)
    node = unwrap(node)
    squished = False
    while isinstance(node, ast.Call) and node.receiver and node.name in (*_KEEP_MEANING, "squish"):
        squished |= node.name == "squish"
        node = node.receiver
    variable = None
    if isinstance(node, (ast.Local, ast.Const)):
        variable = c.variable_named(node.name)
    state = c.env.get(variable) if variable else None
    if variable is None or state is None or taint.is_changed(c, variable.name):
        return None
    if len(state.defs) > 1:
        _spell_out(c, variable.name, [each.site and each.site[1] for each in state.defs])
        return None
    site = next(iter(state.defs)).site
    written = site[1] if site else None
    if not isinstance(written, ast.Assign) or isinstance(written.target, ast.Targets):
        return None
    if pieces_of(written.value) is None:
        return None
    c.facts.learn(records.RUN_AS_SQL, written)
    held = c.notes(_LITERALS).get(site)
    if held is None:
        raise c.refuse("cannot find the SQL that this variable holds")  # The next round can.
    tidy = (_squished(p) if squished and isinstance(p, ast.Text) else p for p in held.parts)
    return held._replace(parts=tuple(tidy))

"""`rows.each { |row| row[:rank] = 1 }`: adding a key to every Hash literal in an Array.

Changed where they are, the rows would become Hashes whose values all have one type. Where nothing
can tell, the block is run on a copy of each row instead, and the copies replace the Array.
"""

from __future__ import annotations

from dataclasses import replace

from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.lowering.objects import arrays, retyping
from plx_py.lowering.objects.mutation import mutating
from plx_py.lowering.state import sharing
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, members
from plx_py.lowering.walk import inline
from plx_py.syntax import ast, rewrites
from plx_py.types import Kind

_LOOPS = ("each", "each_with_index")


@frozen
class _OnCopy(Block):
    block: Block

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        row, *rest = args
        inner = frozenset(share for share in row.shares if share[0])
        return self.block.call(c, Value(row.type, row.slots, inner), *rest, void=void)


def _added_key(node: ast.Node, row: str) -> tuple[str, str] | None:
    """The key of `row[:key] = value` or `row["key"] = value`."""
    match node:
        case ast.Assign(target=ast.Call(receiver=ast.Local() as local, name="[]", args=(key,))):
            return ast.written_key(key) if local.name == row else None
    return None


def _only_grows(block: ast.Block, rows: Value) -> bool:
    """Whether the block adds a key to its row, always runs to its end, and leaves the Array be."""
    if not block.params or block.params[0].kind != "required":
        return False
    row, nodes = block.params[0].name, ast.descendants(block.body)
    if {_added_key(node, row) for node in nodes} <= {None, *rows.type.element.keys}:
        return False
    name = rows.variable.name if rows.variable else None
    return not (
        any(isinstance(node, ast.Jump) for node in nodes)
        or any(isinstance(node, ast.Call) and node.name in ("throw", "call") for node in nodes)
        or row in ast.assigned_names(nodes)
        or any(isinstance(node, ast.Local) and node.name == name for node in nodes)
    )


def _giving_row(block: ast.Block) -> ast.Node:
    row = ast.Local(block.body.end, block.body.end, block.params[0].name)
    return replace(block, body=rewrites.seq(block.body, row))


def _walk(c: Context, call: Send, rows: Value, name: str, offset: Value | None) -> Value | None:
    block, element = call.block, rows.type.element
    if c.general or element.kind != Kind.SHAPE or element.nil or rows.type.nil or c.point.protected:
        return None
    if not isinstance(block, inline.Closure) or not _only_grows(block.node, rows):
        return None
    variable = retyping.sole_name(c, rows) if name in _LOOPS else None
    named = any(not mine and other and other.alive for mine, other, _ in rows.shares)
    if (named and variable is None) or sharing.inside(rows.shares) >= sharing.REPEATED:
        return None
    rows = c.settle(rows)
    with mutating(c, arrays.element(c, rows, build.integer(1), checked=False)):
        pass  # Any other collection that holds these rows is now out of date.
    if name in _LOOPS:
        node = c.rewritten(block.node, _giving_row)
        assert isinstance(node, ast.Block)
        block = replace(block, node=node)
    inner = frozenset(share for share in rows.shares if len(share[0]) > 1)
    names = {"rows": Value(rows.type, rows.slots, inner)} | ({"offset": offset} if offset else {})
    source = "rows.map.with_index(offset) { |x, i| yield x, i }"
    result = inline.ruby(c, source if offset else "rows.map { yield _1 }", names, _OnCopy(block))
    return retyping.retype(c, variable, result) if variable else result


@table("Array").intercepts
def _on_array(c: Context, call: Send) -> Value | None:
    if call.receiver.kind != Kind.ARRAY or call.args or call.name not in (*_LOOPS, "map"):
        return None
    offset = literal(0) if call.name == "each_with_index" else None
    return _walk(c, call, call.receiver, call.name, offset)


def with_index(c: Context, call: Send) -> Value | None:
    """The same for `each.with_index` and `map.with_index`."""
    type = call.receiver.type
    if call.receiver.parts is None or type.name not in ("each", "map") or len(call.args) > 1:
        return None
    rows = members(c, call.receiver)[0]
    offset = call.args[0] if call.args else literal(0)
    if rows.kind != Kind.ARRAY or offset.literal is None:
        return None
    return _walk(c, call, rows, type.name, offset)

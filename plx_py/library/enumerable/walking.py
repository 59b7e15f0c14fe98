"""Blocks that change what they walk, where Ruby would notice that sooner than the loop here."""

from __future__ import annotations

from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.syntax import ast, mentions
from plx_py.types import Kind

_OF_STRINGS = ("<<", "concat", "insert", "prepend", "replace", "clear", "[]=")
_OF_SETS = ("<<", "add", "merge", "replace")


def check(c: Context, call: Send) -> None:
    node = call.node
    if node is None or call.block is None or c.frame.scope.library:
        return
    names: tuple[str, ...]
    if call.receiver.kind in (Kind.SET, Kind.SHARED_SET):
        rescues = any(isinstance(each, ast.Rescue) for each in ast.descendants(node.block))
        names = _OF_SETS if rescues and call.name == "each" else ()
    else:
        names = _OF_STRINGS if call.name in ("sub!", "gsub!", "each_byte") else ()
    if names and mentions.changes_receiver(node, names):
        hint = "Call it on a .dup."
        raise c.refuse(f"the block of {call.name} cannot change its receiver", hint=hint)


for _kind in (Kind.STRING, Kind.SET):
    table(_kind).intercepts(check)

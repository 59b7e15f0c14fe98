"""Going on after a refused statement, to find the errors that do not follow from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence

from plx_py.diagnostics import Diagnostic
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Note
from plx_py.lowering.state.values import NIL, Value
from plx_py.syntax import ast

_SPOILED: Note[Hashable, None] = Note()
"""The variables that a refused statement would have assigned or changed."""
_CHANGING = ("<<", "push", "append", "concat", "store", "add", "merge!", "update", "unshift")


class Consequence(Diagnostic):
    """Stands for a value that an earlier refusal has left unknown. It is not reported."""


def _key(c: Context, node: ast.Node | None) -> Hashable:
    if isinstance(node, ast.Local):
        return c.frame.scope.find(node.name)
    return node.name.rpartition("::")[2] if isinstance(node, (ast.Const, ast.Global)) else None


def _changed(node: ast.Node) -> Iterator[ast.Node | None]:
    for each in ast.descendants(node):
        target = each.target if isinstance(each, (ast.Assign, ast.OpAssign)) else None
        target = each if isinstance(each, ast.Call) and each.name in _CHANGING else target
        while isinstance(target, ast.Call):
            target = target.receiver
        yield from ast.descendants(target)


def _read(node: ast.Node) -> list[ast.Node]:
    """What a statement itself reads. Those inside it answer for themselves."""
    match node:
        case ast.If() | ast.While():
            return ast.descendants(node.test)
        case ast.Begin() | ast.Class() | ast.Def() | ast.Required() | ast.Seq():
            return []
        case ast.Assign(target=ast.Local() | ast.Global()):
            return ast.descendants(node.value)
        case ast.Call(block=ast.Block()):
            return [each for part in (node.receiver, *node.args) for each in ast.descendants(part)]
    return ast.descendants(node)


def each_apart(
    c: Context, nodes: Sequence[ast.Node], lower: Callable[[ast.Node, bool], Value], void: bool
) -> Value:
    spoiled = c.notes(_SPOILED)
    for node in nodes:
        unused = void or node is not nodes[-1]
        before, count = dict(c.env), len(c.errors)
        if spoiled.keys().isdisjoint(_key(c, each) for each in _read(node)):
            arm = c.arm(lambda: c.settle(lower(node, unused)), c.env)  # noqa: B023
            if arm.env is not None or len(c.errors) == count:
                c.point.body += arm.body
                c.resume(arm.env)
                if len(c.errors) > count and not isinstance(node, (ast.Class, ast.Required)):
                    _spoil(c, node)
                if not unused:
                    return arm.value
                continue
        c.resume(before)
        _spoil(c, node)
        if not unused or isinstance(node, ast.Jump):
            raise Consequence("an earlier statement was refused")
    return NIL


def _spoil(c: Context, node: ast.Node) -> None:
    keys = (_key(c, each) for each in _changed(node))
    c.notes(_SPOILED).update(dict.fromkeys(key for key in keys if key is not None))

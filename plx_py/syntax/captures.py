"""What a block uses of the code around it, for one that is kept and called later."""

from __future__ import annotations

from typing import NamedTuple

from plx_py.syntax import ast

_REPEATED = (ast.Block, ast.While, ast.For, ast.Begin)


class Uses(NamedTuple):
    """`calls` has the names that it calls without a receiver."""

    locals: tuple[str, ...]
    calls: tuple[str, ...]
    names_self: bool
    yields: bool


def _visible(node: ast.Node, name: str) -> list[ast.Node]:
    """The nodes inside one to which a name means the same local."""
    found = list(ast.children(node))
    for inner in found:
        shadows = isinstance(inner, ast.Block) and name in inner.locals
        if not shadows and not isinstance(inner, (ast.Def, ast.Class)):
            found += ast.children(inner)
    return found


def _mentions(node: ast.Node, name: str) -> bool:
    if isinstance(node, ast.MatchAssign):
        return name in node.names
    return isinstance(node, ast.Local) and node.name == name


def uses(block: ast.Block) -> Uses:
    nodes = ast.descendants(block)
    names = {node.name for node in nodes if isinstance(node, ast.Local)}
    names.update(name for node in nodes if isinstance(node, ast.MatchAssign) for name in node.names)
    outer = (name for name in sorted(names) if name not in block.locals)
    bare = {node.name for node in nodes if isinstance(node, ast.Call) and node.receiver is None}
    sigils = (node.name for node in nodes if isinstance(node, ast.Global))
    return Uses(
        tuple(
            name for name in outer if any(_mentions(node, name) for node in _visible(block, name))
        ),
        tuple(sorted(bare)),
        any(isinstance(node, (ast.Self, ast.Super)) for node in nodes)
        or any(name[0] == "@" for name in sigils),
        "block_given?" in bare or any(isinstance(node, ast.Yield) for node in nodes),
    )


def _assigns(node: ast.Node, name: str) -> bool:
    match node:
        case ast.Assign() | ast.OpAssign() | ast.For() | ast.Rescue(target=ast.Node()):
            return _is_target(node.target, name)
        case ast.In() | ast.Matches():
            return any(_mentions(part, name) for part in ast.descendants(node.pattern))
    return isinstance(node, ast.MatchAssign) and name in node.names


def _is_target(target: ast.Node | None, name: str) -> bool:
    if isinstance(target, (ast.Targets, ast.Splat)):
        return any(_is_target(item, name) for item in ast.children(target))
    return target is not None and _mentions(target, name)


def is_steady(scope: ast.Node, name: str, block: ast.Block) -> bool:
    """Whether a local of this scope is never assigned once the block has been reached."""
    nodes = _visible(scope, name)
    assignments = [node for node in nodes if _assigns(node, name)]
    if any(node.end > block.start for node in assignments):
        return False
    around = (n for n in nodes if isinstance(n, _REPEATED) and n.start <= block.start < n.end)
    return not any(loop.start <= node.start for loop in around for node in assignments)


def is_only_called(method: ast.Node, name: str) -> bool:
    """Whether a `&name` parameter is only called, tested or passed on."""
    nodes, plain = _visible(method, name), set[ast.Node | None]()
    for node in nodes:
        match node:
            case ast.Call(name="call" | "[]" | "yield" | "nil?"):
                plain.add(node.receiver)
            case ast.BlockPass() | ast.Not():
                plain.add(node.value)
            case ast.If():
                plain.add(node.test)
            case ast.And():
                plain.update((node.left, node.right) if node in plain else (node.left,))
    return all(node in plain for node in nodes if _mentions(node, name))

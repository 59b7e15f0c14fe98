"""What a whole body mentions, for decisions that are made before the walk gets there."""

from __future__ import annotations

from plx_py.syntax import ast
from plx_py.syntax.checks import unwrap


def names(program: ast.Program) -> frozenset[str]:
    """The methods, locals and constants that it names."""
    named = (ast.Call, ast.Local, ast.Const)
    return frozenset(node.name for node in ast.descendants(program) if isinstance(node, named))


def calls(program: ast.Program) -> frozenset[tuple[str, int]]:
    """The name and position of each call that the author wrote. A rewrite makes others."""
    return frozenset((n.name, n.at) for n in ast.descendants(program) if isinstance(n, ast.Call))


def computed_with(program: ast.Program) -> frozenset[str]:
    """The constants that are more than interpolated."""
    nodes = ast.descendants(program)
    shown = {unwrap(part) for node in nodes if isinstance(node, ast.Str) for part in node.parts}
    return frozenset(n.name for n in nodes if isinstance(n, ast.Const) and n not in shown)


def raised(program: ast.Program) -> frozenset[str]:
    """The constants in the first argument of a `raise`."""
    return frozenset(
        inner.name
        for node in ast.descendants(program)
        if isinstance(node, ast.Call) and node.name in ("raise", "fail") and node.args
        for inner in ast.descendants(node.args[0])
        if isinstance(inner, ast.Const)
    )

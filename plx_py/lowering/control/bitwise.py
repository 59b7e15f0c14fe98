"""A call on the result of `&`, `|` or `^`, whose left side may be nil.

`nil & x` is false, and only JSON holds both that and an Array or an Integer. So the call is made
on each side of the test for nil, where the class is known.
"""

from __future__ import annotations

from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import responds, table
from plx_py.lowering.state.values import Value, literal
from plx_py.syntax import ast
from plx_py.types import Kind

_REOPENED = ("NilClass", "FalseClass", "TrueClass", "Object", "Kernel")
_SIMPLE = (ast.Local, ast.Constant)


def operation(c: Context, node: ast.Call) -> ast.Call | None:
    """The receiver, if it is such an operator and lowering the call twice changes nothing."""
    inner = node.receiver
    if isinstance(inner, ast.Seq) and len(inner.statements) == 1:
        inner = inner.statements[0]
    if not isinstance(inner, ast.Call) or inner.name not in ("&", "|", "^") or not inner.receiver:
        return None
    simple = all(isinstance(arg, _SIMPLE) or ast.written_key(arg) for arg in node.args)
    plain = not (node.safe or inner.safe or inner.block or c.mentions(*_REOPENED))
    return inner if plain and simple and not (node.block and booleans_have(node.name)) else None


def splits(left: Value) -> bool:
    return left.type.nil and left.kind in (Kind.ARRAY, Kind.INTEGER)


def booleans_have(name: str) -> bool:
    return responds(literal(False).type, name) or name in table("Object").entries

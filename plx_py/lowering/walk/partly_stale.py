"""Using an object of which only some parts are out of date.

After `list = doc["tags"] || []; list << tag`, the copy in `doc` may miss the change. Its other keys
can still be read and written, and `doc["tags"] = list` makes it whole again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from plx_py import types
from plx_py.lowering.control import variables
from plx_py.lowering.objects.mutation import PARTLY_STALE
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.flow import Stale, Variable
from plx_py.lowering.state.sharing import Path, covers
from plx_py.lowering.state.tables import responds, table
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import assignment
from plx_py.syntax import ast

_Key = tuple[str, str]
"""A literal key's class and its text."""


class _Access(NamedTuple):
    """A stale variable, and the literal keys that lead into it."""

    variable: Variable
    stale: Stale
    keys: tuple[_Key, ...]


def _access(c: Context, node: ast.Node | None) -> _Access | None:
    if isinstance(node, (ast.Local, ast.Const)):
        variable = c.frame.scope.find(node.name) or c.unit.constants.get(node.name)
        state = c.env.get(variable) if variable else None
        stale = state.stale if state and state.place is None else None
        return _Access(variable, stale, ()) if variable and stale else None
    outer = _access(c, node.receiver) if isinstance(node, ast.Call) and not node.block else None
    if outer is None or not isinstance(node, ast.Call):
        return None
    keys = [ast.written_key(arg) for arg in node.args]
    if node.name == "fetch" and len(keys) == 2 and _is_constant(node.args[1]):
        del keys[1]
    if not node.args and not outer.keys and _is_column(c, outer.variable, node.name):
        keys = [("String", node.name)]
    elif node.name != "dig" and (node.name not in ("[]", "fetch") or len(keys) != 1):
        return None
    known = tuple(key for key in keys if key)
    return outer._replace(keys=outer.keys + known) if known and len(known) == len(keys) else None


def _is_constant(node: ast.Node) -> bool:
    literals = (ast.Constant, ast.Str, ast.Sym, ast.Text, ast.Array, ast.Hash)
    return all(isinstance(part, literals) for part in ast.descendants(node))


def _is_column(c: Context, variable: Variable, name: str) -> bool:
    type = variable.declared or c.facts.web(c.env[variable].defs).type
    others = (type, types.JSON, types.hash_of(types.STRING, types.JSON))
    is_method = name in table("Object").entries or any(responds(each, name) for each in others)
    return type.kind in types.ROWS and not is_method


def _is_same(key: _Key, step: Hashable) -> bool:
    """JSON and rows take a Symbol for a String, and a Hash literal tells them apart."""
    return step in (key, key[1])


def _replaces(keys: Sequence[_Key], path: Path) -> bool:
    return len(keys) <= len(path) and all(map(_is_same, keys, path))


def _avoids(keys: Sequence[_Key], path: Path) -> bool:
    names = tuple(name for _, name in keys)
    return not covers(names, path) and not covers(path, names)


def _whole_for_now(
    c: Context, access: _Access, lower: Callable[[], Value], left: frozenset[Path]
) -> Value:
    variable = access.variable
    c.env[variable] = c.env[variable]._replace(stale=None)
    value = lower()
    state = c.env[variable]
    if left:
        c.set_state(
            variable, state._replace(stale=access.stale._replace(paths=left).also(state.stale))
        )
    return value


def read(c: Context, node: ast.Call, lower: Callable[[], Value]) -> Value:
    """Lower a call, which may be a chain of literal keys that leads past what is stale."""
    access = _access(c, node)
    if access is None or not all(_avoids(access.keys, path) for path in access.stale.paths):
        return lower()
    return _whole_for_now(c, access, lower, access.stale.paths)


def receiver(c: Context, node: ast.Call) -> Value | None:
    """The receiver of a `merge` or an `except` that drops all that is stale in it."""
    access = _access(c, node.receiver) if node.name in ("merge", "except") else None
    if access is None or node.block or node.receiver is None:
        return None
    named = list(node.args) if node.name == "except" else []
    named += (key for arg in node.args if isinstance(arg, ast.Hash) for key, _ in arg.pairs if key)
    dropped = [(*access.keys, key) for key in map(ast.written_key, named) if key]
    if not all(
        _avoids(access.keys, path) or any(_replaces(keys, path) for keys in dropped)
        for path in access.stale.paths
    ):
        return None
    source = node.receiver
    return _whole_for_now(c, access, lambda: c.lower(source), access.stale.paths)


def write(c: Context, node: ast.Assign) -> bool:
    """Lower an assignment under literal keys into a stale variable, if that is what it is."""
    if not c.facts.knows(PARTLY_STALE) or _access(c, node.target) is None:
        return False
    held = variables.hold(c, c.lower(node.value))
    access = _access(c, node.target)

    def store() -> Value:
        assignment.assign(c, node.target, variables.read(c, held))
        return NIL

    paths = access.stale.paths if access else frozenset()
    left = frozenset(path for path in paths if access and not _replaces(access.keys, path))
    if access and all(_avoids(access.keys, path) for path in left):
        _whole_for_now(c, access, store, left)
    else:
        store()
    return True

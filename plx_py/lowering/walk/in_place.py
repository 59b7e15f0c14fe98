"""Idioms that change a collection's elements by way of another collection.

The other collection would hold copies. So once a round has seen such a change, the next walks the
collection itself.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.values import Value
from plx_py.syntax import ast, rewrites
from plx_py.syntax.checks import unwrap

_CHANGES_ELEMENTS: Fact[ast.Call] = Fact()
"""The call's block changes elements by way of another collection."""
_SIFTS = {"select": True, "filter": True, "find_all": True, "reject": False}
_Rewrite = Callable[[ast.Call], ast.Node]
_ADDS = ("<<", "push", "concat", "add")


def _root(node: ast.Node | None) -> str | None:
    """The variable in which a chain of look-ups starts."""
    while isinstance(node, ast.Call) and node.block is None:
        node = node.receiver
    return node.name if isinstance(node, (ast.Local, ast.Const)) else None


def _over(collection: ast.Node | None, make: Callable[[ast.Node], ast.Node]) -> ast.Node:
    """Code that walks a collection, which is evaluated once and must keep its elements."""
    assert collection is not None
    start, end = collection.start, collection.end
    held = ast.Local(start, end, "%all")
    walk = ast.Block(start, end, (), make(held), ())
    return rewrites.Let(held.name, collection, replace(rewrites.call(held, "__steady"), block=walk))


def _each_sifted(node: ast.Call) -> ast.Node:
    """`all.select { }.each { }` tests every element first, and then visits those that passed."""
    sift = node.receiver
    assert isinstance(sift, ast.Call)
    wanted = ast.Constant(node.at, node.at, _SIFTS[sift.name])

    def make(held: ast.Node) -> ast.Node:
        tests = replace(sift, receiver=held, name="__tests")
        return replace(node, receiver=held, name="__each_if", args=(tests, wanted))

    return _over(sift.receiver, make)


def _each_value(node: ast.Call) -> ast.Node:
    assert isinstance(node.receiver, ast.Call)
    return _over(
        node.receiver.receiver, lambda held: replace(node, receiver=held, name="each_value")
    )


def _each_then_all(node: ast.Call) -> ast.Node:
    """`all.map { |item| ...; item }` gives the very elements that it has visited."""

    def make(held: ast.Node) -> ast.Node:
        each = replace(node, receiver=held, name="each")
        return rewrites.seq(each, rewrites.call(held, "__elements"))

    return _over(node.receiver, make)


def _gives_its_item(block: ast.Block) -> bool:
    last = block.body
    while isinstance(last, ast.Seq) and last.statements:
        last = last.statements[-1]
    if isinstance(last, ast.Call) and last.name in ("tap", "merge!", "update") and last.receiver:
        last = last.receiver
    names = [param.name for param in block.params if param.kind == "required"]
    if not isinstance(last, ast.Local) or names != [last.name] or len(block.params) > 1:
        return False
    nodes = ast.descendants(block.body)
    jumps = any(isinstance(node, ast.Jump) for node in nodes)
    return not jumps and last.name not in ast.assigned_names(nodes)


def _rewrite_for(node: ast.Call, void: bool) -> tuple[_Rewrite, ast.Node | None] | None:
    """The rewrite that fits a call with a block, and the collection that holds the elements."""
    inner = node.receiver
    if node.name in ("map", "collect") and isinstance(node.block, ast.Block):
        return (_each_then_all, inner) if _gives_its_item(node.block) else None
    if node.name != "each" or not void or not isinstance(inner, ast.Call) or inner.safe:
        return None
    if inner.name in _SIFTS and inner.block and not inner.args:
        return _each_sifted, inner.receiver
    return (_each_value, inner.receiver) if inner.name == "values" else None


def with_block(c: Context, node: ast.Call, void: bool, plainly: Callable[[], Value]) -> Value:
    """Lower one of the author's calls that has a block."""
    found = None if node.safe else _rewrite_for(node, void)
    name = found and _root(found[1])
    variable = name and (c.frame.scope.find(name) or c.unit.constants.get(name))
    if not found or not variable:
        return plainly()
    if c.facts.knows(_CHANGES_ELEMENTS, node):
        return c.lower(c.rewritten(node, found[0]), void)
    mark, error = len(c.changes), c.error
    try:
        return plainly()
    finally:
        state = c.env.get(variable)
        root = state.place.root if state and state.place else variable
        reached = any(
            holder is root for change in c.changes[mark:] for _, holder, _ in change.holders
        )
        if reached and (c.error is not error or (root in c.env and c.env[root].stale)):
            c.facts.learn(_CHANGES_ELEMENTS, node)


def either_receiver(node: ast.Call) -> ast.Node:
    """`(test ? a : b) << item` as a call on each, which says which of the two is changed."""
    choice = unwrap(node.receiver) if node.receiver else None
    if not isinstance(choice, ast.If) or node.name not in _ADDS or node.block or node.safe:
        return node
    if not all(
        isinstance(arm and unwrap(arm), ast.Local) for arm in (choice.then, choice.otherwise)
    ):
        return node
    return rewrites.map_results(choice, lambda receiver: replace(node, receiver=receiver))


def inner_first(node: ast.Assign) -> ast.Node:
    """In `g[a][b] = g[b][a] = x` the second store may move `g[a]`, which is looked up again."""
    first, inner = node.target, node.value
    targets = [first, inner.target] if isinstance(inner, ast.Assign) else []
    shapes = [_shape(target) for target in targets]
    if not shapes or shapes[0] is None or shapes[0] != shapes[1] or shapes[0][1] < 2:
        return node
    assert isinstance(first, ast.Call) and first.receiver and isinstance(inner, ast.Assign)
    if not isinstance(inner.value, (ast.Local, ast.Constant)):
        return node
    value = ast.Local(inner.start, inner.end, "%value")
    store = rewrites.Let(value.name, inner, replace(node, value=value))
    return rewrites.seq(first.receiver, store)


def _shape(node: ast.Node) -> tuple[str, int] | None:
    """The local and the number of indexes in `local[a][b]`, if all of them are plain."""
    if isinstance(node, ast.Local):
        return node.name, 0
    if not isinstance(node, ast.Call) or node.name != "[]" or not node.receiver or node.safe:
        return None
    outer = _shape(node.receiver)
    plain = all(isinstance(arg, (ast.Local, ast.Constant)) for arg in node.args)
    return (outer[0], outer[1] + 1) if outer and plain else None

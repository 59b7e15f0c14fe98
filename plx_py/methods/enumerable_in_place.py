"""The methods that change a collection by what a block says of each element."""

from __future__ import annotations

from dataclasses import replace

from plx_py.lowering import inline, rebinding
from plx_py.lowering.context import Context
from plx_py.lowering.dispatch import dispatch
from plx_py.lowering.values import NIL, Value
from plx_py.methods.table import Send, table
from plx_py.syntax import ast

_MAPPINGS = {
    "map!": "each_with_index { |x, i| __set(i, yield(x)) }; self",
    "collect!": "map! { |x| yield x }",
    "transform_values!": "each { |k, v| self[k] = yield v }; self",
}


def _written(block: inline.Block | None) -> ast.Node | None:
    """The body of a block of the author's."""
    return (
        block.node.body if isinstance(block, inline.Closure) and not block.scope.library else None
    )


def _breaks(node: ast.Node | None) -> bool:
    if isinstance(node, ast.Jump) and node.kind == "break":
        return True
    if node is None or isinstance(node, (ast.Block, ast.While, ast.For)):
        return False
    return any(map(_breaks, ast.children(node)))


@table("Array").python("map! collect!", "() {}")
@table("Hash").python("transform_values!", "() {}")
@table("Struct").python("transform_values!", "() {}")
def _map_in_place(c: Context, call: Send) -> Value:
    """The elements may change their class, if nothing can see the collection half done."""
    variable, body = rebinding.sole_name(c, call.receiver), _written(call.block)
    names = {node.name for node in ast.descendants(body) if isinstance(node, ast.Local)}
    defaults = call.receiver.kind == "Hash" and call.receiver.type.args[2].kind != "Nil"
    if variable is None or variable.name in names or _breaks(body) or c.protected or defaults:
        return inline.ruby(c, _MAPPINGS[call.name], {"self": call.receiver}, call.block)
    return rebinding.rebind(
        c, variable, dispatch(c, replace(call, name=call.name[:-1], void=False))
    )


@table("Kernel").python("__unbroken", "()")
def _unbroken(c: Context, call: Send) -> Value:
    if _breaks(_written(c.frame.block)):
        raise c.refuse(
            "cannot break out of a block that removes elements",
            hint="Let the block say to keep the rest, or use take_while or drop_while.",
        )
    return NIL


_SIFTS = {
    "Array": "replace({} {{ |x| yield x }})",
    "Hash": "__refill({} {{ |k, v| yield k, v }})",
    "Set": "__replace({} {{ |x| yield x }}.__as_set)",
}
for _kind, _sift in _SIFTS.items():
    for _always, _if_any, _name in (
        ("keep_if", "select! filter!", "select"),
        ("delete_if", "reject!", "reject"),
    ):
        _body = f"__unbroken; before = size; {_sift.format(_name)}"
        table(_kind).ruby(_always, "() {}", _body)
        table(_kind).ruby(_if_any, "() {}", f"{_body}; self if size < before")
table("Array").ruby(
    "extract!", "() {}", "__unbroken; out, rest = partition { |x| yield x }; replace(rest); out"
)

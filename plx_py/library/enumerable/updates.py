"""The methods that change a collection by what a block says of each element."""

from __future__ import annotations

from plx_py import types
from plx_py.lowering.objects import retyping
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, literal
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import dispatch, send
from plx_py.syntax import ast
from plx_py.types import Kind

RUBY = RubyFile(__file__)
_MAPPINGS = {
    "map!": "each_with_index { |x, i| __set(i, yield(x)) }; self",
    "collect!": "map! { |x| yield x }",
    "transform_values!": "each { |k, v| self[k] = yield v }; self",
}


def _written(block: Block | None) -> ast.Node | None:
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


def _has_default(value: Value) -> bool:
    return value.kind == Kind.HASH and value.type.args[2].kind != Kind.NIL


@table("Array").python("map! collect!", "() {}")
@table("Hash").python("transform_values!", "() {}")
@table("Shape").python("transform_values!", "() {}")
def _map_in_place(c: Context, call: Send) -> Value:
    """The elements may change their class, if nothing can see the collection half done."""
    variable, body = retyping.sole_name(c, call.receiver), _written(call.block)
    names = {node.name for node in ast.descendants(body) if isinstance(node, ast.Local)}
    defaults = _has_default(call.receiver)
    if variable is None or variable.name in names or _breaks(body) or c.point.protected or defaults:
        return inline.ruby(c, _MAPPINGS[call.name], {"self": call.receiver}, call.block)
    return retyping.retype(c, variable, dispatch(c, call.but(name=call.name[:-1], void=False)))


def _renamed(c: Context, call: Send, variable: Variable | None, content: Value) -> Value:
    if variable is None or _has_default(call.receiver):
        raise c.refuse(
            f"{call.name} cannot change the class of this Hash's keys",
            hint=f"Assign the result of {call.name[:-1]} to a variable.",
        )
    return retyping.retype(c, variable, content)


@table("Hash").python("transform_keys!", "() {}")
@table("Shape").python("transform_keys!", "() {}")
def _transform_keys(c: Context, call: Send) -> Value:
    variable, held = retyping.sole_name(c, call.receiver), call.receiver
    old = c.settle(send(c, held, "keys"))
    kind = (old.type.element if old.kind == Kind.ARRAY else types.unite_all(old.type.args)).kind
    fresh = inline.ruby(c, "__unbroken; keys.map { |k| yield k }", {"self": held}, call.block)
    names = {"self": held, "fresh": c.settle(fresh)}
    if fresh.kind != Kind.ARRAY or kind in (fresh.type.element.kind, Kind.NEVER, Kind.JSON):
        return inline.ruby(c, RUBY("rekey"), names)
    source = "items = values; fresh.each_with_index.to_h { |key, i| [key, items.__at(i)] }"
    return _renamed(c, call, variable, inline.ruby(c, source, names))


def _rename_keys(c: Context, call: Send) -> Value:
    variable = retyping.sole_name(c, call.receiver)
    return _renamed(c, call, variable, send(c, call.receiver, call.name[:-1]))


for _kind in (Kind.HASH, Kind.SHAPE):
    _names = "stringify_keys! symbolize_keys! deep_stringify_keys! deep_symbolize_keys! to_options!"
    table(_kind).python(_names, "()")(_rename_keys)


@table("Kernel").python("__unbroken", "()")
def _unbroken(c: Context, call: Send) -> Value:
    if _breaks(_written(c.frame.block)):
        raise c.refuse(
            "cannot break out of a block that removes or renames elements",
            hint="Let the block say to keep the rest, or use take_while or drop_while.",
        )
    return NIL


@table("Kernel").python("__interruptible?", "()")
def _interruptible(c: Context, call: Send) -> Value:
    """Whether code could see what the method's block has done so far, by `break` or `rescue`."""
    return literal(bool(c.point.protected) or _breaks(_written(c.frame.block)))


_STEPWISE = {
    Kind.ARRAY: "__sift({}) {{ |x| yield x }}",
    Kind.HASH: "to_a.each {{ |k, v| delete(k) if !!yield(k, v) != {} }}; self",
    Kind.SET: "to_a.each {{ |x| delete(x) if !!yield(x) != {} }}; self",
}
table("Array").ruby("__sift", "(Boolean keep) {}", RUBY("sift"))
_SIFTS = {
    Kind.ARRAY: "replace({} {{ |x| yield x }})",
    Kind.HASH: "__refill({} {{ |k, v| yield k, v }})",
    Kind.SET: "__replace({} {{ |x| yield x }}.__as_set)",
}
for _kind, _sift in _SIFTS.items():
    for _always, _if_any, _name in (
        ("keep_if", "select! filter!", "select"),
        ("delete_if", "reject!", "reject"),
    ):
        _slowly = _STEPWISE[_kind].format(str(_name == "select").lower())
        _body = f"before = size; if __interruptible? then {_slowly} else {_sift.format(_name)} end"
        table(_kind).ruby(_always, "() {}", _body)
        table(_kind).ruby(_if_any, "() {}", f"{_body}; self if size < before")
table("Array").ruby(
    "extract!", "() {}", "__unbroken; out, rest = partition { |x| yield x }; replace(rest); out"
)

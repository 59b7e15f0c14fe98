"""A Hash's look-ups, defaults and loops, and the primitives that `derived` builds on."""

from __future__ import annotations

from dataclasses import replace

from plx_py import ir, types
from plx_py.ir import build
from plx_py.library.array.reading import is_empty, itself, size
from plx_py.lowering.control import branches, variables
from plx_py.lowering.objects import arrays
from plx_py.lowering.objects import hash_storage as storage
from plx_py.lowering.objects.mutation import current, mutating
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, boolean, is_nil, tuple_of
from plx_py.lowering.walk import inline
from plx_py.syntax import ast
from plx_py.types import Kind

HASH, NEW, KERNEL = table("Hash"), table("Hash."), table("Kernel")
_NONE = types.array(types.NEVER)

for _table in (HASH, table("Set")):
    _table.python("length size count", "()")(size)
    _table.python("empty? blank?", "()")(is_empty)
HASH.python("to_h to_hash", "()")(itself)


@NEW.python("new", "(Any default = nil)")
def _new(c: Context, call: Send) -> Value:
    return storage.assemble(c, arrays.empty(_NONE), arrays.empty(_NONE), _default(c, call.args[0]))


def _default(c: Context, value: Value) -> Value:
    if value.type.mutable and any(other is not None for _, other, _ in value.shares):
        raise c.refuse(
            "a Hash's default cannot be an object that a variable holds",
            hint="Give it a .dup, or use fetch(key, default).",
        )
    return value


@NEW.python("new", "() {}")
def _new_with_block(c: Context, call: Send) -> Value:
    """The block is kept as the default, where it takes one slot that says if it is there."""
    if not isinstance(call.block, inline.Closure):
        raise c.refuse(
            "Hash.new needs its block written out", hint="Write Hash.new { |h, k| ... }."
        )
    block = inline.detached(call.block, strict=False)
    # Leave out the scopes that it does not use, so that it is one type wherever it is inlined.
    free = {n.name for n in ast.descendants(block.node) if isinstance(n, ast.Local)} - {
        *block.node.locals
    }
    while block.scope.parent is not None and free.isdisjoint(block.scope.variables):
        block = replace(block, scope=block.scope.parent)
    proc = inline.proc_value(block)
    return storage.assemble(c, arrays.empty(_NONE), arrays.empty(_NONE), proc)


def _stores_result(block: inline.Closure) -> bool:
    """Whether a default block is `{ |hash, key| ...; hash[key] = value }`."""
    names = [param.name for param in block.node.params]
    last = block.node.body
    last = last.statements[-1] if isinstance(last, ast.Seq) and last.statements else last
    if not isinstance(last, ast.Assign) or not isinstance(last.target, ast.Call):
        return False
    operands = [getattr(n, "name", None) for n in (last.target.receiver, *last.target.args)]
    plain = all(isinstance(n, ast.Local) for n in (last.target.receiver, *last.target.args))
    reassigned = {
        local.name
        for node in ast.descendants(block.node.body)
        if isinstance(node, (ast.Assign, ast.OpAssign)) and not isinstance(node.target, ast.Call)
        for local in ast.descendants(node.target)
        if isinstance(local, ast.Local)
    }
    jumps = any(isinstance(node, ast.Jump) for node in ast.descendants(block.node.body))
    stores = plain and last.target.name == "[]" and operands == names
    return stores and not jumps and reassigned.isdisjoint(names)


def _with_block(c: Context, receiver: Value, key: Value, block: inline.Closure) -> Value:
    held, name = variables.hold(c, receiver, "hash"), variables.hold(c, key, "key")

    def now() -> Value:
        return c.settle(variables.read(c, held))

    def run(*, void: bool = False) -> Value:
        return block.call(c, now(), variables.read(c, name), void=void)

    def search() -> ir.Expr:
        return storage.find(c, now(), c.settle(variables.read(c, name)))

    position = c.temp(ir.INTEGER, "at")
    c.assign(position, search())
    proc = storage.parts(now()).default
    missing = build.both(ir.Op("<=", position, build.integer(0)), build.negate(is_nil(proc)))

    def found() -> Value:
        return storage.value_at(c, now(), position, checked=proc.type.nil)

    def fill() -> None:
        run(void=True)
        c.assign(position, search())

    if not _stores_result(block):
        return branches.choose(c, branches.cond(c, missing), run, found)
    branches.when(c, missing, fill)
    return found()


@HASH.python("[]", "(Any key)")
def _index(c: Context, call: Send) -> Value:
    receiver, key = call.receiver, call.args[0]
    default = storage.parts(receiver).default
    if isinstance(default.type.detail, inline.Closure):
        return _with_block(c, receiver, key, default.type.detail)
    position = storage.find(c, receiver, key)
    if default.kind in (Kind.NIL, Kind.NEVER):
        return storage.value_at(c, receiver, position, checked=True)
    stored = receiver.type.args[1]
    type = types.join(stored, default.type)
    if type and type.sql and not (type.mutable or type.indirect or stored.nil):
        found = storage.value_at(c, receiver, position, checked=True)
        return Value(type, (build.coalesce(*(convert(c, v, type).expr for v in (found, default))),))
    position = c.cheap(position, ir.INTEGER, "at")
    default.shares = sharing.REPEATED if default.type.mutable else sharing.NOTHING
    return branches.choose(
        c,
        branches.cond(c, storage.is_found(position)),
        lambda: storage.value_at(c, receiver, position, checked=False),
        lambda: default,
    )


@HASH.python("fetch", "(Any key) {}")
def _fetch(c: Context, call: Send) -> Value:
    position = c.cheap(storage.find(c, call.receiver, call.args[0]), ir.INTEGER, "at")
    return branches.choose(
        c,
        branches.cond(c, storage.is_found(position)),
        lambda: storage.value_at(c, call.receiver, position, checked=False),
        lambda: call.yields.call(c, call.args[0]),
    )


@HASH.python("key? has_key? include? member?", "(Any key)")
def has_key(c: Context, call: Send) -> Value:
    return boolean(storage.is_found(storage.find(c, call.receiver, call.args[0])))


@HASH.python("[]= store", "(Any key, Any value)", keeps="key value")
def _store(c: Context, call: Send) -> Value:
    storage.store(c, call.receiver, *call.args)
    return call.args[1]


@HASH.python("delete", "(Any key)")
def _delete(c: Context, call: Send) -> Value:
    receiver = call.receiver
    position = c.freeze(storage.find(c, receiver, call.args[0]), ir.INTEGER, "at")
    item = arrays.taken(c, receiver, storage.value_at(c, receiver, position, checked=True))
    storage.remove(c, receiver, position)
    return item


@HASH.python("keys", "()")
def keys(c: Context, call: Send) -> Value:
    own, known = storage.parts(call.receiver).keys, call.receiver.known
    if known and known.kind == Kind.SHAPE and known.type.keys:
        own.known = tuple_of(*map(storage.key_value, known.type.keys))
    return own


@HASH.python("values", "()")
def _values(c: Context, call: Send) -> Value:
    return storage.values_of(call.receiver)


@HASH.python("to_a entries", "()")
def _pairs(c: Context, call: Send) -> Value:
    keys, values = storage.parts(call.receiver).keys, storage.values_of(call.receiver)
    if types.NEVER in (keys.type.element, values.type.element):
        return arrays.empty(_NONE)
    count = ir.ArrayOf((arrays.length(keys).expr,), f"{ir.INTEGER}[]")
    present = build.builtin("array_fill", build.TRUE, count, type=f"{ir.BOOLEAN}[]")
    shares = sharing.NOTHING
    slots: list[ir.Expr] = []
    for n, column in enumerate((keys, values)):
        shares |= sharing.under(sharing.inside(column.shares), sharing.ANY, n)
        slots += column.slots if column.type.element.slots else ()
    type = types.array(types.tuple_of(keys.type.element, values.type.element))
    return Value(type, (*slots, present), shares)


@HASH.python("each each_pair", "() {}")
def _each(c: Context, call: Send) -> Value:
    def visit(key: Value, value: Value) -> None:
        call.yields.call(c, tuple_of(key, value), void=True)

    return storage.each(c, call.receiver, visit, void=call.void)


@KERNEL.python("__hash", "(Array keys, Array values)")
def _of_arrays(c: Context, call: Send) -> Value:
    return storage.assemble(c, *call.args)


@HASH.python("__with_values", "(Array values)")
def _with_values(c: Context, call: Send) -> Value:
    return storage.with_values(call.receiver, call.args[0])


@HASH.python("__refill", "(Hash other)")
def _refill(c: Context, call: Send) -> Value:
    """Take another Hash's entries, and keep the default."""
    receiver, other = call.receiver, call.args[0]
    fresh = sharing.inside(other.shares) - sharing.inside(receiver.shares)
    stores = [(sharing.ANY, Value(other.type, (), fresh))]
    holds = types.hash_of(other.type.args[0], other.type.args[1], types.NEVER)
    with mutating(c, receiver, holds, stores=stores, displaces=sharing.ANY) as target:
        content = storage.with_values(
            other, storage.values_of(other), storage.parts(target).default
        )
        c.assign_all(target.slots, convert(c, content, target.type).slots)
    return current(c, target)


@HASH.python("default", "()")
def _read_default(c: Context, call: Send) -> Value:
    default = storage.parts(call.receiver).default
    default.shares = sharing.REPEATED if default.type.mutable else sharing.NOTHING
    return NIL if default.kind in (Kind.PROC, Kind.NEVER) else default


@HASH.python("default=", "(Any value)", keeps="value")
def _set_default(c: Context, call: Send) -> Value:
    value = _default(c, call.args[0])
    with mutating(c, call.receiver, types.hash_of(types.NEVER, types.NEVER, value.type)) as target:
        default = storage.parts(target).default
        c.assign_all(default.slots, convert(c, value, default.type).slots)
    return value

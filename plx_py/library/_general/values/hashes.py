"""A shared Hash's and a shared Set's own methods, and a Hash's default block."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.library.enumerable import updates, walking
from plx_py.lowering.classes import closures, instances
from plx_py.lowering.classes.lookup import first
from plx_py.lowering.classes.model import classes_of
from plx_py.lowering.control import branches, loops
from plx_py.lowering.heap import contents, origins, tables
from plx_py.lowering.heap.shared import Shared, changing, opened
from plx_py.lowering.objects import arrays, hash_storage
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, boolean, tuple_of
from plx_py.lowering.walk import by_class, dispatch
from plx_py.types import Kind, Type

HASH, SET = table(Kind.SHARED_HASH), table(Kind.SHARED_SET)
HASH.ruby("to_h to_hash", "()", "self")
SET.ruby("to_set", "()", "self")


def _is_block(c: Context, type: Type) -> bool:
    return any(each.default for each in closures.proc_classes(c, type))


def new_hash(c: Context, call: Send) -> Value | None:
    """A Hash whose default may be changed, or may change it, starts on the heap."""
    default = (
        closures.kept(c, call.block, default=True) if call.block else next(iter(call.args), NIL)
    )
    if not (call.block or default.type.mutable or default.type.indirect):
        return None
    none = arrays.empty(types.array(types.NEVER))
    default = c.settle(origins.flattened(c, c.settle(default), "value"))
    made = origins.flattened(c, hash_storage.assemble(c, none, none, default), "default")
    opened(c, made).region.cell("default").prepared(c, default)  # Its other names must know.
    return made


@first("[] default")
def _with_block(c: Context, call: Send) -> Value | None:
    """A copy of such a Hash must be on the heap too."""
    value = call.receiver
    if value.kind != Kind.HASH or not _is_block(c, value.type.args[2]):
        return None
    return dispatch.dispatch(c, call.but(receiver=origins.flattened(c, c.settle(value), "copy")))


def _found(entry: ir.Expr) -> ir.Expr:
    return ir.Unary("IS NOT NULL", entry)


def _default(c: Context, shared: Shared, key: Value | None) -> Value:
    def one(default: Value) -> Value:
        if default.kind == Kind.SHARED:
            every = classes_of(c, default.type)
            groups = [
                [k for k in every if (isinstance(k, closures.ProcClass) and k.default) == is_block]
                for is_block in (True, False)
            ]
            return instances.by_groups(c, default, [*filter(None, groups)], use, void=False)
        return use(default)

    def use(default: Value) -> Value:
        if not _is_block(c, default.type):
            return default
        return dispatch.send(c, default, "call", shared.value, key) if key else NIL

    return by_class.split(c, shared.region.cell("default").read(c, shared.handle), one, void=False)


@HASH.python("[]", "(Any key)")
@HASH.python("fetch", "(Any key) {}")
def _index(c: Context, call: Send) -> Value:
    shared, key = opened(c, call.receiver), call.args[0]
    entry = tables.find(c, shared, key)
    if not call.block and shared.region.cell("default").current(c).not_nil is types.NEVER:
        return tables.value_at(c, shared, entry, key, checked=True)
    return branches.choose(
        c,
        branches.cond(c, _found(entry)),
        lambda: tables.value_at(c, shared, entry, key, checked=False),
        lambda: call.block.call(c, key) if call.block else _default(c, shared, key),
    )


@HASH.python("default", "()")
def _read_default(c: Context, call: Send) -> Value:
    return _default(c, opened(c, call.receiver), None)


@HASH.python("default=", "(Any value)")
def _set_default(c: Context, call: Send) -> Value:
    shared = changing(c, call.receiver)
    shared.region.cell("default").write(c, call.args[0], shared.handle)
    return call.args[0]


@HASH.python("key? has_key? include? member?", "(Any key)")
@SET.python("include? member? ===", "(Any key)")
def _has_key(c: Context, call: Send) -> Value:
    return boolean(_found(tables.find(c, opened(c, call.receiver), call.args[0])))


@HASH.python("[]= store", "(Any key, Any value)")
def _store(c: Context, call: Send) -> Value:
    tables.put(c, changing(c, call.receiver), *call.args)
    return call.args[1]


@SET.python("add <<", "(Any item)")
def _add(c: Context, call: Send) -> Value:
    tables.put(c, changing(c, call.receiver), call.args[0], None)
    return call.receiver


@HASH.python("delete", "(Any key)")
@SET.python("__remove", "(Any key)")
def _delete(c: Context, call: Send) -> Value:
    shared, key = changing(c, call.receiver), call.args[0]
    entry = tables.find(c, shared, key)
    value = tables.value_at(c, shared, entry, key, checked=True) if call.name == "delete" else NIL
    tables.remove(c, shared, entry)
    return value


@HASH.python("keys values", "()")
@SET.python("to_a", "()")
def _column(c: Context, call: Send) -> Value:
    return tables.column(c, opened(c, call.receiver), "values" if call.name == "values" else "keys")


@HASH.python("each each_pair", "() {}")
@SET.python("each", "() {}")
def _each(c: Context, call: Send) -> Value:
    walking.check(c, call)
    shared, line = opened(c, call.receiver), c.line
    region, entry = shared.region, c.temp(ir.INTEGER, "entry")
    additions = c.freeze(shared("additions"), ir.INTEGER, "additions")
    c.assign(entry, shared("after"))

    def visit() -> None:
        item = tables.key_at(c, shared, entry)
        if region.kind == Kind.SHARED_HASH:
            item = tuple_of(item, tables.value_at(c, shared, entry, None, checked=False))
        call.yields.call(c, item, void=True)
        grown = ir.Op("<>", shared("additions"), additions)
        c.fail_if(grown, "RuntimeError", "can't add a new key into hash during iteration")

    def step() -> None:
        branches.when(c, _found(region.at("before", entry)), visit)
        c.assign(entry, region.at("after", entry))

    loops.repeat(
        c, step, lambda label, inner: ir.Loop(line, label, ir.Op("<>", entry, shared.handle), inner)
    )
    return shared.value


@HASH.python("__refill", "(Hash other)")
@SET.python("__replace", "(Set other)")
def _refill(c: Context, call: Send) -> Value:
    contents.store(c, call.receiver, call.args[0])
    return call.receiver


@HASH.python("replace", "(Hash other)")
def _replace(c: Context, call: Send) -> Value:
    shared = opened(c, _refill(c, call))
    shared.region.cell("default").write(c, hash_storage.parts(call.args[0]).default, shared.handle)
    return call.receiver


HASH.ruby("shift", "()", "each { |key, _| return [key, delete(key)] }; default")
HASH.ruby("transform_values!", "() {}", "each { |key, value| self[key] = yield value }; self")
HASH.ruby("stringify_keys!", "()", "__refill(stringify_keys)")
HASH.ruby("symbolize_keys!", "()", "__refill(symbolize_keys)")
HASH.ruby("transform_keys!", "() {}", "fresh = keys.map { |key| yield key }; __rekey(fresh)")
HASH.ruby("__rekey", "(Array fresh)", updates.RUBY("rekey"))

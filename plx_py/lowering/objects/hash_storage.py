"""How a Hash or a Set is stored: its keys and values in insertion order, and an index of them."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.control import branches, variables
from plx_py.lowering.objects import arrays, erasure, hash_keys
from plx_py.lowering.objects.mutation import current, mutating
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.sharing import NOTHING, Shares
from plx_py.lowering.state.values import (
    NIL,
    Step,
    Value,
    descend,
    literal,
    literal_key,
    members,
    nil_of,
    symbol,
)
from plx_py.types import Kind, Type

_INDEX = f"{ir.INTEGER}[]"
_NO_INDEX = ir.Lit("{}", _INDEX)
_UNINDEXED = 32
"""As in `plruby.hash_index_size`."""


@frozen
class Parts:
    """The slots of a Hash or Set. `probes` is the slot of the keys if they are their own probes."""

    keys: Value
    values: Value | None
    default: Value
    probes: ir.Expr
    index: ir.Expr

    @property
    def columns(self) -> tuple[ir.Expr, ...]:
        """The slots that have one element for each key."""
        own = () if hash_keys.is_own_probe(self.keys.type.element) else (self.probes,)
        return (*self.keys.slots, *(self.values.slots if self.values else ()), *own)


def parts(value: Value) -> Parts:
    args, slots = value.type.args, list(value.slots)

    def take(type: Type) -> Value:
        return Value(type, tuple(slots.pop(0) for _ in type.slots))

    keys = take(types.array(args[0]).but(nil=value.type.nil))
    values = take(types.array(args[1]).but(nil=value.type.nil)) if value.kind == Kind.HASH else None
    default = take(args[2]) if values else NIL
    if args[0].mutable:
        # Ruby freezes a String key, and loses track of any other key that is changed.
        held = (
            sharing.inside(value.shares, sharing.KEYS) if args[0].kind != Kind.STRING else NOTHING
        )
        keys.shares = sharing.under(held | sharing.FROZEN, sharing.ANY)
    if values:
        values.shares = sharing.copied(value.shares)
    return Parts(keys, values, default, slots[0] if len(slots) > 1 else keys.expr, slots[-1])


def values_of(value: Value) -> Value:
    values = parts(value).values
    assert values is not None
    return values


def _family(keys: Value) -> str:
    return "int" if keys.type.element.kind == Kind.INTEGER else "text"


def _indexed(keys: Value, probes: ir.Expr) -> ir.Expr:
    few = isinstance(keys.expr, ir.ArrayOf) and len(keys.expr.items) < 4 * _UNINDEXED
    if few or keys.type.element is types.NEVER:
        return _NO_INDEX
    return build.typed(build.helper(f"hash_index_{_family(keys)}", probes))


def _key_shares(keys: Value) -> Shares:
    held = NOTHING if keys.type.element.kind == Kind.STRING else sharing.inside(keys.shares)
    return sharing.under(frozenset(share for share in held if share[1] is not None), sharing.KEYS)


def assemble(c: Context, keys: Value, values: Value | None, default: Value = NIL) -> Value:
    """A Hash, or a Set, of an Array of keys that all differ."""
    own = hash_keys.is_own_probe(keys.type.element)
    if not (own and isinstance(keys.expr, ir.ArrayOf)):
        keys = c.settle(keys)
    probes = hash_keys.probes(c, keys)
    tail = (*(() if own else (probes,)), _indexed(keys, probes))
    if values is None:
        return Value(types.set_of(keys.type.element), (*keys.slots, *tail), _key_shares(keys))
    type = types.hash_of(keys.type.element, values.type.element, default.type)
    slots = (*keys.slots, *values.slots, *default.slots, *tail)
    return Value(type, slots, _key_shares(keys) | sharing.copied(values.shares))


def with_values(value: Value, values: Value, default: Value = NIL) -> Value:
    """A Hash of the same keys."""
    old = parts(value)
    tail = value.slots[len(old.keys.slots) + len(values_of(value).slots) + len(old.default.slots) :]
    type = types.hash_of(value.type.args[0], values.type.element, default.type)
    slots = (*old.keys.slots, *values.slots, *default.slots, *tail)
    return Value(type, slots, _key_shares(old.keys) | sharing.copied(values.shares))


def find(c: Context, value: Value, key: Value) -> ir.Expr:
    """The position of a settled key, which is not positive if the key is missing."""
    own = parts(value)
    found = hash_keys.probe(c, value.type.args[0], key)
    if found is None:
        return build.integer(0)
    position = _search(own, found[0])
    return position if found[1] is build.TRUE else build.case(found[1], position, build.integer(0))


def _search(own: Parts, probe: ir.Expr) -> ir.Expr:
    if _family(own.keys) == "int":
        probe = build.cast(probe, ir.BIGINT) if isinstance(probe, ir.Lit) else probe
    name = f"hash_find_{_family(own.keys)}"
    return build.typed(build.helper(name, own.probes, own.index, probe))


def is_found(position: ir.Expr) -> ir.Expr:
    return build.FALSE if isinstance(position, ir.Lit) else sql("$0 > 0", position)


@frozen
class Entry(Step):
    """The value at a position of a Hash. It is nil outside the Hash if `checked`."""

    checked: bool = False

    def view(self, parent: Type) -> Type:
        if parent.kind == Kind.JSON:
            return types.hash_of(types.STRING, parent.or_nil)
        return types.as_hash(parent) if parent.kind == Kind.SHAPE else parent

    def widen(self, parent: Type, child: Type) -> Type:
        return types.hash_of(types.NEVER, child, types.NEVER)

    def read(self, c: Context, parent: Value) -> Value:
        return arrays.Element(index=self.index, checked=self.checked).read(c, values_of(parent))

    def write(self, c: Context, parent: Value, child: Value) -> None:
        arrays.Element(index=self.index).write(c, values_of(parent), child)


def value_at(c: Context, value: Value, position: ir.Expr, *, checked: bool) -> Value:
    """The value at a position, which is evaluated once."""
    if len(value.type.args[1].slots) != 1 or value.type.args[1].mutable:
        position = c.cheap(position, ir.INTEGER, "at")
    return descend(c, value, Entry(index=position, checked=checked))


def as_key(c: Context, key: Value) -> Value:
    """A settled key as a Hash keeps it, which of a String is a copy."""
    if key.kind == Kind.SHARED_STRING:
        key = c.settle(
            Value(types.STRING.but(nil=key.type.nil), convert(c, key, types.STRING).slots)
        )
    if key.kind == Kind.UNION and any(arg.kind == Kind.SHARED_STRING for arg in key.type.args):
        own = (
            types.STRING if arg.kind == Kind.SHARED_STRING else arg
            for arg in types.members(key.type)
        )
        key = c.settle(convert(c, key, types.unite_all(tuple(own))))
    return erasure.erase(c, key)


def store(c: Context, receiver: Value, key: Value, item: Value | None) -> Value:
    """Set a key of a Hash, or add it to a Set. Gives the receiver."""
    key = as_key(c, key)
    if item is not None:
        counts = item.kind == Kind.UNTYPED and receiver.type.args[2].kind == Kind.INTEGER
        item = convert(c, item, types.unite(item.type, types.ZERO)) if counts else item
        item = erasure.erase(c, c.settle(item))
    hash_keys.check_known(c, key.type)
    holds = types.set_of(key.type)
    stores = [(sharing.KEYS, key)] if key.type.mutable and key.kind != Kind.STRING else []
    stores = [(at, Value(v.type, (), v.shares - sharing.FROZEN)) for at, v in stores]
    if item is not None:
        # Under a literal key, a 0 is a record's field and not the start of a sum of Floats.
        field = item.kind == Kind.INTEGER and literal_key(key) is not None
        stored = item.type.but(mixed=types.Mixed.NO) if field else item.type
        holds = types.hash_of(key.type, stored, types.NEVER)
        stores.append((sharing.ANY, item))
    displaces = sharing.ANY if item is not None else None
    with mutating(c, receiver, holds, stores=stores, displaces=displaces) as target:
        _put(c, target, key, item)
    return current(c, target)


def _put(c: Context, target: Value, key: Value, item: Value | None) -> None:
    own = parts(target)
    hash_keys.check_known(c, target.type.args[0])
    key = c.settle(convert(c, key, target.type.args[0]))
    if item is not None:
        item = c.settle(convert(c, item, target.type.args[1]))
    self_probing = hash_keys.is_own_probe(key.type)
    probe = key.expr if self_probing else c.cheap(hash_keys.canonical(c, key), ir.TEXT, "probe")
    position = c.freeze(_search(own, probe), ir.INTEGER, "at")
    count = arrays.length(own.keys).expr

    def overwrite() -> None:
        if item is not None:
            Entry(index=position).write(c, target, item)

    def add() -> None:
        added = (*arrays.boxed(key), *(arrays.boxed(item) if item else ()), probe)
        grown = (build.builtin("array_append", *p) for p in zip(own.columns, added, strict=False))
        c.assign_all(own.columns, list(grown))
        roomy = sql("$0 < 0 AND $1 * 2 <= cardinality($2)", position, count, own.index)
        note = c.statements(lambda: c.assign(ir.Index(own.index, sql("- $0", position)), count))
        due = sql("$0 < 0 OR $1 % $2 = 0", position, count, build.integer(_UNINDEXED))
        rebuild = c.statements(lambda: c.assign(own.index, _indexed(own.keys, own.probes)))
        c.emit(ir.If(c.line, roomy, note, (ir.If(c.line, due, rebuild),)))

    c.emit(ir.If(c.line, sql("$0 <= 0", position), c.statements(add), c.statements(overwrite)))


def remove(c: Context, receiver: Value, position: ir.Expr) -> None:
    """Take out the key at a cheap position, if that is positive."""

    def cut(target: Value) -> None:
        own = parts(target)
        shorter = (sql("array_cat($0[:$1 - 1], $0[$1 + 1:])", s, position) for s in own.columns)
        c.assign_all(own.columns, list(shorter))
        # Searching one by one costs no more than the next removal, and far less than a new index.
        c.assign(own.index, _NO_INDEX if c.point.loops else _indexed(own.keys, own.probes))

    with mutating(c, receiver, displaces=sharing.ANY, copies=True) as target:
        c.emit(ir.If(c.line, is_found(position), c.statements(lambda: cut(target))))


Visit = Callable[[Value, Value], object]


def _visit(c: Context, value: Value, position: ir.Expr, body: Visit) -> None:
    key = arrays.element(c, parts(value).keys, position, checked=False)
    body(key, value_at(c, value, position, checked=False) if value.kind == Kind.HASH else NIL)


def each(c: Context, receiver: Value, body: Visit, *, void: bool) -> Value:
    """Run `body(key, value)` for each entry, seeing changes as Ruby does. Gives the receiver."""
    held = variables.hold(c, receiver, "entries")

    def now() -> Value:
        value = variables.read(c, held)
        return c.settle(convert(c, value, Entry().view(value.type)))

    def plain() -> None:
        if whole.type.args[0] is not types.NEVER:
            arrays.count(c, whole, lambda position: _visit(c, whole, position, body))

    def step(key: Value) -> None:
        value = now()
        position = c.cheap(find(c, value, key), ir.INTEGER, "at")
        before = c.freeze(arrays.length(value).expr, ir.INTEGER, "size")
        branches.when(c, is_found(position), lambda: _visit(c, value, position, body))
        grown = ir.Op(">", arrays.length(now()).expr, before)
        c.fail_if(grown, "RuntimeError", "can't add a new key into hash during iteration")

    def live() -> None:
        keys = parts(whole).keys
        arrays.each(c, c.snapshot(Value(keys.type, keys.slots)), lambda key, _: step(key))

    whole = now()
    arrays.watching(c, whole, plain, live)
    return NIL if void else variables.read(c, held)


def key_value(key: object) -> Value:
    """The value that a key of a Shape stands for; the reverse of `literal_key`."""
    assert isinstance(key, tuple)
    value = symbol(key[1]) if key[0] == "Symbol" else literal(key[1])
    assert literal_key(value) == key
    return value


@converts("Shape", "Hash")
def _from_shape(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    if value.parts is None:
        value = c.settle(value)
    key_list, value_list = types.array(to.args[0]), types.array(to.args[1])
    names = [key_value(key) for key in value.type.keys]
    if not names:
        own = () if hash_keys.is_own_probe(to.args[0]) else (ir.Lit("{}", f"{ir.TEXT}[]"),)
        lists = (*arrays.empty(key_list).slots, *arrays.empty(value_list).slots)
        return unless_nil(value, (*lists, *nil_of(to.args[2]).slots, *own, _NO_INDEX))
    items = members(c, value.but(value.type.not_nil))
    keys = Value(key_list, arrays.of(c, names, key_list))
    values = Value(value_list, arrays.of(c, items, value_list))
    return unless_nil(value, assemble(c, keys, values, nil_of(to.args[2])).slots)


@converts("Hash", "Hash")
@converts("Set", "Set")
def _widened(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    value = c.settle(value)
    old, key = parts(value), to.args[0]
    keys = c.settle(convert(c, old.keys, types.array(key)))
    rest: tuple[ir.Expr, ...] = ()
    if old.values is not None:
        values = convert(c, old.values, types.array(to.args[1]))
        rest = (*values.slots, *convert(c, old.default, to.args[2]).slots)
    if hash_keys.is_own_probe(key):
        same = hash_keys.is_own_probe(value.type.args[0])
        return (*keys.slots, *rest, old.index if same else _indexed(keys, keys.expr))
    if value.type.args[0].layout is key.layout:
        return (*keys.slots, *rest, old.probes, old.index)
    [probes] = unless_nil(value, (hash_keys.probes(c, keys),))
    return (*keys.slots, *rest, probes, _indexed(keys, probes))


@converts("Set", "Array")
def _to_array(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return convert(c, parts(c.settle(value)).keys, to).slots

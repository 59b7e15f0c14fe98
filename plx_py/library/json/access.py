"""Reading, changing and walking the parts of a JSON value."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import ClassVar

from plx_py import ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.library.json.conversions import ITEMS, argument, jsonb, nil_for_null
from plx_py.lowering.control import loops, variables
from plx_py.lowering.objects import arrays, mutation
from plx_py.lowering.objects.mutation import current, mutating
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Note
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Place, Step, Value, affects, boolean, descend, literal
from plx_py.lowering.walk import inline
from plx_py.types import Kind, Type

RUBY = RubyFile(__file__)
_CHANGED_CLASS: Note[Hashable, bool] = Note()
"""The keys under which the code so far has stored what JSON gives back as another class."""
JSON = table("Json")
_SPELLED_AS_ANOTHER_CLASS = (Kind.DECIMAL, Kind.DATE, Kind.TIME, Kind.ZONED_TIME, Kind.DURATION)
KEY = "String|Symbol|Integer|Json|Nil|Float|Boolean|Enum?"


@frozen
class _Key(Step):
    """The part under a key of any class. One that `digs` is nil inside nil."""

    digs: bool = False
    index_type: ClassVar[str] = ir.JSONB
    reader: ClassVar[str] = "json_index"
    writer: ClassVar[str] = "json_store"

    @property
    def expr(self) -> ir.Expr:
        assert isinstance(self.key, str | int)
        return self.index or ir.Lit(self.key, self.index_type)

    def view(self, parent: Type) -> Type:
        return parent if parent.kind == Kind.JSON else types.JSON

    def lookup(self, parent: ir.Expr) -> ir.Expr:
        """NULL only if there is no such part."""
        return build.typed(build.helper(self.reader, parent, self.expr))

    def read(self, c: Context, parent: Value) -> Value:
        whole = (
            build.typed(build.helper("json_diggable", parent.expr)) if self.digs else parent.expr
        )
        type = types.OPAQUE if self.key in c.notes(_CHANGED_CLASS) else parent.type.or_nil
        return Value(type, (nil_for_null(self.lookup(whole)),))

    def write(self, c: Context, parent: Value, child: Value) -> None:
        changed = build.typed(build.helper(self.writer, parent.expr, self.expr, jsonb(c, child)))
        c.assign(parent.expr, changed)


class _Name(_Key):
    index_type = ir.TEXT
    reader = "json_get"
    writer = "json_put"


class _Position(_Key):
    index_type = ir.BIGINT
    reader = "json_at"
    writer = "json_put_at"


class _Item(_Key):
    """What `each` yields for a key: an Array's element, or a Hash's pair."""

    reader = "json_item"
    writer = "json_put_item"


def _step(c: Context, key: Value) -> _Key:
    known = key.literal
    if key.kind in (Kind.STRING, Kind.SYMBOL, Kind.ENUM):
        if isinstance(known, str) and known != sharing.ANY:
            return _Name(known)
        return _Name(index=convert(c, key, types.STRING).expr)
    if key.kind != Kind.INTEGER:
        return _Key(index=jsonb(c, key))
    if isinstance(known, int) and known >= 0:
        return _Position(known)
    return _Position(index=convert(c, key, types.INTEGER).expr)


def as_class(receiver: Value, kind: str, method: str) -> ir.Expr:
    """The receiver of a method that only this kind of JSON has."""
    return build.typed(
        build.helper("json_receiver", receiver.expr, build.text(kind), build.text(method))
    )


def _container(call: Send, method: str) -> Value:
    checked = build.typed(build.helper("json_container", call.receiver.expr, build.text(method)))
    return call.receiver.but(slots=(checked,))


@JSON.python("[]", f"({KEY} key)", nil=True)
def _index(c: Context, call: Send) -> Value:
    return descend(c, call.receiver, _step(c, call.args[0]))


@JSON.python("dig", f"({KEY} key, *{KEY} keys)", nil=True)
def _dig(c: Context, call: Send) -> Value:
    value = descend(c, c.settle(_container(call, "dig")), _step(c, call.args[0]))
    for key in call.args[1:]:
        value = descend(c, c.settle(value), replace(_step(c, key), digs=True))
    return value


@JSON.python("__dig", f"({KEY} key)", nil=True)
def _dig_further(c: Context, call: Send) -> Value:
    return descend(c, call.receiver, replace(_step(c, call.args[0]), digs=True))


JSON.ruby("dig", "(*Any keys)", RUBY("dig"), nil=True)


@JSON.python("__fetchable?", f"({KEY} key)", nil=True)
def _is_fetchable(c: Context, call: Send) -> Value:
    found = _step(c, call.args[0]).lookup(_container(call, "fetch").expr)
    return boolean(ir.Unary("IS NOT NULL", found))


@JSON.python("fetch", f"({KEY} key)", nil=True)
def _fetch(c: Context, call: Send) -> Value:
    key, receiver = call.args[0], call.receiver
    step = _step(c, key)
    missing = build.typed(build.helper("json_not_found", receiver.expr, jsonb(c, key)))
    found = build.coalesce(step.lookup(_container(call, "fetch").expr), missing)
    return descend(c, receiver, step).but(slots=(nil_for_null(found),))


JSON.ruby("fetch", f"({KEY} key, Any default)", "__fetchable?(key) ? self[key] : default", nil=True)
JSON.ruby("fetch", f"({KEY} key) {{}}", "__fetchable?(key) ? self[key] : yield(key)", nil=True)


@JSON.python("key? has_key?", f"({KEY} key)", nil=True)
def _has_key(c: Context, call: Send) -> Value:
    found = _step(c, call.args[0]).lookup(as_class(call.receiver, "object", call.name))
    return boolean(ir.Unary("IS NOT NULL", found))


@JSON.python("[]= store", f"({KEY} key, Any value)", nil=True)
def _store(c: Context, call: Send) -> Value:
    key, value = call.args
    step = _step(c, key)
    if call.name == "store":
        c.cheap(as_class(call.receiver, "object", call.name), ir.JSONB)
    item = c.settle(Value(types.JSON, (jsonb(c, value),)))
    with mutating(c, call.receiver, stores=[(step.key, value)], displaces=step.key) as target:
        step.write(c, target, item)
    if step.key != sharing.ANY and value.kind in _SPELLED_AS_ANOTHER_CLASS:
        c.notes(_CHANGED_CLASS)[step.key] = True
    return value


def _grow(c: Context, call: Send, content: ir.Expr) -> Value:
    """Give the receiver new content, which holds the arguments."""
    with mutating(c, call.receiver, stores=[(sharing.ANY, arg) for arg in call.args]) as target:
        c.assign(target.expr, content)
    return current(c, target)


@JSON.python("<<", "(Any item)", nil=True)
def _append(c: Context, call: Send) -> Value:
    longer = build.typed(build.helper("json_append", call.receiver.expr, jsonb(c, call.args[0])))
    return _grow(c, call, longer)


@JSON.python("concat", "(Json|Array|Tuple|String? more)", nil=True)
def _concat(c: Context, call: Send) -> Value:
    longer = build.typed(build.helper("json_concat", call.receiver.expr, jsonb(c, call.args[0])))
    items = Value(types.JSON, (), sharing.inside(call.args[0].shares))
    return _grow(c, call.but(args=[items]), longer)


@JSON.python("push append", "(*Any items)", nil=True)
def _push(c: Context, call: Send) -> Value:
    added = build.builtin("jsonb_build_array", *(argument(c, arg) for arg in call.args))
    longer = ir.Op("||", as_class(call.receiver, "array", call.name), added, type=ir.JSONB)
    return _grow(c, call, longer)


@JSON.python("__replace", "(Any content)", nil=True)
def _replace(c: Context, call: Send) -> Value:
    return mutation.replace(c, call.receiver, convert(c, call.args[0], types.JSON))


JSON.ruby("merge! update", "(*Any others)", "__replace(merge(*others))", nil=True)
JSON.ruby("deep_merge!", "(Any other)", "__replace(deep_merge(other))", nil=True)


def _shift_elements(c: Context, place: Place) -> None:
    """Expire the aliases of what may be an Array's elements. A Hash's other values stay put."""
    states = (c.env.get(alias) for alias in place.root.aliases)
    paths = [state.place.path for state in states if state and state.place]
    for key in {key for path in paths for key in path[len(place.path) :][:1]}:
        if isinstance(key, int):
            variables.expire_aliases(c, place.root, (*place.path, key))


@JSON.python("delete", "(Any key)", nil=True)
def _delete(c: Context, call: Send) -> Value:
    receiver, key = call.receiver, c.cheap(jsonb(c, call.args[0]), ir.JSONB)
    found: ir.Expr = build.typed(build.helper("json_deleted", receiver.expr, key))
    found = build.null(ir.JSONB) if call.void else c.freeze(found, ir.JSONB)
    name = call.args[0].literal
    named = name if isinstance(name, str) else sharing.ANY
    with mutating(c, receiver, displaces=named) as target:
        c.assign(target.expr, build.typed(build.helper("json_delete", target.expr, key)))
    assert target.place is not None
    _shift_elements(c, target.place)
    holders = frozenset(share for share in receiver.shares if share[0])
    return Value(receiver.type.or_nil, (found,), sharing.inside(holders))


def items_of(c: Context, receiver: Value, method: str) -> Value:
    """The elements of an Array or the pairs of a Hash, as a new Array."""
    items = build.typed(build.helper("json_items", receiver.expr, build.text(method)))
    return Value(types.array(receiver.type.or_nil), (items,), sharing.copied(receiver.shares))


@JSON.python("__spread", "()", nil=True)
def _spread(c: Context, call: Send) -> Value:
    receiver = call.receiver
    items = build.typed(build.helper("json_spread", receiver.expr))
    return Value(types.array(receiver.type.or_nil), (items,), receiver.shares, receiver.place)


@JSON.python("__item", "(Json? key)", nil=True)
def _item(c: Context, call: Send) -> Value:
    return descend(c, call.receiver, _Item(index=jsonb(c, call.args[0])))


# These give the item in its place, so that a change to it reaches the receiver.
for _end in ("first", "last"):
    _key = f"""__sql("Json?", "plruby.json_end_key($0, '{_end}')", self)"""
    JSON.ruby(_end, "()", f"__item({_key})", nil=True)
JSON.ruby("find detect", "() {}", RUBY("find"), nil=True)


@JSON.python("each each_pair", "() {}", nil=True)
def _each(c: Context, call: Send) -> Value:
    """Walks a copy of the items, unless the block turns out to change the receiver."""
    receiver, site = call.receiver, c.site()
    if call.name == "each_pair":
        c.cheap(as_class(receiver, "object", call.name), ir.JSONB)
    if c.facts.knows(arrays.CHANGED_WHILE_WALKED, site):
        return inline.ruby(c, RUBY("each_live"), {"self": receiver}, call.block, void=call.void)
    if not call.void:
        receiver = c.snapshot(receiver)
    items: ir.Expr = build.typed(build.helper("json_list", receiver.expr, build.text(call.name)))
    items, changes = c.freeze(items, ir.JSONB, "items"), len(c.changes)

    def visit(at: Value) -> None:
        item = c.freeze(nil_for_null(ir.Op("->", items, at.expr, type=ir.JSONB)), ir.JSONB, "item")
        key = build.typed(build.helper("json_item_key", receiver.expr, at.expr, item))
        call.yields.call(c, descend(c, receiver, _Item(index=key)).but(slots=(item,)), void=True)

    size = build.builtin("jsonb_array_length", items, type=ir.INTEGER)
    loops.count(c, literal(0), Value(types.SIZE, (size,)), visit, exclusive=True)
    if any(affects(change.holders, receiver) for change in c.changes[changes:]):
        c.facts.learn(arrays.CHANGED_WHILE_WALKED, site)
    return receiver


JSON.ruby("each_index", "() {}", RUBY("each_index"), nil=True)
JSON.ruby("each_key", "() {}", "keys.each { |key| yield key }; self", nil=True)
JSON.ruby("each_value", "() {}", "keys.each { |key| yield self[key] if key?(key) }; self", nil=True)


@JSON.python("select filter reject", "() {}", nil=True)
def _select(c: Context, call: Send) -> Value:
    # A Hash yields two values here, so a block of one parameter gets the key.
    given = "item" if call.yields.arity > 1 else "is_a?(Hash) ? item[0] : item"
    test = "unless" if call.name == "reject" else "if"
    source = f"kept = []; each {{ |item| kept << item {test} yield({given}) }}; kept"
    receiver = c.snapshot(call.receiver)
    kept = inline.ruby(c, source, {"self": call.receiver}, call.block)
    result = build.typed(build.helper("json_like", receiver.expr, convert(c, kept, ITEMS).expr))
    return Value(receiver.type.not_nil, (result,), sharing.copied(receiver.shares))


@JSON.python("keep_if select! filter! delete_if reject!", "() {}", nil=True)
def _select_in_place(c: Context, call: Send) -> Value:
    kept = _select(c, call.but(name="reject" if call.name[0] in "dr" else "select"))
    source = "__replace(kept)" + " unless kept.size == size" * call.name.endswith("!")
    return inline.ruby(c, source, {"self": call.receiver, "kept": kept}, void=call.void)

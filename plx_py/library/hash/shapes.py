"""Hash literals with literal keys, whose values keep their own types while keys stay literal."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import partial

from plx_py import types
from plx_py.library.array import tuples as tuples
from plx_py.library.array.reading import is_uniform, itself
from plx_py.library.array.tuples import as_view
from plx_py.lowering.control import operands
from plx_py.lowering.objects import retyping
from plx_py.lowering.objects.hash_storage import key_value
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import (
    NIL,
    Value,
    compound,
    literal,
    literal_key,
    member,
    members,
    tuple_of,
)
from plx_py.lowering.walk import assignment, inline
from plx_py.lowering.walk.dispatch import send
from plx_py.types import Kind

SHAPE = table("Shape")
_WIDEST = 24
"""Each key that is added copies those before it, so one that grows past this becomes a Hash."""
SHAPE.intercepts(tuples.unrolled)
SHAPE.python("to_h to_hash", "()")(itself)
SHAPE.python("length size count", "()")(tuples.size)
SHAPE.python("empty? blank?", "()")(tuples.is_empty)


@SHAPE.views
def _as_hash(c: Context, call: Send) -> Value:
    return convert(c, tuples.as_known(call.receiver), types.as_hash(call.receiver.type))


def _entries(c: Context, value: Value) -> dict[Hashable, Value]:
    return dict(zip(value.type.keys, members(c, value), strict=True))


def _of(entries: Mapping[Hashable, Value]) -> Value:
    type = types.make(Kind.SHAPE, "", tuple(v.type for v in entries.values()), tuple(entries))
    return compound(type, list(entries.values()))


def _position(call: Send) -> int | None:
    """The value that a call's first argument names, or -1 for none, if CREATE knows which."""
    key, keys = literal_key(call.args[0]), call.receiver.type.keys
    return None if key is None else keys.index(key) if key in keys else -1


@SHAPE.python("[]", "(Any key)")
def _index(c: Context, call: Send) -> Value:
    n = _position(call)
    return as_view(c, call) if n is None else member(c, call.receiver, n) if n >= 0 else NIL


@SHAPE.python("fetch", "(Any key) {}")
@SHAPE.python("fetch", "(Any key, Any default)", keeps="default")
@SHAPE.python("fetch", "(Any key)")
def _fetch(c: Context, call: Send) -> Value:
    n = _position(call)
    return as_view(c, call) if n is None or n < 0 else member(c, call.receiver, n)


@SHAPE.python("key? has_key? include? member?", "(Any key)")
def _has_key(c: Context, call: Send) -> Value:
    n = _position(call)
    if n is not None:
        return literal(n >= 0)
    names = {"self": call.receiver, "key": call.args[0]}
    return inline.ruby(c, "keys.to_set.include?(key)", names)


@SHAPE.python("[]= store", "(Any key, Any value)", keeps="key value")
def _store(c: Context, call: Send) -> Value:
    n, (key, item) = _position(call), call.args
    if n is not None and n >= 0:
        return tuples.store(c, call.receiver, n, item)
    variable = retyping.sole_name(c, call.receiver)
    variable = None if any(other is variable for _, other, _ in item.shares) else variable
    if n is None or variable is None or not call.void or len(call.receiver.type.keys) >= _WIDEST:
        return as_view(c, call)
    return retyping.retype(c, variable, _of(_entries(c, call.receiver) | {literal_key(key): item}))


@SHAPE.python("keys", "()")
def _keys(c: Context, call: Send) -> Value:
    return assignment.array_literal(c, [key_value(key) for key in call.receiver.type.keys])


@SHAPE.python("values", "()")
def _values(c: Context, call: Send) -> Value:
    return assignment.array_literal(c, members(c, call.receiver))


@SHAPE.python("to_a", "()")
def _pairs(c: Context, call: Send) -> Value:
    pairs = [tuple_of(key_value(k), v) for k, v in _entries(c, call.receiver).items()]
    return assignment.array_literal(c, pairs)


@SHAPE.python("slice except without excluding values_at fetch_values", "(*Any keys)")
def _some(c: Context, call: Send) -> Value:
    entries, keys = _entries(c, call.receiver), [literal_key(arg) for arg in call.args]
    if None in keys or (call.name == "fetch_values" and not set(keys) <= set(entries)):
        return as_view(c, call)
    if call.name in ("values_at", "fetch_values"):
        return assignment.array_literal(c, [entries.get(key, NIL) for key in keys])
    if call.name == "slice":
        return _of({key: entries[key] for key in keys if key in entries})
    return _of({key: value for key, value in entries.items() if key not in keys})


@SHAPE.python("merge", "(*Shape|Hash others)")
@SHAPE.python("merge", "(Shape|Hash other) {}")
def _merge(c: Context, call: Send) -> Value:
    if any(other.kind != Kind.SHAPE for other in call.args):
        return as_view(c, call)
    entries = _entries(c, call.receiver)
    if call.block is None:
        for other in call.args:
            entries |= _entries(c, other)
        return _of(entries)
    theirs = _entries(c, call.args[0])
    both = [key for key in theirs if key in entries]
    choices = (partial(call.yields.call, c, key_value(k), entries[k], theirs[k]) for k in both)
    merged = entries | theirs
    values = operands.in_order(c, choices, list(merged.values()))
    return _of(dict(zip([*merged, *both], values, strict=True)))


def _pair(call: Send, n: int, value: Value) -> Value:
    return tuple_of(key_value(call.receiver.type.keys[n]), value)


@SHAPE.python("each each_pair", "() {}")
def _each(c: Context, call: Send) -> Value:
    return tuples.each(c, call, lambda n, v: call.yields.call(c, _pair(call, n, v), void=True))


@SHAPE.python("each_value", "() {}")
def _each_value(c: Context, call: Send) -> Value:
    return tuples.each(c, call, lambda _, value: call.yields.call(c, value, void=True))


@SHAPE.python("map collect", "() {}")
def _map(c: Context, call: Send) -> Value:
    if is_uniform(call.receiver.type):
        return as_view(c, call)
    results = tuples.each_part(
        c, call.receiver, lambda n, v: call.yields.call(c, _pair(call, n, v))
    )
    return assignment.array_literal(c, results)


@SHAPE.python("transform_values", "() {}")
def _transform_values(c: Context, call: Send) -> Value:
    if is_uniform(call.receiver.type):
        return as_view(c, call)
    results = tuples.each_part(c, call.receiver, lambda _, value: call.yields.call(c, value))
    return _of(dict(zip(call.receiver.type.keys, results, strict=True)))


@SHAPE.python("__rekeyed", "(String kind)")
def _rekeyed(c: Context, call: Send) -> Value:
    kind = str(call.args[0].literal)

    def renamed(key: Hashable) -> Hashable:
        assert isinstance(key, tuple)
        return key if (key[0], kind) == ("Integer", "Symbol") else (kind, str(key[1]))

    return _of({renamed(key): value for key, value in _entries(c, call.receiver).items()})


@SHAPE.python("inspect to_s", "()")
def _inspect(c: Context, call: Send) -> Value:
    pieces: list[str | Callable[[], Value]] = []
    for key, value in _entries(c, call.receiver).items():
        pieces += [", ", partial(inline.ruby, c, "__label(key)", {"key": key_value(key)})]
        pieces.append(partial(send, c, value, "inspect"))
    return tuples.spelled(c, ["{", *pieces[1:], "}"])


SHAPE.ruby("stringify_keys", "()", '__rekeyed("String")')
SHAPE.ruby("symbolize_keys to_options", "()", '__rekeyed("Symbol")')
SHAPE.ruby("compact", "()", "out = Hash.new; each { |k, v| out[k] = v unless v.nil? }; out")
SHAPE.ruby("compact_blank", "()", "out = Hash.new; each { |k, v| out[k] = v if v.present? }; out")
SHAPE.ruby(
    "select filter", "() {}", "out = Hash.new; each { |k, v| out[k] = v if yield k, v }; out"
)
SHAPE.ruby("reject", "() {}", "select { |k, v| !yield(k, v) }")


@SHAPE.python("==", "(Any other)", keeps="other")
def _equal(c: Context, call: Send) -> Value:
    keys = call.receiver.type.keys
    names = {f"key{n}": key_value(key) for n, key in enumerate(keys)}
    tests = "".join(f" && other.key?({key}) && self[{key}] == other[{key}]" for key in names)
    source = f"other.is_a?(Hash) && other.size == {len(keys)}{tests}"
    return inline.ruby(c, source, {"self": call.receiver, "other": call.args[0]} | names)

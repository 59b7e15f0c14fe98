"""A local that is put in a collection, and changed afterwards.

After `groups << current`, Ruby would notice nothing of `current = groups[-1]`. With that added,
the local can be an alias of the element, and `current << item` changes the collection.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py.lowering.control import variables
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import Value, literal, symbol
from plx_py.lowering.walk import dispatch
from plx_py.types import Kind


def is_changed_later(c: Context, value: Value) -> bool:
    """Whether a value is, or is built from, a local that is changed after it is stored."""
    if c.general:
        return False
    if value.variable is not None:
        return c.facts.knows(variables.CHANGED_AFTER_STORE, value.variable)
    parts = value.parts if value.kind in (Kind.TUPLE, Kind.SHAPE) else None
    return any(is_changed_later(c, part) for part in parts or ())


def alias_locals(c: Context, value: Value, find: Callable[[], Value]) -> None:
    """Point the locals in a value that was just stored at where `find` reads it back."""
    if not is_changed_later(c, value):
        return
    if value.variable is not None:
        found = find()
        variables.bind(c, value.variable, found.but(found.type.but(nil=value.type.nil)), alias=True)
        return
    for n, part in enumerate(value.parts or ()):
        alias_locals(c, part, partial(_item, c, find, _key(value, n)))


def _key(value: Value, position: int) -> Value:
    key = value.type.keys[position] if value.type.keys else None
    if isinstance(key, tuple):
        return symbol(key[1]) if key[0] == "Symbol" else literal(key[1])
    return literal(position)


def _item(c: Context, find: Callable[[], Value], key: Value) -> Value:
    return dispatch.send(c, find(), "[]", key)


def after_store(c: Context, collection: Value, key: Value, value: Value) -> None:
    """After `collection[key] = value`."""
    place = collection.place
    if place is not None and place.root.alive:
        alias_locals(c, value, partial(_item, c, partial(variables.read_place, c, place), key))

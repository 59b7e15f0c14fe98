"""A local that is put in a collection, and changed afterwards.

After `groups << current`, Ruby would notice nothing of `current = groups[-1]`. With that added,
the local can be an alias of the element, and `current << item` changes the collection.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py.lowering import dispatch, variables
from plx_py.lowering.context import Context
from plx_py.lowering.values import Value, literal, symbol


def wanted(c: Context, value: Value) -> bool:
    """Whether a value is, or is built from, a local that is changed after it is stored."""
    if value.variable is not None:
        return ("rehome", value.variable) in c.facts.flags
    parts = value.parts if value.kind in ("Tuple", "Struct") else None
    return any(wanted(c, part) for part in parts or ())


def rehome(c: Context, value: Value, find: Callable[[], Value]) -> None:
    """Point the locals in a value that was just stored at where `find` reads it back."""
    if not wanted(c, value):
        return
    if value.variable is not None:
        found = find()
        variables.bind(c, value.variable, found.but(found.type.but(nil=value.type.nil)), alias=True)
        return
    for n, part in enumerate(value.parts or ()):
        rehome(c, part, partial(_item, c, find, _key(value, n)))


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
        rehome(c, value, partial(_item, c, partial(variables.read_place, c, place), key))

"""Deciding which Arrays, Hashes, Sets and Strings go on the heap.

One starts as a value in slots. Its shares name its *origin*: the expression that made it, or the
cell that it was read from. If it is changed while it may have another name, or must become a
handle, that is *demanded* of its origins, which give a handle from the next round on.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce

from plx_py import types
from plx_py.lowering.control import variables
from plx_py.lowering.heap.cells import Cell, Origin, Region, Regions, flat, new_handle
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact, Memo
from plx_py.lowering.state.flow import Stale, Variable
from plx_py.lowering.state.values import Place, Value
from plx_py.types import Kind, Type, unions

_FOLLOWS_STRINGS: Fact[()] = Fact()
"""A String may go on the heap. Until one may, Strings are given no origins."""
_FOLLOWS_JSON: Fact[()] = Fact()
"""The same for JSON, which goes on the heap whole, as the Arrays and Hashes that it spells."""
_INFLATED: Memo[None, Type] = Memo()
_ORIGINS: Memo[Hashable, Origin] = Memo()
_REGIONS: Memo[Hashable, Regions] = Memo()
_DEEPEST = 6
_SEALED = (*types.ROWS, Kind.UNTYPED)
"""Their parts are SQL's own, and cannot be handles."""


def _is_followed(c: Context, type: Type) -> bool:
    if type.kind == Kind.STRING:
        return c.facts.knows(_FOLLOWS_STRINGS)
    if type.kind == Kind.JSON:
        return c.facts.knows(_FOLLOWS_JSON)
    return type.kind in types.SHARED_AS or any(
        _is_followed(c, arg) for arg in type.args if arg.mutable
    )


def inflated(c: Context) -> Type:
    """The type of any JSON that is on the heap."""
    kept = c.memo(_INFLATED)
    if not kept:
        regions = (Region(Kind.SHARED_ARRAY), Region(Kind.SHARED_HASH))
        handles = (types.handle(region.kind, region) for region in regions)
        kept[None] = unions.union(
            (types.STRING, types.INTEGER, types.FLOAT, types.BOOLEAN, *handles)
        )
        for region in regions:
            region.json = kept[None]
    return kept[None]


def can_share(type: Type) -> bool:
    return type.kind in types.SHARED_AS or (
        type.kind == Kind.JSON and type.mixed < types.Mixed.OPAQUE
    )


def exposed(c: Context, value: Value, tag: Hashable = None) -> Value:
    """A value that the author's code gets to see, with this expression among its origins."""
    if not value.type.mutable or not _is_followed(c, value.type):
        return value
    if tag is None and value.place is not None and value.place.root.authored:
        return value
    key, origins = (c.here, tag), c.memo(_ORIGINS)
    origin = origins.get(key) or origins.setdefault(key, Origin())
    type = value.type
    for (path, kind), handle in origin.wanted.items():
        type = with_handle(type, path, kind, handle)
    origin.type = type
    return _marked(convert(c, value, type), origin, ())


def _marked(value: Value, origin: Origin, path: sharing.Path) -> Value:
    if not value.type.mutable:
        return value
    marked = value.but()
    marked.shares = value.shares | {((), origin, path)}
    if value.parts is not None:
        keys = value.type.keys or range(len(value.parts))
        marked.parts = tuple(
            _marked(part, origin, (*path, key)) for key, part in zip(keys, value.parts, strict=True)
        )
    return marked


def with_handle(type: Type, path: sharing.Path, kind: Kind, handle: Type) -> Type:
    """The type with a handle at a path, if a value of the handle's class is there."""
    if type.kind == Kind.UNION:
        members = (with_handle(member, path, kind, handle) for member in unions.members(type))
        return types.unite_all(tuple(members)).but(nil=type.nil)
    if type.kind == Kind.JSON:
        return (
            handle.but(nil=type.nil)
            if kind == Kind.JSON and type.mixed < types.Mixed.OPAQUE
            else type
        )
    if not path:
        return handle.but(nil=type.nil) if types.SHARED_AS.get(type.kind) == kind else type
    if type.kind in _SEALED or not type.args:
        return type
    keys: tuple[Hashable, ...] = type.keys or tuple(range(len(type.args)))
    if type.kind in (Kind.ARRAY, Kind.HASH, Kind.SET):
        keys = (sharing.ANY,) if type.kind == Kind.ARRAY else (sharing.KEYS, sharing.ANY, None)
    args = (
        with_handle(arg, path[1:], kind, handle)
        if key is not None and sharing.covers((key,), path)
        else arg
        for key, arg in zip(keys, type.args, strict=False)
    )
    return type.but(args=tuple(args))


def _origins(shares: sharing.Shares) -> list[tuple[Origin, sharing.Path]]:
    return [(o, path) for mine, o, path in shares if not mine and isinstance(o, Origin)]


def demand(c: Context, value: Value, handle: Type | None = None) -> bool:
    """Have a value's origins put it on the heap. Says whether any has yet to."""
    kind, pending = types.SHARED_AS.get(value.kind, Kind.JSON), False
    follows = {Kind.STRING: _FOLLOWS_STRINGS, Kind.JSON: _FOLLOWS_JSON}.get(value.kind)
    if follows and not c.facts.knows(follows):
        c.facts.learn(follows)
        pending = True
    handle = inflated(c) if kind == Kind.JSON else (handle or new_handle(value.kind)).not_nil
    for origin, path in _origins(value.shares):
        cell = origin.source.root() if isinstance(origin.source, Cell) else None
        before = cell.type if cell else origin.type
        wanted = (path, kind), handle
        after = with_handle(before, path, kind, handle)
        if after is before and before.holds(Kind.JSON):  # It was a part of the JSON.
            wanted = (path, Kind.JSON), inflated(c)
            after = with_handle(before, path, Kind.JSON, inflated(c))
        if after is not before:
            pending = c.facts.changed = True
            if cell:
                cell.become(c, after)
            else:
                origin.wanted.setdefault(*wanted)
    return pending


def claim(c: Context, receiver: Value, *, dear: bool = False) -> Value:
    """A value that is about to be changed. It stays where it is only if it has one name, and the
    change is not `dear` there."""
    place, shares = receiver.place, receiver.shares
    if place is not None and place.root.private and not place.steps:
        return receiver
    if place is not None and (state := c.env.get(place.root)):
        shares |= reduce(sharing.inside, place.path, state.shares)
    origins = [origin for origin, _ in _origins(shares)]
    alone = not any(origin.hidden for origin in origins) and _has_one_name(c, receiver, shares)
    if alone and not (dear and origins):
        return receiver
    shared = Value(receiver.type, receiver.slots, shares)
    pending = can_share(receiver.type) and demand(c, shared)
    if pending or (c.facts.changed and origins):
        return Value(receiver.type, receiver.slots)  # This round's code is dropped.
    if any(origin.hidden for origin in origins):
        raise c.refuse(
            f"cannot change {receiver.type.class_name} here, as another object has a copy of it",
            detail="SQL copies rows, JSON and declared variables where Ruby shares them.",
            hint="Change a .dup of it, and store that.",
        )
    return receiver


def _has_one_name(c: Context, value: Value, shares: sharing.Shares) -> bool:
    root = value.place.root if value.place else None
    if (
        root is not None
        and not root.authored
        and not _origins(shares)
        and value.kind not in (Kind.STRING, Kind.JSON)
    ):
        return True  # The library's own.
    if value.place and (
        value.place.root.constant or (value.place.steps and not _is_own_part(c, value.place))
    ):
        return False
    if c.facts.knows(variables.NEVER_IN_PLACE):
        return False
    holders = (other for mine, other, _ in shares if not mine and not (other and other.origin))
    return all(other is not None and _is_name_of(c, other, root) for other in holders)


def _is_own_part(c: Context, place: Place) -> bool:
    """The parts of JSON, and of a row, are changed where they are for as long as that is right."""
    state = c.env.get(place.root)
    if place.root.declared:
        return True
    return state is not None and all(
        each.root().type.kind in (Kind.JSON, Kind.NIL) for each in state.defs
    )


def _is_name_of(c: Context, variable: Variable, root: Variable | None) -> bool:
    state = c.env.get(variable)
    if variable is root or not variable.alive:
        return True
    return state is not None and state.place is not None and state.place.root is root


def bounded(c: Context, type: Type) -> Type:
    """Collections that nest deeply, or without end, have handles to what is in them."""
    if type.depth <= _DEEPEST and not any("list3" in slot for slot in type.slots):
        return type
    regions = c.memo(_REGIONS).setdefault(c.here, {})
    if type.kind == Kind.UNION:
        return flat(type, regions, room=1)
    return type.but(args=tuple(flat(arg, regions, (n,), room=0) for n, arg in enumerate(type.args)))


def flattened(c: Context, value: Value, key: Hashable) -> Value:
    """A value as a cell would take it, in regions of its own."""
    regions = c.memo(_REGIONS).setdefault((c.here, key), {})
    return convert(c, value, flat(value.type, regions))


def is_final(c: Context, value: Value, handle: Type | None = None) -> bool:
    """Whether a value goes on the heap here, and not already where it came from."""
    if demand(c, value, handle) or c.facts.changed:
        return False
    if value.shares >= sharing.REPEATED:
        raise c.refuse(
            "cannot change an object that may stand in its collection more than once",
            hint="Give each place its own object, as with .map(&:dup).",
        )
    return True


def adopt(c: Context, value: Value, handle: Type, region: Region) -> None:
    """A value is being copied into a region. Whatever else holds it must not miss a change."""
    if not is_final(c, value, handle):
        return
    for mine, holder, theirs in value.shares:
        if mine or holder is None:
            continue
        if holder.authored and holder.alive and holder in c.env:
            variables.link(c, holder, sharing.under(region.origin.mark, *theirs))
            region.flag(c, "lent")
        elif isinstance(holder, Origin) and isinstance(holder.source, Cell) and theirs:
            whole = holder.source.root().type
            if any(whole.holds(kind) for kind in _SEALED):
                region.flag(c, "copied")


def note_change(c: Context, region: Region) -> None:
    """A collection of this region is being changed."""
    if "copied" in region.flags:
        raise c.refuse(
            "cannot change a part of a row that an object keeps",
            detail="SQL copies a row's fields where Ruby shares them.",
            hint="Change a .dup of it.",
        )
    if "lent" in region.flags:
        region.flag(c, "changed")
        expire_copies(c, region)


def expire_copies(c: Context, only: Region | None = None) -> None:
    """Mark the rows and declared variables whose copy of a shared collection may be out of date."""
    for variable, state in list(c.env.items()):
        for mine, other, theirs in state.shares:
            source = other.source if isinstance(other, Origin) and not theirs else None
            region = source.root() if isinstance(source, Region) else None
            if region and only in (None, region) and "changed" in region.flags:
                c.set_state(variable, state._replace(stale=Stale(variable, (), frozenset((mine,)))))

"""Changing an object in place, wherever it lives, and noting who else would have seen it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.control import variables
from plx_py.lowering.objects import rows
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Change, Context, Outgrown
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Stale, Variable, in_order
from plx_py.lowering.state.sharing import NOTHING, Shares
from plx_py.lowering.state.values import Place, Step, Value
from plx_py.types import Kind, Type

PARTLY_STALE: Fact[()] = Fact()
"""A change has left only a part of some variable out of date."""
BETTER_ON_THE_HEAP: Fact[()] = Fact()
"""A loop makes a change that copies a whole collection."""


@contextmanager
def mutating(
    c: Context,
    receiver: Value,
    holds: Type | None = None,
    *,
    stores: Sequence[tuple[Hashable, Value]] = (),
    displaces: Hashable = None,
    copies: bool = False,
) -> Iterator[Value]:
    """Give the receiver with slots to assign. Read it back afterwards with `current`.

    Its type grows to take in `holds`, which should be as small as will do: `Array[item]` for a
    push. `stores` lists the values that go into it, each with its key or `ANY`. `displaces` is the
    key, or `ANY`, of the parts that are replaced, removed or moved. A change that `copies` the
    whole object is better made on the heap, if a loop repeats it.
    """
    if receiver.place and any(_holds(value, receiver.place.root) for _, value in stores):
        if not c.general:
            raise Outgrown
        c.facts.learn(variables.NEVER_IN_PLACE)
    dear = copies and c.point.loops > 0 and not (receiver.place and receiver.place.root.reset)
    if dear and not c.general:
        c.facts.learn_ahead(BETTER_ON_THE_HEAP)
    if c.general:
        receiver = c.general.claim(c, receiver, dear=dear)
        holds = holds and c.general.bounded(c, holds)
    if receiver.place is None or not receiver.place.root.alive:
        variable = c.hidden("tmp")
        variables.bind(c, variable, receiver)
        receiver = variables.read(c, variable).but(receiver.type)
    place = receiver.place
    assert place is not None
    # An alias may not have heard that its object has since been put in a second place.
    known = reduce(sharing.inside, place.path, variables.state_of(c, place.root).shares)
    _check_changeable(c, receiver.shares | (known & sharing.REPEATED))
    _widen(c, place, holds or _skeleton(receiver.type))
    state = variables.state_of(c, place.root)
    root = variables.stored(c, place.root, state)
    c.set_state(place.root, state._replace(value=None))
    with _opened(c, root, place.steps, receiver.type) as target:
        target.place = place
        yield target
    _spread(c, receiver, place, stores, displaces)


def _holds(value: Value, root: Variable) -> bool:
    """Whether storing a value into a variable's collection would close a circle."""
    own = root.authored and value.kind not in (Kind.STRING, Kind.JSON)
    return own and any(other is root and not theirs for _, other, theirs in value.shares)


def current(c: Context, target: Value) -> Value:
    """The object that `mutating` changed, as it is now."""
    assert target.place is not None
    value = variables.read_place(c, target.place)
    return value.but(value.type.not_nil)


def replace(c: Context, receiver: Value, content: Value) -> Value:
    """Give an object new content, as `replace` and most bang methods do."""
    content = c.settle(content)
    parts = Value(content.type, (), sharing.inside(content.shares))
    own = sharing.inside(receiver.shares)
    parts.shares = frozenset(share for share in parts.shares if share not in own)
    stores = [(sharing.ANY, parts)]
    with mutating(
        c, receiver, content.type.not_nil, stores=stores, displaces=sharing.ANY
    ) as target:
        c.assign_all(target.slots, convert(c, content, target.type).slots)
    return current(c, target)


def _check_changeable(c: Context, shares: Shares) -> None:
    if shares >= sharing.FROZEN:
        raise c.refuse("cannot change an object that may be frozen", hint="Change a .dup of it.")
    if shares >= sharing.DETACHED:
        raise c.refuse(
            "cannot change an element whose type is known only at the call",
            sqlstate=diagnostics.UNKNOWN_TYPE,
            hint="Change a .dup of it, or state the type: rows = query(sql) #:: orders[]",
        )
    if shares >= sharing.REPEATED:
        raise c.refuse(
            "cannot change an object that may stand in its collection more than once",
            detail="SQL copies values where Ruby shares them, so only one would change.",
            hint="Give each place its own object, as with Array.new(n) { [] }, "
            "Hash.new { |h, k| h[k] = [] } or .deep_dup.",
        )


def _skeleton(type: Type) -> Type:
    if type.kind in (Kind.ARRAY, Kind.HASH, Kind.SET):
        return types.make(type.kind, args=tuple(types.NEVER for _ in type.args))
    return types.NEVER


def _widen(c: Context, place: Place, holds: Type) -> None:
    parents: list[Type] = []

    def walk() -> None:
        value = variables.read(c, place.root)
        for step in place.steps:
            parents.append(value.type)
            value = step.read(c, convert(c, value, step.view(value.type)))
        parents.append(value.type)

    c.probe(walk)
    for step, parent in zip(place.steps, parents, strict=False):
        if rows.has_whole(parent):
            c.facts.learn(rows.CHANGED, step.key)
    if place.root.declared or any(parent.kind in (Kind.JSON, Kind.COMPOSITE) for parent in parents):
        return
    for step, parent in zip(reversed(place.steps), reversed(parents[:-1]), strict=True):
        holds = step.widen(parent.not_nil, holds)
    web = c.facts.web(variables.state_of(c, place.root).defs)
    c.facts.contribute(web, c.site(), holds)


@contextmanager
def _opened(c: Context, value: Value, steps: tuple[Step, ...], leaf: Type) -> Iterator[Value]:
    """Follow `steps` from assignable slots, through temporaries where that takes a conversion."""
    value = value.but(value.type.not_nil)
    view = steps[0].view(value.type) if steps else (leaf if value.kind != leaf.kind else value.type)
    target = value
    if view.layout is not value.type.layout:
        target = _copy(c, convert(c, value, view))
    if not steps:
        yield target
    else:
        part = steps[0].read(c, target)
        in_place = all(map(_assignable, part.slots))
        if not in_place:
            part = _copy(c, part)
        with _opened(c, part, steps[1:], leaf) as inner:
            yield inner
        if not in_place:
            steps[0].write(c, target, part)
    if target is not value and value.kind not in (Kind.TUPLE, Kind.SHAPE):
        c.assign_all(value.slots, convert(c, target, value.type).slots)


def _copy(c: Context, value: Value) -> Value:
    copy = c.temps(value.type)
    c.assign_all(copy.slots, value.slots)
    return copy


def _assignable(slot: ir.Expr) -> bool:
    if slot is build.TRUE:
        return True
    if isinstance(slot, ir.Read):
        slot = slot.operand
    while isinstance(slot, (ir.Field, ir.Index)):
        slot = slot.base
    return isinstance(slot, ir.Ref)


def _spread(
    c: Context,
    receiver: Value,
    place: Place,
    stores: Sequence[tuple[Hashable, Value]],
    displaces: Hashable,
) -> None:
    """Mark the copies of the object as stale, and link what was stored to those who see it."""
    root = place.root
    holders = frozenset(s for s in receiver.shares if not s[0]) | {((), root, place.path)}
    c.changes.append(Change(root, place.path, holders, displaces))
    if displaces is not None:
        own, gone = c.env[root], (*place.path, displaces)
        remaining = (s for s in own.shares if s[1] or not sharing.surely_covers(gone, s[0]))
        c.set_state(root, own._replace(shares=frozenset(remaining)))
    added = NOTHING
    for key, value in stores:
        variables.link(c, root, _doubled(holders, place, key, value))
        held = sharing.under(value.shares, key)
        repeated = sharing.overlap(held, sharing.copied(receiver.shares) | added)
        added |= held | (repeated if key == sharing.ANY else NOTHING)
    for _, holder, path in holders:
        state = c.env.get(holder) if holder else None
        if holder is None or state is None:
            continue
        if state.stale:
            blamed = state.stale.also(_blame(c, holder, root, path))
            c.set_state(holder, state._replace(stale=blamed))
        elif holder is root or (state.place is not None and state.place.root is root):
            variables.link(c, holder, _moved(added, path))
        elif state.place is None:
            c.set_state(holder, state._replace(stale=_blame(c, holder, root, path)))
    if displaces is not None:
        variables.expire_aliases(c, root, (*place.path, displaces))
        if displaces == sharing.ANY:
            state = c.env[root]
            c.set_state(root, state._replace(shares=sharing.rearranged(state.shares)))


def _doubled(holders: Shares, place: Place, key: Hashable, value: Value) -> Shares:
    """Marks both places of what is stored into a variable that has it in another part already."""
    own = place.path if key == sharing.ANY else (*place.path, key)
    # In `row[:a] = row[:a] || []` the index of `row` is not known, but it is the same.
    stays = key == sharing.ANY or any(
        other is holder and sharing.surely_covers((*path, key), theirs)
        for _, holder, path in holders
        for _, other, theirs in value.shares
    )
    marks = NOTHING
    for mine, other, theirs in value.shares:
        if other is place.root and not (stays and sharing.covers(own, theirs)):
            marks |= sharing.under(sharing.REPEATED, *place.path, key, *mine)
            marks |= sharing.under(sharing.REPEATED, *theirs)
    return marks


def _moved(shares: Shares, path: sharing.Path) -> Shares:
    return sharing.under(shares, *path) if path else shares


def _blame(c: Context, copy: Variable, changed: Variable, path: sharing.Path) -> Stale:
    if path:
        c.facts.learn_ahead(PARTLY_STALE)
    copies, changes = in_order(c.env[copy].defs), in_order(c.env[changed].defs)
    direct = [d for d in copies if d.source is changed]
    return Stale(changed, (*direct, *changes, *copies), frozenset((path,)))

"""Giving back, at the end of a loop's round, the objects that it made and that nothing keeps.

Nothing else is ever collected. A loop recycles only if all that it makes is made nowhere else, and
no handle to any of it goes into an older variable or cell. Then every such object is its round's.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

from plx_py import ir
from plx_py.ir import build
from plx_py.lowering.heap import events
from plx_py.lowering.heap.cells import Cell, Region
from plx_py.lowering.heap.shared import counter
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact, Note
from plx_py.lowering.state.flow import Variable
from plx_py.types import Type

_KEEPS: Fact[Hashable] = Fact()
"""What the loop at this site makes is also made by later code."""
_RECYCLED: Note[object, Hashable] = Note()


def _root(subject: object) -> object:
    return subject.root() if isinstance(subject, Region) else subject


def note_new(c: Context, subject: object) -> None:
    """An object of this class, or a collection of this region, is being made."""
    events.note(c, "new", subject)
    if site := c.notes(_RECYCLED).get(_root(subject)):
        c.facts.learn(_KEEPS, site)


def _reached(type: Type) -> Iterator[object]:
    yield from map(_root, type.targets)
    for arg in type.args if type.holds_indirect else ():
        yield from _reached(arg)


def _is_assigned(c: Context, variable: Variable, made: set[object], written: set[ir.Var]) -> bool:
    state = c.env.get(variable)
    if state is None or all(made.isdisjoint(_reached(each.root().type)) for each in state.defs):
        return False
    slots = (slot for own in variable.storage.values() for slot in own)
    return state.value is not None or any(
        not written.isdisjoint(build.variables_in(slot)) for slot in slots
    )


def round_of(c: Context, site: Hashable, body: Callable[[], object]) -> None:
    """Lower a loop's body."""
    log, start, machine = events.log(c), len(c.point.body), c.point.machine
    mark, written, older = len(log), len(c.written), {*c.live, *c.env}
    body()
    made = {_root(event.subject) for event in log[mark:] if event.kind == "new"}
    if not made or c.facts.changed or c.facts.knows(_KEEPS, site):
        return
    if any(event.kind == "new" and _root(event.subject) in made for event in log[:mark]):
        return
    assigned = set(c.written[written:])
    if any(_lets_out(event, made, machine) for event in log[mark:]):
        return
    if any(_is_assigned(c, variable, made, assigned) for variable in older):
        return
    c.notes(_RECYCLED).update(dict.fromkeys(made, site))
    regions = sorted(
        (each for each in made if isinstance(each, Region)), key=lambda each: each.number
    )
    for variable in (variable for region in regions for variable in region.bookkeeping):
        c.assign(variable, build.null(variable.var.type))
    if len(regions) < len(made):
        objects, before = counter(c, "objects"), c.temp(ir.INTEGER, "objects_before")
        c.point.body[start:start] = c.statements(lambda: c.assign(before, objects))
        c.assign(objects, before)


def _lets_out(event: events.Event, made: set[object], machine: object) -> bool:
    if event.kind == "call":
        return not _is_inside(event.subject, machine)
    if not isinstance(event.subject, Cell) or event.kind != "store":
        return False
    owners = event.subject.root().owners
    return not made.isdisjoint(_reached(event.type)) and not made.issuperset(map(_root, owners))


def _is_inside(inner: object, outer: object) -> bool:
    """Whether a machine was opened within the code that runs in another."""
    around = getattr(inner, "around", None)
    return around is not None and (around is outer or _is_inside(around, outer))

"""Lowering several operands so that they are evaluated left to right."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from plx_py import ir
from plx_py.ir import build
from plx_py.lowering.control import variables
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Change, Context, Unreachable
from plx_py.lowering.state.values import Place, Value, affects
from plx_py.syntax import ast


def lower_all(c: Context, nodes: Iterable[ast.Node], first: Sequence[Value] = ()) -> list[Value]:
    """The values of these nodes, after those in `first`."""
    return in_order(c, (partial(c.lower, node) for node in nodes), first)


def in_order(
    c: Context, operands: Iterable[Callable[[], Value]], first: Sequence[Value] = ()
) -> list[Value]:
    """When an operand needs statements, those before it are evaluated ahead of them."""
    values = list(first)
    pending = 0
    for operand in operands:
        body, written, changes = len(c.point.body), len(c.written), len(c.changes)
        try:
            value = operand()
        except Unreachable:
            c.point.body[body:body] = c.statements(lambda: [c.settle(v) for v in values])
            raise
        if len(c.point.body) > body and values:
            later = c.point.body[body:]
            del c.point.body[body:]
            assigned, changed = set(c.written[written:]), c.changes[changes:]
            earlier = [_as_it_was(c, v, assigned, changed) for v in values[pending:]]
            c.point.body += later
            values[pending:] = [
                v or variables.read_place(c, _place(old))
                for v, old in zip(earlier, values[pending:], strict=True)
            ]
            while pending < len(values) and _is_final(values[pending]):
                pending += 1
        values.append(value)
    return values


def _place(value: Value) -> Place:
    assert value.place is not None
    return value.place


def _is_final(value: Value) -> bool:
    return not value.shares and all(isinstance(slot, ir.Lit) for slot in value.slots)


def _as_it_was(
    c: Context, value: Value, assigned: set[ir.Var], changes: list[Change]
) -> Value | None:
    """The value as it was before later code ran, or None if its place shows what became of it."""
    place = value.place
    used = {var for slot in value.slots for var in build.variables_in(slot)}
    reaching = [change for change in changes if affects(change.holders, value)]
    intact = place is not None and not _displaced(value, assigned, changes)
    if reaching:
        lost = place is None or not intact or (place.optional and value.type.nil)
        if lost or any(change.root is not _place(value).root for change in reaching):
            raise c.refuse(
                "an operand is changed by a later part of the same expression",
                hint="Do the change in a statement of its own.",
            )
        c.discard(value)
        return None
    if used.isdisjoint(assigned) and intact == (place is not None):
        return c.settle(value)
    copy = c.snapshot(value)
    copy.place = place if intact else None
    return copy


def _displaced(value: Value, assigned: set[ir.Var], changes: list[Change]) -> bool:
    place = _place(value)
    indexes = (step.index for step in place.steps if step.index is not None)
    if any(var in assigned for index in indexes for var in build.variables_in(index)):
        return True
    return any(
        change.root is place.root
        and (
            change.path is None
            or (change.displaces and sharing.covers((*change.path, change.displaces), place.path))
        )
        for change in changes
    )

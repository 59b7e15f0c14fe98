"""Making and copying objects, and telling their classes apart."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.classes import fields
from plx_py.lowering.classes.model import Building, Class, classes_of, put_on_heap
from plx_py.lowering.control import variables
from plx_py.lowering.heap import recycling
from plx_py.lowering.heap.shared import counter, next_number
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.values import NIL, Value, compound, members
from plx_py.lowering.walk import by_class
from plx_py.types import Kind, Type

_BUILDINGS: Memo[Hashable, Building] = Memo()
_MOST_SLOTS = 32


def allocate(c: Context, klass: Class) -> Value:
    handle = next_number(c, counter(c, "objects"), klass.name.rpartition("::")[2].lower())
    recycling.note_new(c, klass)
    c.assign(fields.class_number(c, handle), build.integer(klass.number))
    for name in list(klass.fields):
        if fields.may_be_unset(klass, name):
            fields.cell_of(c, [klass], name).write(c, NIL, handle)
    return Value(types.handle(Kind.SHARED, klass), (handle,))


def built(
    c: Context, klass: Class, names: Sequence[str], initialize: Callable[[Value], object]
) -> Value:
    """A new object, once `initialize(self)` has set some of the fields of these names."""
    key, kept = (c.site(), klass), c.memo(_BUILDINGS)
    building = kept.get(key) or kept.setdefault(key, Building(klass))
    for name in (*names, fields.FROZEN):
        if name not in building.variables:
            building.variables[name] = Variable(name.lstrip("@%"), authored=name != fields.FROZEN)
    building.handle = allocate(c, klass) if klass.on_heap else None
    this = compound(types.make(Kind.INSTANCE, detail=building), ())
    this.stable = True
    variables.declare(c, list(building.variables.values()))
    initialize(this)
    if building.handle:
        fields.checkpoint(c, building)
        return building.handle
    own = {name: variable for name, variable in building.variables.items() if variable in c.env}
    own.pop(fields.FROZEN, None)
    parts = {name: variables.read(c, variable) for name, variable in own.items()}
    made = of_parts(c, klass, {name: _handed_on(c, part) for name, part in parts.items()})
    for variable in building.variables.values():
        variable.alive = False
        c.unlink(variable)
        c.env.pop(variable, None)
    return made


def _handed_on(c: Context, value: Value) -> Value:
    """The value of a variable whose life ends."""
    shares = frozenset(share for share in value.shares if share[1] is not value.variable)
    copy = Value(value.type, value.slots, shares)
    copy.known = value.known
    return copy


def _holds(type: Type, klass: Class) -> bool:
    return (type.detail is klass and type.kind == Kind.INSTANCE) or any(
        _holds(arg, klass) for arg in type.args
    )


def of_parts(c: Context, klass: Class, parts: Mapping[str, Value]) -> Value:
    """A new object with these settled fields."""
    names = sorted(parts)
    type = types.make(
        Kind.INSTANCE, "", tuple(parts[name].type for name in names), tuple(names), klass
    )
    if any(_holds(arg, klass) for arg in type.args) or len(type.slots) > _MOST_SLOTS:
        put_on_heap(c, klass)
    if not klass.on_heap:
        return compound(type, [parts[name] for name in names])

    def fill(this: Value) -> None:
        for name, part in parts.items():
            fields.write(c, this, name, part)

    return built(c, klass, names, fill)


def copy_of(c: Context, value: Value) -> Value:
    """A new object with the same fields, which is not frozen. It has one class."""
    if value.kind == Kind.INSTANCE:
        return Value(value.type, value.slots, value.shares)
    [klass] = classes_of(c, value.type)
    made = allocate(c, klass)
    for name in list(klass.fields):
        if name != fields.FROZEN and klass.fields[name].current(c) is not types.NEVER:
            cell = fields.cell_of(c, [klass], name)
            cell.write(c, cell.read(c, value.slots[0]), made.slots[0])
    if fields.FROZEN in klass.fields:
        fields.write(c, made, fields.FROZEN, NIL)
    return made


def test_for(c: Context, value: Value, classes: Sequence[Class]) -> ir.Expr:
    """Whether a settled handle that is not nil has one of these classes."""
    if len(classes) in (0, len(value.type.targets)):
        return build.TRUE if classes else build.FALSE
    number = fields.class_number(c, value.slots[0])
    return build.either(*(ir.Op("=", number, build.integer(each.number)) for each in classes))


def by_groups(
    c: Context,
    value: Value,
    groups: Sequence[Sequence[Class]],
    run: Callable[[Value], Value],
    *,
    void: bool,
) -> Value:
    """`run` on an object that is not nil, once it is known which group its class is in."""
    if len(groups) == 1:
        return run(value)
    value = c.settle(value)
    cases = [
        by_class.Case(
            group[0],
            test_for(c, value, group),
            partial(run, value.but(types.handle(Kind.SHARED, *group))),
        )
        for group in groups
    ]
    return by_class.first_of(c, cases, void=void)


def by_each_class(
    c: Context, value: Value, run: Callable[[Value, Class], Value], *, void: bool = False
) -> Value:
    groups = [[each] for each in classes_of(c, value.type)]
    return by_groups(c, value, groups, lambda one: run(one, classes_of(c, one.type)[0]), void=void)


@converts("Instance", "Instance")
def _with_other_fields(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if value.type.detail is not to.detail:
        return None
    value = c.settle(value)
    own = dict(zip(value.type.keys, members(c, value), strict=True))
    parts = (convert(c, own.get(key, NIL), arg) for key, arg in zip(to.keys, to.args, strict=True))
    return (*(slot for part in parts for slot in part.slots), value.slots[-1])


@converts("Instance", "SharedInstance")
def _from_an_earlier_round(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return fields.on_heap(c, value).slots

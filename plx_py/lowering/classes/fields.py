"""Instance variables, class variables and globals.

An object stays a value in slots for as long as nothing could tell: it is not changed after
`initialize`, holds none of its own class, and is not asked for its identity. Otherwise all objects
of its class are handles, and each field is a cell.
"""

from __future__ import annotations

from functools import reduce

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.classes import lending
from plx_py.lowering.classes.model import (
    Building,
    Class,
    classes_of,
    home,
    named_by,
    put_on_heap,
    world,
)
from plx_py.lowering.control import variables
from plx_py.lowering.heap import events
from plx_py.lowering.heap.cells import Cell
from plx_py.lowering.heap.shared import counter, next_number
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact, Note
from plx_py.lowering.state.flow import State, Variable
from plx_py.lowering.state.values import NIL, Value, boolean, literal, member
from plx_py.syntax import mentions
from plx_py.types import Kind

FROZEN = "%frozen"
NOTES_WHAT_IS_SET: Fact[()] = Fact()
"""Something asks which instance variables an object has, as the default `inspect` does."""
_SURELY_SET: Note[Cell, None] = Note()


def class_number(c: Context, handle: ir.Expr) -> ir.Expr:
    return ir.Index(counter(c, "classes", f"{ir.INTEGER}[]"), handle)


def current(c: Context) -> Value:
    """`self`, which may be a Building."""
    this = home(c).this
    return variables.read(c, this) if isinstance(this, Variable) else this


def on_heap(c: Context, value: Value) -> Value:
    """An object as a handle."""
    if value.kind != Kind.INSTANCE:
        return value
    building = value.type.detail_as(Building)
    if building and building.handle:
        checkpoint(c, building)
        return building.handle
    [klass] = classes_of(c, value.type)
    put_on_heap(c, klass)
    c.facts.changed = True  # This round's code is dropped.
    return Value(
        types.handle(Kind.SHARED, klass).but(nil=value.type.nil), (build.null(ir.INTEGER),)
    )


def whole(c: Context, value: Value) -> Value:
    """An object that other code may see. One that is being built must then be on the heap."""
    return on_heap(c, value) if isinstance(value.type.detail, Building) else value


def is_set(c: Context, building: Building, name: str) -> bool:
    state = c.env.get(building.variables[name]) if name in building.variables else None
    return state is not None and not state.nil


def checkpoint(c: Context, building: Building) -> None:
    klass = building.klass
    assigned = frozenset(name for name in building.variables if is_set(c, building, name))
    before = klass.definite
    klass.definite = assigned if before is None else before & assigned
    c.facts.changed |= klass.definite != before


def may_be_unset(klass: Class, name: str) -> bool:
    return name in klass.early or (klass.definite is not None and name not in klass.definite)


def cell_of(c: Context, classes: list[Class], name: str) -> Cell:
    for klass in classes:
        if name not in klass.fields:
            klass.fields[name] = Cell(name, klass)
            c.facts.changed = True
        if may_be_unset(klass, name):
            klass.fields[name].admit(c, types.NIL)
    return reduce(lambda a, b: a.merge(c, b), (klass.fields[name] for klass in classes))


def _located(c: Context, this: Value, name: str) -> tuple[Cell, ir.Expr]:
    building = this.type.detail_as(Building)
    handle = building.handle if building and building.handle else on_heap(c, this)
    index = c.cheap(handle.slots[0], ir.INTEGER, "handle")
    return cell_of(c, classes_of(c, this.type), name), index


def _check_object(c: Context, this: Value) -> None:
    if this.kind not in types.OBJECTS:
        raise c.refuse(
            f"{this.type.class_name} cannot have instance variables",
            hint="Use a local variable, or a class of your own that holds the value.",
        )


def read(c: Context, this: Value, name: str) -> Value:
    if this.kind == Kind.CLASS:
        return read_static(c, named_by(c, this.type), name)
    _check_object(c, this)
    building = this.type.detail_as(Building)
    if building and not building.handle:
        return variables.read(c, building.variables[name]) if name in building.variables else NIL
    if building and not is_set(c, building, name) and name not in building.klass.early:
        building.klass.early.add(name)
        c.facts.changed = True
    if building or this.kind == Kind.SHARED:
        cell, index = _located(c, this, name)
        events.note(c, "read", cell)
        return cell.read(c, index)
    keys = this.type.keys
    return member(c, c.settle(this), keys.index(name)) if name in keys else NIL


def write(c: Context, this: Value, name: str, value: Value) -> None:
    if this.kind == Kind.CLASS:
        write_static(c, named_by(c, this.type), name, value)
        return
    _check_object(c, this)
    building = this.type.detail_as(Building)
    if building and not building.handle and name in building.variables:
        if _is_noted(c, name) or is_set(c, building, FROZEN):
            put_on_heap(c, building.klass)
        variables.bind(c, building.variables[name], value)
        return
    value = c.settle(value)
    if name[0] != "%" and any(FROZEN in each.fields for each in classes_of(c, this.type)):
        message = f"can't modify frozen {this.type.class_name}"
        c.fail_if(flag(c, this, FROZEN).expr, "FrozenError", message)
    cell, index = _located(c, this, name)
    cell.write(c, value, index)
    if not building:
        events.note_change(c, cell)
        lending.note_change(c, classes_of(c, this.type))
    if building and name in building.variables:
        c.set_state(building.variables[name], State(frozenset(), nil=False))
    if _is_noted(c, name):
        write(c, this, f"%set{name}", literal(True))
    if name[0] == "@" and c.facts.knows(NOTES_WHAT_IS_SET):
        for klass in classes_of(c, this.type):
            _give_rank(c, index, klass, rank(c, klass, name))


def _give_rank(c: Context, handle: ir.Expr, klass: Class, rank: ir.Expr) -> None:
    its_own = ir.Op("=", class_number(c, handle), build.integer(klass.number))
    give = c.statements(lambda: c.assign(rank, next_number(c, counter(c, "ranks"))))
    c.emit(ir.If(c.line, build.both(ir.Unary("IS NULL", rank), its_own), give))


def rank(c: Context, klass: Class, name: str) -> ir.Expr:
    """Ruby 3.1 lists instance variables in the order in which their class first set each."""
    return counter(c, f"rank_{klass.number}_{name[1:]}")


def _is_noted(c: Context, name: str) -> bool:
    return name[0] in "@$" and (
        name in c.derived(mentions.tested) or c.facts.knows(NOTES_WHAT_IS_SET)
    )


def flag(c: Context, this: Value, name: str) -> Value:
    """Whether a field of the compiler's own is true."""
    if this.kind == Kind.INSTANCE and not isinstance(this.type.detail, Building):
        this = on_heap(c, this)
    value = convert(c, read(c, this, name), types.BOOLEAN)
    return boolean(ir.Unary("IS TRUE", value.expr))


def has(c: Context, this: Value, name: str) -> Value:
    """Whether an instance variable has been assigned."""
    if not _is_noted(c, name):
        c.facts.learn(NOTES_WHAT_IS_SET)
    return flag(c, this, f"%set{name}")


def static(klass: Class, name: str) -> Cell:
    return klass.statics.get(name) or klass.statics.setdefault(name, Cell(name, klass.meta))


def read_static(c: Context, klass: Class, name: str) -> Value:
    cell = static(klass, name)
    if cell not in c.notes(_SURELY_SET):
        cell.admit(c, types.NIL)
    events.note(c, "read", cell)
    return cell.read(c)


def write_static(c: Context, klass: Class, name: str, value: Value) -> None:
    cell, point, frame = static(klass, name), c.point, c.frame
    cell.write(c, value)
    klass.assigned[name] = None
    if name[0] != "%":
        events.note_change(c, cell)
    plain = frame.scope is frame.method_scope and not frame.pinned
    if plain and not (point.conditional or point.loops or point.protected):
        c.notes(_SURELY_SET)[cell] = None
    if _is_noted(c, name):
        write_static(c, klass, f"%set{name}", literal(True))


def holder_of(c: Context, name: str) -> Class:
    """The class that has a global or a class variable."""
    if name[0] == "$":
        return world(c).main
    nesting = [klass for klass in home(c).nesting if klass.attached is None]
    if not nesting:
        raise c.refuse(
            "class variable access from toplevel",
            sqlstate=diagnostics.SYNTAX_ERROR,
            hint="Use it inside its class.",
        )
    return next((each for each in nesting[0].ancestors[::-1] if name in each.assigned), nesting[0])

"""Reading and assigning locals.

A variable normally holds a copy. If that could show, because the object is changed through one
name and read through another, the assignment is tried again as an alias of its source. If neither
gives Ruby's answer, the body is refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from plx_py import diagnostics, ir, limits, types
from plx_py.ir import build
from plx_py.lowering.state import alternatives, flow
from plx_py.lowering.state.context import Change, Context, new_slot
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Def, Env, Stale, State, Variable
from plx_py.lowering.state.sharing import NOTHING, Path, Shares, bounded, covers, through
from plx_py.lowering.state.values import NIL, Place, Step, Value, descend, is_nil
from plx_py.types import Kind, Type

_CAPTURED: Fact[Variable] = Fact()
"""A lambda uses the local after its scope has ended."""
_READ_UNSET: Fact[Variable] = Fact()
"""The local may be read before it is assigned, and so must be set to nil."""
_NEEDS_STORAGE: Fact[Def] = Fact()
"""A read needs the variable itself, and not only the value that this assignment gave it."""
CHANGED_AFTER_STORE: Fact[Variable] = Fact()
"""The local was put in a collection, and its object is changed afterwards."""
NEVER_IN_PLACE: Fact[()] = Fact()
"""In the general model, a change went unseen, so even an object with one name goes on the heap."""
_RETHOUGHT: Fact[Variable] = Fact()
"""In the general model, the variable has been found stale."""
_UNBOXED = re.compile(r"plruby\.\w+_list(?:[4-9]|\d\d)").match
"""sql/helpers/03_lists.sql has no type for an Array this deep."""
_DEEPEST_TYPE = 12


def storage(variable: Variable, type: Type) -> tuple[ir.Expr, ...]:
    """The plpgsql variables that hold this local while it has this type."""
    slots = variable.storage.get(type.slots)
    if slots is None:
        names = slot_names(variable.name.lstrip("%$~") or "tmp", type)
        slots = variable.storage[type.slots] = tuple(
            new_slot(name, slot, "local" if variable.authored else "temp")
            for name, slot in zip(names, type.slots, strict=True)
        )
    return slots


def slot_names(name: str, type: Type) -> list[str]:
    if len(type.slots) <= 1:
        return [name] * len(type.slots)
    if type.kind == Kind.ARRAY:
        return slot_names(name, type.element)
    if type.kind in (Kind.HASH, Kind.SET):
        names = slot_names(f"{name}_keys", types.array(type.args[0]))
        if type.kind == Kind.HASH:
            names += slot_names(f"{name}_values", types.array(type.args[1]))
            names += slot_names(f"{name}_default", type.args[2])
        return names + [f"{name}_index"] * (len(type.slots) - len(names))
    if type.kind == Kind.UNION:
        parts = (
            slot_names(f"{name}_{arg.class_name.partition(' ')[0].lower()}", arg)
            for arg in type.args
        )
        return [*(slot for part in parts for slot in part), f"{name}_present"]
    keys = (key[1] if isinstance(key, tuple) else key for key in type.keys or range(len(type.args)))
    parts = (
        slot_names(f"{name}_{key}".replace("@", ""), arg)
        for key, arg in zip(keys, type.args, strict=True)
    )
    return [*(slot for part in parts for slot in part), f"{name}_present"]


def declare(c: Context, variables: list[Variable]) -> None:
    """Start the life of a scope's locals, as nil."""
    mark = len(c.live)
    c.revive(variables)
    if not c.point.loops:
        # A scope that runs once may leave its locals to a lambda that outlives it.
        c.live[mark:] = [v for v in variables if not c.facts.knows(_CAPTURED, v)]
    for variable in variables:
        if variable.box:
            variable.box.declare(c)
        variable.reset = c.point.loops > 0
        if variable.reset:
            _clear_indexes(c, variable)
        if variable.unset is not None and c.facts.knows(_READ_UNSET, variable):
            type = variable.declared or c.facts.rely(variable.unset.root(), exactly=False)
            c.assign_all(storage(variable, type), convert(c, NIL, type).slots)


def _clear_indexes(c: Context, variable: Variable) -> None:
    for (_, type), index in variable.indexes.items():
        c.assign(index, build.null(type))


def state_of(c: Context, variable: Variable) -> State:
    if not variable.alive:
        if variable.authored:
            c.facts.learn(_CAPTURED, variable)
        raise c.refuse(
            f'"{variable.name}" is used after the method or block that it belongs to has ended',
            hint="Pass it to the lambda as an argument.",
        )
    state = c.env.get(variable)
    if state is None:
        if variable.hidden:
            raise rethink(c, variable, Stale(variable, ()))
        state = flow.unset_state(variable)
    if state.stale is not None:
        refusal = rethink(c, variable, state.stale)
        if not c.facts.changed:
            raise refusal
        # This round will be repeated, and may as well find what else needs rethinking.
        state = c.env[variable] = state._replace(stale=None)
    return state


def rethink(c: Context, variable: Variable, stale: Stale) -> diagnostics.Diagnostic:
    """Switch an assignment between copy and alias for the next round; else this refusal stands."""
    if c.general and not c.facts.knows(_RETHOUGHT, variable):
        c.facts.learn(_RETHOUGHT, variable)
        c.facts.forget_loops()  # It may have been an alias only in an earlier round.
    elif c.general:
        c.facts.learn(NEVER_IN_PLACE)
        if c.facts.changed:
            c.facts.forget_loops()
    for suspect in stale.suspects:
        if suspect.flipped_in == c.facts.round:
            break
        if suspect.flips < 2 and suspect.source is not None:
            way = (suspect.variable, suspect.aliased)
            for sibling in {d for d in stale.suspects if (d.variable, d.aliased) == way}:
                if sibling.source is not None:
                    c.facts.flip(sibling)
            break
    else:
        if stale.changed.authored and not c.facts.knows(CHANGED_AFTER_STORE, stale.changed):
            c.facts.learn(CHANGED_AFTER_STORE, stale.changed)
            c.facts.forget_loops()
    named = variable.authored and variable is not stale.changed
    return c.refuse(
        f'"{variable.name}" may share an object that was changed through another name'
        if named
        else "this object may have been changed through another name",
        detail="SQL copies values where Ruby shares them, so the change would not show here.",
        hint="Use .dup where a copy is meant, or make every change through one variable.",
    )


def stored(c: Context, variable: Variable, state: State) -> Value:
    """A variable's own storage, whose slots are assignable."""
    for assignment in state.defs:
        if assignment.skipped:
            c.facts.learn(_NEEDS_STORAGE, assignment)
    type = variable.declared
    if type is None:
        web = c.facts.web(state.defs)
        type = c.facts.rely(web, exactly=True)
        if web.clash and variable.authored:
            raise no_common_type(c, f'"{variable.name}"', web.clash)
    if variable.unset in state.defs and (variable.reset or types.UNTYPED_SQL in type.slots):
        c.facts.learn(_READ_UNSET, variable)
    type = type.or_nil if state.nil else type.not_nil
    if type is types.NEVER:
        c.impossible()
    return Value(type, storage(variable, type))


def no_common_type(c: Context, what: str, clash: tuple[Type, Type]) -> diagnostics.Diagnostic:
    first, second = (type.class_name for type in clash)
    return c.refuse(
        f"{what} may be {first} or {second} here, and no SQL type holds both",
        sqlstate=diagnostics.TYPE_MISMATCH,
        hint="Convert one of them, as with .to_s, or use two variables.",
    )


def read(c: Context, variable: Variable) -> Value:
    if variable.box:
        return variable.box.read(c)
    state = state_of(c, variable)
    if state.place is not None:
        root = state.place.root
        if not root.alive or (root.hidden and root not in c.env):
            raise rethink(c, variable, Stale(variable, flow.in_order(state.defs)))
        value = read_place(c, state.place)
        if state.nil and (index := state.place.first_index) is not None:
            present = ir.Unary("IS NOT NULL", index)
            value = value.but(value.type.or_nil, tuple(build.case(present, s) for s in value.slots))
    elif state.value is not None and state.value.stable:
        value = state.value.but()
        value.stable = False
    else:
        value = stored(c, variable, state)
        value.known = None if value.type.indirect else state.value
    if value.type.nil and not state.nil:
        value.type = value.type.not_nil
        if value.type is types.NEVER:
            c.impossible()
    if value.type.mutable:
        value.shares = state.shares | {((), variable, ())}
    value.place = state.place or Place(variable)
    if state.excluded and value.kind in (Kind.UNION, Kind.SHARED):
        value = alternatives.restrict(c.settle(value), state.excluded)
        if value.type is types.NEVER:
            c.impossible()
    value.variable = variable
    return value


def read_place(c: Context, place: Place) -> Value:
    value = read(c, place.root)
    for step in place.steps:
        value = descend(c, convert(c, value, step.view(value.type)), step)
    return value


def type_at(c: Context, place: Place) -> Type:
    return c.probe(lambda: read_place(c, place)).type


def bind(c: Context, variable: Variable, value: Value, *, alias: bool = False) -> None:
    """Assign a variable. `alias` prefers naming the value's place to copying it."""
    if c.general and variable.authored:
        alias = False
        if variable.declared is None and not has_origin(value):
            value = c.general.exposed(c, value, variable.name)
    if variable.box:
        variable.box.write(c, value)
        return
    site = (c.site(), variable)
    assignment = c.facts.defs.get(site)
    if assignment is None:
        assignment = c.facts.defs[site] = Def(len(c.facts.defs) + 1)
        assignment.site = c.here
    assignment.variable = variable
    place = value.place
    if place and (place.root is variable or not place.root.alive or variable.declared):
        place = None
    if c.general and place and not _may_change_in_place(c, value, place):
        place = None
    if place and place.optional and value.type.nil and place.first_index is None:
        place = None
    if place and value.kind == Kind.STRING and not (value.variable or value.type.nil):
        place = None if type_at(c, place).nil else place  # `nil.to_s` is not in nil's place.
    assignment.source = place.root if place else None
    if assignment.alias is not None:
        alias = assignment.alias
    elif alias and place:
        alias = type_at(c, place).layout is value.type.layout
    assignment.aliased = alias and place is not None
    shares = bounded(value.shares)
    shares = bounded(shares | _linked_since(c, shares)) if shares else shares
    if place and alias:
        value = c.settle(value)
        absent = c.freeze(is_nil(value), ir.BOOLEAN) if place.optional else build.FALSE
        place = _own_indexes(c, variable, place)
        if absent != build.FALSE:
            c.emit(ir.If(c.line, absent, c.statements(lambda: _clear_indexes(c, variable))))
        place.root.aliases.add(variable)
        state = State(frozenset((assignment,)), value.type.nil, place=place)
    else:
        state = _store(c, variable, value, assignment)
    if variable in c.env:
        c.changes.append(Change(variable, None, NOTHING, None))
    expire_aliases(c, variable, None)
    c.unlink(variable)
    c.set_state(variable, state)
    link(c, variable, shares)


def _may_change_in_place(c: Context, value: Value, place: Place) -> bool:
    """In the general model, anything else is changed on the heap, and so needs no alias."""
    if not value.type.mutable or value.kind == Kind.INSTANCE:
        return False
    return not (c.facts.knows(NEVER_IN_PLACE) and (place.root.authored or has_origin(value)))


def has_origin(value: Value) -> bool:
    return any(not mine and other and other.origin for mine, other, _ in value.shares)


def _store(c: Context, variable: Variable, value: Value, assignment: Def) -> State:
    known = value.known or value
    constant = value.stable or _is_literal(known)
    held = c.general.bounded(c, value.type) if c.general else value.type
    if held is not value.type:
        value, constant = convert(c, value, held), False
    if held.depth > _DEEPEST_TYPE or any(map(_UNBOXED, held.slots)):
        raise c.refuse(
            f"collections nest more than {limits.COLLECTION_DEPTH} deep here",
            sqlstate=diagnostics.LIMIT_EXCEEDED,
            hint="Keep deeper data in a variable declared as JSON: tree = {} #:: jsonb",
        )
    if variable.declared is None:
        c.facts.contribute(assignment, assignment, value.type)
        assignment.skipped = value.stable and not c.facts.knows(_NEEDS_STORAGE, assignment)
    else:
        constant = assignment.skipped = False
    if not assignment.skipped:
        type = variable.declared or c.facts.rely(assignment.root(), exactly=False)
        c.assign_all(storage(variable, type), convert(c, value, type).slots)
    if value.kind == Kind.NIL:
        _clear_indexes(c, variable)
    constant_value = (value if value.stable else known) if constant else None
    return State(
        frozenset((assignment,)),
        value.type.nil,
        value=constant_value,
        only_nil=value.kind == Kind.NIL,
    )


def _is_literal(value: Value) -> bool:
    if value.parts is not None:
        return all(_is_literal(part.known or part) for part in value.parts)
    return bool(value.type.sql) and isinstance(value.slots[0], ir.Lit)


def _own_indexes(c: Context, variable: Variable, place: Place) -> Place:
    """Keep an alias's indexes in variables of its own, the same ones on every path."""
    steps: list[Step] = []
    for n, step in enumerate(place.steps):
        if step.index is None:
            steps.append(step)
            continue
        key = (n, step.index_type)
        if key not in variable.indexes:
            c.facts.changed = True
            variable.indexes[key] = c.temp(step.index_type, f"{variable.name.lstrip('%')}_at")
        c.assign(variable.indexes[key], step.index)
        steps.append(replace(step, index=variable.indexes[key]))
    return Place(place.root, tuple(steps))


def expire_aliases(c: Context, root: Variable, moved: Path | None) -> None:
    """Mark the aliases whose place may now hold another object: all, or those under a path."""
    for variable in list(root.aliases):
        state = c.env.get(variable)
        if not variable.alive:
            root.aliases.discard(variable)
        elif state is None or state.stale or state.place is None or state.place.root is not root:
            continue
        elif moved is None or covers(moved, state.place.path):
            c.set_state(variable, state._replace(stale=Stale(root, flow.in_order(state.defs))))


def link(c: Context, variable: Variable, shares: Shares) -> None:
    """Record, on both sides, that a variable holds objects that others may hold."""
    linked = NOTHING
    for share in shares:
        mine, other, theirs = share
        if other is None or other.origin:
            linked |= {share}
        elif other is not variable and other.alive and other in c.env:
            linked |= {share}
            state = c.env[other]
            c.set_state(other, state._replace(shares=state.shares | {(theirs, variable, mine)}))
    if linked:
        state = c.env[variable]
        c.set_state(variable, state._replace(shares=state.shares | linked))


def _linked_since(c: Context, shares: Shares) -> Shares:
    """In `a, b = x, x`, the second value was read before `a` came to hold the object too."""
    known = {other for _, other, _ in shares}
    onward = {
        other: [s for s in c.env[other].shares if s[1] and s[1] not in known]
        for other in known
        if other is not None and other in c.env
    }
    return NOTHING.union(
        *(through(share, onward[share[1]]) for share in shares if share[1] in onward)
    )


def narrow(env: Env | None, variable: Variable | None) -> None:
    """Note in `env` that a variable is not nil."""
    state = env.get(variable) if env is not None and variable is not None else None
    if env is not None and variable is not None and state is not None and state.nil:
        env[variable] = state._replace(nil=False)
        if state.place is not None and not state.place.steps:
            narrow(env, state.place.root)


def exclude(env: Env | None, variable: Variable, classes: Iterable[object]) -> None:
    """Note in `env` that a variable has none of these classes."""
    if env is not None and (state := env.get(variable)) is not None:
        env[variable] = state._replace(excluded=state.excluded.union(classes))


def hold(c: Context, value: Value, name: str = "tmp") -> Variable:
    """Keep a value across other code, in a hidden variable."""
    variable = c.hidden(name)
    pass_to(c, variable, value)
    return variable


def pass_to(c: Context, variable: Variable, value: Value) -> None:
    """Bind an argument, copying as little as Ruby's meaning allows."""
    if value.kind == Kind.ENUMERATOR and not variable.authored:
        value = c.settle(value).but()
        value.stable = True
    elif not value.stable and not value.type.mutable and value.variable is None:
        value = c.snapshot(value)
        value.stable = True
    elif _is_literal(value.known or value) and not value.type.mutable:
        value = value.known.but() if value.known and value.known.kind == value.kind else value
        value.stable = _is_literal(value)
    alias = (
        not value.stable and value.variable is not None and not _is_literal(value.known or value)
    )
    bind(c, variable, value, alias=alias or (not variable.authored and not value.stable))

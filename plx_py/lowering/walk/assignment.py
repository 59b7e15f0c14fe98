"""Assignment to every kind of target, and taking an Array apart."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from plx_py import diagnostics, types
from plx_py.ir import build
from plx_py.lowering.control import operands, variables
from plx_py.lowering.objects import arrays, rows
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import NIL, Value, literal, members, tuple_of
from plx_py.lowering.walk import by_class, dispatch, element_aliases, inline
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.sql_mapping import view_of

ASSIGNS_OUTPUTS: Fact[()] = Fact()
"""The body assigns an OUT parameter by name."""
ASSIGNS_FIELDS: Fact[Variable] = Fact()
"""It assigns a field of this one, which therefore starts as a row of NULLs."""
_LONGEST_TUPLE = 12
_SHORT_TUPLE = 4
"""In the general model such an Array stays in slots, where a longer one may go on the heap."""


def local(c: Context, name: str) -> Variable:
    variable = c.frame.scope.find(name)
    assert variable is not None, f"the parser left {name} without a scope"
    return variable


def variable_of(c: Context, target: ast.Local | ast.Const) -> Variable:
    """The variable that assigning to a name sets."""
    if isinstance(target, ast.Local):
        return local(c, target.name)
    if c.general:
        return c.general.constant(c, target.name)
    variable = c.unit.constants.get(target.name)
    if variable is None:
        variable = c.unit.constants[target.name] = Variable(target.name, authored=True)
        variable.constant = True
    variable.alive = True
    return variable


def assign(c: Context, target: ast.Node, value: Value) -> None:
    if c.general and isinstance(target, (ast.Const, ast.Global)):
        c.general.assign(c, target, value)
    elif isinstance(target, (ast.Local, ast.Const)):
        assign_variable(c, target, value)
    elif isinstance(target, ast.Targets):
        _assign_many(c, target, value)
    elif isinstance(target, ast.Call) and target.receiver is not None:
        held = variables.hold(c, value)
        receiver, *args = operands.lower_all(c, (target.receiver, *target.args))
        call_setter(c, target, receiver, [*args, variables.read(c, held)])
    else:
        raise Outgrown


def call_setter(c: Context, target: ast.Call, receiver: Value, args: list[Value]) -> None:
    if receiver.variable and receiver.variable.output and receiver.kind == Kind.COMPOSITE:
        c.facts.learn(ASSIGNS_OUTPUTS)
        c.facts.learn(ASSIGNS_FIELDS, receiver.variable)
    moves = target.name == "[]" and len(args) == 2 and element_aliases.is_changed_later(c, args[1])
    if moves:
        receiver, args[0] = c.settle(receiver), c.snapshot(args[0])
    call = Send(f"{target.name}=", receiver, args, None, True, target)
    call.own = isinstance(target.receiver, ast.Self)
    c.discard(dispatch.dispatch(c, call))
    if moves and args[0].kind != Kind.RANGE:
        element_aliases.after_store(c, receiver, *args)


def assign_variable(c: Context, target: ast.Local | ast.Const, value: Value) -> None:
    variable = variable_of(c, target)
    if variable.constant and variable in c.env:
        raise c.refuse(
            f'"{variable.name}" is a constant and is already set',
            target,
            sqlstate="22005",
            hint="Use another name for the new value.",
        )
    if variable.output:
        c.facts.learn(ASSIGNS_OUTPUTS)
    written = value
    listed = value.kind == Kind.TUPLE and not (c.general and len(value.type.args) <= _SHORT_TUPLE)
    if listed and variable.declared is None and _is_uniform(value.type):
        value = convert(c, value, types.as_array(value.type))
    try:
        variables.bind(c, variable, value)
    except diagnostics.Diagnostic as error:
        if variable.declared is not None and error.sqlstate == diagnostics.TYPE_MISMATCH:
            error.detail = f'"{variable.name}" is declared as {variable.declared.class_name}.'
        raise
    if written.parts is not None:
        element_aliases.alias_locals(c, written, partial(variables.read, c, variable))


def _is_uniform(type: types.Type) -> bool:
    return len({arg.kind for arg in type.args} - {Kind.NIL}) <= 1 and not type.holds(Kind.UNTYPED)


def _assign_many(c: Context, targets: ast.Targets, value: Value) -> None:
    items = targets.items
    rest = next((n for n, item in enumerate(items) if isinstance(item, ast.Splat)), None)
    parts = destructure(c, value, len(items), rest)
    fresh = all(_is_unused(c, item, parts[n + 1 :]) for n, item in enumerate(items))
    held: list[Value | Variable] = []
    for part in parts:
        if fresh:
            held.append(part)
        else:
            held.append(variable := c.hidden("was"))
            variables.bind(c, variable, part)
    for item, source in zip(items, held, strict=True):
        target = item.value if isinstance(item, ast.Splat) else item
        if target is not None:
            assign(c, target, source if isinstance(source, Value) else variables.read(c, source))


def _is_unused(c: Context, target: ast.Node, later: list[Value]) -> bool:
    """Whether assigning to a target leaves the values that follow as they are."""
    if not isinstance(target, ast.Local):
        return False
    variable = local(c, target.name)
    slots = [*variable.indexes.values(), *(s for own in variable.storage.values() for s in own)]
    written = {var for slot in slots for var in build.variables_in(slot)}
    return not any(
        part.variable is variable
        or (part.place is not None and part.place.root is variable)
        or any(not written.isdisjoint(build.variables_in(slot)) for slot in part.slots)
        for part in later
    )


def array_literal(c: Context, items: Sequence[Value]) -> Value:
    """`[a, b]`: a Tuple, unless it is empty or long."""
    if not items:
        return arrays.empty(types.array(types.NEVER))
    value = tuple_of(*items)
    if len(items) > _LONGEST_TUPLE and _is_uniform(value.type):
        return convert(c, value, types.as_array(value.type))
    return value


def destructure(c: Context, value: Value, count: int, rest: int | None) -> list[Value]:
    """The `count` settled parts that `a, *b, c = value` assigns; `rest` is the splat's position."""
    value = c.settle(value)
    if value.type.indirect:
        return _destructure_indirect(c, value, count, rest)
    if value.type.mapped == Kind.ARRAY and (view := view_of(value.type)):
        value = c.settle(convert(c, value, view))
    if value.kind in (Kind.JSON, Kind.OPEN_ROW, Kind.UNTYPED, Kind.COMPOSITE):
        value = c.settle(dispatch.send(c, value, "__spread"))
    if value.kind == Kind.ARRAY:
        return _destructure_array(c, value, count, rest)
    value = rows.listed(c, value, checked=rest is not None)
    items = members(c, value) if value.kind in (Kind.TUPLE, Kind.ROW) else [value]
    if rest is None:
        return (items + [NIL] * count)[:count]
    if value.type.nil and value.kind in (Kind.TUPLE, Kind.ROW):
        whole = convert(c, tuple_of(*items), types.as_array(types.tuple_of(*value.type.args)))
        return _destructure_array(c, c.settle(whole), count, rest)
    after = count - rest - 1
    items += [NIL] * (rest + after - len(items))
    end = len(items) - after
    return [*items[:rest], array_literal(c, items[rest:end]), *items[end:]]


def _destructure_indirect(c: Context, value: Value, count: int, rest: int | None) -> list[Value]:
    def parts(member: Value) -> Value:
        if member.kind == Kind.SHARED_ARRAY and rest is None:
            return tuple_of(*(dispatch.send(c, member, "[]", literal(n)) for n in range(count)))
        if member.type.indirect:
            member = c.settle(dispatch.send(c, member, "__listed"))
        return tuple_of(*destructure(c, member, count, rest))

    return members(c, c.settle(by_class.split(c, value, parts, void=False)))


def _destructure_array(c: Context, array: Value, count: int, rest: int | None) -> list[Value]:
    leading = count if rest is None else rest
    parts = [arrays.element(c, array, build.integer(n + 1)) for n in range(leading)]
    if rest is None:
        return parts
    after = count - rest - 1
    names = {"items": array, "skip": literal(rest), "keep": literal(after)}
    source = "all = items || []; all[skip, [all.length - skip - keep, 0].max] || []"
    parts.append(c.settle(inline.ruby(c, source, names)))
    for n in range(after):
        source = "all = items || []; all[[all.length - keep, skip].max + n]"
        parts.append(c.snapshot(inline.ruby(c, source, names | {"n": literal(n)})))
    return parts

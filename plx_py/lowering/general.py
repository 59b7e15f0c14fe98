"""The general model, as the walk sees it. `state.general.General` says what each function does."""

from __future__ import annotations

from importlib import import_module

from plx_py import ir, types
from plx_py.lowering.classes import (
    boundary,
    closures,
    constants,
    core_calls,
    lending,
    lookup,
    names,
    raising,
    refinements,
    sends,
)
from plx_py.lowering.classes.model import classes_of, is_own, named_by, world
from plx_py.lowering.heap import origins, recycling, shared
from plx_py.lowering.routines import machines
from plx_py.lowering.routines.assembly import READS_QUERIES_WHOLE
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import by_class, dispatch
from plx_py.syntax import ast
from plx_py.types import Kind, Type
from plx_py.types.kinds import CLASSES

import_module("plx_py.lowering.classes.declarations")

call_self = sends.call_self
defines = sends.defines
constant = constants.variable
own_block = closures.own_block
kept = closures.kept
rescued = raising.rescued
raise_again = raising.raise_again
plain = boundary.plain
lent = lending.lent
exposed = origins.exposed
claim = origins.claim
bounded = origins.bounded
sealed = machines.sealed
round_of = recycling.round_of

_ASK_THE_CLASS = frozenset(
    "respond_to? send __send__ public_send method frozen? equal? object_id instance_of?".split()
)
_UNKNOWN = (Kind.JSON, Kind.UNTYPED)


def call(c: Context, call: Send) -> Value | None:
    receiver, name = call.receiver, call.name
    type, added = receiver.type, name in world(c).reopened
    if name in world(c).refined and (value := refinements.call(c, call)) is not None:
        return value
    if (first := lookup.FIRST.get(name)) and (value := first(c, call)) is not None:
        return value
    for operators, operate in lookup.OPERATORS if len(call.args) == 1 else ():
        if name in operators and (value := operate(c, call)) is not None:
            return value
    own = is_own(type)
    by_its_class = added or own or type.indirect or name in _ASK_THE_CLASS
    if type.kind == Kind.UNION or (type.nil and type.slots and by_its_class):
        return _split(c, call, added=added)
    if own:
        return sends.to_object(c, call)
    if added and not (c.frame.scope.library and call.own) and (value := _added(c, call)):
        return value
    if (
        type.kind == Kind.CLASS
        and type.name != "Kernel"
        and (value := sends.to_core_class(c, call))
    ):
        return value
    if name in lookup.ANY.entries and (type.kind not in types.ROWS or name[0] == "_"):
        return core_calls.in_tables(c, [lookup.ANY], call)
    if type.kind in (Kind.ENUMERATOR, Kind.LAZY) and name in table(f"#{type.kind}").entries:
        return core_calls.in_tables(c, [table(f"#{type.kind}")], call)
    walks = type.kind == Kind.QUERY and call.block and not c.frame.scope.library
    if walks and c.facts.knows(READS_QUERIES_WHOLE):
        return dispatch.dispatch(c, call.but(receiver=dispatch.send(c, receiver, "to_a")))
    return core_calls.call(c, call)


def _split(c: Context, call: Send, *, added: bool) -> Value:
    if call.receiver.kind != Kind.UNION and not (added or call.name in lookup.ANY.entries):
        return dispatch.split_on_nil(c, call)
    call = dispatch.settled(c, call)
    return by_class.split(
        c,
        call.receiver,
        lambda one: dispatch.dispatch(c, call.but(receiver=one)),
        void=call.void,
    )


def _added(c: Context, call: Send) -> Value | None:
    receiver = call.receiver
    if receiver.kind in _UNKNOWN:
        return sends.added_to_unknown(c, call)
    method = sends.added_to_core(c, call)
    return sends.of_program(c, method, call) if method else None


def assign(c: Context, target: ast.Node, value: Value) -> None:
    if isinstance(target, ast.Const):
        constants.assign(c, target, value)
    elif isinstance(target, ast.Global):
        names.assign(c, target, value)


def constant_named(c: Context, name: str) -> Variable | None:
    found = constants.find(c, ast.Const(c.point.at, c.point.at, name))
    return found if isinstance(found, Variable) else None


def block_of(c: Context, value: Value) -> Block | None:
    every = [each for member in types.members(value.type) for each in classes_of(c, member)]
    if not all(each.is_a("Proc") for each in every):
        value = dispatch.send(c, value, "to_proc")
    return closures.as_block(c, value)


def is_a(c: Context, type: Type, klass: Type) -> bool | None:
    wanted = named_by(c, klass)
    if is_own(type) or type.kind == Kind.CLASS:
        answers = {wanted in each.ancestors for each in classes_of(c, type)}
        return answers.pop() if len(answers) == 1 else None
    if type.kind == Kind.BOOLEAN:
        return (
            None
            if wanted.name in ("TrueClass", "FalseClass")
            else wanted.name in ("Object", "Kernel")
        )
    if type.kind in CLASSES and not (type.mixed and type.kind != Kind.INTEGER):
        return wanted in classes_of(c, type)[0].ancestors or (
            wanted.core and wanted.name in CLASSES[type.kind]
        )
    if type.kind == Kind.ERROR:
        elsewhere = wanted.module and not wanted.core
        return (
            None if wanted.is_a("Exception") or elsewhere else wanted.name in ("Object", "Kernel")
        )
    return None if wanted.core else False


def key_text(c: Context, value: Value) -> ir.Expr:
    return c.settle(dispatch.as_text(c, dispatch.send(c, value, "__key"))).expr


def cursor(c: Context) -> Value:
    return Value(types.INT4, (shared.next_number(c, shared.counter(c, "cursors"), "cursor"),))

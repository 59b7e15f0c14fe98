"""`refine` and `using`. A refinement is seen by the calls that are written in a stretch of text."""

from __future__ import annotations

from plx_py import types
from plx_py.lowering.classes import core_calls, declarations, sends
from plx_py.lowering.classes.model import Class, Method, classes_of, is_own, named_by, world
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Note
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import by_class, dispatch, inline
from plx_py.types import Kind

_REFINED: Note[Class, dict[Class, Class]] = Note()
"""For each module, the classes that it refines, with a module that holds the new methods."""
_ACTIVE: Note[range, list[Class]] = Note()


@table("#Module").python("refine", "(Class subject) {}")
def _refine(c: Context, call: Send) -> Value:
    module, subject = named_by(c, call.receiver.type), named_by(c, call.args[0].type)
    if not subject.core:
        raise c.refuse("only Ruby's own classes can be refined", hint="Reopen the class.")
    holder = declarations.new_class(c, (module, subject), f"#<refinement:{subject.name}>", None)
    c.notes(_REFINED).setdefault(module, {})[subject] = holder
    if isinstance(call.block, inline.Closure):
        c.notes(_ACTIVE)[range(call.block.node.start, call.block.node.end)] = [module]
    declarations.run_as_body(c, holder, call)
    for name in holder.methods:
        declarations.check_name(c, subject, name)
        world(c).refined.add(name)
    return holder.value


@table("#Main").python("using", "(Class module)")
@table("#Module").python("using", "(Class module)")
def _using(c: Context, call: Send) -> Value:
    declarations.check_certain(c, "use a refinement")
    around = c.frame.scope.node
    stretch = range(c.point.at, around.end if around else c.point.at)
    c.notes(_ACTIVE)[stretch] = named_by(c, call.args[0].type).ancestors[::-1]
    return call.receiver


def _holders(c: Context, name: str) -> dict[Class, Class]:
    """The classes that have a refined method of this name here."""
    modules = (m for stretch, own in c.notes(_ACTIVE).items() if c.point.at in stretch for m in own)
    pairs = (pair for module in modules for pair in c.notes(_REFINED).get(module, {}).items())
    return {subject: holder for subject, holder in pairs if name in holder.methods}


def find(c: Context, type: types.Type, name: str) -> Method | None:
    """For a value of one class, unless a method of its own comes first."""
    holders, klass = _holders(c, name), classes_of(c, type)[0]
    tables = [] if is_own(type) else core_calls.plain_tables(type)
    for each in klass.ancestors:
        if each in holders:
            return holders[each].methods[name]
        in_tables = (own for own in tables if each is klass and own.name != "Enumerable")
        if name in each.methods or any(name in own.entries for own in in_tables):
            return None
    return None


def call(c: Context, call: Send) -> Value | None:
    receiver = call.receiver
    if (call.own and c.frame.scope.library) or not (holders := _holders(c, call.name)):
        return None
    if receiver.kind == Kind.UNION or (receiver.type.nil and receiver.slots):
        call = dispatch.settled(c, call)
        return by_class.split(
            c,
            call.receiver,
            lambda one: dispatch.dispatch(c, call.but(receiver=one)),
            void=call.void,
        )
    if receiver.kind in (Kind.JSON, Kind.UNTYPED):
        return sends.by_owners(
            c, call, lambda klass: not holders.keys().isdisjoint(klass.ancestors)
        )
    method = find(c, receiver.type, call.name)
    return sends.of_program(c, method, call) if method else None

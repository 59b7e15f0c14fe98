"""`Enumerator.new`, and the other calls of `new` that the general model answers itself."""

from __future__ import annotations

from collections.abc import Hashable

from plx_py import types
from plx_py.frozen import frozen
from plx_py.library._general.values import hashes
from plx_py.lowering.classes import closures
from plx_py.lowering.classes.lookup import first
from plx_py.lowering.classes.model import is_own
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Note
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, compound
from plx_py.lowering.walk import calls, dispatch, parameters
from plx_py.types import Kind
from plx_py.types.details import Detail

YIELDER = table(Kind.YIELDER)
_BLOCKS: Note[Hashable, Block] = Note()


@frozen
class _Site(Detail):
    """Where the block is noted that a Yielder gives its values to."""

    site: Hashable


@first("new")
def _new(c: Context, call: Send) -> Value | None:
    name = (
        ""
        if is_own(call.receiver.type) or call.receiver.kind != Kind.CLASS
        else call.receiver.type.name
    )
    if name == "Enumerator" and call.block:
        args = [closures.kept(c, call.block), c.snapshot(call.args[0]) if call.args else NIL]
        return dispatch.enumerator(c, Send("__generate", call.receiver, args))
    return (
        hashes.new_hash(c, call)
        if name == "Hash" and len(call.args) + bool(call.block) == 1
        else None
    )


@table("Enumerator.").python("__generate", "(Any source, Any size) {}", keeps="source size")
def _generate(c: Context, call: Send) -> Value:
    site = _Site(c.site())
    c.notes(_BLOCKS)[site] = call.yields
    yielder = compound(types.make(Kind.YIELDER, detail=site), ())
    yielder.stable = True
    return dispatch.send(c, call.args[0], "call", yielder, void=call.void)


@YIELDER.raw("<< yield call __yield")
def _give(c: Context, call: Send) -> Value:
    block = c.notes(_BLOCKS)[call.receiver.type.detail]
    if call.name == "<<" and len(call.args) != 1:
        raise parameters.wrong_count(c, len(call.args), 1, 1)
    value = calls.yield_to(c, block, call)
    if call.name == "<<":
        c.discard(value)
    return call.receiver if call.name == "<<" else value


YIELDER.ruby("to_proc", "()", "self")
table("Enumerator::Lazy.").ruby(
    "new",
    "(Any source, Any size = nil) {}",
    "Enumerator.new(size) { |out| source.each { |x| yield out, x } }.lazy",
)

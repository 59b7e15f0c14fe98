"""Enumerators: a call that is kept until its block is known, and lazy chains of them."""

from __future__ import annotations

from collections.abc import Hashable

from plx_py import types
from plx_py.frozen import frozen
from plx_py.library.array import growing_rows
from plx_py.library.kernel.primitives import refuse_stop_iteration
from plx_py.lowering.state.blocks import Block, RubyBlock
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact, Memo
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, members, tuple_of
from plx_py.lowering.walk import dispatch, inline
from plx_py.syntax import mentions
from plx_py.types import Kind

_YIELDS_SEVERAL: Fact[Hashable] = Fact()
"""The program's own code gives an Enumerator several values at once."""
_BLOCKS: Memo[Hashable, Block] = Memo()
ENUMERATOR, LAZY = table("Enumerator"), table("Lazy", "Enumerable")
_SPREADING = "map collect flat_map collect_concat filter_map any? all? none? one? count"
_SPREADING += " find_index take_while uniq to_h"
"""These yield what the Enumerator yields as it is, where the others make one Array of it."""


@frozen
class _Packing(Block):
    """Gives a block of the library's one Array for several values."""

    block: Block
    source: Hashable
    gives_nil: bool

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        if len(args) > 1 and c.general:
            c.facts.learn(_YIELDS_SEVERAL, self.source)
        items = args if len(args) < 2 else [tuple_of(*args)]
        value = self.block.call(c, *items, void=void or self.gives_nil)
        if self.gives_nil:
            c.discard(value)
        return NIL if self.gives_nil else value


@frozen
class _Spreading(Block):
    """Undoes `_Packing`, for a block that would otherwise take the whole Array."""

    block: Block

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        items = members(c, c.settle(args[0])) if args[0].kind == Kind.TUPLE else args
        return self.block.call(c, *items, void=void)


def _source_of(type: types.Type) -> Hashable:
    return (
        type.name,
        *(arg.class_name for arg in type.args),
        *(arg.detail for arg in type.args if arg.kind == Kind.INSTANCE),
    )


def yields_several(c: Context, type: types.Type) -> bool:
    if c.facts.knows(_YIELDS_SEVERAL, _source_of(type)):
        return True
    if type.name in ("each_with_index", "each_with_object", "with_index", "with_object"):
        return True
    sifts = type.name in ("select", "filter", "reject", "select!", "reject!", "delete_if")
    return sifts and type.args[0].kind in (Kind.HASH, Kind.SHAPE)


@ENUMERATOR.intercepts
def _intercept(c: Context, call: Send) -> Value | None:
    receiver, block = call.receiver, call.block
    if receiver.kind == Kind.ENUMERATOR and call.name == "with_index":
        return growing_rows.with_index(c, call)
    several = receiver.kind == Kind.ENUMERATOR and yields_several(c, receiver.type)
    if several and call.name in ("index_by", "index_with", "pluck", "pick", "many?"):
        raise c.refuse(
            f"{call.name} would see only the first of the values that this Enumerator yields",
            hint="Call to_a first, or use to_h with a block.",
        )
    own = isinstance(block, inline.Closure) and block.scope.library
    if several and block and not own and block.arity < 2 and call.name in _SPREADING.split():
        call.block = block if isinstance(block, _Spreading) else _Spreading(block)
    return None


def _resume(c: Context, call: Send, block: Block) -> Value:
    receiver, *args = dispatch.kept_call(c, call.receiver)
    name = call.receiver.type.name
    keywords = name == "step" and bool(args) and args[-1].kind == Kind.SHAPE
    return dispatch.dispatch(c, Send(name, receiver, args, block, call.void, keywords=keywords))


@ENUMERATOR.python("each", "() {}")
def _each(c: Context, call: Send) -> Value:
    block = call.yields
    authored = isinstance(block, inline.Closure) and not block.scope.library
    type = call.receiver.type
    packed = block if authored else _Packing(block, _source_of(type), type.name == "__generate")
    result = _resume(c, call, packed)
    counts = type.name in ("step", "%") and not any(
        map(type.args[0].holds, (Kind.STRING, Kind.DATE))
    )
    if counts and not call.void and not c.frame.scope.library:
        c.discard(result)
        return call.receiver  # An ArithmeticSequence gives itself.
    return result


_WITH_INDEX = "i = (offset || 0) - 1; each { |x| i += 1; yield x, i }"
_WITH_BOTH = "i = (offset || 0) - 1; source.each { |x| i += 1; yield [x, memo], i }; memo"


@ENUMERATOR.python("with_index", "(Integer? offset = 0) {}")
def _with_index(c: Context, call: Send) -> Value:
    names = {"self": call.receiver, "offset": call.args[0]}
    if call.receiver.type.name != "each_with_object":
        return inline.ruby(c, _WITH_INDEX, names, call.block, void=call.void)
    # The memo goes straight to the block, where a pair kept in a variable would hold a copy.
    source, memo = dispatch.kept_call(c, call.receiver)
    names = {"source": source, "memo": memo, "offset": call.args[0]}
    return inline.ruby(c, _WITH_BOTH, names, call.block, void=call.void)


ENUMERATOR.ruby("each_with_index", "() {}", "i = -1; each { |x| i += 1; yield x, i }")
ENUMERATOR.ruby("with_object", "(Any memo) {}", "each { |x| yield x, memo }; memo")
for _table in (ENUMERATOR, LAZY):
    _table.refuse("feed next_values peek_values", "Use to_a, and an index or shift.")
    _table.refuse("inspect to_s", "Call to_a first.")
table("Enumerator.").ruby(
    "__produce", "(Any first, Any step) {}", "x = first; loop { yield x; x = step.call(x) }"
)
table("Enumerator.").ruby(
    "__produce_until",
    "(Any first, Any step) {}",
    "x = first; loop { yield x; begin; x = step.call(x); rescue StopIteration; break; end }",
)
table("Enumerable").ruby("chain", "(Any other)", "__chained(other)")
table("Enumerable").ruby(
    "__chained", "(Any other) {}", "each { |x| yield x }; other.each { |x| yield x }; self"
)
ENUMERATOR.ruby("+", "(Any other)", "chain(other)")


def for_later(c: Context, block: Block) -> Value:
    if c.general and isinstance(block, RubyBlock):
        return c.general.kept(c, block)
    if isinstance(block, inline.Closure):
        return inline.proc_value(inline.detached(block, strict=False))
    # A type must be the same in every round, and so must the block that it names.
    return inline.proc_value(c.memo(_BLOCKS).setdefault(c.site(), block))


@table("Enumerator.").python("produce", "(Any first) {}", keeps="first")
def _produce(c: Context, call: Send) -> Value:
    if c.general and "StopIteration" in c.derived(mentions.raised):
        return dispatch.enumerator(
            c, Send("__produce_until", call.receiver, [call.args[0], for_later(c, call.yields)])
        )
    refuse_stop_iteration(c, call)
    args = [call.args[0], for_later(c, call.yields)]
    return dispatch.enumerator(c, Send("__produce", call.receiver, args))

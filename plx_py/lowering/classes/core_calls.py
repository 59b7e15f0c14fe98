"""Calls of the library's methods whose operands are Unions, handles or objects.

The library's Ruby takes them as they come. Its Python and SQL know only plain values, so a Union is
split first, and a shared collection is copied into slots, and back if it was changed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from plx_py import ir, types
from plx_py.lowering.classes import lending, printing
from plx_py.lowering.control import branches, variables
from plx_py.lowering.heap import contents
from plx_py.lowering.heap.cells import region_of
from plx_py.lowering.heap.shared import check_not_frozen
from plx_py.lowering.routines import machines
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import MODERN, Entry, Param, Send, Table, table, tables_of
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import by_class, dispatch
from plx_py.types import Kind, Type

_SQLS_OWN = (*types.ROWS, Kind.JSON, Kind.UNTYPED, Kind.CURSOR)
NESTED = frozenset(
    "inspect to_s == <=> flatten join to_json eql? as_json deep_merge deep_dup".split()
)
"""These call themselves on each element, which may be a collection of the same region."""
_PASSING = frozenset(
    ("dig", "lazy", "pluck", "pick", "zip", "inject", "reduce", "!=", "===", "try", "try!")
)
"""The Python of these only calls other methods of its receiver."""
_CHANGING = frozenset("concat clear delete_if keep_if fill insert update".split())
_KNOW_BIG = frozenset(
    "[] []= store fetch delete key? has_key? include? member? index find_index == eql? "
    "format sprintf % puts print warn << push __add_floats".split()
)
_PLAIN = {
    Kind.SHARED_ARRAY: types.array(types.NEVER),
    Kind.SHARED_HASH: types.hash_of(types.NEVER, types.NEVER),
    Kind.SHARED_SET: types.set_of(types.NEVER),
    Kind.SHARED_STRING: types.STRING,
}


def plain_tables(type: Type) -> list[Table]:
    """Where the library has a value's methods, those of its view too."""
    viewed = {Kind.TUPLE: Kind.SHARED_ARRAY, Kind.SHAPE: Kind.SHARED_HASH}.get(type.kind, type.kind)
    own = [] if type.kind in _PLAIN else tables_of(type)
    return [*own, *(tables_of(_PLAIN[viewed]) if viewed in _PLAIN else ()), table("Object")]


def _entries(tables: Sequence[Table], call: Send) -> list[Entry]:
    every = [entry for own in tables for entry in own.entries.get(call.name, ())]
    return [entry for entry in every if entry.takes_block == (call.block is not None)] or every


def _takes_any(c: Context, entries: Sequence[Entry], call: Send, n: int) -> bool:
    """Whether each form that the call could mean takes this argument as it is."""
    if any(entry.raw for entry in entries):
        return True
    pairs = [(entry, dispatch.pair_up(c, entry, call)) for entry in entries]
    taken = [
        (entry, param)
        for entry, own in pairs
        for param, value in own or ()
        if value is call.args[n]
    ]
    return bool(taken) and all(_takes(entry, param, call.args[n].kind) for entry, param in taken)


def _takes(entry: Entry, param: Param, kind: Kind) -> bool:
    if param.kinds:
        return kind in param.kinds or (
            entry.ruby is not None and dispatch.takes_handle(param, kind)
        )
    return entry.ruby is not None or entry.stores(param)


def _needs_care(arg: Value, call: Send) -> bool:
    if arg.kind == Kind.BIG:
        return call.name not in _KNOW_BIG or call.receiver.kind in (
            Kind.RANGE,
            Kind.UNTYPED,
            *types.ROWS,
        )
    return arg.type.indirect and arg.kind not in types.OBJECTS


def _with_arguments(
    c: Context, call: Send, entries: Sequence[Entry], again: Callable[[Send], Value]
) -> Value | None:
    """The call, once its first argument that the entries cannot take is made plain."""
    for n, arg in enumerate(call.args):
        if not _needs_care(arg, call) or _takes_any(c, entries, call, n):
            continue
        ready = dispatch.settled(c, call)

        def given(value: Value, ready: Send = ready, n: int = n) -> Value:
            return again(ready.on(ready.receiver, [*ready.args[:n], value, *ready.args[n + 1 :]]))

        if arg.kind == Kind.UNION:
            return by_class.split(c, ready.args[n], given, void=call.void)
        if arg.kind == Kind.BIG:
            return given(convert(c, ready.args[n], types.INTEGER))
        # A row or JSON keeps the copy, which a later change would leave behind.
        return given(
            (contents.lend if call.receiver.kind in _SQLS_OWN else contents.load)(c, ready.args[n])
        )
    return None


def in_tables(c: Context, tables: Sequence[Table], call: Send) -> Value:
    """A call that only these tables can take."""
    if value := _with_arguments(c, call, _entries(tables, call), partial(in_tables, c, tables)):
        return value
    match = dispatch.find(c, tables, call)
    return (
        dispatch.apply(c, call, match) if match else dispatch.without_entry(c, call, list(tables))
    )


def call(c: Context, call: Send) -> Value | None:
    """None if the operands are plain. The receiver is no Union, no object, and no nil handle."""
    receiver = call.receiver
    if receiver.kind in types.CONTENTS:
        if call.name in printing.NAMES and receiver.kind in printing.MARKERS:
            return guarded(c, call, _printed)
        alike = [arg.kind for arg in call.args] == [receiver.kind] != [Kind.SHARED_STRING]
        if call.name in ("==", "eql?") and alike:
            return _equal(c, dispatch.settled(c, call))
        nested = call.name in NESTED and not call.block and receiver.kind != Kind.SHARED_STRING
        return guarded(c, call, _on_shared) if nested else _on_shared(c, call)
    if call.name in printing.NAMES:
        printing.share(c, receiver)
    keeps = receiver.kind in _SQLS_OWN and call.block is None
    if keeps and (value := lending.with_lent(c, call, partial(dispatch.dispatch, c))):
        return value
    if not any(_needs_care(arg, call) for arg in call.args) or receiver.kind == Kind.PROC:
        return None
    entries = [] if receiver.kind in _SQLS_OWN else _entries(plain_tables(receiver.type), call)
    if receiver.kind == Kind.JSON and call.block:
        entries = _entries([table("Enumerable")], call)
    return _with_arguments(c, call, entries, partial(dispatch.dispatch, c))


def _equal(c: Context, call: Send) -> Value:
    """An object equals itself, even if it contains itself or a NaN."""
    ours, theirs = call.receiver, call.args[0]
    compare = partial(guarded, c, call, _on_shared)
    if region_of(c, ours.type) is not region_of(c, theirs.type):
        return compare()
    same = branches.cond(c, ir.Unary("IS TRUE", ir.Op("=", ours.slots[0], theirs.slots[0])))
    return branches.choose(c, same, partial(literal, True), compare)


def guarded(c: Context, call: Send, perform: Callable[[Context, Send], Value]) -> Value:
    """A call that is a routine if it turns out to reach itself. Literals stay literals."""
    receiver = call.receiver
    literals = tuple(arg.literal if arg.slots else "nil" for arg in call.args)
    subject = (
        region_of(c, receiver.type) if receiver.kind in types.CONTENTS else receiver.type.targets
    )
    key = (call.name, subject, literals)
    if call.name in printing.NAMES and c.facts.knows(machines.RECURSIVE, key):
        c.facts.learn(printing.RECURSES)

    def run(values: Sequence[Value], void: bool) -> Value:
        own, *rest = values
        args = [
            rest.pop(0) if known is None else arg
            for arg, known in zip(call.args, literals, strict=True)
        ]
        return perform(c, call.but(receiver=own, args=args, void=void))

    varying = [arg for arg, known in zip(call.args, literals, strict=True) if known is None]
    return machines.guarded(c, key, [receiver, *varying], run, void=call.void)


def _printed(c: Context, call: Send) -> Value:
    call = dispatch.settled(c, call)
    text = printing.MARKERS[call.receiver.kind]
    marker = partial(literal, "Set[...]" if c.is_modern and "Set" in text else text)
    return printing.once(c, call.receiver, marker, partial(_on_shared, c, call))


def _on_shared(c: Context, call: Send) -> Value:
    kind = call.receiver.kind
    own, plain = [table(kind)], plain_tables(call.receiver.type)
    entries = _entries(own, call) + _entries(plain, call)
    if value := _with_arguments(c, call, entries, partial(_on_shared, c)):
        return value
    if call.name[1:].endswith("!") or call.name in _CHANGING:
        call = dispatch.settled(c, call)
        check_not_frozen(c, call.receiver)  # Ruby does, even if nothing would change.
    if types.CONTENTS[kind] in MODERN.get(call.name, ()) and c.is_modern:
        return _on_copy(c, call)
    match = dispatch.find(c, own, call)
    if match is None and kind != Kind.SHARED_STRING:
        match = dispatch.find(c, plain, call)
        walks = not call.block and call.name != "fill"
        if match is None and walks and dispatch.find(c, plain, call.but(block=Block())):
            return dispatch.enumerator(c, dispatch.settled(c, call))
        if match and not (match.entry.ruby or call.name in _PASSING):
            match = None
    if (
        match is None
        and call.name in table("Object").entries
        and not table(types.CONTENTS[kind]).entries.get(call.name)
    ):
        match = dispatch.find(c, [table("Object")], call)
        match = match if match and match.entry.ruby else None
    return dispatch.apply(c, call, match) if match else _on_copy(c, call)


def _on_copy(c: Context, call: Send) -> Value:
    call = dispatch.settled(c, call)
    receiver, copy = c.snapshot(call.receiver), c.hidden("copy")
    copy.private = True
    variables.bind(c, copy, contents.load(c, receiver))
    mark = len(c.changes)
    result = dispatch.dispatch(c, call.but(receiver=variables.read(c, copy)))
    itself = result.place is not None and result.place.root is copy and not result.place.steps
    if any(change.root is copy for change in c.changes[mark:]):
        result = c.snapshot(result)
        contents.store(c, receiver, variables.read(c, copy))
    if not itself or result.kind != types.CONTENTS[receiver.kind]:
        return Value(result.type, result.slots, result.shares) if result.place else result
    return contents.in_place_of(c, result, receiver)

"""Finding the table entry for a call whose operands are lowered, and applying it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from plx_py import diagnostics, ir, types
from plx_py.ir import build, errors
from plx_py.ir.template import template
from plx_py.lowering.control import branches, variables
from plx_py.lowering.objects import erasure
from plx_py.lowering.state import sharing
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.tables import (
    MODERN,
    NAMED_TYPES,
    Entry,
    Param,
    Send,
    Table,
    named_type,
    responds,
    table,
    tables_of,
)
from plx_py.lowering.state.values import NIL, Value, compound, is_nil, members, scalar
from plx_py.lowering.walk import assignment, by_class, inline, ruby_errors, splats
from plx_py.syntax import ast
from plx_py.syntax.parser import parse
from plx_py.types import Kind, Mixed, Type
from plx_py.types.details import Named
from plx_py.types.sql_mapping import view_of

_NOT_RESTORED: Fact[Hashable] = Fact()
"""The call at this site is refused on the restored value of an erased operand."""
STEPPED: Fact[()] = Fact()
"""The body takes values from an Enumerator one by one, so each needs a cursor."""
_NO_ENUMERATOR = ("sub", "sub!", "fill", "catch")
_CURSOR = "cursor"
_PRINTING = (
    "to_s",
    "inspect",
    "to_json",
    "as_json",
    "to_fs",
    "to_formatted_s",
    "to_query",
    "to_param",
)
_OPERATORS = {"+", "-", "*", "/", "%", "**", "<", "<=", ">", ">=", "<=>", "==", "!=", "&", "|", "^"}
_TEXTS = ("to_s", "inspect", "to_json", "name", "message")
_OPAQUE_METHODS = ("nil?", "to_json", "as_json", "dup", "freeze", "__stored")
_FOREIGN = "This type has no Ruby class. Pass it to a SQL function, or use its text, with .to_s."
_COERCIONS = {
    Kind.TUPLE: ("Array",),
    Kind.QUERY: ("Array",),
    Kind.SHAPE: ("Hash",),
    Kind.ENUM: ("String",),
    Kind.STRING: ("Bytes",),
    Kind.INTEGER: ("Float", "BigDecimal", "BigInteger"),
    Kind.BIG: ("Integer", "Float", "BigDecimal"),
}


class Match(NamedTuple):
    """An entry, and each argument with its parameter; None stands for the default."""

    entry: Entry
    pairs: list[tuple[Param, Value | None]]


def send(
    c: Context,
    receiver: Value,
    name: str,
    *args: Value,
    block: Block | None = None,
    void: bool = False,
) -> Value:
    """Call a Ruby method from the compiler's own code, which gets text as a plain String."""
    value = dispatch(c, Send(name, receiver, list(args), block, void))
    return as_text(c, value) if value.type.indirect and name in _TEXTS else value


def as_text(c: Context, value: Value) -> Value:
    """What a method such as `to_s` gave, as a plain String."""
    type = types.STRING.but(nil=value.type.nil, origin=value.type.origin)
    return Value(type, convert(c, value, types.STRING).slots)


def dispatch(c: Context, call: Send) -> Value:
    if c.general and (value := c.general.call(c, call)) is not None:
        return value
    return by_tables(c, call)


def by_tables(c: Context, call: Send) -> Value:
    receiver = call.receiver
    other = call.args[0] if call.name in _OPERATORS and call.args else None
    if receiver.kind == Kind.JSON and receiver.type.mixed is Mixed.OPAQUE:
        if call.name not in _OPAQUE_METHODS:
            return _with_opaque(c, call, 0)
    elif other and other.kind == Kind.JSON and types.is_erased_scalar(other.type):
        return _with_opaque(c, call, 1)
    if receiver.type.mixed and call.name in _PRINTING:
        check_class_kept(c, receiver)
    if call.name[1:].endswith("!") and receiver.shares >= sharing.FROZEN and call.name != "try!":
        raise c.refuse("cannot change an object that may be frozen", hint="Change a .dup of it.")
    modern = MODERN[call.name].get(receiver.kind) if call.name in MODERN else None
    if modern and c.is_modern and (value := modern(c, call)) is not None:
        return value
    tables = tables_of(receiver.type)
    asked = [*tables, table(other.kind)] if other else tables
    for intercept in (each for owner in asked for each in owner.interceptors):
        if (value := intercept(c, call)) is not None:
            return value
    match = find(c, tables, call)
    if match is None and _has_view(receiver.type, call.name, tables):
        if receiver.type.nil:
            return split_on_nil(c, call)
        assert tables[0].view is not None
        call = settled(c, call)
        if (viewed := tables[0].view(c, call)) is not None:
            return dispatch(c, call.but(receiver=viewed))
    match = match or find(c, [table("Object")], call)
    if match is None:
        n = next((n for n, arg in enumerate(call.args, 1) if types.is_erased_scalar(arg.type)), 0)
        return _with_opaque(c, call, n) if n else without_entry(c, call, tables)
    may_be_nil = receiver.type.nil and receiver.kind != Kind.NIL
    if may_be_nil and not match.entry.nil and nil_responds(call.name):
        return split_on_nil(c, call)
    return apply(c, call, match)


def check_class_kept(c: Context, value: Value) -> None:
    """The plain model widens an Integer that meets another number, which is not to be seen."""
    if value.type.mixed and not c.general and value.kind in (Kind.FLOAT, Kind.RATIONAL):
        raise Outgrown


def nil_responds(name: str) -> bool:
    return responds(types.NIL, name) or name in table("Object").entries


def _has_view(type: Type, name: str, tables: list[Table]) -> bool:
    if tables[0].view is None:
        return False
    own = tables[0].entries
    return (
        name in own or name not in table("Object").entries or type.kind in (Kind.TUPLE, Kind.SHAPE)
    )


def _with_opaque(c: Context, call: Send, n: int) -> Value:
    """A call whose operand `n`, counted from the receiver, is JSON that stands for something else.

    An erased value is restored. If that refuses the call, the next round tries it as plain JSON.
    """
    call = settled(c, call)
    operands = [call.receiver, *call.args]
    value, site = operands[n], c.site()

    def given(operand: Value) -> Value:
        receiver, *args = (operand if i == n else each for i, each in enumerate(operands))
        return dispatch(c, call.on(receiver, args))

    def restored() -> Value:
        try:
            return given(erasure.restore(c, value))
        except diagnostics.Diagnostic:
            c.facts.learn(_NOT_RESTORED, site)
            raise

    is_scalar = types.is_erased_scalar(value.type)
    if erasure.is_erased(value) and not (is_scalar and c.facts.knows(_NOT_RESTORED, site)):
        absent = branches.nil_cond(c, value)
        return branches.choose(c, absent, lambda: given(NIL), restored, void=call.void)
    if is_scalar:
        return given(erasure.as_json(c, value).but(types.JSON.but(nil=value.type.nil)))
    raise c.refuse(
        f'cannot call "{call.name}" on this value, whose class is not known',
        _position(call),
        sqlstate=diagnostics.UNKNOWN_TYPE,
        detail="It comes from a collection that mixes classes, or from a row without a type.",
        hint="Keep one class in the collection, as with .to_s or .to_i, "
        "write the Hash as one literal with all of its keys, "
        "or state the rows' type, as in: rows = query(sql) #:: orders[]",
    )


def settled(c: Context, call: Send) -> Send:
    """The call with its operands evaluated, in order."""
    receiver = c.settle(call.receiver)
    return call.on(receiver, [c.settle(arg) for arg in call.args])


def not_nil(c: Context, value: Value, error: str, message: str) -> Value:
    """The value, raising if it is nil. For NoMethodError, `message` is the method's name.

    The check may be part of the result's expression: evaluate it before anything else is lowered.
    """
    if not value.type.nil:
        return value
    value = c.settle(value)
    if (
        len(value.slots) == 1
        and not value.type.indirect
        and value.type.mapped != Kind.RANGE
        and value.kind
        not in (
            *types.ROWS,
            Kind.UNTYPED,
            Kind.CLASS,
            Kind.PROC,
        )
    ):
        checked = value.but(value.type.not_nil, (ir.Guard(value.expr, error, message),))
    else:
        text = errors.no_method_on_nil(message) if error == "NoMethodError" else message
        c.fail_if(is_nil(value), error, text)
        checked = value.but(value.type.not_nil)
    variables.narrow(c.env, value.variable)
    return checked


def split_on_nil(c: Context, call: Send) -> Value:
    call = settled(c, call)
    receiver = call.receiver
    if not nil_responds(call.name):
        receiver = c.settle(not_nil(c, receiver, "NoMethodError", call.name))
        return dispatch(c, call.but(receiver=receiver))
    return branches.choose(
        c,
        branches.nil_cond(c, receiver),
        lambda: dispatch(c, call.but(receiver=NIL)),
        lambda: dispatch(c, call.but(receiver=receiver.but(receiver.type.not_nil))),
        void=call.void,
    )


def find(c: Context, tables: Sequence[Table], call: Send) -> Match | None:
    """The first entry that takes the arguments as they are, or else once they are converted."""
    entries = [entry for owner in tables for entry in owner.entries.get(call.name, ())]
    for coercing in (False, True):
        for entry in entries:
            if entry.raw:
                return Match(entry, [])
            if entry.takes_block == (call.block is None):
                continue
            pairs = pair_up(c, entry, call)
            if pairs is not None and all(not v or _accepts(p, v.type, coercing) for p, v in pairs):
                return Match(entry, pairs)
    return None


def answers(c: Context, type: Type, call: Send) -> bool:
    """Whether a value of this type takes the call, if only to give an Enumerator."""
    tables = tables_of(type)
    if find(c, tables, call):
        return True
    return not call.block and bool(find(c, tables, call.but(block=Block())))


def pair_up(c: Context, entry: Entry, call: Send) -> list[tuple[Param, Value | None]] | None:
    args = list(call.args)
    named: dict[object, Value] = {}
    if (
        call.keywords
        and args[-1].kind == Kind.SHAPE
        and any(param.keyword for param in entry.params)
    ):
        options = args.pop()
        names = (key[1] for key in options.type.keys if isinstance(key, tuple))
        named = dict(zip(names, members(c, options), strict=True))
    pairs: list[tuple[Param, Value | None]] = []
    for param in entry.params:
        if param.rest and call.splat and len(args) == 1 and entry.ruby:
            return [*pairs, (Param(param.name, (), None, False, None, False, False), args[0])]
        if param.rest:
            pairs += [(param, arg) for arg in args]
            args = []
        elif param.keyword:
            pairs.append((param, named.pop(param.name, None)))
        elif args or param.default is not None:
            pairs.append((param, args.pop(0) if args else None))
        else:
            return None
    return None if args or named or call.splat else pairs


def takes_handle(param: Param, kind: Kind) -> bool:
    """Whether a parameter of the library's Ruby takes a shared collection as it is."""
    return (
        kind != Kind.SHARED_STRING and types.CONTENTS.get(kind) in param.kinds and not param.element
    )


def _accepts(param: Param, type: Type, coercing: bool) -> bool:
    if type.indirect and takes_handle(param, type.kind):
        return True
    if type.kind == Kind.ARRAY and param.element in NAMED_TYPES:
        inside = Param("", (param.element,), None, True, None, False, False)
        return type.element is types.NEVER or _accepts(inside, type.element, coercing)
    if not param.kinds or type.kind in param.kinds:
        return True
    if type.kind == Kind.NIL:
        return coercing or param.nil
    if type.mapped in param.kinds and view_of(type):
        return True
    if type.kind in (Kind.TUPLE, Kind.SHAPE):
        return _accepts(param, _coerced_type(param, type), coercing)
    return coercing and _coerced_type(param, type) is not type


def _coerced_type(param: Param, type: Type) -> Type:
    if type.kind in (Kind.TUPLE, Kind.SHAPE):
        return types.as_array(type) if type.kind == Kind.TUPLE else types.as_hash(type)
    if type.mapped in param.kinds and (view := view_of(type)):
        return view
    for kind in param.kinds:
        if type.kind in (Kind.JSON, Kind.UNTYPED) and kind in (Kind.ARRAY, Kind.HASH):
            items = types.array(types.JSON)
            return items if kind == Kind.ARRAY else types.hash_of(types.STRING, types.JSON)
        dynamic = type.kind in (Kind.JSON, Kind.UNTYPED) and type.mixed is not Mixed.OPAQUE
        uuid = type.mapped == kind == Kind.STRING
        whole = type.mixed is Mixed.OPAQUE and (type.kind, kind) == (Kind.DECIMAL, Kind.INTEGER)
        if kind in NAMED_TYPES and (
            dynamic or uuid or whole or kind in _COERCIONS.get(type.kind, ())
        ):
            return NAMED_TYPES[kind]
    return type


def _coerce(c: Context, param: Param, value: Value) -> Value:
    if param.kinds and value.kind not in (*param.kinds, Kind.NIL) and not value.type.indirect:
        value = convert(c, value, _coerced_type(param, value.type))
    if value.kind == Kind.ARRAY and param.element in NAMED_TYPES:
        value = convert(c, value, types.array(NAMED_TYPES[param.element].or_nil).but(nil=False))
    return value


@cache
def _default(source: str) -> ast.Node:
    return parse(source).body


def _nil_argument(entry: Entry, param: Param) -> tuple[str, str]:
    if entry.on_nil:
        return entry.on_nil
    if param.kinds[0] == "Integer":
        return "TypeError", "no implicit conversion from nil to integer"
    wanted = "Hash" if param.kinds[0] == Kind.SHAPE else param.kinds[0]
    return "TypeError", f"no implicit conversion of nil into {wanted}"


def _is_ready(call: Send, match: Match) -> bool:
    """Whether the operands need no default, check or conversion, as those of most operators."""
    for param, value in match.pairs:
        if value is None or param.keyword or param.element:
            return False
        if param.kinds and (value.type.nil or value.kind not in param.kinds):
            return False
    return match.entry.nil or not call.receiver.type.nil


def _is_any_number(param: Param, value: Value) -> bool:
    takes_both = Kind.INTEGER in param.kinds and Kind.FLOAT in param.kinds
    return value.kind == Kind.JSON and takes_both and Kind.JSON not in param.kinds


def by_json_number(c: Context, call: Send, n: int) -> Value:
    """A call whose operand `n`, counted from the receiver, is JSON for an Integer or a Float."""
    call = settled(c, call)
    operands = [call.receiver, *call.args]

    def given(number: Value) -> Value:
        receiver, *args = (number if i == n else each for i, each in enumerate(operands))
        return dispatch(c, call.on(receiver, args))

    return by_class.split_json(c, operands[n], given, Kind.INTEGER, Kind.FLOAT, void=call.void)


def apply(c: Context, call: Send, match: Match) -> Value:
    entry = match.entry
    if entry.python is not None and (entry.raw or (entry.lazy and _is_ready(call, match))):
        return entry.python(c, call)
    for param, value in match.pairs:
        if value and _is_any_number(param, value) and value in call.args:
            return by_json_number(c, call, call.args.index(value) + 1)
    params = [param for param, _ in match.pairs]
    operands = [call.receiver]
    operands += [value or c.lower(_default(p.default or "nil")) for p, value in match.pairs]
    checks = [None if entry.nil or call.receiver.kind == Kind.NIL else ("NoMethodError", call.name)]
    checks += [None if p.nil or not p.kinds else _nil_argument(entry, p) for p in params]
    checked = [v for v, check in zip(operands, checks, strict=True) if check and v.type.nil]
    exact = all(
        not p.kinds or (v.kind in p.kinds and not p.element)
        for p, v in zip(params, operands[1:], strict=True)
    )
    lazy = (entry.lazy or entry.sql is not None) and exact and not (checked and c.point.protected)
    lazy = lazy and all(len(v.slots) == 1 and build.is_cheap(v.slots[0]) for v in checked)
    if not lazy:
        operands = [c.settle(value) for value in operands]
    for n, check in enumerate(checks):
        value = operands[n]
        state = c.env.get(value.variable) if value.variable else None
        if check and state is not None and not state.nil:
            value = value.but(value.type.not_nil)
        if check:
            value = not_nil(c, value, *check)
        if not lazy:
            value = c.settle(_coerce(c, params[n - 1], c.settle(value)) if n else value)
        operands[n] = value
    if entry.sql is not None:
        return _apply_template(c, entry, operands)
    if entry.python is not None:
        return entry.python(c, call.on(operands[0], operands[1:]))
    assert entry.ruby is not None
    values = {} if entry.owner == "Kernel" else {"self": operands[0]}
    for param in entry.params:
        own = [v for p, v in zip(params, operands[1:], strict=True) if p.name == param.name]
        values[param.name] = (
            assignment.array_literal(c, own) if param.rest and not call.splat else own[0]
        )
    return inline.ruby(c, entry.ruby, values, call.block, void=call.void)


def _apply_template(c: Context, entry: Entry, operands: list[Value]) -> Value:
    assert entry.sql is not None and entry.result is not None
    receiver = operands[0]
    if entry.owner == "Kernel" or receiver.kind == Kind.CLASS:
        operands = operands[1:]
    spelling = entry.result.removesuffix("?")
    type = receiver.type.not_nil if spelling == "Self" else named_type(spelling)
    type = (
        type.but(natural=False, mixed=Mixed.NO)
        if (spelling, type.kind) == ("Self", Kind.INTEGER)
        else type
    )
    return fill(c, entry.sql, type.or_nil if entry.result.endswith("?") else type, *operands)


def fill(c: Context, source: str, type: Type, *operands: Value) -> Value:
    """A template's value, with each one-slot operand evaluated once and in order."""
    form = template(source)
    pending = [n for n, value in enumerate(operands) if not build.is_cheap(value.expr)]
    if pending and not form.keeps_order(pending):
        operands = tuple(c.settle(value) for value in operands)
    expr = form.build([value.expr for value in operands])
    if isinstance(expr, ir.Call) and len(type.slots) == 1 and type.kind != Kind.UNTYPED:
        expr = replace(expr, type=type.slots[0])
    return scalar(type, c.freeze(expr, type.slots[0]) if form.volatile else expr)


def enumerator(c: Context, call: Send, kind: Kind = Kind.ENUMERATOR) -> Value:
    """What a method gives when called without its block: the call, kept for later."""
    parts = [call.receiver, *call.args]
    keys: tuple[Hashable, ...] = ()
    if c.general and c.facts.knows(STEPPED):
        keys = (*range(len(parts)), _CURSOR)
        parts = [*map(c.settle, parts), c.general.cursor(c)]
    type = types.make(kind, "", tuple(part.type for part in parts), keys, Named(call.name))
    return compound(type, parts)


def has_cursor(type: Type) -> bool:
    return _CURSOR in type.keys


def kept_call(c: Context, enumerator: Value) -> list[Value]:
    """The receiver and the arguments."""
    return members(c, enumerator)[: -1 if has_cursor(enumerator.type) else None]


def _position(call: Send) -> int | None:
    return call.node.at if call.node else None


def without_entry(c: Context, call: Send, tables: list[Table]) -> Value:
    receiver = call.receiver
    tables = [*tables, table("Object")]
    entries = [entry for each in tables for entry in each.entries.get(call.name, ())]
    if call.splat and entries and c.general:
        return splats.spread(c, call, entries)
    walks = call.block is None and call.name not in _NO_ENUMERATOR
    if walks and find(c, tables[:-1], call.but(block=Block())):
        call = settled(c, call)
        call.receiver = c.settle(not_nil(c, call.receiver, "NoMethodError", call.name))
        check = call.but(name=f"__check_{call.name}", void=True)
        if match := find(c, tables, check):  # What Ruby checks before it has the block.
            c.discard(apply(c, check, match))
        return enumerator(c, call)
    if receiver.kind == Kind.NIL:
        settled(c, call)
        c.fail("NoMethodError", errors.no_method_on_nil(call.name))
    raise no_entry(c, call, tables)


def no_entry(c: Context, call: Send, tables: Sequence[Table]) -> diagnostics.Diagnostic:
    """The refusal of a call that none of these tables takes."""
    type, name, at = call.receiver.type, call.name, _position(call)
    owner = type.name if type.kind == Kind.CLASS else type.class_name
    owner = "" if tables[0].name == "Kernel" else f" for {owner}"
    entries = [entry for t in tables for entry in t.entries.get(name, ())]
    hint = next((t.refusals[name] for t in tables if name in t.refusals), None)
    if entries:
        given = ", ".join(arg.type.class_name for arg in call.args)
        given = f"({given}){' with a block' if call.block else ''}"
        forms = dict.fromkeys(entry.signature.partition(" ->")[0] for entry in entries)
        return c.refuse(
            f'method "{name}"{owner} does not take {given}',
            at,
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint=hint or f"It takes {' or '.join(forms)}.",
            raises=ruby_errors.of_operands(call) if c.general else None,
        )
    if hint:
        return c.refuse(f'method "{name}"{owner} is not supported', at, hint=hint)
    return c.refuse(
        f'undefined method "{name}"{owner}',
        at,
        sqlstate=diagnostics.UNDEFINED_METHOD,
        hint=diagnostics.did_you_mean(name, _names(type, tables))
        or (_FOREIGN if type.kind == Kind.OTHER else None),
        raises=ruby_errors.of_missing(type, name) if c.general else None,
    )


def _names(type: Type, tables: Sequence[Table]) -> Iterator[str]:
    for owner in tables:
        yield from (name for name in owner.entries if not name.startswith("__"))
    if type.kind in (Kind.TUPLE, Kind.SHAPE):
        viewed = types.as_array(type) if type.kind == Kind.TUPLE else types.as_hash(type)
        yield from _names(viewed, tables_of(viewed))

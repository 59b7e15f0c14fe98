"""Calls by a name that is a value, and the protocols that ask whether an object has a method."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import partial

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.classes import closures, core_calls, fields, instances, lookup
from plx_py.lowering.classes.lookup import ANY, first
from plx_py.lowering.classes.model import Class, classes_of, home, is_own
from plx_py.lowering.heap import contents
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import MODERN, Send, Table, table, tables_of
from plx_py.lowering.state.values import NIL, Value, boolean, literal, symbol, tuple_of
from plx_py.lowering.walk import by_class, dispatch, expressions, inline, parameters, ruby_errors
from plx_py.syntax import ast, mentions
from plx_py.types import Kind, Type

_IN_JSON = ("Integer", "Float", "String", "Array", "Hash")
_NEVER_MEANT = {"initialize", "send", "public_send", "__send__", "method"}
_ORDER = ("<", "<=", ">", ">=", "==", "!=")
_OPERATORS = ("+", "-", "*", "/", "%", "**", *_ORDER, "<=>", "&", "|", "^")


def _public(c: Context, klass: Class, *, private_too: bool = False) -> set[str] | None:
    """Every name that an object of the class responds to, or None if that is not known."""
    cores = [each.name for each in klass.ancestors if each.core]
    if klass.core and not ruby_errors.methods_of(klass.name):
        return None
    names = set().union(*map(ruby_errors.methods_of, cores))
    for each in klass.ancestors[::-1]:
        for name, method in each.methods.items():
            shown = method.body and (private_too or method.visibility == "public")
            if shown or not (each.name == "Object" and name in names):
                (names.add if shown else names.discard)(name)
    return names


def _is_among(name: Value, names: Iterable[str]) -> ir.Expr:
    listed = ir.ArrayOf(tuple(map(build.text, sorted(names))), f"{ir.TEXT}[]")
    return sql('$0 COLLATE "C" = ANY $1', name.expr, listed)


@ANY.python("respond_to?", "(Symbol|String name, Any private_too = false)", nil=True)
def _respond_to(c: Context, call: Send) -> Value:
    name, private_too = call.args

    def one(value: Value, klass: Class) -> Value:
        names = _public(c, klass, private_too=bool(private_too.literal))
        if names is None or (value.type.mixed and value.kind != Kind.INTEGER):
            return dispatch.by_tables(c, call.but(args=[name]))
        return (
            literal(name.literal in names)
            if name.literal is not None
            else boolean(_is_among(name, names))
        )

    if call.receiver.kind in (Kind.JSON, Kind.UNTYPED):
        return dispatch.by_tables(c, call.but(args=[name]))
    return instances.by_each_class(c, call.receiver, one)


def _candidates(c: Context, call: Send, known: set[str]) -> list[str]:
    """The methods that the program may mean: those that it spells, whole or in part, and those of
    its own that it never calls by name."""
    type = call.receiver.type
    own = {n: m for each in classes_of(c, type) for n, m in lookup.own_methods(each).items()}
    spelled, patterns = c.derived(mentions.words), c.derived(mentions.patterns)
    called = {name for name, _ in c.derived(mentions.calls)}
    tables = [] if is_own(type) else [*core_calls.plain_tables(type), *_seen_as(type)]

    many_classes = any(len(types.members(arg.type)) > 2 for arg in call.args)
    operators: tuple[str, ...] = _OPERATORS[:4] if many_classes else _OPERATORS
    operators = _ORDER * ("<=>" in own) if is_own(type) else operators

    def is_meant(name: str) -> bool:
        in_part = (p for p in patterns if re.fullmatch(p, name))
        if name in own:
            return name in spelled or any(in_part)
        entries = [entry for each in tables for entry in each.entries.get(name, ())]
        fits = call.splat or any(dispatch.pair_up(c, each, call) is not None for each in entries)
        if name in _OPERATORS and len(call.args) == 1:
            return name in spelled or name in operators
        if is_own(type):
            return name in c.derived(mentions.texts)
        return bool(entries) and fits and (name in spelled or any(in_part))

    names = {name for name in (*known, *own) if name not in _NEVER_MEANT and is_meant(name)}
    composed = any(re.fullmatch(p, name) for name in own for p in patterns)
    any_of_own = names.isdisjoint(own) or (call.name == "public_send" and not composed)
    others = (name for name in own if any_of_own or name not in called or name in _OPERATORS)
    return sorted(names.union(others) - _NEVER_MEANT)


def _seen_as(type: Type) -> list[Table]:
    return [*map(table, (*_IN_JSON, "Enumerable", "Numeric"))] if type.kind == Kind.JSON else []


@ANY.raw("send __send__ public_send")
def _send(c: Context, call: Send) -> Value:
    if not call.args:
        raise parameters.bad_arguments(c, "no method name given")
    call = dispatch.settled(c, call)
    if call.splat and len(call.args) == 1 + call.keywords:
        names = {"items": call.args[0]}
        parts = [c.settle(inline.ruby(c, each, names)) for each in ("items.first", "items.drop(1)")]
        call = call.but(args=[*parts, *call.args[1:]])
    name, *args = call.args
    if name.kind != Kind.SYMBOL:
        name = c.settle(dispatch.send(c, name, "to_s"))
    at = c.point.at

    def perform(receiver: Value, text: str) -> Value:
        node = call.node or ast.Call(at, at, None, text, (), at)
        return dispatch.dispatch(
            c,
            call.but(
                name=text,
                receiver=receiver,
                args=args,
                node=node,
                own=call.name != "public_send",
            ),
        )

    if isinstance(name.literal, str):
        return perform(call.receiver, name.literal)

    return _by_name(c, call.but(args=args), name, perform)


def _by_name(c: Context, call: Send, name: Value, perform: Callable[[Value, str], Value]) -> Value:
    """`perform` on the receiver, with whichever method a computed name means."""

    def one(receiver: Value, klass: Class) -> Value:
        known = _public(c, klass, private_too=True) or set(_OPERATORS) | c.derived(mentions.texts)
        if receiver.kind == Kind.CLASS and not is_own(receiver.type):
            known = known.union(*(each.entries for each in tables_of(receiver.type)))
        if receiver.kind == Kind.JSON:
            known = known.union(*map(ruby_errors.methods_of, _IN_JSON))

        def missing() -> Value:
            unspelled = _around(f"{call.name} cannot find `", name, "', which the body never names")
            c.fail_if(_is_among(name, known), "NotImplementedError", unspelled)
            error = "NameError" if call.name == "method" else "NoMethodError"
            c.fail(error, _around("undefined method `", name, f"' for an instance of {klass.name}"))

        names = _candidates(c, call.but(receiver=receiver), known)
        return by_class.by_name(c, name, names, partial(perform, receiver), missing, void=call.void)

    return instances.by_each_class(c, fields.whole(c, call.receiver), one, void=call.void)


def _around(before: str, name: Value, after: str) -> ir.Expr:
    return build.concatenation([build.text(before), name.expr, build.text(after)])


@ANY.python("method", "(Symbol|String name)", nil=True)
def _method(c: Context, call: Send) -> Value:
    name = call.args[0]
    if not isinstance(text := name.literal, str):
        name = c.settle(dispatch.send(c, name, "to_s"))
        return _by_name(c, call.but(args=[], splat=True), name, partial(closures.of_method, c))
    return instances.by_each_class(
        c, call.receiver, lambda one, _: closures.of_method(c, one, text)
    )


@ANY.raw("to_enum enum_for")
def _to_enum(c: Context, call: Send) -> Value:
    name = call.args[0].literal if call.args else "each"
    if not isinstance(name, str) or call.splat or call.keywords:
        raise c.refuse(
            f"{call.name} needs a literal name, and plain arguments", hint="Write to_enum(:each)."
        )
    call = dispatch.settled(c, call)
    kept = dispatch.enumerator(c, Send(name, call.receiver, call.args[1:]))
    kept = dispatch.send(c, c.settle(kept), "__without_size", block=call.block)
    return dispatch.send(c, kept, "lazy") if call.receiver.kind == Kind.LAZY else kept


@table("Kernel").python("__method__", "()")
def _method_name(c: Context, call: Send) -> Value:
    method = home(c).method
    return symbol(method.name) if method else NIL


def _if_defined(
    c: Context, value: Value, name: str, otherwise: Callable[[Value], Value], *args: Value
) -> Value:
    def one(own: Value, klass: Class) -> Value:
        return (
            dispatch.send(c, own, name, *args) if lookup.for_object(klass, name) else otherwise(own)
        )

    return (
        instances.by_each_class(c, value, one) if value.kind in types.OBJECTS else otherwise(value)
    )


def _as_core(c: Context, call: Send, value: Value) -> Value:
    return dispatch.by_tables(c, call) if value.kind in MODERN[call.name] else value


@ANY.python("__deconstructed", "()", nil=True)
def _deconstructed(c: Context, call: Send) -> Value:
    return _if_defined(c, call.receiver, "deconstruct", partial(_as_core, c, call))


@ANY.python("__keyed", "(Any keys)", nil=True)
def _keyed(c: Context, call: Send) -> Value:
    return _if_defined(c, call.receiver, "deconstruct_keys", partial(_as_core, c, call), *call.args)


@ANY.python("__listed", "()", nil=True)
def _listed(c: Context, call: Send) -> Value:
    """What `a, b = value` takes apart."""
    value = call.receiver
    return (
        contents.load(c, value)
        if value.kind == Kind.SHARED_ARRAY
        else _if_defined(c, value, "to_ary", tuple_of)
    )


@ANY.python("__splat", "()", nil=True)
def _splat(c: Context, call: Send) -> Value:
    value = call.receiver
    if value.kind in (Kind.SHARED_HASH, Kind.SHARED_SET):
        return dispatch.send(c, value, "to_a")
    if value.type.indirect and value.kind != Kind.SHARED_ARRAY:
        value = _if_defined(c, value, "to_a", tuple_of)
    return expressions.spread(c, value)


@first("Array")
def _array(c: Context, call: Send) -> Value | None:
    value = call.args[0] if len(call.args) == 1 and call.receiver.type.name == "Kernel" else None
    if value is None or not value.type.indirect:
        return None
    return by_class.split(
        c,
        value,
        lambda one: one if one.type.class_name == "Array" else dispatch.send(c, one, "__splat"),
        void=False,
    )

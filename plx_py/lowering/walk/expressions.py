"""Literals, names and assignments."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import TypeVar

from plx_py import diagnostics, ir, types
from plx_py.ir import build, errors
from plx_py.ir.build import concatenation
from plx_py.lowering.control import operands, variables
from plx_py.lowering.objects import hash_storage
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context, Outgrown, lowers
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import CONSTANTS, GLOBALS, TABLES
from plx_py.lowering.state.values import (
    NIL,
    Value,
    class_value,
    compound,
    literal,
    literal_key,
    members,
    scalar,
    tuple_of,
)
from plx_py.lowering.walk import assignment, by_class, in_place, inline, partly_stale
from plx_py.lowering.walk.dispatch import send
from plx_py.lowering.walk.hints import hint_for
from plx_py.syntax import ast, mentions, rewrites
from plx_py.types import Kind

CORE_CLASSES = {"Object", "NilClass", "TrueClass", "FalseClass", "Comparable", "Enumerable", "Proc"}
CORE_CLASSES |= {"Integer", "Float", "Numeric", "BigDecimal", "String", "Symbol", "Date", "Time"}
CORE_CLASSES |= {"Array", "Hash", "Set", "Range", "Regexp", "MatchData", "Rational"}
CORE_CLASSES |= {"Enumerator::Lazy"}
_NO_SYSTEM = "There are no files, threads or gems here; use your own classes, rows and SQL."
_UNSUPPORTED_CLASSES = {"IO", "Dir", "ENV", "Thread", "Mutex", "Marshal"}
_UNSUPPORTED_CLASSES |= {"STDOUT", "STDERR", "STDIN", "Net::HTTP", "Rails", "ActiveRecord::Base"}
_UNSUPPORTED_CLASSES |= {"YAML"}
_LONGEST_SHAPE = 64
_T = TypeVar("_T")


@lowers(ast.Constant)
def _constant(c: Context, node: ast.Constant, void: bool) -> Value:
    value = node.value
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        if not c.general:
            raise Outgrown
        return scalar(types.BIG, ir.Lit(Decimal(value), ir.NUMERIC))
    if isinstance(value, float) and math.isinf(value):
        raise c.refuse(
            "float literal is out of range", sqlstate="22003", hint="Use Float::INFINITY."
        )
    return literal(value)


@lowers(ast.Text)
def _text(c: Context, node: ast.Text, void: bool) -> Value:
    return literal(node.value)


def interpolated(c: Context, part: ast.Node) -> Value:
    """One part of a String literal, as a String that is not nil."""
    if isinstance(part, ast.Text):
        return literal(part.value)
    value = c.lower(c.rewritten(part, rewrites.printed))
    return (
        value
        if value.type.layout is types.STRING and not value.type.nil
        else send(c, value, "to_s")
    )


@lowers(ast.Str, ast.Sym)
def _string(c: Context, node: ast.Str | ast.Sym, void: bool) -> Value:
    parts = operands.in_order(c, (partial(interpolated, c, part) for part in node.parts))
    known = (build.text(p.literal) if isinstance(p.literal, str) else p.expr for p in parts)
    type = types.STRING if isinstance(node, ast.Str) else types.SYMBOL
    value = scalar(type, concatenation(list(known)))
    if type is types.STRING and not c.frame.scope.library:
        written = all(isinstance(part, ast.Text) for part in node.parts)
        if written and c.has_magic("frozen_string_literal", "true"):
            value.shares = sharing.FROZEN
    return value


def spread(c: Context, value: Value) -> Value:
    """`*value`: a Tuple where CREATE knows the items, else an Array."""
    if value.known is not None and value.known.kind == Kind.TUPLE:
        return value.known
    if value.kind == Kind.TUPLE and not value.type.nil:
        return c.settle(value)
    listed = value.kind in (
        Kind.ARRAY,
        Kind.TUPLE,
        Kind.NIL,
        Kind.HASH,
        Kind.SHAPE,
        Kind.SET,
        Kind.RANGE,
        Kind.ENUMERATOR,
    )
    if value.kind == Kind.SHARED_ARRAY and not value.type.nil:
        return send(c, value, "dup")
    if value.type.indirect:
        return send(c, value, "__splat")
    return inline.ruby(c, "value.to_a" if listed else "Array(value)", {"value": value})


def lower_spreading(c: Context, node: ast.Node) -> Value:
    if isinstance(node, ast.Splat) and node.value is not None:
        return spread(c, c.lower(node.value))
    return c.lower(node)


@lowers(ast.Array)
def _array(c: Context, node: ast.Array, void: bool) -> Value:
    values = operands.in_order(c, (partial(lower_spreading, c, item) for item in node.items))
    groups: list[Value] = []
    run: list[Value] = []
    for item, value in zip(node.items, values, strict=True):
        if not isinstance(item, ast.Splat):
            run.append(value)
        elif value.kind == Kind.TUPLE:
            run += members(c, value)
        else:
            groups += [assignment.array_literal(c, run), value]
            run = []
    result = assignment.array_literal(c, run)
    groups = [c.settle(group) for group in groups]
    for group in reversed(groups):
        result = send(c, group, "+", result)
    return result


@lowers(ast.Hash)
def _hash(c: Context, node: ast.Hash, void: bool) -> Value:
    nodes = [part for pair in node.pairs for part in pair if part is not None]
    values = iter(operands.lower_all(c, nodes))
    pairs = [(next(values) if key else None, next(values)) for key, _ in node.pairs]
    keys = [literal_key(key) if key else None for key, _ in pairs]
    numbers = [key for key, _ in pairs if key and key.kind in types.NUMBERS and key.literal]
    if None in keys and not c.general and len({number.literal for number in numbers}) == len(pairs):
        return _number_table(c, numbers, [value for _, value in pairs])
    known = tuple(key for key in keys if key is not None)
    if len(set(known)) == len(pairs) <= _LONGEST_SHAPE:
        items = [value for _, value in pairs]
        return compound(types.shape(known, tuple(item.type for item in items)), items)
    if len(set(known)) == len(pairs):
        items = [c.settle(value) for _, value in pairs]
        whole = compound(types.shape(known, tuple(item.type for item in items)), items)
        return convert(c, whole, types.as_hash(whole.type))
    held = [
        (variables.hold(c, key) if key else None, variables.hold(c, value)) for key, value in pairs
    ]
    result = c.hidden("hash")
    variables.bind(c, result, compound(types.shape((), ()), ()))
    for n, (key, value) in enumerate(held):
        names = {"hash": variables.read(c, result), "value": variables.read(c, value)}
        if key is None:
            merged = inline.ruby(c, "hash.merge(value)", names)
        elif (name := keys[n]) is not None and names["hash"].kind == Kind.SHAPE:
            pair = compound(types.shape((name,), (names["value"].type,)), [names["value"]])
            merged = send(c, names["hash"], "merge", pair)
        else:
            inline.ruby(c, "hash[key] = value", names | {"key": variables.read(c, key)}, void=True)
            continue
        variables.bind(c, result, merged)
    return variables.read(c, result)


def _number_table(c: Context, keys: list[Value], values: list[Value]) -> Value:
    """`{18.5 => a, 25 => b}`, whose keys all differ even once they are widened."""
    lists = [tuple_of(*(c.settle(item) for item in items)) for items in (keys, values)]
    widened, items = (convert(c, both, types.as_array(both.type)) for both in lists)
    key = widened.type.element
    table = hash_storage.assemble(c, widened.but(types.array(key.but(mixed=types.Mixed.NO))), items)
    return table.but(table.type.but(args=(key, *table.type.args[1:])))


@lowers(ast.Range)
def _range(c: Context, node: ast.Range, void: bool) -> Value:
    nothing = ast.Constant(node.start, node.end, None)
    low, high = operands.lower_all(c, (node.low or nothing, node.high or nothing))
    untyped = {low.kind, high.kind} - {Kind.NIL} == {Kind.UNTYPED}
    if untyped and node in c.derived(mentions.ranges_never_counted):
        ends = (c.snapshot(low), c.snapshot(high), literal(node.exclusive))
        return compound(types.range_of(low.type, high.type), ends)
    return range_value(c, low, high, literal(node.exclusive))


def range_value(c: Context, low: Value, high: Value, exclusive: Value) -> Value:
    if {low.kind, high.kind} & {Kind.JSON, Kind.UNTYPED}:
        low, high = c.settle(low), c.settle(high)
        typed = next(
            (v.type for v in (low, high) if v.kind in (Kind.DATE, Kind.TIME, Kind.FLOAT)), None
        )
        low, high = (
            convert(c, v, typed or types.INTEGER) if v.kind in (Kind.JSON, Kind.UNTYPED) else v
            for v in (low, high)
        )
    kinds = {low.kind, high.kind}
    if Kind.UNION in kinds or not kinds.isdisjoint((Kind.BIG, Kind.SHARED_STRING)):
        return _range_by_class(c, c.settle(low), c.settle(high), exclusive)
    if kinds & {Kind.BOOLEAN, Kind.RANGE} or (
        Kind.STRING in kinds and not kinds.isdisjoint(types.NUMBERS)
    ):
        raise c.refuse(
            f"bad value for range: {low.type.class_name} to {high.type.class_name}",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Give it two numbers, two Strings, or two dates or times.",
        )
    return compound(types.range_of(low.type, high.type), (low, high, exclusive))


def _range_by_class(c: Context, low: Value, high: Value, exclusive: Value) -> Value:
    if low.kind == Kind.UNION:
        return by_class.split(c, low, lambda end: range_value(c, end, high, exclusive), void=False)
    if high.kind == Kind.UNION:
        return by_class.split(c, high, lambda end: range_value(c, low, end, exclusive), void=False)
    plain = {Kind.BIG: types.INTEGER, Kind.SHARED_STRING: types.STRING}
    low, high = (convert(c, end, plain.get(end.kind, end.type)) for end in (low, high))
    return range_value(c, low, high, exclusive)


@lowers(ast.Lambda)
def _lambda(c: Context, node: ast.Lambda, void: bool) -> Value:
    return inline.proc_value(inline.detached(inline.closure(c, node.block, None), strict=True))


@lowers(ast.Local)
def _local(c: Context, node: ast.Local, void: bool) -> Value:
    return variables.read(c, assignment.local(c, node.name))


@lowers(ast.Self)
def _self(c: Context, node: ast.Self, void: bool) -> Value:
    variable = c.frame.scope.find("self")
    if variable is None:
        raise Outgrown
    return variables.read(c, variable)


def is_class(name: str) -> bool:
    return name in CORE_CLASSES or name in errors.CLASSES or f"{name}." in TABLES


@lowers(ast.Const)
def _const(c: Context, node: ast.Const, void: bool) -> Value:
    name = node.name
    variable = None if c.frame.scope.library else c.unit.constants.get(name)
    if variable is not None and variable in c.env:
        return variables.read(c, variable)
    if name in CONSTANTS:
        return CONSTANTS[name](c)
    if is_class(name):
        return class_value(name)
    if name in _UNSUPPORTED_CLASSES:
        raise c.refuse(f"{name} is not supported", hint=_NO_SYSTEM)
    known = (*c.unit.constants, *CONSTANTS, *CORE_CLASSES, *errors.CLASSES)
    modules = (table[:-1] for table in TABLES if table.endswith("."))
    raise c.refuse(
        f"uninitialized constant {name}",
        sqlstate=diagnostics.UNDEFINED_CLASS,
        hint=_parameter_hint(c, name)
        or diagnostics.did_you_mean(name, (*known, *modules))
        or hint_for(name)
        or "An application's models and gems are not here. Read a table with query(sql).",
    )


def _parameter_hint(c: Context, name: str) -> str | None:
    names = [parameter.name for parameter in c.unit.signature.parameters]
    if name in names:
        return "A name with a capital is a constant in Ruby. Rename the parameter, or use args."
    return f'Did you mean "{name.lower()}"?' if name.lower() in names else None


@lowers(ast.Global)
def _global(c: Context, node: ast.Global, void: bool) -> Value:
    if node.name == "$!":
        if c.frame.rescued is None:
            hint = "Name the error, as in rescue => e, and use that variable."
            raise c.refuse("$! can only be read directly in a rescue clause", hint=hint)
        return c.frame.rescued
    for reader in GLOBALS:
        if (value := reader(c, node.name)) is not None:
            return value
    raise c.refuse(
        f"{node.name} is not supported",
        hint=hint_for(node.name) or "Use a local variable; keep state between calls in a table.",
    )


@lowers(ast.Class, ast.Super, ast.ConstOf)
def _of_classes(c: Context, node: ast.Node, void: bool) -> Value:
    raise Outgrown


@lowers(ast.Splat, ast.BlockPass)
def _misplaced(c: Context, node: ast.Node, void: bool) -> Value:
    raise c.refuse("a splat is not supported here", hint="Pass the Array itself.")


@lowers(rewrites.Let)
def _let(c: Context, node: rewrites.Let, void: bool) -> Value:
    return within(c, node, lambda: c.lower(node.body, void))


def within(c: Context, node: rewrites.Let, body: Callable[[], _T]) -> _T:
    value, outer, mark = c.lower(node.value), c.frame, len(c.live)
    scope = inline.open_scope(c, (c.site(), node), [node.name], outer.scope, outer.scope.library)
    try:
        variables.pass_to(c, scope.variables[node.name], value)
        c.point.frame = outer._replace(scope=scope)
        return body()
    finally:
        c.point.frame = outer
        c.bury(mark)


@lowers(ast.OpAssign)
def _op_assign(c: Context, node: ast.OpAssign, void: bool) -> Value:
    target = node.target
    if isinstance(target, ast.Const) and node.op == "||":
        return c.lower(c.rewritten(node, _first_assignment), void)
    rewrite = rewrites.void_op_assign if void else rewrites.op_assign
    return c.lower(c.rewritten(node, rewrite), void)


def _first_assignment(node: ast.OpAssign) -> ast.Node:
    return ast.Assign(node.start, node.end, node.target, node.value)


@lowers(ast.Assign)
def _assign(c: Context, node: ast.Assign, void: bool) -> Value:
    target = node.target
    if isinstance(target, ast.Call) and target.receiver is not None:
        if target.safe or not void:
            return c.lower(c.rewritten(node, rewrites.setter_and_reader), void)
        if not c.general and (ordered := c.rewritten(node, in_place.inner_first)) is not node:
            return c.lower(ordered, void)
        if not c.general and partly_stale.write(c, node):
            return NIL
        if c.general and isinstance(target.receiver, ast.Self):
            return c.lower(c.rewritten(node, rewrites.setter_call), void)
        receiver, *args = operands.lower_all(c, (target.receiver, *target.args, node.value))
        assignment.call_setter(c, target, receiver, args)
        return NIL
    if isinstance(target, ast.Targets):
        ordered = c.rewritten(node, rewrites.indexes_first)
        if ordered is not node:
            return c.lower(ordered, void)
    if isinstance(target, ast.Global) and not c.general:
        raise Outgrown
    c.clash = None
    value = c.unit.database.assigned_value(c, node) or c.lower(node.value)
    if not isinstance(target, (ast.Local, ast.Const)) or (c.general and value.kind == Kind.CLASS):
        whole = None if void else variables.hold(c, value)
        assignment.assign(c, target, variables.read(c, whole) if whole else value)
        return variables.read(c, whole) if whole else NIL
    variable = assignment.variable_of(c, target)
    branching = isinstance(node.value, (ast.If, ast.Case, ast.CaseIn)) and value.kind == Kind.JSON
    if c.clash and branching and variable.authored and variable.declared is None:
        raise variables.no_common_type(c, f'"{variable.name}"', c.clash)
    assignment.assign(c, target, value)
    return NIL if void else variables.read(c, variable)

"""Array literals, whose items keep their own types for as long as CREATE can follow them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.ir.template import sql
from plx_py.library.array.reading import ORDINALS, is_uniform, itself, joined_literals
from plx_py.lowering.control import branches, operands, variables
from plx_py.lowering.objects.mutation import mutating
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import (
    NIL,
    Member,
    Value,
    is_nil,
    literal,
    member,
    members,
    scalar,
)
from plx_py.lowering.walk import assignment, dispatch, inline
from plx_py.lowering.walk.dispatch import send
from plx_py.syntax import ast
from plx_py.types import Kind

TUPLE = table("Tuple")
_FEW = 4
_MOMENTS = ({Kind.DATE}, {Kind.TIME})
_UNROLLED = ("sum", "any?", "all?", "none?", "one?", "count", "include?", "member?", "to_h")
_KEEPS = {
    ("compact", False): "!x.nil?",
    ("compact_blank", False): "x.present?",
    ("select", True): "yield(x)",
    ("filter", True): "yield(x)",
    ("reject", True): "!yield(x)",
}


def as_known(value: Value) -> Value:
    """The same compound, spelled as its literal if CREATE knows that."""
    known = value.known
    if known is None or known.type.layout is not value.type.layout:
        return value
    return value.but(known.type, known.slots)


@TUPLE.views
def _as_array(c: Context, call: Send) -> Value:
    return convert(c, as_known(call.receiver), types.as_array(call.receiver.type))


def as_view(c: Context, call: Send) -> Value:
    """Make the call on the Array or Hash that holds the same items."""
    view = table(call.receiver.kind).view
    viewed = view(c, call) if view else None
    assert viewed is not None
    call.receiver = viewed
    return dispatch.dispatch(c, call)


def unrolled(c: Context, call: Send) -> Value | None:
    """Enumerable on unlike items goes through the compound's own `each`, which keeps types."""
    receiver = call.receiver
    if receiver.kind not in (Kind.TUPLE, Kind.SHAPE) or not (call.block or call.name in _UNROLLED):
        return None
    own = (Kind.TUPLE,) if receiver.kind == Kind.TUPLE else (Kind.SHAPE, Kind.HASH)
    if receiver.type.nil or any(call.name in table(kind).entries for kind in own):
        return None
    match = dispatch.find(c, [table("Enumerable")], call)
    if match is None or match.entry.ruby is None or is_uniform(receiver.type):
        return None
    return dispatch.apply(c, call, match)


def _next_call(c: Context, call: Send) -> ast.Call | None:
    """The call that has this one as its receiver."""
    node: ast.Node | None = c.here[1]
    while isinstance(node, ast.Call) and node.receiver is not call.node:
        node = node.receiver
    return node if isinstance(node, ast.Call) and call.node is not None else None


@TUPLE.intercepts
def _unlike(c: Context, call: Send) -> Value | None:
    """`[name, price, day].compact.join` needs only the text of the items, which no Array holds."""
    receiver = call.receiver
    test = _KEEPS.get((call.name, call.block is not None))
    after = _next_call(c, call) if test and receiver.kind == Kind.TUPLE and not call.args else None
    if after and after.name == "join":
        flat = not any(
            arg.kind in (Kind.ARRAY, Kind.TUPLE, Kind.JSON) for arg in receiver.type.args
        )
        if flat and not is_uniform(receiver.type):
            source = f"map {{ |x| x.to_s if {test} }}.compact"
            return inline.ruby(c, source, {"self": receiver}, call.block)
    if after and call.name == "compact" and after.name in ("min", "max") and not after.args:
        kinds = {arg.kind for arg in receiver.type.args}
        if (
            kinds
            and not after.block
            and (kinds <= {Kind.INTEGER, Kind.DECIMAL} or kinds in _MOMENTS)
        ):
            return _only_extreme(c, after.name, members(c, c.settle(receiver)))
    return unrolled(c, call)


def _only_extreme(c: Context, name: str, items: list[Value]) -> Value:
    """`[a, b].compact` for `min` or `max`: the server's own leave out NULL."""
    type = types.unite_all(tuple(item.type for item in items))
    args = tuple(convert(c, item, type).expr for item in items)
    if type.kind == Kind.DECIMAL:
        several = sql(f"$0 < {len(args) - 1}", build.builtin("num_nulls", *args))
        _refuse_nan(c, type, build.both(sql("$0 = 'NaN'", ir.Form("GREATEST", args)), several))
    best = ir.Form("GREATEST" if name == "max" else "LEAST", args)
    return assignment.array_literal(c, [scalar(type, best)])


def _refuse_nan(c: Context, type: types.Type, found: ir.Expr) -> None:
    c.fail_if(found, "ArgumentError", f"comparison of {type.class_name} with NaN failed")


TUPLE.python("to_a to_ary deconstruct", "()")(itself)


@TUPLE.python("length size count", "()")
def size(c: Context, call: Send) -> Value:
    return literal(len(call.receiver.type.args))


@TUPLE.python("empty? blank?", "()")
def is_empty(c: Context, call: Send) -> Value:
    return literal(not call.receiver.type.args)


def _position(call: Send) -> int | None:
    """The item that a call names, or -1 for none, if CREATE knows which."""
    index = call.args[0].literal if call.args else ORDINALS[call.name]
    count = len(call.receiver.type.args)
    if not isinstance(index, int):
        return None
    return index % count if -count <= index < count else -1


@TUPLE.python("[] at slice fetch __at", "(Integer index)")
@TUPLE.python(" ".join(ORDINALS), "()")
def _index(c: Context, call: Send) -> Value:
    n = _position(call)
    if n is None or (n < 0 and call.name == "fetch"):
        return as_view(c, call)
    return member(c, call.receiver, n) if n >= 0 else NIL


def store(c: Context, receiver: Value, n: int, item: Value) -> Value:
    """Set one part of a Tuple or Shape."""
    step = Member(receiver.type.keys[n] if receiver.type.keys else n)
    holds = step.widen(receiver.type, item.type)
    with mutating(c, receiver, holds, stores=[(step.key, item)], displaces=step.key) as target:
        step.write(c, target, convert(c, item, step.read(c, target).type))
    return item


@TUPLE.python("[]=", "(Integer index, Any item)", keeps="item")
def _store(c: Context, call: Send) -> Value:
    n = _position(call)
    return as_view(c, call) if n is None or n < 0 else store(c, call.receiver, n, call.args[1])


def each_part(c: Context, receiver: Value, body: Callable[[int, Value], Value]) -> list[Value]:
    """The results of `body(position, part)`, which may run Ruby code, for each part in turn."""
    held = variables.hold(c, receiver, "items")

    def visit(n: int) -> Value:
        now = variables.read(c, held)
        if now.kind != receiver.kind:
            raise c.refuse(
                "cannot change the shape of a collection while walking its unlike items",
                hint="Build a new one in the block.",
            )
        return body(n, member(c, now, n))

    return operands.in_order(c, (partial(visit, n) for n in range(len(receiver.type.args))))


def each(c: Context, call: Send, body: Callable[[int, Value], Value]) -> Value:
    if is_uniform(call.receiver.type):
        return as_view(c, call)

    def run(n: int, part: Value) -> Value:
        body(n, part)
        return NIL

    held = variables.hold(c, call.receiver, "items")
    each_part(c, variables.read(c, held), run)
    return NIL if call.void else variables.read(c, held)


@TUPLE.python("each", "() {}")
def _each(c: Context, call: Send) -> Value:
    return each(c, call, lambda _, item: call.yields.call(c, item, void=True))


@TUPLE.python("each_with_index", "() {}")
def _each_with_index(c: Context, call: Send) -> Value:
    return each(c, call, lambda n, item: call.yields.call(c, item, literal(n), void=True))


@TUPLE.python("map collect", "() {}")
def _map(c: Context, call: Send) -> Value:
    if is_uniform(call.receiver.type):
        return as_view(c, call)
    results = each_part(c, call.receiver, lambda _, item: call.yields.call(c, item))
    return assignment.array_literal(c, results)


@TUPLE.python("reverse", "()")
def _reverse(c: Context, call: Send) -> Value:
    return assignment.array_literal(c, members(c, call.receiver)[::-1])


@TUPLE.python("first take last drop", "(Integer count)")
def _part(c: Context, call: Send) -> Value:
    count, items = call.args[0].literal, members(c, call.receiver)
    if not isinstance(count, int) or count < 0:
        return as_view(c, call)
    cut = max(len(items) - count, 0) if call.name == "last" else count
    return assignment.array_literal(
        c, items[cut:] if call.name in ("last", "drop") else items[:cut]
    )


@TUPLE.python("+", "(Tuple|Array other)")
def _plus(c: Context, call: Send) -> Value:
    other = call.args[0]
    if other.kind == Kind.ARRAY:
        return as_view(c, call)
    return assignment.array_literal(c, [*members(c, call.receiver), *members(c, other)])


@TUPLE.python("==", "(Any other)")
def _equal(c: Context, call: Send) -> Value:
    other = call.args[0]
    if other.kind == Kind.ARRAY:
        return send(c, other, "==", call.receiver)
    if other.kind not in (Kind.TUPLE, Kind.JSON):
        return literal(False)
    count = len(call.receiver.type.args)
    items = "".join(f" && self[{n}] == other[{n}]" for n in range(count))
    source = f"other.is_a?(Array) && other.size == {count}{items}"
    return inline.ruby(c, source, {"self": call.receiver, "other": other})


@TUPLE.python("<=>", "(Tuple|Array? other)")
def _order(c: Context, call: Send) -> Value:
    other = call.args[0]
    if other.kind != Kind.TUPLE:
        return as_view(c, call)
    shared = range(min(len(call.receiver.type.args), len(other.type.args)))
    steps = (f"order = self[{n}] <=> other[{n}]; return order unless order == 0; " for n in shared)
    source = f"return nil if other.nil?; {''.join(steps)}size <=> other.size"
    return inline.ruby(c, source, {"self": call.receiver, "other": other})


def spelled(c: Context, pieces: list[str | Callable[[], Value]]) -> Value:
    """A String of fixed texts and of those that code gives."""
    makers = (partial(literal, p) if isinstance(p, str) else p for p in pieces)
    return scalar(types.STRING, concatenation([v.expr for v in operands.in_order(c, makers)]))


@TUPLE.python("inspect to_s", "()")
def _inspect(c: Context, call: Send) -> Value:
    pieces: list[str | Callable[[], Value]] = []
    for item in members(c, call.receiver):
        pieces += [", ", partial(send, c, item, "inspect")]
    return spelled(c, ["[", *pieces[1:], "]"])


@TUPLE.python("join", "(String? separator = nil)")
def _join(c: Context, call: Send) -> Value:
    if text := joined_literals(c, call.receiver, call.args[0]):
        return text
    if is_uniform(call.receiver.type):
        return as_view(c, call)
    source = "map { |x| __joined(x, separator) }.join(separator)"
    return inline.ruby(c, source, {"self": call.receiver, "separator": call.args[0]})


@TUPLE.python("min max", "()")
def _extreme(c: Context, call: Send) -> Value:
    """Two or three numbers need no Array."""
    items = members(c, call.receiver)
    if len(items) == 1:
        return items[0]
    kinds = {item.kind for item in items}
    if c.general and len(kinds) > 1 and Kind.NIL not in kinds and len(items) <= _FEW:
        return _first_best(c, call.name, items)
    if not items or not (kinds <= set(types.NUMBERS) or kinds in _MOMENTS):
        if kinds & {Kind.UNTYPED, Kind.RATIONAL, Kind.DURATION}:
            return _first_best(c, call.name, items)
        return as_view(c, call)
    none = branches.cond(c, build.both(*map(is_nil, items)))
    return branches.choose(c, none, lambda: NIL, partial(_greatest, c, call.name, items))


def _greatest(c: Context, name: str, items: list[Value]) -> Value:
    error = ("ArgumentError", "comparison with nil failed")
    type = types.unite_all(tuple(item.type.not_nil for item in items))
    args = tuple(convert(c, dispatch.not_nil(c, item, *error), type).expr for item in items)
    natural = type.kind == Kind.INTEGER and name == "max" and any(i.type.natural for i in items)
    best = ir.Form("GREATEST" if name == "max" else "LEAST", args)
    result = scalar(type.but(natural=True) if natural else type, best)
    if type.kind in (Kind.FLOAT, Kind.DECIMAL):
        result = c.settle(result)
        greatest = result.expr if name == "max" else ir.Form("GREATEST", args)
        _refuse_nan(c, type, sql("$0 = 'NaN'", greatest))
    return result


def _first_best(c: Context, name: str, items: list[Value]) -> Value:
    best = items[0]
    for item in items[1:]:
        test = "__sign(item <=> best) {} 0" if c.general else "item {} best"
        source = f"{test.format('>' if name == 'max' else '<')} ? item : best"
        best = c.snapshot(inline.ruby(c, source, {"item": item, "best": best}))
    return best

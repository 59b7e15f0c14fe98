"""Enumerable, over one call of the receiver's `each`, which stops once the answer is known."""

from __future__ import annotations

from plx_py import types
from plx_py.ir import build
from plx_py.lowering.state.blocks import Native
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.ruby_code import Code, RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, members
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import dispatch, fill, send
from plx_py.types import Kind
from plx_py.types.details import Erased

RUBY = RubyFile(__file__)
ENUMERABLE, ARRAY, KERNEL = table("Enumerable"), table("Array"), table("Kernel")


def _through_array(c: Context, call: Send) -> Value:
    items = send(c, call.receiver, "to_a")
    return dispatch(c, call.but(receiver=items, keywords=False))


def listed(names: str, signature: str, body: Code | str) -> None:
    """A method of Array that any other Enumerable has by way of `to_a`."""
    ARRAY.ruby(names, signature, body)
    ENUMERABLE.python(names, signature)(_through_array)


@KERNEL.python("__subset", "(Any result, Any source)", keeps="result source")
def _subset(c: Context, call: Send) -> Value:
    """A result that took each element of `source` at most once, and so repeats none anew."""
    result, source = call.args
    if source.kind in (Kind.ENUMERATOR, Kind.LAZY):
        return result
    marks = [len(path) for path, other, theirs in source.shares if other is None and not theirs]
    deepest = min((n for n in marks if n), default=None)
    subset = result.but()
    subset.shares = frozenset(
        (path, other, theirs)
        for path, other, theirs in result.shares
        if other is not None or theirs or (deepest is not None and len(path) >= deepest)
    )
    return subset


def _gathers(names: str, signature: str, step: str) -> None:
    ENUMERABLE.ruby(names, signature, f"out = []; each {{ |x| {step} }}; out")


def _selects(names: str, signature: str, step: str, start: str = "nil") -> None:
    body = f"{start}; out = []; each {{ |x| {step} }}; __subset(out, self)"
    ENUMERABLE.ruby(names, signature, body)


_selects("to_a entries", "()", "out << x")
_gathers("map collect", "() {}", "out << yield(x)")
_gathers("filter_map", "() {}", "y = yield x; out << y if y")
ENUMERABLE.ruby("flat_map collect_concat", "() {}", RUBY("flat_map"))
_selects("select filter find_all", "() {}", "out << x if yield x")
_selects("reject", "() {}", "out << x unless yield x")
_selects("compact", "()", "out << x unless x.nil?")
_selects("compact_blank", "()", "out << x unless x.nil? || x.blank?")
_selects("grep", "(Any pattern)", "out << x if pattern === x")
_selects("grep_v", "(Any pattern)", "out << x unless pattern === x")
_gathers("grep", "(Any pattern) {}", "out << yield(x) if pattern === x")
_gathers("grep_v", "(Any pattern) {}", "out << yield(x) unless pattern === x")
_selects("take_while", "() {}", "break unless yield x; out << x")
_selects("drop_while", "() {}", "taking ||= !yield(x); out << x if taking", "taking = false")
_gathers("pluck", "(Any key)", "out << x[key]")
ENUMERABLE.ruby("pick", "(Any key)", "each { |x| return x[key] }; nil")


@ENUMERABLE.python("pluck pick", "(Any first, Any second, *Any others)")
def _pluck(c: Context, call: Send) -> Value:
    keys = {f"key{n}": key for n, key in enumerate(call.args)}
    row = f"[{', '.join(f'x[{key}]' for key in keys)}]"
    source = f"map {{ |x| {row} }}" if call.name == "pluck" else f"each {{ |x| return {row} }}; nil"
    return inline.ruby(c, source, {"self": call.receiver} | keys)


ENUMERABLE.ruby("each_entry", "() {}", "each { |x| yield x }; self")
ENUMERABLE.ruby("each_with_index", "() {}", "i = 0; each { |x| yield x, i; i += 1 }; self")
ENUMERABLE.ruby("each_with_object", "(Any memo) {}", "each { |x| yield x, memo }; memo")
ENUMERABLE.ruby("reverse_each", "() {}", "to_a.reverse_each { |x| yield x }; self")
ENUMERABLE.ruby("find detect", "() {}", "each { |x| return x if yield x }; nil")
ENUMERABLE.ruby("find_index", "() {}", "i = 0; each { |x| return i if yield x; i += 1 }; nil")
ENUMERABLE.ruby("find_index", "(Any item)", "find_index { |x| x == item }")
ENUMERABLE.ruby("first", "()", "each { |x| return x }; nil")
ENUMERABLE.ruby("first take", "(Integer count)", RUBY("first"))
ENUMERABLE.python("drop", "(Integer count)")(_through_array)
ENUMERABLE.ruby("include? member?", "(Any item)", "any? { |x| x == item }")
ENUMERABLE.ruby("exclude?", "(Any item)", "!include?(item)")
ENUMERABLE.ruby("partition", "() {}", RUBY("partition"))
listed("sole", "()", RUBY("sole"))

_QUANTIFIERS = {
    "any?": "each {{ |x| return true if {} }}; false",
    "all?": "each {{ |x| return false unless {} }}; true",
    "none?": "each {{ |x| return false if {} }}; true",
    "one?": "n = 0; each {{ |x| n += 1 if {}; break if n > 1 }}; n == 1",
}
for _name, _body in _QUANTIFIERS.items():
    ENUMERABLE.ruby(_name, "()", _body.format("x"))
    ENUMERABLE.ruby(_name, "() {}", _body.format("yield(x)"))
    ENUMERABLE.ruby(_name, "(Any pattern)", _body.format("pattern === x"))
ENUMERABLE.ruby("many?", "()", "many? { true }")
ENUMERABLE.ruby("many?", "() {}", "n = 0; each { |x| n += 1 if yield x; break if n > 1 }; n > 1")
ENUMERABLE.ruby("count", "()", "n = 0; each { n += 1 }; n")
ENUMERABLE.ruby("count", "() {}", "n = 0; each { |x| n += 1 if yield x }; n")
ENUMERABLE.ruby("count", "(Any item)", "n = 0; each { |x| n += 1 if x == item }; n")

ENUMERABLE.ruby("sum", "(Any start = 0)", RUBY("sum"))
ENUMERABLE.ruby("sum", "(Any start = 0) {}", RUBY("sum"))


@KERNEL.python("__add_floats", "(Any total, Array terms)")
def _add_floats(c: Context, call: Send) -> Value:
    total, terms = call.args
    element = terms.type.element
    if element is types.NEVER:
        return total
    names = {"terms": terms, "total": total}
    if isinstance(element.detail, Erased):
        return inline.ruby(c, "terms.sum(total) { |term| term + 0 }", names)
    if total.kind == Kind.DECIMAL and total.type.mixed is types.Mixed.OPAQUE:
        exact = '__sql("BigDecimal", "plruby.any_number($0)", terms.sum(total.to_f))'
        return inline.ruby(c, f"terms.empty? ? total : {exact}", names)
    if element.kind == Kind.JSON:
        if element.mixed is types.Mixed.OPAQUE:
            return inline.ruby(c, "terms.inject(total, :+)", names)
        start = convert(c, total, types.JSON)
        return fill(c, "plruby.json_sum($0, $1)", types.JSON.not_nil, terms, start)
    if c.general and total.kind in (Kind.INTEGER, Kind.BIG) and element.kind == Kind.FLOAT:
        return inline.ruby(c, "terms.empty? ? total : __add_floats(total.to_f, terms)", names)
    type = types.unite(total.type, element.not_nil)
    if type.kind != Kind.FLOAT:
        return inline.ruby(c, "terms.inject(total, :+)", names)
    first = convert(c, total, types.FLOAT).expr
    whole = terms.expr if total.literal == 0 else build.builtin("array_prepend", first, terms.expr)
    return Value(type, (build.typed(build.helper("flo_sum", whole)),))


ENUMERABLE.ruby(
    "inject reduce", "(Any start) {}", "acc = start; each { |x| acc = yield acc, x }; acc"
)
ENUMERABLE.ruby("inject reduce", "() {}", RUBY("inject"))


@ENUMERABLE.python("inject reduce", "(Symbol|String name)")
@ENUMERABLE.python("inject reduce", "(Any start, Symbol|String name)", keeps="start")
def _inject_by_name(c: Context, call: Send) -> Value:
    *start, name = call.args
    if not isinstance(method := name.literal, str):
        if not c.general:
            raise Outgrown
        by_name = Native(lambda acc, item: send(c, acc, "public_send", name, item))
        name = c.snapshot(name)
        return send(c, call.receiver, "inject", *start, block=by_name)
    whole = call.receiver.kind == Kind.ARRAY and call.receiver.type.element.kind == Kind.INTEGER
    if whole and method == "+" and not start:
        # The first is the receiver of `+`, so nil there raises another error than in `sum`.
        source = "return first if size < 2; __at(0) + 0; sum"
        if not call.receiver.type.element.nil:
            source = "total, any = 0, false; each { |x| total += x; any = true }; total if any"
        return inline.ruby(c, source, {"self": call.receiver})
    block = Native(lambda acc, item: send(c, acc, method, item))
    return send(c, call.receiver, "inject", *start, block=block)


ENUMERABLE.ruby("each_slice", "(Integer count) {}", RUBY("each_slice"))
ARRAY.ruby("each_slice", "(Integer count) {}", RUBY("each_slice_of_array"))
ENUMERABLE.ruby("each_cons", "(Integer count) {}", RUBY("each_cons"))
ENUMERABLE.ruby(
    "__check_each_slice __check_each_cons",
    "(Integer count)",
    'raise ArgumentError, "invalid size" if count <= 0',
)
ENUMERABLE.ruby("cycle", "(Integer? count = nil) {}", RUBY("cycle"))
_PAIRS = "out = Hash.new; each {{ |x| __put_pair(out, {}) }}; {}"
ENUMERABLE.ruby("to_h", "()", _PAIRS.format("x", "__subset(out, self)"))
ENUMERABLE.ruby("to_h", "() {}", _PAIRS.format("yield(x)", "out"))


@KERNEL.python("__put_pair", "(Hash out, Any pair)", keeps="pair")
def _put_pair(c: Context, call: Send) -> Value:
    out, pair = call.args
    if pair.kind == Kind.TUPLE and not pair.type.nil and len(pair.type.args) == 2:
        return send(c, out, "[]=", *members(c, pair), void=True)
    return inline.ruby(c, RUBY("put_pair"), {"out": out, "pair": pair}, void=True)


ENUMERABLE.ruby(
    "index_by", "() {}", "out = Hash.new; each { |x| out[yield x] = x }; __subset(out, self)"
)
ENUMERABLE.ruby("index_with", "() {}", "out = Hash.new; each { |x| out[x] = yield x }; out")
ENUMERABLE.ruby("index_with", "(Any value)", "index_with { value }")
ENUMERABLE.ruby("including", "(*Any items)", "to_a + items.flatten(1)")
ARRAY.ruby("excluding without", "(*Any items)", "self - items.flatten(1)")
ENUMERABLE.ruby(
    "excluding without", "(*Any items)", "gone = items.flatten(1); reject { |x| gone.include?(x) }"
)
ENUMERABLE.ruby("maximum", "(Symbol name)", "map(&name).max")
ENUMERABLE.ruby("minimum", "(Symbol name)", "map(&name).min")
ENUMERABLE.ruby(
    "in_order_of",
    "(Symbol name, Array series)",
    "groups = group_by(&name); series.flat_map { |key| groups[key] || [] }",
)


@ENUMERABLE.python("zip", "(*Any others)")
@ENUMERABLE.python("zip", "(*Any others) {}")
def _zip(c: Context, call: Send) -> Value:
    others = {f"other{n}": other for n, other in enumerate(call.args)}
    lists = "".join(
        f'raise TypeError, "zip takes collections" unless {name}.is_a?(Enumerable); '
        f"{name} = {name}.first(items.size); "
        for name, other in others.items()
        if other.kind not in (Kind.ARRAY, Kind.TUPLE)
    )
    is_array = call.receiver.kind in (Kind.ARRAY, Kind.TUPLE, Kind.SHARED_ARRAY, Kind.JSON)
    unread = "items.empty?" if is_array else "false"  # An empty Array does not look at the others.
    lists += "".join(
        f'{name} = {name} || ({unread} ? [] : raise(TypeError, "zip takes collections")); '
        for name, other in others.items()
        if other.kind in (Kind.ARRAY, Kind.TUPLE) and other.type.nil
    )
    row = f"[{', '.join(('x', *(f'{name}[i]' for name in others)))}]"
    source = f"items.each_with_index {{ |x, i| yield {row} }}; nil"
    if call.block is None:
        source = f"out = []; items.each_with_index {{ |x, i| out << {row} }}; out"
    items = c.settle(send(c, call.receiver, "to_a"))
    return inline.ruby(c, lists + source, {"items": items} | others, call.block)

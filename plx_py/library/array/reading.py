"""Reading an Array: its elements, its slices, and what it is equal to."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.control import variables
from plx_py.lowering.objects import arrays
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, boolean, literal, members
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import fill, send
from plx_py.types import Kind

RUBY = RubyFile(__file__)
ARRAY, KERNEL = table("Array"), table("Kernel")
_EXACT = (Kind.INTEGER, Kind.STRING, Kind.SYMBOL, Kind.BOOLEAN, Kind.DATE)
"""The kinds for which SQL's = is Ruby's ==."""
_MOST_UNROLLED = 4


@KERNEL.python("__kind?", "(Any value, String kinds)")
def _is_kind(c: Context, call: Send) -> Value:
    return literal(call.args[0].kind in str(call.args[1].literal).split())


@ARRAY.python("__holds?", "(String kinds)")
def _holds(c: Context, call: Send) -> Value:
    return literal(call.receiver.type.element.kind in str(call.args[0].literal).split())


@ARRAY.python("length size", "()", lazy=True)
def size(c: Context, call: Send) -> Value:
    receiver = call.receiver
    return arrays.length(receiver if len(receiver.slots) == 1 else c.settle(receiver))


@ARRAY.python("empty? blank?", "()", lazy=True)
def is_empty(c: Context, call: Send) -> Value:
    count = size(c, call)
    if count.literal is not None:
        return literal(count.literal == 0)
    return boolean(sql("$0 = 0", count.expr))


@ARRAY.python("to_a to_ary deconstruct", "()", lazy=True)
def itself(c: Context, call: Send) -> Value:
    return call.receiver


@ARRAY.python("each", "() {}")
def _each(c: Context, call: Send) -> Value:
    held = None if call.void else variables.hold(c, call.receiver, "items")
    array = variables.read(c, held) if held else call.receiver
    array = convert(c, array, arrays.Element().view(array.type))
    arrays.each(c, array, lambda item, _: call.yields.call(c, item, void=True))
    return variables.read(c, held) if held else NIL


@ARRAY.python("each_with_index", "() {}")
def _each_with_index(c: Context, call: Send) -> Value:
    def visit(item: Value, at: ir.Expr) -> None:
        call.yields.call(c, item, Value(types.SIZE, (sql("$0 - 1", at),)), void=True)

    held = None if call.void else variables.hold(c, call.receiver, "items")
    array = variables.read(c, held) if held else call.receiver
    arrays.each(c, convert(c, array, arrays.Element().view(array.type)), visit)
    return variables.read(c, held) if held else NIL


ARRAY.ruby("each_index", "() {}", "i = 0; while i < size; yield i; i += 1; end; self")
ARRAY.ruby(
    "reverse_each",
    "() {}",
    "i = size; while i > 0; i -= 1; yield __at(i); i = size if i > size; end; self",
)


def position(array: Value, index: Value) -> ir.Expr:
    """The SQL position of an index into a settled Array. It evaluates the index once."""
    known, count = index.literal, arrays.length(array).expr
    if isinstance(known, int):
        known = max(min(known, ir.PAST_ANY_ARRAY), -ir.PAST_ANY_ARRAY)
        if known >= 0:
            return build.integer(known + 1)
        return count if known == -1 else sql("$0 - $1", count, build.integer(-known - 1))
    if index.type.natural and index.type.sql == ir.INTEGER and _is_counter(index.expr):
        return sql("$0 + 1", index.expr)
    if index.type.natural:
        return sql("LEAST($0, $1)::int + 1", index.expr, build.integer(ir.PAST_ANY_ARRAY))
    return build.typed(build.helper("ary_position", count, index.expr))


def _is_counter(expr: ir.Expr) -> bool:
    return isinstance(expr, ir.Ref) and expr.var.kind == "counter"


def at(c: Context, array: Value, where: ir.Expr, *, checked: bool = True) -> Value:
    """The element at a SQL position, which is evaluated once."""
    element = array.type.element
    if len(element.slots) != 1 or element.mutable:
        where = c.cheap(where, ir.INTEGER, "at")
    return arrays.element(c, array, where, checked=checked)


@ARRAY.python("[] at slice", "(Integer index)", lazy=True)
def _index(c: Context, call: Send) -> Value:
    array = c.settle(call.receiver)
    return at(c, array, position(array, call.args[0]))


@ARRAY.python("__at", "(Integer index)")
def _certain(c: Context, call: Send) -> Value:
    """The element at an index that is known to be inside the Array."""
    return at(c, call.receiver, sql("$0::int + 1", call.args[0].expr), checked=False)


@ARRAY.python("__position", "(Integer? position)")
def _at_position(c: Context, call: Send) -> Value:
    return at(c, call.receiver, call.args[0].expr)


_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "forty_two": 41}
ORDINALS = _ORDINALS | {"last": -1, "second_to_last": -2, "third_to_last": -3}


@ARRAY.python(" ".join(ORDINALS), "()")
def _ordinal(c: Context, call: Send) -> Value:
    return at(c, call.receiver, position(call.receiver, literal(ORDINALS[call.name])))


@ARRAY.python("__slice", "(Integer start, Integer count)")
def _slice(c: Context, call: Send) -> Value:
    start, count = (build.cast(arg.expr, ir.BIGINT) for arg in call.args)
    return arrays.rebuilt(call.receiver, lambda slot: build.helper("ary_slice", slot, start, count))


@ARRAY.python("__pick", "(Array positions)")
def _pick(c: Context, call: Send) -> Value:
    positions = convert(c, call.args[0], types.array(types.INT4))
    return arrays.pick(call.receiver, c.settle(positions).expr)


@ARRAY.python("reverse", "()")
def _reverse(c: Context, call: Send) -> Value:
    return arrays.rebuilt(call.receiver, lambda slot: build.helper("ary_reverse", slot))


_NEGATIVE = 'raise ArgumentError, "negative array size" if count < 0'
ARRAY.ruby("[] at slice", "(Float|BigDecimal index)", "self[index.to_i]")
ARRAY.ruby("[] slice", "(Integer start, Integer count)", RUBY("slice"))


@ARRAY.python("[] slice", "(Range range)")
def _span(c: Context, call: Send) -> Value:
    array, (low, high, exclusive) = call.receiver, members(c, call.args[0])
    first = 0 if low.kind == Kind.NIL else low.literal
    last = -1 if high.kind == Kind.NIL else high.literal
    if not (isinstance(first, int) and isinstance(last, int)) or exclusive.literal is None:
        return inline.ruby(c, RUBY("span", "slice_span"), {"self": array, "range": call.args[0]})
    start, end = position(array, literal(first)), position(array, literal(last))
    if exclusive.literal and high.kind != Kind.NIL:
        end = sql("$0 - 1", end)
    part = arrays.rebuilt(array, lambda slot: ir.Slice(slot, start, end))
    if first == 0:
        return part
    inside = sql("$0 >= $1", arrays.length(array).expr, build.integer(abs(first)))
    return part.but(part.type.or_nil, tuple(build.case(inside, slot) for slot in part.slots))


ARRAY.ruby("first take", "(Integer count)", f"{_NEGATIVE}; __slice(0, count)")
ARRAY.ruby("last", "(Integer count)", f"{_NEGATIVE}; __slice([size - count, 0].max, count)")
ARRAY.ruby("drop", "(Integer count)", f"{_NEGATIVE}; __slice(count, size)")
ARRAY.ruby("from", "(Integer index)", "self[index, size] || []")
ARRAY.ruby("to", "(Integer index)", "index >= 0 ? take(index + 1) : self[0..index] || []")
ARRAY.ruby("fetch", "(Integer index)", RUBY("fetch"))
_FETCH = "index < size && index >= -size ? __at(index < 0 ? index + size : index) : "
ARRAY.ruby("fetch", "(Integer index, Any default)", _FETCH + "default")
ARRAY.ruby("fetch", "(Integer index) {}", _FETCH + "yield(index)")
ARRAY.ruby("values_at", "(Range range)", RUBY("span", "check_span", "values_at_span"))
ARRAY.ruby("values_at", "(*Integer indexes)", "indexes.map { |i| self[i] }")


@ARRAY.python("values_at", "(*Integer|Range places)")
def _values_at(c: Context, call: Send) -> Value:
    places = {f"place{n}": place for n, place in enumerate(call.args)}
    source = " + ".join(f"values_at({name})" for name in places)
    return inline.ruby(c, source, {"self": call.receiver} | places)


def dig(c: Context, call: Send) -> Value:
    names = {"self": call.receiver, "key": call.args[0]}
    rest = {f"key{n}": arg for n, arg in enumerate(call.args[1:])}
    source = f"self[key]&.dig({', '.join(rest)})" if rest else "self[key]"
    return inline.ruby(c, source, names | rest)


for _kind in (Kind.ARRAY, Kind.TUPLE, Kind.HASH, Kind.SHAPE):
    table(_kind).python("dig", "(Any key, *Any keys)", keeps="key keys")(dig)
    table(_kind).ruby("dig", "(*Any keys)", RUBY("dig"))


def _is_exact(a: types.Type, b: types.Type) -> bool:
    mixed = a.kind == Kind.STRING and (a.mixed or b.mixed)
    return a.kind == b.kind and a.kind in _EXACT and not mixed


def _bytewise(kind: str) -> str:
    return ' COLLATE "C"' if kind in (Kind.STRING, Kind.SYMBOL) else ""


@ARRAY.python("include? member?", "(Any item)")
def _includes(c: Context, call: Send) -> Value:
    array, item = call.receiver, call.args[0]
    element = array.type.element
    if not _is_exact(element, item.type):
        return inline.ruby(c, "any? { |x| x == item }", {"self": array, "item": item})
    if item.type.nil and element.nil:
        source = f"array_position($0, $1{_bytewise(item.kind)}) IS NOT NULL"
        return fill(c, source, types.BOOLEAN, array, item)
    source = f"$1{_bytewise(item.kind)} = ANY $0"
    source = f"({source}) IS TRUE" if item.type.nil or element.nil else source
    return fill(c, source, types.BOOLEAN, array, item)


@ARRAY.python("index find_index", "(Any item)")
def _find_index(c: Context, call: Send) -> Value:
    array, item = call.receiver, call.args[0]
    if not _is_exact(array.type.element, item.type):
        return inline.ruby(c, "index { |x| x == item }", {"self": array, "item": item})
    source = f"array_position($0, $1{_bytewise(item.kind)}) - 1"
    return fill(c, source, types.SIZE.or_nil, array, item)


ARRAY.ruby("index find_index", "() {}", "each_with_index { |x, i| return i if yield x }; nil")
ARRAY.ruby("rindex", "() {}", RUBY("rindex"))
ARRAY.ruby("rindex", "(Any item)", "(size - 1).downto(0) { |i| return i if __at(i) == item }; nil")
ARRAY.ruby("find detect", "() {}", RUBY("find"))
ARRAY.ruby(
    "assoc", "(Any key)", "find { |pair| pair.is_a?(Array) && !pair.empty? && pair[0] == key }"
)
ARRAY.ruby(
    "rassoc",
    "(Any value)",
    "find { |pair| pair.is_a?(Array) && pair.size > 1 && pair[1] == value }",
)
ARRAY.ruby("count", "()", "size")
KERNEL.ruby("__bisect", "(Integer size, Boolean closed = false) {}", RUBY("bisect"))
ARRAY.ruby("bsearch_index", "() {}", "__bisect(size) { |i| yield __at(i) }")
ARRAY.ruby("bsearch", "() {}", "__position(bsearch_index { |x| yield x }&.succ)")


def _followed(left: ir.Expr, right: ir.Expr, type: str) -> ir.Expr:
    """The server does `a += [x]` in place if it is spelled as an append."""
    if isinstance(right, ir.ArrayOf) and len(right.items) == 1:
        item = build.cast(right.items[0], type.removesuffix("[]"))
        return build.builtin("array_append", left, item, type=type)
    return build.builtin("array_cat", left, right, type=type)


@ARRAY.python("+", "(Array|Tuple other)")
def _plus(c: Context, call: Send) -> Value:
    left, right = call.receiver, call.args[0]
    element = right.type.element if right.kind == Kind.ARRAY else types.as_array(right.type).element
    type = types.array(types.unite(left.type.element, element))
    if left.type.element is types.NEVER:
        joined = convert(c, right, type).slots
    else:
        joined = c.settle(convert(c, left, type)).slots
        if element is not types.NEVER:
            joined = tuple(map(_followed, joined, convert(c, right, type).slots, type.slots))
    return Value(type, joined, sharing.joined(left.shares, right.shares))


@ARRAY.python("==", "(Any other)")
def _equal(c: Context, call: Send) -> Value:
    a, b = call.receiver, call.args[0]
    b = convert(c, b, types.as_array(b.type)) if b.kind == Kind.TUPLE and is_uniform(b.type) else b
    if b.kind == Kind.ARRAY and _is_exact(a.type.element, b.type.element):
        type = types.array(types.unite(a.type.element, b.type.element))
        source = f"$0 = $1{_bytewise(type.element.kind)}"
        source = f"({source}) IS TRUE" if b.type.nil else source
        return fill(c, source, types.BOOLEAN, convert(c, a, type), convert(c, b, type))
    return inline.ruby(c, RUBY("equal"), {"self": a, "other": b})


def is_uniform(type: types.Type) -> bool:
    """Whether the items of a Tuple or Shape keep their classes when they are stored alike."""
    united = types.unite_all(type.args)
    return _keeps(united, type.args) or (
        united.holds(Kind.UNION) and len(type.args) > _MOST_UNROLLED
    )


def _keeps(united: types.Type, items: tuple[types.Type, ...]) -> bool:
    items = tuple(item for item in items if item.kind not in (Kind.NIL, Kind.NEVER))
    if any(item.kind == Kind.UNTYPED for item in items):
        return False
    if united.kind in (Kind.ARRAY, Kind.HASH):
        parts = (item.args[-2:-1] if item.kind == Kind.HASH else item.args for item in items)
        return _keeps(united.args[united.kind == Kind.HASH], tuple(p for ps in parts for p in ps))
    if united.kind in types.HANDLES or united.kind == Kind.INSTANCE:
        return True
    if any(item.kind != united.kind or len(item.args) < len(united.args) for item in items):
        return False
    return all(_keeps(arg, tuple(i.args[n] for i in items)) for n, arg in enumerate(united.args))


ARRAY.ruby("<=>", "(Any other)", RUBY("compare"))
ARRAY.ruby("inspect to_s", "()", '"[#{map { |x| x.inspect }.join(", ")}]"')


def joined_literals(c: Context, array: Value, separator: Value) -> Value | None:
    """`VOWELS.join`, as a literal that a regexp can hold anywhere."""
    known = array.known or array
    if known.kind != Kind.TUPLE or (separator.slots and separator.literal is None):
        return None
    items = [item.literal for item in members(c, known)]
    if not all(type(item) in (str, int) for item in items):
        return None
    return literal(str(separator.literal or "").join(map(str, items)))


@ARRAY.python("join", "(String? separator = nil)")
def _join(c: Context, call: Send) -> Value:
    array, separator = call.receiver, call.args[0]
    if text := joined_literals(c, array, separator):
        return text
    kind = array.type.element.kind
    if separator.type.nil:
        given = build.coalesce(separator.expr, build.text("")) if separator.slots else None
        separator = Value(types.STRING, (given or build.text(""),))
    if kind == Kind.JSON and array.type.element.mixed is not types.Mixed.OPAQUE:
        return fill(c, "plruby.json_join($0, $1)", types.STRING, array, separator)
    if kind in (Kind.STRING, Kind.SYMBOL, Kind.INTEGER, Kind.NIL, Kind.NEVER):
        source = "array_to_string($0, $1, '')" if array.type.element.nil else ""
        return fill(c, source or "array_to_string($0, $1)", types.STRING, array, separator)
    source = "map { |x| __joined(x, separator) }.join(separator)"
    if kind == Kind.SHARED_STRING:
        return send(c, convert(c, array, types.array(types.STRING.or_nil)), "join", separator)
    return inline.ruby(c, source, {"self": array, "separator": separator})


KERNEL.ruby("__joined", "(Any item, String? separator)", RUBY("joined"))
ARRAY.ruby(
    "to_sentence",
    '(String words_connector: ", ", String two_words_connector: " and ", '
    'String last_word_connector: ", and ")',
    RUBY("to_sentence"),
)
ARRAY.refuse("to_xml to_formatted_s to_fs to_default_s", "Use join or to_json.")
ARRAY.refuse("extract_options! inquiry", "Pass a Hash of its own, and test with include?.")

"""The methods that work on JSON as it is stored. `calls` finds all the others."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.json.access import as_class, items_of
from plx_py.library.json.conversions import ITEMS, PAIRS, jsonb
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import cannot_convert, convert
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.sharing import ANY
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, boolean, scalar
from plx_py.lowering.walk import inline
from plx_py.syntax import mentions
from plx_py.types import Kind

RUBY = RubyFile(__file__)
JSON = table("Json")
_KEYS = types.array(types.STRING.or_nil)
CLASS_TESTS = {
    "Boolean": "jsonb_typeof($0) = 'boolean'",
    "String": "jsonb_typeof($0) = 'string'",
    "Integer": "plruby.json_is_int($0)",
    "Float": "plruby.json_class($0) = 'Float'",
    "Numeric": "jsonb_typeof($0) = 'number'",
    "Array": "jsonb_typeof($0) = 'array'",
    "Hash": "jsonb_typeof($0) = 'object'",
    "Enumerable": "jsonb_typeof($0) = 'array' OR jsonb_typeof($0) = 'object'",
    "Comparable": "jsonb_typeof($0) = 'number' OR jsonb_typeof($0) = 'string'",
    "TrueClass": "$0 = 'true'",
    "FalseClass": "$0 = 'false'",
    "NilClass": "$0 IS NULL",
    **dict.fromkeys(("Object", "BasicObject", "Kernel"), "TRUE"),
}

JSON.sql("inspect", "() -> String", "plruby.json_print($0, TRUE)", nil=True)
JSON.sql("size", "() -> Size", "plruby.json_size($0, 'size')", nil=True)
JSON.sql("length", "() -> Size", "plruby.json_size($0, 'length')", nil=True)
JSON.sql("empty?", "() -> Boolean", "plruby.json_empty($0)", nil=True)
JSON.sql("blank?", "() -> Boolean", "plruby.json_blank($0)", nil=True)
JSON.sql("present?", "() -> Boolean", "NOT plruby.json_blank($0)", nil=True)
JSON.ruby("presence", "()", "self unless blank?", nil=True)
JSON.sql(
    "keys",
    "() -> Array[String]",
    "plruby.json_keys(plruby.json_receiver($0, 'object', 'keys'))",
    nil=True,
)
JSON.ruby("exclude?", "(Any item)", "!include?(item)", nil=True)


JSON.sql("__comparable", "() -> Json", "plruby.json_operand($0, '<=>')", nil=True)
JSON.ruby("between?", "(Any low, Any high)", "__comparable >= low && self <= high", nil=True)
JSON.ruby("clamp", "(Any low, Any high)", RUBY("clamp"), nil=True)


@JSON.python("to_s to_i to_f", "()", nil=True, lazy=True)
def _to_scalar(c: Context, call: Send) -> Value:
    type = {"to_s": types.STRING, "to_i": types.INTEGER, "to_f": types.FLOAT}[call.name]
    match call.receiver.expr:
        case ir.Form("NULLIF", (ir.Call("plruby", "json_get", args), _)):
            result = build.typed(build.helper(f"json_get_{call.name[-1]}", *args))
        case _:
            result = build.typed(build.helper(f"json_{call.name}", c.settle(call.receiver).expr))
    # A String's to_s is the String itself. Following that in a loop would refuse ordinary code.
    own = (s for s in call.receiver.shares if s[1] and not s[0] and s[2] and ANY not in s[2])
    return Value(type, (result,), frozenset(own if type.mutable else ()))


@JSON.python("__is_a?", "(Class class)", nil=True)
def _is_a(c: Context, call: Send) -> Value:
    name = call.args[0].type.name
    test = sql(CLASS_TESTS.get(name, "FALSE"), call.receiver.expr)
    certain = isinstance(test, ir.Lit) or name in ("Integer", "Float", "NilClass")
    return boolean(test if certain else ir.Unary("IS TRUE", test))


_CLASS = table("JsonClass")
_CLASS.sql("name to_s inspect", "() -> String", "$0")


@JSON.python("class", "()", nil=True)
def _class(c: Context, call: Send) -> Value:
    return scalar(
        types.make(Kind.JSON_CLASS, ir.TEXT),
        build.typed(build.helper("json_class", call.receiver.expr)),
    )


@_CLASS.python("==", "(Class|JsonClass other)")
def _same_class(c: Context, call: Send) -> Value:
    other = call.args[0]
    name = build.text(other.type.name) if other.kind == Kind.CLASS else other.expr
    return boolean(ir.Op("=", call.receiver.expr, name))


@JSON.python("include?", "(Any item)", nil=True)
def _includes(c: Context, call: Send) -> Value:
    if call.args[0].kind == Kind.SYMBOL:  # It stands for a key or an item, but for no substring.
        is_text = sql(CLASS_TESTS["String"], call.receiver.expr)
        c.fail_if(is_text, "TypeError", "no implicit conversion of Symbol into String")
    return boolean(
        build.typed(build.helper("json_include", call.receiver.expr, jsonb(c, call.args[0])))
    )


JSON.ruby("member?", "(Any item)", "__container('member?').include?(item)", nil=True)
JSON.sql("__container", "(String method) -> Json", "plruby.json_container($0, $1)", nil=True)


def _rebuilt(call: Send, content: ir.Expr, *added: Value) -> Value:
    """A new value that holds parts of the receiver and of some arguments."""
    shares = call.receiver.shares
    held = [(other, path) for mine, other, path in shares if not mine]
    for value in added:
        # In `doc.merge("list" => doc["list"])` the part only takes its own place.
        stay = frozenset(
            (mine, other, theirs)
            for mine, other, theirs in value.shares
            for holder, path in held
            if mine and other is holder and sharing.covers((*path, mine[0]), theirs)
        )
        moved = value.shares if value.kind != Kind.SHAPE else value.shares - stay
        shares = sharing.joined(shares, moved) | sharing.copied(stay)
    shares = sharing.copied(shares)
    return Value(call.receiver.type.not_nil, (content,), shares)


@JSON.python("values", "()", nil=True)
def _values(c: Context, call: Send) -> Value:
    items = build.typed(build.helper("json_values", as_class(call.receiver, "object", "values")))
    shares = sharing.copied(call.receiver.shares)
    return Value(types.array(call.receiver.type.or_nil), (items,), shares)


def _hash_argument(c: Context, value: Value) -> ir.Expr:
    if value.kind in (Kind.SHAPE, Kind.HASH) and not value.type.nil:
        return jsonb(c, value)
    if value.kind in (Kind.SHAPE, Kind.HASH, Kind.JSON, Kind.NIL):
        return build.typed(build.helper("json_hash_argument", jsonb(c, value)))
    raise cannot_convert(c, value.type, PAIRS)


@JSON.python("merge", "(*Any others)", nil=True)
def _merge(c: Context, call: Send) -> Value:
    merged = as_class(call.receiver, "object", call.name)
    for other in call.args:
        merged = ir.Op("||", merged, _hash_argument(c, other), type=ir.JSONB)
    return _rebuilt(call, merged, *call.args)


@JSON.python("reverse_merge with_defaults", "(Any other)", nil=True)
def _reverse_merge(c: Context, call: Send) -> Value:
    own, defaults = as_class(call.receiver, "object", call.name), _hash_argument(c, call.args[0])
    return _rebuilt(call, ir.Op("||", defaults, own, type=ir.JSONB), *call.args)


@JSON.python("deep_merge", "(Any other)", nil=True)
def _deep_merge(c: Context, call: Send) -> Value:
    own, other = as_class(call.receiver, "object", call.name), _hash_argument(c, call.args[0])
    return _rebuilt(call, build.typed(build.helper("json_deep_merge", own, other)), *call.args)


JSON.ruby("deep_merge", "(Any other) {}", RUBY("deep_merge"), nil=True)
JSON.sql("__at_path", "(Array[String] path) -> Json", "NULLIF($0 #> $1, 'null')")
JSON.sql(
    "__with_path",
    "(Array[String] path, Json? value) -> Json",
    "jsonb_set($0, $1, COALESCE($2, 'null'))",
)


def key_list(c: Context, keys: Value) -> ir.Expr:
    """An Array of keys as text. Keys of other classes are in no JSON object, and become NULL."""
    keys = convert(c, keys, types.as_array(keys.type)) if keys.kind == Kind.TUPLE else keys
    if keys.type.element.kind == Kind.JSON:
        keys = inline.ruby(c, "keys.map { |key| key.to_s if key.is_a?(String) }", {"keys": keys})
    return convert(c, keys, _KEYS).expr


@JSON.python("__slice", "(Any keys)", nil=True)
def _slice(c: Context, call: Send) -> Value:
    own = as_class(call.receiver, "object", "slice")
    if c.point.at in c.derived(mentions.taken_in_order):  # jsonb would sort the keys.
        names = {"self": c.settle(call.receiver.but(slots=(own,))), "keys": call.args[0]}
        return inline.ruby(c, "keys.select { key?(_1) }.to_h { [_1, self[_1]] }", names)
    return _rebuilt(call, build.typed(build.helper("json_slice", own, key_list(c, call.args[0]))))


@JSON.python("__except", "(Any keys)", nil=True)
def _except(c: Context, call: Send) -> Value:
    own = as_class(call.receiver, "object", "except")
    return _rebuilt(call, ir.Op("-", own, key_list(c, call.args[0]), type=ir.JSONB))


JSON.ruby("slice", "(*String|Symbol? keys)", "__slice(keys)", nil=True)
JSON.ruby("except", "(*String|Symbol? keys)", "__except(keys)", nil=True)
JSON.ruby("except!", "(*String|Symbol? keys)", "__replace(__except(keys))", nil=True)
JSON.ruby(
    "values_at", "(*Any keys)", "__container('values_at'); keys.map { |k| self[k] }", nil=True
)
JSON.ruby("fetch_values", "(*Any keys)", "to_hash; keys.map { |key| fetch(key) }", nil=True)
JSON.ruby(
    "compact_blank", "()", "__like(__container('compact_blank').__without(&:blank?))", nil=True
)
JSON.ruby("compact!", "()", "kept = compact; __replace(kept) unless kept.size == size", nil=True)
JSON.ruby("compact_blank!", "()", "__replace(compact_blank)", nil=True)
JSON.ruby(
    "__without",
    "() {}",
    "pairs = is_a?(Hash); __items.reject { |item| yield(pairs ? item[1] : item) }",
)


@JSON.python("compact", "()", nil=True)
def _compact(c: Context, call: Send) -> Value:
    own = c.cheap(
        build.typed(build.helper("json_container", call.receiver.expr, build.text(call.name))),
        ir.JSONB,
    )
    return _rebuilt(call, build.typed(build.helper("json_without_nil", own)))


@JSON.python("__items", "()", nil=True)
def _items(c: Context, call: Send) -> Value:
    return items_of(c, call.receiver, "each")


@JSON.python("__like", "(Array items)", nil=True)
def _like(c: Context, call: Send) -> Value:
    items = convert(c, call.args[0], ITEMS)
    return _rebuilt(call, build.typed(build.helper("json_like", call.receiver.expr, items.expr)))


@JSON.python("to_hash", "()", nil=True)
def _to_hash(c: Context, call: Send) -> Value:
    receiver = call.receiver
    return receiver.but(receiver.type.not_nil, (as_class(receiver, "object", call.name),))


@JSON.python(
    "stringify_keys deep_stringify_keys deep_symbolize_keys with_indifferent_access", "()", nil=True
)
def _same_keys(c: Context, call: Send) -> Value:
    """A Symbol already reads and writes the String key."""
    copy = _rebuilt(call, as_class(call.receiver, "object", call.name))
    return copy if "deep" not in call.name else Value(copy.type, copy.slots)


JSON.ruby("stringify_keys! symbolize_keys! deep_symbolize_keys!", "()", "to_hash", nil=True)
JSON.ruby("to_h", "()", RUBY("to_h"), nil=True)
JSON.ruby("to_h", "() {}", RUBY("to_h_with_block"), nil=True)
JSON.ruby(
    "transform_values",
    "() {}",
    "h = {}; items = values; keys.each_with_index { |key, i| h[key] = yield items[i] }; h",
    nil=True,
)
JSON.ruby("deep_transform_keys", "() {}", RUBY("deep_transform_keys"), nil=True)
JSON.ruby("deep_transform_keys!", "() {}", "__replace(deep_transform_keys { yield _1 })", nil=True)


JSON.ruby("deep_transform_values", "() {}", RUBY("deep_transform_values"), nil=True)
JSON.ruby(
    "deep_transform_values!", "() {}", "__replace(deep_transform_values { yield _1 })", nil=True
)


@JSON.python("deep_dup", "()", nil=True)
def _deep_dup(c: Context, call: Send) -> Value:
    return Value(call.receiver.type, call.receiver.slots)


@table("Kernel").python("__as_json", "(Any value)")
def _as_json(c: Context, call: Send) -> Value:
    value = call.args[0]
    return value if value.kind == Kind.JSON else convert(c, value, types.JSON)

"""The methods of Hash that are written in terms of `access`, with ActiveSupport's."""

from __future__ import annotations

from plx_py.lowering.objects import mutation
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import table

RUBY = RubyFile(__file__)
HASH, NEW = table("Hash").ranked(1), table("Hash.")

NEW.ruby("[]", "(Array|Hash pairs)", "pairs.to_a.to_h")
NEW.ruby("[]", "(*Any items)", RUBY("alternating"))
table("Kernel").ruby("Hash", "(Hash? value)", "value || {}")

HASH.ruby("fetch", "(Any key)", RUBY("fetch"))
HASH.ruby("fetch", "(Any key, Any default)", "fetch(key) { default }")
HASH.ruby("delete", "(Any key) {}", "key?(key) ? delete(key) : yield(key)")
HASH.ruby("values_at", "(*Any names)", "names.map { |key| self[key] }")
HASH.ruby("fetch_values", "(*Any names)", "names.map { |key| fetch(key) }")
HASH.ruby("fetch_values", "(*Any names) {}", "names.map { |key| fetch(key) { yield key } }")
HASH.ruby("value? has_value?", "(Any value)", "values.include?(value)")
HASH.ruby("key", "(Any value)", "keys.__position(values.index(value)&.succ)")
HASH.ruby("assoc", "(Any key)", "find { |k, _| k == key }")
HASH.ruby("rassoc", "(Any value)", "find { |_, v| v == value }")
HASH.ruby("each_key", "() {}", "each { |k, _| yield k }; self")
HASH.ruby("each_value", "() {}", "each { |_, v| yield v }; self")
HASH.ruby("any?", "()", "!empty?")
HASH.ruby("flatten", "(Integer depth = 1)", "to_a.flatten(depth)")
HASH.ruby("to_h", "() {}", "map { |k, v| yield k, v }.to_h")
HASH.ruby("invert", "()", "out = Hash.new; each { |k, v| out[v] = k }; out")
HASH.ruby("inspect to_s", "()", '"{#{map { |k, v| "#{__label(k)}#{v.inspect}" }.join(", ")}}"')
HASH.ruby("==", "(Any other)", "other.is_a?(Hash) && size == other.size && __within?(other)")
HASH.ruby("__within?", "(Any other)", "all? { |k, v| other.key?(k) && other.fetch(k) == v }")
HASH.ruby("<=", "(Hash other)", "__within?(other)")
HASH.ruby("<", "(Hash other)", "size < other.size && __within?(other)")
HASH.ruby(">=", "(Hash other)", "other <= self")
HASH.ruby(">", "(Hash other)", "other < self")


def _keeps(names: str, signature: str, step: str) -> None:
    HASH.ruby(names, signature, f"out = Hash.new; each {{ |k, v| {step} }}; __subset(out, self)")


_keeps("select filter", "() {}", "out[k] = v if yield k, v")
_keeps("reject", "() {}", "out[k] = v unless yield k, v")
_keeps("compact", "()", "out[k] = v unless v.nil?")
_keeps("compact_blank", "()", "out[k] = v unless v.nil? || v.blank?")
_keeps("transform_keys", "() {}", "out[yield k] = v")
_keeps("transform_keys", "(Hash names)", "out[names.fetch(k, k)] = v")
_keeps("transform_keys", "(Hash names) {}", "out[names.fetch(k) { yield k }] = v")
HASH.ruby("transform_values", "() {}", "__with_values(values.map { |v| yield v })")
HASH.ruby(
    "slice",
    "(*Any names)",
    "out = Hash.new; names.each { |k| out[k] = fetch(k) if key?(k) }; __subset(out, self)",
)
HASH.ruby(
    "except without excluding",
    "(*Any names)",
    "unwanted = names.to_set; reject { |k, _| unwanted.include?(k) }",
)

HASH.ruby("merge! update", "(Hash other)", "other.each { |k, v| self[k] = v }; self")
HASH.ruby("merge! update", "(*Hash others)", "others.each { |other| merge!(other) }; self")
HASH.ruby("merge! update", "(*Hash others) {}", RUBY("merge!"))
HASH.ruby("merge", "(Hash other)", "out = dup; other.each { |k, v| out[k] = v }; out")
HASH.ruby("merge", "(*Hash others)", "out = dup; others.each { |other| out.merge!(other) }; out")
HASH.ruby(
    "merge",
    "(*Hash others) {}",
    "out = dup; others.each { |other| out.merge!(other) { |k, a, b| yield k, a, b } }; out",
)
HASH.python("replace", "(Hash other)")(
    lambda c, call: mutation.replace(c, call.receiver, call.args[0])
)
HASH.ruby("clear", "()", "__refill(Hash.new)")
HASH.ruby("shift", "()", "return default if empty?; key = keys.__at(0); [key, delete(key)]")
HASH.ruby("compact!", "()", "before = size; __refill(compact); self if size < before")
HASH.ruby("transform_keys!", "(Hash names)", "transform_keys! { |k| names.fetch(k, k) }")
for _name in ("deep_transform_keys", "deep_transform_values"):
    HASH.ruby(f"{_name}!", "() {}", f"__refill({_name} {{ |x| yield x }})")
HASH.ruby("compact_blank!", "()", "__refill(compact_blank)")
HASH.ruby("except!", "(*Any names)", "__refill(except(*names))")
HASH.ruby("slice!", "(*Any names)", "rest = except(*names); __refill(slice(*names)); rest")
HASH.ruby("extract!", "(*Any names)", "out = slice(*names); __refill(except(*names)); out")
HASH.ruby(
    "reverse_merge! reverse_update with_defaults!", "(Hash other)", "replace(reverse_merge(other))"
)
HASH.ruby("deep_merge!", "(Hash other)", "__refill(deep_merge(other))")
HASH.ruby(
    "deep_merge!", "(Hash other) {}", "__refill(deep_merge(other) { |k, a, b| yield k, a, b })"
)
HASH.ruby("assert_valid_keys", "(*Any names)", RUBY("assert_valid_keys"))

_SYMBOL = '{ |k| __kind?(k, "String Symbol Enum") ? k&.to_sym : __symbolized(k) }'
table("Kernel").ruby("__symbolized", "(Any key)", RUBY("symbolized"))
for _table in (HASH, table("Shape")):
    _table.ruby("reverse_merge with_defaults", "(Shape|Hash|Json other)", RUBY("reverse_merge"))
    _table.ruby(
        "deep_merge",
        "(Shape|Hash other)",
        "merge(other) { |_, a, b| a.is_a?(Hash) && b.is_a?(Hash) ? a.deep_merge(b) : b }",
    )
    _table.ruby("deep_merge", "(Shape|Hash other) {}", RUBY("deep_merge"))
    _table.ruby("deep_transform_values", "() {}", "transform_values { |v| __deep(v) { yield _1 } }")
    _table.ruby(
        "deep_transform_keys",
        "() {}",
        "transform_keys { |k| yield k }.transform_values { |v| __deep_keys(v) { yield _1 } }",
    )
    _table.ruby("deep_stringify_keys", "()", "deep_transform_keys { |k| k.to_s }")
    _table.ruby("deep_symbolize_keys", "()", f"deep_transform_keys {_SYMBOL}")
HASH.ruby("stringify_keys", "()", "transform_keys { |k| k.to_s }")
HASH.ruby("symbolize_keys to_options", "()", f"transform_keys {_SYMBOL}")
table("Kernel").ruby("__deep", "(Any item) {}", RUBY("deep"))
table("Kernel").ruby("__deep_keys", "(Any item) {}", RUBY("deep_keys"))

HASH.refuse("with_indifferent_access", "Use stringify_keys, and String keys.")
HASH.refuse("compare_by_identity compare_by_identity? rehash", "Keys are compared by value.")
HASH.refuse("default_proc default_proc= to_proc", "Write Hash.new { |h, k| ... }, or a block.")
HASH.refuse("to_xml", "Use to_json.")

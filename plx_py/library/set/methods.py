"""Set, which is stored as a Hash without values."""

from __future__ import annotations

from plx_py import ir
from plx_py.library.hash import access as hashes
from plx_py.lowering.objects import hash_storage as storage
from plx_py.lowering.objects import mutation
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value

RUBY = RubyFile(__file__)
SET, NEW, ENUMERABLE = table("Set"), table("Set."), table("Enumerable")
_MANY = "Set|Array|Tuple|Range|Hash|Enumerator|Json other"


@table("Array").python("__as_set", "()")
def _as_set(c: Context, call: Send) -> Value:
    """Of elements that all differ."""
    return storage.assemble(c, call.receiver, None)


NEW.ruby("new", "()", "[].__as_set")
NEW.ruby("new", "(Any items)", "items.to_a.uniq.__as_set")
NEW.ruby("new", "(Any items) {}", "items.to_a.map { |x| yield x }.to_set")
NEW.ruby("[]", "(*Any items)", "items.to_set")
ENUMERABLE.ruby("to_set", "()", "to_a.uniq.__as_set")
ENUMERABLE.ruby("to_set", "() {}", "map { |x| yield x }.to_set")
SET.ruby("to_set", "()", "self")
SET.python("to_a", "()")(hashes.keys)
SET.python("include? member? ===", "(Any item)")(hashes.has_key)


@SET.python("add <<", "(Any item)", keeps="item")
def _add(c: Context, call: Send) -> Value:
    return storage.store(c, call.receiver, call.args[0], None)


@SET.python("__remove", "(Any item)")
def _remove(c: Context, call: Send) -> Value:
    position = c.freeze(storage.find(c, call.receiver, call.args[0]), ir.INTEGER, "at")
    storage.remove(c, call.receiver, position)
    return Value(call.args[0].type, call.args[0].slots)


@SET.python("each", "() {}")
def _each(c: Context, call: Send) -> Value:
    def visit(item: Value, _: Value) -> None:
        call.yields.call(c, item, void=True)

    return storage.each(c, call.receiver, visit, void=call.void)


@SET.python("__replace", "(Set other)")
def _replace(c: Context, call: Send) -> Value:
    return mutation.replace(c, call.receiver, call.args[0])


SET.ruby("add?", "(Any item)", "before = size; add(item); self if size > before")
SET.ruby("delete", "(Any item)", "__remove(item); self")
SET.ruby("delete?", "(Any item)", "before = size; __remove(item); self if size < before")
SET.ruby("replace", f"({_MANY})", "__replace(other.to_set)")
SET.ruby("clear", "()", "__replace(Set.new)")
SET.ruby("merge", f"({_MANY})", "other.each { |x| add(x) }; self")
SET.ruby("subtract", f"({_MANY})", "__replace(self - other)")
SET.ruby("map! collect!", "() {}", "__replace(to_set { |x| yield x })")

SET.ruby("| + union", f"({_MANY})", "(to_a + other.to_a).to_set")
SET.ruby("- difference", f"({_MANY})", "(to_a - other.to_a).__as_set")
# Ruby walks the argument, unless that is a Set and the larger of the two.
SET.ruby("& intersection", f"({_MANY})", RUBY("intersection"))
SET.ruby("^", f"({_MANY})", "((other.to_a - to_a) + (to_a - other.to_a)).to_set")
SET.ruby("subset? <=", "(Set other)", "all? { |x| other.include?(x) }")
SET.ruby("proper_subset? <", "(Set other)", "size < other.size && subset?(other)")
SET.ruby("superset? >=", "(Set other)", "other <= self")
SET.ruby("proper_superset? >", "(Set other)", "other < self")
_LISTED = "(Set|Array|Tuple|Range other)"
SET.ruby("intersect?", _LISTED, "other.any? { |x| include?(x) }")
SET.ruby("disjoint?", _LISTED, "!intersect?(other)")
SET.ruby("== eql?", "(Any other)", "other.is_a?(Set) && size == other.size && subset?(other)")
SET.ruby("<=>", "(Any other)", RUBY("compare"))
SET.ruby("join", "(String? separator = nil)", "to_a.join(separator)")
SET.ruby("inspect to_s", "()", '"#<Set: {#{map { |x| x.inspect }.join(", ")}}>"')
SET.ruby("classify", "() {}", "group_by { |x| yield x }.transform_values { |xs| xs.__as_set }")
SET.ruby("divide", "() {}", RUBY("divide"))
SET.ruby("flatten", "()", "flat_map { |x| x.is_a?(Set) ? x.flatten.to_a : [x] }.to_set")
SET.ruby("flatten!", "()", "__replace(flatten) if any? { |x| x.is_a?(Set) }")
SET.refuse("compare_by_identity compare_by_identity? reset", "Elements are compared by value.")

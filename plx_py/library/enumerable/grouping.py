"""Grouping elements: by equal keys, and into runs."""

from __future__ import annotations

from plx_py import types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.enumerable.basics import listed
from plx_py.lowering.objects import hash_keys
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, boolean
from plx_py.types import Kind

RUBY = RubyFile(__file__)
ARRAY, ENUMERABLE = table("Array"), table("Enumerable")
_RESULTS = {
    "__firsts": types.array(types.SIZE),
    "__counts": types.array(types.NATURAL),
    "__groups": types.array(types.array(types.SIZE)),
}


@ARRAY.python(" ".join(_RESULTS), "()")
def _grouped(c: Context, call: Send) -> Value:
    type, keys = _RESULTS[call.name], hash_keys.comparable(c, call.receiver)
    return Value(type, (build.typed(build.helper(f"ary_{call.name[2:]}", keys)),))


def _eql(c: Context, call: Send) -> Value:
    a, b = (hash_keys.canonical(c, value) for value in (call.receiver, call.args[0]))
    return boolean(sql('$0 = $1 COLLATE "C"', a, b))


for _kind in (Kind.ARRAY, Kind.TUPLE, Kind.HASH, Kind.SHAPE):
    table(_kind).python("eql?", "(Any other)")(_eql)

listed("uniq", "()", "__pick(__firsts)")
_UNIQ_BY = "items.__pick(items.map { |x| yield x }.__firsts)"
ARRAY.ruby("uniq", "() {}", f"items = self; size < 2 ? dup : {_UNIQ_BY}")
ENUMERABLE.ruby("uniq", "() {}", f"items = to_a; {_UNIQ_BY}")
ENUMERABLE.ruby("tally", "(Hash counts)", "each { |x| counts[x] = counts.fetch(x, 0) + 1 }; counts")
listed("tally", "()", "__hash(uniq, __counts)")
listed("group_by", "() {}", RUBY("group_by"))

ARRAY.ruby("__others", "(Array other)", RUBY("others"))
ARRAY.ruby(
    "- difference", "(Array other)", "gone = __others(other); reject { |x| gone.include?(x) }"
)
ARRAY.ruby(
    "& intersection",
    "(Array other)",
    "kept = __others(other); select { |x| kept.include?(x) }.uniq",
)
ARRAY.ruby("| union", "(Array other)", "(self + other).uniq")
ARRAY.ruby("intersect?", "(Array other)", "kept = __others(other); any? { |x| kept.include?(x) }")
ARRAY.ruby("union", "(*Array others)", "self | others.flatten(1)")
ARRAY.ruby("difference", "(*Array others)", "self - others.flatten(1)")
ARRAY.ruby("intersection", "(*Array others)", "others.inject(dup) { |kept, other| kept & other }")

for _name in ("slice_when", "chunk_while", "slice_before"):
    ENUMERABLE.ruby(_name, "() {}", RUBY("runs", form=_name, pattern=False))
ENUMERABLE.ruby("slice_before", "(Any pattern)", RUBY("runs", form="pattern"))
ENUMERABLE.ruby("slice_after", "(Any pattern)", "slice_after { |x| pattern === x }")
ENUMERABLE.ruby(
    "slice_after",
    "() {}",
    "ended = false; slice_before { |x| starts = ended; ended = !!yield(x); starts }",
)
ENUMERABLE.ruby("chunk", "() {}", RUBY("chunk"))

ARRAY.ruby("in_groups_of", "(Integer count, Any filler = nil)", RUBY("in_groups_of"))
ARRAY.ruby("in_groups", "(Integer count, Any filler = nil)", RUBY("in_groups"))
for _name, _result in (("in_groups_of", ".flatten(1)"), ("in_groups", "")):
    _body = f"{_name}(count, filler).each {{ |group| yield group }}{_result}"
    ARRAY.ruby(_name, "(Integer count, Any filler = nil) {}", _body)
ARRAY.ruby("split", "(Any separator = nil)", "split { |x| x == separator }")
ARRAY.ruby("split", "() {}", RUBY("split"))

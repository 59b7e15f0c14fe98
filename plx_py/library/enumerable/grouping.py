"""Grouping elements: by equal keys, and into runs."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir.template import sql
from plx_py.library.enumerable.basics import listed
from plx_py.lowering.objects import hash_keys
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, boolean
from plx_py.types import Kind

ARRAY, ENUMERABLE = table("Array"), table("Enumerable")
_RESULTS = {
    "__firsts": types.array(types.SIZE),
    "__counts": types.array(types.NATURAL),
    "__groups": types.array(types.array(types.SIZE)),
}


@ARRAY.python(" ".join(_RESULTS), "()")
def _grouped(c: Context, call: Send) -> Value:
    type, keys = _RESULTS[call.name], hash_keys.comparable(c, call.receiver)
    return Value(type, (ir.Call("plruby", f"ary_{call.name[2:]}", (keys,), type=type.slots[0]),))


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
listed(
    "group_by",
    "() {}",
    """
    keys = map { |x| yield x }
    items = dup
    firsts, groups = [], []
    keys.__groups.each do |positions|
      firsts << positions.__at(0)
      groups << items.__pick(positions)
    end
    __hash(keys.__pick(firsts), __subset(groups, self))
    """,
)

# Whether Ruby takes 1 for BigDecimal("1") here depends on the Arrays' sizes.
ARRAY.ruby(
    "__others",
    "(Array other)",
    """
    if (__holds?("BigDecimal") && other.__holds?("Integer Float")) ||
        (__holds?("Integer Float") && other.__holds?("BigDecimal"))
      __refuse("cannot match BigDecimals with other numbers", "Convert one side with to_d or to_i.")
    end
    other.to_set
    """,
)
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

# Ruby gives Enumerators here. These find all the runs at once, and give an Enumerator of them.
_RUNS = """
runs, run = [], []
each do |x|
  if {}
    runs << run
    run = []
  end
  run << x
end
runs << run unless run.empty?
__subset(runs, self).each
"""
_STARTS = {
    ("slice_when", "() {}"): "!run.empty? && yield(run.__at(run.size - 1), x)",
    ("chunk_while", "() {}"): "!run.empty? && !yield(run.__at(run.size - 1), x)",
    ("slice_before", "() {}"): "yield(x) && !run.empty?",
    ("slice_before", "(Any pattern)"): "pattern === x && !run.empty?",
}
for (_name, _signature), _starts in _STARTS.items():
    ENUMERABLE.ruby(_name, _signature, _RUNS.format(_starts))
ENUMERABLE.ruby("slice_after", "(Any pattern)", "slice_after { |x| pattern === x }")
ENUMERABLE.ruby(
    "slice_after",
    "() {}",
    "ended = false; slice_before { |x| starts = ended; ended = !!yield(x); starts }",
)
ENUMERABLE.ruby(
    "chunk",
    "() {}",
    """
    keys, runs, run = [], [], []
    each do |x|
      key = yield x
      if __kind?(key, "Symbol") && key&.start_with?("_")
        raise NotImplementedError, "chunk does not take a Symbol that starts with an underscore"
      end
      unless run.empty? || keys.last == key
        runs << run
        run = []
      end
      next if key.nil?
      keys << key if run.empty?
      run << x
    end
    runs << run unless run.empty?
    keys.each_with_index.map { |key, i| [key, runs.__at(i)] }.each
    """,
)

_GROUP_SIZE = (
    'raise ArgumentError, "Group size must be a positive integer, was #{count}" if count <= 0'
)
ARRAY.ruby(
    "in_groups_of",
    "(Integer count, Any filler = nil)",
    f"""{_GROUP_SIZE}
    return each_slice(count).to_a if filler == false
    (self + Array.new(-size % count, filler)).each_slice(count).to_a
    """,
)
ARRAY.ruby(
    "in_groups",
    "(Integer count, Any filler = nil)",
    """
    least, longer = size.divmod(count)
    count.times.map do |i|
      group = __slice(i * least + [i, longer].min, i < longer ? least + 1 : least)
      group << filler if filler != false && longer > 0 && i >= longer
      group
    end
    """,
)
for _name, _result in (("in_groups_of", ".flatten(1)"), ("in_groups", "")):
    _body = f"{_name}(count, filler).each {{ |group| yield group }}{_result}"
    ARRAY.ruby(_name, "(Integer count, Any filler = nil) {}", _body)
ARRAY.ruby("split", "(Any separator = nil)", "split { |x| x == separator }")
ARRAY.ruby(
    "split",
    "() {}",
    """
    runs, run = [], []
    each { |x| if yield x then runs << run; run = [] else run << x end }
    runs << run
    """,
)

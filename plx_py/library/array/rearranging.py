"""Arrays that rearrange an Array: flattened, transposed, rotated, shuffled or combined."""

from __future__ import annotations

from plx_py import types
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import fill
from plx_py.types import Kind

RUBY = RubyFile(__file__)
ARRAY = table("Array")


@table("Tuple").python("flatten", "(Integer? depth = nil)")
@ARRAY.python("flatten", "(Integer? depth = nil)")
def _flatten(c: Context, call: Send) -> Value:
    array, depth = call.receiver, -1 if call.args[0].kind == Kind.NIL else call.args[0].literal
    if not isinstance(depth, int):
        raise c.refuse("flatten needs a literal depth", hint="Write flatten or flatten(1).")
    element = array.type.element
    if (array.kind, element.kind) == (
        Kind.ARRAY,
        Kind.JSON,
    ) and element.mixed is not types.Mixed.OPAQUE:
        type = types.array(element.or_nil)
        flat = fill(c, "plruby.json_flatten($0, $1)", type, array, literal(depth))
        # An element may come from any depth, so it stands for the whole of what held it.
        flat.shares = frozenset(
            ((sharing.ANY,), *share[1:]) for share in sharing.inside(array.shares)
        )
        return flat
    source = "out << x"
    if depth != 0:
        inner = "x.to_a" if depth == 1 else f"x.to_a.flatten({max(depth - 1, -1)})"
        source = f"if x.is_a?(Array) then out.concat({inner}) else out << x end"
    source = f"out = []; each {{ |x| {source} }}; __subset(out, self)"
    return inline.ruby(c, source, {"self": array})


ARRAY.ruby("transpose", "()", RUBY("transpose"))
ARRAY.ruby(
    "rotate",
    "(Integer count = 1)",
    "cut = count % [size, 1].max; __subset(__slice(cut, size) + __slice(0, cut), self)",
)
ARRAY.ruby("*", "(String separator)", "join(separator)")
ARRAY.ruby("*", "(Integer count)", RUBY("times"))
_SHUFFLED = '__sql("Array[Size]", "plruby.ary_rand($0)", size)'
ARRAY.ruby("shuffle", "()", f"__pick({_SHUFFLED})")
ARRAY.ruby("sample", "(Integer count)", f"__pick({_SHUFFLED}.first(count))")
ARRAY.ruby("sample", "()", '__position(__sql("Size", "floor(random() * $0)::int + 1", size))')


@ARRAY.python("product", "(*Array others)")
@ARRAY.python("product", "(*Array others) {}")
def _product(c: Context, call: Send) -> Value:
    lists = {f"list{n}": value for n, value in enumerate((call.receiver, *call.args))}
    row = f"[{', '.join(f'x{n}' for n in range(len(lists)))}]"
    source = f"yield {row}" if call.block else f"out << {row}"
    for n in reversed(range(len(lists))):
        source = f"list{n}.each {{ |x{n}| {source} }}"
    if len(lists) > 2 and not call.block:
        count = " * ".join(f"{name}.size.to_f" for name in lists)
        source = f'raise RangeError, "too big to product" if {count} > 9.2e18; {source}'
    return inline.ruby(c, source if call.block else f"out = []; {source}; out", lists, call.block)


for _name, _ordered in (("combination", False), ("permutation", True)):
    for _prefix, _repeats in (("", False), ("repeated_", True)):
        _body = RUBY("choices", ordered=_ordered, repeats=_repeats)
        ARRAY.ruby(_prefix + _name, "(Integer count) {}", _body)
ARRAY.ruby("permutation", "() {}", "permutation(size) { |x| yield x }")

"""String's methods that find, cut, split and go through a string."""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, members, scalar, tuple_of
from plx_py.lowering.walk import dispatch
from plx_py.types import Kind

RUBY = RubyFile(__file__)
STRING = table("String")
SYMBOL = table("Symbol")


def range_ends(c: Context, range: Value) -> list[Value]:
    """The ends of a Range of positions, nil where open, and whether it leaves the last out."""
    *ends, exclusive = members(c, range)
    for end in ends:
        if end.kind not in (Kind.INTEGER, Kind.NIL, Kind.JSON, Kind.UNTYPED):
            raise c.refuse(
                f"a Range of {end.type.class_name} cannot index a String",
                sqlstate=diagnostics.TYPE_MISMATCH,
                hint="Make both ends Integers, as with .to_i.",
            )
    position = types.INTEGER.or_nil
    return [*(e if e.kind == Kind.INTEGER else convert(c, e, position) for e in ends), exclusive]


def _range(c: Context, call: Send) -> Value:
    ends = range_ends(c, call.args[0])
    from_start = ends[0].literal == 0 or call.args[0].type.args[0] is types.NIL
    type = types.STRING if from_start else types.STRING.or_nil
    return dispatch.fill(c, "plruby.str_range($0, $1, $2, $3)", type, call.receiver, *ends)


for _owner in (STRING, SYMBOL):
    _names = "[] slice at" if _owner is STRING else "[] slice"
    _owner.sql(_names, "(Integer index) -> String?", "plruby.str_at($0, $1)")
    _owner.sql(
        "[] slice", "(Integer start, Integer length) -> String?", "plruby.str_slice($0, $1, $2)"
    )
    _owner.python(_names, "(Range range)")(_range)
    _owner.sql(
        _names, "(String part) -> String?", 'CASE WHEN strpos($0 COLLATE "C", $1) > 0 THEN $1 END'
    )

STRING.ruby("[] slice", "(Float|BigDecimal index)", "self[index.to_i]")
STRING.ruby("[] slice", "(Integer start, Float|BigDecimal length)", "self[start, length.to_i]")
STRING.sql("chr", "() -> String", "left($0, 1)")
STRING.sql("getbyte", "(Integer index) -> Size?", "plruby.str_getbyte($0, $1)")
STRING.sql(
    "byteslice", "(Integer start, Integer length) -> String?", "plruby.str_byteslice($0, $1, $2)"
)
STRING.ruby("byteslice", "(Integer index)", "byteslice(index, 1) if index < bytesize")
STRING.ruby(
    "byteslice",
    "(Range range)",
    """bytes[range]&.pack("C*")&.force_encoding("UTF-8")""",
)

STRING.sql("index", "(String part) -> Size?", 'NULLIF(strpos($0 COLLATE "C", $1), 0) - 1')
STRING.sql("index", "(String part, Integer position) -> Size?", "plruby.str_index($0, $1, $2)")
STRING.sql("rindex", "(String part) -> Size?", "plruby.str_rindex($0, $1)")
STRING.sql(
    "rindex", "(String part, Integer position) -> Size?", "plruby.str_rindex_from($0, $1, $2)"
)


@STRING.python("partition rpartition", "(String separator)", lazy=True)
def _partition(c: Context, call: Send) -> Value:
    cut = build.helper(f"str_{call.name}", call.receiver.expr, call.args[0].expr)
    parts = c.freeze(cut, f"{ir.TEXT}[]", "parts")
    return tuple_of(*(scalar(types.STRING, ir.Index(parts, build.integer(n))) for n in (1, 2, 3)))


STRING.sql("split", "() -> Array[String]", "plruby.str_words($0)")
STRING.sql("split", "(String? separator) -> Array[String]", "plruby.str_split($0, $1)")
STRING.sql(
    "split",
    "(String? separator, Integer limit) -> Array[String]",
    "plruby.str_split_limit($0, COALESCE($1, ' '), $2)",
)
STRING.ruby(
    "split",
    "(String? separator = nil, Integer limit = 0) {}",
    "split(separator, limit).each { |field| yield field }; self",
)

_LINES = 'String separator = "\\n", Boolean chomp: false'
STRING.sql("lines", f"({_LINES}) -> Array[String]", "plruby.str_lines($0, $1, $2)")
STRING.ruby(
    "each_line lines",
    f"({_LINES}) {{}}",
    "lines(separator, chomp: chomp).each { |line| yield line }; self",
)
# An Enumerator keeps the keywords of its call as one Hash.
STRING.ruby(
    "each_line", "(Shape options) {}", "each_line(chomp: options.fetch(:chomp)) { yield _1 }"
)
_PIECES = {
    "char": "String",
    "grapheme_cluster": "String",
    "byte": "Natural",
    "codepoint": "Natural",
}
for _name, _item in _PIECES.items():
    STRING.sql(f"{_name}s", f"() -> Array[{_item}]", f"plruby.str_{_name}s($0)")
    STRING.ruby(f"each_{_name} {_name}s", "() {}", f"self.{_name}s.each {{ |x| yield x }}; self")

STRING.ruby("upto", "(String last, Boolean exclusive = false) {}", RUBY("upto"))

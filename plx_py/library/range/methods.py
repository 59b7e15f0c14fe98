"""Range, but for its loops, which are in `iteration`."""

from __future__ import annotations

from plx_py import types
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import Code, RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, members
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.expressions import range_value
from plx_py.types import Kind

RUBY = RubyFile(__file__)
RANGE = table("Range")
_PARTS = {"begin": 0, "end": 1, "exclude_end?": 2}
_FAMILIES = (
    (*types.NUMBERS, Kind.RATIONAL, Kind.DURATION),
    (Kind.DATE, Kind.TIME, Kind.ZONED_TIME),
    (Kind.STRING, Kind.ENUM),
    (Kind.SYMBOL, Kind.ENUM),
    (Kind.IP, Kind.OTHER),
)


@RANGE.python(" ".join(_PARTS), "()")
def _part(c: Context, call: Send) -> Value:
    return _parts(c, call.receiver)[_PARTS[call.name]]


def _parts(c: Context, value: Value) -> list[Value]:
    known = value.known
    return members(c, known if known and known.type.layout is value.type.layout else value)


@table("Range.").python("new", "(Any low, Any high, Boolean exclusive = false)")
def _new(c: Context, call: Send) -> Value:
    ends = {"low": call.args[0], "high": call.args[1]}
    source = 'raise ArgumentError, "bad value for range" if low && high && (low <=> high).nil?'
    inline.ruby(c, source, ends, void=True)
    return range_value(c, *call.args)


def _method(names: str, signature: str, body: Code | str) -> None:
    """Ruby that has the ends as `low` and `high`, and `exclusive`."""

    def lower(c: Context, call: Send) -> Value:
        parts = dict(zip(("low", "high", "exclusive"), _parts(c, call.receiver), strict=True))
        given = dict(zip(("other",), call.args, strict=False))
        return inline.ruby(c, body, {"self": call.receiver} | parts | given)

    RANGE.python(names, signature)(lower)


_COVERS = "(low.nil? || other >= low) && (high.nil? || (exclusive ? other < high : other <= high))"
_EMPTY = "(!low.nil? && !high.nil? && (exclusive ? low >= high : low > high))"

_method("cover? include? member? ===", "(Range other)", RUBY("cover_range"))
_method("__empty?", "()", _EMPTY)


@RANGE.python("cover? include? member? ===", "(Any other)")
def _covers(c: Context, call: Send) -> Value:
    low, high, exclusive = _parts(c, call.receiver)
    other, end = call.args[0], high if low.kind == Kind.NIL else low
    names = {"self": call.receiver, "low": low, "high": high, "exclusive": exclusive}
    family = next((kinds for kinds in _FAMILIES if end.kind in kinds), (end.kind,))
    if end.kind == Kind.STRING and call.name in ("include?", "member?"):
        source = "to_a.include?(other)"
    elif end.kind == Kind.NIL and call.name in ("include?", "member?"):
        source = 'raise TypeError, "can\'t iterate from NilClass" unless other.is_a?(Numeric); true'
    elif other.kind == Kind.JSON:
        wanted = {"Integer": "Numeric", "String": "String"}.get(family[0])
        source = f"other.is_a?({wanted}) && {_COVERS}" if wanted else "false"
    elif other.kind in (*family, Kind.UNTYPED) or end.kind == Kind.UNTYPED:
        source = f"!other.nil? && {_COVERS}"
    else:
        source = "low.nil? && high.nil?"
    return inline.ruby(c, source, names | {"other": other})


for _name in ("==", "eql?"):
    _method(
        _name,
        "(Any other)",
        f"other.is_a?(Range) && low.{_name}(other.begin) && high.{_name}(other.end) "
        "&& exclusive == other.exclude_end?",
    )
_method("to_s", "()", '"#{low}#{exclusive ? "..." : ".."}#{high}"')
_method("inspect", "()", RUBY("inspect"))
_method("to_a entries", "()", RUBY("to_a"))
_method(
    "first",
    "()",
    'raise RangeError, "cannot get the first element of beginless range" if low.nil?; low',
)
_method(
    "last",
    "()",
    'raise RangeError, "cannot get the last element of endless range" if high.nil?; high',
)
RANGE.ruby("last", "(Integer count)", "to_a.last(count)")
_method("size __size", "()", RUBY("size"))
_method("count", "()", RUBY("count"))
_method("sum", "()", RUBY("sum"))
_method("min", "()", RUBY("min"))
_method("max", "()", RUBY("max"))
RANGE.ruby("minmax", "()", "[min, max]")
RANGE.ruby(
    "overlaps?",
    "(Range other)",
    "cover?(other.begin) || other.cover?(self.begin)",
)
RANGE.ruby(
    "__check_bsearch",
    "()",
    'raise TypeError, "can\'t do binary search" unless (self.begin || self.end).is_a?(Numeric)',
)
RANGE.ruby("bsearch", "() {}", RUBY("bsearch"))
RANGE.refuse("to_formatted_s to_fs", "Format its begin and its end.")

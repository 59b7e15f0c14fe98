"""Lazy chains. Each step is a loop over the steps before it; `given` is its block or argument."""

from __future__ import annotations

from plx_py.library.enumerable.enumerator import LAZY, for_later, yields_several
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import Code, RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import dispatch, inline
from plx_py.syntax import mentions
from plx_py.types import Kind

RUBY = RubyFile(__file__)
_WITH_BLOCK: dict[str, Code | str] = {
    "map collect": "source.each { |x| yield given.call(x) }",
    "select filter find_all": "source.each { |x| yield x if given.call(x) }",
    "reject": "source.each { |x| yield x unless given.call(x) }",
    "filter_map": "source.each { |x| y = given.call(x); yield y if y }",
    "flat_map collect_concat": RUBY("flat_map"),
    "take_while": "source.each { |x| break unless given.call(x); yield x }",
    "drop_while": "on = false; source.each { |x| on ||= !given.call(x); yield x if on }",
    "__uniq_by": "seen = Set.new; source.each { |x| yield x if seen.add?(given.call(x)) }",
    "chunk": RUBY("chunk"),
    **{
        name: RUBY("runs", form=name)
        for name in ("slice_when", "chunk_while", "slice_before", "slice_after")
    },
}
_WITHOUT: dict[str, Code | str] = {
    "lazy": "source.each { |x| yield x }",
    "take": "n = 0; source.each { |x| yield x; n += 1; break if n >= given } if given > 0",
    "drop": "n = 0; source.each { |x| n += 1; yield x if n > given }",
    "grep": "source.each { |x| yield x if given === x }",
    "grep_v": "source.each { |x| yield x unless given === x }",
    "compact": "source.each { |x| yield x unless x.nil? }",
    "uniq": "seen = Set.new; source.each { |x| yield x if seen.add?(x) }",
    "with_index": "i = given; source.each { |x| yield [x, i]; i += 1 }",
    "zip": RUBY("zip"),
    "each_slice": "source.each_slice(given) { |x| yield x }",
    "each_cons": "source.each_cons(given) { |x| yield x }",
}
_BODIES = {name: body for names, body in (_WITH_BLOCK | _WITHOUT).items() for name in names.split()}
_SPREADING = ("each", "map", "collect", "flat_map", "collect_concat", "take_while", "filter_map")


def _check_whole(c: Context, call: Send) -> None:
    type, block = call.receiver.type, call.block
    authored = isinstance(block, inline.Closure) and not block.scope.library
    first = type.name == "lazy" and call.name in _SPREADING
    if block and authored and block.arity < 2 and first and yields_several(c, type.args[0]):
        hint = "Give the block a parameter for each value."
        raise c.refuse("this lazy Enumerator yields several values at once", hint=hint)


def _step(c: Context, call: Send) -> Value:
    _check_whole(c, call)
    given = [for_later(c, call.block)] if call.block else call.args
    if call.name in ("take", "drop"):
        source = 'raise ArgumentError, "attempt to take negative size" if count < 0'
        inline.ruby(c, source, {"count": given[0]}, void=True)
    matches = call.name.startswith("grep") and given[0].kind == Kind.REGEXP
    if matches and c.derived(mentions.last_match):
        hint = "Match again in the next block, as with text[/.../, 1]."
        raise c.refuse("a lazy grep does not set $~ or $1", hint=hint)
    return dispatch.enumerator(c, Send(call.name, call.receiver, given), Kind.LAZY)


table("Enumerable").python("lazy", "()")(_step)
LAZY.ruby("lazy", "()", "self")
LAZY.python("compact uniq", "()")(_step)
LAZY.python("take drop each_slice each_cons", "(Integer count)")(_step)
LAZY.python("grep grep_v", "(Any pattern)")(_step)
LAZY.python("zip", "(Array|Range|Enumerator|Lazy other)")(_step)
LAZY.python("with_index", "(Integer offset = 0)")(_step)
LAZY.python(" ".join(_WITH_BLOCK), "() {}")(_step)
LAZY.ruby("each_with_index", "()", "with_index")
LAZY.ruby("force", "()", "to_a")
LAZY.ruby("eager", "()", "each")
LAZY.ruby("slice_before", "(Any pattern)", "slice_before { |x| pattern === x }")
LAZY.ruby("slice_after", "(Any pattern)", "slice_after { |x| pattern === x }")


@LAZY.python("uniq", "() {}")
def _uniq_by(c: Context, call: Send) -> Value:
    return _step(c, call.but(name="__uniq_by"))


@LAZY.python("grep grep_v", "(Any pattern) {}")
def _grep_and_map(c: Context, call: Send) -> Value:
    return _step(c, Send("map", c.settle(_step(c, call.but(block=None))), [], call.block))


@LAZY.python("each", "() {}")
def _force(c: Context, call: Send) -> Value:
    if not call.void and not c.frame.scope.library:
        raise c.refuse("the value of a lazy Enumerator's each cannot be used", hint="Add nil.")
    _check_whole(c, call)
    names = dict(zip(("source", "given"), dispatch.kept_call(c, call.receiver), strict=False))
    c.discard(inline.ruby(c, _BODIES[call.receiver.type.name], names, call.block, void=True))
    return NIL

"""An Enumerator's `size`, which Ruby works out without running it, or gives as nil."""

from __future__ import annotations

from plx_py import types
from plx_py.library.enumerable.enumerator import ENUMERATOR, LAZY, for_later
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind

_ASKED: Fact[()] = Fact()
"""The body asks an Enumerator for its size."""
_UNSIZED = """bsearch bsearch_index find detect find_index index rindex take_while drop_while
    gsub gsub! each_line scan""".split()
_ENDLESS = ("loop", "__produce", "__produce_until")
_OWN_SIZE = "source.__size_hint"
_OF_STEPS = dict.fromkeys(("lazy", "map", "collect", "with_index", "zip"), _OWN_SIZE) | {
    "take": f"(n = {_OWN_SIZE}) && (n < given ? n : given)",
    "drop": f"(n = {_OWN_SIZE}) && (n < given ? 0 : n - given)",
    "each_slice": f"(n = {_OWN_SIZE}) && (n.infinite? ? n : (n + given - 1) / given)",
    "each_cons": f"(n = {_OWN_SIZE}) && (n < given ? 0 : n - given + 1)",
}
_OF_CALLS = {name: _OF_STEPS[name] for name in ("each_slice", "each_cons")} | {
    "cycle": f"(n = {_OWN_SIZE}) && (n == 0 ? 0 : given ? [given, 0].max * n : Float::INFINITY)",
    "__chained": f"(n = {_OWN_SIZE}) && (m = given.__size_hint) && n + m",
    **dict.fromkeys(("__generate", "__sized"), "last.is_a?(Proc) ? last.call : last"),
}
_COUNTED = ("step", "%", "times", "upto", "downto", "permutation", "combination")

table("Object").ruby("__size_hint", "()", "size if respond_to?(:size)")
table("Range").ruby(
    "__size_hint",
    "()",
    "(self.end.nil? || self.end.infinite? ? Float::INFINITY : count) if self.begin.is_a?(Numeric)",
)
ENUMERATOR.ruby("__sized", "(Any size) {}", "each { |x| yield x }")


@ENUMERATOR.python("__without_size", "()")
@ENUMERATOR.python("__without_size", "() {}")
def _without_size(c: Context, call: Send) -> Value:
    """The same values, with no size but what the block gives."""
    if not c.facts.knows(_ASKED):
        return call.receiver
    size = for_later(c, call.block) if call.block else NIL
    return dispatch.enumerator(c, Send("__sized", call.receiver, [size]))


@ENUMERATOR.python("size __size_hint", "()")
@LAZY.python("size __size_hint", "()")
def _size(c: Context, call: Send) -> Value:
    c.facts.learn(_ASKED)
    name = call.receiver.type.name
    source, *args = dispatch.kept_call(c, call.receiver)
    names = {"self": call.receiver, "source": source, "given": NIL, "last": NIL}
    names |= {"given": args[0], "last": args[-1]} if args else {}
    textual = (source.kind, name) == (Kind.STRING, "upto") or (
        source.kind == Kind.RANGE
        and source.type.args[name == "reverse_each"].kind not in types.NUMBERS
    )
    if call.receiver.kind == Kind.LAZY:
        code = _OF_STEPS.get(name, "nil")
    elif name in _UNSIZED or textual or (source.kind == Kind.DATE):
        code = "nil"
    elif name in ("then", "yield_self"):
        code = "1"
    elif name == "reverse_each" and source.kind == Kind.RANGE:
        code = "source.begin.nil? ? Float::INFINITY : source.__size_hint"
    elif name in _ENDLESS:
        code = "Float::INFINITY"
    elif name in _OF_CALLS:
        code = _OF_CALLS[name]
    elif name in ("step", "%"):
        keywords = bool(args) and args[0].kind == Kind.SHAPE
        limit = "source.end" if source.kind == Kind.RANGE else "given[:to]" if keywords else "given"
        code = f"last = {limit}; last.nil? || last.infinite? ? Float::INFINITY : count"
    else:
        whole = name.removeprefix("repeated_") in _COUNTED or source.type.class_name == "String"
        code = "count" if whole else _OWN_SIZE
    return inline.ruby(c, code, names)

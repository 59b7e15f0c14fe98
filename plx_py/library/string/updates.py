"""String's methods that change the receiver."""

from __future__ import annotations

from plx_py import types
from plx_py.library.string import support, whole
from plx_py.library.string.parts import range_ends
from plx_py.lowering.objects import mutation
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value, scalar
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind

STRING = whole.STRING

# What tells that a method has done something, where that is not a different string.
_DID_SOMETHING = {
    "tr!": "count(first) > 0",
    "tr_s!": "count(first) > 0",
    "indent!": 'last || count("^\\n") > 0',
}
_ALWAYS_SELF = "reverse succ next scrub unicode_normalize squish remove"
_NIL_IF_SAME = """downcase upcase capitalize swapcase strip lstrip rstrip chomp chop delete_prefix
    delete_suffix delete squeeze tr tr_s indent"""


def _bang(c: Context, call: Send) -> Value:
    name = call.name[:-1]
    new = dispatch.dispatch(c, call.but(name=name, void=False))
    if call.void or name in _ALWAYS_SELF.split():
        return mutation.replace(c, call.receiver, new)
    values = {"self": call.receiver, "new": c.settle(new)}
    if call.args:
        values |= {"first": call.args[0], "last": call.args[-1]}
    return inline.ruby(c, f"replace(new) if {_DID_SOMETHING.get(call.name, 'new != self')}", values)


for _name in f"{_ALWAYS_SELF} {_NIL_IF_SAME}".split():
    for _entry in support.STRING.entries[_name]:
        STRING.python(f"{_name}!", _entry.signature.partition(" ->")[0])(_bang)


@STRING.python("replace", "(String text)")
def _replace(c: Context, call: Send) -> Value:
    return mutation.replace(c, call.receiver, scalar(types.STRING, call.args[0].expr))


STRING.ruby("clear", "()", 'replace("")')
STRING.ruby("concat", "(String|Integer text)", "self << text")
STRING.ruby("concat", "(*String texts)", "self << texts.join")
STRING.ruby("prepend", "(String text)", "replace(text + self)")
STRING.ruby("prepend", "(*String texts)", "replace(texts.join + self)")
STRING.ruby(
    "insert",
    "(Integer index, String text)",
    "self[index == -1 ? size : index < 0 ? index + 1 : index, 0] = text; self",
)


@STRING.python("[]=", "(Integer start, Integer length, String text)")
@STRING.python("[]=", "(Range range, String text)")
def _splice(c: Context, call: Send) -> Value:
    *where, text = call.args
    text = c.snapshot(text)
    template = "plruby.str_splice($0, $1, $2, $3)"
    if where[0].kind == Kind.RANGE:
        template, where = "plruby.str_splice_range($0, $1, $2, $3, $4)", range_ends(c, where[0])
    new = dispatch.fill(c, template, types.STRING, call.receiver, *where, text)
    mutation.replace(c, call.receiver, new)
    return text


STRING.ruby("[]=", "(Integer index, String text)", "self[index, 1] = text")
STRING.ruby(
    "[]=",
    "(String part, String text)",
    'self[index(part) || raise(IndexError, "string not matched"), part.size] = text',
)
for _kind in ("Integer index", "Range index", "String index"):
    STRING.ruby("slice!", f"({_kind})", 'part = self[index]; self[index] = "" if part; part')
STRING.ruby(
    "slice!",
    "(Integer start, Integer length)",
    'part = self[start, length]; self[start, length] = "" if part; part',
)

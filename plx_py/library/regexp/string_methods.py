"""The other String methods that take a Regexp."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.regexp.matching import (
    TEXT,
    TEXTS,
    find,
    found,
    group,
    index_of,
    last_match,
    remember,
    start_of,
)
from plx_py.library.regexp.patterns import searching
from plx_py.lowering.control import branches
from plx_py.lowering.objects import mutation
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, scalar, tuple_of
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind

RUBY = RubyFile(__file__)
STRING = table("String").ranked(-1)
SYMBOL = table("Symbol").ranked(-1)
_GROUP = "Integer|String|Symbol group = 0"
_PAST_THE_END = build.integer(2**31 - 1)


@STRING.python("split", "(Regexp pattern, Integer limit = 0)")
def _split(c: Context, call: Send) -> Value:
    subject, (regexp, limit) = call.receiver.expr, call.args
    fields = searching(c, regexp, lambda search: search.split(subject, start_of(limit)))
    return scalar(types.array(types.STRING), fields)


STRING.ruby(
    "split",
    "(Regexp pattern, Integer limit = 0) {}",
    "split(pattern, limit).each { |field| yield field }; self",
)


@STRING.python("[] slice", f"(Regexp pattern, {_GROUP})")
@SYMBOL.python("[] slice", f"(Regexp pattern, {_GROUP})")
def _slice(c: Context, call: Send) -> Value:
    subject, (regexp, key) = call.receiver, call.args
    if key.literal == 0 and not last_match(c):
        whole = searching(c, regexp, lambda search: search.captures(subject.expr, groups=False))
        return scalar(TEXT, ir.Index(whole, build.integer(1)))
    match = found(c, regexp, subject)
    if isinstance(key.literal, int) and key.literal >= 0:
        return group(c, match, key)
    return inline.ruby(c, "match[key] if match", {"match": match, "key": key})


@STRING.python("index", "(Regexp pattern, Integer position = 0)")
def _index(c: Context, call: Send) -> Value:
    return index_of(c, call.args[0], call.receiver, "first", start_of(call.args[1]))


@STRING.python("rindex", f"(Regexp pattern, Integer position = {_PAST_THE_END.value})")
def _rindex(c: Context, call: Send) -> Value:
    return index_of(c, call.args[0], call.receiver, "last", call.args[1].expr)


def _cut(c: Context, call: Send, backwards: bool = False) -> ir.Expr:
    """The text before a match, the match and the rest; or only the text. The match becomes `$~`."""
    subject, regexp = call.receiver, call.args[0]
    start = _PAST_THE_END if backwards else None
    remember(c, lambda: find(c, regexp, subject, "last" if backwards else "first", start))
    pieces = searching(
        c,
        regexp,
        lambda search: search.pieces(
            subject.expr, "last" if backwards else "first", groups=False, start=start
        ),
    )
    return c.freeze(pieces, TEXTS, "pieces")


@STRING.python("partition rpartition", "(Regexp pattern)")
def _partition(c: Context, call: Send) -> Value:
    pieces = _cut(c, call, backwards=call.name == "rpartition")
    parts = ("$0[1]", "COALESCE($0[2], '')", "COALESCE($0[3], '')")
    if call.name == "rpartition":
        before = "CASE WHEN $0[2] IS NULL THEN '' ELSE $0[1] END"
        parts = (before, "COALESCE($0[2], '')", "COALESCE($0[3], $0[1])")
    return tuple_of(*(scalar(types.STRING, sql(part, pieces)) for part in parts))


@STRING.python("slice!", "(Regexp pattern)")
def _slice_out(c: Context, call: Send) -> Value:
    pieces = _cut(c, call)
    mutation.replace(c, call.receiver, scalar(types.STRING, sql("concat($0[1], $0[3])", pieces)))
    return scalar(TEXT, sql("$0[2]", pieces))


@STRING.python("[]=", "(Regexp pattern, String text)")
def _splice(c: Context, call: Send) -> Value:
    text, pieces = c.snapshot(call.args[1]), _cut(c, call)
    c.fail_if(sql("$0[2] IS NULL", pieces), "IndexError", "regexp not matched")
    content = scalar(types.STRING, sql("$0[1] || $1 || $0[3]", pieces, text.expr))
    mutation.replace(c, call.receiver, content)
    return text


STRING.ruby(
    "[]=", "(Regexp pattern, Integer|String|Symbol group, String text)", RUBY("splice_group")
)
STRING.ruby(
    "slice!",
    "(Regexp pattern, Integer|String|Symbol group)",
    "text = self[pattern, group]; self[pattern, group] = '' if text; text",
)


def _starts_with_one(c: Context, subject: Value, prefix: Value) -> branches.Cond:
    if prefix.kind != Kind.REGEXP:
        return branches.truth(c, dispatch.send(c, subject, "start_with?", prefix))
    test = searching(c, prefix, lambda search: search.anchored().test(subject.expr))
    if last_match(c):
        matched = branches.cond(c, test)
        match = branches.choose(c, matched, lambda: find(c, prefix, subject), lambda: NIL)
        remember(c, lambda: match)
    return branches.cond(c, test)


def _starts_with(c: Context, call: Send) -> Value:
    tests = [
        lambda prefix=prefix: _starts_with_one(c, call.receiver, prefix) for prefix in call.args
    ]
    return branches.as_value(c, branches.any_of(c, tests))


for _table in (STRING, SYMBOL):
    for _lead in ("", "String, ", "String, String, "):
        _signature = f"({_lead}Regexp pattern, *Regexp|String others)"
        _table.python("start_with? starts_with?", _signature)(_starts_with)

"""`sub`, `gsub` and `scan`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.regexp.matching import (
    TEXT,
    TEXTS,
    find,
    is_located,
    last_match,
    match_value,
    remember,
    starts_of,
)
from plx_py.library.regexp.patterns import forms, from_text, same_groups, searching
from plx_py.lowering.control import branches, loops
from plx_py.lowering.objects import mutation
from plx_py.lowering.state.blocks import Block, Native
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Lowering, Send, table
from plx_py.lowering.state.values import NIL, Value, literal, scalar, tuple_of
from plx_py.lowering.walk import dispatch, inline
from plx_py.syntax import ast
from plx_py.types import Kind

if TYPE_CHECKING:
    from plx_py.regexp.searches import Search

STRING = table("String")
_PATTERN = "Regexp|String pattern"
_NAMES = "sub gsub sub! gsub!"
_FEW_CHARACTERS = 8
_Reach = Literal["first", "all"]


def _regexp(c: Context, pattern: Value) -> Value:
    return pattern if pattern.kind == Kind.REGEXP else from_text(c, pattern)


def _reach(call: Send) -> _Reach:
    return "first" if call.name.startswith("sub") else "all"


def _remember(c: Context, call: Send, subject: Value) -> None:
    remember(c, lambda: find(c, _regexp(c, call.args[0]), subject, _reach(call)))


def _substitution(signature: str) -> Callable[[Lowering], Lowering]:
    """Register a form of `sub` and `gsub`, and its bang methods."""

    def register(changed: Lowering) -> Lowering:
        @STRING.python(_NAMES, signature)
        def _substitute(c: Context, call: Send) -> Value:
            receiver = call.receiver
            if not call.name.endswith("!"):
                subject = c.snapshot(receiver) if last_match(c) else receiver
                result = changed(c, call)
                result = c.settle(result) if last_match(c) else result
                _remember(c, call, subject)
                return result
            subject = c.snapshot(receiver)
            content = c.settle(changed(c, call))
            _remember(c, call, subject)
            if call.void:
                return mutation.replace(c, receiver, content)
            regexp = _regexp(c, call.args[0])
            matched = branches.cond(
                c, searching(c, regexp, lambda search: search.test(subject.expr))
            )
            return branches.choose(
                c, matched, lambda: mutation.replace(c, receiver, content), lambda: NIL
            )

        return changed

    return register


def _for_server(replacement: str, names: tuple[str, ...]) -> tuple[str, int] | None:
    """A replacement in the server's syntax, if it has one, and the last group that it reads."""
    parts = re.split(r"\\(k<[^>]*>?|.|\Z)", replacement, flags=re.DOTALL)
    last = 0
    for n, token in list(enumerate(parts))[1::2]:
        name = token[2:-1] if token.endswith(">") else ""
        number = names.index(name) + 1 if name and names.count(name) == 1 else 0
        if token in ("`", "'", "+") or (token.startswith("k<") and not 0 < number < 10):
            return None
        if token in tuple("123456789") or number:
            number = number or (0 if any(names) else int(token))
            parts[n] = f"\\{number}" if 0 < number <= len(names) else ""
            last = max(last, number if parts[n] else 0)
        else:
            parts[n] = {"0": "\\&", "&": "\\&", "\\": "\\\\"}.get(token, f"\\\\{token}")
    return "".join(parts), last


def _replaced(search: Search, subject: ir.Expr, replacement: Value, reach: _Reach) -> ir.Expr:
    names, known = search.pattern.names, replacement.literal
    spelled = _for_server(known, names) if isinstance(known, str) else None
    if spelled and (
        quick := search.replace(subject, build.text(spelled[0]), reach, last_group=spelled[1])
    ):
        return quick
    listed = ir.ArrayOf(tuple(map(build.text, names)), TEXTS) if names else ir.Lit("{}", TEXTS)
    args = (search.pieces(subject, reach, groups=True), listed, replacement.expr)
    general = build.typed(build.helper("re_replace", *args))
    if known is None and (quick := search.replace(subject, replacement.expr, reach)):
        return build.case(
            sql("""strpos($0 COLLATE "C", '\\') = 0""", replacement.expr), quick, general
        )
    return general


def _replace_all(subject: ir.Expr, old: ir.Expr, new: ir.Expr) -> ir.Expr:
    return build.builtin("replace", sql('$0 COLLATE "C"', subject), old, new, type=ir.TEXT)


@_substitution(f"({_PATTERN}, Shape|Hash replacements)")
def _with_hash(c: Context, call: Send) -> Value:
    regexp, table = _regexp(c, call.args[0]), call.args[1]
    if _reach(call) == "all" and (chain := _chained(call.receiver, regexp, table)):
        return scalar(types.STRING, chain)
    if table.kind == Kind.SHAPE:
        table = c.settle(convert(c, table, types.as_hash(table.type)))
    return _with_block(c, call.but(block=Native(lambda text: dispatch.send(c, table, "[]", text))))


def _chained(subject: Value, regexp: Value, table: Value) -> ir.Expr | None:
    """Plain replacements of a few characters, in an order in which none undoes another."""
    from plx_py.regexp import sets
    from plx_py.regexp.parser import parse
    from plx_py.regexp.tree import Chars

    form, *others = forms(regexp.type)
    root, known = parse(form.source, form.flags).root, table.known or table
    if others or not isinstance(root, Chars) or sets.size(root.set) > _FEW_CHARACTERS:
        return None
    if known.parts is None or any(p.kind != Kind.STRING or p.literal is None for p in known.parts):
        return None
    given = dict(zip(known.type.keys, (str(part.literal) for part in known.parts), strict=True))
    chars = (chr(code) for low, high in sets.spans(root.set) for code in range(max(low, 1), high))
    pending = {char: given.get(("String", char), "") for char in chars}
    result = subject.expr
    while pending:
        ready = [old for old, new in pending.items() if not (set(new) - {old}) & pending.keys()]
        if not ready:
            return None
        for old in ready:
            result = _replace_all(result, build.text(old), build.text(pending.pop(old)))
    return result


@_substitution(f"({_PATTERN}, Json replacement)")
def _with_json(c: Context, call: Send) -> Value:
    value = call.args[1]

    def with_text() -> Value:
        return _with_text(
            c, call.but(args=[call.args[0], c.settle(convert(c, value, types.STRING))])
        )

    is_hash = branches.cond(c, sql("jsonb_typeof($0) = 'object'", value.expr))
    return branches.choose(c, is_hash, lambda: _with_hash(c, call), with_text)


@_substitution(f"({_PATTERN}, String replacement)")
def _with_text(c: Context, call: Send) -> Value:
    subject, (pattern, replacement) = call.receiver.expr, call.args
    plain = None
    if pattern.kind == Kind.STRING and _reach(call) == "all":
        old, new = pattern.literal, replacement.literal
        if old and isinstance(new, str) and "\\" not in new.replace("\\\\", ""):
            unescaped = build.text(new.replace("\\\\", "\\"))
            return scalar(types.STRING, _replace_all(subject, pattern.expr, unescaped))
        plain = build.both(
            sql("octet_length($0) > 0", pattern.expr) if old is None else literal(old != "").expr,
            sql("""strpos($0 COLLATE "C", '\\') = 0""", replacement.expr)
            if new is None
            else literal("\\" not in str(new)).expr,
        )

    def general() -> Value:
        regexp, reach = _regexp(c, pattern), _reach(call)
        result = searching(c, regexp, lambda search: _replaced(search, subject, replacement, reach))
        return scalar(types.STRING, result)

    quick = scalar(types.STRING, _replace_all(subject, pattern.expr, replacement.expr))
    return branches.choose(c, branches.cond(c, plain or build.FALSE), lambda: quick, general)


def _each_match(
    c: Context, call: Send, regexp: Value, groups: bool, body: Callable[[ir.Expr, ir.Expr], object]
) -> ir.Expr:
    """Run `body(pieces, subscript)` for each match, with the block's `$~` set. Gives the pieces."""
    block, subject, reach = call.yields, call.receiver.expr, _reach(call)
    scope = block.frame.method_scope if isinstance(block, inline.Closure) else None
    watched = scope is not None and last_match(c, scope) is not None
    count = len(same_groups(c, regexp)) if groups or watched else 0
    found = searching(c, regexp, lambda search: search.pieces(subject, reach, groups=count > 0))
    pieces = c.freeze(found, TEXTS, "pieces")
    starts = None
    if watched and is_located(c):
        starts = searching(c, regexp, lambda search: starts_of(c, search, subject, reach, None))
        starts = c.freeze(starts, f"{ir.INTEGER}[]", "starts")

    def match_at(at: ir.Expr) -> Value:
        captures: ir.Expr = ir.ArrayOf(
            tuple(_piece(pieces, at, n) for n in range(count + 1)), TEXTS
        )
        if starts is not None:
            captures = build.helper("re_located", pieces, build.integer(count), at, starts)
        match = match_value(regexp, captures)
        return match.but(match.type.not_nil)

    def visit(at: Value) -> None:
        if watched:
            remember(c, lambda: match_at(at.expr), scope)
        body(pieces, at.expr)

    last = scalar(types.SIZE, build.builtin("cardinality", pieces, type=ir.INTEGER))
    loops.count(c, literal(2), last, visit, step=count + 2)
    return pieces


def _piece(pieces: ir.Expr, at: ir.Expr, offset: int) -> ir.Expr:
    sign = "+" if offset > 0 else "-"
    return ir.Index(pieces, ir.Op(sign, at, build.integer(abs(offset))) if offset else at)


def _as_replacement(block: Block) -> str | None:
    """The replacement that says the same as a block of one String, around the match at most."""
    if not isinstance(block, inline.Closure) or block.strict:
        return None
    match block.node:
        case ast.Block(
            params=() | (ast.Param(kind="required"),), body=ast.Seq(statements=(ast.Str() as text,))
        ):
            names, pieces = [param.name for param in block.node.params], []
        case _:
            return None
    for part in text.parts:
        match part:
            case ast.Text():
                pieces.append(part.value.replace("\\", "\\\\"))
            case ast.Seq(statements=(ast.Local(name=name),)) if name in names:
                pieces.append("\\&")
            case _:
                return None
    return "".join(pieces)


@_substitution(f"({_PATTERN}) {{}}")
def _with_block(c: Context, call: Send) -> Value:
    if (replacement := _as_replacement(call.yields)) is not None:
        return _with_text(c, call.but(args=[call.args[0], literal(replacement)]))
    done = c.temp(TEXTS, "done")
    c.assign(done, ir.Lit("{}", TEXTS))

    def add(pieces: ir.Expr, at: ir.Expr) -> None:
        given = call.yields.call(c, scalar(types.STRING, _piece(pieces, at, 0)))
        text = ir.Op("||", _piece(pieces, at, -1), dispatch.send(c, given, "to_s").expr)
        c.assign(done, build.builtin("array_append", done, text, type=TEXTS))

    pieces = _each_match(c, call, _regexp(c, call.args[0]), False, add)
    return scalar(types.STRING, sql("array_to_string($0, '') || $1[cardinality($1)]", done, pieces))


@STRING.python("scan", f"({_PATTERN})")
def _scan(c: Context, call: Send) -> Value:
    regexp, subject = _regexp(c, call.args[0]), call.receiver
    count = len(same_groups(c, regexp))
    _remember(c, call, subject)
    pieces = searching(c, regexp, lambda search: search.pieces(subject.expr, "all", groups=True))
    pieces = c.cheap(pieces, TEXTS, "pieces") if count else pieces

    def column(number: int) -> ir.Expr:
        args = (pieces, build.integer(count), build.integer(number))
        return build.typed(build.helper("re_column", *args))

    if not count:
        return scalar(types.array(types.STRING), column(0))
    size = sql("cardinality($0) / $1", pieces, build.integer(count + 2))
    present = build.builtin("array_fill", build.TRUE, ir.ArrayOf((size,), f"{ir.INTEGER}[]"))
    type = types.array(types.tuple_of(*[TEXT] * count))
    return Value(type, (*map(column, range(1, count + 1)), present))


@STRING.python("scan", f"({_PATTERN}) {{}}")
def _scan_each(c: Context, call: Send) -> Value:
    regexp, subject = _regexp(c, call.args[0]), c.snapshot(call.receiver)
    count = len(same_groups(c, regexp))

    def visit(pieces: ir.Expr, at: ir.Expr) -> None:
        groups = [scalar(TEXT, _piece(pieces, at, n)) for n in range(1, count + 1)]
        item = tuple_of(*groups) if count else scalar(types.STRING, _piece(pieces, at, 0))
        call.yields.call(c, item, void=True)

    _each_match(c, call, regexp, True, visit)
    _remember(c, call, subject)
    return subject

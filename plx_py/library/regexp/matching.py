"""Matching, MatchData and `$~`.

A MatchData is an array of the match and its groups. In a function that asks where a match lies, it
starts with three more items, as `plruby.re_located` gives them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from plx_py import diagnostics, ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.regexp.patterns import from_source, group_names, searching
from plx_py.lowering.control import variables
from plx_py.lowering.state.context import Context, lowers
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Scope, Variable
from plx_py.lowering.state.tables import GLOBALS, Send, table
from plx_py.lowering.state.values import NIL, Value, boolean, compound, literal, scalar, tuple_of
from plx_py.lowering.walk import assignment, dispatch, inline
from plx_py.syntax import ast, mentions
from plx_py.types import Kind, Type
from plx_py.types.details import Detail
from plx_py.types.joins import GENERAL

if TYPE_CHECKING:
    from plx_py.regexp.searches import Mode, Search

_READS_LAST_MATCH: Fact[Scope] = Fact()
"""The method of this scope reads `$~` or one of its like."""
_LOCATED: Fact[()] = Fact()
"""The body asks where a match lies."""
_STARTS: Fact[()] = Fact()
"""The body asks where a group lies."""
REGEXP = table("Regexp")
MATCH = table("MatchData")
TEXTS = f"{ir.TEXT}[]"
TEXT = types.STRING.or_nil
_HEADER = 3


@frozen
class _Groups(Detail):
    """The names of the groups of each pattern that a MatchData may come from."""

    options: frozenset[tuple[str, ...]]


def _match_type(options: frozenset[tuple[str, ...]]) -> Type:
    return types.make(Kind.MATCH_DATA, TEXTS, detail=_Groups(options))


def _options(type: Type) -> frozenset[tuple[str, ...]]:
    assert isinstance(type.detail, _Groups)
    return type.detail.options


def _join(a: Type, b: Type) -> Type | None:
    """The general model keeps apart those whose groups have other names."""
    both = _options(a) | _options(b)
    return None if GENERAL.get() and len(both) > 1 and any(map(any, both)) else _match_type(both)


types.JOINS[frozenset((Kind.MATCH_DATA,))] = _join


@converts("MatchData", "MatchData")
def _widen(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return value.slots


def match_value(regexp: Value, expr: ir.Expr) -> Value:
    return scalar(_match_type(frozenset(group_names(regexp.type))).or_nil, expr)


def is_located(c: Context) -> bool:
    return c.facts.knows(_LOCATED)


def starts_of(
    c: Context, search: Search, subject: ir.Expr, mode: Mode, start: ir.Expr | None
) -> ir.Expr:
    if c.facts.knows(_STARTS):
        return search.starts(subject, mode, start)
    return build.null(f"{ir.INTEGER}[]")


def find(
    c: Context, regexp: Value, subject: Value, mode: Mode = "first", start: ir.Expr | None = None
) -> Value:
    """The MatchData of a search of settled operands; in mode `all`, of its last match."""

    def captures(search: Search) -> ir.Expr:
        if mode == "first" and start is None and not is_located(c):
            return search.captures(subject.expr)
        pieces = search.pieces(subject.expr, mode, groups=True, start=start)
        groups = build.integer(len(search.pattern.names))
        if not is_located(c):
            return build.typed(build.helper("re_last", pieces, groups))
        starts = starts_of(c, search, subject.expr, mode, start)
        return build.typed(build.helper("re_located", pieces, groups, build.integer(0), starts))

    return match_value(regexp, searching(c, regexp, captures))


def last_match(c: Context, scope: Scope | None = None) -> Variable | None:
    """The `$~` of a method, if anything reads it."""
    scope = scope or c.frame.method_scope
    return scope.variables[inline.LAST_MATCH] if c.facts.knows(_READS_LAST_MATCH, scope) else None


def remember(c: Context, make: Callable[[], Value], scope: Scope | None = None) -> Value | None:
    """Set `$~` and give it, unless nothing reads it."""
    variable = last_match(c, scope)
    if variable is None:
        return None
    variables.bind(c, variable, make())
    return variables.read(c, variable)


def found(c: Context, regexp: Value, subject: Value, start: ir.Expr | None = None) -> Value:
    """The first match, which also becomes `$~`."""

    def make() -> Value:
        return find(c, regexp, subject, "first", start)

    return remember(c, make) or make()


def start_of(position: Value) -> ir.Expr | None:
    return None if position.literal == 0 else position.expr


def _operands(c: Context, call: Send) -> tuple[Value, Value]:
    """The Regexp and the text of a method that either may receive."""
    if call.receiver.kind == Kind.REGEXP:
        return call.receiver, convert(c, call.args[0], TEXT)
    pattern = call.args[0]
    regexp = pattern if pattern.kind == Kind.REGEXP else from_source(c, pattern)
    return regexp, convert(c, call.receiver, TEXT)


def _holds(test: ir.Expr, subject: Value) -> Value:
    return boolean(ir.Unary("IS TRUE", test) if subject.type.nil else test)


def _matches(c: Context, call: Send) -> Value:
    regexp, subject = _operands(c, call)
    start = start_of(call.args[1])
    return _holds(searching(c, regexp, lambda search: search.test(subject.expr, start)), subject)


def _match(c: Context, call: Send) -> Value:
    regexp, subject = _operands(c, call)
    start = start_of(call.args[1])
    # Of all the searches, only this one takes a position past the end for the end.
    match = found(c, regexp, subject, start and sql("LEAST($0, length($1))", start, subject.expr))
    if call.block is None:
        return match
    return inline.ruby(c, "yield match if match", {"match": match}, call.block, void=call.void)


def index_of(
    c: Context, regexp: Value, subject: Value, mode: Mode = "first", start: ir.Expr | None = None
) -> Value:
    """Where the match starts. It becomes `$~`."""

    def index(search: Search) -> ir.Expr:
        quick = search.index(subject.expr) if mode == "first" and start is None else None
        return quick or ir.Cast(
            ir.Index(search.starts(subject.expr, mode, start), build.integer(1)), ir.BIGINT
        )

    position = searching(c, regexp, index)
    subject = c.snapshot(subject) if last_match(c) else subject
    if match := remember(c, lambda: find(c, regexp, subject, mode, start)):
        position = build.case(ir.Unary("IS NOT NULL", match.expr), position)
    return scalar(types.NATURAL.or_nil, position)


def _test(c: Context, regexp: Value, subject: Value, scope: Scope | None = None) -> Value:
    """Whether there is a match. It becomes `$~`."""
    if match := remember(c, lambda: find(c, regexp, subject), scope):
        return boolean(ir.Unary("IS NOT NULL", match.expr))
    return _holds(searching(c, regexp, lambda search: search.test(subject.expr)), subject)


def _is_condition(c: Context, node: ast.Node | None) -> bool:
    """Whether only the truth of this expression matters."""
    return node in c.derived(_conditions)


def _conditions(program: ast.Program) -> set[ast.Node]:
    conditions: set[ast.Node] = set()
    pending: list[object] = [program]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.If | ast.While):
            conditions.add(node.test)
        elif isinstance(node, ast.Not):
            conditions.add(node.value)
        elif isinstance(node, ast.And | ast.Or) and node in conditions:
            conditions |= {node.left, node.right}
        elif isinstance(node, ast.Seq) and node in conditions:
            conditions.update(node.statements[-1:])
        if isinstance(node, ast.Node | tuple):
            pending += node if isinstance(node, tuple) else vars(node).values()
    return conditions


def _position(c: Context, call: Send) -> Value:
    regexp, subject = _operands(c, call)
    if call.void or _is_condition(c, call.node):
        return _test(c, regexp, subject)
    return index_of(c, regexp, subject)


def _mismatch(c: Context, call: Send) -> Value:
    return boolean(build.negate(_test(c, *_operands(c, call)).expr))


_SUBJECT = "String|Symbol? text"
for _table, _other in (
    (REGEXP, _SUBJECT),
    (table("String"), "Regexp|String pattern"),
    (table("Symbol"), "Regexp|String pattern"),
):
    _table.python("match?", f"({_other}, Integer position = 0)")(_matches)
    _table.python("match", f"({_other}, Integer position = 0)")(_match)
    _table.python("match", f"({_other}, Integer position = 0) {{}}")(_match)
    _on_nil = _table is not REGEXP
    _table.python("=~", "(Regexp pattern)" if _on_nil else f"({_other})", nil=_on_nil)(_position)
    _table.python("!~", "(Regexp pattern)" if _on_nil else f"({_other})", nil=_on_nil)(_mismatch)


def _text_in(c: Context, value: Value) -> Value:
    """The value if it is text, and nil if it is of another class."""
    if value.kind == Kind.JSON:
        return scalar(
            TEXT, sql("CASE WHEN jsonb_typeof($0) = 'string' THEN $0 ->> 0 END", value.expr)
        )
    if value.kind in types.OBJECTS and "to_str" in c.derived(mentions.defined_methods):
        raise c.refuse("a regexp does not ask an object for its to_str", hint="Call it yourself.")
    textual = value.kind in (Kind.STRING, Kind.SYMBOL, Kind.ENUM, Kind.UNTYPED)
    return convert(c, value if textual or value.type.sql == "pg_catalog.uuid" else NIL, TEXT)


@table("Json").python("=~ !~", "(Regexp pattern)", nil=True)
def _json_position(c: Context, call: Send) -> Value:
    call.receiver = c.settle(_text_in(c, call.receiver))
    return (_position if call.name == "=~" else _mismatch)(c, call)


@REGEXP.python("===", "(Any value)")
def _case_equal(c: Context, call: Send) -> Value:
    # `grep` sets `$~` for its block.
    frame = c.frame
    while frame.scope.library and isinstance(frame.block, inline.Closure):
        frame = frame.block.frame
    return _test(c, call.receiver, c.settle(_text_in(c, call.args[0])), frame.method_scope)


@lowers(ast.MatchAssign)
def _assign_groups(c: Context, node: ast.MatchAssign, void: bool) -> Value:
    """`/(?<name>.)/ =~ text`."""
    assert node.call.receiver is not None
    c.facts.learn(_READS_LAST_MATCH, c.frame.method_scope)
    position = c.snapshot(c.lower(node.call))
    for name in node.names:
        group = inline.ruby(c, "match && match[name]", {"match": _read(c), "name": literal(name)})
        assignment.assign(c, ast.Local(node.start, node.end, name), group)
    return position


def _read(c: Context) -> Value:
    scope = c.frame.method_scope
    c.facts.learn(_READS_LAST_MATCH, scope)
    return variables.read(c, scope.variables[inline.LAST_MATCH])


def _global(c: Context, name: str) -> Value | None:
    if name == "$~":
        return _read(c)
    if name[1:].isdigit() and name != "$0" and name.startswith("$"):
        return _last_group(c, literal(min(int(name[1:]), 2**30)))
    reader = {"$&": "match[0]", "$`": "match.pre_match", "$'": "match.post_match"}.get(name)
    reader = "match.captures.compact.last" if name == "$+" else reader
    return c.snapshot(inline.ruby(c, f"{reader} if match", {"match": _read(c)})) if reader else None


GLOBALS.append(_global)


def _last_group(c: Context, key: Value) -> Value:
    match = _read(c)
    if match.kind == Kind.NIL:
        return convert(c, NIL, TEXT)
    if isinstance(key.literal, int) and key.literal >= 0:
        return group(c, match, key)
    return inline.ruby(c, "match[key] if match", {"match": match, "key": key})


@table("Regexp.").python("last_match", "(Integer|String|Symbol? key = nil)")
def _last_match(c: Context, call: Send) -> Value:
    return _read(c) if call.args[0].kind == Kind.NIL else _last_group(c, call.args[0])


def _names(c: Context, match: Value, *, counted: bool = False) -> tuple[str, ...]:
    """Groups without names need not be alike, unless they are `counted`."""
    names, *others = _options(match.type)
    if others and (counted or any(map(any, _options(match.type)))):
        raise c.refuse(
            "this match may come from regexps with different groups",
            hint="Read its groups by number, or right after each match.",
        )
    return names


def _numbered(c: Context, match: Value, number: int) -> Value:
    subscript = build.integer(number + 1 + _HEADER * is_located(c))
    certain = number == 0 and not match.type.nil
    value = scalar(types.STRING if certain else TEXT, ir.Index(match.expr, subscript))
    is_last = match.variable is not None and match.variable.name == inline.LAST_MATCH
    return c.snapshot(value) if is_last else value  # In `$1.scan(/./)`, the call sets `$~` anew.


def _all(c: Context, match: Value, first: int) -> Value:
    low = build.integer(first + 1 + _HEADER * is_located(c))
    return scalar(types.array(TEXT), ir.Slice(match.expr, low, None))


def _number(c: Context, match: Value, name: Value) -> Value:
    """The number of the group that a name stands for in this match."""
    names = _names(c, match)
    if names.count(str(name.literal)) == 1 and name.literal:
        return literal(names.index(str(name.literal)) + 1)
    if isinstance(name.literal, str) and name.literal not in names and not c.point.protected:
        raise c.refuse(
            f'the regexp has no group named "{name.literal}"',
            sqlstate=diagnostics.UNDEFINED_NAME,
            hint=diagnostics.did_you_mean(name.literal, names),
        )
    listed = ir.ArrayOf(tuple(map(build.text, names)), TEXTS) if names else ir.Lit("{}", TEXTS)
    args = (_all(c, match, 0).expr, listed, name.expr)
    return scalar(types.SIZE, build.typed(build.helper("re_number", *args)))


def group(c: Context, match: Value, key: Value) -> Value:
    """`match[key]`. For a literal key, nil gives nil."""
    if key.kind != Kind.INTEGER:
        key = _number(c, match, key)
    if isinstance(key.literal, int) and 0 <= key.literal <= 2**30:
        return _numbered(c, match, key.literal)
    operands = {"all": _all(c, match, 0), "number": key}
    return inline.ruby(c, "all[number] unless number == -all.size", operands)


@MATCH.python("[]", "(Integer|String|Symbol key)")
def _group(c: Context, call: Send) -> Value:
    return group(c, call.receiver, call.args[0])


@MATCH.python("captures to_a", "()")
def _captures(c: Context, call: Send) -> Value:
    match, first = call.receiver, int(call.name == "captures")
    count, *others = {len(names) for names in _options(match.type)}
    if others:
        return _all(c, match, first)
    return tuple_of(*(_numbered(c, match, number) for number in range(first, count + 1)))


@MATCH.python("names", "()")
def _group_names(c: Context, call: Send) -> Value:
    return tuple_of(*map(literal, dict.fromkeys(filter(None, _names(c, call.receiver)))))


@MATCH.python("named_captures", "()")
def _named_captures(c: Context, call: Send) -> Value:
    names = list(dict.fromkeys(filter(None, _names(c, call.receiver))))
    groups = [group(c, call.receiver, literal(name)) for name in names]
    keys = tuple(("String", name) for name in names)
    return compound(types.shape(keys, tuple(value.type for value in groups)), groups)


@MATCH.python("pre_match post_match", "()")
def _around(c: Context, call: Send) -> Value:
    c.facts.learn(_LOCATED)
    subscript = build.integer(1 if call.name == "pre_match" else 2)
    return scalar(types.STRING, ir.Index(call.receiver.expr, subscript))


@MATCH.python("begin", "(Integer|String|Symbol key)")
def _begin(c: Context, call: Send) -> Value:
    match, key = call.receiver, call.args[0]
    c.facts.learn(_LOCATED)
    if key.literal == 0:
        return scalar(types.SIZE, sql("length($0[1])", match.expr))
    c.facts.learn(_STARTS)
    number = c.settle(key if key.kind == Kind.INTEGER else _number(c, match, key)).expr
    outside = sql("$0 < 0 OR $0 > cardinality($1) - 4", number, match.expr)
    c.fail_if(outside, "IndexError", sql("'index ' || $0::text || ' out of matches'", number))
    return scalar(types.SIZE.or_nil, sql("($0[3]::int[])[$1 + 1]", match.expr, number))


_KEY = "(Integer|String|Symbol key)"
MATCH.ruby("end", _KEY, "start = self.begin(key); start + self[key].size if start")
MATCH.ruby("offset", _KEY, "[self.begin(key), self.end(key)]")
MATCH.ruby("match", _KEY, "self.begin(key); self[key]")
MATCH.ruby("match_length", _KEY, "match(key)&.size")
MATCH.ruby("[]", "(Range range)", "to_a[range]")
MATCH.ruby(
    "[]",
    "(Integer start, Integer count)",
    "part = to_a[start, count]; part && start < 0 ? Array.new(count) { part[_1] } : part",
)
MATCH.ruby("values_at", "(Range range)", "to_a.values_at(range)")
MATCH.ruby("to_s", "()", "self[0]")
MATCH.ruby("size length", "()", "to_a.size")
MATCH.ruby("string", "()", "pre_match + self[0] + post_match")
MATCH.refuse("== eql? regexp", "Compare its parts, as with to_a.")


@MATCH.python("values_at", "(*Integer|String|Symbol keys)")
def _values_at(c: Context, call: Send) -> Value:
    return tuple_of(*(c.settle(group(c, call.receiver, key)) for key in call.args))


@MATCH.python("inspect", "()")
def _inspect(c: Context, call: Send) -> Value:
    text = literal("#<MatchData")
    for number, name in enumerate((None, *_names(c, call.receiver, counted=True))):
        label = literal(" " if name is None else f" {name or number}:")
        parts = {"text": text, "label": label, "group": _numbered(c, call.receiver, number)}
        text = inline.ruby(c, "text + label + group.inspect", parts)
    return dispatch.send(c, text, "+", literal(">"))

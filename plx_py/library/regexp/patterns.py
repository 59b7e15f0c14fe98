"""Regexp values: literals, `Regexp.new`, `Regexp.union` and `Regexp.escape`.

A Regexp's type lists every pattern that it may be, and its first slot says which one it is. Any
further slots hold the source text that was interpolated at run time.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from plx_py import diagnostics, ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.lowering.state import values
from plx_py.lowering.state.context import Context, lowers
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.tables import Send, constant, table
from plx_py.lowering.state.values import Value, compound, scalar, tuple_of
from plx_py.lowering.walk import by_class, dispatch
from plx_py.syntax import ast
from plx_py.syntax.checks import unwrap
from plx_py.types import Kind, Type
from plx_py.types.details import Detail
from plx_py.types.joins import GENERAL

if TYPE_CHECKING:
    from plx_py.regexp.searches import Search

REGEXP = table("Regexp")
CLASS = table("Regexp.")
_HOLE = "\0"
_OPTIONS = {"m": 4, "i": 1, "x": 2}
_ESCAPES = {ord(char): f"\\{char}" for char in "[]{}()|-*.\\?+^$# "}
_ESCAPES |= {ord(char): f"\\{name}" for char, name in zip("\t\n\r\f\v", "tnrfv", strict=True)}


class Form(NamedTuple):
    """One pattern. Its `plain` holes are known to hold escaped text."""

    source: str
    flags: str
    plain: frozenset[int] = frozenset()

    @property
    def printed(self) -> str:
        """The source with its slashes escaped."""
        return re.sub(r"(\\.)|/", lambda found: found[1] or "\\/", self.source, flags=re.DOTALL)

    @property
    def embedded(self) -> str:
        """As Regexp#to_s gives it."""
        off = "".join(flag for flag in _OPTIONS if flag not in self.flags)
        return f"(?{self.flags}{'-' * bool(off)}{off}:{self.printed})"

    @property
    def unwrapped(self) -> Form:
        """Without the groups that only set flags for the whole, which Regexp#to_s takes in."""
        from plx_py.regexp.parser import parse

        source, flags = self.source, set(self.flags)
        while group := re.match(r"\(\?([mix]*)(?:-([mix]*))?([:)])", source):
            source, flags = source[group.end() :], (flags | set(group[1])) - set(group[2] or "")
            if group[3] == ":":
                try:
                    parse(source.removesuffix(")") if source.endswith(")") else "(", "".join(flags))
                except diagnostics.Diagnostic:
                    return self
                source = source[:-1]
                break
        return self._replace(source=source, flags="".join(f for f in _OPTIONS if f in flags))

    @property
    def key(self) -> ir.Expr:
        return build.text(f"/{self.printed}/{self.flags}".replace(_HOLE, "#{}"))


@frozen
class _Patterns(Detail):
    forms: frozenset[Form]


def forms(type: Type) -> list[Form]:
    assert isinstance(type.detail, _Patterns)
    return sorted(type.detail.forms)


def _join(a: Type, b: Type) -> Type | None:
    if len(a.args) != len(b.args) or (GENERAL.get() and group_names(a) != group_names(b)):
        return None
    return types.make(Kind.REGEXP, a.sql, a.args, detail=_Patterns(frozenset(forms(a) + forms(b))))


types.JOINS[frozenset((Kind.REGEXP,))] = _join


@converts("Regexp", "Regexp")
def _widen(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    return value.slots if value.type.slots == to.slots else None


def _by_form(regexp: Value, make: Callable[[Form], ir.Expr]) -> ir.Expr:
    *others, last = forms(regexp.type)
    result = make(last)
    for form in reversed(others):
        if (own := make(form)) != result:
            result = build.case(ir.Op("=", regexp.expr, form.key), own, result)
    return result


def searching(c: Context, regexp: Value, make: Callable[[Search], ir.Expr]) -> ir.Expr:
    """An expression for whichever pattern a settled Regexp is."""
    from plx_py.regexp.parser import parse
    from plx_py.regexp.searches import Search

    def search(form: Form) -> ir.Expr:
        return make(Search(parse(form.source, form.flags), regexp.slots[1:-1], form.plain))

    try:
        return _by_form(regexp, search)
    except diagnostics.Diagnostic as error:
        raise c.refuse(error.message, sqlstate=error.sqlstate, hint=error.hint) from None


def group_names(type: Type) -> set[tuple[str, ...]]:
    """For each of its patterns, the name of each group, or ""."""
    from plx_py.regexp.parser import parse

    return {parse(form.source, form.flags).names for form in forms(type)}


def same_groups(c: Context, regexp: Value) -> tuple[str, ...]:
    names, *others = group_names(regexp.type)
    if others:
        raise c.refuse(
            "the regexps that may stand here have different groups",
            hint="Give them the same groups, as with (?:...), or write a call for each.",
        )
    return names


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


class _Builder:
    """Collects a pattern's source. `places` maps offsets in it to positions in the body."""

    def __init__(self, c: Context) -> None:
        self.c = c
        self.source = ""
        self.holes: list[ir.Expr] = []
        self.plain: set[int] = set()
        self.places: list[tuple[int, int, bool]] = [(0, c.point.at, False)]

    def copy(self) -> _Builder:
        other = _Builder(self.c)
        other.source, other.holes = self.source, list(self.holes)
        other.plain, other.places = set(self.plain), list(self.places)
        return other

    def add_expr(self, expr: ir.Expr) -> None:
        if isinstance(expr, ir.Op) and expr.op == "||":
            self.add_expr(expr.left)
            self.add_expr(expr.right)
        elif isinstance(expr, ir.Lit) and isinstance(expr.value, str):
            self.source += expr.value
        else:
            if isinstance(expr, ir.Call) and (expr.schema, expr.name) == ("plruby", "re_escape"):
                self.plain.add(len(self.holes))
            self.source += _HOLE
            self.holes.append(self.c.freeze(expr, ir.TEXT, "part"))

    def add_value(self, value: Value) -> None:
        c, known = self.c, value.literal
        if value.kind == Kind.REGEXP and not value.type.nil:
            form, *others = forms(value.type)
            if others:
                raise c.refuse(
                    "cannot build a regexp from one that is chosen at run time",
                    hint="Build each of them whole, and choose afterwards.",
                )
            self.source += form.unwrapped.embedded
            self.plain |= {len(self.holes) + hole for hole in form.plain}
            self.holes += c.snapshot(value).slots[1:-1]
        elif value.kind in (Kind.STRING, Kind.SYMBOL, Kind.INTEGER) and known is not None:
            self.source += str(known)
        else:
            self.add_expr(dispatch.send(c, value, "to_s").expr)

    def add_escaped(self, text: Value) -> None:
        if isinstance(text.literal, str):
            self.source += escape(text.literal)
            return
        text = convert(self.c, text, types.STRING)
        text = dispatch.not_nil(
            self.c, text, "TypeError", "no implicit conversion of nil into String"
        )
        self.add_expr(build.typed(build.helper("re_escape", text.expr)))

    def finish(self, flags: str = "") -> Value:
        from plx_py.regexp.parser import parse
        from plx_py.regexp.searches import Search

        form = Form(self.source, "".join(f for f in _OPTIONS if f in flags), frozenset(self.plain))
        try:
            pattern = parse(form.source, form.flags)
        except diagnostics.Diagnostic as error:
            offset = error.position or 0
            start, at, verbatim = max(place for place in self.places if place[0] <= offset)
            at += (offset - start) * verbatim
            raise self.c.refuse(
                error.message, at, sqlstate=error.sqlstate, hint=error.hint
            ) from None
        detail = _Patterns(frozenset((form,)))
        if not self.holes:
            return scalar(types.make(Kind.REGEXP, ir.TEXT, detail=detail), form.key)
        for check in Search(pattern, tuple(self.holes), form.plain).checks():
            self.c.freeze(check, ir.TEXT, "checked")
        parts = [scalar(types.SYMBOL, expr) for expr in (form.key, *self.holes)]
        return compound(
            types.make(Kind.REGEXP, args=(types.SYMBOL,) * len(parts), detail=detail), parts
        )


@lowers(ast.Regex)
def _literal(c: Context, node: ast.Regex, void: bool) -> Value:
    if set(node.flags) & set("nes"):
        raise c.refuse("this regexp flag is not supported", node, hint="Use only i, m and x.")
    return _from_part(c, node, _Builder(c), 0)


def _from_part(c: Context, node: ast.Regex, builder: _Builder, first: int) -> Value:
    """The rest of a literal. It is built once for each pattern that a Regexp in it may be."""
    for n, part in enumerate(node.parts[first:], first + 1):
        builder.places.append((len(builder.source), part.start, isinstance(part, ast.Text)))
        if isinstance(part, ast.Text):
            if _HOLE in part.value:
                raise c.refuse("a regexp cannot hold a NUL", part, hint="Write it as \\0.")
            builder.source += part.value
            continue
        if re.search(r"(?<!\\)(?:\\\\)*\\(?:c|C-|M-)\Z", builder.source):
            hint = "Write the character's code, as in \\x09."
            raise c.refuse("a control escape cannot take an interpolation", part, hint=hint)
        value = c.lower(part)
        if "o" not in node.flags and _is_chosen(value):
            return _by_pattern(c, value, partial(_going_on, c, node, builder, n))
        builder.add_value(value)
    if "o" in node.flags and (builder.holes or not _has_only_constants(node)):
        hint = "Leave it out, or keep the regexp in a constant."
        raise c.refuse("the o flag takes only constants", node, hint=hint)
    return builder.finish(node.flags)


def _has_only_constants(node: ast.Regex) -> bool:
    return all(isinstance(unwrap(part), (ast.Text, ast.Const)) for part in node.parts)


def _going_on(c: Context, node: ast.Regex, builder: _Builder, n: int, value: Value) -> Value:
    own = builder.copy()
    own.add_value(value)
    return _from_part(c, node, own, n)


def _is_chosen(value: Value) -> bool:
    every = types.members(value.type)
    regexps = bool(every) and all(each.kind == Kind.REGEXP for each in every)
    return regexps and (value.type.nil or len(every) > 1 or len(forms(every[0])) > 1)


def _by_pattern(c: Context, regexp: Value, run: Callable[[Value], Value]) -> Value:
    def one(value: Value) -> Value:
        if value.kind == Kind.NIL:
            return run(value)
        type, cases = value.type, []
        for form in forms(type):
            own = types.make(Kind.REGEXP, type.sql, type.args, detail=_Patterns(frozenset((form,))))
            test = ir.Op("=", value.expr, form.key)
            cases.append(by_class.Case(form, test, partial(run, value.but(own))))
        return by_class.first_of(c, cases, void=False)

    return by_class.split(c, regexp, one, void=False)


def from_source(c: Context, source: Value, flags: str = "") -> Value:
    """A String as a pattern."""
    builder = _Builder(c)
    builder.add_value(source)
    return builder.finish(flags)


def from_text(c: Context, text: Value) -> Value:
    """The Regexp that matches a String as it is."""
    builder = _Builder(c)
    builder.add_escaped(text)
    return builder.finish()


@CLASS.python("new compile", "(Regexp pattern)")
def _copy(c: Context, call: Send) -> Value:
    return call.args[0]


@CLASS.python("new compile", "(String source, Integer|Boolean? options = nil)", lazy=True)
def _new(c: Context, call: Send) -> Value:
    source, options = call.args
    bits = 0 if options.kind == Kind.NIL else _known_bits(options)
    if bits is None:
        raise c.refuse(
            "the options of Regexp.new must be known at CREATE",
            hint="Choose between two regexps, as in: exact ? /.../ : /.../i",
        )
    if bits & ~sum(_OPTIONS.values()):
        raise c.refuse(
            "this option of Regexp.new is not supported",
            hint="Combine Regexp::IGNORECASE, Regexp::EXTENDED and Regexp::MULTILINE.",
        )
    return from_source(c, source, "".join(f for f, bit in _OPTIONS.items() if bits & bit))


def _known_bits(options: Value) -> int | None:
    def evaluate(expr: ir.Expr) -> int | None:
        if isinstance(expr, ir.Cast):
            return evaluate(expr.operand)
        if isinstance(expr, ir.Op) and expr.op == "|":
            left, right = evaluate(expr.left), evaluate(expr.right)
            return None if left is None or right is None else left | right
        return expr.value if isinstance(expr, ir.Lit) and isinstance(expr.value, int) else None

    return evaluate((options.known or options).expr)


constant("Regexp::IGNORECASE")(lambda c: values.literal(_OPTIONS["i"]))
constant("Regexp::EXTENDED")(lambda c: values.literal(_OPTIONS["x"]))
constant("Regexp::MULTILINE")(lambda c: values.literal(_OPTIONS["m"]))
_HOST_LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"


@constant("URI::MailTo::EMAIL_REGEXP")
def _email(c: Context) -> Value:
    source = rf"\A[a-zA-Z0-9.!\#$%&'*+/=?^_`{{|}}~-]+@{_HOST_LABEL}(?:\.{_HOST_LABEL})*\z"
    return from_source(c, values.literal(source))


@CLASS.python("escape quote", "(String|Symbol text)", lazy=True)
def _escape(c: Context, call: Send) -> Value:
    text = call.args[0]
    if isinstance(text.literal, str):
        return values.literal(escape(text.literal))
    return scalar(types.STRING, build.typed(build.helper("re_escape", text.expr)))


def _union_of(c: Context, items: Sequence[Value]) -> Value:
    if len(items) == 1 and items[0].kind == Kind.REGEXP:
        return items[0]
    builder = _Builder(c)
    builder.source = "" if items else "(?!)"
    for n, item in enumerate(items):
        builder.source += "|" * bool(n)
        (builder.add_value if item.kind == Kind.REGEXP else builder.add_escaped)(item)
    return builder.finish()


@CLASS.python("__union", "(Any patterns)")
def _union(c: Context, call: Send) -> Value:
    patterns = call.args[0]
    if patterns.kind == Kind.TUPLE and len(patterns.type.args) == 1:
        only = values.member(c, patterns, 0)
        patterns = only if only.kind in (Kind.TUPLE, Kind.ARRAY, Kind.JSON) else patterns
    if any(item.kind == Kind.SYMBOL for item in patterns.type.args):
        raise c.refuse("Regexp.union takes no Symbols", hint="Convert them with .map(&:to_s).")
    known = patterns.known or patterns
    if known.kind == Kind.TUPLE:
        return _union_of(c, values.members(c, known))
    words = convert(c, patterns, types.array(types.STRING.or_nil))
    words = dispatch.not_nil(c, words, "TypeError", "no implicit conversion of nil into String")
    return from_source(c, scalar(types.STRING, build.helper("re_union", words.expr)))


CLASS.ruby("union", "(*Any patterns)", "Regexp.__union(patterns)")


def _spelled(regexp: Value, spell: Callable[[Form], str], *, slashes: bool) -> Value:
    def parts(form: Form) -> Iterator[ir.Expr]:
        first, *others = spell(form).split(_HOLE)
        yield build.text(first)
        for hole, text in zip(regexp.slots[1:-1], others, strict=True):
            yield build.helper("re_slashed", hole) if slashes else hole
            yield build.text(text)

    def joined(form: Form) -> ir.Expr:
        result, *others = parts(form)
        for part in others:
            result = ir.Op("||", result, part)
        return result

    return scalar(types.STRING, _by_form(regexp, joined))


_SPELLINGS: dict[str, Callable[[Form], str]] = {
    "source": lambda form: form.source,
    "to_s": lambda form: form.unwrapped.embedded,
    "inspect": lambda form: f"/{form.printed}/{form.flags}",
}


@REGEXP.python("source to_s inspect", "()")
def _spell(c: Context, call: Send) -> Value:
    return _spelled(call.receiver, _SPELLINGS[call.name], slashes=call.name != "source")


@REGEXP.python("options", "()")
def _options(c: Context, call: Send) -> Value:
    def bits(form: Form) -> ir.Expr:
        return build.integer(sum(_OPTIONS[flag] for flag in form.flags))

    return scalar(types.SIZE, _by_form(call.receiver, bits))


@REGEXP.python("names", "()")
def _names(c: Context, call: Send) -> Value:
    names = dict.fromkeys(filter(None, same_groups(c, call.receiver)))
    return tuple_of(*map(values.literal, names))


@REGEXP.python("named_captures", "()")
def _named_captures(c: Context, call: Send) -> Value:
    names = same_groups(c, call.receiver)
    keys = tuple(("String", name) for name in dict.fromkeys(filter(None, names)))
    numbers = [
        tuple_of(*(values.literal(n) for n, own in enumerate(names, 1) if own == name))
        for _, name in keys
    ]
    return compound(types.shape(keys, tuple(each.type for each in numbers)), numbers)


REGEXP.ruby("casefold?", "()", "options & 1 == 1")
REGEXP.ruby("== eql?", "(Any other)", "other.is_a?(Regexp) && inspect == other.inspect")

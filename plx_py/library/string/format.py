"""format, sprintf and String#%. A literal pattern is taken apart at CREATE."""

from __future__ import annotations

import re
from functools import partial, reduce

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.state.blocks import Native
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.ruby_code import Code, RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, members, scalar, symbol
from plx_py.lowering.walk import by_class, inline
from plx_py.lowering.walk.dispatch import fill, send
from plx_py.types import Kind

RUBY = RubyFile(__file__)
_NAME = r"<[^>]*>"
_DIRECTIVE = rf"""(?xs)%(?P<flags>(?:[-+0\#\ ]|[1-9][0-9]*\$|{_NAME})*)
    (?P<width>[0-9]{{1,6}}|\*)?(?:\.(?P<places>\*|[0-9]{{0,4}}))?(?P<name>{_NAME})?
    (?P<letter>\{{[^}}]*\}}|.?)"""
_KINDS = {
    Kind.INTEGER: "i",
    Kind.BIG: "i",
    Kind.FLOAT: "f",
    Kind.DECIMAL: "d",
    Kind.STRING: "s",
    Kind.NIL: "n",
}
_AS_TEXT: dict[str, Code | str] = {
    "s": "value.to_s",
    "p": "value.inspect",
    "c": RUBY("character"),
}
_OR_DEFAULT = "h.fetch(key) { (value = h[key]).nil? ? h.fetch(key) : value }"


class _Arguments:
    """What a pattern's directives draw on: listed values, or the elements of one Array."""

    def __init__(self, c: Context, listed: list[Value], array: Value | None) -> None:
        self._c = c
        self._listed = listed
        self._array = array
        self._taken = 0
        self._manner: str | None = None

    def _keep_to(self, manner: str) -> None:
        if self._manner not in (None, manner):
            raise _malformed(self._c, f"{manner} and {self._manner} directives are mixed")
        self._manner = manner

    def next(self) -> Value:
        self._keep_to("unnumbered")
        self._taken += 1
        return self._at(self._taken - 1)

    def numbered(self, number: int) -> Value:
        self._keep_to("numbered")
        return self._at(number - 1)

    def named(self, name: str) -> Value:
        self._keep_to("named")
        if len(self._listed) != 1 or self._listed[0].kind not in (Kind.SHAPE, Kind.HASH, Kind.JSON):
            raise _malformed(self._c, "a named directive needs one Hash")
        given = self._listed[0]
        if given.kind == Kind.SHAPE:
            return self._c.settle(send(self._c, given, "fetch", symbol(name)))
        return self._c.settle(inline.ruby(self._c, _OR_DEFAULT, {"h": given, "key": symbol(name)}))

    def _at(self, index: int) -> Value:
        if self._array is not None:
            source = 'raise ArgumentError, "too few arguments" if n >= items.size; items[n]'
            values = {"items": self._array, "n": literal(index)}
            return self._c.settle(inline.ruby(self._c, source, values))
        if index >= len(self._listed):
            raise _malformed(self._c, "too few arguments")
        return self._listed[index]


def _malformed(c: Context, problem: str) -> diagnostics.Diagnostic:
    return c.refuse(
        f"bad format string: {problem}",
        sqlstate=diagnostics.INVALID_VALUE,
        raises=("ArgumentError", problem) if re.search("too few|mixed|two v", problem) else None,
        hint="Each directive, such as %d, %s or %.2f, takes one argument; %% is a percent sign.",
    )


def _ruby(c: Context, source: Code | str, value: Value) -> Value:
    return inline.ruby(c, source, {"value": value})


def _text(c: Context, text: Value, flags: str, width: Value, places: Value) -> Value:
    if places.literal != -1:
        text = fill(
            c, "CASE WHEN $1 < 0 THEN $0 ELSE left($0, $1::int) END", text.type, text, places
        )
    if width.literal == 0:
        return text
    signed = "-abs($1)" if "-" in flags else "$1"
    return fill(c, f"plruby.fmt_pad($0, {signed})", types.STRING, text, width)


def _number(
    c: Context, value: Value, letter: str, flags: str, width: Value, places: Value
) -> Value:
    style = (literal(flags), width, places)
    if value.kind == Kind.BIG and letter in "df":
        source = "plruby.fmt_number($0 < 0, '', round(abs($0), $3::int)::text, '0', $1, $2)"
        fraction = _ruby(c, "value < 0 ? 6 : value", places) if letter == "f" else literal(0)
        if letter == "f" or places.literal == -1:
            return fill(c, source, types.STRING, value, *style[:2], fraction)
    if letter == "f" and value.kind == Kind.INTEGER:
        whole = _ruby(c, "Integer(value)", value)
        return fill(c, "plruby.fmt_whole($0, $1, $2, $3)", types.STRING, whole, *style)
    fixed = (letter, flags, width.literal) == ("f", "", 0)
    if fixed and value.kind == Kind.DECIMAL and not value.type.mixed and places.literal in range(7):
        return inline.ruby(c, RUBY("decimal"), {"value": value, "places": places})
    if letter in "feEgG":
        number, helper = _ruby(c, "Float(value)", value), "fmt_float"
    else:
        number, helper = _ruby(c, "Integer(value)", value), "fmt_integer"
        if letter == "d" and not flags and (width.literal, places.literal) == (0, -1):
            return fill(c, "$0::text", types.STRING, number)
    number = convert(c, number, types.INTEGER) if number.kind == Kind.BIG else number
    template = f"plruby.{helper}($0, $1, $2, $3, $4)"
    if fixed and places.literal is not None:
        places = literal(6) if places.literal == -1 else places
        return fill(c, "plruby.fmt_fixed($0, $1)", types.STRING, c.settle(number), places)
    if (letter, flags, places.literal) == ("d", "0", -1) and width.literal is not None:
        template = f"CASE WHEN $0 >= 0 THEN plruby.str_rjust($0::text, $3, '0') ELSE {template} END"
    return fill(c, template, types.STRING, number, literal(letter), *style)


def _directive(c: Context, match: re.Match[str], arguments: _Arguments) -> Value:
    def size(text: str | None, absent: int) -> Value:
        if text == "*":
            return c.settle(_ruby(c, "Integer(value)", arguments.next()))
        return literal(absent if text is None else int(text or 0))

    letter = {"i": "d", "u": "d"}.get(match["letter"], match["letter"])
    selector = re.search(r"([1-9][0-9]*)\$|<([^>]*)>", match["flags"] + (match["name"] or ""))
    if match["flags"].count("$") > 1:
        raise _malformed(c, f'"{match[0]}" names two values')
    flags = re.sub(rf"[1-9][0-9]*\$|{_NAME}", "", match["flags"])
    if not re.fullmatch(r"[dxXobBfeEgGspc]|\{.*\}", letter):
        raise _malformed(c, f'"{match[0]}" is not a supported directive')
    width, places = size(match["width"], 0), size(match["places"], -1)
    if letter.startswith("{"):
        value, letter = arguments.named(letter[1:-1]), "s"
    elif selector is None:
        value = arguments.next()
    else:
        value = (
            arguments.numbered(int(selector[1])) if selector[1] else arguments.named(selector[2])
        )
    if letter in _AS_TEXT:
        return _text(c, _ruby(c, _AS_TEXT[letter], value), flags, width, places)
    return _number(c, value, letter, flags, width, places)


def _format_literal(c: Context, pattern: str, arguments: _Arguments) -> Value:
    pieces: list[ir.Expr] = []
    plain, end = "", 0
    for match in re.finditer(_DIRECTIVE, pattern):
        plain += pattern[end : match.start()]
        end = match.end()
        if match[0] == "%%":
            plain += "%"
            continue
        pieces += [build.text(plain)] if plain else []
        pieces.append(c.settle(_directive(c, match, arguments)).expr)
        plain = ""
    plain += pattern[end:]
    pieces += [build.text(plain)] if plain or not pieces else []
    return scalar(types.STRING, reduce(lambda left, right: ir.Op("||", left, right), pieces))


def _kind_letter(c: Context, value: Value) -> Value:
    """The class of an argument, as plruby.fmt_text takes it."""
    if value.kind == Kind.UNION:
        return by_class.split(c, value, partial(_kind_letter, c), void=False)
    if value.kind in (Kind.JSON, Kind.UNTYPED):
        return _ruby(c, 'value.nil? ? "n" : value.__numeric? ? "d" : "s"', value)
    return _ruby(c, f'value.nil? ? "n" : "{_KINDS.get(value.kind, "o")}"', value)


def _format(c: Context, pattern: Value, listed: list[Value], array: Value | None = None) -> Value:
    if isinstance(pattern.literal, str):
        return _format_literal(c, pattern.literal, _Arguments(c, listed, array))
    if len(listed) == 1 and listed[0].type.class_name == "Hash":
        return inline.ruby(c, RUBY("named"), {"pattern": pattern, "values": listed[0]})
    if array is not None:
        source = RUBY("directives")
        letter = Native(lambda item: _kind_letter(c, item))
        return inline.ruby(c, source, {"pattern": pattern, "items": array}, letter)
    texts = tuple(c.settle(send(c, value, "to_s")).expr for value in listed)
    letters = [c.settle(_kind_letter(c, value)).expr for value in listed]
    kinds = reduce(lambda left, right: ir.Op("||", left, right), letters or [build.text("")])
    items = ir.ArrayOf(texts, f"{ir.TEXT}[]")
    return scalar(types.STRING, build.helper("fmt_text", pattern.expr, items, kinds))


@table("Kernel").python("format sprintf", "(String pattern, *Any values)")
def _kernel_format(c: Context, call: Send) -> Value:
    return _format(c, call.args[0], call.args[1:])


table("Kernel").ruby("format sprintf", "(String pattern, *Any values)", "pattern % values")


@table("String").python("%", "(Any values)")
def _percent(c: Context, call: Send) -> Value:
    values = call.args[0]
    if values.kind == Kind.TUPLE:
        return _format(c, call.receiver, members(c, values))
    if values.kind == Kind.ARRAY:
        return _format(c, call.receiver, [], values)
    if values.kind in (Kind.JSON, Kind.UNTYPED):
        source = "values.is_a?(Array) ? pattern % values.to_a : format(pattern, values)"
        named = re.search(r"%[^a-zA-Z%]*[{<]", str(call.receiver.literal))
        if not named:
            return inline.ruby(c, source, {"pattern": call.receiver, "values": values})
    return _format(c, call.receiver, [values])

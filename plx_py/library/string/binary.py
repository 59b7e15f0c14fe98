"""Binary Strings, which need not be text: a bytea, a digest, or what `b` and `pack` give."""

from __future__ import annotations

import re

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import bytes_of, convert, converts
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import inline
from plx_py.types import Kind, Type
from plx_py.types.details import Decoded

RUBY = RubyFile(__file__)
BYTES, STRING = table("Bytes", "Comparable"), table("String")
OF_BYTES = ("b", "bytes", "bytesize", "getbyte", "each_byte", "unpack", "unpack1")
"""The methods for which a String is only its bytes."""
_DIRECTIVE = re.compile(r"\s*([a-zA-Z][<>]?)(\d+|\*)?\s*")
_NUMBERS = {"C": (1, True), "c": (1, True), "n": (2, True), "N": (4, True)}
_NUMBERS |= {"v": (2, False), "V": (4, False)}
_NUMBERS |= {
    f"{letter}{order}": (size, order == ">")
    for letters, size in (("Ss", 2), ("Ll", 4), ("Qq", 8))
    for letter in letters
    for order in ("<", ">", "")
}
"""Each directive's size, and whether its greatest byte comes first."""
_PACKED = {
    "U*": 'map { _1.chr("UTF-8") }.join',
    "U": 'fetch(0).chr("UTF-8")',
    "m0": "Base64.strict_encode64(fetch(0))",
    "m": "Base64.encode64(fetch(0))",
    "C*": '__sql("Bytes", "plruby.str_pack_bytes($0)", map { |n| n.to_int + 0 })',
}
_UNPACKED = {"m": "[Base64.decode64(__ascii)]", "m0": "[Base64.strict_decode64(__ascii)]"}
_FORMATS = "It takes C, c, n, N, v, V, S, s, L, l, Q, q, a and H, each with a count or *."

BYTES.sql("size length bytesize", "() -> Size", "length($0)")
BYTES.ruby("empty?", "()", "size == 0")
BYTES.sql("blank?", "() -> Boolean", """encode($0, 'hex') COLLATE "C" ~ '^(0[9a-d]|20)*$'""")
BYTES.sql("ascii_only?", "() -> Boolean", """encode($0, 'hex') COLLATE "C" ~ '^([0-7].)*$'""")
BYTES.ruby("b to_str", "()", "self")
BYTES.ruby("valid_encoding?", "()", "true")
BYTES.ruby("bytes", "()", "(0...size).map { |i| __sql('Size', 'get_byte($0, $1::int)', self, i) }")
BYTES.ruby("each_byte", "() {}", "bytes.each { |byte| yield byte }; self")
BYTES.ruby("getbyte", "(Integer at)", RUBY("getbyte"))
BYTES.ruby("ord", "()", 'getbyte(0) || raise(ArgumentError, "empty string")')
BYTES.ruby("sum", "()", "bytes.sum & 65535")
BYTES.ruby("reverse", "()", 'bytes.reverse.pack("C*")')
BYTES.ruby("[] slice byteslice", "(Integer at)", "self[at, 1] if at < size")
BYTES.ruby("[] slice byteslice", "(Integer at, Integer count)", RUBY("slice"))
BYTES.ruby("[] slice byteslice", "(Range range)", RUBY("span"))
BYTES.ruby("first", "(Integer count = 1)", "self[0, count]")
BYTES.ruby("last", "(Integer count = 1)", "self[[size - count, 0].max, count]")
BYTES.ruby("*", "(Integer count)", '(bytes * count).pack("C*")')
BYTES.sql("__ascii", "() -> String", "plruby.bytes_as_text($0)")
BYTES.ruby("force_encoding", "(String|Encoding encoding)", RUBY("force_encoding"))
BYTES.ruby(
    "to_s inspect",
    "()",
    '__refuse("raw bytes are not text", "Use hexdigest, or Base64.strict_encode64 on the bytes.")',
)
BYTES.sql("+", "(Bytes other) -> Bytes", "$0 || $1")
BYTES.sql("include?", "(Bytes part) -> Boolean", "position($0, $1) > 0")
BYTES.sql("index", "(Bytes part) -> Size?", "NULLIF(position($0, $1), 0) - 1")
BYTES.ruby("start_with?", "(*Bytes parts)", "parts.any? { |part| first(part.size) == part }")
BYTES.ruby("end_with?", "(*Bytes parts)", "parts.any? { |part| last(part.size) == part }")
BYTES.sql("== eql?", "(Bytes? other) -> Boolean", "($0 = $1) IS TRUE")
BYTES.ruby("== eql?", "(String? other)", "!other.nil? && other.ascii_only? && self == other.b")
BYTES.sql("<=>", "(Bytes other) -> Integer", "($0 > $1)::int::int8 - ($0 < $1)::int")
for _name in ("<", "<=", ">", ">="):
    BYTES.sql(_name, "(Bytes other) -> Boolean", f"$0 {_name} $1")
for _name in ("+", "include?", "index", "start_with?", "end_with?"):
    BYTES.ruby(_name, "(String text)", f"self.{_name}(text.__binary)")
STRING.sql("__from_hex", "() -> Bytes", "decode($0, 'hex')")
STRING.ruby("__binary", "()", RUBY("binary"))
STRING.ranked(1).ruby("+", "(Bytes other)", "__binary + other")


@STRING.python("b", "()")
def _b(c: Context, call: Send) -> Value:
    return convert(c, call.receiver, types.BYTES)


@STRING.intercepts
def _decoded(c: Context, call: Send) -> Value | None:
    if call.name in OF_BYTES and isinstance(call.receiver.type.origin, Decoded):
        bytes_of(c, call.receiver)
    return None


@converts("String Untyped Json Enum", "Bytes")
def _to_bytes(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    if value.kind == Kind.UNTYPED:
        return (build.typed(build.helper("any_bytes", build.classed(value.expr))),)
    return (bytes_of(c, convert(c, value, types.STRING.but(origin=value.type.origin))),)


def _directives(c: Context, call: Send) -> list[tuple[str, str]]:
    format = call.args[0].literal
    found = _DIRECTIVE.findall(format) if isinstance(format, str) else []
    known = all(letter in (*_NUMBERS, "a", "H") for letter, _ in found)
    if not found or not known or _DIRECTIVE.sub("", str(format)):
        raise c.refuse(f"this format of {call.name} is not supported", hint=_FORMATS)
    return found


def _fields(letter: str, count: str) -> str:
    """Ruby for an Array of what one directive reads at `at`, which it moves on."""
    if letter == "a":
        return (
            f"[part = self[at, {'size' if count == '*' else count or 1}]].tap {{ at += part.size }}"
        )
    if letter == "H":
        digits = "size * 2" if count == "*" else count or 1
        part = f"""__sql("String", "encode($0, 'hex')", self[at, ({digits} + 1) / 2])"""
        return f"[hex = {part}[0, {digits}]].tap {{ at += (hex.size + 1) / 2 }}"
    size, big = _NUMBERS[letter]
    signed = letter[0] in "cslq"
    read = (
        f'__sql("Integer", "plruby.bytes_number($0, {big}, {signed})", self[at - {size}, {size}])'
    )
    times = f"(size - at) / {size}" if count == "*" else count or 1
    return f"Array.new({times}) {{ if at + {size} <= size then at += {size}; {read} end }}"


@BYTES.python("unpack unpack1", "(String format)")
def unpack(c: Context, call: Send) -> Value:
    source = _UNPACKED.get(str(call.args[0].literal))
    if source is None:
        steps = [f"v{n} = {_fields(*each)}" for n, each in enumerate(_directives(c, call))]
        joined = " + ".join(f"v{n}" for n in range(len(steps)))
        source = f"at = 0; {'; '.join(steps)}; ({joined})"
    first = ".first" if call.name == "unpack1" else ""
    return inline.ruby(c, source + first, {"self": convert(c, call.receiver, types.BYTES)})


def _packed(letter: str, count: str) -> str:
    """Ruby that adds one directive's bytes to `out`, from the items at `at`."""
    item = '(at < size ? self[(at += 1) - 1] : raise(ArgumentError, "too few arguments"))'
    if letter == "a":
        width = "part.size" if count == "*" else count or 1
        return f'part = {item}.b; out += (part + [0].pack("C") * {width}).first({width})'
    if letter == "H":
        digits = (
            f"{item}.to_s"
            if count == "*"
            else f'{item}.to_s[0, {count or 1}].ljust({count or 1}, "0")'
        )
        even = 'hex.size.odd? ? hex + "0" : hex'
        return f"""hex = {digits}; out += __sql("Bytes", "decode($0, 'hex')", {even})"""
    size, big = _NUMBERS[letter]
    part = f'__sql("Bytes", "substr(int8send($0), {9 - size})", {item}.to_int)'
    part += "" if big else ".reverse"
    return f"({'size - at' if count == '*' else count or 1}).times {{ out += {part} }}"


@table("Array").python("pack", "(String format)")
def _pack(c: Context, call: Send) -> Value:
    source = _PACKED.get(str(call.args[0].literal))
    if source is None:
        steps = "; ".join(_packed(*each) for each in _directives(c, call))
        source = f'at = 0; out = "".b; {steps}; out'
    return inline.ruby(c, source, {"self": call.receiver})

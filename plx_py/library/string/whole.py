"""String's methods that test, convert or rewrite a whole string."""

from __future__ import annotations

import re

from plx_py import ir, types
from plx_py.catalog import ServerError
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library.string import binary
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.tables import Send, constant, table
from plx_py.lowering.state.values import Value, boolean, compound, literal, scalar
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind

_SQL_ASCII: Memo[None, bool] = Memo()
STRING = table("String")

STRING.sql("length size", "() -> Size", "length($0)")
STRING.sql("bytesize", "() -> Size", "plruby.str_bytesize($0)")
STRING.sql("empty?", "() -> Boolean", "octet_length($0) = 0")
STRING.sql("ascii_only?", "() -> Boolean", "plruby.str_ascii_only($0)")
STRING.sql("include?", "(String part) -> Boolean", 'strpos($0 COLLATE "C", $1) > 0')

_AFFIXES = {"s": 'starts_with($0 COLLATE "C", $1)', "e": "plruby.str_ends_with($0, $1)"}


def _has_affix(c: Context, call: Send) -> Value:
    test = _AFFIXES[call.name[0]]
    return boolean(build.either(*(sql(test, call.receiver.expr, arg.expr) for arg in call.args)))


for _owner in (STRING, table("Symbol")):
    for _names in ("start_with? starts_with?", "end_with? ends_with?"):
        _owner.sql(_names, "(String part) -> Boolean", _AFFIXES[_names[0]])
        _owner.python(_names, "(*String parts)")(_has_affix)
        _owner.ruby(_names, "(*String parts)", f"parts.any? {{ self.{_names.split()[0]}(_1) }}")

for _name in ("downcase", "upcase", "capitalize", "swapcase", "strip", "lstrip", "rstrip", "chop"):
    STRING.sql(_name, "() -> String", f"plruby.str_{_name}($0)")

_CASE_OPTIONS = {
    ("downcase", "ascii"): 'lower($0 COLLATE "C")',
    ("downcase", "fold"): "plruby.str_fold($0)",
    ("upcase", "ascii"): 'upper($0 COLLATE "C")',
    ("swapcase", "ascii"): "plruby.str_ascii_swapcase($0)",
    ("capitalize", "ascii"): 'upper(left($0, 1) COLLATE "C") || lower(substr($0, 2) COLLATE "C")',
}


_TURKIC = {
    "upcase": 'tr("i", "İ").upcase',
    "downcase": 'gsub("I\\u0307", "i").tr("Iİ", "ıi").downcase',
    "capitalize": 'chr.tr("i", "İ").capitalize + from(1).to_s.downcase(:turkic)',
    "swapcase": 'chars.map { |x| "iIİ".include?(x) ? x.tr("iIİ", "İıi") : x.swapcase }.join',
}


@STRING.python("downcase upcase capitalize swapcase", "(Symbol option, *Symbol more)")
def _change_case(c: Context, call: Send) -> Value:
    options = sorted(str(arg.literal) for arg in call.args)
    if options in (["lithuanian"], ["turkic"], ["lithuanian", "turkic"]):
        source = _TURKIC[call.name] if "turkic" in options else call.name
        return inline.ruby(c, source, {"self": call.receiver})
    template = _CASE_OPTIONS.get((call.name, " ".join(options)))
    if template is None:
        raise c.refuse(
            f'this option of "{call.name}" is not supported',
            hint="Write :ascii or :turkic, or :fold for downcase, or leave the option out.",
            raises=None if "None" in options else ("ArgumentError", "invalid option"),
        )
    return dispatch.fill(c, template, types.STRING, call.receiver)


@STRING.python("casecmp casecmp?", "(String? other)")
def _compare_case(c: Context, call: Send) -> Value:
    type, template = types.INT4, "plruby.str_casecmp($0, $1)"
    if call.name == "casecmp?":
        type, template = types.BOOLEAN, 'plruby.str_fold($0) COLLATE "C" = plruby.str_fold($1)'
    other = convert(c, call.args[0], types.STRING)
    return dispatch.fill(c, template, type.but(nil=other.type.nil), call.receiver, other)


STRING.sql("chomp", '(String? suffix = "\\n") -> String', "plruby.str_chomp($0, $1)")
STRING.sql("delete_prefix", "(String prefix) -> String", "plruby.str_delete_prefix($0, $1)")
STRING.sql("delete_suffix", "(String suffix) -> String", "plruby.str_delete_suffix($0, $1)")
STRING.sql("reverse", "() -> String", "reverse($0)")
STRING.sql("succ next", "() -> String", "plruby.str_succ($0)")
STRING.sql("*", "(Integer count) -> String", "plruby.str_repeat($0, $1)")
STRING.ruby("*", "(Float|BigDecimal count)", "self * count.to_i")
for _name in ("ljust", "rjust", "center"):
    _signature = '(Integer width, String pad = " ") -> String'
    STRING.sql(_name, _signature, f"plruby.str_{_name}($0, $1, $2)")
    STRING.ruby(
        _name, '(Float|BigDecimal width, String pad = " ")', f"self.{_name}(width.to_i, pad)"
    )
for _name in ("tr", "tr_s"):
    STRING.sql(_name, "(String from, String to) -> String", f"plruby.str_{_name}($0, $1, $2)")


@STRING.python("delete count", "(String characters, *String more)", lazy=True)
@STRING.python("squeeze", "(*String characters)", lazy=True)
def _by_character_lists(c: Context, call: Send) -> Value:
    lists = ir.ArrayOf(tuple(arg.expr for arg in call.args), ir.TEXTS)
    type = types.SIZE if call.name == "count" else types.STRING
    return scalar(type, build.helper(f"str_{call.name}", call.receiver.expr, lists))


STRING.sql("to_i", "() -> Integer", "plruby.str_to_i($0)")
STRING.sql("to_i", "(Integer base) -> Integer", "plruby.str_to_i_radix($0, $1)")
STRING.sql("hex", "() -> Integer", "plruby.str_to_i_base($0, 16)")
STRING.sql("oct", "() -> Integer", "plruby.str_to_i_base($0, -8)")
STRING.sql("to_f", "() -> Float", "plruby.str_to_f($0)")
STRING.sql("ord", "() -> Natural", "plruby.str_ord($0)")
STRING.sql("dump", "() -> String", "plruby.str_escaped($0, TRUE)")
STRING.sql("to_sym intern", "() -> Symbol", "$0")
STRING.ruby("to_str", "()", "self")
STRING.ruby("-@", "()", "dup.freeze")
STRING.ruby("sum", "(Integer bits = 16)", "bits.between?(1, 62) ? bytes.sum % 2**bits : bytes.sum")

table("String.").sql("new", '(String text = "", Integer capacity: 0) -> String', "$0")

# The server checks all text, so it is always valid, and always UTF-8 to Ruby.
STRING.ruby("valid_encoding? is_utf8?", "()", "true")
STRING.sql("scrub", "(String? replacement = nil) -> String", "$0")


@constant("Encoding::UTF_8")
def _utf8(c: Context) -> Value:
    return compound(types.make(Kind.ENCODING), ())


@STRING.python("force_encoding", "(String|Encoding encoding)")
@STRING.python(
    "encode",
    "(String|Encoding encoding, Symbol invalid: nil, Symbol undef: nil, String replace: nil)",
)
def _encode(c: Context, call: Send) -> Value:
    encoding, *options = call.args
    name = "UTF-8" if encoding.kind == Kind.ENCODING else str(encoding.literal).upper()
    if any(option.kind != Kind.NIL and option.literal != "replace" for option in options[:2]):
        raise c.refuse("invalid: and undef: take only :replace")
    if name in ("ASCII", "US-ASCII") and options and options[1].literal == "replace":
        stand_in = convert(c, options[2], types.STRING)
        template = "plruby.str_to_ascii($0, COALESCE($1, '?'))"
        return dispatch.fill(c, template, types.STRING, call.receiver, stand_in)
    if name != "UTF-8":
        raise c.refuse(
            "a String is always UTF-8",
            hint="For the bytes of another encoding, call the SQL function convert_to(text, name).",
        )
    return scalar(types.STRING, call.receiver.expr) if call.name == "encode" else call.receiver


_UNPACKED = {
    "unpack C*": "bytes",
    "unpack U*": "codepoints",
    "unpack H*": '[unpack1("H*")]',
    "unpack1 H*": """__sql("String", "encode(convert_to($0, 'UTF8'), 'hex')", self)""",
    "unpack1 m": "Base64.decode64(self)",
    "unpack1 m0": "Base64.strict_decode64(self)",
}


def _fields(format: str) -> str | None:
    """Ruby for a format of fixed widths, such as "a3 A4 a*"."""
    if not re.fullmatch(r"(?:[aA]\d* ?)*(?:[aA]\*)?", format):
        return None
    fields, start = [], 0
    for letter, width in re.findall(r"([aA])(\d*\*?)", format):
        count = "size" if width == "*" else int(width or 1)
        trim = '.sub(/ +\\z/, "")' * (letter == "A")
        fields.append(f'(self[{start}, {count}] || ""){trim}')
        start += count if isinstance(count, int) else 0
    check = 'raise NotImplementedError, "unpack takes only ASCII text apart" unless ascii_only?'
    return f"{check}; [{', '.join(fields)}]"


@STRING.python("unpack unpack1", "(String format)")
def _unpack(c: Context, call: Send) -> Value:
    source = _UNPACKED.get(f"{call.name} {call.args[0].literal}")
    if source is None and call.name == "unpack":
        source = _fields(str(call.args[0].literal))
    if source is None:
        return binary.unpack(c, call)
    return inline.ruby(c, source, {"self": call.receiver})


@STRING.python("unicode_normalize unicode_normalized?", "(Symbol form = :nfc)")
def _normalize(c: Context, call: Send) -> Value:
    form = call.args[0].literal
    if form not in ("nfc", "nfd", "nfkc", "nfkd"):
        raise c.refuse("unknown normalization form", hint="Write :nfc, :nfd, :nfkc or :nfkd.")
    operands = call.receiver, literal(str(form).upper())
    if call.name.endswith("?"):
        test = 'plruby.str_normalize($0, $1) COLLATE "C" = $0'
        return dispatch.fill(c, test, types.BOOLEAN, *operands)
    return dispatch.fill(c, "plruby.str_normalize($0, $1)", types.STRING, *operands)


_BY_CHARACTER = """length size [] []= slice at from to first last chr chop reverse insert index
    rindex ljust rjust center tr tr_s delete count truncate truncate_words split upcase_first
    downcase_first partition rpartition"""
_REPEAT_RECEIVER = """downcase upcase capitalize swapcase [] slice split squish chomp chop
    delete_prefix delete_suffix ljust rjust center tr delete count truncate to_i blank? present?
    first last chars rindex ord underscore bytesize *"""


@STRING.intercepts
@table("Symbol").intercepts
def _check_operands(c: Context, call: Send) -> None:
    if call.name in _REPEAT_RECEIVER.split():
        # The planner inlines a helper that repeats its argument only if that is cheap.
        call.receiver = c.settle(call.receiver)
    if call.name.rstrip("!") in _BY_CHARACTER.split() and _is_sql_ascii(c):
        # There the server's functions count bytes, so they must see only ASCII.
        settled = dispatch.settled(c, call)
        call.receiver, call.args = settled.receiver, settled.args
        for value in (call.receiver, *call.args):
            if value.kind in (Kind.STRING, Kind.SYMBOL):
                c.emit(ir.Perform(c.line, build.helper("str_decoded", value.expr)))


def _is_sql_ascii(c: Context) -> bool:
    """It is the one encoding to which the server knows no conversion of a Unicode escape."""
    known = c.memo(_SQL_ASCII)
    if not known:
        known[None] = False
        try:
            c.catalog.describe("SELECT E'\\u00e9'", ())
        except ServerError as error:
            known[None] = error.sqlstate == "0A000"
    return known[None]


STRING.refuse("encoding encode! encode", "A String is always UTF-8 text; bytes lists its bytes.")
STRING.refuse("setbyte", 'Text must stay valid: assign a character, as in s[i] = "x".')
STRING.refuse("crypt", "Call pgcrypto's SQL function: crypt(password, salt).")
STRING.refuse("undump", "JSON.parse reads a quoted string.")
STRING.refuse("to_c", "Complex numbers are not supported; use to_f.")
STRING.refuse("hash", "Zlib.crc32(text) gives a number that is the same in every connection.")

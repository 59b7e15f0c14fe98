"""Digest, OpenSSL::HMAC, Zlib.crc32, Base64 and SecureRandom.

Raw bytes, which are no valid text, have the kind Bytes. They can be encoded, compared and stored
as bytea.
"""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, boolean, literal, scalar
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind
from plx_py.types.details import Named

_BYTEA = "pg_catalog.bytea"
RAW_BYTES = types.make(Kind.BYTES, _BYTEA)
_DATA = "String|Bytes|Other"
_DIGESTS = {"md5": "decode(md5($0), 'hex')", "sha1": "plruby.str_sha1($0)", "sha2": "sha256($0)"}
_OUTPUTS = {"hexdigest": "encode($0, 'hex')", "base64digest": "plruby.str_base64($0)"}
_FINISH = "digest hexdigest base64digest"
_PACKED = {
    "U*": 'map { _1.chr("UTF-8") }.join',
    "U": 'fetch(0).chr("UTF-8")',
    "m0": "Base64.strict_encode64(fetch(0))",
    "m": "Base64.encode64(fetch(0))",
}
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_ALPHABETS = {
    "alphanumeric": f"{_LETTERS}0123456789",
    "base36": f"{_LETTERS[26:]}0123456789",
    "base58": f"{''.join(letter for letter in _LETTERS if letter not in 'IOl')}123456789",
}

BYTES = table("Bytes")
DIGEST = table("Digest")
BASE64 = table("Base64.")
RANDOM = table("SecureRandom.")


def _bytes_of(c: Context, value: Value) -> ir.Expr:
    if value.type.sql == _BYTEA:
        return value.expr
    if value.kind == Kind.STRING or value.type.sql == "pg_catalog.uuid":
        text = value.expr if value.kind == Kind.STRING else build.cast(value.expr, ir.TEXT)
        return sql("convert_to($0, 'UTF8')", text)
    raise c.refuse(
        f"cannot take the bytes of {value.type.class_name}",
        sqlstate=diagnostics.TYPE_MISMATCH,
        hint="Convert it with .to_s.",
    )


def _output(name: str, digest: ir.Expr) -> Value:
    if name == "digest":
        return scalar(RAW_BYTES, digest)
    return scalar(types.STRING, sql(_OUTPUTS[name], digest))


def _algorithm_of(call: Send) -> str:
    return call.receiver.type.name.rpartition("::")[2].lower()


def _digest(c: Context, call: Send) -> Value:
    algorithm = _algorithm_of(call)
    data = _bytes_of(c, call.args[0])
    if (algorithm, call.name) == ("md5", "hexdigest"):
        return scalar(types.STRING, sql("md5($0)", data))
    return _output(call.name, sql(_DIGESTS.get(algorithm, f"{algorithm}($0)"), data))


def _new_digest(c: Context, call: Send) -> Value:
    name = call.args[0] if call.args else literal(_algorithm_of(call))
    module = call.receiver.type.name.partition("::")[0]
    return scalar(types.make(Kind.DIGEST, ir.TEXT, detail=Named(module)), name.expr)


table("OpenSSL::Digest.").python("new", "(String algorithm)")(_new_digest)
table("Digest::SHA2.").python(_FINISH, f"({_DATA} data)", lazy=True)(_digest)
for _name in ("MD5", "SHA1", "SHA256", "SHA384", "SHA512"):
    for _class in (table(f"Digest::{_name}."), table(f"OpenSSL::Digest::{_name}.")):
        _class.python(_FINISH, f"({_DATA} data)", lazy=True)(_digest)
        _class.python("new", "()")(_new_digest)


@DIGEST.python(_FINISH, f"({_DATA} data)")
def _finish(c: Context, call: Send) -> Value:
    data = _bytes_of(c, call.args[0])
    return _output(call.name, build.helper("str_digest", call.receiver.expr, data))


DIGEST.refuse("<< update reset", "Join the parts, and call hexdigest on the whole.")


@table("OpenSSL::HMAC.").python(_FINISH, f"(String|Digest algorithm, {_DATA} key, {_DATA} data)")
def _hmac(c: Context, call: Send) -> Value:
    algorithm, *inputs = call.args
    if algorithm.type.name == "Digest":
        raise c.refuse("HMAC needs an OpenSSL::Digest", hint='Name the algorithm, as in "SHA256".')
    digest = build.helper("str_hmac", algorithm.expr, *(_bytes_of(c, value) for value in inputs))
    return _output(call.name, digest)


table("Zlib.").sql("crc32", "(String text) -> Natural", "plruby.str_crc32($0)")
table("ActiveSupport::SecurityUtils.").sql(
    "secure_compare",
    "(String one, String other) -> Boolean",
    "sha256(convert_to($0, 'UTF8')) = sha256(convert_to($1, 'UTF8'))",
)


@BASE64.python("encode64 strict_encode64", f"({_DATA} data)", lazy=True)
@BASE64.python("urlsafe_encode64", f"({_DATA} data, Boolean padding: true)", lazy=True)
def _encode64(c: Context, call: Send) -> Value:
    helper = {"e": "str_base64_lines", "s": "str_base64", "u": "str_base64_url"}[call.name[0]]
    data, *options = call.args
    return scalar(
        types.STRING, build.helper(helper, _bytes_of(c, data), *(o.expr for o in options))
    )


BASE64.sql("decode64", "(String text) -> String", "plruby.str_decode64($0)")
BASE64.sql("strict_decode64", "(String text) -> String", "plruby.str_strict_decode64($0)")
BASE64.sql("urlsafe_decode64", "(String text) -> String", "plruby.str_url_decode64($0)")

RANDOM.sql("uuid uuid_v4", "() -> String", "gen_random_uuid()::text")
RANDOM.sql("hex", "(Integer size = 16) -> String", "encode(plruby.str_random_bytes($0), 'hex')")
RANDOM.sql(
    "base64", "(Integer size = 16) -> String", "plruby.str_base64(plruby.str_random_bytes($0))"
)
RANDOM.sql(
    "urlsafe_base64",
    "(Integer size = 16, Boolean padding = false) -> String",
    "plruby.str_base64_url(plruby.str_random_bytes($0), $1)",
)
RANDOM.sql("random_number rand", "(Integer bound) -> Natural", "plruby.str_random_below($0)")
RANDOM.sql(
    "random_number rand",
    "() -> Float",
    "plruby.str_random_below(9007199254740992)::float8 / 9007199254740992",
)
RANDOM.ruby(
    "random_number rand", "(Range range)", "range.first + SecureRandom.random_number(range.size)"
)


@RANDOM.python("alphanumeric base36 base58", "(Integer size = 16)")
def _token(c: Context, call: Send) -> Value:
    operands = call.args[0], literal(_ALPHABETS[call.name])
    return dispatch.fill(c, "plruby.str_random_token($0, $1)", types.STRING, *operands)


@RANDOM.python("bytes", "(Integer size)")
@RANDOM.python("random_bytes", "(Integer size = 16)")
def _random_bytes(c: Context, call: Send) -> Value:
    return dispatch.fill(c, "plruby.str_random_bytes($0)", RAW_BYTES, call.args[0])


BYTES.sql("size length bytesize", "() -> Size", "length($0)")
BYTES.ruby("empty?", "()", "size == 0")
BYTES.ruby("bytes", "()", "(0...size).map { |i| __sql('Size', 'get_byte($0, $1::int)', self, i) }")


@BYTES.python("unpack1", "(String format)")
def _unpack(c: Context, call: Send) -> Value:
    if call.args[0].literal != "H*":
        raise c.refuse("this format of unpack1 is not supported", hint='Write unpack1("H*").')
    return _output("hexdigest", call.receiver.expr)


@BYTES.python("==", f"({_DATA} other)")
def _same_bytes(c: Context, call: Send) -> Value:
    return boolean(ir.Op("=", call.receiver.expr, _bytes_of(c, call.args[0])))


@BYTES.python("to_s inspect", "()")
@DIGEST.python("to_s inspect", "()")
@DIGEST.python("== <=>", "(Any other)")
def _as_text(c: Context, call: Send) -> Value:
    raise c.refuse(
        "raw bytes are not text", hint="Use hexdigest, or Base64.strict_encode64 on the bytes."
    )


BYTES.ruby(
    "force_encoding",
    "(String|Encoding encoding)",
    '__sql("String", "plruby.str_from_utf8($0)", self).force_encoding(encoding)',
)


@table("Array").python("pack", "(String format)")
def _pack(c: Context, call: Send) -> Value:
    format = call.args[0].literal
    if format == "C*":
        codes = convert(c, call.receiver, types.array(types.INTEGER.or_nil))
        return dispatch.fill(c, "plruby.str_pack_bytes($0)", RAW_BYTES, codes)
    if format not in _PACKED:
        raise c.refuse(
            "this format of pack is not supported", hint='Write "C*", "U*", "m" or "m0".'
        )
    return inline.ruby(c, _PACKED[str(format)], {"self": call.receiver})


@converts("Bytes", "Other")
def _to_bytea(c: Context, value: Value, type: types.Type) -> tuple[ir.Expr, ...] | None:
    return value.slots if type.sql == _BYTEA else None

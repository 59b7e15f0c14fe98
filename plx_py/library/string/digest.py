"""Digest, OpenSSL::HMAC, Zlib.crc32, Base64 and SecureRandom."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import BINARY, convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal, scalar
from plx_py.lowering.walk import dispatch
from plx_py.types import Kind
from plx_py.types.details import Decoded, Named

_DATA = "String|Bytes|Untyped"
_DIGESTS = {"md5": "decode(md5($0), 'hex')", "sha1": "plruby.str_sha1($0)", "sha2": "sha256($0)"}
_OUTPUTS = {"hexdigest": "encode($0, 'hex')", "base64digest": "plruby.str_base64($0)"}
_FINISH = "digest hexdigest base64digest"
_FIXED_LENGTH = (
    'raise ArgumentError, "inputs must be of equal length" if one.size != other.size; '
    "OpenSSL.secure_compare(one, other)"
)
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_ALPHABETS = {
    "alphanumeric": f"{_LETTERS}0123456789",
    "base36": f"{_LETTERS[26:]}0123456789",
    "base58": f"{''.join(letter for letter in _LETTERS if letter not in 'IOl')}123456789",
}

DIGEST = table("Digest")
BASE64 = table("Base64.")
RANDOM = table("SecureRandom.")


def _bytes_of(c: Context, value: Value) -> ir.Expr:
    return convert(c, value, types.BYTES).expr


def _output(name: str, digest: ir.Expr) -> Value:
    if name == "digest":
        return scalar(types.BYTES, digest)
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
for _owner in (table("ActiveSupport::SecurityUtils."), table("OpenSSL."), table("Rack::Utils.")):
    _owner.sql("secure_compare", "(Bytes one, Bytes other) -> Boolean", "sha256($0) = sha256($1)")
    _owner.ruby("fixed_length_secure_compare", "(Bytes one, Bytes other)", _FIXED_LENGTH)


@BASE64.python("encode64 strict_encode64", f"({_DATA} data)", lazy=True)
@BASE64.python("urlsafe_encode64", f"({_DATA} data, Boolean padding: true)", lazy=True)
def _encode64(c: Context, call: Send) -> Value:
    helper = {"e": "str_base64_lines", "s": "str_base64", "u": "str_base64_url"}[call.name[0]]
    data, *options = call.args
    return scalar(
        types.STRING, build.helper(helper, _bytes_of(c, data), *(o.expr for o in options))
    )


@BASE64.python("decode64 strict_decode64 urlsafe_decode64", "(String text)")
def _decode64(c: Context, call: Send) -> Value:
    """A String, unless the body goes on to use its bytes."""
    origin, name = Decoded(c.here), call.name.replace("urlsafe", "url")
    if c.facts.knows(BINARY, origin):
        return scalar(types.BYTES, build.helper(f"bytes_{name}", call.args[0].expr))
    return scalar(types.STRING.but(origin=origin), build.helper(f"str_{name}", call.args[0].expr))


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
    return dispatch.fill(c, "plruby.str_random_bytes($0)", types.BYTES, call.args[0])


@DIGEST.python("to_s inspect", "()")
@DIGEST.python("== <=>", "(Any other)")
def _as_text(c: Context, call: Send) -> Value:
    raise c.refuse("a digest keeps no state here", hint="Call hexdigest with the whole text.")

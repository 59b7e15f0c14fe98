"""URI.parse and the parts of its result, which is one array of texts."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import dispatch
from plx_py.types import Kind

RUBY = RubyFile(__file__)
URI = table("URI")
_TYPE = types.make(Kind.URI, f"{ir.TEXT}[]")
_SCHEMES = {"URI::HTTP": "{http,https}", "URI::HTTPS": "{https}", "URI::FTP": "{ftp}"}
_SCHEMES |= {"URI::MailTo": "{mailto}", "URI::File": "{file}"}
for _name in (*_SCHEMES, "URI::Generic"):
    table(f"{_name}.").refuse(
        "build new", "Write the text, with URI.encode_www_form for its query."
    )


@table("Kernel").python(
    "URI",
    "(String text)",
    on_nil=("ArgumentError", "bad argument (expected URI object or URI string)"),
)
@table("URI.").python(
    "parse", "(String text)", on_nil=("URI::InvalidURIError", "bad URI(is not URI?): nil")
)
def _parse(c: Context, call: Send) -> Value:
    return dispatch.fill(c, "plruby.str_parse_uri($0)", _TYPE, call.args[0])


for _place, _name in enumerate(("scheme", "user", "password", "host"), 1):
    URI.sql(_name, "() -> String?", f"$0[{_place}]")
for _place, _name in enumerate(("path", "query", "fragment", "opaque"), 6):
    URI.sql(_name, "() -> String?", f"$0[{_place}]")
URI.sql("port", "() -> Natural?", "COALESCE($0[5]::int8, plruby.str_default_port($0[1]))")
URI.sql("default_port", "() -> Natural?", "plruby.str_default_port($0[1])")
URI.sql("userinfo", "() -> String?", "$0[2] || COALESCE(':' || $0[3], '')")
URI.sql("hostname", "() -> String?", "btrim($0[4], '[]')")
URI.sql("absolute? absolute", "() -> Boolean", "$0[1] IS NOT NULL")
URI.sql("relative?", "() -> Boolean", "$0[1] IS NULL")
URI.sql("to_s", "() -> String", "plruby.str_from_uri($0)")
URI.ruby("request_uri", "()", RUBY("request_uri"))


@URI.python("__is_a?", "(Class type)")
def _is_a(c: Context, call: Send) -> Value:
    name = call.args[0].type.name
    if name not in _SCHEMES:
        return literal(name in ("Object", "URI", "URI::Generic"))
    test = f"($0[1] = ANY ('{_SCHEMES[str(name)]}'::text[])) IS TRUE"
    return dispatch.fill(c, test, types.BOOLEAN, call.receiver)


@URI.python("inspect", "()")
@URI.python("== <=>", "(Any other)")
def _as_object(c: Context, call: Send) -> Value:
    raise c.refuse(f'method "{call.name}" for URI is not supported', hint="Use its to_s.")


URI.refuse(
    "scheme= host= port= path= query= fragment= user= password= userinfo= merge + normalize",
    "Build the new text from its parts.",
)
table("URI.").refuse("join", "Build the text from the parts of URI.parse.")
table("URI.").ruby("decode_www_form", "(String text)", RUBY("decode_www_form"))

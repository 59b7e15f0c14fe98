"""Escaping for HTML and URLs, and query strings."""

from __future__ import annotations

from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import table
from plx_py.types import Kind

RUBY = RubyFile(__file__)
CGI = table("CGI.")
ERB = table("ERB::Util.")
URI = table("URI.")
_TEXT = "(String text) -> String"

CGI.sql("escapeHTML escape_html h", _TEXT, "plruby.str_escape_html($0)")
CGI.sql("unescapeHTML unescape_html", _TEXT, "plruby.str_unescape_html($0)")
CGI.sql("escape", _TEXT, "plruby.str_percent_encode($0, '-._~', '+')")
CGI.sql("escapeURIComponent", _TEXT, "plruby.str_percent_encode($0, '-._~', '%20')")
CGI.sql("unescape", _TEXT, "plruby.str_percent_decode($0, FALSE)")
ERB.ruby("html_escape h", "(Any value)", "CGI.escapeHTML(value.to_s)")
ERB.ruby("url_encode u", "(Any value)", "CGI.escapeURIComponent(value.to_s)")

URI.ruby(
    "encode_www_form_component",
    "(Any value)",
    """__sql("String", "plruby.str_percent_encode($0, '*-._', '+')", value.to_s)""",
)
URI.sql("decode_www_form_component", _TEXT, "plruby.str_percent_decode($0, TRUE)")
URI.ruby("encode_www_form", "(Hash|Array pairs)", RUBY("encode_www_form"))

_KEY = "(String|Symbol key)"
table("Object").ruby("to_param", "()", "to_s")
table("Object").ruby("to_query", _KEY, '"#{CGI.escape(key.to_s)}=#{CGI.escape(to_s)}"')
for _kind in (Kind.NIL, Kind.BOOLEAN, Kind.STRING):
    table(_kind).ruby("to_param", "()", "self")
for _kind in (Kind.ARRAY, Kind.TUPLE):
    table(_kind).ruby("to_param", "()", 'map(&:to_param).join("/")')
    table(_kind).ruby(
        "to_query",
        _KEY,
        'empty? ? nil.to_query("#{key}[]") : map { _1.to_query("#{key}[]") }.join("&")',
    )
for _kind in (Kind.HASH, Kind.SHAPE):
    table(_kind).ruby("to_query to_param", "(String|Symbol namespace = nil)", RUBY("to_query"))
table("Json").sql("to_query", "(String|Symbol key = nil) -> String", "plruby.str_to_query($0, $1)")
table("Json").ruby("to_param", "()", RUBY("to_param"))

"""Escaping for HTML and URLs, and query strings."""

from __future__ import annotations

from plx_py.lowering.state.tables import table
from plx_py.types import Kind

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
URI.ruby(
    "encode_www_form",
    "(Hash|Array pairs)",
    """
    pairs.map do |key, value|
      name = URI.encode_www_form_component(key)
      if value.nil?
        name
      elsif value.is_a?(Array)
        value.map { |x| x.nil? ? "" : "#{name}=#{URI.encode_www_form_component(x)}" }.join("&")
      else
        "#{name}=#{URI.encode_www_form_component(value)}"
      end
    end.join("&")
    """,
)

_KEY = "(String|Symbol key)"
table("Object").ruby("to_param", "()", "to_s")
table("Object").ruby("to_query", _KEY, '"#{CGI.escape(key.to_s)}=#{CGI.escape(to_s)}"', nil=True)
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
    table(_kind).ruby(
        "to_query to_param",
        "(String|Symbol namespace = nil)",
        """
        pairs = []
        each do |key, value|
          unless key.is_a?(String) || key.is_a?(Symbol) || key.is_a?(Integer)
            raise TypeError, "a key of a query must be a String, a Symbol or an Integer"
          end
          next if (value.is_a?(Hash) || value.is_a?(Array)) && value.empty?
          pairs << value.to_query(namespace ? "#{namespace}[#{key}]" : key.to_s)
        end
        (namespace.to_s.include?("[]") ? pairs : pairs.sort).join("&")
        """,
    )
table("Json").sql("to_query", "(String|Symbol key = nil) -> String", "plruby.str_to_query($0, $1)")
table("Json").ruby(
    "to_param",
    "()",
    """
    return to_query if is_a?(Hash)
    return is_a?(Numeric) ? to_s : self unless is_a?(Array)
    nested = any? { |item| item.is_a?(Array) || item.is_a?(Hash) }
    raise NotImplementedError, "to_param takes no nested JSON; use to_query" if nested
    join("/")
    """,
)

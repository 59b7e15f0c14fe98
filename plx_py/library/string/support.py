"""ActiveSupport's methods of String."""

from __future__ import annotations

from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import table

RUBY = RubyFile(__file__)
STRING = table("String")

STRING.sql("blank?", "() -> Boolean", "plruby.str_blank($0)", nil=True)
STRING.sql("present?", "() -> Boolean", "NOT plruby.str_blank($0)", nil=True)
STRING.ruby("exclude?", "(String part)", "!include?(part)")
for _name in ("squish", "strip_heredoc", "underscore", "pluralize", "singularize"):
    STRING.sql(_name, "() -> String", f"plruby.str_{_name}($0)")

STRING.sql("first", "() -> String", "left($0, 1)")
STRING.sql("last", "() -> String", "right($0, 1)")
STRING.sql("first", "(Integer limit) -> String", "plruby.str_first($0, $1)")
STRING.sql("last", "(Integer limit) -> String", "plruby.str_last($0, $1)")
STRING.ruby("from", "(Integer position)", "self[position..]")
STRING.ruby("to", "(Integer position)", "self[..position]")

_PATTERN = "String|Regexp"
STRING.ruby("remove", f"({_PATTERN} pattern)", 'gsub(pattern, "")')
STRING.ruby("remove", f"({_PATTERN} one, {_PATTERN} other)", "remove(one).remove(other)")
STRING.ruby(
    "remove",
    f"(*{_PATTERN} patterns)",
    "text = dup; patterns.each { |pattern| text = text.remove(pattern) }; text",
)

_CUT = 'String omission: "...", String separator: nil'
STRING.sql("truncate", f"(Integer length, {_CUT}) -> String", "plruby.str_truncate($0, $1, $2, $3)")
STRING.ruby(
    "truncate", '(Integer width, String omission: "...", Regexp separator: nil)', RUBY("truncate")
)
STRING.sql(
    "truncate_words",
    f"(Integer count, {_CUT}) -> String",
    "plruby.str_truncate_words($0, $1, $2, $3)",
)
STRING.sql(
    "indent",
    "(Integer amount, String unit = nil, Boolean empty_lines = false) -> String",
    "plruby.str_indent($0, $1, $2, $3)",
)

STRING.sql(
    "parameterize",
    '(String separator: "-", Boolean preserve_case: false) -> String',
    "plruby.str_parameterize($0, $1, $2)",
)
STRING.sql(
    "humanize",
    "(Boolean capitalize: true, Boolean keep_id_suffix: false) -> String",
    "plruby.str_humanize($0, $1, $2)",
)
STRING.sql(
    "titleize titlecase", "(Boolean keep_id_suffix: false) -> String", "plruby.str_titleize($0, $1)"
)
STRING.sql("camelize camelcase", "() -> String", "plruby.str_camelize($0, TRUE)")
STRING.ruby("camelize camelcase", "(Symbol first)", RUBY("camelize"))
STRING.ruby("pluralize", "(Number? count)", "count == 1 ? dup : pluralize")
STRING.sql("dasherize", "() -> String", "replace($0 COLLATE \"C\", '_', '-')")
STRING.sql("upcase_first", "() -> String", "plruby.str_upcase(left($0, 1)) || substr($0, 2)")
STRING.sql("downcase_first", "() -> String", "plruby.str_downcase(left($0, 1)) || substr($0, 2)")
STRING.ruby("tableize", "()", "underscore.pluralize")
STRING.ruby("classify", "()", 'rpartition(".")[2].singularize.camelize')
STRING.ruby("demodulize", "()", 'rpartition("::")[2]')
STRING.ruby("deconstantize", "()", 'rpartition("::")[0]')
STRING.ruby(
    "foreign_key", "(Boolean separate = true)", 'demodulize.underscore + (separate ? "_id" : "id")'
)

STRING.ruby("truncate_bytes", '(Integer limit, String? omission: "…")', RUBY("truncate_bytes"))

INFLECTOR = table("ActiveSupport::Inflector.")
INFLECTOR.sql("transliterate", "(String text) -> String", "plruby.str_transliterate($0, TRUE)")
table("I18n.").sql(
    "transliterate", "(String text) -> String", "plruby.str_transliterate($0, FALSE)"
)
for _name in ("parameterize", "titleize", "humanize", "underscore", "camelize", "pluralize"):
    INFLECTOR.ruby(_name, "(String text)", f"text.{_name}")

STRING.refuse("html_safe html_safe?", "Escape the other parts with CGI.escapeHTML, and join them.")
STRING.refuse("constantize safe_constantize", "There are no classes to look up; use case.")
STRING.refuse("inquiry", "Compare with ==.")
STRING.refuse("mb_chars", "Leave it out: String's methods know Unicode.")

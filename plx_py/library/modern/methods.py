"""Methods that are newer than Ruby 3.1. They need no magic comment."""

from __future__ import annotations

from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import table

RUBY = RubyFile(__file__)
ARRAY, STRING, MATCH = table("Array"), table("String"), table("MatchData")
_KEY = "(Integer|String|Symbol key)"

ARRAY.ruby("fetch_values", "(*Integer indexes)", "indexes.map { |i| fetch(i) }")
ARRAY.ruby("fetch_values", "(*Integer indexes) {}", "indexes.map { |i| fetch(i) { yield i } }")
ARRAY.ruby("rfind", "() {}", "reverse_each { |x| return x if yield x }; nil")
table("Range").ruby("overlap?", "(Range other)", RUBY("overlap"))
table("Enumerator.").ruby(
    "product", "(Any first, Any second)", "first.to_a.product(second.to_a).each"
)
table("Enumerator.").ruby(
    "product",
    "(Any first, Any second, Any third)",
    "first.to_a.product(second.to_a, third.to_a).each",
)

STRING.ruby("dedup", "()", "-self")
STRING.ruby("__characters_in", "(Integer count)", RUBY("characters_in"))
STRING.ruby(
    "byteindex", "(String|Regexp part, Integer offset = 0)", RUBY("byteindex", find="index")
)
STRING.ruby(
    "byterindex",
    "(String|Regexp part, Integer offset = 2147483647)",
    RUBY("byteindex", find="rindex"),
)
STRING.ruby("bytesplice", "(Integer start, Integer length, String text)", RUBY("bytesplice"))
for _name in ("begin", "end"):
    MATCH.ruby(f"byte{_name}", _KEY, f"at = self.{_name}(key); string[0, at].bytesize if at")
MATCH.ruby("byteoffset", _KEY, "[bytebegin(key), byteend(key)]")
MATCH.ruby("deconstruct", "()", "captures")
MATCH.ranked(1).ruby("named_captures", "(Boolean symbolize_names: false)", RUBY("named_captures"))

table("Time.").ranked(2).ruby("new", "(String text)", RUBY("time_of"))
table("SecureRandom.").ruby("uuid_v7", "()", RUBY("uuid_v7"))
table("Math.").refuse("expm1 log1p", "Use Math.exp or Math.log.")

"""Comparable's methods, in terms of the receiver's own < and >."""

from __future__ import annotations

from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, members
from plx_py.lowering.walk import inline
from plx_py.types import Kind

RUBY = RubyFile(__file__)
COMPARABLE = table("Comparable")

_WITH_NAN = (Kind.FLOAT, Kind.DECIMAL)

for _kind in _WITH_NAN:
    table(_kind).ruby("between?", "(Any low, Any high)", RUBY("refuse_nan", "between"))
    table(_kind).ruby("clamp", "(Any low, Any high)", RUBY("refuse_nan", "clamp"))
COMPARABLE.ruby("between?", "(Any low, Any high)", RUBY("between"))
COMPARABLE.ruby("clamp", "(Any low, Any high)", RUBY("clamp"))


@COMPARABLE.python("clamp", "(Range range)")
def _clamp_to_range(c: Context, call: Send) -> Value:
    low, high, excluded = members(c, call.args[0])
    values = {"self": call.receiver, "low": low, "high": high, "excluded": excluded}
    checks = ("refuse_exclusive", *["refuse_nan"] * (call.receiver.kind in _WITH_NAN))
    return inline.ruby(c, RUBY(*checks, "clamp"), values)

"""Comparable's methods, in terms of the receiver's own < and >."""

from __future__ import annotations

from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, members
from plx_py.lowering.walk import inline

COMPARABLE = table("Comparable")

_CLAMP = """
if !low.nil? && !high.nil? && low > high
  raise ArgumentError, "min argument must be smaller than max argument"
end
if !low.nil? && self < low then low elsif !high.nil? && self > high then high else self end
"""
_NO_NAN = 'raise ArgumentError, "comparison of Float with a number failed" if self.nan?'

table("Float").ruby("between?", "(Any low, Any high)", f"{_NO_NAN}; self >= low && self <= high")
table("Float").ruby("clamp", "(Any low, Any high)", _NO_NAN + _CLAMP)
COMPARABLE.ruby("between?", "(Any low, Any high)", "self >= low && self <= high")
COMPARABLE.ruby("clamp", "(Any low, Any high)", _CLAMP)


@COMPARABLE.python("clamp", "(Range range)")
def _clamp_to_range(c: Context, call: Send) -> Value:
    low, high, excluded = members(c, call.args[0])
    source = 'raise ArgumentError, "cannot clamp with an exclusive range" if excluded && high'
    values = {"self": call.receiver, "low": low, "high": high, "excluded": excluded}
    return inline.ruby(c, source + _CLAMP, values)

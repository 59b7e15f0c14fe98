"""The few methods of SQL types that have no Ruby class."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.library.string.digest import RAW_BYTES
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, responds, table
from plx_py.lowering.state.values import Value
from plx_py.types import Kind

_CLOCK_PARTS = ("hour", "min", "sec", "usec", "strftime", "seconds_since_midnight")


def _as_ruby(c: Context, call: Send) -> Value | None:
    """As in Rails: an enum or a uuid is a String, a bytea bytes, and a time one on 2000-01-01."""
    value, sql = call.receiver, call.receiver.type.sql.removeprefix("pg_catalog.")
    if (value.kind == Kind.ENUM or sql == "uuid") and responds(types.STRING, call.name):
        return convert(c, value, types.STRING)
    if sql == "bytea" and responds(RAW_BYTES, call.name):
        return Value(RAW_BYTES, value.slots)
    if sql == "time without time zone" and call.name in _CLOCK_PARTS:
        return Value(types.LOCAL_TIME, (ir.Op("+", ir.Lit("2000-01-01", ir.DATE), value.expr),))
    return None


table("Enum").views(_as_ruby)
table("Other", "Comparable").views(_as_ruby)

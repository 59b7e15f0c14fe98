"""Deciding that an Integer is to be a big one, which only the general model has."""

from __future__ import annotations

from plx_py import types
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import dispatch
from plx_py.syntax import growth
from plx_py.types import Kind

_GROWING = frozenset(("+", "-", "*", "**", "pow", "<<", "-@", "abs", "succ", "next", "pred", "lcm"))
_SMALL_POWER = 3


def _is_asked(c: Context) -> bool:
    return c.has_magic("integers", "big")


def _outgrows(c: Context, call: Send) -> bool:
    name, node = call.name, call.node
    x, y = call.receiver.literal, call.args[0].literal if call.args else None
    # A block such as `&:*` has no receiver written, and `inject(:*)` no node.
    by_name = node is None or node.receiver is None
    authored = node is not None and not c.frame.scope.library
    if isinstance(x, int) and isinstance(y, int) and name in ("*", "**", "pow", "<<", "+"):
        bits = {
            "*": x.bit_length() + y.bit_length(),
            "<<": x.bit_length() + y,
            "+": (x + y).bit_length(),
        }
        return bits.get(name, abs(x ** min(max(y, 0), 64)).bit_length()) > 63
    if name in ("**", "pow") and authored and len(call.args) == 1:
        return _is_asked(c) or not ((isinstance(y, int) and y <= _SMALL_POWER) or x in (-1, 0, 1))
    if name == "*" and (by_name or (authored and node and node.at in c.derived(growth.positions))):
        return True
    return (authored or by_name) and _is_asked(c)


@table("Integer").intercepts
def _integer(c: Context, call: Send) -> Value | None:
    if call.name not in _GROWING or call.receiver.kind != Kind.INTEGER:
        return None
    if any(arg.kind != Kind.INTEGER for arg in call.args) or not _outgrows(c, call):
        return None
    if not c.general:
        raise Outgrown
    return dispatch.dispatch(c, call.but(receiver=convert(c, call.receiver, types.BIG)))


@table("String").intercepts
def _string(c: Context, call: Send) -> Value | None:
    node = call.node
    if call.name != "to_i" or call.receiver.kind != Kind.STRING or node is None:
        return None
    if (c.frame.scope.library and node.receiver) or not (
        _is_asked(c) or node.at in c.derived(growth.positions)
    ):
        return None
    if not c.general:
        raise Outgrown
    if call.receiver.type.nil:
        return dispatch.split_on_nil(c, call)
    return dispatch.dispatch(c, call.but(name="__to_big"))

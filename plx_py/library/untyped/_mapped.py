"""Calls on an untyped value that is, or may be, a range, an inet or a bytea."""

from __future__ import annotations

from functools import partial

from plx_py import ir, types
from plx_py.ir import build, errors
from plx_py.ir.template import sql
from plx_py.library.string.binary import OF_BYTES
from plx_py.library.untyped import _calls
from plx_py.library.untyped.operators import classed
from plx_py.lowering.control import branches
from plx_py.lowering.objects import boundary
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.tables import Send, Table, table
from plx_py.lowering.state.values import Value, boolean, literal, scalar
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind

_IS_RANGE: Fact[ir.Expr | None] = Fact()
"""The body calls a method on this column that only a Range has."""
_OF_RANGES = ("begin", "end", "exclude_end?", "cover?", "overlap?", "overlaps?")
_ENDS = {"begin": False, "first": False, "end": True, "last": True}
_OF_ADDRESSES = (
    "ipv4? ipv6? private? loopback? link_local? ipv4_mapped? prefix mask netmask to_range "
    "to_string native hton family cidr"
).split()
_HOLDS = ("include?", "member?", "===")
_WALKED = Table("Untyped")
_WALKED.ruby(
    "each",
    "() {}",
    """x, last, open = self.begin, self.end, exclude_end?
    raise TypeError, "can't iterate from #{x.__class}" unless x.is_a?(Integer) || x.is_a?(Date)
    while open ? x < last : x <= last do yield x; x += 1 end; self""",
)
_NO_ENDS = (Kind.STRING, Kind.SYMBOL, Kind.JSON, Kind.NIL, Kind.BOOLEAN)


def call_on(c: Context, call: Send) -> Value | None:
    name, model = call.name, call.receiver.type.model
    if name in _OF_RANGES:
        if model:
            c.facts.learn(_IS_RANGE, model)
        return _of_range(c, _present(c, call))
    if name in _ENDS and not call.args and c.facts.knows(_IS_RANGE, model):
        return _of_range(c, _present(c, call))
    if name in _HOLDS and len(call.args) == 1 and call.args[0].type.sql:
        return None if call.args[0].kind in _NO_ENDS else _holds(c, dispatch.settled(c, call))
    walks = name == "each" or name in table("Enumerable").entries
    if walks and c.facts.knows(_IS_RANGE, model):
        call = _present(c, call)
        match = dispatch.find(c, [_WALKED, table("Enumerable")], call)
        return match and dispatch.apply(c, call, match)
    as_text = name.startswith("unpack") and set(str(call.args[0].literal)) & set("aAU")
    if name in _OF_ADDRESSES or (name in OF_BYTES and not as_text):
        call = _present(c, call)
        typed = convert(c, call.receiver, types.IP if name in _OF_ADDRESSES else types.BYTES)
        return dispatch.dispatch(c, call.but(receiver=c.settle(Value(typed.type, typed.slots))))
    return None


def _present(c: Context, call: Send) -> Send:
    call = dispatch.settled(c, call)
    absent = branches.nil_cond(c, call.receiver).test
    c.fail_if(absent, "NoMethodError", errors.no_method_on_nil(call.name))
    return call.but(receiver=call.receiver.but(call.receiver.type.not_nil))


def _covers(c: Context, call: Send) -> Value:
    item = call.args[0]
    expr = classed(item) if item.kind == Kind.UNTYPED else boundary.natural_sql(c, item)[0]
    return boolean(build.typed(build.helper("any_covers", call.receiver.expr, build.classed(expr))))


def _of_range(c: Context, call: Send) -> Value:
    span = call.receiver
    if call.name in _ENDS:
        end = build.helper("range_end", span.expr, literal(_ENDS[call.name]).expr)
        return scalar(types.UNTYPED.not_nil, build.helper("any_value", end))
    if call.name == "exclude_end?":
        return boolean(sql("NOT upper_inc($0)", span.expr))
    if len(call.args) != 1:
        raise c.refuse(f"{call.name} takes one argument")
    names = {"self": span, "other": call.args[0]}
    if call.name != "cover?":
        return inline.ruby(c, "cover?(other.begin) || other.cover?(self.begin)", names)
    if call.args[0].kind == Kind.RANGE:
        inside = "cover?(other.end) || (other.exclude_end? && other.end == self.end)"
        return inline.ruby(c, f"cover?(other.begin) && ({inside})", names)
    return _covers(c, call)


def _holds(c: Context, call: Send) -> Value:
    family = build.helper("any_family", classed(call.receiver))
    mapped = sql("$0 = ANY ('{Range,IPAddr}'::text[])", family)

    def plainly() -> Value:
        equal = partial(dispatch.send, c, call.receiver, "==", *call.args)
        return (None if call.name == "===" else _calls.call_on(c, call)) or equal()

    test = build.both(build.negate(branches.nil_cond(c, call.receiver).test), mapped)
    return branches.choose(c, branches.cond(c, test), partial(_covers, c, call), plainly)

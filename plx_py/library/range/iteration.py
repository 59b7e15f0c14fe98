"""Counting loops: `times`, `upto`, `downto`, `step`, and `each` and `step` of a Range."""

from __future__ import annotations

import math

from plx_py import diagnostics, ir, types
from plx_py.lowering.control import loops
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, is_nil, literal, members
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import not_nil
from plx_py.types import Kind

RUBY = RubyFile(__file__)
INTEGER, NUMERIC, RANGE = table("Integer"), table("Numeric"), table("Range")
_NIL_LIMIT = ("ArgumentError", "comparison of Integer with nil failed")


def _count(
    c: Context, call: Send, first: Value, last: Value | None, step: int, *, exclusive: bool = False
) -> None:
    block = call.yields
    params = block.node.params if isinstance(block, inline.Closure) else ()
    name = params[0].name.lstrip("%") if params and params[0].name else "i"
    loops.count(
        c,
        first,
        last,
        lambda i: block.call(c, i, void=True),
        step=step,
        exclusive=exclusive,
        name=name,
    )


def _receiver(c: Context, call: Send) -> Value:
    """The receiver, which a loop gives back whatever its block does to the variable."""
    return call.receiver if call.void else c.snapshot(call.receiver)


@INTEGER.python("times", "() {}")
def _times(c: Context, call: Send) -> Value:
    receiver = _receiver(c, call)
    _count(c, call, literal(0), receiver, 1, exclusive=True)
    return receiver


@INTEGER.python("upto downto", "(Integer limit) {}", on_nil=_NIL_LIMIT)
def _upto(c: Context, call: Send) -> Value:
    receiver = _receiver(c, call)
    _count(c, call, receiver, call.args[0], 1 if call.name == "upto" else -1)
    return receiver


INTEGER.ruby(
    "upto", "(Float|BigDecimal limit) {}", "i = self; while i <= limit; yield i; i += 1; end; self"
)
INTEGER.ruby(
    "downto",
    "(Float|BigDecimal limit) {}",
    "i = self; while i >= limit; yield i; i -= 1; end; self",
)


def _steps(c: Context, call: Send, first: Value, last: Value, by: Value, exclusive: Value) -> None:
    names = {"first": first, "last": last, "by": by, "exclusive": exclusive}
    inline.ruby(c, 'raise ArgumentError, "step can\'t be 0" if by == 0', {"by": by}, void=True)
    kinds = {first.kind, last.kind, by.kind} - {Kind.NIL}
    stride, excluded = by.literal, exclusive.literal
    if kinds == {Kind.INTEGER} and isinstance(stride, int) and isinstance(excluded, bool):
        _count_to(c, call, first, last, stride, exclusive=excluded)
    elif Kind.FLOAT in kinds and Kind.DECIMAL not in kinds:
        endless = "last || (by < 0 ? -Float::INFINITY : Float::INFINITY)"
        if last.type.nil:
            names["last"] = inline.ruby(c, endless, {"last": last, "by": by})
        inline.ruby(c, RUBY("float_steps"), names, call.block, void=True)
    else:
        inline.ruby(c, RUBY("other_steps"), names, call.block, void=True)


def _count_to(
    c: Context, call: Send, first: Value, last: Value, step: int, *, exclusive: bool
) -> None:
    """Count to an end that may be nil, and is then no end at all."""
    if last.kind == Kind.NIL:
        _count(c, call, first, None, step)
    elif last.type.nil:
        last = c.snapshot(last)
        narrow = first.type.sql == last.type.sql == ir.INTEGER
        farthest = (2 ** (31 if narrow else 63) - 1) * (1 if step > 0 else -1)
        end = inline.ruby(c, "last || farthest", {"last": last, "farthest": literal(farthest)})
        _count(c, call, first, end, step, exclusive=exclusive)
        c.fail_if(is_nil(last), "RangeError", "an endless loop ran out of integers")
    else:
        _count(c, call, first, last, step, exclusive=exclusive)


@NUMERIC.python("step", "(Number? limit = nil, Number by = 1) {}")
@NUMERIC.python("step", "(Number? to: nil, Number by: 1) {}")
@NUMERIC.python("step", "(Number? limit, Number by: 1) {}")
def _step(c: Context, call: Send) -> Value:
    receiver = _receiver(c, call)
    _steps(c, call, receiver, call.args[0], call.args[1], literal(False))
    return receiver


def _ends(c: Context, receiver: Value) -> tuple[Value, Value, Value]:
    first, last, exclusive = (
        convert(c, part, types.INTEGER) if part.kind == Kind.UNTYPED else part
        for part in members(c, receiver)
    )
    first = c.settle(not_nil(c, first, "TypeError", "can't iterate from NilClass"))
    return first, last, exclusive


@RANGE.python("each", "() {}")
def _each(c: Context, call: Send) -> Value:
    receiver = _receiver(c, call)
    first, last, exclusive = _ends(c, receiver)
    names = {"first": first, "last": last, "exclusive": exclusive}
    if isinstance(last.literal, float) and last.literal == math.inf:
        last = literal(None)
    if first.kind == Kind.INTEGER and last.kind in (Kind.INTEGER, Kind.NIL):
        if exclusive.literal is None and last.kind == Kind.INTEGER:
            last = c.settle(inline.ruby(c, "last && (exclusive ? last - 1 : last)", names))
        _count_to(c, call, first, last, 1, exclusive=exclusive.literal is True)
    elif first.kind == Kind.STRING:
        inline.ruby(
            c, "first.upto(last, exclusive) { |text| yield text }", names, call.block, void=True
        )
    elif first.kind in types.OBJECTS:
        inline.ruby(c, RUBY("ordered_successors"), names, call.block, void=True)
    elif first.kind in (Kind.INTEGER, Kind.DATE, Kind.IP):
        inline.ruby(c, RUBY("successors"), names, call.block, void=True)
    else:
        raise c.refuse(
            f"can't iterate from {first.type.class_name}",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Count with Integers, or use step.",
        )
    return receiver


@RANGE.python("step", "(Number by = 1) {}")
@RANGE.python("%", "(Number by) {}")
def _range_step(c: Context, call: Send) -> Value:
    receiver, by = _receiver(c, call), call.args[0]
    if call.node is not None and call.node.block is not None:
        # Ruby allows a negative step only in the form that is called without a block.
        inline.ruby(
            c, 'raise ArgumentError, "step can\'t be negative" if by < 0', {"by": by}, void=True
        )
    first, last, exclusive = _ends(c, receiver)
    if first.kind in types.NUMBERS:
        _steps(c, call, first, last, by, exclusive)
    else:
        inline.ruby(c, RUBY("every_nth"), {"self": receiver, "by": by}, call.block, void=True)
    return receiver


_NOT_ZERO = 'raise ArgumentError, "step can\'t be 0" if by == 0'
RANGE.ruby("__check_step __check_%", "(Number by)", _NOT_ZERO)
NUMERIC.ruby("__check_step", "(Number? limit, Number by)", _NOT_ZERO)

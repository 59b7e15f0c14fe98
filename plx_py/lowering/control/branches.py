"""Conditions, and choosing between two pieces of code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.control import variables
from plx_py.lowering.state import alternatives, flow
from plx_py.lowering.state.context import Arm, Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Env
from plx_py.lowering.state.values import NIL, Value, boolean, is_nil
from plx_py.types import Kind, unions

DIVIDES_UNTYPED: Fact[()] = Fact()
"""The body divides a value which may be an Integer by another."""
Code = Callable[[], Value | None]


class Cond(NamedTuple):
    """A test that is never NULL, and what holds on each side; None where it cannot go."""

    test: ir.Expr
    yes: Env | None
    no: Env | None

    def negated(self) -> Cond:
        return Cond(build.negate(self.test), self.no, self.yes)


def cond(c: Context, test: ir.Expr) -> Cond:
    if isinstance(test, ir.Lit):
        return Cond(test, c.env, None) if test.value else Cond(test, None, c.env)
    return Cond(test, c.env, dict(c.env))


def nil_cond(c: Context, value: Value) -> Cond:
    """Whether a value is nil."""
    if len(value.slots) > 1 or not value.type.nil:
        value = c.settle(value)
    test = is_nil(value)
    if value.kind == Kind.UNTYPED and value.type.nil:
        test = build.typed(build.helper("any_nil", build.classed(value.expr)))
    result = cond(c, test)
    variables.narrow(result.no, value.variable)
    return result


def truth(c: Context, value: Value) -> Cond:
    """Whether a value is neither nil nor false."""
    if value.kind == Kind.BOOLEAN:
        test = ir.Unary("IS TRUE", value.expr) if value.type.nil else value.expr
    elif value.kind == Kind.JSON:
        test = ir.Unary("IS TRUE", ir.Op("<>", value.expr, ir.Lit("false", ir.JSONB)))
    elif value.kind == Kind.UNTYPED:
        test = build.helper("any_holds", value.expr)
    elif value.kind == Kind.UNION and (may_be_false(value.type)):
        return _truth_of_union(c, c.settle(value))
    else:
        return nil_cond(c, value).negated()
    result = cond(c, test)
    variables.narrow(result.yes, value.variable)
    return result


def may_be_false(type: types.Type) -> bool:
    return any(
        each.kind in (Kind.BOOLEAN, Kind.JSON, Kind.UNTYPED) for each in unions.members(type)
    )


def _truth_of_union(c: Context, value: Value) -> Cond:
    tests = (
        truth(c, member).test if may_be_false(member.type) else alternatives.is_present(member)
        for member in alternatives.alternatives(value)
    )
    result = cond(c, build.either(*tests))
    variables.narrow(result.yes, value.variable)
    return result


def as_value(c: Context, condition: Cond) -> Value:
    c.resume(flow.merge(condition.yes, condition.no))
    return boolean(condition.test)


def all_of(c: Context, tests: Sequence[Callable[[], Cond]]) -> Cond:
    """`a && b && ...`, where each test is lowered only on the path that reaches it."""
    result = tests[0]()
    for test in tests[1:]:
        result = _and(c, result, test)
    return result


def any_of(c: Context, tests: Sequence[Callable[[], Cond]]) -> Cond:
    def opposite(test: Callable[[], Cond]) -> Callable[[], Cond]:
        return lambda: test().negated()

    return all_of(c, [opposite(test) for test in tests]).negated()


def _and(c: Context, left: Cond, test: Callable[[], Cond]) -> Cond:
    if left.yes is None:
        return left
    found: list[Cond] = []
    conditional = c.point.conditional
    c.point.conditional |= not isinstance(left.test, ir.Lit)
    arm = c.arm(lambda: found.append(test()), left.yes)
    c.point.conditional = conditional
    right = found[0] if found else Cond(build.FALSE, None, None)
    no = flow.merge(left.no, right.no)
    if isinstance(left.test, ir.Lit):
        c.point.body += arm.body
        return Cond(right.test, right.yes, no)
    if not arm.body and right.yes is not None and not build.may_raise_early(right.test):
        return Cond(build.both(left.test, right.test), right.yes, no)
    if right.yes is None:
        ending = c.statements(lambda: c.discard(boolean(right.test)))
        c.emit(ir.If(c.line, left.test, (*arm.body, *ending)))
        return Cond(build.FALSE, None, no)
    flag = c.freeze(left.test, ir.BOOLEAN, "holds")
    c.emit(ir.If(c.line, flag, (*arm.body, ir.Assign(c.line, flag, right.test))))
    return Cond(flag, right.yes, no)


def when(c: Context, test: ir.Expr, then: Code) -> None:
    """Run Ruby code if a SQL test, which is never NULL, holds."""
    choose(c, cond(c, test), then, lambda: NIL, void=True)


def choose(
    c: Context, condition: Cond, then: Code, otherwise: Code, *, void: bool = False
) -> Value:
    """`if`, as a CASE where both sides are plain expressions."""
    line, test = c.line, condition.test

    def voided(code: Code) -> Code:
        return lambda: c.discard(code() or NIL)

    conditional = c.point.conditional
    c.point.conditional |= not isinstance(test, ir.Lit)
    yes = c.arm(voided(then) if void else then, condition.yes)
    no = c.arm(voided(otherwise) if void else otherwise, condition.no)
    c.point.conditional = conditional
    if isinstance(test, ir.Lit):
        taken = yes if test.value else no
        c.point.body += taken.body
        c.resume(taken.env)
        return taken.value
    if void or (yes.env is None and no.env is None):
        _emit_if(c, line, test, yes.body, no.body)
        c.resume(flow.merge(yes.env, no.env))
        return NIL
    if yes.env is None or no.env is None:
        ended, going = (yes, no) if yes.env is None else (no, yes)
        _emit_if(c, line, test if ended is yes else build.negate(test), ended.body, [])
        c.point.body += going.body
        c.resume(going.env)
        return going.value
    return _choose_value(c, line, test, yes, no)


def _emit_if(c: Context, line: int, test: ir.Expr, yes: list[ir.Stmt], no: list[ir.Stmt]) -> None:
    if yes:
        c.emit(ir.If(line, test, tuple(yes), tuple(no)))
    elif no:
        c.emit(ir.If(line, build.negate(test), tuple(no)))
    else:
        c.discard(boolean(test))


def _meeting_type(c: Context, a: Value, b: Value) -> types.Type:
    for untyped, other in ((a, b), (b, a)):
        plain = other.kind in (Kind.INTEGER, Kind.BOOLEAN) and isinstance(other.expr, ir.Lit)
        if untyped.kind == Kind.UNTYPED and (plain or other.kind in (Kind.NIL, Kind.UNTYPED)):
            return untyped.type.but(nil=a.type.nil or b.type.nil)
    joined = types.join(a.type, b.type)
    if joined is None:
        c.clash = (a.type, b.type)
    return joined or types.unite(a.type, b.type)


def _choose_value(c: Context, line: int, test: ir.Expr, yes: Arm, no: Arm) -> Value:
    type = _meeting_type(c, yes.value, no.value)
    if type.kind == Kind.UNTYPED and (yes.body or no.body):
        type = types.unite(yes.value.type, no.value.type)

    # One CASE finds the type by itself, where a variable must be given the same on both sides.
    adapts = type.kind == Kind.UNTYPED and not (type.model and (yes.body or no.body))

    def converted(arm: Arm) -> Arm:
        if arm.value.type.layout is type.layout or (adapts and not arm.body):
            return arm
        end = c.arm(lambda: convert(c, arm.value, type), arm.env)
        return Arm(arm.body + end.body, end.value, end.env)

    places = {arm.value.place for arm in (yes, no) if arm.value.kind != Kind.NIL}
    yes, no = converted(yes), converted(no)
    a, b = yes.value, no.value
    if type is types.BOOLEAN and isinstance(a.expr, ir.Lit) and a.expr == b.expr:
        _emit_if(c, line, test, yes.body, no.body)
        c.resume(flow.merge(yes.env, no.env))
        return a
    plain = not yes.body and not no.body and len(type.slots) == 1 and None not in (yes.env, no.env)
    if plain and not type.indirect and not any(build.may_raise_early(v.expr) for v in (a, b)):
        if type.kind == Kind.UNTYPED and c.facts.knows(DIVIDES_UNTYPED):
            _check_not_widened(c, a, b)
        result = Value(type, (_case(test, a, b),))
    else:
        result = c.temps(type, "result")
        for arm in (yes, no):
            if arm.env is not None:
                slots = (arm.value.expr,) if type.kind == Kind.UNTYPED else arm.value.slots
                arm.body.extend(c.statements(partial(c.assign_all, result.slots, slots)))
        _emit_if(c, line, test, yes.body, no.body)
    c.resume(flow.merge(yes.env, no.env))
    result.shares = a.shares | b.shares
    if len(places) == 1 and type.mutable and (place := places.pop()):
        result.place = place._replace(optional=True) if type.nil else place
    return result


def _check_not_widened(c: Context, *sides: Value) -> None:
    """CASE would make an Integer on one side the wider number that is on the other."""
    if any(side.kind not in (Kind.UNTYPED, Kind.INTEGER) or side.literal == 0 for side in sides):
        return
    classes = (build.helper("any_class", build.classed(side.expr)) for side in sides)
    first, second = (ir.Op("=", each, build.text("Integer")) for each in classes)
    c.fail_if(
        ir.Op("<>", first, second),
        "TypeError",
        "an Integer meets a wider number here, which would change how it divides; "
        "convert one of them, as with .to_d",
    )


def _case(test: ir.Expr, a: Value, b: Value) -> ir.Expr:
    """The plainest spelling of `CASE WHEN test THEN a ELSE b END`."""
    if a.type is b.type is types.BOOLEAN and isinstance(a.expr, ir.Lit) != isinstance(
        b.expr, ir.Lit
    ):
        if isinstance(b.expr, ir.Lit):
            test, a, b = build.negate(test), b, a
        if a.literal:
            return build.either(test, b.expr)
        return build.both(build.negate(test), b.expr)
    if isinstance(test, ir.Unary) and test.op in ("IS NULL", "IS NOT NULL"):
        absent, present = (a, b) if test.op == "IS NULL" else (b, a)
        bare = present.expr
        while isinstance(bare, ir.Cast):
            bare = bare.operand
        if test.operand in (present.expr, bare):
            return build.coalesce(present.expr, absent.expr)
    return build.case(test, a.expr, b.expr)

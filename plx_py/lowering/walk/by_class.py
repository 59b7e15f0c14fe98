"""A call on a value whose class is known only at run time: one branch for each class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from plx_py import ir, types
from plx_py.diagnostics import Diagnostic
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.control import branches
from plx_py.lowering.state import alternatives, flow
from plx_py.lowering.state.context import Arm, Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.tables import NAMED_TYPES, Send
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import dispatch
from plx_py.types import Type, unions

Code = Callable[[], Value]
_JSON_SCALARS = {
    "jsonb_typeof($0) = 'string'": (types.STRING, "$0 ->> 0"),
    "plruby.json_is_int($0)": (types.INTEGER, "$0::int8"),
    "jsonb_typeof($0) = 'number'": (types.FLOAT, "$0::float8"),
    "jsonb_typeof($0) = 'boolean'": (types.BOOLEAN, "$0::boolean"),
}


class Branch(NamedTuple):
    """The test for a class, which may be NULL for false, and the call on a value of it."""

    test: ir.Expr
    arm: Arm


def answering(c: Context, call: Send, classes: Mapping[str, Sequence[Type]]) -> list[str]:
    """The classes that take the call, each given as the types that stand for it."""
    return [name for name, own in classes.items() if any(dispatch.answers(c, t, call) for t in own)]


def watched(c: Context, code: Code, refused: Callable[[Diagnostic], None]) -> Value:
    """Run `code`, and tell `refused` of a refusal in it, also of one that an arm kept."""
    earlier, c.error = c.error, None
    try:
        return code()
    except Diagnostic as refusal:
        c.error = c.error or refusal
        raise
    finally:
        if c.error is not None:
            refused(c.error)
        c.error = earlier or c.error


def tolerant(c: Context, code: Code, refusals: list[Diagnostic]) -> Arm:
    """An arm whose refusal is put off until a value of its class turns up."""
    earlier, count, errors = c.error, len(refusals), len(c.errors)
    arm = c.arm(lambda: watched(c, code, refusals.append), dict(c.env))
    c.error = earlier
    del c.errors[errors:]
    if len(refusals) == count:
        return arm
    return Arm([c.raising("NotImplementedError", refusals[-1].message)], NIL, None)


def switch(c: Context, cases: Sequence[Branch], otherwise: ir.Body, type: Type | None) -> Value:
    """Run the first branch whose test holds. The result has `type`, or with None is not used."""
    line, result, env = c.line, c.temps(type or types.NIL, "result"), None

    def deliver(value: Value) -> None:
        if type is None:
            c.discard(value)
        else:
            c.assign_all(result.slots, convert(c, value, type).slots)
            result.shares |= value.shares

    for test, arm in reversed(cases):
        end = c.arm(partial(deliver, arm.value), arm.env)
        env = flow.merge(env, end.env)
        body = (*arm.body, *end.body)
        otherwise = body if test is build.TRUE else (ir.If(line, test, body, otherwise),)
    c.point.body += otherwise
    c.resume(env)
    return result


def side_by_side(c: Context, cases: Iterable[tuple[ir.Expr, Code]], *, void: bool) -> list[Value]:
    """Each branch's value, or nil unless its test holds. For tests that the planner folds, which
    leaves one expression where `switch` would leave statements."""
    return [
        branches.choose(c, branches.cond(c, test), code, lambda: NIL, void=void)
        for test, code in cases
    ]


def split(c: Context, value: Value, run: Callable[[Value], Value], *, void: bool) -> Value:
    """`run` on whichever member of a Union the value is, or on nil."""
    value = c.settle(value)
    cases: list[Case] = []
    for member in alternatives.alternatives(value):
        present = member.but(member.type.not_nil)
        test = alternatives.is_present(member) if member.type.nil else build.TRUE
        if test != build.FALSE:
            cases.append(Case(unions.family(member.type), test, partial(run, present)))
    if value.type.nil or not cases:
        cases.append(Case(None, build.TRUE, partial(run, NIL)))
    return first_of(c, cases, void=void)


def json_cases(json: ir.Expr, run: Callable[[Value], Value], *classes: str) -> list[Case]:
    """A case for each of these classes of scalar, or for all, that cheap JSON may be."""
    return [
        Case(type.kind, sql(test, json), partial(run, Value(type, (sql(read, json),))))
        for test, (type, read) in _JSON_SCALARS.items()
        if type.kind in classes or not classes
    ]


def split_json(
    c: Context, value: Value, run: Callable[[Value], Value], *classes: str, void: bool
) -> Value:
    """`run` on JSON as the scalar that it is. The last of `classes` also takes any other, and so
    raises. Without them, an Array, a Hash and nil come as JSON."""
    value = c.settle(value)
    cases = json_cases(value.expr, lambda one: run(c.settle(one)), *classes[:-1])
    other = NAMED_TYPES[classes[-1]].but(nil=value.type.nil) if classes else value.type
    rest = Case(other.kind, build.TRUE, lambda: run(c.settle(convert(c, value, other))))
    return first_of(c, [*cases, rest], void=void)


class Case(NamedTuple):
    """`key` names it in every round. It is None for nil, whose failure says nothing of the code."""

    key: Hashable
    test: ir.Expr
    code: Code


def first_of(c: Context, cases: Sequence[Case], *, void: bool, certain: bool = True) -> Value:
    """Run the first case whose test holds, of which one surely does.

    Code that is refused for only some of the classes raises if a value of one turns up. So does
    code that is refused for all, unless it is `certain` that these are the classes meant.
    """
    if len(cases) == 1:
        return cases[0].code()
    doubts: list[list[Diagnostic]] = [[] for _ in cases]
    site, seen = c.site(), Counter[Hashable]()

    def run(case: Case, own: list[Diagnostic]) -> Value:
        seen[case.key] += 1
        c.enter((site, case.key, seen[case.key]))
        c.point.doubts, c.point.conditional = own, True
        value = case.code()
        return c.settle(value) if void else value

    arms = [c.arm(partial(run, *pair), dict(c.env)) for pair in zip(cases, doubts, strict=True)]
    tried = [n for n, case in enumerate(cases) if case.key is not None]
    if certain and tried and all(doubts[n] for n in tried):
        everywhere = set.intersection(
            *({(d.position, d.message) for d in doubts[n]} for n in tried)
        )
        if everywhere or all(arms[n].env is None for n in tried):
            raise doubts[tried[0]][0]
    going = [n for n, arm in enumerate(arms) if arm.env is not None]
    tests = [case.test for case in cases]
    if len(going) == 1:
        return _only(c, tests, arms, going[0])
    values = [arms[n].value for n in going]
    alike = all(v.type is types.BOOLEAN and v.slots == values[0].slots for v in values)
    known = values[0] if alike and values and values[0].literal is not None else None
    type = None if void or known else types.unite_all(tuple(value.type for value in values))
    result = switch(c, list(map(Branch, [*tests[:-1], build.TRUE], arms)), (), type)
    return known or result


def _only(c: Context, tests: Sequence[ir.Expr], arms: Sequence[Arm], going: int) -> Value:
    """Where every arm but one leaves, that one needs no branch around it."""
    others = [n for n in range(len(arms)) if n != going]
    leaving: ir.Body = ()
    for n in reversed(others):
        body = tuple(arms[n].body)
        leaving = (ir.If(c.line, tests[n], body, leaving),) if leaving else body
    last = going == len(arms) - 1
    test = build.either(*tests[:-1]) if last else build.negate(tests[going])
    c.emit(ir.If(c.line, test, leaving))
    c.point.body += arms[going].body
    c.resume(arms[going].env)
    return arms[going].value


def by_name(
    c: Context,
    name: Value,
    names: Iterable[str],
    run: Callable[[str], Value],
    otherwise: Code,
    *,
    void: bool,
) -> Value:
    """`run` on whichever of these names a String or a Symbol is."""
    if isinstance(name.literal, str):
        return run(name.literal) if name.literal in names else otherwise()
    text = ir.Unary('COLLATE "C"', c.snapshot(name).expr)
    cases = [Case(each, ir.Op("=", text, build.text(each)), partial(run, each)) for each in names]
    return first_of(c, [*cases, Case(None, build.TRUE, otherwise)], void=void, certain=False)

"""The aggregate that stands for each thing that a loop accumulates."""

from __future__ import annotations

from collections.abc import Sequence

from plx_py import ir
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.ir.expr_types import INTEGERS, element_of, is_scalar
from plx_py.ir.traverse import Rewrite
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import assign, initial_value, int4, is_empty_array
from plx_py.optimize.cleanup.fold import FALSE, TRUE, fold, integer
from plx_py.optimize.fusion.pipeline import Path, Sink, Unfit, as_type, condition
from plx_py.optimize.fusion.select import Parts

_EMPTY = ir.Lit("", ir.TEXT)


@frozen
class Aggregate:
    """`parts` is a result column, which goes `into` a variable; `finish` then puts it to use."""

    parts: Parts
    into: ir.Var
    finish: ir.Body = ()


def _exclusive(first: Path, second: Path) -> bool:
    return any(a is b and x != y for a, x in first for b, y in second)


def _only_if(sink: Sink, otherwise: ir.Expr) -> ir.Expr:
    return (
        ir.Case(((condition(sink.path), sink.values[0]),), otherwise)
        if sink.path
        else sink.values[0]
    )


def merged(sinks: Sequence[Sink]) -> list[Sink]:
    """One sink for each variable, and one for all that is emitted."""
    groups: list[list[Sink]] = []
    for sink in sinks:
        mates = (g for g in groups if (g[0].var, g[0].kind) == (sink.var, sink.kind))
        group = None if sink.kind == "raise" else next(mates, None)
        if group is None:
            groups.append([sink])
            continue
        passed = [other for later in groups[groups.index(group) + 1 :] for other in later]
        if _raises([sink]) and _raises(passed):
            raise Unfit
        group.append(sink)
    variables = [group[0].var for group in groups if group[0].var]
    if len(set(variables)) < len(variables):
        raise Unfit
    return [group[0] if len(group) == 1 else _merge(group) for group in groups]


def _raises(sinks: Sequence[Sink]) -> bool:
    return any(may_raise(*sink.values, *[test for test, _ in sink.path]) for sink in sinks)


def _merge(group: Sequence[Sink]) -> Sink:
    first = group[0]
    if first.kind == "concat":
        whole = concatenation([_only_if(sink, _EMPTY) for sink in group])
        return Sink("concat", first.var, (), (whole,))
    pairs = [(a, b) for at, a in enumerate(group) for b in group[:at]]
    if first.kind == "set" or not all(_exclusive(a.path, b.path) for a, b in pairs):
        raise Unfit
    tests = [condition(sink.path) for sink in group]
    values = [
        ir.Case(tuple(zip(tests, column, strict=True)), None)
        for column in zip(*[sink.values for sink in group], strict=True)
    ]
    paths = [sink.path for sink in group]
    if len(paths) == 2 and len(paths[0]) == len(paths[1]) == 1:  # The two branches of one IF.
        both = [ir.Case(value.whens[:1], value.whens[1][1]) for value in values]
        return Sink(first.kind, first.var, (), tuple(both))
    if first.kind == "add":  # These aggregates skip the NULL of a row that takes no path.
        return Sink("add", first.var, (), tuple(values))
    taken = ir.Case(tuple((test, TRUE) for test in tests), FALSE)
    return Sink(first.kind, first.var, ((taken, True),), tuple(values))


def aggregate(sink: Sink, before: Sequence[ir.Stmt], line: int, per_row: Rewrite) -> Aggregate:
    """`before` are the statements before the loop, which may show what a variable starts as."""

    def filtered(call: str | ir.Call) -> Parts:
        if not sink.path:
            return [call]
        return [call, " FILTER (WHERE ", per_row(condition(sink.path)), ")"]

    var = sink.var
    if var is None:
        call = build.builtin("bool_or", per_row(sink.values[0]), type=ir.BOOLEAN)
        return Aggregate(filtered(call), ir.Var("unused", ir.BOOLEAN))
    start, own = initial_value(before, var), ir.Ref(var)
    result = ir.Var(f"{var.name}_part", var.type)

    def combine(parts: Parts, value: ir.Expr) -> Aggregate:
        return Aggregate(parts, result, (assign(line, var, value),))

    def of(name: str, wanted: str = var.type, *more: ir.Expr) -> Parts:
        return filtered(build.builtin(name, per_row(as_type(sink.values[0], wanted)), *more))

    def or_else(parts: Parts, default: ir.Expr) -> Parts:
        return ["COALESCE(", *parts, ", ", default, ")"]

    match sink.kind:
        case "add" if var.type in INTEGERS:
            if integer(sink.values[0]) == 1:
                parts = filtered("pg_catalog.count(*)")
            elif integer(start) == 0 and var.type == ir.BIGINT:
                term = per_row(as_type(sink.values[0], ir.BIGINT))
                parts = filtered(build.typed(build.helper("int_total", term)))
            else:
                raise Unfit
            if integer(start) == 0:
                return Aggregate(parts, var)
            return combine(parts, ir.Op("+", own, ir.Ref(result)))
        case "add" if var.type == ir.NUMERIC or (var.type == ir.FLOAT and _is_zero(start)):
            total = ir.Op("+", own, ir.Ref(result))
            return combine(of("sum"), ir.Form("COALESCE", (total, own)))
        case "concat":
            parts = or_else(of("string_agg", ir.TEXT, _EMPTY), _EMPTY)
            if start == _EMPTY:
                return Aggregate(parts, var)
            return combine(parts, ir.Op("||", own, ir.Ref(result)))
        case "append" if element := element_of(var.type):
            if is_empty_array(start):
                return Aggregate(or_else(of("array_agg", element), ir.Lit("{}", None)), var)
            both = build.builtin("array_cat", own, ir.Ref(result), type=var.type)
            return combine(of("array_agg", element), both)
        case "greatest" | "least" if var.type in (*INTEGERS, ir.DATE, ir.TIMESTAMP, ir.TIMESTAMPTZ):
            parts = of("max" if sink.kind == "greatest" else "min")
            return combine(parts, ir.Form(sink.kind.upper(), (own, ir.Ref(result))))
        case "first" | "set" if is_scalar(var.type) and not element_of(var.type):
            if isinstance(sink.values[0], ir.Lit):
                parts = of("bool_or" if var.type == ir.BOOLEAN else "min")
            else:
                parts = ["(", *of("array_agg"), ")[", int4(1), "]"]
            order = (own, ir.Ref(result)) if sink.kind == "first" else (ir.Ref(result), own)
            return combine(parts, fold(ir.Form("COALESCE", order)))
    raise Unfit


def _is_zero(start: ir.Expr | None) -> bool:
    """Floats must be added in their order, so a sum can be taken apart only from zero."""
    if isinstance(start, ir.Cast):
        start = start.operand
    return isinstance(start, ir.Lit) and start.value == 0

"""Methods of an untyped value: one branch for each class that has the method.

The planner folds the tests of the class away, so only one branch is left at run time.
"""

from __future__ import annotations

from functools import partial

from plx_py import diagnostics, ir, types
from plx_py.ir import build, errors
from plx_py.library.untyped.operators import classed
from plx_py.lowering.control import branches, variables
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.tables import Send, responds, table, tables_of
from plx_py.lowering.state.values import NIL, Value, is_nil, scalar
from plx_py.lowering.walk import by_class, dispatch, inline
from plx_py.syntax import ast
from plx_py.types import Kind, Type
from plx_py.types.details import Erased

_REFUSES: Fact[ast.Call | None, str, str] = Fact()
"""This class refuses the call of this node and name."""
_SCALARS = {
    "String": types.STRING,
    "Integer": types.INTEGER,
    "Float": types.FLOAT,
    "BigDecimal": types.DECIMAL,
    "Date": types.DATE,
    "Time": types.TIME,
    "Duration": types.DURATION,
}
_TYPES = _SCALARS | {"Json": types.JSON.not_nil}
_CLASSES = {"Json": ("JSON", "Array")}
_COLLECTIONS = (types.JSON, types.array(types.JSON), types.hash_of(types.STRING, types.JSON))
_STAND_INS = {kind: (type,) for kind, type in _SCALARS.items()} | {"Json": _COLLECTIONS}
_COUNTS = ("size", "length", "empty?")
_ARRAY_READERS = (
    "each",
    "[]",
    "at",
    "fetch",
    "last",
    "reverse",
    "rotate",
    "index",
    "join",
    "slice",
)
_MOMENTS = (Kind.DATE, Kind.TIME)
_LIKELIEST = {
    **dict.fromkeys(("year", "month", "day", "hour", "min", "second"), _MOMENTS),
    **dict.fromkeys(("round", "floor", "ceil", "step", "upto", "downto", "*"), types.NUMBERS),
    **dict.fromkeys(("size", "length", "<<", "[]", "+", "%"), ("String", "Json")),
    **dict.fromkeys(("sum", "[]=", "-", "count"), ("Json",)),
    **dict.fromkeys(("&", "|", "^", ">>"), ("Integer",)),
    **dict.fromkeys(("ago", "since"), (*_MOMENTS, "Duration")),
}
"""Where classes that have little in common share a name, those that it is taken to mean."""


def _kinds(c: Context, call: Send) -> list[str]:
    kinds = by_class.answering(c, call, _STAND_INS)
    first = call.args[0].kind if call.args else None
    if call.name == "[]" and first in ("String", "Symbol"):
        return ["Json"]
    if call.name == "<<" and first == "Integer":
        return ["Integer", "Json"]
    kinds = [kind for kind in kinds if kind in _LIKELIEST.get(call.name, kinds)] or kinds
    return kinds[-1:] if call.block and Kind.JSON in kinds else kinds[:1] if call.block else kinds


def _elements(c: Context, call: Send) -> Value | None:
    """A parameter that is an array of any type, for a method that only reads it."""
    array = call.receiver
    reads = call.name in table("Enumerable").entries or call.name in _ARRAY_READERS
    parameter = array.type.model
    if not (reads and isinstance(parameter, ir.Ref) and parameter.var.type.endswith("array")):
        return None
    element = types.erased(Erased(ir.Index(parameter, build.integer(1))))
    json = build.builtin("to_jsonb", array.expr, type=ir.JSONB)
    items = convert(c, Value(types.JSON.not_nil, (json,)), types.array(types.JSON))
    return c.settle(
        Value(types.array(element), items.slots, sharing.under(sharing.DETACHED, sharing.ANY))
    )


def _as_kind(c: Context, call: Send, kind: str) -> Value:
    receiver = call.receiver
    typed = convert(c, receiver, _TYPES[kind])
    if kind == Kind.JSON and (elements := _elements(c, call)) is not None:
        typed = elements
    elif kind == Kind.JSON:
        counts = call.name in _COUNTS and not call.args and not call.block
        items = build.helper(
            "any_sized" if counts else "any_collection", classed(receiver), type=ir.JSONB
        )
        typed = typed.but(slots=(items,))
    typed.variable = None
    return dispatch.dispatch(c, call.but(receiver=typed))


def _tried(c: Context, call: Send, kind: str, found: list[Type]) -> Value:
    """A class that turns out to refuse the call is left out in the next round."""
    result = by_class.watched(
        c,
        partial(_as_kind, c, call, kind),
        lambda _: c.facts.learn(_REFUSES, call.node, call.name, kind),
    )
    found.append(result.type)
    return result


def call_on(c: Context, call: Send) -> Value | None:
    """None leaves the call to Object."""
    if call.name in table("Object").entries or call.name in ("to_json", "as_json"):
        if call.name not in table("Object").entries:
            return dispatch.dispatch(c, call.but(receiver=convert(c, call.receiver, types.JSON)))
        return None
    kinds = _kinds(c, call)
    kinds = [k for k in kinds if not c.facts.knows(_REFUSES, call.node, call.name, k)] or kinds[:1]
    if not kinds:
        raise _refusal(c, call)
    if len(kinds) > 1 or call.receiver.type.nil:
        call = dispatch.settled(c, call)
    receiver = call.receiver
    present = call.but(receiver=receiver.but(receiver.type.not_nil))
    if receiver.type.nil and responds(types.NIL, call.name):
        return branches.choose(
            c,
            branches.nil_cond(c, receiver),
            lambda: dispatch.dispatch(c, call.but(receiver=NIL)),
            lambda: _branch(c, present, kinds),
            void=call.void,
        )
    if receiver.type.nil and kinds == [Kind.STRING]:
        guarded = ir.Guard(classed(receiver), "NoMethodError", call.name)
        present.receiver = present.receiver.but(slots=(guarded,))
    elif receiver.type.nil:
        c.fail_if(is_nil(receiver), "NoMethodError", errors.no_method_on_nil(call.name))
        variables.narrow(c.env, receiver.variable)
    return _branch(c, present, kinds)


def _has_kind(receiver: Value, *kinds: str) -> ir.Expr:
    names = [name for kind in kinds for name in _CLASSES.get(kind, (kind,))]
    own = build.typed(build.helper("any_kind", classed(receiver)))
    return build.either(*(ir.Op("=", own, build.text(name)) for name in names))


def _branch(c: Context, call: Send, kinds: list[str]) -> Value:
    receiver = call.receiver
    if kinds in ([Kind.STRING], [Kind.JSON]):
        return _as_kind(c, call, kinds[0])  # The conversion checks the class.
    message = ir.Op(
        "||",
        build.text(f"undefined method `{call.name}' for "),
        build.typed(build.helper("any_class_name", classed(receiver))),
    )
    c.fail_if(build.negate(_has_kind(receiver, *kinds)), "NoMethodError", message)
    if len(kinds) == 1:
        return _as_kind(c, call, kinds[0])
    found: list[Type] = []
    cases = ((_has_kind(receiver, kind), partial(_tried, c, call, kind, found)) for kind in kinds)
    results = dict(zip(kinds, by_class.side_by_side(c, cases, void=call.void), strict=True))
    if call.void:
        return NIL
    result = _combined(c, call, results)
    certain = found and not any(type.nil for type in found)
    return result.but(result.type.not_nil) if certain else result


def _combined(c: Context, call: Send, results: dict[str, Value]) -> Value:
    """The one result that is there, the others being nil."""
    values = [value for value in results.values() if value.kind != Kind.NIL]
    if not values:
        return NIL
    if len({value.kind for value in values}) > 1 and "Json" not in results:
        # The classes of the results differ, so the result has no type at CREATE either.
        picks = [
            results[kind]
            if kind in results and results[kind].slots
            else Value(type, (build.null(type.sql),))
            for kind, type in _SCALARS.items()
        ]
        if all(pick.kind == kind for pick, kind in zip(picks, _SCALARS, strict=True)):
            exprs = (
                convert(c, pick, type).expr
                for pick, type in zip(picks, _SCALARS.values(), strict=True)
            )
            return scalar(types.UNTYPED, build.helper("any_pick", classed(call.receiver), *exprs))
    type: Type | None = types.NEVER
    for value in values:
        type = type and types.join(type, value.type)
    if type is None:
        raise _refusal(c, call)
    if type.sql:
        exprs = (convert(c, value, type).expr for value in values)
        return scalar(type.or_nil, build.coalesce(*exprs) if len(values) > 1 else next(exprs))
    names = {f"v{number}": value for number, value in enumerate(values)}
    return inline.ruby(c, " || ".join(names), names)


def _refusal(c: Context, call: Send) -> diagnostics.Diagnostic:
    every = (t for type in (*_TYPES.values(), *_COLLECTIONS) for t in tables_of(type))
    names = {name for each in every for name in each.entries if not name.startswith("__")}
    near = None if call.name in names else diagnostics.did_you_mean(call.name, names)
    return c.refuse(
        f'cannot call "{call.name}" on a value whose type is known only at the call',
        call.node.at if call.node else None,
        sqlstate=diagnostics.UNKNOWN_TYPE,
        hint=f"{near or ''} State the type in a line of its own, as in: NEW #:: orders".lstrip(),
    )

"""What a test of a local's class says of it on each side, as in `node.is_a?(Leaf)`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py import types
from plx_py.lowering.control import variables
from plx_py.lowering.control.branches import Cond
from plx_py.lowering.state.alternatives import classes_in
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.values import Value
from plx_py.syntax import ast
from plx_py.types import Kind, Type


def after_call(c: Context, node: ast.Call, result: Cond) -> None:
    match node.name, (node.receiver, *node.args):
        case "is_a?" | "kind_of?", (ast.Local() as local, ast.Const() as name):
            by_class(c, local, c.probe(partial(c.lower, name)), result)
        case "===", (ast.Const() as name, ast.Local() as local):
            by_class(c, local, c.probe(partial(c.lower, name)), result)
        case "__kind?", (None, ast.Local() as local, ast.Str(parts=(ast.Text() as kinds,))):
            _narrow(
                c, c.frame.scope.find(local.name), lambda type: has_kind(type, kinds.value), result
            )


def has_kind(type: Type, kinds: str) -> bool:
    return types.CONTENTS.get(type.kind, type.kind) in kinds.split()


def by_class(c: Context, local: ast.Local, klass: Value, result: Cond) -> None:
    of_variable(c, c.frame.scope.find(local.name), klass, result)


def of_variable(c: Context, variable: Variable | None, klass: Value, result: Cond) -> None:
    if (general := c.general) and klass.kind == Kind.CLASS:
        _narrow(c, variable, lambda type: general.is_a(c, type, klass.type), result)


def _narrow(
    c: Context, variable: Variable | None, holds: Callable[[Type], bool | None], result: Cond
) -> None:
    state = c.env.get(variable) if variable else None
    if variable is None or state is None:
        return
    type = types.unite_all(tuple(each.root().type for each in state.defs))
    answers = {key: holds(each) for key, each in classes_in(type).items()}
    variables.exclude(result.yes, variable, (key for key in answers if answers[key] is False))
    variables.exclude(result.no, variable, (key for key in answers if answers[key]))
    if holds(types.NIL) is False and result.no is not None:  # `__kind?` ignores nil.
        variables.narrow(result.yes, variable)

"""Lowering a whole body: its parameters, and the rounds that it takes to reach a fixpoint."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NamedTuple

from plx_py import diagnostics, ir, types
from plx_py.catalog import Catalog, Parameter, Signature
from plx_py.diagnostics import Diagnostic
from plx_py.lowering import database
from plx_py.lowering.control import jumps, variables
from plx_py.lowering.database import results
from plx_py.lowering.objects import boundary, mutation
from plx_py.lowering.state.context import Context, Outgrown, Unit
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.flow import Scope, Variable
from plx_py.lowering.state.general import General
from plx_py.lowering.state.values import Value, compound, scalar
from plx_py.lowering.walk import assignment, inline
from plx_py.lowering.walk.recovery import Consequence
from plx_py.sources import Sources
from plx_py.syntax import ast, mentions, rewrites
from plx_py.types import Kind, joins, unions
from plx_py.types.details import Model
from plx_py.types.sql_mapping import ruby_type

_MOST_ROUNDS = 40

# Each of these registers the lowering of its own nodes.
for (
    _module
) in "database.annotations walk.calls walk.defined walk.exceptions walk.statements".split():
    import_module(f"plx_py.lowering.{_module}")


class Task(NamedTuple):
    """A body that is parsed and linked. `linked` has the result of each `require` that is done."""

    sources: Sources
    program: ast.Program
    signature: Signature
    catalog: Catalog
    linked: Mapping[int, bool]
    defers_calls: bool
    finds_every_error: bool = False


def lower_function(
    task: Task, load_general: Callable[[], General], *, general: bool
) -> tuple[ir.Function, tuple[Diagnostic, ...]]:
    """Unless the `general` model is asked for, it gets what the plain one cannot compile."""
    if not (general or mentions.objects(task.program)):
        with suppress(Outgrown, Diagnostic):
            return _lower(task, None)
    token = joins.GENERAL.set(unions.join)
    try:
        return _lower(task, load_general())
    finally:
        joins.GENERAL.reset(token)


def _lower(task: Task, general: General | None) -> tuple[ir.Function, tuple[Diagnostic, ...]]:
    sources, program, signature, catalog, linked, defers_calls, every = task
    names = [parameter.name for parameter in signature.parameters if parameter.name]
    scope = Scope(None, False, program)
    for name in (*names, *program.locals, inline.LAST_MATCH):
        scope.variables[name] = Variable(name, authored=name != inline.LAST_MATCH)
    parameters = tuple(_parameter(p, n) for n, p in enumerate(signature.parameters, 1))
    own = tuple(scope.variables.get(p.name) or Variable("arg") for p in signature.parameters)
    unit = Unit(
        sources,
        signature,
        catalog,
        database,
        program,
        parameters,
        own,
        defers_calls,
        general,
        linked,
        every,
    )
    try:
        c = _fixpoint(unit, scope)
    except RecursionError:
        raise Diagnostic(
            "the body nests too deeply",
            0,
            sqlstate=diagnostics.TOO_COMPLEX,
            hint="Use a Hash in place of a very long case, or split the function.",
        ) from None
    columns = [var.type for var in parameters if var.kind == "output"]
    columns = columns or [field.type.sql for field in signature.returns.fields]
    returned = tuple(columns or [signature.returns.sql])
    copies = c.facts.knows(mutation.BETTER_ON_THE_HEAP)
    function = ir.Function(parameters, database.finish(c), returned, copies)
    return function, tuple(c.warnings.values())


def _parameter(parameter: Parameter, number: int) -> ir.Var:
    output = parameter.mode in results.OUTPUT_MODES
    return ir.Var(parameter.name, parameter.type.sql, "output" if output else "parameter", number)


def _fixpoint(unit: Unit, scope: Scope) -> Context:
    facts = unit.facts
    while True:
        facts.start_round()
        c = Context(unit, scope)
        c.point.body = c.arm(partial(c.sealed, partial(_walk, c)), c.env).body
        c.bury(0)
        if facts.converged(complete=c.error is None):
            if c.error is not None:
                c.error.others = [each for each in c.errors if not isinstance(each, Consequence)]
                raise c.error
            return c
        if facts.round >= _MOST_ROUNDS * (3 if c.general else 1):
            raise c.error or Diagnostic(
                "the types of this body's variables keep changing",
                0,
                sqlstate=diagnostics.UNKNOWN_TYPE,
                hint="State the type of what a loop changes, as in: total = 0 #:: numeric",
            )


def _walk(c: Context) -> None:
    unit = c.unit
    c.revive(unit.variables)
    for variable in unit.variables:
        if variable.box:
            variable.box.declare(c)
    variables.declare(c, [v for v in c.frame.scope.variables.values() if not v.alive])
    database.begin(c)
    for parameter, var, variable in zip(
        unit.signature.parameters, unit.parameters, unit.variables, strict=True
    ):
        _receive(c, parameter, var, variable)
    end = jumps.new_target(c, "return", void=False)
    end.arrive = partial(results.finish, c)
    end.streams = unit.signature.returns_set and results.gives_last_value(c) and not c.general
    end.bare = jumps.new_target(c, "return", void=True)
    end.bare.arrive = lambda _: results.finish(c, None)
    c.point.frame = c.frame._replace(on_return=end)
    if results.gives_last_value(c):
        c.run(c.rewritten(unit.program.body, rewrites.returning))
    else:
        c.run(unit.program.body)
        results.warn_if_dropped(c)
        c.point.line = unit.sources.line_of(len(unit.sources.body.text.rstrip()))
        results.finish(c, None)


def _receive(c: Context, parameter: Parameter, var: ir.Var, variable: Variable) -> None:
    """Give a parameter's variable its value, and the parameter itself as its storage."""
    type = ruby_type(parameter.type)
    output = var.kind == "output"
    variable.output = output
    if output and type.kind != Kind.UNTYPED:
        variable.declared = type
    if type.slots == (var.type,) and not (output and c.facts.knows(results.OUTPUTS_APART)):
        variable.storage[type.slots] = (ir.Ref(var),)
    elif variable.storage.get(type.slots) == (ir.Ref(var),):
        del variable.storage[type.slots]
    mentioned = output or c.mentions("args", parameter.name)
    if parameter.mode in ("out", "table") and c.facts.knows(assignment.ASSIGNS_FIELDS, variable):
        variables.bind(c, variable, convert(c, compound(types.shape((), ()), ()), type))
    if parameter.mode in ("out", "table") or not mentioned:
        return
    value: Value = boundary.from_sql(ir.Ref(var), parameter.type)
    if type.kind == Kind.UNTYPED:
        value = scalar(
            types.make(Kind.UNTYPED, type.sql, detail=Model(ir.Ref(var)), nil=True), ir.Ref(var)
        )
        value.stable = not output
    variables.bind(c, variable, value)

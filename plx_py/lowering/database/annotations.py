"""`#::` comments, which state a variable's SQL type."""

from __future__ import annotations

import re

from plx_py import diagnostics
from plx_py.catalog import ServerError
from plx_py.lowering import database
from plx_py.lowering.control import variables
from plx_py.lowering.state.context import Context, lowers
from plx_py.lowering.state.values import NIL, Value
from plx_py.lowering.walk import assignment
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.sql_mapping import ruby_type

_CONSTANT = re.compile(r"\s+const(ant)?$", re.IGNORECASE)


@lowers(ast.Annotation)
def _annotation(c: Context, node: ast.Annotation, void: bool) -> Value:
    subject = node.subject
    target = subject.target if isinstance(subject, (ast.Assign, ast.OpAssign)) else subject
    assert isinstance(target, (ast.Local, ast.Const))
    spelling, constant = _CONSTANT.subn("", node.text.strip())
    try:
        sql_type = c.catalog.type_named(spelling).type
    except ServerError as error:
        hint = error.hint or "Name a SQL type, as in: #:: numeric"
        raise c.refuse(error.message, node.at, sqlstate=error.sqlstate, hint=hint) from None
    if (
        target is subject
        and isinstance(target, ast.Const)
        and database.annotate(c, target, sql_type)
    ):
        return NIL if void else c.lower(target)
    type = ruby_type(sql_type)
    if type.kind in (Kind.UNTYPED, Kind.NIL):
        raise c.refuse(
            f"a variable cannot be declared as {spelling}",
            node.at,
            hint="Name a table or a composite type, or leave the annotation out.",
        )
    variable = assignment.variable_of(c, target)
    if variable.declared is None:
        variable.declared = type
        c.facts.changed |= variable in c.env or c.point.loops > 0
    elif variable.declared is not type and not variable.output:
        raise c.refuse(
            f'"{variable.name}" is already declared as {variable.declared.class_name}',
            node.at,
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="An annotation holds for the whole variable; use another name.",
        )
    variable.constant |= bool(constant)
    if target is subject:
        return NIL if void else variables.read(c, variable)
    return c.lower(subject, void)

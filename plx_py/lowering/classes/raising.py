"""Errors of the program's own classes.

The server carries only an error's fields. So the object waits in a cell, and is known again by its
class, which travels in the DATATYPE field, and by its message. Another function gets only the
fields, among them the class's lineage in COLUMN, as in " < Ledger::Overdrawn < Ledger::Error".
"""

from __future__ import annotations

from typing import NoReturn

from plx_py import ir, types
from plx_py.ir import build, errors
from plx_py.ir.template import sql
from plx_py.lowering.classes import fields, instances, printing
from plx_py.lowering.classes.model import Class, classes_of, world
from plx_py.lowering.control import branches
from plx_py.lowering.heap.shared import counter
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.values import NIL, Value, member
from plx_py.lowering.walk import by_class, dispatch, exceptions
from plx_py.types import Kind

_RAISED = "%raised"


def core_of(klass: Class) -> str:
    """The nearest of Ruby's own classes among its ancestors."""
    return next(each.name for each in klass.ancestors if each.core and not each.module)


def _by_class(c: Context, error: Value, texts: dict[Class, str]) -> ir.Expr:
    *others, (_, last) = texts.items()
    whens = tuple(
        (instances.test_for(c, error, [each]), build.text(text))
        for each, text in others
        if text != last
    )
    return ir.Case(whens, build.text(last)) if whens else build.text(last)


def _mark(c: Context, error: Value) -> tuple[ir.Expr, ir.Expr]:
    """Leave a settled error in its cell, and give its message and its class's name."""
    message = c.snapshot(dispatch.send(c, dispatch.send(c, error, "message"), "to_s")).expr
    name = _by_class(c, error, {each: each.name for each in classes_of(c, error.type)})
    fields.write_static(c, world(c).main, _RAISED, error)
    c.assign(_signature(c), build.concatenation([name, build.text(":"), message]))
    return message, name


def _signature(c: Context) -> ir.Expr:
    return counter(c, "raised_as", ir.TEXT)


def _lineage(klass: Class) -> str:
    """For another function's `rescue`, which has only the server's fields."""
    return errors.LINEAGE.join(["", *(each.name for each in klass.ancestors if not each.core)])


def is_from_elsewhere(c: Context, error: Value, klass: Class) -> ir.Expr:
    """Whether a settled error of the server's was raised as this class by another function."""
    lineage = member(c, error, list(exceptions.FIELDS).index("column")).expr
    wanted = build.text(f"{errors.LINEAGE}{klass.name} ")
    return sql("strpos($0 || ' ', $1 COLLATE \"C\") > 0", lineage, wanted)


def raise_object(c: Context, error: Value) -> NoReturn:
    error = c.snapshot(error)
    message, name = _mark(c, error)
    codes = {each: errors.code_of(core_of(each)) for each in classes_of(c, error.type)}
    options = (("MESSAGE", message), ("ERRCODE", _by_class(c, error, codes)), ("DATATYPE", name))
    lineages = {each: _lineage(each) for each in classes_of(c, error.type)}
    every = (*options, ("COLUMN", _by_class(c, error, lineages)))
    c.stop(ir.Raise(c.line, "EXCEPTION", every))


def rescued(c: Context, error: Value) -> Value:
    """The object that was raised, given the server's fields."""
    printing.note_error(c)
    raised = fields.read_static(c, world(c).main, _RAISED)
    if raised.kind == Kind.NIL:
        return error
    name, message = (
        member(c, error, list(exceptions.FIELDS).index(key)).expr for key in ("datatype", "message")
    )
    given = build.concatenation([name, build.text(":"), message])
    same = ir.Unary("IS TRUE", ir.Op("=", _signature(c), ir.Unary('COLLATE "C"', given)))
    return branches.choose(
        c, branches.cond(c, same), lambda: raised.but(raised.type.not_nil), lambda: error
    )


def raise_again(c: Context, error: Value) -> None:
    def mark(one: Value) -> Value:
        if one.kind in types.OBJECTS:
            _mark(c, one)
        return NIL

    by_class.split(c, error, mark, void=True)

"""NEW, OLD and the TG_ names, and what a trigger returns."""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.catalog import SqlType
from plx_py.ir import build
from plx_py.ir.template import template
from plx_py.lowering.control import variables
from plx_py.lowering.database import records
from plx_py.lowering.objects import boundary
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import converts
from plx_py.lowering.state.facts import Fact, Note
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.values import Value
from plx_py.syntax import mentions
from plx_py.types import Kind, Type

_TABLE: Fact[SqlType] = Fact()
"""An annotation gives NEW and OLD this type."""
_GIVES_ROW: Fact[()] = Fact()
_DOUBTED: Note[None, bool] = Note()
"""Code has been lowered as if the body never gave a row."""
_NEVER_A_ROW = "this trigger would skip every row: end it with NEW, or with nil if that is meant"
_NAME = "pg_catalog.name"
_TEXT_ARRAY = f"{ir.TEXT}[]"
_OF_TRIGGERS = {
    **dict.fromkeys(("TG_OP", "TG_WHEN", "TG_LEVEL"), ir.TEXT),
    **dict.fromkeys(("TG_NAME", "TG_TABLE_NAME", "TG_TABLE_SCHEMA", "TG_RELNAME"), _NAME),
    "TG_RELID": "pg_catalog.oid",
    "TG_NARGS": ir.INTEGER,
    "TG_ARGV": _TEXT_ARRAY,
}
_TELL_TABLES_APART = ("TG_TABLE", "TG_REL", "TG_NAME", "TG_ARGV")
_ASK_FOR_COLUMNS = ("key?", "has_key?", "respond_to?", "attribute?", "has_attribute?")
_OF_EVENTS = dict.fromkeys(("TG_EVENT", "TG_TAG"), ir.TEXT)


def _table(c: Context) -> SqlType | None:
    return next(iter(c.facts.subjects(_TABLE)), None)


def begin(c: Context) -> None:
    on_rows = c.unit.signature.returns.builtin == "trigger"
    table = _table(c)
    fields = tuple((f.name, f.type) for f in table.fields) if table else None
    used = c.derived(mentions.computed_with)
    if c.mentions(*_ASK_FOR_COLUMNS) or any(name.startswith(_TELL_TABLES_APART) for name in used):
        c.facts.learn_ahead(records.OF_MANY_SHAPES)
    for name, record in types.TRIGGER_ROWS.items() if on_rows else ():
        variable = _constant(c, name)
        variable.declared = records.open_type(fields)
        variable.storage[variable.declared.slots] = (record,)
        variables.bind(c, variable, Value(variable.declared, (record,)))
    for name, sql in (_OF_TRIGGERS if on_rows else _OF_EVENTS).items():
        variable = _constant(c, name)
        if c.mentions(name):
            value = c.settle(_special(name, sql)) if sql == _TEXT_ARRAY else _special(name, sql)
            value.stable = True
            variables.bind(c, variable, value)


def _constant(c: Context, name: str) -> Variable:
    variable = c.unit.constants.get(name)
    if variable is None:
        variable = c.unit.constants[name] = Variable(name, authored=True)
    variable.constant = variable.alive = True
    return variable


def _special(name: str, sql: str) -> Value:
    expr: ir.Expr = ir.Ref(ir.Var(name, sql, "special"))
    type: Type = types.STRING
    if sql == _TEXT_ARRAY:
        # It is NULL without arguments, and counts from 0; a slice counts from 1.
        expr = build.coalesce(ir.Slice(expr, None, None), ir.Lit("{}", sql))
        type = types.array(types.STRING)
    elif sql == ir.INTEGER:
        type = types.SIZE
    elif name == "TG_RELID":
        expr, type = ir.Cast(expr, ir.BIGINT), types.NATURAL
    elif sql == _NAME:
        expr = ir.Cast(expr, ir.TEXT)
    return Value(type, (expr,))


@converts("Nil", "OpenRow")
def _nil_as_row(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return (build.case(build.FALSE, types.TRIGGER_ROWS["NEW"]),)


def annotate(c: Context, table: SqlType) -> None:
    if table.kind != "composite":
        raise c.refuse(
            "NEW and OLD are rows",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Name the trigger's table, as in: NEW #:: orders",
        )
    if _table(c) not in (None, table):
        raise c.refuse(
            "NEW and OLD already have another type",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="One annotation types both. Leave it out to serve several tables.",
        )
    c.facts.learn(_TABLE, table)


def _fail_for_row(c: Context, timing: str, message: str) -> None:
    when, level = (_special(name, ir.TEXT).expr for name in ("TG_WHEN", "TG_LEVEL"))
    c.fail_if(template(f"$0 {timing} AND $1 = 'ROW'").build((when, level)), "TypeError", message)


def result(c: Context, value: Value) -> ir.Expr:
    if value.kind == Kind.NIL:
        if not c.facts.knows(_GIVES_ROW) and not c.derived(mentions.nil_as_result):
            c.notes(_DOUBTED)[None] = True
            _fail_for_row(c, "= 'BEFORE'", _NEVER_A_ROW)
        return ir.Lit(None, None)
    if value.kind in (*types.ROWS, Kind.SHAPE):
        (c.facts.learn if c.notes(_DOUBTED) else c.facts.learn_ahead)(_GIVES_ROW)
    table = _table(c)
    if value.kind in (Kind.ROW, Kind.SHAPE) and table:
        return boundary.to_sql(c, value, table)
    if value.kind == Kind.COMPOSITE:
        return value.expr
    if value.kind in types.ROWS and (found := records.record_of(c, value)):
        return found[0]
    if value.literal is None and not c.mentions("NEW", "OLD"):
        # It looks meant for whole statements, where the result does not count.
        c.discard(value)
        _fail_for_row(c, "<> 'AFTER'", "a row trigger must end with NEW, OLD or nil")
        return ir.Lit(None, None)
    raise c.refuse(
        f"a trigger function cannot return {value.type.class_name}",
        sqlstate=diagnostics.TYPE_MISMATCH,
        hint="End it with NEW or OLD to go on with that row, or with nil. "
        "In a BEFORE trigger, nil skips the row.",
    )

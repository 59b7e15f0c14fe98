"""Ruby values as the parameters of a statement, or as constants in its text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from plx_py import ir, types
from plx_py.catalog import SqlType
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.ir.template import sql
from plx_py.lowering.objects import boundary, ranges
from plx_py.lowering.state import alternatives
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import bytes_of, convert
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import dispatch
from plx_py.queries.parameters import Argument
from plx_py.types import Kind
from plx_py.types.details import Declared, Detail
from plx_py.types.sql_mapping import base_of, ruby_type

_TEXTS = (Kind.STRING, Kind.SYMBOL, Kind.NEVER, Kind.NIL)
TEXT_ARRAY = f"{ir.TEXT}[]"


class Operand(NamedTuple):
    """A value on its way into SQL. `kind` is its Ruby kind, and `type` its own SQL type.

    One that `adapts` is read as the type that its place wants, as a quoted constant would be.
    Where that wants none, it has its `fallback`, or else its own. `is_hex` tests for JSON that
    holds the text of a bytea.
    """

    expr: ir.Expr
    type: str
    kind: str
    adapts: bool = False
    fallback: str = ""
    origin: Detail | None = None
    is_hex: ir.Expr = build.FALSE

    @property
    def argument(self) -> Argument:
        return Argument(self.fallback or self.type, self.adapts, self.expr)

    @property
    def is_untyped(self) -> bool:
        return self.kind in (Kind.UNTYPED, Kind.OPEN_ROW)


def operand_of(c: Context, value: Value, *, as_list: bool = False) -> Operand:
    if value.kind == Kind.NIL:
        return Operand(ir.Lit(None, None), ir.TEXT, "Nil", True)
    if value.kind in (Kind.UNTYPED, Kind.OPEN_ROW):
        expr = build.helper("any_list", value.expr) if as_list else value.expr
        return Operand(expr, TEXT_ARRAY if as_list else ir.TEXT, value.kind, True)
    if value.kind == Kind.JSON:
        if as_list:
            return Operand(_texts(value.expr), TEXT_ARRAY, "Array", True)
        return Operand(value.expr, ir.JSONB, "Json", True)
    if value.kind in (Kind.SET, Kind.RANGE, Kind.QUERY) and as_list:
        value = dispatch.send(c, value, "to_a")
    held = value.type.element if value.kind == Kind.ARRAY else value.type
    if held.kind == Kind.UNION and (text := ranges.spelled(c, value)):
        return Operand(text, ir.TEXT, "Range", True)
    if value.kind in (Kind.COLUMN, Kind.UNION):
        value = c.settle(value)
        columns = (each for each in alternatives.alternatives(value) if each.kind == Kind.COLUMN)
        hex = (sql("($0 = 'Bytes') IS TRUE", column.slots[1]) for column in columns)
        json = operand_of(c, convert(c, value, types.JSON), as_list=as_list)
        return json._replace(is_hex=build.either(*hex))
    if value.kind == Kind.RANGE and (text := ranges.spelled(c, value)):
        return Operand(text, ir.TEXT, "Range", True, ranges.own_type(value.type))
    if value.kind == Kind.TUPLE and types.as_array(value.type).element.kind != Kind.JSON:
        value = convert(c, value, types.as_array(value.type))
    element = value.type.element if value.kind == Kind.ARRAY else None
    if element and element.kind == Kind.RANGE and ranges.own_type(element) != ir.TEXT:
        own = ruby_type(c.catalog.type_named(ranges.own_type(element)).type)
        value, element = convert(c, value, types.array(own)), own
    if element and element.kind in _TEXTS:
        texts = convert(c, value, types.array(types.STRING.or_nil))
        return Operand(texts.expr, TEXT_ARRAY, "Array", True)
    if (
        value.kind == Kind.TUPLE
        or (element and not element.sql)
        or (element and element.kind == Kind.JSON)
    ):
        return operand_of(c, convert(c, value, types.JSON), as_list=as_list)
    if value.kind in _TEXTS:
        return Operand(value.expr, ir.TEXT, "String", True, origin=value.type.origin)
    expr, type = boundary.natural_sql(c, value)
    return Operand(expr, type, value.kind)


def _texts(json: ir.Expr) -> ir.Expr:
    return build.typed(build.helper("any_texts", json))


def unquoted(json: ir.Expr) -> ir.Expr:
    """A JSON string without its quotes, and any other JSON as its text."""
    return ir.Op("#>>", json, ir.Lit("{}", TEXT_ARRAY), type=ir.TEXT)


def as_type(c: Context, operand: Operand, wanted: SqlType) -> ir.Expr:
    """The operand as an expression of exactly the type that the server chose for it."""
    wanted = base_of(wanted)
    expr, own = operand.expr, operand.type
    if operand.is_untyped or wanted.sql == own:
        return build.null(wanted.sql) if operand.kind == Kind.NIL else expr
    if own == ir.JSONB and wanted.sql.endswith(".hstore"):
        return build.cast(build.helper("hstore_text", expr), wanted.sql)
    if operand.kind == Kind.JSON and wanted.builtin != "json":
        expr, own = (
            (_texts(expr), TEXT_ARRAY) if wanted.kind == "array" else (unquoted(expr), ir.TEXT)
        )
    if own.endswith("[]") and wanted.builtin in ("json", "jsonb"):
        expr, own = build.builtin("to_jsonb", expr), ir.JSONB
    if own.endswith("range[]") and wanted.kind == "multirange":
        return build.helper("range_union", expr, build.null(wanted.sql), type=wanted.sql)
    if own == ir.TEXT and wanted.sql == ir.BYTEA:
        plain = bytes_of(c, Value(types.STRING.but(origin=operand.origin), (expr,)))
        if operand.is_hex == build.FALSE:
            return plain
        return build.case(operand.is_hex, build.cast(expr, ir.BYTEA), plain)
    if operand.kind == Kind.FLOAT and wanted.sql == ir.NUMERIC:
        return convert(c, Value(types.FLOAT.or_nil, (expr,)), types.DECIMAL).expr
    return expr if wanted.sql == own else build.cast(expr, wanted.sql)


def as_constant(operand: Operand, *, bare: bool) -> ir.Expr:
    """The text of a SQL constant. A `bare` number has no parentheses around it."""
    expr = operand.expr
    if operand.kind == Kind.NIL:
        return build.text("NULL")
    if operand.kind == Kind.INTEGER:
        digits = build.coalesce(ir.Cast(expr, ir.TEXT), build.text("NULL"))
        return digits if bare else concatenation([build.text("("), digits, build.text(")")])
    if operand.kind == Kind.JSON:
        expr = unquoted(expr)
    elif operand.kind == Kind.FLOAT:
        expr = build.typed(build.helper("flo_to_s", expr))
    elif operand.kind in (Kind.DATE, Kind.TIME, Kind.DURATION, Kind.OTHER):
        expr = build.case(ir.Unary("IS NOT NULL", expr), build.helper("printed", expr))
    quoted = build.builtin("quote_nullable", expr, type=ir.TEXT)
    if operand.kind in (Kind.FLOAT, Kind.DECIMAL) and not bare:
        return concatenation([quoted, build.text("::numeric")])
    return quoted


def with_own_type(operand: Operand) -> ir.Expr:
    if isinstance(operand.origin, Declared):
        return build.cast(operand.expr, operand.origin.type.sql)
    if operand.fallback:
        return build.cast(operand.expr, operand.fallback)
    return build.null(ir.TEXT) if operand.kind == Kind.NIL else operand.expr


def depends_on_place(operand: Operand) -> bool:
    """Whether its spelling as a constant may differ with the type that its place wants."""
    if isinstance(operand.expr, ir.Lit) and operand.kind == Kind.STRING:
        return "\\" in str(operand.expr.value)
    return operand.adapts and operand.kind in (Kind.STRING, Kind.JSON, Kind.ARRAY)


def _letter(operand: Operand) -> ir.Expr:
    own = build.text(operand.kind[0].lower())
    return (
        own if operand.is_hex == build.FALSE else build.case(operand.is_hex, build.text("b"), own)
    )


def with_constants(
    c: Context, pieces: Sequence[ir.Expr | Operand], using: Sequence[ir.Expr]
) -> ir.Expr:
    """The text of a statement, each Operand in it spelled for its place when it runs."""
    runs: list[list[ir.Expr]] = [[]]
    for piece in pieces:
        if isinstance(piece, Operand):
            runs.append([])
        else:
            runs[-1].append(piece)
    given = [piece for piece in pieces if isinstance(piece, Operand)]
    if not given:
        return concatenation(runs[0])
    items = (
        each.expr if each.kind == Kind.JSON else build.builtin("to_jsonb", each.expr)
        for each in given
    )
    names = (ir.Cast(build.builtin("pg_typeof", each), ir.TEXT) for each in using)
    text = build.helper(
        "sql_text",
        ir.ArrayOf(tuple(map(concatenation, runs)), TEXT_ARRAY),
        ir.ArrayOf(tuple(items), f"{ir.JSONB}[]"),
        concatenation([_letter(each) for each in given]),
        ir.ArrayOf(tuple(names), TEXT_ARRAY),
    )
    return c.freeze(text, ir.TEXT, "sql")

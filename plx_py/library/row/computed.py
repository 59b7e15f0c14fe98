"""A column that is read by a computed name, as a value of its own class."""

from __future__ import annotations

from functools import partial

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.database import records
from plx_py.lowering.objects import rows
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, compound, member, members, scalar
from plx_py.lowering.walk import by_class, dispatch, inline
from plx_py.types import Kind, Type
from plx_py.types.sql_mapping import ruby_type

COLUMN = table("Column")
_COLUMN = types.make(Kind.COLUMN, args=(types.JSON, types.SYMBOL))
_FROM_TEXT = {
    "BigDecimal": types.DECIMAL,
    "Date": types.DATE,
    "Time": types.TIME,
    "ActiveSupport::Duration": types.DURATION,
}
_IN_JSON = (Kind.INTEGER, Kind.STRING, Kind.BOOLEAN, Kind.JSON, Kind.ENUM, *types.ROWS)
_OTHERS = ("Range", "Multirange", "IPAddr", "Bytes")


def _class_of(type: Type) -> str | None:
    """As plruby.type_class names it, or None for a column that JSON holds as it is."""
    if type.kind in _IN_JSON or type.mapped in (Kind.HASH, Kind.STRING):
        return None
    if type.kind == Kind.OTHER:
        return type.mapped and {Kind.ARRAY: "Multirange"}.get(type.mapped, type.mapped)
    if type.kind == Kind.ARRAY:
        return _class_of(type.element) and "Array"
    return "ActiveSupport::Duration" if type.kind == Kind.DURATION else type.class_name


def _classes(c: Context, row: Value, name: Value) -> tuple[ir.Expr, set[str | None]]:
    """The class of the column, and those that it may be."""
    fields = records.fields_of(row.type)
    if row.kind == Kind.ROW:
        known = {
            str(k): t for k, t in zip(types.listed(row.type).keys, row.type.args, strict=False)
        }
    elif fields is not None and all(type for _, type in fields):
        known = {key: ruby_type(type) for key, type in fields if type}
    else:
        asked = build.typed(build.helper("row_class", row.expr, name.expr))
        return asked, {*_FROM_TEXT, *_OTHERS, "Float", "Array"}
    if row.kind != Kind.ROW or rows.has_whole(row.type):
        rows.check_columns(c, convert(c, row, types.JSON).expr, list(known))
    classes = {key: _class_of(type) for key, type in known.items()}
    whens = tuple(
        (sql('$0 = $1 COLLATE "C"', name.expr, build.text(key)), build.text(own))
        for key, own in classes.items()
        if own
    )
    return ir.Case(whens, None), set(classes.values())


@table("AnyRow").python("[]", "(String|Symbol|Untyped|Json name)")
def _read(c: Context, call: Send) -> Value:
    row, name = call.receiver, c.settle(dispatch.send(c, call.args[0], "to_s"))
    json = c.settle(inline.ruby(c, "row.to_h[name]", {"row": row, "name": name}))
    asked, possible = _classes(c, row, name)
    if possible <= {None}:
        return json
    if not c.general:
        raise Outgrown
    found = c.freeze(build.case(ir.Unary("IS NOT NULL", json.expr), asked), ir.TEXT, "class")
    if "Range" in possible:
        absent = sql("""($0 = 'Range' AND $1 = '"empty"') IS TRUE""", found, json.expr)
        json = c.snapshot(json.but(slots=(build.case(build.negate(absent), json.expr),)))
        found = c.freeze(build.case(ir.Unary("IS NOT NULL", json.expr), found), ir.TEXT, "class")
    text = sql("$0 #>> '{}'", json.expr)

    def typed(type: Type) -> Value:
        return c.settle(scalar(type, ir.Cast(text, type.sql)))

    cases = [
        by_class.Case(own, sql("$0 = $1", found, build.text(own)), partial(typed, type))
        for own, type in (_FROM_TEXT | {"Float": types.FLOAT}).items()
        if own in possible
    ]
    if others := [own for own in (*_OTHERS, "Array") if own in possible]:
        test = build.either(*(sql("$0 = $1", found, build.text(own)) for own in others))
        column = partial(compound, _COLUMN, (json, scalar(types.SYMBOL, found)))
        cases.append(by_class.Case(Kind.COLUMN, test, column))
    return by_class.first_of(
        c, [*cases, by_class.Case("JSON", build.TRUE, lambda: json)], void=False
    )


@COLUMN.python("__json __class", "()")
def _part(c: Context, call: Send) -> Value:
    return member(c, call.receiver, call.name == "__class")


@converts("Column", "Json")
def _to_json(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return members(c, c.settle(value))[0].slots


@converts("Column", "Other Array")
def _to_own_type(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if len(to.slots) != 1:
        return None
    json = convert(c, value, types.JSON).expr
    return (build.helper("any_from_json", json, build.null(to.slots[0]), type=to.slots[0]),)


_UNKNOWN = 'raise NotImplementedError, "a column of class #{__class} needs a literal name"'
COLUMN.ruby("to_s", "()", "__json.to_s")
COLUMN.ruby("to_json", "()", "__json.to_json")
COLUMN.ruby("inspect", "()", "__json.to_s")
COLUMN.ruby("blank?", "()", '["{}", "\\\\x", "[]"].include?(to_s)')
COLUMN.ruby("size length", "()", f"__class == :Array ? __json.size : ({_UNKNOWN})")
COLUMN.ruby("empty?", "()", "size == 0")
COLUMN.ruby("==", "(Column other)", "__json == other.__json")
COLUMN.ruby("==", "(Any other)", f"other.nil? ? false : ({_UNKNOWN})")
COLUMN.ruby(
    "__is_a?",
    "(Class type)",
    'type == Object || type.name == __class.to_s.sub("Bytes", "String").sub("Multirange", "Array")',
)

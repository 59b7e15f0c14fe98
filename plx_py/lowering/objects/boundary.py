"""Values on their way in from SQL, and out to it."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import diagnostics, ir, types
from plx_py.catalog import SqlType
from plx_py.ir import build
from plx_py.lowering.objects import arrays, rows
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.values import Value, members, scalar
from plx_py.types import Kind, Type
from plx_py.types.sql_mapping import base_of, ruby_type

PLAIN: dict[Kind, Callable[[Context, Value], Value]] = {}
"""For each of the library's own kinds, the plain value that SQL gets in its place."""
_JSON_NULL = ir.Lit("null", ir.JSONB)


def from_sql(expr: ir.Expr, type: SqlType, *, column: bool = False) -> Value:
    """The Ruby value of a SQL expression. A `column` is read so that a changed type raises."""
    ruby, base = ruby_type(type), base_of(type)
    if ruby.kind == Kind.NIL:
        return Value(ruby, ())
    if ruby.kind == Kind.UNTYPED:
        return scalar(ruby, expr)
    if column and ruby.kind == Kind.INTEGER and base.builtin != "oid":
        return scalar(types.INTEGER.or_nil, ir.Read(expr, ir.BIGINT))
    if column and ruby.sql in (ir.TEXT, ir.NUMERIC, ir.BOOLEAN) and base.builtin:
        return scalar(ruby, ir.Read(expr, ruby.sql))
    if column:
        expr = ir.Read(expr, type.sql)
    [slot] = ruby.slots
    element = base_of(base.inner) if base.kind == "array" and base.inner else None
    if (element or base).builtin == "float4":
        # The digits that a client would see, not those of the nearest double.
        expr = ir.Cast(expr, f"{ir.TEXT}[]" if element else ir.TEXT)
    if type.sql != slot:
        expr = ir.Cast(expr, slot)
    if ruby.kind == Kind.JSON:
        if isinstance(expr, ir.Ref):
            # The empty path gives a decompressed copy, which every later look-up then reads.
            expr = ir.Op("#>", expr, ir.Lit("{}", f"{ir.TEXT}[]"), type=ir.JSONB)
        expr = ir.Form("NULLIF", (expr, _JSON_NULL))
    elif ruby.kind == Kind.ARRAY:
        expr = build.helper("list", expr)
        if ruby.element.kind == Kind.JSON:
            expr = build.builtin("array_replace", expr, _JSON_NULL, build.null(ir.JSONB))
    return scalar(ruby, expr)


def plain(c: Context, value: Value) -> Value:
    if c.general and value.type.holds_indirect:
        value = c.general.plain(c, value)
    return unwrapped(c, value)


def unwrapped(c: Context, value: Value) -> Value:
    return PLAIN[value.kind](c, value) if value.kind in PLAIN else value


def to_sql(c: Context, value: Value, type: SqlType, declared: str = "") -> ir.Expr:
    """An expression of exactly this SQL type, or a refusal if that could lose data."""
    ruby = ruby_type(type)
    if ruby.kind == Kind.UNTYPED:
        return _to_polymorphic(c, value, type)
    if value.kind == Kind.OTHER and value.type.sql == type.sql:
        return value.expr
    if ruby.kind == Kind.JSON and value.type.origin is types.JSON_TEXT.origin:
        return build.cast(value.expr, type.sql)
    if ruby.kind != Kind.JSON and not (value.kind == Kind.BIG and ruby.kind in types.NUMBERS):
        value = (unwrapped if value.kind == Kind.UNION else plain)(c, value)
    if ruby.kind == Kind.ARRAY and ruby.element.kind != Kind.JSON and _is_grid(value.type):
        expr = _grid(c, value, ruby)
    else:
        expr = convert(c, value, ruby).expr
    if ruby.slots[0] in (ir.TEXT, f"{ir.TEXT}[]") and _may_limit_length(type, declared):
        expr = _uncut(c, expr, ruby.slots[0], declared or type.sql)
    return expr if type.sql == ruby.slots[0] else build.cast(expr, type.sql)


def _may_limit_length(type: SqlType, declared: str) -> bool:
    limited = "(" in declared
    while type.inner is not None:
        limited, type = limited or type.kind == "domain", type.inner
    return limited and type.builtin in ("varchar", "bpchar")


def _uncut(c: Context, text: ir.Expr, own: str, declared: str) -> ir.Expr:
    """A cast cuts a long text to fit, where an INSERT raises. Both drop trailing spaces."""
    text = c.cheap(text, own)
    given, kept = text, ir.Cast(ir.Cast(text, declared), own)
    trimmed = [build.builtin("rtrim", each) if own == ir.TEXT else each for each in (given, kept)]
    differs = ir.Op("<>", trimmed[0], ir.Unary('COLLATE "C"', trimmed[1]))
    c.fail_if(differs, "PG::StringDataRightTruncation", f"value too long for type {declared}")
    return text


def _to_polymorphic(c: Context, value: Value, type: SqlType) -> ir.Expr:
    """For a result whose type the call decides, to which plpgsql would convert too freely."""
    expr, own = natural_sql(c, value)
    if value.kind == Kind.NIL or not type.builtin.startswith("any"):
        return expr
    alike = (var for var in c.unit.parameters if var.type == type.sql)
    model = ir.Ref(next(alike, None) or ir.Var("$0", type.sql, "special"))
    if own.startswith(ir.JSONB):
        return build.helper("any_from_json", build.builtin("to_jsonb", expr), model)
    return build.helper("any_unrounded", c.cheap(expr, own), model)


def natural_sql(c: Context, value: Value) -> tuple[ir.Expr, str]:
    """A value in the SQL type that suits it, with that type. It is "unknown" if none is known."""
    value = plain(c, value)
    if value.kind == Kind.NIL:
        return value.expr, types.UNTYPED_SQL
    if value.kind in (Kind.TUPLE, Kind.SET):
        value = convert(c, value, types.array(types.unite_all(value.type.args)))
    if value.kind == Kind.ARRAY and value.type.element.kind == Kind.BIG:
        value = convert(c, value, types.array(types.INTEGER.or_nil))
    if value.kind == Kind.ARRAY and not value.type.element.slots:
        value = convert(c, value, types.array(types.STRING.or_nil))
    if not value.type.sql and not (value.kind == Kind.ARRAY and value.type.element.sql):
        value = convert(c, value, types.JSON)
    return value.expr, value.type.slots[0]


def _is_grid(type: Type) -> bool:
    inner = types.unite_all(type.args) if type.kind in (Kind.ARRAY, Kind.TUPLE) else type
    return inner is not type and inner.kind in (Kind.ARRAY, Kind.TUPLE) and inner.depth == 2


def _grid(c: Context, value: Value, flat: Type) -> ir.Expr:
    """An Array of Arrays in two dimensions. The server raises if the rows differ in length."""
    if flat.element.kind == Kind.COMPOSITE:
        return convert(c, value, flat).expr
    nested = c.settle(convert(c, value, types.array(flat)))
    result = c.temp(flat.slots[0], "grid")
    c.assign_all([result], unless_nil(nested, arrays.empty(flat).slots))

    def add(row: Value) -> None:
        hollow = ir.Unary("IS NOT TRUE", ir.Op(">", arrays.length(row).expr, build.integer(0)))
        c.fail_if(hollow, "ArgumentError", "a SQL array cannot hold a nil or empty row")
        c.assign(result, build.builtin("array_cat", result, ir.ArrayOf((row.expr,), flat.slots[0])))

    arrays.walk(c, nested, add)
    return result


def by_name(c: Context, value: Value, names: list[str], what: str) -> list[Value | None]:
    """The parts of a settled row, Hash or Array for these columns; None for one that it lacks."""
    value = rows.listed(c, value)
    parts = members(c, value)
    keys = [str(key[1] if isinstance(key, tuple) else key) for key in value.type.keys]
    if keys and set(keys) <= set(names) and len(set(keys)) == len(keys):
        found = dict(zip(keys, parts, strict=True))
        return [found.get(name) for name in names]
    if value.kind != Kind.SHAPE and len(parts) == len(names):
        return list(parts)
    if value.kind == Kind.SHAPE and not keys:
        return [None] * len(names)
    stray = next((key for key in keys if key not in names), None)
    if stray is not None:
        raise c.refuse(
            f'{what} has no column "{stray}"',
            sqlstate=diagnostics.UNDEFINED_NAME,
            hint=diagnostics.did_you_mean(stray, names),
        )
    raise c.refuse(
        f"{what} has {len(names)} columns, but this gives {len(parts)}",
        sqlstate=diagnostics.TYPE_MISMATCH,
    )


def _row_type(composite: SqlType) -> Type:
    """The Row that a query of it gives."""
    columns = (from_sql(build.TRUE, each.type, column=True).type for each in composite.fields)
    return types.row(tuple(each.name for each in composite.fields), tuple(columns))


@converts("Row Shape Tuple", "Composite")
def _to_composite(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    target = to.declared
    assert target is not None
    columns = types.listed(value.type) if rows.has_whole(value.type) else None
    if columns and columns.not_nil is _row_type(target) and not rows.changed(c, value.type):
        whole = build.helper("parsed", rows.text_of(value), build.null(to.sql), type=to.sql)
        return unless_nil(value, (whole,))
    value = c.settle(value)
    parts = by_name(c, value, [field.name for field in target.fields], to.class_name)
    fields = (
        to_sql(c, part, field.type, field.declared) if part else build.null(field.type.sql)
        for part, field in zip(parts, target.fields, strict=True)
    )
    return unless_nil(value, (ir.Cast(ir.Form("ROW", tuple(fields)), to.sql),))

"""Rows: reading and assigning their fields, and seeing them as JSON.

A Row has a slot for each column. A Composite is a value of a SQL row type, and an OpenRow a
plpgsql record, whose fields are found by name at each call.
"""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.catalog import SqlType
from plx_py.frozen import frozen
from plx_py.ir import build, errors
from plx_py.lowering.control import variables
from plx_py.lowering.database import records
from plx_py.lowering.objects import boundary, ranges, rows
from plx_py.lowering.objects.mutation import mutating
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts, unless_nil
from plx_py.lowering.state.tables import Send, responds, table
from plx_py.lowering.state.values import (
    NIL,
    Member,
    Step,
    Value,
    boolean,
    descend,
    is_nil,
    scalar,
    tuple_of,
)
from plx_py.lowering.walk import dispatch
from plx_py.types import Kind, Type
from plx_py.types.sql_mapping import ruby_type

ROWS = table("AnyRow")
_NEVER_COLUMNS = (
    "to_h",
    "to_hash",
    "to_json",
    "as_json",
    "to_s",
    "to_a",
    "inspect",
    "dup",
    "clone",
    "presence",
)
"""The methods without arguments that a row has even where its columns are not known."""
_MOMENTS = (Kind.DATE, Kind.TIME)
_SCALARS = (
    *types.NUMBERS,
    *_MOMENTS,
    Kind.STRING,
    Kind.SYMBOL,
    Kind.ENUM,
    Kind.OTHER,
    Kind.DURATION,
)


@frozen
class Field(Step):
    """A field of a Composite or an OpenRow."""

    def type_in(self, row: Type) -> SqlType | None:
        return dict(records.fields_of(row) or ()).get(str(self.key))

    def read(self, c: Context, parent: Value) -> Value:
        return records.field(parent.expr, str(self.key), self.type_in(parent.type))

    def write(self, c: Context, parent: Value, child: Value) -> None:
        target = ir.Field(parent.expr, str(self.key))
        c.assign(target, _as_inserted(c, child, self.type_in(parent.type), target))


def _as_inserted(c: Context, value: Value, type: SqlType | None, target: ir.Expr) -> ir.Expr:
    """What to assign to a field. The assignment itself makes the conversions that INSERT makes."""
    value = boundary.plain(c, value)
    if value.kind in (Kind.NIL, Kind.UNTYPED) and (
        type is None or ruby_type(type).kind != Kind.JSON
    ):
        return value.expr
    if type is None:
        if value.kind == Kind.STRING and value.type.origin is not types.JSON_TEXT.origin:
            return _spelled(c, value, target)
        if value.kind in (
            *_SCALARS,
            Kind.BOOLEAN,
            Kind.COMPOSITE,
            Kind.OPEN_ROW,
            Kind.BYTES,
            Kind.IP,
        ):
            return value.expr
        if (spelling := ranges.spelled(c, value)) is not None:
            return spelling
        return build.helper("any_from_json", convert(c, value, types.JSON).expr, target)
    kinds = {value.kind, ruby_type(type).kind}
    textual = Kind.STRING in kinds and kinds <= {*_SCALARS} - {Kind.ENUM}
    textual = textual and ruby_type(type).sql != ir.BYTEA
    if textual and value.kind in (*_MOMENTS, Kind.DURATION, Kind.OTHER):
        value = c.settle(value)
        return unless_nil(value, (build.helper("printed", value.expr),))[0]
    if textual or kinds <= {*types.NUMBERS} or kinds <= {*_MOMENTS}:
        return value.expr
    return boundary.to_sql(c, value, type)


def _spelled(c: Context, text: Value, target: ir.Expr) -> ir.Expr:
    """A String for a column that may turn out to be a bytea."""
    if isinstance(text.literal, str) and "\\" not in text.literal:
        return text.expr
    return build.typed(build.helper("any_spelled", c.cheap(text.expr, ir.TEXT), target))


def _names(row: Type) -> list[str] | None:
    if row.kind == Kind.ROW:
        return [str(key) for key in types.listed(row).keys]
    fields = records.fields_of(row)
    return None if fields is None else [name for name, _ in fields]


def _step(c: Context, call: Send, name: str) -> Step:
    row = call.receiver.type
    names = _names(row)
    if names is not None and name not in names:
        raise c.refuse(
            f'{"the row" if row.kind != Kind.COMPOSITE else row.class_name} has no column "{name}"',
            call.node.at if call.node else None,
            sqlstate=diagnostics.UNDEFINED_NAME,
            hint=diagnostics.did_you_mean(name, names)
            or f"It has {', '.join(names[:20]) or 'none'}. Two columns of one name need AS.",
        )
    return Member(name) if row.kind == Kind.ROW else Field(name)


def _present(c: Context, row: Value, method: str) -> Value:
    """The row, raising if it is nil. A Row's other fields are left unevaluated."""
    if row.kind != Kind.ROW and (row.type.nil or not row.type.sql):
        row = c.settle(row)
    if row.type.nil:
        c.fail_if(is_nil(row), "NoMethodError", errors.no_method_on_nil(method))
        variables.narrow(c.env, row.variable)
    return row.but(row.type.not_nil)


def _read(c: Context, call: Send, name: str) -> Value:
    step = _step(c, call, name)
    row = _present(c, call.receiver, call.name)
    value = descend(c, row, step)
    if value.kind == Kind.UNTYPED and c.facts.knows(records.OF_MANY_SHAPES):
        # This keeps the read out of the expression that tests whether the table has the column.
        c.emit(ir.Block(c.line, ir.Label("field"), ()))
    # In a statement of its own, it is not planned until the test for nil has passed.
    return c.snapshot(value) if records.may_be_unassigned(c, row) else value


def _write(c: Context, call: Send, name: str, value: Value) -> Value:
    step, row = _step(c, call, name), call.receiver
    if not call.void or row.type.nil or row.kind == Kind.ROW:
        row, value = c.settle(row) if row.place is None else row, c.settle(value)
    annotated = row.kind == Kind.COMPOSITE and row.variable is not None and row.variable.declared
    row = row.but(row.type.not_nil) if annotated else _present(c, row, call.name)
    holds = None
    if rows.has_whole(row.type):
        c.facts.learn(rows.CHANGED, name)
    if row.kind == Kind.ROW:
        value = _as_member(c, value, step.read(c, row).type)
        holds = step.widen(row.type, value.type)
    with mutating(c, row, holds, stores=[(name, value)], displaces=name) as target:
        wanted = step.read(c, target).type
        step.write(c, target, convert(c, value, wanted) if row.kind == Kind.ROW else value)
    variables.narrow(c.env, row.variable)
    return NIL if call.void else value


def _as_member(c: Context, value: Value, column: Type) -> Value:
    if column.kind == Kind.INTEGER and value.kind in (Kind.FLOAT, Kind.DECIMAL):
        return scalar(types.INTEGER.or_nil, ir.Cast(value.expr, ir.BIGINT))
    if column.kind == Kind.STRING and value.kind in types.NUMBERS:
        return scalar(column, unless_nil(value, dispatch.send(c, value, "to_s").slots)[0])
    return convert(c, value, column.or_nil)


def _column_named(call: Send) -> str | None:
    """The column that a call reads or assigns, if CREATE can tell."""
    name, row = call.name, call.receiver.type
    names = _names(row)
    assigns = name.endswith("=") and len(call.args) == 1 + (name == "[]=")
    if name in ("[]", "[]=", "fetch") and len(call.args) == 1 + assigns and not call.block:
        key = call.args[0].literal
        if isinstance(key, int) and names and -len(names) <= key < len(names):
            return names[key]
        return key if isinstance(key, str) else None
    name = name.removesuffix("=")
    if not name.isidentifier() or call.block or len(call.args) != assigns:
        return None
    if assigns or name in (names or ()):
        return name
    if name.startswith("__") or name in _NEVER_COLUMNS:
        return None
    is_method = responds(row, name) or name in table("Object").entries or _as_hash_has(name)
    return None if names is not None and is_method else name


def _as_hash_has(name: str) -> bool:
    return name in table("Json").entries or responds(types.hash_of(types.STRING, types.JSON), name)


@ROWS.intercepts
def _intercept(c: Context, call: Send) -> Value | None:
    if call.receiver.kind not in types.ROWS:
        return None
    if (name := _column_named(call)) is not None:
        if call.name.endswith("="):
            return _write(c, call, name, call.args[-1])
        return _read(c, call, name)
    own = responds(call.receiver.type, call.name) or call.name in table("Object").entries
    if own:
        return None
    if not _as_hash_has(call.name):
        _refuse_attribute_method(c, call)
        return None
    if call.name.endswith("!") or call.name in ("delete", "clear", "store", "update", "replace"):
        raise c.refuse(
            f'method "{call.name}" for a row is not supported',
            hint="Assign its fields, or change the Hash that to_h gives.",
        )
    row = _present(c, call.receiver, call.name)
    return dispatch.dispatch(c, call.but(receiver=c.settle(_json(c, row))))


def _refuse_attribute_method(c: Context, call: Send) -> None:
    if call.name.endswith("?"):
        column = call.name.removesuffix("?").removesuffix("_changed")
        changed = call.name.endswith("_changed?")
        raise c.refuse(
            f'undefined method "{call.name}" for a row',
            call.node.at if call.node else None,
            sqlstate=diagnostics.UNDEFINED_METHOD,
            hint=f"Write NEW.{column} != OLD.{column}." if changed else f"Test .{column} itself.",
        )


def _json(c: Context, row: Value) -> Value:
    return Value(types.JSON.but(nil=row.type.nil), convert(c, row, types.JSON).slots)


@ROWS.python("to_h to_hash attributes", "()")
def _to_h(c: Context, call: Send) -> Value:
    return _json(c, call.receiver)


ROWS.ruby("inspect", "()", "to_h.inspect")
ROWS.ruby("respond_to? has_attribute?", "(String|Symbol name)", "to_h.key?(name.to_s)")
ROWS.ruby("blank?", "()", "false")


@ROWS.python("[]=", "(String|Symbol name, Any value)")
def _write_computed(c: Context, call: Send) -> Value:
    row, (name, value) = call.receiver, call.args
    if row.kind == Kind.ROW:
        raise c.refuse(
            "cannot assign a field of a query's row by a computed name",
            hint="Change the Hash that to_h gives, or state the row's type: row #:: orders",
        )
    item = convert(c, value, types.JSON).expr
    with mutating(c, row, stores=[(sharing.ANY, value)], displaces=sharing.ANY) as target:
        c.assign(target.expr, build.helper("row_put", target.expr, name.expr, item))
    return value


@ROWS.python("__spread values to_a deconstruct", "()", nil=True)
def _values(c: Context, call: Send) -> Value:
    row, names = call.receiver, _names(call.receiver.type)
    if names is None:
        raise c.refuse(
            "the columns of this row are not known at CREATE",
            sqlstate=diagnostics.UNKNOWN_TYPE,
            hint="Read its fields by name, or list the columns in the SELECT.",
        )
    if call.name != "__spread":
        row = _present(c, row, call.name)
        if row.kind != Kind.ROW or rows.has_whole(row.type):
            rows.check_columns(c, _json(c, row).expr, names)
    return tuple_of(*(descend(c, row, _step(c, call, name)) for name in names))


@ROWS.python("to_s", "()")
def _to_s(c: Context, call: Send) -> Value:
    row = rows.listed(c, call.receiver)
    record = ir.Form("ROW", row.slots[:-1]) if row.kind == Kind.ROW else row.expr
    return scalar(types.STRING, build.helper("printed", record))


@ROWS.python("==", "(Any other)", nil=True)
def _equal(c: Context, call: Send) -> Value:
    row, other = call.receiver, call.args[0]
    if other.kind == Kind.NIL:
        return dispatch.send(c, row, "nil?")
    if other.kind not in (*types.ROWS, Kind.UNTYPED):
        return boolean(build.both(is_nil(row), is_nil(other)))
    return boolean(ir.Op("IS NOT DISTINCT FROM", _json(c, row).expr, _json(c, other).expr))


@converts("OpenRow", "Json")
def _open_to_json(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    json = build.typed(build.helper("as_jsonb", value.expr))
    return (json,) if value.type.sql else unless_nil(value, (json,))


@converts("OpenRow Json Hash", "Composite")
def _by_name(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    """A row is converted by its columns' names, and a name that the type lacks raises."""
    if (row := records.as_row(c, value)) is not value:
        return convert(c, row, to).slots
    json = convert(c, value, types.JSON).expr
    return (build.helper("row_from_json", build.null(to.sql), json, type=to.sql),)


@converts("Composite", "Composite")
def _between_types(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...] | None:
    if not set(_names(value.type) or ()) <= set(_names(to) or ()):
        return None
    return _by_name(c, value, to)


@converts("Row OpenRow", "Integer Float BigDecimal String Boolean Date Time")
def _never_a_scalar(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    names = _names(value.type)
    raise c.refuse(
        f"cannot use a row as {to.class_name}",
        sqlstate=diagnostics.TYPE_MISMATCH,
        hint=f"Read its column, as in row.{names[0] if names else 'id'}, or use fetch_value.",
    )

"""What a function gives back: `return`, `emit`, and the OUT parameters."""

from __future__ import annotations

from functools import partial
from typing import NoReturn

from plx_py import diagnostics, ir, types
from plx_py.catalog import Parameter, SqlType
from plx_py.ir import build
from plx_py.lowering import database
from plx_py.lowering.control import operands, variables
from plx_py.lowering.objects import boundary, rows
from plx_py.lowering.state.blocks import Native
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import unless_nil
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.tables import macro
from plx_py.lowering.state.values import NIL, Value, literal, members, symbol, tuple_of
from plx_py.lowering.walk import assignment, inline
from plx_py.syntax import ast, mentions
from plx_py.types import Kind
from plx_py.types.sql_mapping import ruby_type

OUTPUTS_APART: Fact[()] = Fact()
"""The OUT parameters cannot double as their variables."""
_EMITTING = ("emit", "return_next", "return_query")
_BUILDING = (
    "map flat_map filter_map collect select filter reject sort sort_by uniq to_a query".split()
)
_SINGLE = (
    *types.NUMBERS,
    *types.ROWS,
    Kind.STRING,
    Kind.SYMBOL,
    Kind.BOOLEAN,
    Kind.DATE,
    Kind.TIME,
)
OUTPUT_MODES = ("out", "inout", "table")


def outputs(c: Context) -> list[tuple[Parameter, ir.Var, Variable]]:
    unit = c.unit
    every = zip(unit.signature.parameters, unit.parameters, unit.variables, strict=True)
    return [found for found in every if found[0].mode in OUTPUT_MODES]


def gives_last_value(c: Context) -> bool:
    """Whether the last expression is the result."""
    signature = c.unit.signature
    if signature.returns_set:
        return not c.mentions(*_EMITTING)
    nothing = signature.returns.builtin in ("void", "event_trigger")
    return (
        signature.kind == "function"
        and not nothing
        and not c.facts.knows(assignment.ASSIGNS_OUTPUTS)
    )


def warn_if_dropped(c: Context) -> None:
    """Called after a body whose last expression is not its result."""
    signature = c.unit.signature
    for node in mentions.results(c.unit.program.body) if signature.kind == "function" else ():
        variable = c.frame.scope.find(node.name) if isinstance(node, ast.Local) else None
        state = c.env.get(variable) if variable and not variable.output else None
        kinds = {each.root().type.kind for each in state.defs} if state else set()
        name = node.name if isinstance(node, ast.Call) else ""
        if signature.returns_set:
            emits = not mentions.names(node).isdisjoint((*_EMITTING, "perform", "execute"))
            built = (isinstance(node, ast.Array) and node.items) or (
                name in _BUILDING and not emits
            )
            if built or kinds & {Kind.ARRAY, Kind.TUPLE, Kind.SHARED_ARRAY}:
                hint = "In a body that emits, only emit adds rows: .each { |item| emit item }"
                c.warn("this collection is not part of the result", node, hint)
        elif outputs(c) and (
            isinstance(node, ast.Hash)
            or name in ("fetch_one", "fetch_one!")
            or kinds & {Kind.HASH, Kind.SHAPE, Kind.SHARED_HASH, *types.ROWS}
        ):
            hint = "Write return before it, or assign every OUT parameter by name."
            c.warn("this is not the result, since an OUT parameter is assigned", node, hint)


def finish(c: Context, value: Value | None) -> NoReturn:
    """`return value`, or with None a `return` that gives none."""
    signature = c.unit.signature
    result = None
    if signature.returns_set:
        if not c.mentions(*_EMITTING):
            _emit_each(c, value or NIL)
        elif value is not None and value.kind != Kind.NIL and not _is_empty(value):
            raise c.refuse(
                "a function that emits its rows cannot also return a value",
                sqlstate=diagnostics.TYPE_MISMATCH,
                hint="Add each row with emit, as in: items.each { |item| emit item }",
            )
    elif outputs(c):
        _set_outputs(c, value)
    elif signature.returns.builtin == "trigger":
        result = database.trigger_result(c, value or NIL)
    elif signature.returns.builtin in ("void", "event_trigger") or signature.kind != "function":
        c.discard(value or NIL)
    else:
        result = _as_result(c, value or NIL, signature.returns)
    c.stop(ir.Return(c.line, result))


def _as_result(c: Context, value: Value, type: SqlType) -> ir.Expr:
    if value.type.indirect and type.builtin == "record":
        value = boundary.plain(c, value)
    if (whole := database.whole_row(c, value, type)) is not None:
        return whole
    if type.builtin == "record" and value.kind in (Kind.TUPLE, Kind.ROW, Kind.SHAPE):
        value = rows.listed(c, c.settle(value))
        fields = tuple(boundary.natural_sql(c, part)[0] for part in members(c, value))
        return unless_nil(value, (ir.Form("ROW", fields),))[0]
    try:
        return boundary.to_sql(c, value, type)
    except diagnostics.Diagnostic as error:
        if error.sqlstate == diagnostics.TYPE_MISMATCH and error.detail is None:
            error.detail = f"The function returns {type.sql.removeprefix('pg_catalog.')}."
            if value.kind == Kind.SYMBOL and value.literal in c.derived(mentions.defined_methods):
                error.hint = "The body ends with a def, which only defines the method. Call it."
        raise


def _set_outputs(c: Context, value: Value | None) -> None:
    """Fill the OUT parameters from a value, or else from the variables of their names."""
    columns = outputs(c)
    if value is None:
        parts = [variables.read(c, variable) for _, _, variable in columns]
    elif len(columns) == 1 and not _is_row_for(value, columns[0][0]):
        parts = [value]
    else:
        parts = _spread(c, c.settle(value), [parameter.name for parameter, _, _ in columns])
    results = operands.in_order(
        c,
        (
            partial(_output, c, part, column[0].type)
            for part, column in zip(parts, columns, strict=True)
        ),
    )
    c.assign_all([ir.Ref(var) for _, var, _ in columns], [result.expr for result in results])


def _output(c: Context, value: Value, type: SqlType) -> Value:
    sql = types.UNTYPED_SQL if type.kind == "pseudo" else type.sql
    return Value(types.make(Kind.OTHER, sql), (boundary.to_sql(c, value, type),))


def _is_row_for(value: Value, column: Parameter) -> bool:
    return value.kind in (Kind.ROW, Kind.OPEN_ROW) and ruby_type(column.type).kind not in (
        Kind.COMPOSITE,
        Kind.JSON,
    )


def _spread(c: Context, value: Value, names: list[str]) -> list[Value]:
    value = database.as_row(c, c.settle(boundary.plain(c, value)) if value.type.indirect else value)
    if value.kind in (Kind.TUPLE, Kind.ROW, Kind.SHAPE):
        return [part or NIL for part in boundary.by_name(c, value, names, "the result")]
    if value.kind in (Kind.HASH, Kind.JSON, Kind.OPEN_ROW, Kind.COMPOSITE):
        key = (
            symbol
            if value.kind == Kind.HASH and value.type.args[0].kind == Kind.SYMBOL
            else literal
        )
        source = "row&.[](key)"
        return [c.settle(inline.ruby(c, source, {"row": value, "key": key(n)})) for n in names]
    if value.kind in (Kind.ARRAY, Kind.NIL):
        if value.kind == Kind.ARRAY:
            size = ir.Op(
                "<>", build.builtin("cardinality", value.slots[0]), build.integer(len(names))
            )
            c.fail_if(size, "ArgumentError", f"the result needs {len(names)} values")
        return assignment.destructure(c, value, len(names), None)
    raise c.refuse(
        f"the result has {len(names)} columns, but this gives one value",
        sqlstate=diagnostics.TYPE_MISMATCH,
        hint=f"Give them in order, or assign them by name: {', '.join(filter(None, names))}.",
    )


@macro("emit return_next")
def _emit(c: Context, node: ast.Call, void: bool) -> Value:
    check_returns_set(c, node.name)
    args = operands.lower_all(c, node.args)
    emit(c, args[0] if len(args) == 1 else tuple_of(*args) if args else None)
    return NIL


def _is_empty(value: Value) -> bool:
    return value.kind == Kind.ARRAY and value.type.element is types.NEVER


def _emit_each(c: Context, value: Value) -> None:
    """The rows of a body that never emits are the elements of its value."""
    if any(each.kind in _SINGLE for each in types.members(value.type)):
        c.discard(value)
        hint = "Give an Array of the rows, or add each with emit."
        c.warn("this function returns an empty set here", None, hint)
        return

    def add(*items: Value) -> Value:
        emit(c, items[0] if len(items) == 1 else tuple_of(*items))
        return NIL

    inline.ruby(c, "rows&.each { |row| yield row }", {"rows": value}, Native(add), void=True)


def check_returns_set(c: Context, name: str) -> None:
    if not c.unit.signature.returns_set:
        raise c.refuse(
            f"{name} is only allowed in a set-returning function",
            sqlstate=diagnostics.INVALID_DEFINITION,
            hint="Declare it RETURNS SETOF ... or RETURNS TABLE(...).",
        )


def emit(c: Context, value: Value | None) -> None:
    """Add a row to the result; with None, the one that the OUT parameters hold."""
    if outputs(c):
        _emit_outputs(c, value)
    elif value is None:
        raise c.refuse("emit needs a value", sqlstate=diagnostics.SYNTAX_ERROR)
    else:
        c.emit(ir.ReturnNext(c.line, _as_result(c, value, c.unit.signature.returns)))


def _emit_outputs(c: Context, value: Value | None) -> None:
    if value is not None:
        # A row that is given whole must leave the columns' variables as they are.
        c.facts.learn(OUTPUTS_APART)
    _set_outputs(c, value)
    c.emit(ir.ReturnNext(c.line, None))

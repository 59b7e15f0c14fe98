"""Calls of SQL functions and procedures. The server resolves them, as it will at each call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plx_py import diagnostics, ir, types
from plx_py.catalog import Parameter, ServerError, Signature, SqlType
from plx_py.ir import build
from plx_py.ir.functions import VOLATILITIES
from plx_py.ir.quoting import quote_ident
from plx_py.lowering.control import operands
from plx_py.lowering.database import binding, commands, deferred, records, streams
from plx_py.lowering.database.arguments import Operand, as_type, operand_of, unquoted
from plx_py.lowering.database.runnable import Runnable
from plx_py.lowering.objects import boundary
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.flow import Scope
from plx_py.lowering.state.tables import MACROS, table
from plx_py.lowering.state.values import NIL, Value, compound, scalar
from plx_py.lowering.walk.hints import hint_for
from plx_py.queries import Items, Slot, Word
from plx_py.queries.parameters import Resolved, resolve
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.sql_mapping import base_of

_FORMS = ("coalesce", "nullif", "greatest", "least")
_SYNONYMS = {"current_role": "current_user", "current_catalog": "current_database", "trim": "btrim"}
_CLOCKS = {
    "current_timestamp": ir.TIMESTAMPTZ,
    "current_date": ir.DATE,
    "localtimestamp": ir.TIMESTAMP,
    "current_time": "time with time zone",
    "localtime": "time without time zone",
}
_PRINTERS = ("concat", "concat_ws", "format", "quote_literal", "quote_nullable")
"""These print a value of any type, and would leave a JSON String its quotes."""
_UNWARNED = ("now", "clock_timestamp", "random", "gen_random_uuid", *_PRINTERS)
"""The first have a warning of their own, and the others are not IMMUTABLE only for some types."""
_INPUTS = ("in", "inout", "variadic")


@dataclass
class _Call:
    """`names` go with the last values; with `variadic`, the last is an Array that was splatted."""

    node: ast.Call
    schema: str | None
    name: str
    values: list[Value]
    names: tuple[str, ...] = ()
    variadic: bool = False
    found_in: str | None = None

    @property
    def spelling(self) -> str:
        if self.name in _FORMS and self.schema is None:
            return self.name
        parts = (self.schema or self.found_in, self.name)
        return ".".join(quote_ident(part) for part in parts if part)

    @property
    def word(self) -> Word:
        return Word(f" {self.spelling}", self.node.at, self.name)

    def items(self, head: str, count: int) -> Items:
        """The statement that makes the call, with a slot for each of `count` arguments."""
        at = self.node.at
        items: list[Word | Slot] = [Word(head, at), self.word, Word("(", at)]
        for number in range(count):
            items += [Word(self.prefix(number), at), Slot("value", (), at, argument=True)]
        return (*items, Word(")", at))

    def prefix(self, number: int) -> str:
        """What is written before an argument."""
        named = number - len(self.values) + len(self.names)
        last = self.variadic and number == len(self.values) - 1
        name = f"{quote_ident(self.names[named])} => " if named >= 0 else ""
        return ", " * (number > 0) + "VARIADIC " * last + name

    def parameter(self, routine: Signature, number: int) -> Parameter | None:
        inputs = [p for p in routine.parameters if p.mode in _INPUTS]
        named = number - len(self.values) + len(self.names)
        if named >= 0:
            return next((p for p in inputs if p.name == self.names[named]), None)
        return (
            inputs[number] if number < len(inputs) and inputs[number].mode != "variadic" else None
        )

    def may_mean(self, routine: Signature) -> bool:
        inputs = [p for p in routine.parameters if p.mode in _INPUTS]
        endless = bool(inputs) and inputs[-1].mode == "variadic"
        count = len(self.values)
        return len(inputs) - routine.defaults <= count and (endless or count <= len(inputs))


def _lowered(
    c: Context, node: ast.Call, schema: str | None, name: str, args: Sequence[ast.Node]
) -> _Call:
    nodes = list(args)
    call = _Call(node, schema, name, [])
    last = nodes[-1] if nodes else None
    if isinstance(last, ast.Splat) and last.value:
        nodes[-1], call.variadic = last.value, True
    elif isinstance(last, ast.Hash) and not last.braces:
        keys = [_keyword(key) for key, _ in last.pairs]
        declared = {
            p.name for routine in c.catalog.routines(schema, name) for p in routine.parameters
        }
        takes_json = any(
            base_of(p.type).builtin in ("json", "jsonb", "anyelement")
            for routine in c.catalog.routines(schema, name)
            for p in routine.parameters
        )
        if all(keys) and (declared.issuperset(keys) or not takes_json):
            nodes[-1:], call.names = [value for _, value in last.pairs], tuple(keys)
    call.values = operands.lower_all(c, nodes)
    return call


def _keyword(key: ast.Node | None) -> str:
    text = key.parts[0] if isinstance(key, ast.Sym) and len(key.parts) == 1 else None
    return text.value if isinstance(text, ast.Text) else ""


def call(c: Context, node: ast.Call, schema: str | None, void: bool) -> Value:
    name = node.name if schema else _SYNONYMS.get(node.name, node.name)
    if schema is None and name in _CLOCKS and not node.args:
        now = build.builtin("now", type=ir.TIMESTAMPTZ)
        type = c.catalog.type_named(_CLOCKS[name]).type
        value = boundary.from_sql(
            now if type.sql == ir.TIMESTAMPTZ else ir.Cast(now, type.sql), type
        )
        return value.but(value.type.not_nil)
    if schema is None and name.lower() in _FORMS and node.args:
        return _form(c, _lowered(c, node, None, name.lower(), node.args))
    name, routines = _routines(
        c, node, schema, name, "function", not (node.block or hint_for(name))
    )
    if node.block is not None:
        raise c.refuse(f'the SQL function "{name}" takes no block', node.at)
    written = _lowered(c, node, schema, name, node.args)
    likely = [routine for routine in routines if written.may_mean(routine)]
    if c.unit.defers_calls and not _resolves(c, written, likely):
        return _deferred(c, written, "function", void)
    return _function(c, written, likely or routines, void)


def _resolves(c: Context, call: _Call, routines: list[Signature]) -> bool:
    """Whether one of the functions takes these arguments. If not, an overload may yet come."""
    if not routines:
        return False
    given: list[Operand] = []
    c.statements(lambda: given.extend(_operands(c, replace(call), routines)))  # Only for the types.
    try:
        resolve(c.catalog, call.items("SELECT", len(given)), [each.argument for each in given])
    except ServerError as error:
        untyped = any(operand.is_untyped for operand in given)
        return untyped or error.sqlstate != diagnostics.UNDEFINED_METHOD
    return True


def _deferred(c: Context, call: _Call, kind: str, void: bool) -> Value:
    if call.schema is None and binding.binds(c):
        call.found_in = binding.expected_schema(c)
    c.warn(
        f"no {kind} {call.spelling} takes this call yet",
        call.node.at,
        "Create it before the first call. Recompiling then makes the call faster.",
    )
    arguments = [(call.prefix(n), c.settle(value)) for n, value in enumerate(call.values)]
    if void:
        keyword = "CALL" if kind == "procedure" else "SELECT"
        return deferred.run(c, keyword, call.spelling, arguments)
    return deferred.value(c, call.spelling, arguments)


def _routines(
    c: Context, node: ast.Call, schema: str | None, name: str, kind: str, may_defer: bool
) -> tuple[str, list[Signature]]:
    """The name as the server spells it, and the routines of this kind that have it.

    There are none only for a call that is left for run time.
    """
    if not c.frame.scope.library and not c.catalog.routines(schema, name):
        name = name.lower() if c.catalog.routines(schema, name.lower()) else name
    every = () if c.frame.scope.library else c.catalog.routines(schema, name)
    if routines := [routine for routine in every if routine.kind == kind]:
        return name, routines
    if not every:
        if may_defer and c.unit.defers_calls and not c.point.frame.scope.library:
            return name, []
        raise _undefined(c, node, schema, name, kind)
    hints = {"procedure": f'Write call("{name}", ...).', "function": f"Write {name}(...)."}
    actual = f"a {every[0].kind}" if every[0].kind in hints else "an aggregate"
    raise c.refuse(
        f'"{name}" is not a {kind} but {actual}',
        node.at,
        sqlstate="42809",
        hint=hints.get(
            every[0].kind, f"Use it in a query, or call Ruby's own, as in [a, b].{name}."
        ),
    )


def _undefined(c: Context, node: ast.Call, schema: str | None, name: str, kind: str) -> Exception:
    known: list[str] = []
    if schema is None:
        scope: Scope | None = c.frame.scope
        while scope is not None:
            known += scope.variables
            scope = scope.parent
        known += (*c.methods, *MACROS, *table("Kernel").entries)
    known = [each for each in known if each[0] not in "_%$"]
    hint = (
        (None if schema else hint_for(name))
        or diagnostics.did_you_mean(name, known)
        or diagnostics.did_you_mean(name, c.catalog.routine_names(schema))
    )
    bare = schema is None and not node.args and not node.parens
    what = "local variable or method" if bare else "method or SQL function"
    qualified = f"{schema}.{name}" if schema else name
    return c.refuse(
        f'undefined {kind if kind == "procedure" else what} "{qualified}"',
        node.at,
        sqlstate=diagnostics.UNDEFINED_NAME if bare else diagnostics.UNDEFINED_METHOD,
        hint=hint or (None if bare else f"Create the {kind} first."),
    )


def _operands(c: Context, call: _Call, routines: Sequence[Signature]) -> list[Operand]:
    """An Integer goes in as the narrowest integer type that is the widest on offer."""
    found = []
    if any(len(value.slots) > 1 or not value.type.sql for value in call.values):
        call.values = [v if v.kind == Kind.ROW else c.settle(v) for v in call.values]
    for number, value in enumerate(call.values):
        parameters = [call.parameter(routine, number) for routine in routines]
        offered = {base_of(p.type).sql: base_of(p.type) for p in parameters if p}
        only = next(iter(offered.values())) if len(offered) == 1 and all(parameters) else None
        if only and _needs_converting(value, only):
            found.append(Operand(boundary.to_sql(c, value, only), only.sql, "Other"))
            continue
        record = value.kind == Kind.ROW and ir.RECORD in offered and records.record_of(c, value)
        operand = Operand(record[0], ir.TEXT, "OpenRow", True) if record else operand_of(c, value)
        if operand.type == ir.BIGINT and ir.INTEGER in offered and ir.BIGINT not in offered:
            operand = Operand(build.cast(operand.expr, ir.INTEGER), ir.INTEGER, "Integer")
        elif operand.kind == Kind.JSON and call.name in _PRINTERS and _is_builtin(routines):
            operand = Operand(unquoted(operand.expr), ir.TEXT, "String")
        elif operand.kind == Kind.JSON and offered.keys() & {ir.JSONB, "pg_catalog.anyelement"}:
            operand = operand._replace(adapts=False)
        found.append(operand)
    return found


def _is_builtin(routines: Sequence[Signature]) -> bool:
    return all(routine.schema == "pg_catalog" for routine in routines)


def _needs_converting(value: Value, parameter: SqlType) -> bool:
    """Whether Ruby's conversion must be used, as the server has none."""
    if parameter.sql == ir.JSONB and value.kind in (Kind.BOOLEAN, *types.NUMBERS):
        return True
    return parameter.kind != "pseudo" and value.kind in (
        Kind.UNTYPED,
        Kind.SHAPE,
        Kind.HASH,
        *types.ROWS,
    )


def _resolved(
    c: Context, call: _Call, given: Sequence[Operand], head: str, routines: Sequence[Signature] = ()
) -> Resolved:
    at = call.node.at
    try:
        arguments = [operand.argument for operand in given]
        return resolve(c.catalog, call.items(head, len(given)), arguments)
    except ServerError as error:
        message, hint = error.message, error.hint
        if error.sqlstate == diagnostics.UNDEFINED_METHOD and routines:
            classes = (call.prefix(n) + v.type.class_name for n, v in enumerate(call.values))
            message = f'the SQL {routines[0].kind} "{call.name}" does not take ({"".join(classes)})'
            hint = f"It takes {' or '.join(map(_described, routines[:6]))}."
        raise c.refuse(message, at, sqlstate=error.sqlstate, hint=hint) from None


def _described(routine: Signature) -> str:
    inputs = (p for p in routine.parameters if p.mode in _INPUTS)
    spelled = (f"{p.name} {p.type.sql.removeprefix('pg_catalog.')}".strip() for p in inputs)
    return f"({', '.join(spelled)})"


def _arguments(c: Context, given: Sequence[Operand], resolved: Resolved) -> tuple[ir.Expr, ...]:
    return tuple(
        as_type(c, operand, type) for operand, type in zip(given, resolved.types, strict=True)
    )


def _unresolved(given: Sequence[Operand]) -> tuple[ir.Expr, ...]:
    """Arguments for the server to resolve at the first call, when it knows the untyped ones."""
    return tuple(
        ir.Lit(o.expr.value, None) if o.adapts and isinstance(o.expr, ir.Lit) else o.expr
        for o in given
    )


def _form(c: Context, call: _Call) -> Value:
    call.values = [c.settle(value) for value in call.values]
    given = [operand_of(c, value) for value in call.values]
    if any(operand.is_untyped for operand in given):
        return scalar(types.UNTYPED, ir.Form(call.name.upper(), _unresolved(given)))
    if {operand.kind for operand in given} <= {Kind.JSON, Kind.NIL}:
        given = [operand._replace(adapts=operand.kind == Kind.NIL) for operand in given]
    resolved = _resolved(c, call, given, "SELECT")
    assert resolved.columns
    form = ir.Form(call.name.upper(), _arguments(c, given, resolved))
    return boundary.from_sql(form, resolved.columns[0].type)


def _function(c: Context, call: _Call, routines: list[Signature], void: bool) -> Value:
    given = _operands(c, call, routines)
    volatility = max((routine.volatility for routine in routines), key=VOLATILITIES.index)
    expr = ir.Call(call.schema, call.name, (), call.names, volatility, call.variadic)
    type: SqlType | None
    resolved = None
    if any(operand.is_untyped for operand in given):
        expr = replace(expr, args=_unresolved(given))
        results = {routine.returns for routine in routines}
        type = results.pop() if len(results) == 1 else None
        type = None if type and type.kind == "pseudo" and type.builtin != "void" else type
    else:
        resolved = _resolved(c, call, given, "SELECT", routines)
        assert resolved.columns
        type = resolved.columns[0].type
        expr = replace(expr, args=_arguments(c, given, resolved), type=type.sql)
    if call.schema is None and binding.binds(c):
        items, callees = call.items("SELECT", len(given)), binding.callees_of(c, given, resolved)
        call.found_in = binding.schema_of(c, call.word, routines, items, callees)
        expr = replace(expr, found_in=call.found_in)
    if resolved:
        routines = [r for r in routines if r.returns == type] or routines
    if all(r.volatility != "immutable" for r in routines) and call.name not in _UNWARNED:
        binding.note_read(
            c, f"{call.name}, which is {routines[0].volatility.upper()}", call.node.at
        )
    if any(routine.returns_set for routine in routines) or (type and type.builtin == "record"):
        return _rows(c, call, given, expr, type, routines[0])
    if type and type.builtin == "void":
        c.emit(ir.Perform(c.line, expr))
        return NIL
    if type is None:
        value = scalar(types.UNTYPED, expr)
    else:
        value = boundary.from_sql(
            expr, type, column=routines[0].schema != "pg_catalog" and not void
        )
        if (
            routines[0].schema == "pg_catalog"
            and not given
            and call.name in ("now", "clock_timestamp", "random")
        ):
            value = value.but(value.type.not_nil)
    return value if volatility == "immutable" else c.snapshot(value)


def _rows(
    c: Context,
    call: _Call,
    given: Sequence[Operand],
    expr: ir.Call,
    type: SqlType | None,
    routine: Signature,
) -> Value:
    """A set, or a row of OUT parameters, read as a query."""
    if type is None:
        raise c.refuse(
            f'the rows of "{call.name}" depend on a value whose type is not known',
            sqlstate=diagnostics.UNKNOWN_TYPE,
            hint="Convert the argument, as with .to_i, or state the row's type: NEW #:: orders",
        )
    columns = _resolved(c, call, given, "SELECT * FROM").columns or ()
    parts: list[str | ir.Expr] = [f"SELECT * FROM {call.spelling}("]
    for number, argument in enumerate(expr.args):
        parts += [call.prefix(number), argument]
    query = ir.Sql((*parts, ")"), tuple((each.name, each.type.sql) for each in columns))
    runnable = Runnable(query, None, tuple((each.name, each) for each in columns))
    if not routine.returns_set:
        return commands.first_row(c, runnable, strict=True, counted=False)
    scalars = base_of(type).kind != "composite" and type.builtin != "record"
    return streams.stream(c, runnable, scalars=scalars, counted=False)


def call_procedure(c: Context, node: ast.Call, void: bool) -> Value:
    """`call("name", *inputs)`, which gives its one OUT parameter, or a row of several."""
    spelled = c.lower(node.args[0]).literal if node.args else None
    if not isinstance(spelled, str):
        raise c.refuse(
            "call needs the procedure's name as a literal",
            hint='For a computed name, write perform("CALL #{name}(#{argument})").',
        )
    schema, _, name = (part.strip('"') for part in spelled.rpartition("."))
    name, routines = _routines(c, node, schema or None, name, "procedure", void)
    call = _lowered(c, node, schema or None, name, node.args[1:])
    if c.unit.defers_calls and void and not any(call.may_mean(each) for each in routines):
        return _deferred(c, call, "procedure", void)
    call.values = [c.settle(value) for value in call.values]
    routines = [routine for routine in routines if call.may_mean(routine)] or routines
    given = _operands(c, call, routines)
    _add_outputs(call, given, routines[0])
    resolved = _resolved(c, call, given, "CALL", routines)
    arguments = list(_arguments(c, given, resolved))
    outputs = _output_variables(c, call, arguments, resolved, routines[0])
    parts: list[str | ir.Expr] = [f"CALL {call.spelling}("]
    for number, argument in enumerate(arguments):
        parts += [call.prefix(number), argument]
    c.facts.learn(streams.COMMITS)
    c.emit(ir.Command(c.line, ir.Sql((*parts, ")")), tuple(var for var, _ in outputs)))
    values = [boundary.from_sql(ir.Ref(var), type) for var, type in outputs]
    if len(values) < 2:
        return values[0] if values else NIL
    names = tuple(var.name for var, _ in outputs)
    return compound(types.row(names, tuple(value.type for value in values)), values)


def _add_outputs(call: _Call, given: list[Operand], routine: Signature) -> None:
    """CALL wants an argument for each OUT parameter, and for an INOUT one that has a default."""
    named = set(call.names)
    for number, parameter in enumerate(routine.parameters):
        positional = len(given) - len(call.names)
        left_out = parameter.mode == "inout" and number >= positional
        if (parameter.mode == "out" or left_out) and parameter.name not in named:
            if parameter.mode == "out" and len(given) >= len(routine.parameters):
                continue
            place = number if number <= positional else len(given)
            call.names += (parameter.name,) * (number > positional)
            call.values.insert(place, NIL)
            given.insert(place, Operand(ir.Lit(None, None), ir.TEXT, "Nil", True))


def _output_variables(
    c: Context, call: _Call, arguments: list[ir.Expr], resolved: Resolved, routine: Signature
) -> list[tuple[ir.Var, SqlType]]:
    """Put a variable in the place of each argument that the procedure assigns."""
    outputs = []
    positional = len(arguments) - len(call.names)
    for number, parameter in enumerate(routine.parameters):
        if parameter.mode in ("out", "inout"):
            if number >= positional:
                number = positional + call.names.index(parameter.name)
            type = base_of(
                resolved.types[number] if parameter.type.kind == "pseudo" else parameter.type
            )
            var = ir.Var(parameter.name or f"column{number + 1}", type.sql)
            c.assign(ir.Ref(var), arguments[number])
            arguments[number] = ir.Ref(var)
            outputs.append((var, type))
    return outputs

"""From the arguments of `query` and its like to statements that plpgsql can run."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.lowering.database import binding, literals, taint
from plx_py.lowering.database.arguments import (
    operand_of,
    unquoted,
    with_own_type,
)
from plx_py.lowering.database.binds import Binds, lower_binds
from plx_py.lowering.database.literals import Literal
from plx_py.lowering.database.placeholders import RUNS_DDL, Placeholders
from plx_py.lowering.database.runnable import Runnable
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import dispatch
from plx_py.queries import Hole, Statement
from plx_py.queries.statements import read_statements
from plx_py.syntax import ast
from plx_py.types import Kind

_STATEMENTS: Memo[Hashable, tuple[Statement, ...]] = Memo()


def one_statement(c: Context, call: ast.Call) -> Runnable:
    """The statement of a call that reads rows."""
    first, *others = all_statements(c, call)
    if others:
        raise c.refuse(
            f"{call.name} takes one SQL statement",
            call.args[0],
            sqlstate=diagnostics.SYNTAX_ERROR,
            hint="Run the others with perform.",
        )
    if not first.returns_rows:
        raise c.refuse(
            f"{call.name} needs a statement that returns rows",
            call.args[0],
            sqlstate=diagnostics.SYNTAX_ERROR,
            hint="Add RETURNING, or run it with perform, which gives the number of rows.",
        )
    return first


def all_statements(c: Context, call: ast.Call, *, bare_call: bool = False) -> list[Runnable]:
    if not call.args or isinstance(call.args[0], ast.Splat):
        raise c.refuse(
            f"{call.name} takes SQL, and then a value for each of $1, $2 and so on",
            sqlstate=diagnostics.UNDEFINED_METHOD,
        )
    node, *rest = call.args
    if literal := literals.find(c, node):
        kept, binds = lower_binds(c, rest, literal.operands)
        return _from_literal(c, Literal(literal.parts, tuple(kept)), binds, call, bare_call)
    (text,), binds = lower_binds(c, rest, [c.lower(node)])
    if not isinstance(text.literal, str):
        return [_computed(c, node, text, binds)]
    try:
        spelled = Literal((ast.Text(node.start, node.end, text.literal),), ())
        return _from_literal(c, spelled, binds, call, bare_call)
    except diagnostics.Diagnostic as refusal:
        refusal.position = node.start  # The text is written elsewhere.
        raise


def assigned(c: Context, node: ast.Assign) -> Value:
    """The value of `sql = "..."`, for a local that is run as SQL."""

    def spell_out(literal: Literal) -> ir.Expr:
        pieces: list[ir.Expr] = []
        for statement in read_statements(literal.parts, (), node.value.start, bare_call=True):
            whole = replace(statement, takes_parameters=False, stand_in=None)
            query = Placeholders(c, whole, literal.operands).fill().query
            assert isinstance(query, ir.Dynamic)
            pieces += [build.text("; "), query.text]
        return concatenation(pieces[1:])

    return literals.assign(c, node, spell_out)


def _computed(c: Context, node: ast.Node, text: Value, binds: Binds) -> Runnable:
    if not literals.is_spelled_out(c, node) and (source := taint.unquoted_source(c, node)):
        c.warn(
            "text from a parameter or a row can become SQL here",
            source,
            "Write the SQL as one literal, bind the value as $1, or pass it through "
            "quote_literal, quote_ident or raw.",
        )
    text = convert(c, text, types.STRING)
    text = dispatch.not_nil(c, text, "TypeError", "no implicit conversion of nil into String")
    sql = c.settle(text).expr
    binds.check_named(c, sql)
    using = (_computed_bind(c, value) for value, _ in binds.spread(c, (), open_ended=True))
    return Runnable(ir.Dynamic(sql, tuple(using)))


def _computed_bind(c: Context, value: Value) -> ir.Expr:
    """A bind whose place CREATE cannot see, so that it keeps its own type."""
    operand = operand_of(c, value)
    mixed = operand.kind == Kind.JSON and value.type.mixed
    return unquoted(operand.expr) if mixed else with_own_type(operand)


def _from_literal(
    c: Context, literal: Literal, binds: Binds, call: ast.Call, bare_call: bool
) -> list[Runnable]:
    raws = [part for part in literal.parts if isinstance(part, Hole) and part.wrapper == "raw"]
    texts = [part.value for part in literal.parts if isinstance(part, ast.Text)]
    bound = binds.spread(c, texts, open_ended=bool(raws))
    holes = tuple(
        literals.hole_for(len(literal.operands) + number, position, value)
        for number, (value, position) in enumerate(bound)
    )
    key = (call, literal.parts, holes)
    statements = c.memo(_STATEMENTS).get(key)
    if statements is None:
        position = call.args[0].start
        statements = read_statements(literal.parts, holes, position, bare_call=bare_call)
        c.memo(_STATEMENTS)[key] = statements
    values = [*literal.operands, *(value for value, _ in bound)]
    for statement in statements:
        for what in statement.reads:
            binding.note_read(c, what, call.args[0].start)
        for warning in statement.warnings:
            c.warn(warning.message, warning.position, warning.hint or "")
        if statement.kind == "transaction":
            raise c.refuse(
                "a transaction cannot be controlled through SQL here",
                call.args[0],
                hint="In a procedure, call commit or rollback. A savepoint is begin ... rescue.",
            )
        if statement.keyword in ("CREATE", "ALTER", "DROP"):
            c.facts.learn(RUNS_DDL, statement.keyword)
    numbered = tuple(_computed_bind(c, value) for value, _ in bound) if raws else ()
    runnable = [Placeholders(c, statement, values, numbered).fill() for statement in statements]
    if raws and binds.rest:
        spliced = [literal.operands[p.operand] for p in raws]
        pieces = [dispatch.send(c, value, "to_s").expr for value in spliced]
        binds.check_named(c, concatenation([*map(build.text, texts), *pieces]))
    return runnable

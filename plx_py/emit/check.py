"""The check of printed code with PostgreSQL's own parser, before a server sees it."""

from __future__ import annotations

from pglast.parser import ParseError, parse_plpgsql_json

from plx_py import ir
from plx_py.catalog import Signature
from plx_py.diagnostics import TOO_COMPLEX, Diagnostic
from plx_py.emit.printer import print_aligned
from plx_py.ir import traverse
from plx_py.ir.expr_types import BUILT_IN, element_of
from plx_py.ir.quoting import quote_ident

_INTERNAL_ERROR = "XX000"
_SPECIAL_RESULTS = ("void", "trigger", "event_trigger")


def check(function: ir.Function, code: str, signature: Signature) -> None:
    """Raise an internal error unless `code`, which is `function` printed, parses."""
    rows: set[ir.Var] = set()
    declared = {ir.RECORD}
    for stmt in traverse.statements(function.body):
        written = traverse.written(stmt)
        declared.update(var.type for var in written)
        if isinstance(stmt, ir.Assign):
            rows.update(
                node.base.var
                for node in traverse.nodes(stmt.target)
                if isinstance(node, ir.Field) and isinstance(node.base, ir.Ref)
            )

    def stand_in(var: ir.Var) -> str:
        """The parser has no catalog, and cares only whether a variable is a row or a cursor."""
        if var in rows or var.type == ir.RECORD:
            return ir.RECORD
        return "refcursor" if var.type.endswith("refcursor") else "text"

    declared.update(var.type for var in traverse.all_read(function.body))
    if not all(name == ir.RECORD or (element_of(name) or name) in BUILT_IN for name in declared):
        code = print_aligned(function, stand_in)
    parameters = ", ".join(
        f"{'OUT' if var.kind == 'output' else 'IN'} {var.name and quote_ident(var.name)} "
        + stand_in(var)
        for var in function.parameters
    )
    outputs = [stand_in(var) for var in function.parameters if var.kind == "output"]
    body = code.replace("'", "''")
    try:
        parse_plpgsql_json(
            f"CREATE FUNCTION f({parameters}) RETURNS {_result(outputs, signature)} "
            f"LANGUAGE plpgsql AS '{body}'"
        )
    except ParseError as error:
        reason = str(error.args[0])
        if reason.startswith(("memory exhausted", "stack depth")):
            raise Diagnostic(
                "the body is nested too deeply for plpgsql",
                sqlstate=TOO_COMPLEX,
                hint="Split it into several functions.",
            ) from None
        raise Diagnostic(
            f"internal error: plruby generated invalid plpgsql: {reason}",
            sqlstate=_INTERNAL_ERROR,
            hint="This is a bug in plruby. Please report it, with the function's source.",
        ) from None


def _result(outputs: list[str], signature: Signature) -> str:
    if outputs:
        result = outputs[0] if len(outputs) == 1 else ir.RECORD
    elif signature.kind != "function":
        result = "void"
    else:
        builtin = signature.returns.builtin
        result = builtin if builtin in _SPECIAL_RESULTS else "text"
    return f"SETOF {result}" if signature.returns_set else result

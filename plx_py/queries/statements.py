"""From a SQL literal to its statements."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.queries import Hole, Items, Output, Slot, Statement
from plx_py.queries.places import Places
from plx_py.queries.probe import MARK, Probe
from plx_py.queries.tokens import UNDEFINED_PARAMETER, Token, tokenize
from plx_py.queries.tree import Node
from plx_py.syntax import ast

_CHANGES = ("InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt")
_UTILITIES_WITH_ROWS = ("VariableShowStmt", "FetchStmt", "ExecuteStmt")
_CLAUSES = ("WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "OFFSET", "FETCH", "FOR")
_TOTALS = ("count", "sum", "min", "max", "avg")
_BEFORE_PARENTHESIS = ("SELECT", "VALUES", "EXPLAIN", "VACUUM", "ANALYZE", "REINDEX", "COPY")


def read_statements(
    parts: Sequence[ast.Text | Hole], binds: Sequence[Hole], position: int, *, bare_call: bool
) -> tuple[Statement, ...]:
    """Classify a literal that stands at `position`. With `bare_call`, `tidy()` is a statement."""
    tokens = tokenize(parts, binds)
    if not any(token.kind == "raw" for token in tokens):
        used = {token.pieces[0] for token in tokens if token.kind == "bind"}
        for number, bind in enumerate(binds, 1):
            if bind not in used:
                raise Diagnostic(
                    f"the SQL has no ${number} for this value",
                    bind.position,
                    sqlstate=UNDEFINED_PARAMETER,
                    hint="Binds are written $1, $2 and so on, outside SQL quotes.",
                )
    statements = []
    for each in _split(tokens):
        if bare_call and _is_call(each):
            each[:1] = [Token("word", "SELECT", each[0].position, ""), replace(each[0], gap=" ")]
        statements.append(_statement(Probe(each)))
    if not statements:
        raise Diagnostic("the SQL is empty", position, sqlstate=SYNTAX_ERROR)
    return tuple(statements)


def _depths(tokens: Sequence[Token]) -> Iterator[int]:
    """How deep each token stands in parentheses, CASE and BEGIN ATOMIC."""
    depth = 0
    before = ""
    for token in tokens:
        word = token.word if before not in (".", "AS") or token.text in ("(", ")") else ""
        depth -= word in (")", "END") and depth > 0
        yield depth
        depth += word in ("(", "CASE") or (before, word) == ("BEGIN", "ATOMIC")
        before = token.word


def _split(tokens: list[Token]) -> list[list[Token]]:
    statements: list[list[Token]] = [[]]
    for token, depth in zip(tokens, _depths(tokens), strict=True):
        if token.text == ";" and depth == 0:
            statements.append([])
        else:
            statements[-1].append(token)
    return [statement for statement in statements if statement]


def _is_call(tokens: list[Token]) -> bool:
    index = 1
    while index + 1 < len(tokens) and tokens[index].text == ".":
        index += 2
    starts_statement = tokens[0].word in (*_BEFORE_PARENTHESIS, "CLUSTER", "(")
    is_name = tokens[0].kind != "raw" and not starts_statement
    return is_name and index < len(tokens) and tokens[index].text == "("


def _statement(probe: Probe) -> Statement:
    places = Places(probe)
    items = places.items(range(len(probe.tokens)))
    statement = Statement(items, "unknown", warnings=tuple(places.warnings))
    if not probe.nodes:
        utility = probe.word(0) in ("CREATE", "ALTER", "DROP", "COMMENT", "GRANT", "SET")
        return replace(statement, takes_parameters=not utility)
    root = probe.nodes[0]
    changes_inside = any(node.kind in _CHANGES for node in probe.nodes[1:])
    nests = root.kind in ("SelectStmt", *_CHANGES) and not changes_inside
    statement = replace(statement, can_nest=nests, reads=_reads(probe))
    as_written = None if any(slot.is_text for slot in statement.slots) else items
    if root.kind == "SelectStmt":
        if any(node.key == "intoClause" for node in probe.nodes):
            raise Diagnostic(
                "SELECT ... INTO is not supported",
                probe.tokens[0].position,
                hint="Assign the result of fetch_one or fetch_value, or use CREATE TABLE ... AS.",
            )
        return replace(
            statement,
            kind="select",
            plain=not any(node.kind in (*_CHANGES, "LockingClause") for node in probe.nodes),
            stand_in=as_written or _without_dynamic_clauses(probe, places),
            outputs=None if _has_raw_columns(probe) else _outputs(root.children("targetList")),
            copied=_copied(probe.nodes),
            tables=_tables(root),
            many=_many(root, can_nest=nests),
        )
    if root.kind in _CHANGES:
        returning = root.child("returningClause")
        has_raw = any(slot.role == "raw" for slot in statement.slots)
        return replace(
            statement,
            kind="change",
            returns_rows=returning is not None or has_raw,
            stand_in=as_written,
            outputs=_outputs(returning.children("exprs")) if returning and not has_raw else None,
        )
    if root.kind == "CallStmt":
        return replace(statement, kind="call", stand_in=as_written)
    if root.kind == "ExplainStmt":
        return replace(statement, kind="explain", outputs=(Output("QUERY PLAN", None),))
    return replace(
        statement,
        kind="transaction" if root.kind == "TransactionStmt" else "utility",
        returns_rows=root.kind in _UTILITIES_WITH_ROWS,
        takes_parameters=root.fields.get("objtype") == "OBJECT_TABLE"
        and root.kind == "CreateTableAsStmt",
    )


def _without_dynamic_clauses(probe: Probe, places: Places) -> Items | None:
    """A SELECT without the clauses that vary, if they all come after its FROM."""
    tokens = probe.tokens
    if probe.nodes[0].fields["op"] != "SETOP_NONE":
        return None
    starts = [
        index
        for index, depth in enumerate(_depths(tokens))
        if depth == 0
        and probe.word(index) in _CLAUSES
        and probe.word(index - 1) not in (".", "AS", "WITHIN")
    ]
    kept: list[Items] = []
    for start, end in pairwise([0, *starts, len(tokens)]):
        clause = places.items(range(start, end))
        if not any(isinstance(item, Slot) and item.is_text for item in clause):
            kept.append(clause)
        elif start == 0:
            return None
    return tuple(item for clause in kept for item in clause)


def _has_raw_columns(probe: Probe) -> bool:
    """Whether raw text stands before the FROM of a SELECT."""
    for token, depth in zip(probe.tokens, _depths(probe.tokens), strict=True):
        if depth == 0 and (token.kind == "raw" or token.word == "FROM"):
            return token.kind == "raw"
    return False


def _outputs(targets: list[Node]) -> tuple[Output, ...] | None:
    outputs = []
    for target in targets:
        (value,) = target.children("val")
        if any(node.kind == "A_Star" for node in _expansion(value)):
            return None
        name = target.fields.get("name") or _column_name(value) or ""
        outputs.append(Output(None if MARK in name else name, _column_type(value)))
    return tuple(outputs) or None


def _copied(nodes: list[Node]) -> frozenset[str] | None:
    if any(node.kind in ("RangeSubselect", "CommonTableExpr") for node in nodes):
        return frozenset()
    targets = nodes[0].children("targetList")
    values = [value for target in targets for value in target.children("val")]
    names = [
        target.fields.get("name") or _column_name(value)
        for target, value in zip(targets, values, strict=True)
        if value.kind in ("ColumnRef", "A_Const") and MARK not in (_column_name(value) or "")
    ]
    return None if targets and len(names) == len(targets) else frozenset(filter(None, names))


def _reads(probe: Probe) -> tuple[str, ...]:
    own = {node.fields["ctename"] for node in probe.nodes if node.kind == "CommonTableExpr"}
    names = (node.fields["relname"] for node in probe.nodes if "relname" in node.fields)
    found = ["a table" if MARK in n else f'the table "{n}"' for n in names if n not in own]
    clock = any(
        "_TIME" in node.fields.get("op", "") or node.fields.get("op") == "SVFOP_CURRENT_DATE"
        if node.kind == "SQLValueFunction"
        else node.names("funcname")[-1:] in (["now"], ["clock_timestamp"])
        for node in probe.nodes
    )
    return (*found[:1], *["the clock"] * clock)


def _tables(select: Node) -> tuple[str, ...]:
    values = (target.child("val") for target in select.children("targetList"))
    if "withClause" in select.fields or any(v is None or v.kind != "ColumnRef" for v in values):
        return ()
    sources, names = select.children("fromClause"), []
    for source in sources:
        if source.kind == "JoinExpr":
            sources += source.children("larg") + source.children("rarg")
        elif source.kind == "RangeVar":
            parts = (source.fields.get(key) for key in ("schemaname", "relname"))
            names.append(".".join('"' + part.replace('"', '""') + '"' for part in parts if part))
        else:
            return ()
    return tuple(names)


def _many(select: Node, *, can_nest: bool) -> Literal["", "limited", "unlimited"]:
    if limit := select.child("limitCount"):
        return "limited" if can_nest and limit.fields.get("ival") != {"ival": 1} else ""
    values = [value for target in select.children("targetList") for value in target.children("val")]
    totals = any(
        value.kind == "FuncCall"
        and value.names("funcname")[-1] in _TOTALS
        and "over" not in value.fields
        for value in values
    )
    plain = "fromClause" not in select.fields and all(v.kind != "FuncCall" for v in values)
    single = values and (plain or (totals and "groupClause" not in select.fields))
    return "" if single else "unlimited"


def _expansion(value: Node) -> list[Node]:
    return value.children("fields") + value.children("indirection")


def _column_name(value: Node) -> str | None:
    if value.kind in ("ColumnRef", "FuncCall"):
        return value.names("fields" if value.kind == "ColumnRef" else "funcname")[-1]
    if value.fields.get("subLinkType") == "EXISTS_SUBLINK":
        return "exists"
    operand = value.child("arg") if value.kind == "TypeCast" else None
    return _column_name(operand) if operand else None


def _column_type(value: Node) -> str | None:
    if value.kind == "FuncCall" and value.names("funcname") == ["count"]:
        return "bigint"
    if (
        value.kind in ("NullTest", "BoolExpr")
        or value.fields.get("subLinkType") == "EXISTS_SUBLINK"
    ):
        return "boolean"
    cast = value.child("typeName") if value.kind == "TypeCast" else None
    if cast is None or any(MARK in name or '"' in name for name in cast.names("names")):
        return None
    spelling = ".".join(f'"{name}"' for name in cast.names("names"))
    return spelling + "[]" * ("arrayBounds" in cast.fields)

"""Searching a Hash with no more code than it takes."""

from __future__ import annotations

from dataclasses import replace

from plx_py import ir
from plx_py.ir import traverse
from plx_py.optimize.analysis.short import short_arrays
from plx_py.optimize.analysis.survey import is_empty_array, rewrite_expressions, rewrite_statements

SEARCHES = ("hash_find_int", "hash_find_text")


def search(stmt: ir.Stmt) -> tuple[ir.Ref, ir.Call] | None:
    """The position and the call of `at := hash_find(...)`."""
    match stmt:
        case ir.Assign(_, ir.Ref() as at, ir.Call("plruby", name) as call) if name in SEARCHES:
            return at, call
    return None


def simplify_searches(body: ir.Body) -> ir.Body:
    if not any(map(search, traverse.statements(body))):
        return body
    return _without_indexes(_knowing_misses(body))


def _on_miss(stmt: ir.Stmt, at: ir.Ref) -> ir.If | None:
    match stmt:
        case ir.If(_, ir.Op("<=", position, ir.Lit(0))) if position == at:
            return stmt
    return None


def _knowing_misses(body: ir.Body) -> ir.Body:
    """A default block that stores its key need not search for it again."""
    out: list[ir.Stmt] = []
    for stmt in body:
        found = search(out[-1]) if out else None
        if found and (branch := _on_miss(stmt, found[0])):
            stmt = ir.If(branch.line, branch.test, _missing(branch.then, *found), branch.otherwise)
        elif isinstance(stmt, ir.If) and isinstance(stmt.test, ir.Op):
            at = ir.Ref(ir.Var("at", ir.INTEGER))
            first = ir.Assign(stmt.line, at, stmt.test.left)
            named = replace(stmt, test=replace(stmt.test, left=at))
            found = search(first) if _on_miss(named, at) else None
            if found and (then := _missing(stmt.then, *found)) is not stmt.then:
                out.append(first)
                stmt = replace(named, then=then)
        out.append(traverse.map_bodies(stmt, _knowing_misses))
    return tuple(out)


def _missing(body: ir.Body, at: ir.Ref, call: ir.Call) -> ir.Body:
    """Statements that run where `call` has just missed."""
    operands = set(traverse.variables(call))
    for n, stmt in enumerate(body[:-1] if at.var not in operands else ()):
        again = search(stmt)
        if again and again[1] == call and (branch := _on_miss(body[n + 1], again[0])):
            return (*body[:n], ir.Assign(stmt.line, again[0], at), *branch.then, *body[n + 2 :])
        if not isinstance(stmt, ir.Assign) or traverse.root(stmt.target) in (at.var, *operands):
            break
    return body


def _upkeep(stmt: ir.Stmt) -> tuple[ir.Var, ir.Var] | None:
    """The index and the keys of the statement that notes a new key, or builds the index anew."""
    match stmt:
        case ir.If(
            then=(
                ir.Assign(_, ir.Index(ir.Ref(index)), ir.Call(_, "cardinality", (ir.Ref(keys),))),
            ),
            otherwise=()
            | (ir.If(then=() | (ir.Assign(_, ir.Ref(), ir.Call("plruby")),), otherwise=()),),
        ) if traverse.all_written((stmt,)) == {index}:
            return index, keys
        case ir.If(
            test=ir.Op("=", ir.Op("%", ir.Call(_, "cardinality", (ir.Ref(keys),)))),
            then=(ir.Assign(_, ir.Ref(index), ir.Call("plruby", name)),),
            otherwise=(),
        ) if name.startswith("hash_index_"):  # As it is for a first key.
            return index, keys
    return None


def _without_indexes(body: ir.Body) -> ir.Body:
    """An index that starts empty may stay so, since a search then goes through the keys."""
    short = short_arrays(body)
    every = list(traverse.statements(body))
    indexes = {
        var for stmt in every if (at := search(stmt)) for var in traverse.variables(at[1].args[1])
    }
    kept = [found for found in map(_upkeep, every) if found and found[0] in indexes]
    idle = {index for index, _ in kept} - {index for index, keys in kept if keys not in short}

    def stripped() -> ir.Body:
        return rewrite_statements(
            body, lambda stmt: () if (found := _upkeep(stmt)) and found[0] in idle else (stmt,)
        )

    for stmt in traverse.statements(stripped() if idle else ()):
        if not (isinstance(stmt, ir.Assign) and is_empty_array(stmt.value)):
            idle -= set(traverse.written(stmt))
    empty: dict[ir.Var, ir.Expr] = {index: ir.Lit("{}", index.type) for index in idle}

    def visit(expr: ir.Expr) -> ir.Expr:
        searches = isinstance(expr, ir.Call) and expr.name in SEARCHES
        return traverse.substitute(expr, empty) if searches else traverse.rebuild(expr, visit)

    return rewrite_expressions(stripped(), visit) if idle else body

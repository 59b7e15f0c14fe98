"""Generic traversal of the IR. A rebuilt node is the same object if nothing in it changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import is_
from typing import Any

from plx_py import ir

Rewrite = Callable[[ir.Expr], ir.Expr]


def _present(*items: ir.Expr | None) -> tuple[ir.Expr, ...]:
    return tuple([item for item in items if item is not None])


def _refill(old: Sequence[Any], new: Sequence[ir.Expr]) -> list[Any]:
    """`old` with its expressions replaced by `new`, in order."""
    rest = iter(new)
    return [next(rest) if isinstance(item, ir.Expr) else item for item in old]


def _case(case: ir.Case, new: Sequence[ir.Expr]) -> ir.Expr:
    whens = tuple(zip(new[0::2], new[1::2], strict=False))
    return ir.Case(whens, None if case.otherwise is None else new[-1])


_CHILDREN: dict[type, Callable[[Any], tuple[ir.Expr, ...]]] = {
    ir.Lit: lambda e: (),
    ir.Ref: lambda e: (),
    ir.Column: lambda e: (),
    ir.Field: lambda e: (e.base,),
    ir.Index: lambda e: (e.base, e.index),
    ir.Slice: lambda e: _present(e.base, e.low, e.high),
    ir.Op: lambda e: (e.left, e.right),
    ir.Unary: lambda e: (e.operand,),
    ir.Call: lambda e: e.args,
    ir.Form: lambda e: e.args,
    ir.Case: lambda e: _present(*[part for when in e.whens for part in when], e.otherwise),
    ir.Cast: lambda e: (e.operand,),
    ir.ArrayOf: lambda e: e.items,
    ir.Guard: lambda e: (e.operand,),
    ir.Read: lambda e: (e.operand,),
    ir.Sql: lambda e: tuple([part for part in e.parts if not isinstance(part, str)]),
}

_WITH_CHILDREN: dict[type, Callable[[Any, Sequence[ir.Expr]], ir.Expr]] = {
    ir.Field: lambda e, new: ir.Field(new[0], e.name, e.type),
    ir.Index: lambda e, new: ir.Index(*new),
    ir.Slice: lambda e, new: ir.Slice(*_refill((e.base, e.low, e.high), new)),
    ir.Op: lambda e, new: ir.Op(e.op, new[0], new[1], e.schema, e.type),
    ir.Unary: lambda e, new: ir.Unary(e.op, new[0]),
    ir.Call: lambda e, new: ir.Call(
        e.schema, e.name, tuple(new), e.names, e.volatility, e.variadic, e.type, e.found_in
    ),
    ir.Form: lambda e, new: ir.Form(e.keyword, tuple(new)),
    ir.Case: _case,
    ir.Cast: lambda e, new: ir.Cast(new[0], e.type),
    ir.ArrayOf: lambda e, new: ir.ArrayOf(tuple(new), e.type),
    ir.Guard: lambda e, new: ir.Guard(new[0], e.error, e.message),
    ir.Read: lambda e, new: ir.Read(new[0], e.type),
    ir.Sql: lambda e, new: replace(e, parts=tuple(_refill(e.parts, new))),
}


def children(expr: ir.Expr) -> tuple[ir.Expr, ...]:
    """The operands, in their order of evaluation."""
    return _CHILDREN[type(expr)](expr)


def with_children(expr: ir.Expr, new: Sequence[ir.Expr]) -> ir.Expr:
    if all(map(is_, children(expr), new)):
        return expr
    return _WITH_CHILDREN[type(expr)](expr, new)


def rebuild(expr: ir.Expr, rewrite: Rewrite) -> ir.Expr:
    """The expression with `rewrite` applied to each operand."""
    old = _CHILDREN[type(expr)](expr)
    new = [rewrite(child) for child in old]
    return expr if all(map(is_, old, new)) else _WITH_CHILDREN[type(expr)](expr, new)


def nodes(*roots: ir.Expr) -> list[ir.Expr]:
    """The expressions and all that they contain, outermost first."""
    found = list(roots)
    for node in found:
        if type(node) is not ir.Ref:
            found += _CHILDREN[type(node)](node)
    return found


def variables(*roots: ir.Expr) -> list[ir.Var]:
    """The variable of each reference."""
    return [node.var for node in nodes(*roots) if type(node) is ir.Ref]


def substitute(expr: ir.Expr, values: dict[ir.Var, ir.Expr]) -> ir.Expr:
    def visit(node: ir.Expr) -> ir.Expr:
        return values.get(node.var, node) if type(node) is ir.Ref else rebuild(node, visit)

    return visit(expr)


def root(target: ir.Expr) -> ir.Var:
    """The variable that an assignment to `target` changes."""
    while not isinstance(target, ir.Ref):
        target = children(target)[0]
    return target.var


def _subscripts(target: ir.Expr) -> tuple[ir.Expr, ...]:
    if type(target) is ir.Ref:
        return ()
    base, *rest = children(target)
    return (*_subscripts(base), *rest)


def _map_subscripts(target: ir.Expr, rewrite: Rewrite) -> ir.Expr:
    if type(target) is ir.Ref:
        return target
    base, *rest = children(target)
    return with_children(target, [_map_subscripts(base, rewrite), *map(rewrite, rest)])


def _query(query: ir.Query) -> tuple[ir.Expr, ...]:
    return (query,) if isinstance(query, ir.Sql) else (query.text, *query.using)


_EXPRESSIONS: dict[type, Callable[[Any], tuple[ir.Expr, ...]]] = {
    ir.Assign: lambda s: (*_subscripts(s.target), s.value),
    ir.If: lambda s: (s.test,),
    ir.Loop: lambda s: _present(s.test),
    ir.ForRange: lambda s: _present(s.first, s.last, s.step),
    ir.ForEach: lambda s: (s.array,),
    ir.ForQuery: lambda s: _query(s.query),
    ir.Block: lambda s: (),
    ir.Exit: lambda s: (),
    ir.Continue: lambda s: (),
    ir.Return: lambda s: _present(s.value),
    ir.ReturnNext: lambda s: _present(s.value),
    ir.ReturnQuery: lambda s: _query(s.query),
    ir.Raise: lambda s: tuple([value for _, value in s.options]),
    ir.Perform: lambda s: (s.value,),
    ir.Run: lambda s: _query(s.query),
    ir.Diagnostics: lambda s: (),
    ir.Open: lambda s: _query(s.query),
    ir.Command: lambda s: (s.sql,),
}


def expressions(stmt: ir.Stmt) -> tuple[ir.Expr, ...]:
    """What the statement itself evaluates, in order; of a target, only the subscripts."""
    return _EXPRESSIONS[type(stmt)](stmt)


def map_expressions(stmt: ir.Stmt, rewrite: Rewrite) -> ir.Stmt:
    """The statement with `rewrite` applied to each of its `expressions`."""
    old = expressions(stmt)
    new: list[Any] = [rewrite(expr) for expr in old]
    if all(map(is_, old, new)):
        return stmt
    match stmt:
        case ir.Assign():
            rest = iter(new)
            return ir.Assign(stmt.line, _map_subscripts(stmt.target, lambda _: next(rest)), new[-1])
        case ir.If():
            return ir.If(stmt.line, new[0], stmt.then, stmt.otherwise)
        case ir.Loop():
            return replace(stmt, test=new[0])
        case ir.ForRange():
            return replace(stmt, first=new[0], last=new[1], step=stmt.step and new[2])
        case ir.ForEach():
            return replace(stmt, array=new[0])
        case ir.Return() | ir.ReturnNext() | ir.Perform():
            return type(stmt)(stmt.line, new[0])
        case ir.Raise():
            names = [name for name, _ in stmt.options]
            return replace(stmt, options=tuple(zip(names, new, strict=True)))
        case ir.Command():
            return replace(stmt, sql=new[0])
    assert isinstance(stmt, ir.ForQuery | ir.ReturnQuery | ir.Run | ir.Open)
    static = isinstance(stmt.query, ir.Sql)
    return replace(stmt, query=new[0] if static else ir.Dynamic(new[0], tuple(new[1:])))


LOOPS = (ir.Loop, ir.ForRange, ir.ForEach, ir.ForQuery)
_COMPOUND = frozenset((ir.If, ir.Block, *LOOPS))
AnyLoop = ir.Loop | ir.ForRange | ir.ForEach | ir.ForQuery


def bodies(stmt: ir.Stmt) -> tuple[ir.Body, ...]:
    if type(stmt) not in _COMPOUND:
        return ()
    if type(stmt) is ir.If:
        return (stmt.then, stmt.otherwise)
    if type(stmt) is ir.Block:
        return (stmt.body, *[handler.body for handler in stmt.handlers])
    return (stmt.body,) if isinstance(stmt, LOOPS) else ()


def with_bodies(stmt: ir.Stmt, new: Sequence[ir.Body]) -> ir.Stmt:
    if isinstance(stmt, ir.If):
        return ir.If(stmt.line, stmt.test, new[0], new[1])
    if isinstance(stmt, ir.Block):
        pairs = zip(stmt.handlers, new[1:], strict=True)
        handlers = tuple([ir.Handler(old.line, old.conditions, body) for old, body in pairs])
        return ir.Block(stmt.line, stmt.label, new[0], handlers)
    return replace(stmt, body=new[0]) if isinstance(stmt, LOOPS) else stmt


def map_bodies(stmt: ir.Stmt, rewrite: Callable[[ir.Body], ir.Body]) -> ir.Stmt:
    if type(stmt) not in _COMPOUND:
        return stmt
    return with_bodies(stmt, [rewrite(body) for body in bodies(stmt)])


def statements(body: Sequence[ir.Stmt]) -> Iterator[ir.Stmt]:
    """Every statement at any depth, in the order of the text."""
    pending = list(body[::-1])
    while pending:
        stmt = pending.pop()
        yield stmt
        if type(stmt) is ir.If:
            pending += stmt.otherwise[::-1]
            pending += stmt.then[::-1]
        elif type(stmt) in _COMPOUND:
            for inner in reversed(bodies(stmt)):
                pending += inner[::-1]


_WRITTEN: dict[type, Callable[[Any], tuple[ir.Var, ...]]] = {
    ir.Assign: lambda s: (root(s.target),),
    ir.ForRange: lambda s: (s.var,),
    ir.ForEach: lambda s: (s.var,),
    ir.ForQuery: lambda s: (s.var,),
    ir.Run: lambda s: s.into,
    ir.Diagnostics: lambda s: tuple([var for var, _ in s.items]),
    ir.Open: lambda s: (s.cursor,),
    ir.Command: lambda s: s.writes,
}


def written(stmt: ir.Stmt) -> tuple[ir.Var, ...]:
    """The variables that the statement itself assigns, wholly or in part."""
    find = _WRITTEN.get(type(stmt))
    return find(stmt) if find else ()


def all_written(body: Sequence[ir.Stmt]) -> set[ir.Var]:
    return {var for stmt in statements(body) if type(stmt) in _WRITTEN for var in written(stmt)}


def all_nodes(body: Sequence[ir.Stmt]) -> list[ir.Expr]:
    """Every expression of every statement, at any depth."""
    return nodes(*[expr for stmt in statements(body) for expr in expressions(stmt)])


def all_read(body: Sequence[ir.Stmt]) -> list[ir.Var]:
    """The variable of each reference at any depth."""
    return [node.var for node in all_nodes(body) if type(node) is ir.Ref]

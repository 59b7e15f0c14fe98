"""Changing a JSON Array or Hash from a loop, without a new copy of the document at each step.

The container that changes first gets a variable of its own, which is put back after the loop. Then
that is taken apart: an Array into a SQL array, and a Hash into small ones, by the hashes of its
keys. The loop as it was stays, for a value of another class than it seems to expect.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.survey import (
    Survey,
    assign,
    labels_in,
    on_leaving,
    rewrite_expressions,
    rewrite_statements,
)
from plx_py.optimize.loops.containers import List, Table, unchecked

_LARGEST = 60
"""Statements in a loop that is written twice."""
_DEEPEST = 3
_KINDS = dict.fromkeys(("json_append", "json_concat", "json_put_at", "json_put_item"), "array")
_KINDS |= dict.fromkeys(("json_put", "json_delete"), "object")


@dataclass
class _Known:
    """The class of each container that has its own variable, and the loops that are dealt with."""

    kinds: dict[ir.Var, str] = field(default_factory=dict)
    done: set[tuple[ir.Label, ir.Var, ir.Expr | None]] = field(default_factory=set)


def open_documents(body: ir.Body, survey: Survey, clean: Callable[[ir.Body], ir.Body]) -> ir.Body:
    known = _Known()
    for _ in range(_DEEPEST):
        before = len(known.kinds)
        new = _in_loops(body, survey, partial(_named, known=known))
        if len(known.kinds) == before:
            break
        body = clean(new)
    return _in_loops(body, survey, partial(_taken_apart, known=known)) if known.kinds else body


def _in_loops(
    body: ir.Body, survey: Survey, rewrite: Callable[[traverse.AnyLoop], ir.Body | None]
) -> ir.Body:
    """Rewrite the outermost loops that can be. A handler would find the document out of date."""
    out: list[ir.Stmt] = []
    for stmt in body:
        new = rewrite(stmt) if isinstance(stmt, traverse.LOOPS) and not survey.protected else None
        out += new or (survey.inside(stmt, lambda inner: _in_loops(inner, survey, rewrite)),)
    return tuple(out)


def _kind_of_change(value: ir.Expr, own: ir.Expr | None = None) -> str | None:
    """The class that a change is most likely for, and that it keeps. `own` is what it changes."""
    match value:
        case ir.Call("plruby", name, (changed, *_)) if name in _KINDS:
            return _KINDS[name] if own in (None, changed) else None
        case ir.Op("||", left, _):
            changed, kind = unchecked(left)
            return kind if own in (None, changed) else None
    return None


def _stores(loop: ir.Stmt) -> dict[ir.Var, list[ir.Expr]]:
    """The new values of each JSON variable that the loop does nothing to but change."""
    found: dict[ir.Var, list[ir.Expr]] = {}
    replaced: set[ir.Var] = set()
    for stmt in traverse.statements((loop,)):
        if isinstance(stmt, ir.Assign) and _kind_of_change(stmt.value, stmt.target):
            found.setdefault(traverse.root(stmt.target), []).append(stmt.value)
        else:
            replaced.update(traverse.written(stmt))
    plain = (var for var in found if var.type == ir.JSONB and var.kind not in ("output", "special"))
    return {var: found[var] for var in plain if var not in replaced}


def _literal_key(value: ir.Expr) -> ir.Expr | None:
    is_put = isinstance(value, ir.Call) and value.name == "json_put"
    key = traverse.children(value)[1] if is_put else None
    return key if isinstance(key, ir.Lit) and key.type == ir.TEXT and key.value else None


def _named(loop: traverse.AnyLoop, known: _Known) -> ir.Body | None:
    """The loop for a container of one class, which gets a variable of its own in `known`."""
    inner = list(traverse.statements(loop.body))
    for var, key, kind in _containers(loop, inner) if len(inner) <= _LARGEST else ():
        own = ir.Ref(var)
        if (loop.label, var, key) in known.done or (var in known.kinds and not key):
            continue
        part = ir.Ref(ir.Var(f"{var.name}_part", ir.JSONB))
        fast = rewrite_statements((loop,), partial(_stored, own, part, key))
        (opened,) = rewrite_expressions(fast, partial(_read_from, own, part, key))
        assert isinstance(opened, traverse.LOOPS)
        rest = list(traverse.statements((opened,)))
        if key and any(_sees(own, key, e) for s in rest for e in _operands(own, s)):
            continue
        known.kinds[part.var] = kind
        known.done |= {(label, var, key) for label in (loop.label, *labels_in(loop))}
        taken = ir.Op("->", own, key, type=ir.JSONB) if key else own
        back = build.typed(build.helper("json_put", own, key, part)) if key else part
        fast = on_leaving(opened, partial(assign, var=var, value=back))
        if key and any(var in traverse.written(s) for s in rest):  # Those would copy the part too.
            fast = (assign(loop.line, var, ir.Op("-", own, key, type=ir.JSONB)), *fast)
        fits = ir.Op("=", sql("jsonb_typeof($0)", part), build.text(kind))
        return ir.Assign(loop.line, part, taken), ir.If(loop.line, fits, fast, (loop,))
    return None


def _containers(
    loop: ir.Stmt, inner: list[ir.Stmt]
) -> Iterator[tuple[ir.Var, ir.Expr | None, str]]:
    """What the loop changes, with its class: a variable, or what it has under a literal key."""
    for var, values in _stores(loop).items():
        keys = list(map(_literal_key, values))
        for key in dict.fromkeys(keys) if all(keys) else (None,):
            puts = [value for value in values if _literal_key(value) == key]
            if kind := _kind_inside(inner, puts) if key else _kind_of_change(values[0]):
                yield var, key, kind


def _operands(own: ir.Ref, stmt: ir.Stmt) -> tuple[ir.Expr, ...]:
    """What it evaluates, but for the document that it stores another key in."""
    if isinstance(stmt, ir.Assign) and stmt.target == own:
        return traverse.children(stmt.value)[1:]
    return traverse.expressions(stmt)


def _kind_inside(inner: list[ir.Stmt], puts: list[ir.Expr]) -> str | None:
    """Of the part that is put back, if each put gives it a changed form of a part."""
    made = {stmt.target: stmt.value for stmt in inner if isinstance(stmt, ir.Assign)}
    items = [traverse.children(put)[2] for put in puts]
    kinds = [_kind_of_change(made.get(item, item)) for item in items]
    return kinds[0] if all(kinds) else None


def _stored(own: ir.Ref, part: ir.Ref, key: ir.Expr | None, stmt: ir.Stmt) -> ir.Body:
    if not isinstance(stmt, ir.Assign) or stmt.target != own:
        return (stmt,)
    if key and _literal_key(stmt.value) != key:
        return (stmt,)
    return (ir.Assign(stmt.line, part, traverse.children(stmt.value)[2] if key else stmt.value),)


def _read_from(own: ir.Ref, part: ir.Ref, key: ir.Expr | None, expr: ir.Expr) -> ir.Expr:
    if key is None:
        return traverse.substitute(expr, {own.var: part})
    match expr:
        case ir.Form("NULLIF", (ir.Call("plruby", "json_get", (whole, name)), ir.Lit("null"))):
            if whole == own and name == key:
                return part
    return traverse.rebuild(expr, partial(_read_from, own, part, key))


def _sees(own: ir.Ref, key: ir.Expr, expr: ir.Expr) -> bool:
    """Whether it could read the part under the key from the document, where that is out of date."""
    match expr:
        case ir.Call("plruby", helper, (whole, ir.Lit(name))) if helper.startswith("json_get"):
            return build.text(str(name)) == key if whole == own else _sees(own, key, whole)
    return expr == own or any(_sees(own, key, each) for each in traverse.children(expr))


def _taken_apart(loop: traverse.AnyLoop, known: _Known) -> ir.Body | None:
    for var, values in _stores(loop).items():
        if var not in known.kinds or all(map(_literal_key, values)):
            continue
        form = (List if known.kinds[var] == "array" else Table)(ir.Ref(var))
        (new,) = rewrite_statements((loop,), form.statement)
        assert isinstance(new, traverse.LOOPS)
        return *form.start(loop.line), *on_leaving(new, partial(assign, var=var, value=form.whole))
    return None

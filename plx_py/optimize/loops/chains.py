"""Fusing a loop that fills an array with the loop that reads it, as in `select.map.sum`.

Ruby finishes each step before it starts the next. Interleaving them must not change which error
comes first, so a later step's errors wait for the end of the loop, or the steps stay apart.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.expr_types import element_of
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.failures import OVERFLOW, UNKNOWN, Deferral, failures
from plx_py.optimize.analysis.survey import (
    Survey,
    appended,
    assign,
    counted_array,
    escapes,
    initial_value,
    int4,
    is_empty_array,
    is_pure,
    only_computes,
    reads_in,
    rewrite_expressions,
    rewrite_statements,
)
from plx_py.optimize.cleanup.fold import integer
from plx_py.optimize.cleanup.propagate import propagate_within

_LARGEST = 150
"""Statements in a fused loop. Each further step looks at all of them again."""


def fuse_chains(body: ir.Body, survey: Survey) -> ir.Body:
    survey.poll()
    before = [survey.inside(stmt, lambda inner: fuse_chains(inner, survey)) for stmt in body]
    after: list[ir.Stmt] = []
    # From the last step back, so that an earlier step's deferred error is raised first.
    while before:
        stmt = before.pop()
        later = _fuse(before, stmt, survey) if isinstance(stmt, ir.ForEach | ir.ForRange) else None
        after += [stmt] if later is None else reversed(later)
    return tuple(reversed(after))


def _fuse(
    before: list[ir.Stmt], consumer: ir.ForEach | ir.ForRange, survey: Survey
) -> list[ir.Stmt] | None:
    """Put the fused loop at the end of `before`, and return what must follow it."""
    at = len(before) - 1
    while at >= 0 and _is_movable(before[at]):
        at -= 1
    producer = before[at] if at >= 0 else None
    if not isinstance(producer, traverse.LOOPS):
        return None
    between = before[at + 1 :]
    earlier = before[max(0, at - 40) : at]
    items = _items(producer, consumer, earlier, survey)
    if items is None or not _independent(producer, between, consumer, set(items), survey):
        return None
    setup, block = _as_block(consumer, items, producer.label)
    if set(items) & set(traverse.all_read((block,))):
        return None
    loop = _insert(producer, items, block)
    if loop is None:
        return None
    # What the first step has checked needs no second check.
    (loop,) = propagate_within((loop,), survey.poll)
    ordered = _keep_error_order(producer, consumer, set(items), loop, block.label, survey)
    if ordered is None:
        return None
    new, later = ordered
    survey.replaced((producer, consumer), (*setup, *new, *later))
    before[at:] = [*between, *setup, *new]
    return later


def _is_movable(stmt: ir.Stmt) -> bool:
    if not isinstance(stmt, ir.Assign) or not isinstance(stmt.target, ir.Ref):
        return False
    return not may_raise(stmt.value)


def _items(
    producer: traverse.AnyLoop,
    consumer: ir.ForEach | ir.ForRange,
    earlier: Sequence[ir.Stmt],
    survey: Survey,
) -> dict[ir.Var, ir.Var] | None:
    """A variable for the current item of each array that only passes from one loop to the other."""
    if isinstance(consumer, ir.ForEach):
        source = consumer.array.var if isinstance(consumer.array, ir.Ref) else None
    elif integer(consumer.first) == 1 and consumer.step is None and not consumer.reverse:
        source = counted_array(consumer.last)
    else:
        return None
    produced, consumed = reads_in((producer,)), reads_in((consumer,))
    filled = [found[0] for stmt in traverse.statements(producer.body) if (found := appended(stmt))]
    arrays = [var for var in filled if consumed[var]]
    if source not in arrays:
        return None
    assigned = [
        var for stmt in traverse.statements((producer, consumer)) for var in traverse.written(stmt)
    ]
    for var in arrays:
        alone = survey.reads[var] == consumed[var] + 1 and produced[var] == assigned.count(var) == 1
        if not alone or var.kind not in ("temp", "local"):
            return None
        if not is_empty_array(initial_value(earlier, var)):
            return None
    return {var: ir.Var("item", element_of(var.type) or var.type) for var in arrays}


def _independent(
    producer: traverse.AnyLoop,
    between: Sequence[ir.Stmt],
    consumer: traverse.AnyLoop,
    arrays: set[ir.Var],
    survey: Survey,
) -> bool:
    """Whether neither loop can tell when the other runs."""
    if sum(1 for _ in traverse.statements((producer, consumer))) > _LARGEST or escapes(producer):
        return False
    if isinstance(producer, ir.ForQuery):
        if not isinstance(producer.query, ir.Sql) or not producer.query.plain:
            return False
    elif not is_pure(*traverse.expressions(producer)):
        return False
    emits = () if survey.protected else (ir.ReturnNext,)
    if not only_computes(producer.body) or not only_computes(consumer.body, *emits):
        return False
    second = (*between, consumer)
    first_writes, second_writes = traverse.all_written((producer,)), traverse.all_written(second)
    if arrays & (set(traverse.all_read(between)) | second_writes):
        return False
    if (first_writes - arrays) & (set(reads_in(second)) | second_writes):
        return False
    if second_writes & set(reads_in((producer,))):
        return False
    seen = (first_writes | second_writes) - survey.private((producer, *second))
    if survey.protected or any(var.kind == "output" for var in first_writes):
        return all(var.kind == "temp" for var in seen)
    return True


def _as_block(
    consumer: ir.ForEach | ir.ForRange, items: dict[ir.Var, ir.Var], outer: ir.Label
) -> tuple[list[ir.Stmt], ir.Block]:
    """What to run first, and the consumer's body for one item."""
    label, line = ir.Label("step"), consumer.line

    def retarget(stmt: ir.Stmt) -> ir.Body:
        if isinstance(stmt, ir.Continue) and stmt.label is consumer.label:
            return (ir.Exit(stmt.line, label),)
        if isinstance(stmt, ir.Exit) and stmt.label is consumer.label:
            return (ir.Exit(stmt.line, outer),)
        return (stmt,)

    body = rewrite_statements(consumer.body, retarget)
    if isinstance(consumer, ir.ForEach):
        assert isinstance(consumer.array, ir.Ref)
        item = assign(line, consumer.var, ir.Ref(items[consumer.array.var]))
        return [], ir.Block(line, label, (item, *body))
    counter, position = ir.Ref(consumer.var), ir.Var(consumer.var.name, ir.INTEGER)

    def current(expr: ir.Expr) -> ir.Expr:
        match expr:
            case ir.Index(ir.Ref(array), index) if array in items and index == counter:
                return ir.Ref(items[array])
        return ir.Ref(position) if expr == counter else traverse.rebuild(expr, current)

    body = rewrite_expressions(body, current)
    if position not in traverse.all_read(body):
        return [], ir.Block(line, label, body)
    advance = assign(line, position, ir.Op("+", ir.Ref(position), int4(1)))
    return [assign(line, position, int4(0))], ir.Block(line, label, (advance, *body))


def _insert(
    producer: traverse.AnyLoop, items: dict[ir.Var, ir.Var], block: ir.Block
) -> ir.Stmt | None:
    """The producer with the block in the place of its appends, if those go together."""
    inserted = False

    def visit(body: ir.Body) -> ir.Body:
        nonlocal inserted
        out: list[ir.Stmt] = []
        run = 0
        for stmt in body:
            found = appended(stmt)
            if found and found[0] in items:
                out.append(assign(stmt.line, items[found[0]], found[1]))
                run += 1
                if run == len(items):
                    out.append(block)
                    inserted = True
            else:
                run = run if isinstance(stmt, ir.Assign) else 0
                out.append(traverse.map_bodies(stmt, visit))
        return tuple(out)

    loop = traverse.map_bodies(producer, visit)
    return loop if inserted else None


def _keep_error_order(
    producer: traverse.AnyLoop,
    consumer: traverse.AnyLoop,
    arrays: set[ir.Var],
    loop: ir.Stmt,
    label: ir.Label,
    survey: Survey,
) -> tuple[list[ir.Stmt], list[ir.Stmt]] | None:
    """The fused loop and what follows it, so written that the same error comes first."""
    block = next(
        (s for s in traverse.statements((loop,)) if isinstance(s, ir.Block) and s.label is label),
        None,
    )
    if block is None:
        return None
    first, second = failures(producer.body), failures((block,))
    if isinstance(producer, ir.ForQuery) and cast(ir.Sql, producer.query).computed:
        first.add(OVERFLOW)  # The query's own errors come as it is read, as they would in Ruby.
    stops_early = escapes(consumer) or any(
        isinstance(stmt, ir.Exit) and stmt.label is consumer.label
        for stmt in traverse.statements(consumer.body)
    )
    if stops_early and (first or not _ends_unseen(producer, arrays, survey)):
        return None
    if not survey.protected:
        first, second = first - {OVERFLOW}, second - {OVERFLOW}
    if not first or not second or first == second == {OVERFLOW}:
        return [loop], []
    if survey.protected:
        return None
    if first == second and len(first) == 1 and UNKNOWN not in first:
        return [loop], []
    deferral = Deferral(block)
    if failures((deferral.block,)) - {OVERFLOW}:
        return None
    (loop,) = rewrite_statements(
        (loop,), lambda s: (deferral.block if isinstance(s, ir.Block) and s.label is label else s,)
    )
    return [deferral.reset(producer.line), loop], deferral.raises()


def _ends_unseen(producer: traverse.AnyLoop, arrays: set[ir.Var], survey: Survey) -> bool:
    """Whether nothing but its arrays shows how far the producer has run."""
    others = traverse.all_written((producer,)) - survey.private((producer,))
    return not isinstance(producer, ir.Loop) and others <= arrays


def count_instead(body: ir.Body, survey: Survey) -> ir.Body:
    """Replace each array that is only filled and measured, as in `select { }.size`, by a count."""
    uses = dict.fromkeys(survey.reads, 0)
    others: set[ir.Var] = set()
    measured: set[ir.Var] = set()
    for stmt in traverse.statements(body):
        if (found := appended(stmt)) and not may_raise(found[1]):
            uses[found[0]] += 1
        elif not (type(stmt) is ir.Assign and is_empty_array(stmt.value)):
            others.update(traverse.written(stmt))
        for node in traverse.nodes(*traverse.expressions(stmt)):
            if array := counted_array(node):
                uses[array] += 1
                measured.add(array)
    counts = {
        var: ir.Var("count", ir.BIGINT)
        for var in measured - others
        if var.kind in ("temp", "local") and uses[var] == survey.reads[var]
    }
    if not counts:
        return body

    def measure(expr: ir.Expr) -> ir.Expr:
        array = counted_array(expr)
        if array in counts:
            return ir.Cast(ir.Ref(counts[array]), ir.INTEGER)
        return traverse.rebuild(expr, measure)

    def count(stmt: ir.Stmt) -> ir.Body:
        if not isinstance(stmt, ir.Assign) or traverse.root(stmt.target) not in counts:
            return (traverse.map_expressions(stmt, measure),)
        total = ir.Ref(counts[traverse.root(stmt.target)])
        value = ir.Op("+", total, int4(1)) if appended(stmt) else ir.Lit(0, ir.BIGINT)
        return (replace(stmt, target=total, value=value),)

    new = rewrite_statements(body, count)
    survey.replaced(body, new)
    return new

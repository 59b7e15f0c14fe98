"""Turning a loop that only tests, computes and collects into one query."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import INTEGERS, element_of, type_of
from plx_py.optimize.analysis.effects import falls_through
from plx_py.optimize.analysis.survey import (
    Survey,
    initial_value,
    int4,
    is_empty_array,
    last_value,
    reads_in,
    replacing,
)
from plx_py.optimize.cleanup.fold import integer
from plx_py.optimize.fusion.aggregates import aggregate, merged
from plx_py.optimize.fusion.idioms import with_extremes, without_row_count
from plx_py.optimize.fusion.pipeline import (
    ROW,
    WHOLE_ROW,
    Layer,
    Pipeline,
    Sink,
    Unfit,
    as_type,
    condition,
)
from plx_py.optimize.fusion.select import Items, Parts, Rows, listed, statement, subquery
from plx_py.optimize.loops.hashes import Adding, adding

_FEWEST_ITEMS = 128
"""Starting a query takes as long as a loop takes over about this many items."""
_LARGEST = 80
"""Statements in a loop that is worth trying."""
_MOST_FILTERS = 2
"""Aggregates that may each repeat the loop's tests."""
_GROUPED = (*INTEGERS, ir.TEXT, ir.BOOLEAN, ir.DATE)
"""The types whose equal values look the same."""

Fusible = ir.ForQuery | ir.ForEach | ir.ForRange


def loops_to_queries(body: ir.Body, survey: Survey) -> ir.Body:
    survey.poll()
    out: list[ir.Stmt] = []
    for stmt, following in zip(body, (*body[1:], None), strict=False):
        if isinstance(stmt, Fusible) and (following is None or not _reads_found(following)):
            try:
                new = _Fusion(stmt, out, survey).statements()
            except Unfit:
                pass
            else:
                survey.replaced((stmt,), new)
                out += new
                continue
        out.append(survey.inside(stmt, lambda inner: loops_to_queries(inner, survey)))
    return tuple(out)


def _reads_found(stmt: ir.Stmt) -> bool:
    read = traverse.variables(*traverse.expressions(stmt))
    return any(var.kind == "special" and var.name.upper() == "FOUND" for var in read)


class _Fusion:
    def __init__(self, loop: Fusible, before: Sequence[ir.Stmt], survey: Survey) -> None:
        self.original, self.before, self.survey = loop, before, survey
        self.source = Rows(loop) if isinstance(loop, ir.ForQuery) else Items(loop)
        self.inner = list(traverse.statements(loop.body))
        if len(self.inner) > _LARGEST:
            raise Unfit
        private = survey.private((loop,))
        if loop.var not in private or loop.var in traverse.all_written(loop.body):
            raise Unfit
        body, self.afterwards = without_row_count(with_extremes(loop.body, before), before)
        self.loop = loop = replace(loop, body=body)
        self.outputs = [var for var in survey.function.parameters if var.kind == "output"]
        emits = ir.ReturnNext in map(type, self.inner)
        local = private - _carried(loop.body)
        self.pipeline = Pipeline(
            loop,
            self.source.column,
            local | set(self.outputs if emits else ()),
            self.outputs,
            self._is_final,
        )

    def _is_final(self, rest: Sequence[ir.Stmt]) -> bool:
        if falls_through(rest):
            return adding(rest) is not None
        again = (s for s in traverse.statements(rest) if isinstance(s, ir.Continue))
        return not any(jump.label is self.loop.label for jump in again)

    def statements(self) -> Sequence[ir.Stmt]:
        pipeline, loop = self.pipeline, self.loop
        if pipeline.rest and not adding(pipeline.rest):
            return self._first_match()
        if self.survey.protected:
            # A handler could see how far the loop had come.
            seen = traverse.all_written((loop,)) - self.survey.private((self.original,))
            if ir.ReturnNext in map(type, self.inner) or any(v.kind != "temp" for v in seen):
                raise Unfit
        # The query raises the body's errors, so it stands on their line if it stands alone.
        line = loop.line if self.source.size else max(pipeline.line, loop.line)
        sinks = merged(pipeline.sinks)
        if added := adding(pipeline.rest):
            new = self._grouped(added)
        elif any(sink.kind == "emit" for sink in sinks):
            new = self._emitted(sinks, line)
        else:
            new = self._aggregated(sinks, line)
        new += [replace(stmt, line=line) for stmt in self.afterwards]
        if self.source.size is None:
            return new
        if any(map(_formats, sinks)) or self._walks_few():
            raise Unfit  # The query would not be worth its text.
        many = ir.Op(">=", self.source.size, int4(_FEWEST_ITEMS))
        return [ir.If(loop.line, many, tuple(new), (self.original,))]

    def _walks_few(self) -> bool:
        arrays = traverse.variables(*traverse.expressions(self.loop))
        literal = (isinstance(last_value(self.before, var), ir.ArrayOf) for var in arrays)
        return any(literal) or not self.survey.short.isdisjoint(arrays)

    def _select(self, targets: Parts) -> Parts:
        return self.source.select(targets, self.pipeline.layers)

    def _aggregated(self, sinks: Sequence[Sink], line: int) -> list[ir.Stmt]:
        if not any(sink.var for sink in sinks):
            raise Unfit
        first, *others = self.pipeline.layers
        stored = isinstance(self.source, Rows) and self.source.query.stored
        if stored and not others and len(sinks) <= _MOST_FILTERS:
            # A FILTER comes after the query's own WHERE, where ours would need a fence.
            passed = tuple((test, True) for test in first.tests)
            sinks = [replace(sink, path=(*passed, *sink.path)) for sink in sinks]
            first.tests.clear()
        results = [aggregate(sink, self.before, line, self.source.per_row) for sink in sinks]
        query = statement(self._select(listed([result.parts for result in results])))
        run = ir.Run(line, query, tuple(result.into for result in results))
        return [run, *[stmt for result in results for stmt in result.finish]]

    def _emitted(self, sinks: Sequence[Sink], line: int) -> list[ir.Stmt]:
        types = self.survey.function.results
        if len(sinks) > 1 or not self._outputs_die():
            raise Unfit
        if sinks[0].path:
            self.pipeline.layers[-1].tests.append(condition(sinks[0].path))
        if sinks[0].values == (WHOLE_ROW,) and isinstance(self.source, Rows):
            if self.pipeline.layers == [Layer()]:
                return [ir.ReturnQuery(line, self.source.query)]
            return [ir.ReturnQuery(line, statement(self._select(self.source.everything())))]
        if len(sinks[0].values) != len(types):
            raise Unfit
        values = [_as_column(*pair) for pair in zip(sinks[0].values, types, strict=True)]
        targets = listed([(self.source.per_row(value),) for value in values])
        return [ir.ReturnQuery(line, statement(self._select(targets)))]

    def _outputs_die(self) -> bool:
        """Whether nothing sees what the loop leaves in the output parameters."""
        outputs, inside = set(self.outputs), reads_in(self.loop.body)
        if any(self.survey.reads[var] != inside[var] for var in outputs):
            return False
        return not outputs & traverse.all_written(self.loop.body) or self.survey.emits_afresh

    def _first_match(self) -> list[ir.Stmt]:
        """Give a loop that ends at the first row to pass its tests only that row."""
        layers = list(self.pipeline.layers)
        while layers and not layers[-1].tests:
            layers.pop()
        if not layers or not isinstance(self.source, Rows):
            raise Unfit
        layers[-1] = Layer(layers[-1].tests)
        parts = self.source.select(self.source.everything(), layers)
        assert isinstance(self.original, ir.ForQuery)
        line = max(self.pipeline.line, self.loop.line)
        return [replace(self.original, line=line, query=statement([*parts, " LIMIT 1"]))]

    def _grouped(self, added: Adding) -> list[ir.Stmt]:
        """Add up each key's amounts in the query, and visit the keys as they first appear."""
        pipeline, line = self.pipeline, self.loop.line
        key_type, amount_type = type_of(added.key), element_of(added.totals.type)
        if key_type not in _GROUPED or amount_type not in (ir.BIGINT, ir.NUMERIC):
            raise Unfit
        if amount_type == ir.BIGINT and not self._starts_at_zero(added):
            raise Unfit  # The sum could overflow where the loop does not, or the reverse.
        key = _bytewise(pipeline.value(added.key))
        amount = as_type(pipeline.value(added.amount), amount_type)
        group = ir.Ref(ir.Var("totals", ir.RECORD))
        search, total, store = pipeline.rest
        assert isinstance(total, ir.Assign) and isinstance(total.value, ir.Op)
        summed = ir.Op("+", total.value.left, ir.Field(group, "_amount", amount_type))
        body: ir.Body = (search, replace(total, value=summed), store)
        body = replacing(body, added.key, ir.Field(group, "_key", key_type))
        row_bound = traverse.all_written((self.loop,)) - traverse.all_written(body)
        if row_bound & set(traverse.all_read(body)) or not traverse.variables(added.key):
            raise Unfit
        per_row = self.source.per_row
        position = "pg_catalog.row_number() OVER () AS _position"
        rows = self._select(
            [per_row(key), " AS _key, ", per_row(amount), f" AS _amount, {position}"]
        )
        each = ir.Column(ROW, "_amount", amount_type)
        whole = build.builtin("sum", each)
        if amount_type == ir.BIGINT:
            whole = build.helper("int_total", each)
        query: Parts = ["SELECT _key, ", whole, " AS _amount", *subquery(rows)]
        query.append(" GROUP BY _key ORDER BY pg_catalog.min(_position)")
        return [ir.ForQuery(line, ir.Label("groups"), group.var, statement(query), body)]

    def _starts_at_zero(self, added: Adding) -> bool:
        default: ir.Expr | None = added.default
        for var in traverse.variables(added.default):
            default = initial_value(self.before, var)
        return integer(default) == 0 and is_empty_array(initial_value(self.before, added.totals))


def _formats(sink: Sink) -> bool:
    """Whether the sink builds text, which takes longer than any way of looping."""
    joins = (node for node in traverse.nodes(*sink.values) if isinstance(node, ir.Cast | ir.Op))
    return sink.kind == "concat" or any(type_of(node) == ir.TEXT for node in joins)


def _bytewise(value: ir.Expr) -> ir.Expr:
    return ir.Unary('COLLATE "C"', value) if type_of(value) == ir.TEXT else value


def _as_column(value: ir.Expr, wanted: str) -> ir.Expr:
    """RETURN QUERY converts nothing, and a cast to a type with a length would cut silently."""
    if "(" in wanted:
        raise Unfit
    if wanted == "character varying" and type_of(value) == ir.TEXT:
        return ir.Cast(value, wanted)
    return as_type(value, wanted)


def _carried(body: ir.Body) -> set[ir.Var]:
    """The variables that some statement reads before the text of the body has assigned them."""
    assigned: set[ir.Var] = set()
    carried: set[ir.Var] = set()
    for stmt in traverse.statements(body):
        carried.update(set(traverse.variables(*traverse.expressions(stmt))) - assigned)
        assigned.update(traverse.written(stmt))
    return carried

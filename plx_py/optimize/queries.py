"""Turning a loop that only tests, computes and collects into one query."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from plx_py import ir, walk
from plx_py.optimize.aggregates import aggregate, merged
from plx_py.optimize.effects import falls_through
from plx_py.optimize.pipeline import ROW, Layer, Pipeline, Sink, Unfit, as_type, condition
from plx_py.optimize.select import Items, Parts, Rows, listed, statement, subquery
from plx_py.optimize.survey import Survey, assign, builtin, int4, is_pure, last_value, reads_in
from plx_py.sqltypes import INTEGERS, type_of

_FEWEST_ITEMS = 128
"""Starting a query takes as long as a loop takes over about this many items."""
_LARGEST = 80
"""Statements in a loop that is worth trying."""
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
    read = walk.variables(*walk.expressions(stmt))
    return any(var.kind == "special" and var.name.upper() == "FOUND" for var in read)


def _adding(rest: Sequence[ir.Stmt]) -> ir.Adding | None:
    return rest[0].adds if len(rest) == 1 and isinstance(rest[0], ir.Block) else None


class _Fusion:
    def __init__(self, loop: Fusible, before: Sequence[ir.Stmt], survey: Survey) -> None:
        self.loop, self.before, self.survey = loop, before, survey
        self.source = Rows(loop) if isinstance(loop, ir.ForQuery) else Items(loop)
        self.inner = list(walk.statements(loop.body))
        if len(self.inner) > _LARGEST and not any(_adding((stmt,)) for stmt in self.inner):
            raise Unfit
        private = survey.private((loop,))
        if loop.var not in private or loop.var in walk.all_written(loop.body):
            raise Unfit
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
            return _adding(rest) is not None
        again = (s for s in walk.statements(rest) if isinstance(s, ir.Continue))
        return not any(jump.label is self.loop.label for jump in again)

    def statements(self) -> Sequence[ir.Stmt]:
        pipeline, loop = self.pipeline, self.loop
        if pipeline.rest and not _adding(pipeline.rest):
            return self._first_match()
        if self.survey.protected:
            # A handler could see how far the loop had come.
            seen = walk.all_written((loop,)) - self.survey.private((loop,))
            if ir.ReturnNext in map(type, self.inner) or any(v.kind != "temp" for v in seen):
                raise Unfit
        # The query raises the body's errors, so it stands on their line if it stands alone.
        line = loop.line if self.source.size else max(pipeline.line, loop.line)
        sinks = merged(pipeline.sinks)
        if adding := _adding(pipeline.rest):
            new = self._grouped(adding)
        elif any(sink.kind == "emit" for sink in sinks):
            new = self._emitted(sinks, line)
        else:
            new = self._aggregated(sinks, line)
        if self.source.size is None:
            return new
        if any(sink.kind == "concat" for sink in sinks) or self._walks_literal():
            raise Unfit  # The query would not be worth its text.
        many = ir.Op(">=", self.source.size, int4(_FEWEST_ITEMS))
        return [ir.If(loop.line, many, tuple(new), (loop,))]

    def _walks_literal(self) -> bool:
        arrays = walk.variables(*walk.expressions(self.loop))
        return any(isinstance(last_value(self.before, var), ir.ArrayOf) for var in arrays)

    def _select(self, targets: Parts) -> Parts:
        return self.source.select(targets, self.pipeline.layers)

    def _aggregated(self, sinks: Sequence[Sink], line: int) -> list[ir.Stmt]:
        if not any(sink.var for sink in sinks):
            raise Unfit
        results = [aggregate(sink, self.before, line, self.source.per_row) for sink in sinks]
        query = statement(self._select(listed([result.parts for result in results])))
        run = ir.Run(line, query, tuple(result.into for result in results))
        return [run, *[stmt for result in results for stmt in result.finish]]

    def _emitted(self, sinks: Sequence[Sink], line: int) -> list[ir.Stmt]:
        types = self.survey.function.results
        if len(sinks) > 1 or len(sinks[0].values) != len(types) or not self._outputs_die():
            raise Unfit
        values = [_as_column(*pair) for pair in zip(sinks[0].values, types, strict=True)]
        self.pipeline.layers[-1].tests.append(condition(sinks[0].path))
        targets = listed([(self.source.per_row(value),) for value in values])
        return [ir.ReturnQuery(line, statement(self._select(targets)))]

    def _outputs_die(self) -> bool:
        """Whether nothing sees what the loop leaves in the output parameters."""
        outputs, inside = set(self.outputs), reads_in(self.loop.body)
        if any(self.survey.reads[var] != inside[var] for var in outputs):
            return False
        return not outputs & walk.all_written(self.loop.body) or self.survey.emits_afresh

    def _first_match(self) -> list[ir.Stmt]:
        """Give a loop that ends at the first row to pass its tests only that row."""
        layers = list(self.pipeline.layers)
        while layers and not layers[-1].tests:
            layers.pop()
        if not layers or not isinstance(self.source, Rows):
            raise Unfit
        layers[-1] = Layer(layers[-1].tests)
        parts = self.source.select(self.source.everything(), layers)
        assert isinstance(self.loop, ir.ForQuery)
        line = max(self.pipeline.line, self.loop.line)
        return [replace(self.loop, line=line, query=statement([*parts, " LIMIT 1"]))]

    def _grouped(self, adding: ir.Adding) -> list[ir.Stmt]:
        """Add up each key's amounts in the query, and visit the keys as they first appear."""
        pipeline, line = self.pipeline, self.loop.line
        refs = (*adding.keys, adding.amount)
        rest = pipeline.rest
        outer = walk.all_written((self.loop,)) - walk.all_written(rest) - {ref.var for ref in refs}
        amount = adding.amount.var.type
        if outer & set(walk.all_read(rest)) or amount not in (ir.BIGINT, ir.NUMERIC):
            raise Unfit
        if any(key.var.type not in _GROUPED for key in adding.keys) or not is_pure(*refs):
            raise Unfit
        columns = [ir.Column(ROW, f"_key{at}", ref.var.type) for at, ref in enumerate(refs, 1)]
        columns[-1] = ir.Column(ROW, "_amount", amount)
        targets: list[Sequence[str | ir.Expr]] = [
            (self.source.per_row(_bytewise(pipeline.value(ref))), f" AS {column.name}")
            for ref, column in zip(refs, columns, strict=True)
        ]
        rows = self._select(listed([*targets, ("pg_catalog.row_number() OVER () AS _position",)]))
        total = builtin("sum", None, columns[-1])
        if amount == ir.BIGINT:
            total = ir.Call("plruby", "int_total", (columns[-1],))
        keys = listed([(column,) for column in columns[:-1]])
        query: Parts = ["SELECT ", *keys, ", ", total, " AS _amount", *subquery(rows)]
        query += [" GROUP BY ", *keys, f" ORDER BY pg_catalog.min({ROW}._position)"]
        group = ir.Var("totals", ir.RECORD)
        fetch = [
            assign(line, ref.var, ir.Field(ir.Ref(group), column.name, column.type))
            for ref, column in zip(refs, columns, strict=True)
        ]
        return [ir.ForQuery(line, ir.Label("groups"), group, statement(query), (*fetch, *rest))]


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
    for stmt in walk.statements(body):
        carried.update(set(walk.variables(*walk.expressions(stmt))) - assigned)
        assigned.update(walk.written(stmt))
    return carried

"""The SELECT that does a pipeline's work on the rows of a query or the items of arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import element_of, type_of
from plx_py.ir.sql_words import words
from plx_py.optimize.analysis.effects import may_raise, raises_itself
from plx_py.optimize.analysis.survey import counted_array, int4
from plx_py.optimize.cleanup.fold import TRUE, integer
from plx_py.optimize.fusion.pipeline import ROW, WHOLE_ROW, Layer, Unfit, condition

Parts = list[str | ir.Expr]
_CONNECTIVES = ("AND", "OR", "NOT")
_FENCE = " OFFSET 0"
"""Stops the planner from merging a subquery, and so from reordering or repeating its work."""


def listed(items: Sequence[Sequence[str | ir.Expr]]) -> Parts:
    return [part for at, item in enumerate(items) for part in ((", ", *item) if at else item)]


def subquery(parts: Sequence[str | ir.Expr]) -> Parts:
    return [" FROM (", *parts, f") AS {ROW}"]


class Source(ABC):
    """Where the rows come from. `size` counts them beforehand, if that is possible."""

    size: ir.Expr | None = None

    def __init__(self) -> None:
        self._carried: dict[ir.Var, ir.Column] = {}

    @abstractmethod
    def column(self, expr: ir.Expr) -> ir.Expr | None:
        """What stands for an expression that reads the loop's current row."""

    @abstractmethod
    def _parts(self, extra: Sequence[Sequence[str | ir.Expr]]) -> Parts:
        """The innermost SELECT, with `extra` columns."""

    def per_row(self, expr: ir.Expr) -> ir.Expr:
        """The expression, so written that the planner evaluates none of it beforehand.

        The planner takes variables as constants, and would then raise errors that no row meets,
        or drop those beside a NULL. So variables travel with the rows, as columns.
        """
        if expr is WHOLE_ROW:
            raise Unfit
        if isinstance(expr, ir.Ref):
            stem = expr.var.name if expr.var.name.isascii() and expr.var.name.isalpha() else "given"
            name = f"_{stem.lower()[:40]}_{len(self._carried) + 1}"
            return self._carried.setdefault(expr.var, ir.Column(ROW, name, expr.var.type))
        if isinstance(expr, ir.Index | ir.Slice) and traverse.variables(expr.base):
            raise Unfit  # Outside plpgsql, finding an item means walking the array.
        if isinstance(expr, ir.Call) and expr.name.startswith(("hash_find_", "ary_pick")):
            raise Unfit  # They would get a copy of the whole array for each row.
        if isinstance(expr, ir.Field) and traverse.variables(expr):
            raise Unfit  # The record may have no row yet.
        if raises_itself(expr) and not {ir.Column, ir.Ref} & set(map(type, traverse.nodes(expr))):
            raise Unfit
        return traverse.rebuild(expr, self.per_row)

    def _where(self, tests: Sequence[ir.Expr]) -> Parts:
        test = condition(tuple((test, True) for test in tests))
        if test == TRUE:
            return []
        if isinstance(test, ir.Op | ir.Unary) and test.op in _CONNECTIVES and may_raise(test):
            test = ir.Unary("IS TRUE", test)  # Or the planner would run the cheapest part first.
        return [" WHERE ", self.per_row(test)]

    def select(self, targets: Parts, layers: Sequence[Layer]) -> Parts:
        """`SELECT targets` from the rows that come through the layers."""
        made = [value for layer in layers for _, value in layer.columns]
        tests = [test for layer in layers for test in layer.tests]
        read = traverse.nodes(
            *tests, *made, *[part for part in targets if not isinstance(part, str)]
        )
        levels = []
        for layer in layers[:-1]:
            # The planner would drop a column that nothing reads, and its error with it.
            if any(column not in read for column, _ in layer.columns):
                raise Unfit
            columns = [(self.per_row(value), f" AS {c.name}") for c, value in layer.columns]
            levels.append((listed([("*",), *columns]), [*self._where(layer.tests), _FENCE]))
        levels.append((targets, self._where(layers[-1].tests)))
        parts = self._parts([(ir.Ref(var), f" AS {c.name}") for var, c in self._carried.items()])
        for head, tail in levels:
            parts = ["SELECT ", *head, *subquery(parts), *tail]
        return parts


class Rows(Source):
    """The rows of a FOR over a query."""

    def __init__(self, loop: ir.ForQuery) -> None:
        super().__init__()
        query = loop.query
        if not isinstance(query, ir.Sql) or not query.plain or query.columns is None:
            raise Unfit
        self.query, self._record = query, ir.Ref(loop.var)
        self._types = dict(query.columns)
        self._unread = set(query.computed)
        if len(self._types) < len(query.columns) or any(n.startswith("_") for n in self._types):
            raise Unfit

    def column(self, expr: ir.Expr) -> ir.Expr | None:
        if isinstance(expr, ir.Field) and expr.base == self._record and expr.name in self._types:
            self._unread.discard(expr.name)
            return ir.Column(ROW, expr.name, self._types[expr.name])
        return WHOLE_ROW if expr == self._record else None

    def select(self, targets: Parts, layers: Sequence[Layer]) -> Parts:
        """Without tests, no work can be reordered, and a fence would only cost a third more."""
        if not self.query.stored or list(layers) != [Layer()]:
            return super().select(targets, layers)
        # The planner takes no subquery for a constant, and COALESCE keeps it one in `= ANY (...)`.
        given: dict[ir.Expr, ir.Expr] = {
            column: ir.Form("COALESCE", (ir.Sql(("SELECT ", ir.Ref(var))),))
            for var, column in self._carried.items()
        }

        def restored(expr: ir.Expr) -> ir.Expr:
            return (
                given.get(expr, expr)
                if type(expr) is ir.Column
                else traverse.rebuild(expr, restored)
            )

        head = [part if isinstance(part, str) else restored(part) for part in targets]
        return ["SELECT ", *head, *subquery(self.query.parts)]

    def everything(self) -> Parts:
        """All the columns, as the targets of a SELECT."""
        self._unread.clear()
        return listed([(ir.Column(ROW, name, type),) for name, type in self._types.items()])

    def _parts(self, extra: Sequence[Sequence[str | ir.Expr]]) -> Parts:
        if self._unread:
            raise Unfit
        if extra or words(self.query) & {"offset", "fetch"}:
            return ["SELECT ", *listed([("*",), *extra]), *subquery(self.query.parts), _FENCE]
        return [*self.query.parts, _FENCE]


class Items(Source):
    """The items of a FOREACH, or of a FOR over the positions of one or more arrays."""

    def __init__(self, loop: ir.ForEach | ir.ForRange) -> None:
        super().__init__()
        self._loop = loop
        self._sources: dict[ir.Column, ir.Expr] = {}
        self._assigned = traverse.all_written((loop,))
        if isinstance(loop, ir.ForEach):
            array = loop.array
        elif integer(loop.first) == 1 and loop.step is None and not loop.reverse:
            array = ir.Ref(counted) if (counted := counted_array(loop.last)) else loop.last
        else:
            raise Unfit
        if not isinstance(array, ir.Ref) or not element_of(array.var.type):
            raise Unfit
        self._array = array
        self.size: ir.Expr = build.builtin("cardinality", array, type=ir.INTEGER)

    def _unnest(self, array: ir.Expr) -> ir.Column:
        source = build.builtin("unnest", array, type=element_of(type_of(array)))
        known = next((column for column, old in self._sources.items() if old == source), None)
        column = known or ir.Column(ROW, f"_item{len(self._sources) + 1}", source.type)
        self._sources[column] = source
        return column

    def column(self, expr: ir.Expr) -> ir.Expr | None:
        current = ir.Ref(self._loop.var)
        if isinstance(self._loop, ir.ForEach):
            if expr != current:
                return None
            item = self._unnest(self._array)
            return item if item.type == current.var.type else ir.Cast(item, current.var.type)
        if expr == current:
            position = ir.Column(ROW, "_index", ir.INTEGER)
            self._sources[position] = build.builtin(
                "generate_series", int4(1), self.size, type=ir.INTEGER
            )
            return position
        match expr:
            case ir.Index(ir.Ref(var) as array) if expr.index == current:
                if var in self._assigned:
                    raise Unfit
                whole = array == self._array
                return self._unnest(array if whole else ir.Slice(array, int4(1), self.size))
        return None

    def _parts(self, extra: Sequence[Sequence[str | ir.Expr]]) -> Parts:
        if not self._sources or isinstance(self._loop, ir.ForRange):
            self._unnest(self._array)
        columns = [(source, f" AS {column.name}") for column, source in self._sources.items()]
        return ["SELECT ", *listed([*columns, *extra]), _FENCE]


def statement(parts: Sequence[str | ir.Expr]) -> ir.Sql:
    """The parts as one SELECT, with adjacent text joined."""
    joined: Parts = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        else:
            joined.append(part)
    return ir.Sql(tuple(joined), plain=True)

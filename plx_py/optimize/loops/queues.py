"""Make `shift`, `unshift` and `pop` in a loop take constant time.

The server shortens an array only by copying it. So an array that a loop shortens keeps its length
instead: two counters say where its elements start and end, and the cells outside them are NULL.
"""

from __future__ import annotations

from dataclasses import replace

from plx_py import ir
from plx_py.frozen import frozen
from plx_py.ir import build, traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import Survey

_SLACK = 32
"""How many spare cells an array may have, beyond one for each element."""
_ROOM = 8
"""The fewest cells that are left free before the first element, when there are too few."""
_SEARCHES = ("ary_pick", "hash_find_int", "hash_find_text")
"""These read a few cells of a variable, but would copy all of a slice."""


def shorten_in_place(body: ir.Body, survey: Survey) -> ir.Body:
    looped = [
        stmt
        for loop in traverse.statements(body)
        if isinstance(loop, traverse.LOOPS)
        for stmt in traverse.statements(loop.body)
    ]
    for array in dict.fromkeys(traverse.written(s)[0] for s in looped if _moves_an_end(s)):
        survey.poll()
        if _fits(ir.Ref(array), body, looped):
            head, tail = (ir.Var(f"{array.name}_{end}", ir.INTEGER) for end in ("head", "tail"))
            body = _Window(ir.Ref(array), ir.Ref(head), ir.Ref(tail)).rewrite(body)
    return body


def _is_call(expr: ir.Expr | None, name: str, first: ir.Expr) -> bool:
    return isinstance(expr, ir.Call) and expr.name == name and expr.args[:1] == (first,)


def _is_shortening(stmt: ir.Stmt) -> bool:
    """Whether this is `a := a[2:]` or `a := a[:cardinality(a) - 1]`."""
    match stmt:
        case ir.Assign(_, ir.Ref() as array, ir.Slice(base, ir.Lit(2), None)):
            return base == array
        case ir.Assign(_, ir.Ref() as array, ir.Slice(base, None, ir.Op("-", size, ir.Lit(1)))):
            return base == array and _is_call(size, "cardinality", array)
    return False


def _kept_part(stmt: ir.Stmt) -> tuple[ir.Expr, ...] | None:
    """The start and the count of `a := ary_part(a, start, count)`."""
    match stmt:
        case ir.Assign(_, ir.Ref() as array, ir.Call("plruby", "ary_part", (base, *bounds))):
            return tuple(bounds) if base == array else None
    return None


def _prepended(stmt: ir.Stmt) -> tuple[ir.Expr, ...] | None:
    """The items of `a := array_cat(ARRAY[...], a)`."""
    match stmt:
        case ir.Assign(_, ir.Ref(var), ir.Call(_, "array_cat", (ir.ArrayOf() as new, ir.Ref(old)))):
            plain = var not in traverse.variables(new) and not may_raise(*new.items[1:])
            fits = old is var and new.type == var.type and 0 < len(new.items) <= _ROOM
            return new.items if plain and fits else None
    return None


def _moves_an_end(stmt: ir.Stmt) -> bool:
    return _is_shortening(stmt) or bool(_kept_part(stmt) or _prepended(stmt))


def _fits(array: ir.Ref, body: ir.Body, looped: list[ir.Stmt]) -> bool:
    writes = [stmt for stmt in traverse.statements(body) if array.var in traverse.written(stmt)]
    assignments = [stmt for stmt in writes if isinstance(stmt, ir.Assign)]
    if len(assignments) < len(writes) or array.var.kind == "output":
        return False
    if array.var.kind == "parameter" and not _is_call(assignments[0].value, "list", array):
        return False
    cells = [s.target.index for s in assignments if isinstance(s.target, ir.Index)]
    reads = traverse.nodes(*(expr for stmt in looped for expr in traverse.expressions(stmt)))
    searched = any(_is_call(expr, name, array) for expr in reads for name in _SEARCHES)
    return not searched and array.var not in traverse.variables(*cells)


@frozen
class _Window:
    """The elements of `array` are those after position `head`, up to position `tail`."""

    array: ir.Ref
    head: ir.Ref
    tail: ir.Ref

    def _sql(self, source: str, *more: ir.Expr) -> ir.Expr:
        return sql(source, self.array, self.head, self.tail, *more)

    def _read(self, expr: ir.Expr) -> ir.Expr:
        if expr == self.array:
            return self._sql("$0[$1 + 1:$2]")
        if _is_call(expr, "cardinality", self.array):
            return self._sql("$2 - $1")
        match expr:
            case ir.Call(_, "cardinality", (ir.Guard(self.array) as guard,)):
                return replace(guard, operand=self._sql("$2 - $1"))
        if isinstance(expr, ir.Index) and expr.base == self.array:
            last = _is_call(expr.index, "cardinality", self.array)
            return self._sql("$0[$2]" if last else "$0[$1 + $3]", self._read(expr.index))
        if isinstance(expr, ir.Call) and _is_call(expr, "ary_part", self.array):
            start, count = map(self._read, expr.args[1:])
            inside = self._sql("LEAST($3, $2 - $1)", start)
            rest = self._sql("LEAST($3, $2 - $1 - $4)", count, inside)
            return replace(expr, args=(self.array, self._sql("$1 + $3", inside), rest))
        if isinstance(expr, ir.Unary) and expr.op.endswith("NULL") and expr.operand == self.array:
            return expr
        return traverse.rebuild(expr, self._read)

    def rewrite(self, body: ir.Body) -> ir.Body:
        return tuple(new for stmt in body for new in self._statement(stmt))

    def _statement(self, stmt: ir.Stmt) -> ir.Body:
        if not isinstance(stmt, ir.Assign) or traverse.root(stmt.target) is not self.array.var:
            return (traverse.map_bodies(traverse.map_expressions(stmt, self._read), self.rewrite),)
        line, value = stmt.line, stmt.value
        if _is_shortening(stmt):
            return (self._shorten(stmt),)
        if bounds := _kept_part(stmt):
            return self._keep(line, *map(self._read, bounds))
        if items := _prepended(stmt):
            return self._prepend(line, items)
        if stmt.target != self.array:
            target = self._read(stmt.target)
            store = ir.Assign(line, target, self._read(value))
            if not isinstance(target, ir.Index) or target.base != self.array:
                return (store,)
            return store, ir.Assign(line, self.tail, self._sql("GREATEST($2, $3)", target.index))
        if isinstance(value, ir.Call) and _is_call(value, "array_append", self.array):
            store = ir.Assign(line, self._sql("$0[$2 + 1]"), self._read(value.args[1]))
            return store, ir.Assign(line, self.tail, self._sql("$2 + 1"))
        given = self.array.var.kind == "parameter" and _is_call(value, "list", self.array)
        return self._restart(line, value if given else self._read(value))

    def _restart(self, line: int, value: ir.Expr) -> ir.Body:
        return (
            ir.Assign(line, self.array, value),
            ir.Assign(line, self.head, self._sql("0")),
            ir.Assign(line, self.tail, self._sql("cardinality($0)")),
        )

    def _shorten(self, stmt: ir.Assign) -> ir.Stmt:
        line, nothing = stmt.line, ir.Lit(None, None)
        if isinstance(stmt.value, ir.Slice) and stmt.value.low is not None:
            cell, move = "$0[$1 + 1]", ir.Assign(line, self.head, self._sql("$1 + 1"))
        else:
            cell, move = "$0[$2]", ir.Assign(line, self.tail, self._sql("$2 - 1"))
        cleared = ir.Assign(line, self._sql(cell), nothing)
        return ir.If(line, self._sql("$2 > $1"), (cleared, move, self._trim(line)))

    def _trim(self, line: int) -> ir.Stmt:
        sparse = self._sql(f"cardinality($0) > 2 * ($2 - $1) + {_SLACK}")
        return ir.If(line, sparse, self._restart(line, self._read(self.array)))

    def _keep(self, line: int, start: ir.Expr, count: ir.Expr) -> ir.Body:
        head, tail = (ir.Ref(ir.Var(f"new_{end}", ir.INTEGER)) for end in ("head", "tail"))

        def clear(after: ir.Expr, last: ir.Expr) -> ir.Stmt:
            cell = ir.Var("cell", ir.INTEGER, "counter")
            cleared = ir.Assign(line, ir.Index(self.array, ir.Ref(cell)), ir.Lit(None, None))
            first = sql("$0 + 1", after)
            return ir.ForRange(line, ir.Label("clearing"), cell, first, last, (cleared,))

        moves = (
            ir.Assign(line, head, self._sql("$1 + LEAST($3, $2 - $1)", start)),
            ir.Assign(line, tail, self._sql("$3 + GREATEST(LEAST($4, $2 - $3), 0)", head, count)),
            clear(self.head, head),
            clear(tail, self.tail),
            ir.Assign(line, self.head, head),
            ir.Assign(line, self.tail, tail),
            self._trim(line),
        )
        return (ir.If(line, self._sql("$0 IS NOT NULL"), moves),)

    def _prepend(self, line: int, items: tuple[ir.Expr, ...]) -> ir.Body:
        type, count = self.array.var.type, build.integer(len(items))
        free = ir.ArrayOf((self._sql(f"COALESCE($2 - $1, 0) / 2 + {_ROOM}"),), f"{ir.INTEGER}[]")
        cells = build.builtin("array_fill", build.null(type[:-2]), free, type=type)
        room = (
            ir.Assign(line, self.array, build.builtin("array_cat", cells, self._read(self.array))),
            ir.Assign(line, self.head, self._sql("cardinality($0) - COALESCE($2 - $1, 0)")),
            ir.Assign(line, self.tail, self._sql("cardinality($0)")),
        )
        stores = (
            ir.Assign(line, self._sql("$0[$1 - $3]", build.integer(len(items) - n)), item)
            for n, item in enumerate(items, 1)
        )
        moved = ir.Assign(line, self.head, self._sql("$1 - $3", count))
        return (ir.If(line, self._sql("$1 < $3", count), room), *stores, moved)

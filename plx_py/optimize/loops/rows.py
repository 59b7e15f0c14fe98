"""Reaching into long rows of Strings from a loop, as `grid[y][x]` and `texts[lang][key]` do.

The server finds an item of varying size only by walking past the others, unless its array is a
variable of its own. So long rows that a loop only reads are laid end to end once.
"""

from __future__ import annotations

from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.effects import may_raise
from plx_py.optimize.analysis.survey import Survey, assign, is_pure, rewrite_expressions

_LONG_BYTES = 1000


def inner_array(expr: ir.Expr) -> ir.Field | None:
    """The `rows[i].v` of `rows[i].v[j]`, if reaching an element means walking past the others."""
    match expr:
        case ir.Index(ir.Field(ir.Index(ir.Ref()), "v", str(type)) as row, at):
            walked = type.removesuffix("[]") in (ir.TEXT, ir.JSONB, ir.NUMERIC)
            return row if walked and not isinstance(at, ir.Lit) else None
    return None


def _searched_keys(expr: ir.Expr) -> ir.Field | None:
    """The `keys[i].v` of a search in an inner Hash."""
    match expr:
        case ir.Call(
            "plruby",
            "hash_find_text",
            (ir.Field(ir.Index(ir.Ref(), at)) as keys, ir.Field(ir.Index(ir.Ref(), same)), _),
        ) if at == same:
            return keys
    return None


def _walked(expr: ir.Expr) -> ir.Field | None:
    return inner_array(expr) or _searched_keys(expr)


def flatten_rows(body: ir.Body, survey: Survey) -> ir.Body:
    """Only before an outermost loop, so that it is done once."""
    survey.poll()
    out: list[ir.Stmt] = []
    for stmt in body:
        if not isinstance(stmt, traverse.LOOPS):
            out.append(traverse.map_bodies(stmt, partial(flatten_rows, survey=survey)))
            continue
        rows = filter(None, map(_walked, traverse.all_nodes((stmt,))))
        changed = traverse.all_written((stmt,))
        for var, kind in {traverse.root(row): row.type for row in rows}.items():
            if kind and var not in changed and var.kind != "special":
                flat = _Flat(var, kind)
                out += flat.fill(stmt.line)
                (stmt,) = rewrite_expressions((stmt,), flat.read)
        out.append(stmt)
    return tuple(out)


class _Flat:
    """`starts` has the number of items before each row. For short rows it stays NULL."""

    def __init__(self, rows: ir.Var, kind: str) -> None:
        self.rows, self.kind = ir.Ref(rows), kind
        self.items = ir.Ref(ir.Var(f"{rows.name}_items", kind))
        self.starts = ir.Ref(ir.Var(f"{rows.name}_starts", f"{ir.INTEGER}[]"))

    def fill(self, line: int) -> ir.Body:
        n, item = ir.Var("n", ir.INTEGER, "counter"), ir.Var("item", self.kind.removesuffix("[]"))
        nothing = ir.Lit("{}", self.kind)
        row = build.coalesce(ir.Field(ir.Index(self.rows, ir.Ref(n)), "v", self.kind), nothing)
        added = build.builtin("array_append", self.items, ir.Ref(item), type=self.kind)
        inner = ir.ForEach(
            line, ir.Label("items"), item, row, (assign(line, self.items.var, added),)
        )
        count = sql("cardinality($0)", self.rows)
        outer = ir.ForRange(line, ir.Label("rows"), n, build.integer(1), count, (inner,))
        starts = build.typed(build.helper("ary_inner_starts", self.rows))
        return (
            assign(
                line,
                self.starts.var,
                build.case(sql(f"pg_column_size($0) > {_LONG_BYTES}", self.rows), starts),
            ),
            ir.If(
                line,
                sql("$0 IS NOT NULL", self.starts),
                (assign(line, self.items.var, nothing), outer),
            ),
        )

    def read(self, expr: ir.Expr) -> ir.Expr:
        if type(expr) is ir.Sql:
            return expr
        row = _walked(expr := traverse.rebuild(expr, self.read))
        if not row or not isinstance(row.base, ir.Index):
            return expr
        if row.base.base != self.rows or may_raise(expr) or not is_pure(expr):
            return expr
        if not isinstance(expr, ir.Index):
            _, index, key = traverse.children(expr)
            at, indexes = build.cast(row.base.index, ir.INTEGER), ir.Ref(traverse.root(index))
            start = ir.Index(self.starts, at)
            probe = build.helper("hash_probe_inner", self.items, start, indexes, at, key)
            ready = sql("$0 IS NOT NULL AND cardinality($1) > 0", self.starts, index)
            return build.case(ready, build.typed(probe), expr)
        quick = "WHEN $4 >= 1 AND $4 <= cardinality($3) THEN $1[$0[$5] + $4]"
        operands = (self.starts, self.items, expr, row, expr.index, row.base.index)
        return sql(f"CASE WHEN $0 IS NULL THEN $2 {quick} END", *operands)

"""Building a long String that an array holds, as `totals[key] << text` and `@out << text` do.

Once a loop has added to a long one many times, all but its end waits in a flat array. That is
handed back when the loop ends, or needs more of the String than its size and its end.
"""

from __future__ import annotations

from functools import partial

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.survey import (
    Survey,
    appended,
    assign,
    labels_in,
    leaves,
    rewrite_statements,
)
from plx_py.optimize.loops import ends

_PATIENCE = 32
"""Additions to a long String before it is cut up: a loop that reads it as often gains nothing."""
_MOST_LOOKS = 12
_INTEGERS = f"{ir.INTEGER}[]"


def chunk_held_strings(body: ir.Body, survey: Survey) -> ir.Body:
    """A handler around the loop would find the Strings cut up."""
    survey.poll()
    out: list[ir.Stmt] = []
    for stmt in body:
        after: list[ir.Stmt] = []
        if ends.may_run_long(stmt) and not survey.protected:
            for array in _extended(stmt):
                assert isinstance(stmt, traverse.LOOPS)
                if (held := _Held(array, stmt)).fits():
                    *before, stmt = held.rewritten()
                    out += before
                    after.append(held.hand_back(max(s.line for s in traverse.statements((stmt,)))))
        inside = partial(chunk_held_strings, survey=survey)
        out += (stmt, *after) if after else (survey.inside(stmt, inside),)
    return tuple(out)


def _extended(loop: ir.Stmt) -> list[ir.Ref]:
    found: dict[ir.Ref, None] = {}
    for stmt in traverse.statements((loop,)):
        match ends.edit(stmt):
            case ends.Edit(ir.Index(ir.Ref(var) as array, at), _, (_, *_)) if ends.is_plain(at):
                if var.type == ir.TEXTS and var.kind not in ("output", "special"):
                    found[array] = None
    return list(found)


class _Held:
    """`chunks` wait for the Strings at `places`. `additions` and `moved` are by position too."""

    def __init__(self, array: ir.Ref, loop: traverse.AnyLoop) -> None:
        self.array, self.loop = array, loop
        self.chunks = ir.Ref(ir.Var("waiting", ir.TEXTS))
        self.places = ir.Ref(ir.Var("waiting_at", _INTEGERS))
        self.additions = ir.Ref(ir.Var("additions", _INTEGERS))
        self.moved: dict[str, ir.Ref] = {}
        """The size of the chunks, for each function by which the loop measures its Strings."""
        self._labels = labels_in(loop)

    def _subscript(self, place: ir.Expr | None) -> ir.Expr | None:
        """That of one of the Strings, unless it depends on them."""
        if not isinstance(place, ir.Index) or place.base != self.array:
            return None
        nodes = traverse.nodes(at := place.index)
        inside = any(type(node) is ir.Index and node.base == self.array for node in nodes)
        return at if ends.is_plain(at) and not inside and not self._looks(at) else None

    def _looks(self, expr: ir.Expr) -> list[ir.Expr | None]:
        """The position of each String that it needs whole, or None for them all."""
        match expr:
            case ir.Sql():
                return [None] * (self.array.var in traverse.variables(expr))
            case ir.Unary("IS NULL" | "IS NOT NULL", ir.Index(self.array, at)):
                return self._looks(at)
            case ir.Unary("IS NULL" | "IS NOT NULL", self.array):
                return []
            case ir.Call("pg_catalog", "cardinality", (self.array,)):
                return []
            case self.array | ir.Index(self.array):
                return [self._subscript(expr)]
        if self._subscript(ends.end_read(expr)):
            return []
        return [look for operand in traverse.children(expr) for look in self._looks(operand)]

    def _edit(self, stmt: ir.Stmt) -> ends.Edit | None:
        found = ends.edit(stmt)
        return found if found and self._subscript(found.place) else None

    def _needs(self, stmt: ir.Stmt) -> list[ir.Expr | None]:
        """What must be whole before the statement."""
        exprs = traverse.expressions(stmt)
        if edit := self._edit(stmt):
            exprs = edit.pieces
        elif (grown := appended(stmt)) and grown[0] is self.array.var:
            exprs = grown[1:]
        elif self.array.var in traverse.written(stmt):
            exprs += (stmt.target if isinstance(stmt, ir.Assign) else self.array,)
        if leaves(self.loop, stmt, self._labels) and not isinstance(stmt, ir.Return):
            return [None]
        return [look for expr in exprs for look in self._looks(expr)]

    def fits(self) -> bool:
        """A loop's own test or variable has no place before it for handing back."""
        looking = [stmt for stmt in traverse.statements((self.loop,)) if self._needs(stmt)]
        repeated = (
            isinstance(stmt, ir.Loop) or self.array.var in traverse.written(stmt)
            for stmt in looking
            if isinstance(stmt, traverse.LOOPS)
        )
        return len(looking) <= _MOST_LOOKS and not any(repeated)

    def _measured(self, expr: ir.Expr) -> ir.Expr:
        if type(expr) is ir.Sql:
            return expr
        sized = isinstance(expr, ir.Call) and expr.name in ends.SIZES
        if isinstance(expr, ir.Call) and sized and (at := self._subscript(ends.end_read(expr))):
            moved = self.moved.setdefault(expr.name, ir.Ref(ir.Var("moved", _INTEGERS)))
            return sql("COALESCE($0[$1], 0) + $2", moved, at, expr)
        return traverse.rebuild(expr, self._measured)

    @property
    def _counts(self) -> tuple[ir.Ref, ...]:
        return self.additions, *self.moved.values()

    def hand_back(self, line: int, when: ir.Expr = build.TRUE) -> ir.Stmt:
        same = ir.Var("same_string", "plruby.int4_list1")
        positions = ir.Field(ir.Ref(same), "v")
        own = ir.Index(self.array, at := sql("$0[$1[1]]", self.places, positions))
        whole = sql(
            "plruby.str_join(plruby.ary_pick($0, $1), '') || $2", self.chunks, positions, own
        )
        each = sql("plruby.ary_groups($0)", self.places)
        zeros = (ir.Assign(line, ir.Index(ref, at), build.integer(0)) for ref in self._counts)
        steps = (ir.Assign(line, own, whole), *zeros)
        join = ir.ForEach(line, ir.Label("strings"), same, each, steps)
        state = (self.chunks, self.places)
        resets = (assign(line, ref.var, build.null(ref.var.type)) for ref in state)
        return ir.If(line, build.both(sql("$0 IS NOT NULL", self.places), when), (join, *resets))

    def _is_cut_up(self, at: ir.Expr) -> ir.Expr:
        return sql(f"$0[$1] > {_PATIENCE}", self.additions, at)

    def _cut_up(self, line: int, at: ir.Expr) -> ir.Stmt:
        own, count = ir.Index(self.array, at), ir.Index(self.additions, at)
        head = sql(f"left($0, -{ends.SPARE})", own)
        sizes = ((ends.SIZES[name], ir.Index(moved, at)) for name, moved in self.moved.items())
        move = (
            ir.Assign(line, self.chunks, sql("array_append($0, $1)", self.chunks, head)),
            ir.Assign(line, self.places, sql("array_append($0, $1::int)", self.places, at)),
            *(ir.Assign(line, n, sql(f"COALESCE($0, 0) + {f}($1)", n, head)) for f, n in sizes),
            ir.Assign(line, own, sql(f"right($0, {ends.SPARE})", own)),
        )
        counted = ir.Assign(line, count, sql("COALESCE($0, 0) + 1", count))
        long = ends.is_long(own, self.moved)
        return ir.If(line, long, (counted, ir.If(line, self._is_cut_up(at), move)))

    def _statement(self, stmt: ir.Stmt) -> ir.Body:
        needs, edit = self._needs(stmt), self._edit(stmt)
        tests = [self._is_cut_up(at) if at else build.TRUE for at in dict.fromkeys(needs)]
        after: ir.Body = ()
        if edit and (at := self._subscript(edit.place)):
            after = (self._cut_up(stmt.line, at),) if edit.pieces else ()
            tests += [build.case(self._is_cut_up(at), edit.needs_more)] if edit.cut else []
        when = build.TRUE if None in needs else build.either(*tests)
        before = (self.hand_back(stmt.line, when),) if tests else ()
        return (*before, traverse.map_expressions(stmt, self._measured), *after)

    def rewritten(self) -> ir.Body:
        for stmt in traverse.statements((self.loop,)):  # To learn which sizes are needed.
            traverse.map_expressions(stmt, self._measured)
        loop = traverse.map_expressions(self.loop, self._measured)
        loop = traverse.map_bodies(loop, partial(rewrite_statements, rewrite=self._statement))
        return *(ir.Assign(loop.line, ref, ends.COUNTS) for ref in self._counts), loop

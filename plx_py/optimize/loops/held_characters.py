"""Reaching into a long String that an array holds, as `@source[@pos]` and `lines[y][x]` do.

The server walks to a character from the start. A String that a loop has walked many times over
gets its code points beside it, which take the same time to reach anywhere. They are dropped when
the String is replaced.
"""

from __future__ import annotations

from collections import Counter
from functools import partial

from plx_py import ir
from plx_py.ir import build, functions, traverse
from plx_py.ir.expr_types import INTEGERS, type_of
from plx_py.ir.template import sql
from plx_py.optimize.analysis.survey import (
    Survey,
    appended,
    assign,
    reads_in,
    replacing,
    rewrite_statements,
)
from plx_py.optimize.loops import characters, ends

_LONG_BYTES = 300
_PATIENCE = 64
"""Walking a String so many times costs about as much as taking it apart."""
_AHEAD = 8
"""Statements through which a copy is followed."""
_CODES = f"{ir.BIGINT}[]"
_READERS = (*characters.READERS, "length")


def index_held_strings(body: ir.Body, survey: Survey) -> ir.Body:
    """Only in an outermost loop, which starts with nothing taken apart."""

    def outermost(inner: ir.Body) -> ir.Body:
        survey.poll()
        out: list[ir.Stmt] = []
        for stmt in inner:
            if not isinstance(stmt, traverse.LOOPS):
                stmt = traverse.map_bodies(stmt, outermost)
            elif any(map(_by_position, traverse.all_nodes((stmt,)))):
                stmt = traverse.map_bodies(stmt, partial(_without_copies, reads=reads_in(body)))
                places = (
                    _subject(node) for node in traverse.all_nodes((stmt,)) if _by_position(node)
                )
                for array in dict.fromkeys(filter(None, map(_array_of, places))):
                    *before, stmt = _Codes(array).rewrite(stmt)
                    out += before
            out.append(stmt)
        return tuple(out)

    return outermost(body)


def _subject(node: ir.Expr) -> ir.Expr | None:
    reads = type(node) is ir.Call and node.name in _READERS and node.schema in functions.SCHEMAS
    return build.unguarded(traverse.children(node)[0]) if reads else None


def _by_position(node: ir.Expr) -> bool:
    return bool(_subject(node) and traverse.variables(*traverse.children(node)[1:]))


def _array_of(place: ir.Expr | None) -> ir.Ref | None:
    match place:
        case ir.Index(ir.Ref(var) as array) if var.type == ir.TEXTS and var.kind != "special":
            return array
    return None


def _without_copies(body: ir.Body, reads: Counter[ir.Var]) -> ir.Body:
    """`copy := strings[at]` is left out, where the next statements only reach into the copy."""
    out = [traverse.map_bodies(stmt, partial(_without_copies, reads=reads)) for stmt in body]
    for n in reversed(range(len(out))):
        match out[n]:
            case ir.Assign(_, ir.Ref(copy), ir.Index(_, at) as place) if _array_of(place):
                if copy.kind in ("temp", "local") and copy.type == ir.TEXT and ends.is_plain(at):
                    users = _users(copy, place, out[n + 1 : n + _AHEAD], reads[copy])
                    out[n : n + len(users) + bool(users)] = users
    return tuple(out)


def _users(copy: ir.Var, place: ir.Expr, rest: list[ir.Stmt], count: int) -> ir.Body:
    """The statements up to the copy's last read, reading its place; or none."""
    operands = {copy, *traverse.variables(place)}
    for end in range(1, len(rest) + 1):
        users = tuple(rest[:end])
        if not operands.isdisjoint(traverse.all_written(users)):
            break
        reads = [node for node in traverse.all_nodes(users) if _subject(node) == ir.Ref(copy)]
        if len(reads) == count:
            return replacing(users, ir.Ref(copy), place) if any(map(_by_position, reads)) else ()
    return ()


class _Codes:
    """`walked` has the distance that has been walked in each long String."""

    def __init__(self, array: ir.Ref) -> None:
        self.array = array
        self.codes = ir.Ref(ir.Var(f"{array.var.name}_codes", "plruby.int8_list1[]"))
        self.walked = ir.Ref(ir.Var(f"{array.var.name}_walked", _CODES))

    def _own(self, at: ir.Expr) -> ir.Expr:
        return ir.Field(ir.Index(self.codes, at), "v", _CODES)

    def _subscript(self, node: ir.Expr) -> ir.Expr | None:
        place = _subject(node)
        return _plain(place.index) if type(place) is ir.Index and place.base == self.array else None

    def _read(self, expr: ir.Expr) -> ir.Expr:
        if type(expr) is ir.Sql:
            return expr
        expr = traverse.rebuild(expr, self._read)
        if not isinstance(expr, ir.Call) or (at := self._subscript(expr)) is None:
            return expr
        own, rest = self._own(at), expr.args[1:]
        if expr.name == "length":
            return build.coalesce(sql("cardinality($0)", own), expr)
        if expr.name == "str_at":
            quick = sql("chr($0[plruby.ary_position(cardinality($0), $1::int8)]::int)", own, *rest)
        else:
            apart = (self.codes, build.cast(at, ir.INTEGER), ir.Index(self.array, at))
            quick = build.typed(build.helper(f"str_chars_{expr.name[4:]}", *apart, *rest))
        return build.case(sql("$0 IS NULL", own), expr, quick)

    def _counted(self, line: int, at: ir.Expr, position: ir.Expr | None) -> ir.Stmt:
        string, total = ir.Index(self.array, at), ir.Index(self.walked, at)
        far = size = sql("octet_length($0)", string)
        if position:
            far = sql("CASE WHEN $0 >= 0 AND $0 < $1 THEN $0 ELSE $1 END", position, size)
        codes = ir.Form("ROW", (sql("plruby.str_codepoints($0)", string),))
        keep = ir.Assign(line, ir.Index(self.codes, at), ir.Cast(codes, "plruby.int8_list1"))
        due = sql(f"$0 / {_PATIENCE} > $1 AND plruby.str_is_unicode()", total, size)
        counted = ir.Assign(line, total, sql("COALESCE($0, 0) + $1", total, far))
        long = sql(f"$0 > {_LONG_BYTES} AND $1 IS NULL", far, self._own(at))
        return ir.If(line, long, (counted, ir.If(line, due, (keep,))))

    def start(self, line: int) -> ir.Body:
        """Both count from 1, as `ends.COUNTS` does."""
        return tuple(
            assign(line, ref.var, ir.Lit("{NULL}", ref.var.type))
            for ref in (self.codes, self.walked)
        )

    def _dropped(self, stmt: ir.Stmt) -> ir.Body:
        if self.array.var not in traverse.written(stmt) or appended(stmt):
            return ()
        line, state = stmt.line, (self.codes, self.walked)
        target = stmt.target if isinstance(stmt, ir.Assign) else None
        if isinstance(target, ir.Index) and (at := _plain(target.index)):
            resets = (ir.Assign(line, ir.Index(ref, at), ir.Lit(None, None)) for ref in state)
            return (ir.If(line, sql("$0[$1] > 0", self.walked, at), tuple(resets)),)
        return self.start(line)

    def _statement(self, stmt: ir.Stmt) -> ir.Body:
        nodes = traverse.nodes(*traverse.expressions(stmt))
        reads = ((at, _position(node)) for node in nodes if (at := self._subscript(node)))
        counts = tuple(self._counted(stmt.line, *read) for read in dict.fromkeys(reads))
        new = traverse.map_expressions(stmt, self._read)
        if isinstance(new, ir.Loop):
            return (traverse.with_bodies(new, [(*counts, *new.body)]),)
        return (*counts, *self._dropped(stmt), new)

    def rewrite(self, loop: ir.Stmt) -> ir.Body:
        loops = (s for s in traverse.statements((loop,)) if isinstance(s, traverse.LOOPS))
        if any(self.array.var in traverse.written(each) for each in loops):
            return (loop,)
        return *self.start(loop.line), rewrite_statements((loop,), self._statement)[-1]


def _position(read: ir.Expr) -> ir.Expr | None:
    """About where a read starts, in a form that cannot raise. None if it is to count in full."""
    position = next(iter(traverse.children(read)[2 if _is_search(read) else 1 :]), None)
    while position and not ends.is_plain(position):
        inner = isinstance(position, ir.Guard | ir.Cast) or (
            isinstance(position, ir.Op) and position.op in ("+", "-")
        )
        position = traverse.children(position)[0] if inner else None
    return position if position and type_of(position) in INTEGERS else None


def _is_search(read: ir.Expr) -> bool:
    return isinstance(read, ir.Call) and "index" in read.name


def _plain(subscript: ir.Expr) -> ir.Expr | None:
    """The same subscript wherever there is an element, in a form that cannot raise."""
    match subscript:
        case ir.Op("+", index, ir.Lit(1)) if not ends.is_plain(subscript):
            subscript = sql(f"LEAST($0, {ir.PAST_ANY_ARRAY}) + 1", index)
    return subscript if ends.is_plain(subscript) else None

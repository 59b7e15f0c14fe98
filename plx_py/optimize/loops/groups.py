"""Make `groups[key] << item` in a loop take constant time.

The server changes an array inside an array only by copying it. So where a loop only adds
to them, what is meant for a long one waits in a flat array, and is handed out when the loop ends.
"""

from __future__ import annotations

from plx_py import ir
from plx_py.ir import traverse
from plx_py.ir.template import sql
from plx_py.optimize.analysis.survey import Survey, labels_in, leaves, rewrite_statements

_LONG = 128


def defer_appends(body: ir.Body, survey: Survey) -> ir.Body:
    out: list[ir.Stmt] = []
    for stmt in body:
        after: list[ir.Stmt] = []
        if isinstance(stmt, traverse.LOOPS) and not survey.protected:
            for groups in _only_added_to(stmt):
                waiting = _Waiting(groups, stmt.line)
                out += waiting.clear()
                stmt = traverse.map_bodies(stmt, waiting.rewrite)
                after.append(waiting.hand_out())
        out += (
            (stmt, *after) if after else (survey.inside(stmt, lambda b: defer_appends(b, survey)),)
        )
    return tuple(out)


def copies_inner(body: ir.Body, survey: Survey) -> bool:
    """Whether a loop changes an array inside another in a way that `defer_appends` leaves."""

    def in_loop(loop: traverse.AnyLoop) -> bool:
        deferred = {groups.var for groups in _only_added_to(loop)}
        targets = (s.target for s in traverse.statements(loop.body) if isinstance(s, ir.Assign))
        changed = (traverse.root(each) for each in targets if _is_inside_a_list(each))
        return not deferred.issuperset(changed)

    survey.poll()
    return any(
        in_loop(stmt)
        if isinstance(stmt, traverse.LOOPS)
        else any(copies_inner(inner, survey) for inner in traverse.bodies(stmt))
        for stmt in body
    )


def _is_inside_a_list(target: ir.Expr) -> bool:
    while isinstance(target, ir.Index):
        target = target.base
    return isinstance(target, ir.Field) and isinstance(target.base, ir.Index)


def _addition(stmt: ir.Stmt) -> tuple[ir.Ref, ir.Expr, ir.Expr] | None:
    """The parts of `groups[at].v := array_append(groups[at].v, item)`."""
    match stmt:
        case ir.Assign(
            _,
            ir.Field(ir.Index(ir.Ref() as groups, at), "v") as group,
            ir.Call("pg_catalog", "array_append", (old, item)),
        ) if old == group and groups.var.type.endswith("_list1[]"):
            return groups, at, item
    return None


def _only_added_to(loop: traverse.AnyLoop) -> list[ir.Ref]:
    statements = list(traverse.statements(loop.body))
    found = dict.fromkeys(added[0] for stmt in statements if (added := _addition(stmt)))
    if not found:
        return []
    labels = labels_in(loop)
    if any(leaves(loop, stmt, labels) for stmt in statements if type(stmt) is not ir.Return):
        return []
    statements.append(loop)
    return [groups for groups in found if not any(_looks_into(s, groups) for s in statements)]


def _looks_into(stmt: ir.Stmt, groups: ir.Ref) -> bool:
    """Whether a statement needs more than which groups there are, or changes one otherwise."""

    def reads(expr: ir.Expr) -> bool:
        match expr:
            case ir.Unary("IS NULL" | "IS NOT NULL", ir.Field(ir.Index(base, at))) if (
                base == groups
            ):
                return reads(at)
            case ir.Unary("IS NULL" | "IS NOT NULL", ir.Index(base, at)) if base == groups:
                return reads(at)
            case ir.Unary("IS NULL" | "IS NOT NULL", base) | ir.Call(_, "cardinality", (base,)):
                return base != groups and reads(base)
        return expr == groups or any(map(reads, traverse.children(expr)))

    if (added := _addition(stmt)) and added[0] == groups:
        return reads(added[1]) or reads(added[2])
    match stmt:
        case ir.Assign(_, target, ir.Call(_, "array_append", (old, new))) if (
            target == old == groups
        ):
            return reads(new)
    replaces = _replaces(stmt, groups)
    return (groups.var in traverse.written(stmt) and not replaces) or any(
        map(reads, traverse.expressions(stmt))
    )


def _replaces(stmt: ir.Stmt, groups: ir.Ref) -> bool:
    target = stmt.target if isinstance(stmt, ir.Assign) else None
    return isinstance(target, ir.Index) and target.base == groups


class _Waiting:
    """The `items` that are yet to be added, and the position in `groups` of each one's group."""

    def __init__(self, groups: ir.Ref, line: int) -> None:
        self.groups, self.line = groups, line
        element = groups.var.type.removeprefix("plruby.").removesuffix("_list1[]")
        self.items = ir.Ref(ir.Var("waiting", f"pg_catalog.{element}[]"))
        self.places = ir.Ref(ir.Var("waiting_at", f"{ir.INTEGER}[]"))

    def clear(self) -> list[ir.Stmt]:
        arrays = (self.items, self.places)
        return [ir.Assign(self.line, array, ir.Lit("{}", array.var.type)) for array in arrays]

    def hand_out(self) -> ir.Stmt:
        same = ir.Var("same_group", "plruby.int4_list1")
        positions = ir.Field(ir.Ref(same), "v")
        group = ir.Field(sql("$0[$1[$2[1]]]", self.groups, self.places, positions), "v")
        picked = sql("plruby.ary_pick($0, $1)", self.items, positions)
        grown = sql("array_cat($0, $1)", group, picked)
        each = sql("plruby.ary_groups($0)", self.places)
        add = ir.Assign(self.line, group, grown)
        loop = ir.ForEach(self.line, ir.Label("groups"), same, each, (add,))
        return ir.If(self.line, sql("cardinality($0) > 0", self.places), (loop, *self.clear()))

    def rewrite(self, body: ir.Body) -> ir.Body:
        return rewrite_statements(body, self._statement)

    def _statement(self, stmt: ir.Stmt) -> ir.Body:
        self.line = max(self.line, stmt.line)
        added = _addition(stmt)
        if added is None or added[0] != self.groups:
            return (self.hand_out(), stmt) if _replaces(stmt, self.groups) else (stmt,)
        _, at, item = added
        wait = tuple(
            ir.Assign(stmt.line, array, sql("array_append($0, $1)", array, new))
            for array, new in ((self.items, item), (self.places, at))
        )
        size = sql("cardinality($0)", ir.Field(ir.Index(self.groups, at), "v"))
        return (ir.If(stmt.line, sql(f"$0 < {_LONG}", size), (stmt,), wait),)

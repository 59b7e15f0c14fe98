"""What the loop rewrites need to know of the code around a loop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from plx_py import ir
from plx_py.ir import functions, traverse
from plx_py.optimize.analysis.effects import is_volatile, stops
from plx_py.optimize.analysis.short import short_arrays

_LOOK_BACK = 40


def reads_in(body: Sequence[ir.Stmt]) -> Counter[ir.Var]:
    """How often each variable is read. Assigning a part of one reads the rest."""
    reads = Counter(traverse.all_read(body))
    for stmt in traverse.statements(body):
        if type(stmt) is ir.Assign and type(stmt.target) is not ir.Ref:
            reads[traverse.root(stmt.target)] += 1
    return reads


@dataclass
class Survey:
    """`reads` counts over the whole function, and a rewrite that adds references updates it."""

    function: ir.Function
    poll: Callable[[], None]
    reads: Counter[ir.Var]
    protected: bool = False
    """Whether a handler may see the variables after an error in the code at hand."""

    @cached_property
    def emits_afresh(self) -> bool:
        """Whether every RETURN NEXT comes right after assignments to all the output parameters."""
        outputs = {var for var in self.function.parameters if var.kind == "output"}
        inner = (
            body
            for stmt in traverse.statements(self.function.body)
            for body in traverse.bodies(stmt)
        )
        for body in (self.function.body, *inner):
            fresh: set[ir.Var] = set()
            for stmt in body:
                if isinstance(stmt, ir.ReturnNext) and not fresh >= outputs:
                    return False
                if isinstance(stmt, ir.Assign) and isinstance(stmt.target, ir.Ref):
                    fresh.add(stmt.target.var)
                elif not isinstance(stmt, ir.If) or ir.ReturnNext in map(
                    type, traverse.statements((stmt,))
                ):
                    fresh.clear()
        return True

    @cached_property
    def short(self) -> set[ir.Var]:
        return short_arrays(self.function.body)

    def private(self, body: Sequence[ir.Stmt]) -> set[ir.Var]:
        """The variables that the body assigns and nothing outside it reads."""
        inside = reads_in(body)
        return {
            var
            for var in traverse.all_written(body)
            if inside[var] == self.reads[var] and var.kind not in ("output", "special")
        }

    def replaced(self, old: Sequence[ir.Stmt], new: Sequence[ir.Stmt]) -> None:
        self.reads.subtract(reads_in(old))
        self.reads.update(reads_in(new))

    def inside(self, stmt: ir.Stmt, rewrite: Callable[[ir.Body], ir.Body]) -> ir.Stmt:
        """The statement with its bodies rewritten."""
        outer = self.protected
        self.protected = outer or (type(stmt) is ir.Block and bool(stmt.handlers))
        stmt = traverse.map_bodies(stmt, rewrite)
        self.protected = outer
        return stmt


def initial_value(before: Sequence[ir.Stmt], var: ir.Var) -> ir.Expr | None:
    """The constant that the variable holds after these statements, if they show it."""
    value = last_value(before, var)
    if isinstance(value, ir.Ref):  # As in `a = b = 0`.
        copy = max(at for at, stmt in enumerate(before) if var in traverse.written(stmt))
        return initial_value(before[:copy], value.var) if value.var.type == var.type else None
    return None if value is None or traverse.variables(value) else value


def last_value(before: Sequence[ir.Stmt], var: ir.Var) -> ir.Expr | None:
    """What these statements last assigned to the variable, if they show it."""
    for stmt in reversed(before[-_LOOK_BACK:]):
        if type(stmt) is ir.Assign and stmt.target == ir.Ref(var):
            return stmt.value
        if var in traverse.all_written((stmt,)):
            break
    return None


def is_empty_array(expr: ir.Expr | None) -> bool:
    if isinstance(expr, ir.Cast):
        return is_empty_array(expr.operand)
    if isinstance(expr, ir.ArrayOf):
        return not expr.items
    return isinstance(expr, ir.Lit) and expr.value == "{}"


def appended(stmt: ir.Stmt) -> tuple[ir.Var, ir.Expr] | None:
    """The array and the item of `a := array_append(a, item)`."""
    match stmt:
        case ir.Assign(_, ir.Ref(var) as target, ir.Call("pg_catalog", "array_append", args)):
            return (var, args[1]) if args[0] == target else None
    return None


def concatenated(value: ir.Expr) -> tuple[ir.Expr, list[ir.Expr]]:
    """The head and the pieces of `head || a || b`."""
    pieces: list[ir.Expr] = []
    while isinstance(value, ir.Op) and value.op == "||" and value.schema is None:
        pieces.append(value.right)
        value = value.left
    return value, pieces[::-1]


def pieces_after(value: ir.Expr, var: ir.Var) -> list[ir.Expr] | None:
    """The pieces of `var || a || b`."""
    head, pieces = concatenated(value)
    return pieces if pieces and head == ir.Ref(var) and var.type == ir.TEXT else None


def counted_array(expr: ir.Expr) -> ir.Var | None:
    """The array of `cardinality(a)`."""
    match expr:
        case ir.Call("pg_catalog", "cardinality", (ir.Ref(var),)):
            return var
    return None


def is_pure(*exprs: ir.Expr) -> bool:
    """Whether the values depend on the variables alone, and not on the database."""
    return not any(
        type(node) is ir.Sql
        or is_volatile(node)
        or (type(node) is ir.Call and node.schema not in functions.SCHEMAS)
        or (
            type(node) is ir.Ref and node.var.kind == "special" and node.var.name.upper() == "FOUND"
        )
        for node in traverse.nodes(*exprs)
    )


def only_computes(body: Sequence[ir.Stmt], *also: type) -> bool:
    """Whether the body does nothing but assign, jump, raise and run statements of `also` types."""
    for stmt in traverse.statements(body):
        plain = (ir.Assign, ir.If, ir.Loop, ir.ForRange, ir.ForEach, *also)
        unguarded = type(stmt) is ir.Block and not stmt.handlers
        if not (isinstance(stmt, plain) or unguarded or stops(stmt)):
            return False
        if not is_pure(*traverse.expressions(stmt)):
            return False
    return True


def leaves(loop: traverse.AnyLoop, stmt: ir.Stmt, inner: set[ir.Label]) -> bool:
    """Whether a statement of the loop goes past its end; `inner` is `labels_in(loop)`."""
    if isinstance(stmt, ir.Exit | ir.Continue):
        return stmt.label not in inner and stmt.label is not loop.label
    return isinstance(stmt, ir.Return)


def labels_in(loop: traverse.AnyLoop) -> set[ir.Label]:
    return {
        s.label
        for s in traverse.statements(loop.body)
        if isinstance(s, (ir.Block, *traverse.LOOPS))
    }


def escapes(loop: traverse.AnyLoop) -> bool:
    inner = labels_in(loop)
    return any(leaves(loop, stmt, inner) for stmt in traverse.statements(loop.body))


def on_leaving(loop: traverse.AnyLoop, finish: Callable[[int], ir.Stmt]) -> ir.Body:
    """The loop, with what `finish` gives for a line before each way out of it but an error."""
    inner = labels_in(loop)
    last = max(stmt.line for stmt in traverse.statements((loop,)))

    def visit(stmt: ir.Stmt) -> ir.Body:
        return (finish(stmt.line), stmt) if leaves(loop, stmt, inner) else (stmt,)

    return (*rewrite_statements((loop,), visit), finish(last))


def rewrite_statements(body: ir.Body, rewrite: Callable[[ir.Stmt], Sequence[ir.Stmt]]) -> ir.Body:
    """Replace each statement at any depth, the inner ones first."""

    def visit(inner: ir.Body) -> ir.Body:
        return tuple([new for stmt in inner for new in rewrite(traverse.map_bodies(stmt, visit))])

    return visit(body)


def rewrite_expressions(body: ir.Body, rewrite: traverse.Rewrite) -> ir.Body:
    return rewrite_statements(body, lambda stmt: (traverse.map_expressions(stmt, rewrite),))


def replacing(body: ir.Body, old: ir.Expr, new: ir.Expr) -> ir.Body:
    def visit(expr: ir.Expr) -> ir.Expr:
        return new if type(expr) is type(old) and expr == old else traverse.rebuild(expr, visit)

    return rewrite_expressions(body, visit)


def assign(line: int, var: ir.Var, value: ir.Expr) -> ir.Assign:
    return ir.Assign(line, ir.Ref(var), value)


def int4(value: int) -> ir.Lit:
    return ir.Lit(value, ir.INTEGER)

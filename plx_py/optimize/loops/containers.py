"""A JSON Array or Hash, taken apart for the loop that changes it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from plx_py import ir
from plx_py.ir import build, traverse
from plx_py.ir.expr_types import type_of
from plx_py.ir.template import sql

_LIST = f"{ir.JSONB}[]"


def unchecked(expr: ir.Expr) -> tuple[ir.Expr, str | None]:
    """The operand of a check for a class, and that class."""
    match expr:
        case ir.Call("plruby", "json_receiver", (value, ir.Lit(str(kind)), _)):
            return value, kind
    return expr, None


class Apart(ABC):
    """A container as a SQL array. Whatever cannot use that form puts it together again."""

    kind: str

    def __init__(self, own: ir.Ref) -> None:
        self.own = own
        self.parts = ir.Ref(ir.Var(f"{own.var.name}s", _LIST))

    @property
    @abstractmethod
    def whole(self) -> ir.Expr: ...

    @abstractmethod
    def start(self, line: int, value: ir.Expr | None = None) -> ir.Body: ...

    @abstractmethod
    def read(self, expr: ir.Expr) -> ir.Expr | None: ...

    @abstractmethod
    def change(self, line: int, name: str, args: list[ir.Expr], slow: ir.Body) -> ir.Body: ...

    def is_own(self, expr: ir.Expr) -> bool:
        if isinstance(expr, ir.Call) and expr.name in ("json_container", "json_diggable"):
            return expr.args[0] == self.own
        value, kind = unchecked(expr)
        return value == self.own and kind in (None, self.kind)

    def expression(self, expr: ir.Expr) -> ir.Expr:
        match expr:
            case ir.Unary("IS NULL" | "IS NOT NULL", self.own):
                return ir.Lit(expr.op != "IS NULL", ir.BOOLEAN)
            case ir.Call(_, "jsonb_typeof", (value,)) if self.is_own(value):
                return build.text(self.kind)
            case self.own:
                return self.whole
        return self.read(expr) or traverse.rebuild(expr, self.expression)

    def statement(self, stmt: ir.Stmt) -> ir.Body:
        if not isinstance(stmt, ir.Assign) or stmt.target != self.own:
            return (traverse.map_expressions(stmt, self.expression),)
        changed, *given = traverse.children(stmt.value)
        named = [(ir.Ref(ir.Var("tmp", type_of(e) or ir.JSONB)), e) for e in given]
        named = [(ref, e) for ref, e in named if not build.is_cheap(e)]
        args = [next((ref for ref, e in named if e is each), each) for each in given]
        args = [*map(self.expression, args)]
        value = traverse.with_children(stmt.value, [self.expression(changed), *args])
        slow = self.start(stmt.line, value)
        name = stmt.value.name if isinstance(stmt.value, ir.Call) else "||"
        first = (ir.Assign(stmt.line, ref, self.expression(e)) for ref, e in named)
        return *first, *(self.change(stmt.line, name, args, slow) if self.is_own(changed) else slow)


class List(Apart):
    kind = "array"

    @property
    def whole(self) -> ir.Expr:
        return build.builtin("to_jsonb", self.parts, type=ir.JSONB)

    def start(self, line: int, value: ir.Expr | None = None) -> ir.Body:
        items = sql("plruby.json_items($0, 'to_a'::text)", value or self.own)
        return (ir.Assign(line, self.parts, items),)

    def read(self, expr: ir.Expr) -> ir.Expr | None:
        match expr:
            case ir.Form(
                "NULLIF", (ir.Call(_, "json_at" | "json_item", (own, at)), ir.Lit("null"))
            ):
                if self.is_own(own):
                    source = "$0[plruby.ary_position(cardinality($0), $1::int8)]"
                    return sql(source, self.parts, self.expression(at))
            case ir.Call("plruby", "json_size", (own, _)) if self.is_own(own):
                return sql("cardinality($0)", self.parts)
        return None

    def change(self, line: int, name: str, args: list[ir.Expr], slow: ir.Body) -> ir.Body:
        if name == "json_append":
            grown = sql("array_append($0, NULLIF($1, 'null'))", self.parts, *args)
            return (ir.Assign(line, self.parts, grown),)
        if name in ("||", "json_concat"):
            more = build.typed(build.helper("json_items", args[0], build.text("to_a")))
            longer = (ir.Assign(line, self.parts, sql("array_cat($0, $1)", self.parts, more)),)
            listed = sql("jsonb_typeof($0) = 'array'", args[0])
            return longer if name == "||" else (ir.If(line, listed, longer, slow),)
        if name not in ("json_put_at", "json_put_item"):
            return slow
        at, item = build.cast(args[0], ir.BIGINT), sql("NULLIF($0, 'null')", args[1])
        store = ir.Assign(line, sql("$0[$1 + 1]", self.parts, at), item)
        inside = sql("$1 >= 0 AND $1 < cardinality($0)", self.parts, at)
        return (ir.If(line, inside, (store,), slow),)


class Table(Apart):
    kind = "object"

    def __init__(self, own: ir.Ref) -> None:
        super().__init__(own)
        self.changes = ir.Ref(ir.Var("changes", ir.INTEGER))

    @property
    def whole(self) -> ir.Expr:
        return build.typed(build.helper("json_of_buckets", self.parts))

    def start(self, line: int, value: ir.Expr | None = None) -> ir.Body:
        one = ir.Assign(line, self.parts, ir.ArrayOf((value or self.own,), _LIST))
        return one, ir.Assign(line, self.changes, build.integer(0))

    def _bucket(self, key: ir.Expr) -> ir.Expr:
        return sql("$0[plruby.json_bucket(cardinality($0), $1)]", self.parts, key)

    def read(self, expr: ir.Expr) -> ir.Expr | None:
        match expr:
            case ir.Call("plruby", name, (own, key)) if name.startswith("json_get"):
                if self.is_own(own) and build.is_cheap(key):
                    return traverse.with_children(expr, (self._bucket(key), key))
        return None

    def change(self, line: int, name: str, args: list[ir.Expr], slow: ir.Body) -> ir.Body:
        if name == "||":
            key = ir.Var("key", ir.TEXT)
            put = self.change(
                line, "json_put", [ir.Ref(key), ir.Op("->", args[0], ir.Ref(key))], ()
            )
            each = ir.ForEach(line, ir.Label("keys"), key, sql("plruby.json_keys($0)", *args), put)
            return (ir.If(line, sql("jsonb_typeof($0) = 'object'", *args), (each,), slow),)
        if name not in ("json_put", "json_delete"):
            return slow
        bucket = self._bucket(args[0] if name == "json_put" else sql("$0 ->> 0", args[0]))
        spread = ir.Assign(line, self.parts, sql("plruby.json_buckets($0)", self.parts))
        restart = ir.Assign(line, self.changes, build.integer(0))
        return (
            ir.Assign(line, bucket, build.typed(build.helper(name, bucket, *args))),
            ir.Assign(line, self.changes, sql("$0 + 1", self.changes)),
            ir.If(
                line,
                sql("$0 > 4 * cardinality($1) + 16", self.changes, self.parts),
                (spread, restart),
            ),
        )

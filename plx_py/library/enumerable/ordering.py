"""Sorting, and the least and greatest elements. Equal elements keep their order."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql, subquery
from plx_py.library.enumerable.basics import listed
from plx_py.library.enumerable.plain import bytewise
from plx_py.lowering.objects import arrays
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk import inline
from plx_py.types import Kind, Mixed, Type

RUBY = RubyFile(__file__)
ARRAY, KERNEL = table("Array"), table("Kernel")
_POSITIONS = types.array(types.SIZE)
_ORDERED = (*types.NUMBERS, Kind.BIG, Kind.STRING, Kind.SYMBOL, Kind.DATE, Kind.TIME, Kind.ENUM)
_SORTERS = {
    ("__order", 1): "ary_order",
    ("__order", 2): "ary_order_pairs",
    ("__ranks", 1): "ary_ranks",
}
"""The helper for a method and a number of columns. Any other takes a query."""
_FAILED = "comparison of two elements failed, as one is nil or NaN"

KERNEL.ruby(
    "__sign", "(Any order)", 'order or raise ArgumentError, "comparison of two elements failed"'
)
ARRAY.ruby("__order_by", "() {}", RUBY("order_by"))
ARRAY.ruby("__ranks_by", "() {}", RUBY("ranks_by"))
ARRAY.ruby("__top", "(Integer sign, Integer count)", RUBY("top"))
ARRAY.ruby("__best_by", "(Integer sign) {}", RUBY("best_by"))


def _sort_columns(type: Type) -> list[Type] | None:
    """The scalars that order a value, one for each of its first slots, if SQL can sort by them."""
    if type.kind in _ORDERED or type.sql == "pg_catalog.uuid":
        return None if type.kind == Kind.STRING and type.mixed >= Mixed.YES else [type]
    if type.kind == Kind.TUPLE and not type.nil and all(arg.sql for arg in type.args):
        columns = [_sort_columns(arg) for arg in type.args]
        return None if None in columns else list(type.args)
    return None


def _bytewise(type: Type) -> str:
    return ' COLLATE "C"' if type.sql == ir.TEXT else ""


def _has_nan(column: ir.Expr) -> ir.Expr:
    return sql("('NaN' = ANY $0) IS TRUE", column)


def _rows(count: int) -> str:
    """The first slots of an Array as the columns `_k0`, `_k1`... with their position as `_n`."""
    slots = ", ".join(f"pg_catalog.unnest(${n})" for n in range(count))
    return (
        f"ROWS FROM ({slots}) WITH ORDINALITY AS _t({''.join(f'_k{n}, ' for n in range(count))}_n)"
    )


def _check_comparable(c: Context, keys: Value, columns: list[Type]) -> None:
    """Raise if a nil or a NaN is among keys that earlier columns do not tell apart."""
    for n, type in enumerate(columns):
        suspect, tests = [], []
        if type.nil:
            suspect.append(sql("array_position($0, NULL) IS NOT NULL", keys.slots[n]))
            tests.append(f"pg_catalog.count(_k{n}) NOT IN (0, pg_catalog.count(*))")
        if type.kind in (Kind.FLOAT, Kind.DECIMAL):
            suspect.append(_has_nan(keys.slots[n]))
            tests.append(f"pg_catalog.max(_k{n}) = 'NaN' AND pg_catalog.count(*) > 1")
        if tests:
            ties = ", ".join(f"_k{i}{_bytewise(columns[i])}" for i in range(n)) or "()"
            query = f"SELECT FROM {_rows(n + 1)} GROUP BY {ties} HAVING {' OR '.join(tests)}"
            failed = ir.Form("EXISTS", (subquery(query, *keys.slots),))
            check = ir.If(c.line, failed, (c.raising("ArgumentError", _FAILED),))
            c.emit(ir.If(c.line, build.either(*suspect), (check,)))


@ARRAY.python("__order __ranks", "()")
def _order(c: Context, call: Send) -> Value:
    """The positions of the elements from the least up, or each one's rank, which ties share."""
    keys = call.receiver
    columns = _sort_columns(keys.type.element)
    if columns is None:
        source = f"{call.name}_by {{ |a, b| a <=> b }}"
        if call.name == "__order" and keys.type.element.kind == Kind.JSON:
            source = f'__sql("Array[Size]?", "plruby.json_order($0)", self) || {source}'
        return inline.ruby(c, source, {"self": keys})
    _check_comparable(c, keys, columns)
    if name := _SORTERS.get((call.name, len(columns))):
        positions = build.helper(name, *map(bytewise, keys.slots, columns))
        return Value(_POSITIONS, (build.typed(positions),))
    order = ", ".join(f"_k{n}{_bytewise(type)}" for n, type in enumerate(columns))
    select, by = "_n", f"{order}, _n"
    if call.name == "__ranks":
        select, by = f"pg_catalog.rank() OVER (ORDER BY {order})", "_n"
    query = f"SELECT {select}::integer FROM {_rows(len(columns))} ORDER BY {by}"
    return Value(_POSITIONS, (ir.Form("ARRAY", (subquery(query, *keys.slots),)),))


@ARRAY.python("__sorted", "()")
def _sorted(c: Context, call: Send) -> Value:
    """Where equal elements look the same, their positions do not matter."""
    items, type = call.receiver, call.receiver.type.element
    if (
        type.kind not in (Kind.INTEGER, Kind.STRING, Kind.SYMBOL, Kind.DATE)
        or _sort_columns(type) is None
    ):
        return inline.ruby(c, "__pick(__order)", {"self": items})
    _check_comparable(c, items, [type])
    return arrays.rebuilt(items, lambda slot: build.helper("ary_sort", bytewise(slot, type)))


@ARRAY.python("__best", "(Integer sign)")
def _best(c: Context, call: Send) -> Value:
    """The position of the first greatest element, or with a sign of -1 of the first least."""
    keys, sign = call.receiver, call.args[0]
    type = keys.type.element
    if not type.sql or _sort_columns(type) is None:
        return inline.ruby(c, "__best_by(sign) { |a, b| a <=> b }", {"self": keys, "sign": sign})
    if type.kind in (Kind.FLOAT, Kind.DECIMAL):
        several = sql("$0 > 1", arrays.length(keys).expr)
        c.fail_if(build.both(several, _has_nan(keys.expr)), "ArgumentError", _FAILED)
    greatest = build.TRUE if sign.literal == 1 else build.FALSE
    args = (sql(f"$0{_bytewise(type)}", keys.expr), greatest)
    return Value(types.SIZE, (build.typed(build.helper("ary_extreme", *args)),))


_BY = "map { |x| yield x }"
_COMPARED = "{ |a, b| yield a, b }"
listed("sort", "()", "__sorted")
listed("sort", "() {}", f"__pick(__order_by {_COMPARED})")
listed("sort_by", "() {}", f"__pick({_BY}.__order)")
for _name, _sign in (("min", -1), ("max", 1)):
    listed(_name, "()", RUBY("extreme", sign=_sign))
    listed(_name, "() {}", f"__position(__best_by({_sign}) {_COMPARED})")
    listed(f"{_name}_by", "() {}", f"__position({_BY}.__best({_sign}))")
    _top = f"__top({_sign}, count)"
    listed(_name, "(Integer count)", f"__pick(__ranks.{_top})")
    listed(_name, "(Integer count) {}", f"__pick(__ranks_by {_COMPARED}.{_top})")
    listed(f"{_name}_by", "(Integer count) {}", f"count == 0 ? [] : __pick({_BY}.__ranks.{_top})")
listed("minmax", "()", "[min, max]")
listed("minmax", "() {}", f"[min {_COMPARED}, max {_COMPARED}]")
listed(
    "minmax_by",
    "() {}",
    f"keys = {_BY}; [__position(keys.__best(-1)), __position(keys.__best(1))]",
)

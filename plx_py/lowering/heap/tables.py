"""How a shared Hash or Set is stored: its entries are a ring among those of its region.

The handle is the number of the ring's head. One index serves the region, as a key's probe starts
with its handle. A deleted entry leaves the ring but keeps its number, for when its key comes back.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from plx_py import ir, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.control import branches
from plx_py.lowering.heap import origins
from plx_py.lowering.heap.cells import Cell, Region
from plx_py.lowering.heap.shared import Shared, count_to, looping
from plx_py.lowering.objects import arrays, hash_keys, hash_storage
from plx_py.lowering.state import alternatives, sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.values import NIL, Value, compound, literal_key, members
from plx_py.types import Kind, Type, unions

_UNINDEXED = build.integer(32)


def _probes(region: Region) -> ir.Expr:
    return region.variable("probes", f"{ir.TEXT}[]")


def content_type(c: Context, region: Region) -> Type:
    key = region.cell("keys").current(c)
    if region.kind == Kind.SHARED_SET:
        return types.set_of(key)
    return types.hash_of(
        key,
        region.cell("values").current(c),
        region.cell("default").current(c) if region.cell("default").current(c).slots else types.NIL,
    )


def _add_probe(c: Context, region: Region, probe: ir.Expr | None) -> ir.Expr:
    number = c.freeze(sql("COALESCE(cardinality($0), 0) + 1", _probes(region)), ir.INTEGER, "entry")
    c.assign(ir.Index(_probes(region), number), probe or ir.Cast(number, ir.TEXT))
    return number


def new(c: Context, region: Region, content: Value) -> Shared:
    """Of a settled Hash, Shape or Set."""
    table = Shared(region, _add_probe(c, region, None))
    _empty(c, table)
    c.assign(table("additions"), build.integer(0))
    if region.kind == Kind.SHARED_HASH:
        default = hash_storage.parts(content).default if content.kind == Kind.HASH else NIL
        region.cell("default").write(c, default if default.slots else NIL, table.handle)
    fill(c, table, content)
    return table


def _empty(c: Context, table: Shared) -> None:
    c.assign(table("before"), table.handle)
    c.assign(table("after"), table.handle)
    c.assign(table("size"), build.integer(0))


def fill(c: Context, table: Shared, content: Value) -> None:
    """Store each entry of a settled Hash, Shape or Set."""
    noted = content.kind == Kind.SHAPE
    if noted:
        keys = content.type.keys
        parts = [
            c.settle(origins.flattened(c, part, key))
            for key, part in zip(keys, members(c, content), strict=True)
        ]
        for key, part in zip(keys, parts, strict=True):
            _note(c, table.region, key, part.type)
        shape = compound(content.type.but(args=tuple(part.type for part in parts)), parts)
        content = c.settle(convert(c, shape, types.as_hash(shape.type)))
    if content.type.args[0] is types.NEVER:
        return
    own = hash_storage.parts(content)

    def store(n: ir.Expr) -> None:
        value = own.values and arrays.element(c, own.values, n, checked=False)
        put(c, table, arrays.element(c, own.keys, n, checked=False), value, noted=noted)

    count_to(c, arrays.length(own.keys).expr, store)


def _note(c: Context, region: Region, key: Hashable, type: Type) -> None:
    if key not in region.keyed:
        region.keyed[key] = Cell("keyed")
    region.keyed[key].admit(c, type)


def _indifferent(table: Shared) -> ir.Expr:
    return ir.Index(table.region.variable("indifferent", f"{ir.BOOLEAN}[]"), table.handle)


def make_indifferent(c: Context, table: Shared) -> None:
    """A Hash that was JSON takes a Symbol for the String key, as it did before."""
    table.region.flag(c, "indifferent")
    c.assign(_indifferent(table), build.TRUE)


def _as_kept(c: Context, table: Shared, key: Value) -> Value:
    if "indifferent" not in table.region.flags or key.kind != Kind.SYMBOL:
        return key
    was_json = branches.cond(c, ir.Unary("IS TRUE", _indifferent(table)))
    return c.settle(
        branches.choose(
            c, was_json, lambda: Value(types.STRING.but(nil=key.type.nil), key.slots), lambda: key
        )
    )


def _search(c: Context, table: Shared, key: Value) -> tuple[ir.Expr, ir.Expr]:
    """A settled key's probe, and its entry, which is as `plruby.hash_find_text` gives it."""
    text = sql("$0::text || ':' || $1", table.handle, hash_keys.canonical(c, key))
    probe, region = c.freeze(text, ir.TEXT, "probe"), table.region
    found = build.helper("heap_find", _probes(region), region.variable("index"), probe)
    return probe, c.freeze(build.typed(found), ir.INTEGER, "entry")


def find(c: Context, table: Shared, key: Value) -> ir.Expr:
    """The entry of a settled key, or NULL."""
    entry = _search(c, table, _as_kept(c, table, key))[1]
    linked = ir.Unary("IS NOT NULL", table.region.at("before", entry))
    return c.freeze(build.case(linked, entry), ir.INTEGER, "entry")


def put(c: Context, table: Shared, key: Value, value: Value | None, *, noted: bool = False) -> None:
    region, keys, values = table.region, table.region.cell("keys"), table.region.cell("values")
    key = _as_kept(c, table, hash_storage.as_key(c, c.settle(key)))
    if value is not None and not noted:
        value = origins.flattened(c, c.settle(value), "value")
        _note(c, region, literal_key(key), value.type)
    value = value and values.prepared(c, value)
    stored = keys.prepared(c, key)
    probe, entry = _search(c, table, key)

    def enter() -> None:
        number, index = _add_probe(c, region, probe), region.variable("index")
        roomy = sql("$0 < 0 AND $1 * 2 <= cardinality($2)", entry, number, index)
        note = c.statements(lambda: c.assign(ir.Index(index, sql("- $0", entry)), number))
        fresh = build.typed(build.helper("hash_index_text", _probes(region)))
        rebuild = ir.If(
            c.line,
            sql("$0 >= $1", number, _UNINDEXED),
            c.statements(lambda: c.assign(index, fresh)),
        )
        c.emit(ir.If(c.line, roomy, note, (rebuild,)))
        c.assign(entry, number)

    def link() -> None:
        keys.put(c, stored, entry)
        c.assign(region.at("before", entry), table("before"))
        c.assign(region.at("after", entry), table.handle)
        c.assign(region.at("after", table("before")), entry)
        c.assign(table("before"), entry)
        for count in ("size", "additions"):
            c.assign(table(count), sql("$0 + 1", table(count)))

    c.emit(ir.If(c.line, sql("$0 <= 0", entry), c.statements(enter)))
    c.emit(ir.If(c.line, ir.Unary("IS NULL", region.at("before", entry)), c.statements(link)))
    if value is not None:
        values.put(c, value, entry)


def key_at(c: Context, table: Shared, entry: ir.Expr) -> Value:
    key = table.region.cell("keys").read(c, entry)
    key.shares = sharing.FROZEN if key.kind == Kind.STRING else key.shares
    return key


def value_at(
    c: Context, table: Shared, entry: ir.Expr, key: Value | None, *, checked: bool
) -> Value:
    """Under a literal key, it has only the classes that may have been stored there."""
    value = table.region.cell("values").read(c, entry, checked=checked)
    name = key and literal_key(key)
    if not name or "indifferent" in table.region.flags:
        return value
    for each in (name, None):
        _note(c, table.region, each, types.NEVER)
    known = types.unite(*(table.region.keyed[each].current(c) for each in (name, None)))
    families = {unions.family(member): member for member in unions.members(known)}
    left = [
        member.but(narrower)
        if narrower.kind == member.kind and member.kind in types.HANDLES
        else member
        for member in alternatives.alternatives(value)
        if (narrower := families.get(unions.family(member.type)))
    ]
    narrowed = alternatives.among(value, left)
    if narrowed.type is types.NEVER:
        c.impossible()
    return narrowed


def remove(c: Context, table: Shared, entry: ir.Expr) -> None:
    """Take out an entry, unless that is NULL."""
    before, after = (table.region.at(name, entry) for name in ("before", "after"))

    def unlink() -> None:
        c.assign(table.region.at("after", before), after)
        c.assign(table.region.at("before", after), before)
        c.assign(before, build.null(ir.INTEGER))
        c.assign(table("size"), sql("$0 - 1", table("size")))

    c.emit(ir.If(c.line, ir.Unary("IS NOT NULL", entry), c.statements(unlink)))


def walk(c: Context, table: Shared, body: Callable[[ir.Expr], object]) -> None:
    """Run `body(entry)`, which changes no ring, for each entry."""
    entry = c.freeze(table("after"), ir.INTEGER, "entry")

    def step() -> None:
        body(entry)
        c.assign(entry, table.region.at("after", entry))

    c.emit(ir.Loop(c.line, ir.Label("each"), ir.Op("<>", entry, table.handle), looping(c, step)))


def clear(c: Context, table: Shared) -> None:
    walk(c, table, lambda entry: c.assign(table.region.at("before", entry), build.null(ir.INTEGER)))
    _empty(c, table)


def column(c: Context, table: Shared, name: str) -> Value:
    """A new plain Array of the "keys" or the "values"."""
    cell = table.region.cell(name)
    type = types.array(cell.current(c))
    if type.element is types.NEVER:
        return arrays.empty(type)
    result = c.temps(type, name)
    c.assign_all(result.slots, arrays.empty(type).slots)
    walk(c, table, lambda entry: arrays.append(c, result, cell.read(c, entry)))
    if type.element.mutable:
        result.shares = sharing.under(cell.root().origin.mark, sharing.ANY)
    return result


def load(c: Context, table: Shared) -> Value:
    keys = column(c, table, "keys")
    if table.region.kind == Kind.SHARED_SET:
        return hash_storage.assemble(c, keys, None)
    default = table.region.cell("default").read(c, table.handle)
    return hash_storage.assemble(c, keys, column(c, table, "values"), default)

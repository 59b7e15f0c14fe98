"""Storage that no scope owns: fields, the contents of shared collections, globals and arguments.

A cell has one type for the whole body, which only grows. It is *flat*: an Array, a Hash or a Set in
it is a handle, so that reading or writing a cell takes constant time.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import count

from plx_py import ir, types
from plx_py.lowering.control import variables
from plx_py.lowering.heap import events
from plx_py.lowering.objects import arrays, erasure
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context, lasting
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.values import NIL, Value
from plx_py.types import Kind, Type, unions
from plx_py.types.details import Collections, Nominal

_NUMBERS = count()
_BOOKKEEPING = ("count", "used", "probes", "index", "before", "frozen", "indifferent")
_DEEPEST = 3
"""Of Array and Hash literals that stay in slots."""
_COMPOUNDS = (Kind.TUPLE, Kind.SHAPE, Kind.INSTANCE, Kind.ENUMERATOR, Kind.LAZY)


class Origin(Variable):
    """Where objects come from, as a holder in their shares: an expression, a cell or a region."""

    origin = True

    def __init__(self, source: Cell | Region | None = None) -> None:
        super().__init__("origin", hidden=source is not None)
        self.source = source
        self.type = types.NEVER
        self.wanted: dict[tuple[sharing.Path, Kind], Type] = {}

    @property
    def mark(self) -> sharing.Shares:
        return frozenset({((), self, ())})


class Cell:
    """One value, or with an index one for each handle. Merged cells are their root.

    Its `owners` are the classes or the regions that it is a part of. A routine's has none.
    """

    def __init__(self, name: str, *owners: object) -> None:
        self.owners = set(owners)
        self.name = name.strip("@$%&?!") or "value"
        self.number = next(_NUMBERS)
        self.type = types.NEVER
        self.origin = Origin(self)
        self._parent: Cell | None = None
        self._relied_in = 0
        self._storage: dict[tuple[str, ...], tuple[ir.Expr, ...]] = {}
        self._regions: Regions = {}

    def root(self) -> Cell:
        return self._parent.root() if self._parent else self

    def current(self, c: Context) -> Type:
        """Its type. The round is repeated if that grows."""
        root = self.root()
        root._relied_in = c.facts.round
        return root.type

    def admit(self, c: Context, type: Type) -> None:
        root = self.root()
        if type is not root.type:
            root.become(c, types.unite(root.type, types.array(type).element))

    def become(self, c: Context, type: Type) -> None:
        if type.kind == Kind.UNION and any(arg.kind == Kind.SHARED for arg in type.args):
            _join_the_heap(c, type)
        type = flat(type, self._regions)
        if type is not self.type:
            self.type = type
            c.facts.changed |= self._relied_in == c.facts.round

    def merge(self, c: Context, other: Cell) -> Cell:
        first, second = sorted((self.root(), other.root()), key=lambda cell: cell.number)
        if first is not second:
            second._parent, c.facts.changed = first, True
            first.owners |= second.owners
            first.admit(c, second.type)
        return first

    def storage(self, type: Type, *, indexed: bool) -> tuple[ir.Expr, ...]:
        """The variables that hold it while it has this type."""
        root = self.root()
        slots = tuple(map(types.array_slot, type.slots)) if indexed else type.slots
        if slots not in root._storage:
            names = variables.slot_names(root.name, type)
            root._storage[slots] = tuple(map(lasting, names, slots))
        return root._storage[slots]

    def read(self, c: Context, index: ir.Expr | None = None, *, checked: bool = False) -> Value:
        """A copy of what is at a cheap index, which is nil outside the cell if `checked`."""
        type = self.current(c)
        if type is types.NEVER and not checked:
            c.impossible()
        type = type.or_nil if checked else type
        value = Value(type, self.storage(type, indexed=index is not None))
        if index is not None:
            value = arrays.unboxed(type, [ir.Index(slot, index) for slot in value.slots])
        names = variables.slot_names(self.name, type)
        copy = Value(type, tuple(map(c.freeze, value.slots, type.slots, names)))
        copy.shares = self.root().origin.mark if type.mutable else sharing.NOTHING
        return copy if type.slots else NIL

    def prepared(self, c: Context, value: Value) -> Value:
        """A value in the cell's type, settled, which may take code that uses the cell."""
        if value.type.holds(Kind.PROC) or value.type.holds(Kind.YIELDER):
            raise c.refuse(
                "this block cannot be kept, or passed through recursion",
                hint="Call it where it is given, or gather the values in an Array.",
            )
        value = erasure.erase(c, c.settle(value))
        self.admit(c, value.type)
        stored = c.settle(convert(c, value, self.current(c)))
        for mine, holder, theirs in stored.shares:
            if holder is not None and holder.alive and holder in c.env:
                variables.link(c, holder, frozenset({(theirs, self.root().origin, mine)}))
        return stored

    def put(self, c: Context, value: Value, index: ir.Expr | None = None) -> None:
        """Store a `prepared` value."""
        events.note(c, "store", self, value.type)
        targets = self.storage(value.type, indexed=index is not None)
        for target, slot, type in zip(targets, value.slots, value.type.slots, strict=True):
            if index is None:
                c.assign(target, slot)
            else:
                c.assign(ir.Index(target, index), arrays.box(slot, type))

    def write(self, c: Context, value: Value, index: ir.Expr | None = None) -> None:
        self.put(c, self.prepared(c, value), index)


def _join_the_heap(c: Context, union: Type) -> None:
    """Objects that are kept among handles take less code as handles than in slots of their own."""
    for member in union.args:
        if member.kind == Kind.INSTANCE and (klass := member.detail_as(Nominal)):
            c.facts.changed |= not klass.on_heap
            klass.on_heap = True


class Region(Collections):
    """The shared collections that may meet in one place. They have one type, and one storage.

    `keyed` has the type under each literal key of its Hashes, and under None that of any other.
    A `lent` one has a copy in a row or a declared variable, and a `copied` one is such a copy.
    """

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.number = next(_NUMBERS)
        self.origin = Origin(self)
        self.flags: set[str] = set()
        self.keyed: dict[Hashable, Cell] = {}
        self._parent: Region | None = None
        self._cells: dict[str, Cell] = {}
        self._variables: dict[str, ir.Ref] = {}

    def root(self) -> Region:
        return self._parent.root() if self._parent else self

    def cell(self, name: str) -> Cell:
        if name not in self._cells:
            self._cells[name] = Cell(name, self)
        return self._cells[name]

    def variable(self, name: str, type: str = f"{ir.INTEGER}[]") -> ir.Ref:
        if name not in self._variables:
            prefix = types.CONTENTS[self.kind].lower()
            self._variables[name] = lasting(f"{prefix}_{name}", type)
        return self._variables[name]

    @property
    def bookkeeping(self) -> list[ir.Ref]:
        """The variables that are all NULL when the region is empty."""
        return [variable for name, variable in self._variables.items() if name in _BOOKKEEPING]

    def at(self, name: str, index: ir.Expr) -> ir.Expr:
        return ir.Index(self.variable(name), index)

    def flag(self, c: Context, name: str) -> None:
        c.facts.changed |= name not in self.flags
        self.flags.add(name)

    def absorb(self, c: Context, other: Region) -> None:
        other._parent, c.facts.changed = self, True
        self.flags |= other.flags
        for name, cell in other._cells.items():
            self.cell(name).merge(c, cell)
        for key, cell in other.keyed.items():
            self.keyed.setdefault(key, cell).merge(c, cell)


Regions = dict[Hashable, Type]


def new_handle(kind: Kind) -> Type:
    """The type of a handle to a new region, for values of this kind."""
    shared = types.SHARED_AS[kind]
    return types.handle(shared, Region(shared))


def region_of(c: Context, type: Type) -> Region:
    """The one region that a handle leads to, which several become if need be."""
    roots = {region.root() for region in type.targets if isinstance(region, Region)}
    first, *others = sorted(roots, key=lambda region: region.number)
    for other in others:
        first.absorb(c, other)
    return first


def flat(
    type: Type, regions: Regions, path: tuple[Hashable, ...] = (), room: int = _DEEPEST
) -> Type:
    """A type for the same values, with handles to `regions` for its collections."""
    kind = type.kind
    literal = kind in (Kind.TUPLE, Kind.SHAPE)
    if kind in (Kind.ARRAY, Kind.HASH, Kind.SET) or (literal and room <= 0):
        key = (path, types.SHARED_AS[kind])
        if key not in regions:
            regions[key] = new_handle(kind)
        return regions[key].but(nil=type.nil)
    if kind == Kind.INTEGER:
        return types.INTEGER.but(nil=type.nil)
    if kind == Kind.UNION:
        members = (flat(member, regions, path, room) for member in unions.members(type))
        return types.unite_all(tuple(members)).but(nil=type.nil)
    if kind == Kind.INSTANCE and (moved := unions.current(type)) is not type:
        return moved.but(nil=type.nil)
    if kind not in _COMPOUNDS:
        return type
    parts = zip(type.keys or range(len(type.args)), type.args, strict=True)
    return type.but(
        args=tuple(flat(arg, regions, (*path, key), room - literal) for key, arg in parts)
    )

"""Variables, the assignments that reach a point.

Lowering walks a body with the types that it knows so far, and walks it again while it learns
more. An assignment is a `Def`; those that reach one read form a web, which has one type.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from plx_py import ir, types
from plx_py.lowering.state.sharing import NOTHING, Path, Shares
from plx_py.syntax import ast
from plx_py.types import Type

if TYPE_CHECKING:
    from plx_py.lowering.state.context import Context
    from plx_py.lowering.state.values import Place, Value


_FEW_DEFS = 8
"""Past this many, a variable's state names the webs of its assignments and not each one."""


class Scope:
    """The locals of a body or block. A name that is not in `variables` is the parent's."""

    __slots__ = ("library", "node", "parent", "variables")

    def __init__(self, parent: Scope | None, library: bool, node: ast.Node | None = None) -> None:
        self.node = node
        self.parent = parent
        self.library = library
        self.variables: dict[str, Variable] = {}

    def find(self, name: str) -> Variable | None:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.variables:
                return scope.variables[name]
            scope = scope.parent
        return None


class Box(Protocol):
    """Where a local lives that a lambda shares with the code around it."""

    def declare(self, c: Context) -> None: ...

    def read(self, c: Context) -> Value: ...

    def write(self, c: Context, value: Value) -> None: ...


class Variable:
    """A Ruby local, or a `hidden` one of the compiler's that is never read before it is set."""

    origin = False
    """Whether it only stands for where objects come from. See `heap.origins`."""
    private = False
    """Whether it holds a copy that no other code can see, and so is changed where it is."""

    def __init__(self, name: str, *, authored: bool = False, hidden: bool = False) -> None:
        self.name = name
        self.authored = authored
        self.hidden = hidden
        self.alive = False
        self.declared: Type | None = None
        self.constant = False
        self.output = False
        self.storage: dict[tuple[str, ...], tuple[ir.Expr, ...]] = {}
        self.indexes: dict[tuple[int, str], ir.Expr] = {}
        self.reset = False
        self.aliases: set[Variable] = set()
        self.unset: Def | None = None
        self.box: Box | None = None

    def __repr__(self) -> str:
        return f"<variable {self.name}>"


class Def:
    """One assignment. The root of its web holds the `type`, joined from `parts`.

    `alias` says whether the variable names the place that it was assigned from, in place of
    holding a copy; None leaves it to the assignment. One that is `skipped` stored nothing, since
    every read so far could use the assigned value itself.
    """

    def __init__(self, number: int = 0) -> None:
        self.number = number
        self.parent: Def | None = None
        self.parts: dict[Hashable, tuple[Type, int]] = {}
        self.type = types.NEVER
        self.clash: tuple[Type, Type] | None = None
        self.alias: bool | None = None
        self.aliased = False
        self.flips = 0
        self.flipped_in = 0
        self.site: tuple[int, object] | None = None
        self.skipped = False
        self.variable: Variable | None = None
        self.source: Variable | None = None

    def root(self) -> Def:
        found = self
        while found.parent is not None:
            found = found.parent
        if found is not self:
            self.parent = found
        return found

    def widen(self, type: Type) -> None:
        joined = types.join(self.type, type)
        if joined is None:
            self.clash = self.clash or (self.type, type)
            joined = types.unite(self.type, type)
        self.type = joined

    def rejoin(self) -> None:
        self.type, self.clash = types.NEVER, None
        for type in dict.fromkeys(part for part, _ in self.parts.values()):
            self.widen(type)


def in_order(defs: Iterable[Def]) -> tuple[Def, ...]:
    """The latest first. A set's own order would differ from one compilation to the next."""
    return tuple(sorted(defs, key=lambda each: -each.number))


class Stale(NamedTuple):
    """Why a variable no longer holds what Ruby's would, and the assignments to rethink.

    `paths` lead to the parts that were changed.
    """

    changed: Variable
    suspects: tuple[Def, ...]
    paths: frozenset[Path] = frozenset({()})

    def also(self, other: Stale | None) -> Stale:
        return self._replace(paths=self.paths | other.paths) if other else self


class State(NamedTuple):
    """A variable at one point. `place` is set if it is an alias, `value` if that is known.

    `excluded` has the classes that a test has ruled out, as `alternatives.restrict` names them.
    """

    defs: frozenset[Def]
    nil: bool
    shares: Shares = NOTHING
    place: Place | None = None
    value: Value | None = None
    stale: Stale | None = None
    only_nil: bool = False
    excluded: frozenset[object] = frozenset()


Env = dict[Variable, State]


def unset_state(variable: Variable) -> State:
    """A variable before its first assignment."""
    if variable.unset is None:
        variable.unset = Def()
        variable.unset.parts[None] = (types.NIL, -1)
        variable.unset.type = types.NIL
    return State(frozenset((variable.unset,)), True, only_nil=True)


def merge_states(variable: Variable, a: State | None, b: State | None) -> State:
    if a is None or b is None:
        known = a or b or unset_state(variable)
        if variable.hidden:
            return known
        a, b = known, unset_state(variable)
    if a is b:
        return a
    stale = a.stale.also(b.stale) if a.stale else b.stale
    place = a.place if a.place == b.place else None
    if a.only_nil or b.only_nil:
        # An alias of an element is nil while its index is NULL.
        place = a.place or b.place
        place = place if place and place.first_index is not None else None
    if place is None and (a.place or b.place) and stale is None:
        stale = Stale(variable, in_order(d for d in a.defs | b.defs if d.aliased))
    defs = a.defs | b.defs
    return State(
        defs if len(defs) <= _FEW_DEFS else frozenset(d.root() for d in defs),
        a.nil or b.nil,
        a.shares | b.shares if b.shares else a.shares,
        place,
        a.value if a.value is b.value else None,
        stale,
        a.only_nil and b.only_nil,
        a.excluded and a.excluded & b.excluded,
    )


def merge(a: Env | None, b: Env | None) -> Env | None:
    """Where two paths meet; None is a path that never arrives. `a` is reused."""
    if a is None or b is None:
        return b if a is None else a
    differing = [v for v, state in b.items() if a.get(v) is not state]
    for variable in (*differing, *(a.keys() - b.keys())):
        if variable.alive:
            a[variable] = merge_states(variable, a.get(variable), b.get(variable))
        else:
            a.pop(variable, None)
    return a

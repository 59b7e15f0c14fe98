"""Classes, modules and methods.

Declarations run during the walk, as they do in Ruby, and so again in every round. A Class outlasts
the rounds, with what was learned of its objects.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Literal

from plx_py import types
from plx_py.ir import errors
from plx_py.lowering.heap.cells import Cell
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.flow import Variable
from plx_py.lowering.state.tables import Lowering
from plx_py.lowering.state.values import Value, class_value, compound
from plx_py.syntax import ast
from plx_py.types import Kind, Type
from plx_py.types.details import Nominal
from plx_py.types.kinds import CLASSES

Visibility = Literal["public", "protected", "private"]
_WORLD: Memo[None, World] = Memo()
MODULES = ("Comparable", "Enumerable", "Kernel", "Math", "Forwardable", "Singleton")
TABLED = ("Object", "Comparable", "Struct", "Data", "Exception", "Proc", "Module", "Class")
"""Ruby's own classes whose methods, for the program's objects, are in a table such as `#Struct`."""
_PARENTS = {"Integer": "Numeric", "Float": "Numeric", "BigDecimal": "Numeric", "Class": "Module"}
_PARENTS |= {"Rational": "Numeric", "Enumerator::Lazy": "Enumerator"}
_MIXINS = {own[0]: own[-1] for own in CLASSES.values() if own[-1] in MODULES}
_MIXINS = {name: mixin for name, mixin in _MIXINS.items() if name not in _PARENTS}
_MIXINS |= {"Numeric": "Comparable", "Struct": "Enumerable", "Object": "Kernel"}


@dataclass(eq=False)
class Method:
    """`body` is Ruby, or a lowering of the compiler's. With neither, the method was undefined.

    `nesting` has the classes around its `def`, the innermost first.
    """

    name: str
    owner: Class
    body: ast.Block | Lowering | None
    visibility: Visibility = "public"
    nesting: tuple[Class, ...] = ()

    @property
    def title(self) -> str:
        """As in `Money#to_s`, `Money.parse`, or at the top level `gross`."""
        if attached := self.owner.attached:
            return f"{attached.name}.{self.name}"
        return f"{self.owner.name}#{self.name}".removeprefix("Object#")


class Class(Nominal):
    """A class or a module. A `core` one is Ruby's own, and holds what the program adds to it.

    Its objects give `seen_as` for their class. The singleton class of `attached` is its `meta`.
    `members` are those of a Struct or a Data.

    Of an object on the heap, the `fields` that are `definite` are set before it can be seen, and
    one that is read `early` may not be.
    """

    def __init__(
        self, world: World, name: str, *, module: bool = False, core: bool = False
    ) -> None:
        self.world = world
        self.name = name
        self.number = next(world.numbers)
        self.module = module
        self.core = core
        self.parent: Class | None = None
        self.seen_as = self
        self.attached: Class | None = None
        self.members: tuple[str, ...] = ()
        self.by_keywords: bool | None = None
        self.on_heap = False
        self.fields: dict[str, Cell] = {}
        self.definite: frozenset[str] | None = None
        self.early: set[str] = set()
        self.statics: dict[str, Cell] = {}
        self.variables: dict[str, Variable] = {}
        world.classes.append(self)
        self.forget()

    def forget(self) -> None:
        """At the start of a round."""
        self.declared = self.core
        self.methods: dict[str, Method] = {}
        self.included: list[Class] = []
        self.prepended: list[Class] = []
        self.constants: dict[str, Value | Variable] = {}
        self.private_constants: set[str] = set()
        self.asked: set[str] = set()
        self.assigned: dict[str, None] = {}

    @cached_property
    def meta(self) -> Class:
        meta = Class(self.world, f"#<Class:{self.name}>", core=False)
        meta.attached = self
        return meta

    @property
    def superclass(self) -> Class | None:
        if self.attached is None:
            return self.parent
        if self.attached is self.world.main:
            return self.world.core("Object")
        if self.attached.parent is not None:
            return self.attached.parent.meta
        return self.world.core("Module" if self.attached.module else "Class")

    @property
    def ancestors(self) -> list[Class]:
        known = self.world.ancestries
        if self not in known:
            above = self.superclass.ancestors if self.superclass else []
            mixin = _MIXINS.get(self.name) if self.core else None
            included = [*([self.world.core(mixin)] if mixin else []), *self.included]
            own = [*_mixed(self.prepended), self, *(m for m in _mixed(included) if m not in above)]
            known[self] = [*dict.fromkeys(own), *above]
        return known[self]

    @property
    def exists(self) -> bool:
        """Whether this round has come to its declaration."""
        return self.attached.exists if self.attached else self.declared or self is self.world.main

    def is_a(self, core: str) -> bool:
        return self.world.core(core) in self.ancestors

    @property
    def value(self) -> Value:
        value = class_value(self.name) if self.core else compound(self.class_type, ())
        value.stable = True
        return value

    @property
    def class_type(self) -> Type:
        return types.make(Kind.CLASS, detail=self)


def _mixed(modules: list[Class]) -> list[Class]:
    """The last to be mixed in comes first, but none is moved ahead of where it already stands."""
    found: list[Class] = []
    for module in modules:
        found[:0] = (each for each in module.ancestors if each not in found)
    return found


class World:
    """The classes of one compilation. `generation` counts the changes to methods that were used."""

    def __init__(self) -> None:
        self.round = 0
        self.numbers = count(1)
        self.classes: list[Class] = []
        self.keyed: dict[Hashable, Class] = {}
        self.ancestries: dict[Class, list[Class]] = {}
        self.reopened: set[str] = set()
        self.refined: set[str] = set()
        self.generation = 0
        self.main = Class(self, "main", module=True)
        self.top = Home((), self.core("Object"), self.main.value)

    def start(self, round: int) -> None:
        self.round, self.generation = round, 0
        self.ancestries.clear()
        self.reopened.clear()
        self.refined.clear()
        self.top.section[0] = "private"
        for each in self.classes:
            each.forget()

    def core(self, name: str) -> Class:
        if name not in self.keyed:
            made = self.keyed[name] = Class(self, name, module=name in MODULES, core=True)
            above = errors.parent_of(name) if name in errors.CLASSES else _PARENTS.get(name)
            made.parent = None if name in ("Object", *MODULES) else self.core(above or "Object")
        return self.keyed[name]

    def own(self, key: Hashable, make: Callable[[], Class]) -> Class:
        """The class that the code of this key makes, in any round."""
        return self.keyed.get(key) or self.keyed.setdefault(key, make())


@dataclass(eq=False)
class Home:
    """Where code is written. A `def` goes to `definee`, with the visibility in `section`.

    `this` is `self`, or the variable that holds it.
    """

    nesting: tuple[Class, ...]
    definee: Class
    this: Value | Variable
    method: Method | None = None
    section: list[str] = field(default_factory=lambda: ["public"])


def world(c: Context) -> World:
    kept = c.memo(_WORLD)
    found = kept.get(None) or kept.setdefault(None, World())
    if found.round != c.facts.round:
        found.start(c.facts.round)
    return found


def home(c: Context) -> Home:
    found = c.frame.home
    return found if isinstance(found, Home) else world(c).top


def named_by(c: Context, type: Type) -> Class:
    """The class that a value of kind Class is."""
    return type.detail if isinstance(type.detail, Class) else world(c).core(type.name)


class Building(Nominal):
    """`self` while `initialize` runs. An object that is not on the heap has yet no other value.

    Each of the `variables` holds a field, or for an object with a `handle` says that it is set.
    """

    def __init__(self, klass: Class) -> None:
        self.klass = klass
        self.name, self.number, self.on_heap = klass.name, klass.number, False
        self.variables: dict[str, Variable] = {}
        self.handle: Value | None = None


def classes_of(c: Context, type: Type) -> list[Class]:
    """Where a value's methods are looked up, for each class that it may have. It is no Union."""
    if isinstance(type.detail, Building):
        return [type.detail.klass]
    if type.kind == Kind.CLASS:
        return [named_by(c, type).meta]
    if type.kind in types.OBJECTS:
        every = (each for each in type.targets or (type.detail,) if isinstance(each, Class))
        return sorted(every, key=lambda each: each.number)
    usual = {Kind.ERROR: "StandardError", Kind.PROC: "Proc"}.get(type.kind, "Object")
    return [world(c).core(CLASSES.get(type.kind, (usual,))[0])]


def is_own(type: Type) -> bool:
    """Whether it is one of the program's objects or classes."""
    return type.kind == Kind.SHARED or isinstance(type.detail, Nominal)


def put_on_heap(c: Context, klass: Class) -> None:
    c.facts.changed |= not klass.on_heap
    klass.on_heap = True

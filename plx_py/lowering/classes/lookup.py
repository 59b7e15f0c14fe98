"""Finding the method that a name means for a class."""

from __future__ import annotations

from collections.abc import Callable

from plx_py.lowering.classes.core_calls import plain_tables
from plx_py.lowering.classes.model import TABLED, Class, Method
from plx_py.lowering.state.tables import Interceptor, Table, table
from plx_py.types import Type

ANY = table("#Any")
"""What every value can do in the general model."""
FIRST: dict[str, Interceptor] = {}
"""These see a call before anything else, also one on nil or a Union. One gives None to pass."""
OPERATORS: list[tuple[frozenset[str], Interceptor]] = []
"""As FIRST, for these operators with one argument. Each is asked in turn."""
BORROWED = ("blank?", "present?", "presence", "try", "in?")
"""ActiveSupport's methods of Object. A program that defines one is written for plain Ruby."""
Found = Method | Table | None


def _tables(klass: Class) -> list[Table]:
    """What one of Ruby's own classes gives the program's objects."""
    attached = klass.attached
    if attached is klass.world.main:
        return [table("#Main")]
    if not klass.core:
        return []
    if klass.name == "Object":
        return [table("#Object"), ANY, table("Object")]
    if klass.name in ("Enumerable", "Math"):
        return [table("Math." if klass.name == "Math" else klass.name)]
    return [table(f"#{klass.name}")] if klass.name in TABLED else []


def _chain(klass: Class, after: Class | None) -> list[Class]:
    chain = klass.ancestors
    return chain[chain.index(after) + 1 :] if after in chain and after else chain


def for_object(klass: Class, name: str, after: Class | None = None) -> Found:
    """For one of the program's objects or classes. `super` looks `after` its method's owner."""
    for each in _chain(klass, after):
        each.asked.add(name)
        if name in each.methods:
            return each.methods[name] if each.methods[name].body else None
        for own in _tables(each):
            if name in own.entries or name in own.refusals:
                return own
    return None


def for_core(klass: Class, type: Type, name: str, after: Class | None = None) -> Method | None:
    """What the program has added for a value of Ruby's own, unless the library's comes first."""
    for each in _chain(klass, after):
        each.asked.add(name)
        if name in each.methods:
            inherited = each is not klass and each not in klass.prepended
            own = any(name in t.entries for t in plain_tables(type)[:-1])
            return None if inherited and own and name not in BORROWED else each.methods[name]
    return None


def own_methods(klass: Class) -> dict[str, Method]:
    """Those of the program's that the class's objects have."""
    every = {
        name: method for each in klass.ancestors[::-1] for name, method in each.methods.items()
    }
    return {name: method for name, method in every.items() if method.body}


def first(names: str) -> Callable[[Interceptor], Interceptor]:
    def register(function: Interceptor) -> Interceptor:
        assert FIRST.keys().isdisjoint(names.split())
        FIRST.update(dict.fromkeys(names.split(), function))
        return function

    return register

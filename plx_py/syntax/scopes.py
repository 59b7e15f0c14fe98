"""Which names are local variables. Ruby cannot be parsed without knowing."""

from __future__ import annotations

from collections.abc import Iterable

from plx_py.syntax.scanner import syntax_error

NUMBERED = frozenset(f"_{n}" for n in range(1, 10))
IT = "%it"
"""The parameter that a bare `it` stands for."""


class Scope:
    """The body, a `def` or a block. A block shares its parent's set of `visible` names."""

    def __init__(self, parent: Scope | None, given: Iterable[str] = (), *, in_def: bool) -> None:
        self.parent = parent
        self.in_def = in_def
        self.visible: set[str] = parent.visible if parent else set(given)
        self.own: dict[str, None] = {}
        self.has_parameters = False
        self.numbered = 0
        self.uses_it = False
        self._numbered_inside = False
        self._shadowed: set[str] = set()

    def assign(self, name: str, position: int) -> None:
        """Make `name` a local, unless it is one."""
        if name in NUMBERED:
            raise syntax_error(f"{name} is reserved for numbered parameters", position)
        if name not in self.visible:
            self.visible.add(name)
            self.own[name] = None

    def parameter(self, name: str, position: int) -> None:
        if name in self.own:
            if name[0] != "_":
                raise syntax_error(f'duplicated parameter name "{name}"', position)
        elif name in self.visible:
            self._shadowed.add(name)
        self.assign(name, position)
        self.own[name] = None

    def use_numbered(self, name: str, position: int) -> None:
        hint = "Name the block's parameters, as in { |item| ... }."
        if self.has_parameters:
            raise syntax_error(f"{name} cannot be used in a block with parameters", position, hint)
        if self.uses_it:
            raise syntax_error(f'{name} cannot be used beside "it"', position, hint)
        if not self.numbered:
            nested = self._numbered_inside
            outer = self.parent
            while outer:
                nested = nested or outer.numbered > 0
                outer._numbered_inside = True
                outer = outer.parent
            if nested:
                message = "numbered parameters cannot be used in both of two nested blocks"
                raise syntax_error(message, position, hint)
        self.numbered = max(self.numbered, int(name[1]))

    @property
    def implicit(self) -> tuple[str, ...]:
        """The parameters that a block uses without declaring them."""
        return (IT,) if self.uses_it else tuple(f"_{n + 1}" for n in range(self.numbered))

    def close(self) -> tuple[str, ...]:
        """End the scope and give its own variables."""
        self.visible -= self.own.keys() - self._shadowed
        return (*self.implicit, *self.own)

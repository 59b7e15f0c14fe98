"""What lowering keeps, by how long it lasts.

- A `Fact` is learned for good. Code that was walked without it is walked again.
- A `Memo` is worked out once, and any round would work out the same.
- A `Note` lasts for one round.

Each is a typed key, defined by the module that owns it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, Generic, TypeVar, TypeVarTuple

from plx_py.lowering.state.flow import Def, Env, Scope, State, Variable, merge_states, unset_state
from plx_py.types import Type

_Subject = TypeVarTuple("_Subject")
_K = TypeVar("_K")
_V = TypeVar("_V")


class Fact(Generic[*_Subject]):
    """A `Fact[Variable]` holds of some variables, and a `Fact[()]` of the whole body."""


class Memo(Generic[_K, _V]):
    """Names a dictionary that `Context.memo` gives."""


class Note(Generic[_K, _V]):
    """Names a dictionary that `Context.notes` gives."""


def _adds_to(head: State, back: State) -> bool:
    return (
        (back.nil and not head.nil)
        or not back.shares <= head.shares
        or (back.stale is not None and not (head.stale and back.stale.paths <= head.stale.paths))
        or (head.stale is None and back.place != head.place and not back.only_nil)
        or not head.excluded <= back.excluded
        or (head.only_nil and not back.only_nil)
        or (head.value is not None and back.value is not head.value)
        or not {d.root() for d in back.defs} <= {d.root() for d in head.defs}
    )


class Facts:
    """What earlier rounds learned, keyed by site. A round that changes none of it is the last."""

    def __init__(self) -> None:
        self.round = 0
        self.changed = False
        self.sites: dict[Hashable, int] = {}
        self.defs: dict[Hashable, Def] = {}
        self.scopes: dict[Hashable, Scope] = {}
        self.hidden: dict[Hashable, Variable] = {}
        self.loops: dict[Hashable, Env] = {}
        self._learned: defaultdict[object, set[Any]] = defaultdict(set)
        self._relied: list[tuple[Def, Type, bool]] = []
        self._forget_loops = False

    def start_round(self) -> None:
        self.round += 1
        self.changed = False
        self._relied.clear()
        if self._forget_loops:
            self.loops.clear()
            self._forget_loops = False

    def converged(self, *, complete: bool) -> bool:
        """End a round: whether each type that it relied on still holds.

        A `complete` round reached all of the body, so what it did not contribute is outdated.
        """
        for web in {d.root() for d, _, _ in self._relied} if complete else ():
            outdated = [key for key, (_, seen) in web.parts.items() if 0 <= seen < self.round]
            for key in outdated:
                del web.parts[key]
            if outdated:
                web.rejoin()
        return not self.changed and all(
            d.root().type.not_nil is type.not_nil if exactly else _stored_alike(d.root().type, type)
            for d, type, exactly in self._relied
        )

    def learn(self, fact: Fact[*_Subject], *subject: *_Subject) -> None:
        """Record a fact that code already walked may have needed."""
        if subject not in self._learned[fact]:
            self._learned[fact].add(subject)
            self.changed = True

    def learn_ahead(self, fact: Fact[*_Subject], *subject: *_Subject) -> None:
        """Record a fact that only the code which follows can need."""
        self._learned[fact].add(subject)

    def knows(self, fact: Fact[*_Subject], *subject: *_Subject) -> bool:
        return subject in self._learned[fact]

    def subjects(self, fact: Fact[_K]) -> list[_K]:
        return [subject for (subject,) in self._learned[fact]]

    def contribute(self, assignment: Def, site: Hashable, type: Type) -> None:
        """Note that the assignment's web must hold `type`."""
        web = assignment.root()
        before = web.parts.get(site)
        web.parts[site] = (type, self.round)
        if before is None:
            web.widen(type)
        elif before[0] is not type:
            web.rejoin()

    def web(self, defs: frozenset[Def]) -> Def:
        """Make one web of the assignments that reach a read."""
        roots = {d.root() for d in defs}
        if len(roots) == 1:
            return roots.pop()
        web, *others = sorted(roots, key=lambda d: (-len(d.parts), d.number))
        for other in others:
            other.parent = web
            web.parts.update(other.parts)
            web.clash = web.clash or other.clash
            web.widen(other.type)
            other.parts = {}
        return web

    def rely(self, web: Def, *, exactly: bool) -> Type:
        """The web's type. The round is repeated if that, or only its layout, changes."""
        self._relied.append((web, web.type, exactly))
        return web.type

    def flip(self, assignment: Def) -> None:
        """Try an assignment the other way: an alias in place of a copy, or the reverse."""
        assignment.alias = not assignment.aliased
        assignment.flips += 1
        assignment.flipped_in = self.round
        self.forget_loops()

    def forget_loops(self) -> None:
        """Start the next round without what came round each loop, which no longer holds."""
        self.changed = self._forget_loops = True

    def enter_loop(self, site: Hashable, env: Env) -> None:
        """Add to `env` what earlier rounds saw coming round the loop."""
        for variable, state in self.loops.get(site, {}).items():
            if variable.alive:
                env[variable] = merge_states(variable, env.get(variable), state)

    def close_loop(self, site: Hashable, head: Env, back: Env | None) -> None:
        """Compare the end of a loop's body with its start."""
        for variable, state in (back or {}).items():
            before = head.get(variable)
            if state is before or not variable.alive or (before is None and variable.hidden):
                continue
            if _adds_to(before or unset_state(variable), state):
                seen = self.loops.setdefault(site, {})
                state = merge_states(variable, seen.get(variable, state), state)
                seen[variable] = state._replace(value=None)
                self.changed = True


def _stored_alike(a: Type, b: Type) -> bool:
    return a.layout is b.layout

"""Which variables may hold the same Ruby object as a value does.

Ruby shares objects where SQL copies values. A `Share` says that the part of a value at one path
may be the very object at another path in a variable. A path is a tuple of literal keys, with
`ANY` for an index or key that CREATE does not know.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plx_py.lowering.state.flow import Variable

ANY = "*"
KEYS = "<keys>"
"""Where a Hash holds its keys, which no index or key leads to."""
Path = tuple[Hashable, ...]
Share = tuple[Path, "Variable | None", Path]
"""With a variable of None, a mark: the object is `REPEATED` in its collection, or `FROZEN`."""
Shares = frozenset[Share]
NOTHING: Shares = frozenset()
REPEATED: Shares = frozenset({((), None, ())})
FROZEN: Shares = frozenset({((), None, ("frozen",))})
DETACHED: Shares = frozenset({((), None, ("detached",))})
"""A copy of an element, from which no change leads back."""
_LONGEST = 4
_MOST = 48


def covers(prefix: Path, path: Path) -> bool:
    """Whether the object at `prefix` may be, or may contain, the one at `path`."""
    return len(prefix) <= len(path) and all(map(_may_match, prefix, path))


def surely_covers(prefix: Path, path: Path) -> bool:
    return ANY not in prefix and prefix == path[: len(prefix)]


def _may_match(a: Hashable, b: Hashable) -> bool:
    if a == b or ANY in (a, b):
        return a == b or KEYS not in (a, b)
    # A Hash literal's key has a class, which it loses when the Hash becomes JSON or a row.
    return (isinstance(a, tuple) and a[1] == b) or (isinstance(b, tuple) and b[1] == a)


def inside(shares: Shares, key: Hashable = ANY) -> Shares:
    """The shares of a value's part."""
    if not shares:
        return shares
    # The parts of a repeated object are repeated too, while freezing goes no deeper.
    return (shares & (REPEATED | DETACHED)) | frozenset(
        (mine[1:], other, theirs) if mine else ((), other, (*theirs, key)[:_LONGEST])
        for mine, other, theirs in shares
        if (covers(mine[:1], (key,)) if mine else other is not None)
    )


def under(shares: Shares, *path: Hashable) -> Shares:
    """The shares of a new collection that holds a value at `path`."""
    if not shares:
        return shares
    return frozenset(((*path, *mine)[:_LONGEST], other, theirs) for mine, other, theirs in shares)


def copied(shares: Shares) -> Shares:
    """The shares of a new collection with the same elements."""
    return under(inside(shares), ANY) | frozenset(s for s in shares if s[0][:1] == (KEYS,))


def rearranged(shares: Shares) -> Shares:
    """The shares of the same object once its parts are no longer found by their keys."""
    return frozenset((_blurred(mine), other, theirs) for mine, other, theirs in shares)


def bounded(shares: Shares) -> Shares:
    """Past a few, forget the keys: a loop that moves parts about would combine them all."""
    if len(shares) <= _MOST:
        return shares
    return frozenset(
        (_blurred(mine), other, _blurred(theirs) if other else theirs)
        for mine, other, theirs in shares
    )


def _blurred(path: Path) -> Path:
    return tuple(key if key == KEYS else ANY for key in path)


def through(share: Share, onward: Iterable[Share]) -> Shares:
    """What a value shares with others, by way of one variable and the shares that it has."""
    mine, _, theirs = share
    return frozenset(
        ((*mine, *path[len(theirs) :])[:_LONGEST], other, (*far, *theirs[len(path) :])[:_LONGEST])
        for path, other, far in onward
        if covers(theirs, path) or covers(path, theirs)
    )


def overlap(a: Shares, b: Shares) -> Shares:
    """Marks, on the paths of `a`, the objects that `b` may hold as well."""
    return frozenset(
        ((*mine, *path[len(theirs) :])[:_LONGEST], None, ())
        for mine, other, theirs in a
        if other is not None and not other.origin
        for _, variable, path in b
        if variable is other and (covers(theirs, path) or covers(path, theirs))
    )


def joined(a: Shares, b: Shares) -> Shares:
    """The shares of a new collection with the elements of two others."""
    a, b = copied(a), copied(b)
    return a | b | overlap(a, b) | overlap(b, a)
